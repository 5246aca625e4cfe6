//! Holds the grower and the pruners to plain searches over everything.

mod support;

use std::collections::{BTreeMap, BTreeSet};

use dtree_learn::tree::{NodeId, Stats, Tree};
use dtree_learn::{Model, Options};
use support::{Random, counted, model, rows_by_node, training};

/// Weight times impurity, from the definitions.
fn risk(table: &Random, rows: &[usize], criterion: &str) -> f64 {
    let total = weight(table, rows);
    let mean = rows.iter().map(|&row| table.weights[row] * table.targets[row]).sum::<f64>() / total;
    let mut classes = BTreeMap::<i64, f64>::new();
    rows.iter().for_each(|&row| {
        *classes.entry(table.targets[row] as i64).or_default() += table.weights[row] / total
    });
    match criterion {
        "gini" => total * (1.0 - classes.values().map(|share| share * share).sum::<f64>()),
        "entropy" => -total * classes.values().map(|share| share * share.log2()).sum::<f64>(),
        _ => rows.iter().map(|&row| table.weights[row] * (table.targets[row] - mean).powi(2)).sum(),
    }
}

fn weight(table: &Random, rows: &[usize]) -> f64 {
    rows.iter().map(|&row| table.weights[row]).sum()
}

/// Every way that one feature can divide the rows.
fn divisions(table: &Random, rows: &[usize], feature: usize, shape: &str) -> Vec<Vec<Vec<usize>>> {
    let cell = |row: usize| table.features[row][feature].as_str();
    let values: Vec<_> =
        rows.iter().map(|&row| cell(row)).collect::<BTreeSet<_>>().into_iter().collect();
    let in_two = |test: &dyn Fn(&str) -> bool| {
        <[Vec<_>; 2]>::from(rows.iter().partition(|&&row| test(cell(row)))).to_vec()
    };
    let with_missing = |test: &dyn Fn(&str, &str) -> bool| {
        let pairs = values
            .iter()
            .filter(|value| !value.is_empty())
            .flat_map(|value| [(value, false), (value, true)]);
        let both = pairs.map(|(value, missing)| {
            in_two(&|cell| if cell.is_empty() { missing } else { test(cell, value) })
        });
        both.chain([in_two(&str::is_empty)]).collect()
    };
    match (feature, shape) {
        (2, "multiway") => {
            vec![values.iter().map(|value| in_two(&|cell| cell == *value).remove(0)).collect()]
        }
        (2, "subset") => (0..1 << values.len())
            .map(|set| in_two(&|cell| set >> values.binary_search(&cell).unwrap() & 1 == 1))
            .collect(),
        (2, _) => with_missing(&|cell, value| cell == value),
        _ => with_missing(&|cell, value| cell.parse::<f64>().unwrap() <= value.parse().unwrap()),
    }
}

#[test]
fn each_split_is_the_best_and_of_the_earliest_column() {
    for seed in 0..144 {
        // The larger tables have stretches that a scan can skip.
        let table = Random::new(seed, if seed < 120 { 12 + seed as usize % 70 } else { 300 });
        let criterion = if table.regression {
            "squared_error"
        } else {
            ["gini", "entropy"][seed as usize / 4 % 2]
        };
        let (shape, min_leaf) = (
            ["subset", "multiway", "one_vs_rest"][seed as usize / 8 % 3],
            [1, 1, 4][seed as usize / 24 % 3],
        );
        let options =
            table.options().prune("none").criterion(criterion).split(shape).min_leaf(min_leaf);
        let (loaded, training) = training(&table.csv(), &options);
        let rows = rows_by_node(&training.model, &loaded);
        for (node, own) in counted(&training.model).nodes().iter().zip(&rows) {
            assert!(
                (node.value.weight * node.value.impurity - risk(&table, own, criterion)).abs()
                    < 1e-9,
                "seed {seed}"
            );
            let least = |feature| {
                let allowed = |parts: &Vec<Vec<usize>>| {
                    parts.len() > 1
                        && parts.iter().all(|part| weight(&table, part) >= f64::from(min_leaf))
                };
                let risks = divisions(&table, own, feature, shape).into_iter().filter(allowed);
                risks
                    .map(|parts| parts.iter().map(|part| risk(&table, part, criterion)).sum())
                    .fold(f64::INFINITY, f64::min)
            };
            let by_feature = [0, 1, 2, 3].map(least);
            let best = by_feature.into_iter().fold(f64::INFINITY, f64::min);
            let Some(split) = &node.split else {
                assert!(
                    node.value.impurity == 0.0 || best.is_infinite(),
                    "seed {seed} stopped early"
                );
                continue;
            };
            let ours: f64 =
                node.children().map(|child| risk(&table, &rows[child.0], criterion)).sum();
            assert!((ours - best).abs() < 1e-9, "seed {seed}: {ours} against {best}");
            assert_eq!(
                Some(split.feature),
                by_feature.iter().position(|risk| risk - best < 1e-9),
                "seed {seed}"
            );
        }
    }
}

