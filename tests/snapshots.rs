//! The generated code, as people read it. `cargo insta review` shows and accepts a change.

use dtree_build::{Host, Module};
use dtree_learn::Options;

fn source(name: &str, options: Options) -> String {
    let options = options.file(format!("data/{name}.csv")).relative_to(env!("CARGO_MANIFEST_DIR"));
    Module::compile(&options, Host::File(Host::FACADE)).unwrap().source
}

#[test]
fn numbers() {
    insta::assert_snapshot!(source("iris", Options::new().algo("c45").alpha(0.05)));
}

#[test]
fn categories() {
    insta::assert_snapshot!(source("weather", Options::new().algo("id3")));
}

#[test]
fn missing_values() {
    insta::assert_snapshot!(source("penguins", Options::new().alpha(0.01)));
}

#[test]
fn a_regression_as_a_table() {
    insta::assert_snapshot!(source(
        "diabetes",
        Options::new().task("regression").max_leaves(4).layout("table")
    ));
}
