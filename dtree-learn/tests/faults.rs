//! Kinds of fault that users of tree learners meet, each on a small input.

mod support;

use dtree_learn::evaluate::{Scores, cross_validate};
use dtree_learn::tree::Test;
use dtree_learn::{Algo, Datum, Model, Options, ScoredOn, Table};
use support::{counted, error, lines, model, rows_by_node, shipped, training, unpruned};

fn first_line(table: &str, options: &Options) -> String {
    model(&lines(table), options).lines(1).next().unwrap()
}

fn answer<'a>(model: &Model, x: impl Into<Datum<'a>>) -> String {
    model.predict([("x", x.into())]).unwrap().to_string()
}

fn numbered(rows: usize, row: impl Fn(usize) -> String) -> String {
    "x,y\n".to_owned() + &(0..rows).map(|index| row(index) + "\n").collect::<String>()
}

#[test]
fn no_number_changes_on_the_way() {
    let cases = [
        ("1.2e308", "1.6e308", "f64"),
        ("1700000001", "1700000002", "i32"),
        ("9007199254740992", "9007199254740993", "i64"),
        ("18446744073709551614", "18446744073709551615", "u64"),
        ("-9223372036854775808", "9223372036854775807", "i64"),
        ("2.0000011", "2.0000019", "f64"),
        ("0.1", "0.10000000149011612", "f64"),
        ("16777216.0", "16777217.0", "f64"),
        ("5e-324", "1e-323", "f64"),
        ("1234.567", "1234.568", "f32"),
    ];
    for (low, high, ty) in cases {
        let model = model(&format!("x,y\n{low},a\n{high},b"), &unpruned());
        assert_eq!(
            (model.schema().features[0].ty.name(), model.facts().score.value),
            (ty, 1.0),
            "{low}"
        );
        assert!(!model.to_string().contains("inf"));
    }
    let model = model(&lines("x,y / 2.0,a / 4.0,b"), &unpruned());
    assert_eq!([answer(&model, 3f32), answer(&model, 3f32.next_up())], ["a", "b"]);
}

#[test]
fn a_fraction_in_a_whole_column_is_routed_by_its_value() {
    let model = model(&lines("x,y / 42,a / 43,b"), &unpruned());
    assert_eq!([41.5, 42.0, 42.5].map(|x| answer(&model, x)), ["a", "a", "b"]);
}

#[test]
fn a_constant_target_is_one_exact_leaf() {
    let model = model(&numbered(30, |x| format!("{x},1234.1")), &Options::new());
    assert_eq!((model.tree().leaves(), answer(&model, 1).as_str()), (1, "1234.1"));
}

#[test]
fn small_differences_beside_a_large_offset_or_outlier_still_split() {
    for table in [
        "x,y / 1,1000000000000.25 / 2,1000000000000.5 / 3,1000000000000.75",
        "x,y / 1,1e-9 / 2,2e-9 / 3,1e30",
    ] {
        let model = model(&lines(table), &unpruned());
        assert_eq!((model.tree().leaves(), model.facts().score.value), (3, 1.0));
    }
}

#[test]
fn ties_go_to_the_earlier_column_then_the_lower_threshold_then_the_first_label() {
    assert!(first_line("p,q,y / 1,10,a ×2 / 2,20,b ×2", &unpruned()).starts_with("p "));
    for criterion in ["gini", "entropy", "gain_ratio"] {
        for [f, g] in [[[1, 2, 3], [1, 3, 2]], [[1, 3, 2], [1, 2, 3]]] {
            let row = |row: usize| {
                format!(
                    "{},{},c{}\n",
                    u8::from(row % 6 >= f[row / 6]),
                    u8::from(row % 6 >= g[row / 6]),
                    row / 6
                )
            };
            let csv = "f,g,y\n".to_owned() + &(0..18).map(row).collect::<String>();
            assert!(model(&csv, &unpruned().criterion(criterion)).to_string().starts_with("f "));
        }
    }
    assert!(first_line("x,y / 1,a / 2,b / 3,b / 4,a", &unpruned()).starts_with("x <= 1"));
    assert_eq!(answer(&model(&lines("x,y / 1,b / 1,a"), &unpruned()), 1), "a");
}

