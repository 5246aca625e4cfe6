dtree::dtree!(file = "iris.csv", target = "speceis");

use iris::{Features, Species};

fn main() {
    let flower = Features { sepal_length: 5.1, sepal_width: 3.5, petal_length: 1.4, petal_width: 0.2 };
    assert_eq!(iris::predict(&flower), Species::Setosa);
    println!("{}", iris::INFO.leaves);
}