/// The leaves and total cost of every subtree below a node.
fn subtrees(tree: &Tree<Stats>, id: NodeId, cost: &dyn Fn(NodeId) -> f64) -> Vec<(usize, f64)> {
    let combined = tree[id].children().fold(vec![(0, 0.0)], |sums, child| {
        let own = subtrees(tree, child, cost);
        sums.iter()
            .flat_map(|sum| own.iter().map(|more| (sum.0 + more.0, sum.1 + more.1)))
            .collect()
    });
    combined.into_iter().filter(|subtree| subtree.0 > 0).chain([(1, cost(id))]).collect()
}

/// The fewest leaves among the subtrees whose cost, with `alpha` a leaf, is least.
fn smallest_best(subtrees: &[(usize, f64)], alpha: f64) -> usize {
    let cost = |subtree: &(usize, f64)| subtree.1 + alpha * subtree.0 as f64;
    let least = subtrees.iter().map(cost).fold(f64::INFINITY, f64::min);
    subtrees
        .iter()
        .filter(|subtree| cost(subtree) < least + 1e-11)
        .map(|subtree| subtree.0)
        .min()
        .unwrap()
}

#[test]
fn alpha_keeps_the_smallest_best_subtree() {
    for seed in 0..40 {
        let table = Random::new(seed, 40);
        let options =
            table.options().max_leaves(14).split(["subset", "multiway"][seed as usize % 2]);
        let (loaded, grown) = training(&table.csv(), &options.clone().prune("none"));
        let tree = &counted(&grown.model);
        let all = subtrees(tree, NodeId::ROOT, &|id| {
            tree[id].value.weight * tree[id].value.impurity / tree.nodes()[0].value.weight
        });
        for step in grown.pruning_table(&loaded, &options).unwrap() {
            assert_eq!(step.leaves, smallest_best(&all, step.alpha), "seed {seed}");
            for alpha in [step.alpha, step.alpha * 0.999, step.alpha * 1.2] {
                let pruned = model(&table.csv(), &options.clone().alpha(alpha));
                assert_eq!(
                    pruned.tree().leaves(),
                    smallest_best(&all, alpha),
                    "seed {seed} at {alpha}"
                );
            }
        }
    }
}

#[test]
fn reduced_error_keeps_the_smallest_subtree_that_is_best_on_the_validation_rows() {
    let folder = tempfile::tempdir().unwrap();
    for seed in (1..40).filter(|seed| seed % 3 > 0 && seed % 4 < 2) {
        let mut table = Random::new(seed, 100);
        let (mut held, path) = (table.clone(), folder.path().join("validation.csv"));
        (held.features, held.weights, held.targets) = (
            table.features.split_off(60),
            table.weights.split_off(60),
            table.targets.split_off(60),
        );
        std::fs::write(&path, held.csv()).unwrap();
        let options = table.options().max_leaves(14).validation(&path);
        let grown = model(&table.csv(), &options.clone().prune("none"));
        let rows = rows_by_node(
            &grown,
            &grown.read_labelled(dtree_learn::Source::File(&path), &options).unwrap(),
        );
        let wrong = |id: NodeId| {
            let answer = grown.answer(&grown.tree()[id]).as_f64();
            rows[id.0]
                .iter()
                .filter(|&&row| Some(held.targets[row]) != answer)
                .map(|&row| held.weights[row])
                .sum()
        };
        let pruned = model(&table.csv(), &options.prune("reduced_error"));
        assert_eq!(
            pruned.tree().leaves(),
            smallest_best(&subtrees(&counted(&grown), NodeId::ROOT, &wrong), 0.0),
            "seed {seed}"
        );
    }
}