#[test]
fn missing_values_learn_their_route() {
    for label in ["a", "b"] {
        let model = model(
            &lines(&format!("x,y / 9,b / NaN,{label} / 1,a / NaN,{label} / 8,b / 2,a")),
            &unpruned(),
        );
        assert_eq!(model.tree().leaves(), 2);
        assert_eq!([answer(&model, Datum::Missing), answer(&model, f64::NAN)], [label; 2]);
    }
    assert_eq!(first_line("x,y / 4.5,a / 7.5,a / ,b ×2", &unpruned()), "x is missing: b (2 rows)");
    assert_eq!(answer(&model(&lines("x,y / 1,a / 2,b ×2"), &unpruned()), Datum::Missing), "b");
    assert!(
        error(&lines("x,y / 1.5,a / inf,b"), &unpruned()).contains("line 3, column 1 (`x`): `inf`")
    );
}

#[test]
fn a_category_that_a_multiway_node_never_saw_gets_that_nodes_answer() {
    let table = "k,x,y / 1,p,a ×2 / 1,q,b ×3 / 1,r,a ×2 / 2,p,c ×9 / 2,q,c ×9 / 2,r,c ×9 / 2,s,c";
    let model = model(&lines(table), &Options::new().algo(Algo::Id3));
    assert_eq!(model.predict([("k", 1.into()), ("x", "s".into())]).unwrap(), Datum::Text("a"));
}

