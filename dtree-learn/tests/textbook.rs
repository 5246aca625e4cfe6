//! Figures that textbooks and other tools give for well-known tables.

mod support;

use dtree_learn::{Algo, Options};
use support::{counted, model, shipped, training, unpruned};

#[test]
fn the_loan_table_has_li_hangs_figures() {
    let (table, training) = training(&shipped("loans"), &Options::new().algo(Algo::Id3));
    let root = &training.trace(&table)[0].features;
    assert_eq!(format!("{:.3}", counted(&training.model).nodes()[0].value.impurity), "0.971");
    let figures: Vec<_> = root
        .iter()
        .map(|offer| format!("{:.3} {:.3}", offer.gain, offer.gain / offer.split_info))
        .collect();
    assert_eq!(figures, ["0.083 0.052", "0.324 0.352", "0.420 0.433", "0.363 0.232"]);
}

#[test]
fn each_value_of_the_loan_table_has_li_hangs_gini() {
    let (table, training) = training(&shipped("loans"), &unpruned().split("one_vs_rest"));
    let root = &training.trace(&table)[0].features;
    let figures: Vec<_> = root.iter().map(|offer| format!("{:.2}", offer.impurity)).collect();
    assert_eq!(figures.join(" "), "0.48 0.44 0.44 0.32 0.32 0.27 0.27 0.32 0.47 0.36");
}

#[test]
fn every_algorithm_finds_the_same_loan_tree() {
    let variants = [
        unpruned().algo(Algo::Id3),
        unpruned().algo(Algo::Id3).criterion("gain_ratio"),
        unpruned().algo(Algo::C45),
        unpruned().algo(Algo::Cart),
        unpruned().split("one_vs_rest"),
        Options::new(),
    ];
    for options in variants {
        let model = model(&shipped("loans"), &options);
        let splits = model.tree().nodes().iter().filter_map(|node| node.split.as_ref());
        let tested: Vec<_> =
            splits.map(|split| &model.schema().features[split.feature].name).collect();
        assert_eq!(tested, ["有房子", "有工作"], "{options}");
        assert_eq!(model.tree().leaves(), 3);
    }
}

#[test]
fn iris_prunes_as_in_scikit_learn() {
    for (criterion, leaves, right) in [("gini", 3, 144.0), ("entropy", 4, 146.0)] {
        for pruning in [Options::new().alpha(0.05), Options::new().leaf_cost(0.05 * 150.0)] {
            let model = model(&shipped("iris"), &pruning.criterion(criterion));
            assert_eq!((model.tree().leaves(), model.facts().score.value), (leaves, right / 150.0));
        }
    }
}

#[test]
fn c45_finds_quinlans_weather_tree() {
    let expected = "outlook = overcast: yes (4 rows)\noutlook = rainy\n│   windy = false: yes (3 rows)\n│   windy = true: no (2 rows)\n\
        outlook = sunny\n│   humidity <= 77: yes (2 rows)\n│   humidity > 77: no (3 rows)\n";
    assert_eq!(
        model(&shipped("weather_numeric"), &Options::new().algo(Algo::C45)).to_string(),
        expected
    );
}

#[test]
fn c45_has_as_many_leaves_as_j48() {
    for (name, leaves) in [("iris", 5), ("breast_cancer", 13), ("credit_g", 81), ("segment", 34)] {
        assert_eq!(
            model(&shipped(name), &Options::new().algo(Algo::C45)).tree().leaves(),
            leaves,
            "{name}"
        );
    }
}