fn training_errors(model: &Model) -> f64 {
    (1.0 - model.facts().score.value) * counted(model).nodes()[0].value.weight
}

#[test]
fn max_bytes_keeps_the_best_subtree_of_its_size() {
    let mut cuts = 0;
    for seed in (1..40).filter(|seed| seed % 3 > 0) {
        let table = Random::new(seed, 80);
        let options = table
            .options()
            .max_leaves(14)
            .prune("none")
            .split(["subset", "multiway"][seed as usize % 2]);
        let grown = model(&table.csv(), &options);
        let tree = &counted(&grown);
        let all = subtrees(tree, NodeId::ROOT, &|id| {
            tree[id].value.weight - tree[id].value.majority().unwrap().1
        });
        let bytes = (grown.table_bytes() * 2 / 3).max(8);
        let cut = model(&table.csv(), &options.clone().max_bytes(bytes));
        // The budget is used: the next byte count that gives a larger tree is one that it needs.
        let larger = (bytes..=grown.table_bytes())
            .map(|bytes| model(&table.csv(), &options.clone().max_bytes(bytes)));
        let larger = larger.into_iter().find(|larger| larger.tree().leaves() > cut.tree().leaves());
        assert!(larger.is_none_or(|larger| larger.table_bytes() > bytes), "seed {seed}");
        let root = tree.nodes()[0].value.loss();
        let stump = model(&table.csv(), &options.clone().max_depth(1));
        assert!(
            stump.table_bytes() > bytes
                || training_errors(&cut) <= training_errors(&stump).min(root) + 1e-9,
            "seed {seed}"
        );
        cuts += usize::from(cut.tree().leaves() > 3);
        let least = all
            .iter()
            .filter(|subtree| subtree.0 <= cut.tree().leaves())
            .map(|subtree| subtree.1)
            .fold(f64::INFINITY, f64::min);
        assert!(
            cut.table_bytes() <= bytes && (training_errors(&cut) - least).abs() < 1e-9,
            "seed {seed}"
        );
    }
    assert!(cuts > 15, "{cuts}");
}

#[test]
fn the_search_solves_what_greed_cannot() {
    // No single test says anything about the parity of `a` and `b`, and `hint` says a little.
    let row = |row: usize| {
        let (a, b) = (row % 2, row / 2 % 2);
        format!("{},{a},{b},{}\n", if row % 20 < 12 { a ^ b } else { row / 4 % 2 }, a != b)
    };
    let csv = "hint,a,b,y\n".to_owned() + &(0..400).map(row).collect::<String>();
    for budget in [Options::new().max_leaves(4), Options::new().max_depth(2)] {
        assert!(model(&csv, &budget).facts().score.value < 0.9);
        assert_eq!(model(&csv, &budget.optimize(true)).facts().score.value, 1.0);
    }
}

#[test]
fn the_search_keeps_its_budgets_and_beats_the_greedy_tree() {
    let (mut greedy, mut searched) = (0.0, 0.0);
    for seed in 0..12 {
        let table = Random::new(seed, 150);
        let options = table.options().prune("none").max_leaves(7).max_depth(4).min_leaf(3);
        let optimized = model(&table.csv(), &options.clone().optimize(true).effort(0.5));
        let tree = &counted(&optimized);
        assert!(
            tree.leaves() <= 7
                && tree.depth() <= 4
                && tree.nodes().iter().all(|node| node.value.weight >= 3.0),
            "seed {seed}"
        );
        greedy += model(&table.csv(), &options).facts().score.value;
        searched += optimized.facts().score.value;
        assert!(
            model(&table.csv(), &table.options().max_bytes(60).optimize(true).effort(0.2))
                .table_bytes()
                <= 60
        );
    }
    assert!(searched > greedy + 0.2, "{searched} against {greedy}");
}
