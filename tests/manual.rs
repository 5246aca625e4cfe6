//! What the manual shows is what the code does. Its Rust examples are doctests of the facade.

use dtree_build::{Host, Module};
use dtree_learn::{Model, Options};
use dtree_options::SPECS;

fn block<'a>(page: &'a str, language: &str) -> &'a str {
    page.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

#[test]
fn every_option_is_described() {
    for spec in SPECS {
        assert!(
            include_str!("../docs/options.md").contains(&format!("\n| `{}` |", spec.name)),
            "{}",
            spec.name
        );
    }
}

#[test]
fn the_readme_shows_the_generated_code() {
    let options = Options::new().file("data/iris.csv").algo("c45").alpha(0.05);
    let source =
        Module::compile(&options, Host::File(Host::FACADE)).unwrap().source.replace("\n    ", "\n");
    assert!(source.contains(block(include_str!("../README.md"), "rust,ignore")));
}

#[test]
fn the_sample_model_is_a_real_one() {
    let options =
        Options::new().file("data/iris.csv").features(["petal_length"]).algo("cart").alpha(0.3);
    assert_eq!(
        Model::train(&options).unwrap().to_json(),
        block(include_str!("../docs/model-format.md"), "json")
    );
}