#[test]
fn a_chain_of_splits_needs_no_deep_stack() {
    let work = || {
        for options in [unpruned(), Options::new().alpha(1e-9), Options::new().confidence(0.5)] {
            let model = model(&numbered(2000, |x| format!("{x},{}", x % 2)), &options);
            assert_eq!(Model::from_json(&model.to_json()).unwrap(), model);
            assert!(
                options != unpruned()
                    || model.tree().depth() == 1999 && model.to_string().len() < 2_000_000
            );
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
    assert!(
        error(&numbered(4200, |x| format!("{x},{}", x % 2)), &unpruned())
            .contains("`max_depth = 4096`")
    );
}

#[test]
fn a_useless_split_may_open_a_good_one() {
    let model = model(
        &lines("site,p,q,y / lab,0,0,off / lab,0,1,on / lab,1,0,on / lab,1,1,off"),
        &unpruned(),
    );
    assert_eq!((model.tree().leaves(), model.facts().score.value), (4, 1.0));
    assert!(!model.to_string().contains("site"));
}

#[test]
fn hundreds_of_categories_and_classes_are_learned() {
    let csv = numbered(1200, |row| format!("k{},c{}", row % 600, row % 300));
    for split in ["subset", "multiway"] {
        let model = model(&csv, &unpruned().split(split));
        assert_eq!((model.schema().classes.len(), model.facts().score.value), (300, 1.0));
    }
}

#[test]
fn a_subset_of_many_categories_is_no_worse_than_one_against_the_rest() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..10 {
        let cells: Vec<_> = (0..400).map(|_| (random.u32(0..25), random.u32(0..4))).collect();
        let csv = numbered(400, |row| {
            format!("k{},c{}", cells[row].0, (cells[row].0 * cells[row].1) % 12)
        });
        let after = |split| {
            let model = model(&csv, &unpruned().max_depth(1).split(split));
            counted(&model).nodes()[1..]
                .iter()
                .map(|child| child.value.weight * child.value.impurity)
                .sum::<f64>()
        };
        assert!(after("subset") <= after("one_vs_rest") + 1e-9);
    }
}

#[test]
fn weight_zero_deletes_a_row() {
    let weighted = unpruned().weight("w");
    assert_eq!(first_line("x,w,y / 10,1,a / 12,0,a / 20,1,b", &weighted), "x <= 15: a (1 row)");
    assert_eq!(
        model(&lines("x,w,y / 10,1,a / 12,0,c / 20,1,b"), &weighted).schema().classes.len(),
        2
    );
    for weight in ["-1", "NaN", ""] {
        assert!(
            error(&lines(&format!("x,w,y / 10,1,a / 12,{weight},b")), &weighted)
                .contains("line 3, column 2")
        );
    }
}

#[test]
fn very_large_weights_and_very_small_targets_split_as_usual() {
    let heavy = "x,w,y / 1,1e15,a / 2,1e15,a / 3,1e15,b / 4,1e15,b";
    assert!(first_line(heavy, &unpruned().weight("w")).starts_with("x <= 2"));
    let tiny = "x,y / 1,1e-140 / 2,1e-140 / 3,5e-140 / 4,5e-140";
    assert!(first_line(tiny, &unpruned().task("regression")).starts_with("x <= 2"));
}

#[test]
fn limits_hold_after_pruning_and_searching() {
    let held_out = || Options::new().algo(Algo::Id3).prune("reduced_error");
    let table = lines("c,y / a,p ×6 / b,q ×5 / c,r");
    assert!(model(&table, &held_out().max_leaves(2)).tree().leaves() <= 2);
    assert!(
        counted(&model(&table, &held_out().min_leaf(3)))
            .nodes()
            .iter()
            .all(|node| node.value.weight >= 3.0)
    );
    assert_eq!(
        model(&shipped("weather"), &Options::new().algo(Algo::Id3).max_leaves(2)).tree().leaves(),
        2
    );
    let searched = model(
        &shipped("credit_g"),
        &unpruned().optimize(true).effort(0.1).max_leaves(30).min_split(60),
    );
    assert!(
        counted(&searched)
            .nodes()
            .iter()
            .all(|node| node.split.is_none() || node.value.weight >= 60.0)
    );
    let score =
        |options: Options| model(&shipped("soybean"), &options.max_bytes(32)).facts().score.value;
    assert!(score(unpruned().optimize(true)) >= score(unpruned()));
}

#[test]
fn counters_and_clocks_are_not_learned() {
    let table = |name: &str, cell: fn(usize) -> usize| {
        let rows: String =
            (0..60).map(|row| format!("{},{},{}\n", cell(row), row * 7 % 5, row < 30)).collect();
        dtree_learn::Table::parse(format!("{name},x,y\n{rows}"), &unpruned()).unwrap()
    };
    let left_out = [
        table("X", |row| row + 1),
        table("...1", |row| row + 1),
        table("customerid", |row| 1000 + row),
        table("customer_id", |row| row.max(1) * 13),
        table("millis", |row| row % 40 * 20),
        table("ms", |row| row % 40 * 20 + row / 40),
        table("created_at", |row| 1_700_000_000 + row * 37 % 60),
    ];
    assert!(left_out.iter().all(|table| table.schema().features.len() == 1
        && table.diagnostics()[0].cause.contains("left out")));
    for kept in [table("response_time", |row| row * 3), table("paid", |row| row * 101)] {
        assert!(
            kept.schema().features.len() == 2
                && kept.diagnostics()[0].cause.contains("rises from row to row")
        );
    }
}

#[test]
fn class_weights_bring_out_a_rare_class() {
    let table = lines("x,y / 1,common ×50 / 2,common ×6 / 2,rare ×3");
    assert_eq!(answer(&model(&table, &unpruned()), 2), "common");
    assert_eq!(answer(&model(&table, &unpruned().class_weight("balanced")), 2), "rare");
    let by_label = model(&table, &unpruned().class_weight([("rare", 3)]));
    assert_eq!(
        (answer(&by_label, 2).as_str(), by_label.facts().score.value),
        ("rare", 53.0 / 59.0)
    );
}

#[test]
fn the_target_and_options_settle_the_task() {
    let task =
        |table: &str, options: &Options| model(&lines(table), options).schema().task().word();
    assert_eq!(task("x,y / 1,0 ×4 / 9,1 ×4", &Options::new().algo(Algo::C45)), "classification");
    assert_eq!(task("x,y / 1,0.5 / 9,1.5", &unpruned()), "classification");
    assert_eq!(task("x,y / 1,0.5 / 5,1.0 / 9,1.5", &unpruned()), "regression");
    assert!(error(&lines("x,y / 1,1 / 5,2 / 9,3"), &unpruned()).contains("add `task"));
}

#[test]
fn each_stopping_rule_stops() {
    let leaves = |options: Options| model(&shipped("iris"), &options.prune("none")).tree().leaves();
    assert_eq!(leaves(Options::new()), 9);
    assert_eq!(leaves(Options::new().max_depth(2)), 3);
    assert_eq!(leaves(Options::new().max_leaves(4)), 4);
    assert_eq!(leaves(Options::new().min_split(101)), 2);
    assert_eq!(leaves(Options::new().min_leaf(46)), 3);
    assert_eq!(leaves(Options::new().min_impurity(0.51)), 2);
    assert_eq!(leaves(Options::new().algo(Algo::Id3).epsilon(0.7)), 2);
}

#[test]
fn the_pruning_sequence_drops_equal_links_together() {
    let options = Options::new().task("regression").alpha("cv");
    let (table, training) = training(&lines("x,y / 1,0 / 2,1 / 3,10 / 4,11"), &options);
    let steps = training.pruning_table(&table, &options).unwrap();
    assert_eq!(
        steps.iter().map(|step| (step.leaves, step.alpha)).collect::<Vec<_>>(),
        [(4, 0.0), (2, 0.125), (1, 25.0)]
    );
}

#[test]
fn subtree_raising_recounts() {
    for name in ["credit_g", "soybean", "segment"] {
        let (table, training) = training(&shipped(name), &Options::new().algo(Algo::C45));
        let tree = &counted(&training.model);
        for (node, rows) in tree.nodes().iter().zip(rows_by_node(&training.model, &table)) {
            assert_eq!(node.value.weight, rows.len() as f64);
            if let Some(Test::Each(_)) = node.split.as_ref().map(|split| &split.test) {
                assert_eq!(
                    node.value.weight,
                    node.children().map(|child| tree[child].value.weight).sum::<f64>()
                );
            }
        }
    }
}

#[test]
fn noise_prunes_to_one_leaf_and_says_so() {
    let csv = numbered(200, |row| format!("{},{}", row % 10, row / 10 % 4 == 0));
    assert!(training(&csv, &Options::new()).1.warnings[0].contains("single leaf"));
    assert!(training(&csv, &Options::new().allow(["single_leaf"])).1.warnings.is_empty());
}

#[test]
fn cross_validation_is_not_fooled_by_memorised_noise() {
    let mut random = fastrand::Rng::with_seed(7);
    let labels: Vec<_> = (0..300).map(|_| random.bool()).collect();
    let csv = numbered(300, |row| format!("{row}.5,{}", labels[row]));
    assert_eq!(model(&csv, &unpruned()).facts().score.value, 1.0);
    let Scores::Classification(found) =
        cross_validate(&Table::parse(&csv, &unpruned()).unwrap(), &unpruned(), None)
            .unwrap()
            .scores
    else {
        panic!()
    };
    assert!((0.4..0.6).contains(&found.accuracy()));
    assert!(
        error(&csv, &unpruned().min_score(0.9))
            .contains("on rows held out by cross-validation, below `min_score = 0.9`")
    );
    assert_eq!(
        model(&csv, &unpruned().min_score(0.3)).facts().score.scored_on,
        ScoredOn::CrossValidation
    );
}

#[test]
fn one_se_takes_a_smaller_tree_and_the_seed_deals_other_folds() {
    let steps = |options: Options| {
        let options = options.alpha("cv");
        let (table, training) = training(&shipped("breast_cancer"), &options);
        training.pruning_table(&table, &options).unwrap()
    };
    let chosen = |options| *steps(options).iter().find(|step| step.chosen).unwrap();
    let (best, simple) = (chosen(Options::new()), chosen(Options::new().one_se(true)));
    assert!(simple.leaves < best.leaves && simple.error <= best.error + best.standard_error);
    assert_ne!(steps(Options::new()), steps(Options::new().seed(1)));
}

#[test]
fn a_fault_after_repeated_json_records_has_its_own_line_and_column() {
    let file = |last: &str| format!("[\n{}{last}]", "{\"x\":1,\"y\":\"a\"},\n".repeat(3));
    for (last, place) in [
        (r#"{"x":1,"y":"b"}, {"x":01,"y":"b"}"#, "column 24"),
        (r#"{"x":1,"y":"b"} {"x":1,"y":"b"}"#, "column 17"),
        ("7", "not a record"),
    ] {
        let error = dtree_learn::Table::parse(file(last), &Options::new()).unwrap_err();
        assert!(
            error.position().is_some_and(|at| at.line == 5) && error.to_string().contains(place),
            "{error}"
        );
    }
}
