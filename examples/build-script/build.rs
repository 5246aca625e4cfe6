use dtree_build::{Algo, Builder, Error};

fn main() -> Result<(), Error> {
    Builder::new("../../data/penguins.csv").algo(Algo::C45).ignore(["sex"]).compile()
}
