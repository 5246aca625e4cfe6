//! Changes to the input that must not change the tree, and what must hold of any tree.

mod support;

use dtree_learn::{Algo, Model, Options, Task};
use support::{Random, counted, model, rows_by_node, training};

fn recipes(table: &Random) -> Vec<Options> {
    let base = || table.options();
    let mut recipes = vec![
        base(),
        base().prune("none"),
        base().prune("reduced_error").split("multiway"),
        base().max_leaves(6).one_se(true),
        base().max_leaves(6).optimize(true).effort(0.25),
    ];
    if !table.regression {
        recipes.extend([
            base().algo(Algo::Id3),
            base().algo(Algo::C45),
            base().algo(Algo::Auto).folds(3),
            base().class_weight("balanced"),
        ]);
    }
    let task = if table.regression { Task::Regression } else { Task::Classification };
    let quicker = |recipe: Options| {
        let fewer = recipe.clone().or(&Options::new().folds(3));
        if fewer.check().unwrap().training.check_chance(Some(task)).is_ok() {
            fewer
        } else {
            recipe
        }
    };
    recipes.into_iter().map(quicker).collect()
}

fn each_case(mut check: impl FnMut(&Random, Options)) {
    for table in (0..8).map(|seed| Random::new(seed, 120)) {
        recipes(&table).into_iter().for_each(|options| check(&table, options));
    }
}

/// The cases of single trees, and then those that draw rows by chance or go by probabilities.
fn each_case_of_any_kind(mut check: impl FnMut(&Random, Options)) {
    each_case(&mut check);
    for table in (0..8).map(|seed| Random::new(seed, 120)) {
        check(&table, table.options().algo(Algo::Forest).trees(7));
        check(&table, table.options().algo(Algo::Boost).trees(12));
        check(
            &table,
            table.options().algo(Algo::Boost).trees(5).subsample(0.6).early_stopping(false),
        );
        check(
            &table,
            table.options().metric(if table.regression { "mae" } else { "log_loss" }).folds(3),
        );
    }
}

fn shape(table: &Random, options: &Options) -> Vec<Vec<usize>> {
    let (loaded, training) = training(&table.csv(), options);
    rows_by_node(&training.model, &loaded)
}

#[test]
fn shuffling_the_rows_changes_nothing() {
    each_case_of_any_kind(|table, options| {
        let csv = table.csv();
        let mut lines: Vec<_> = csv.lines().collect();
        fastrand::Rng::with_seed(5).shuffle(&mut lines[1..]);
        assert_eq!(
            model(&csv, &options).to_json(),
            model(&lines.join("\n"), &options).to_json(),
            "{options}"
        );
    });
}

#[test]
fn rescaling_a_column_or_the_target_keeps_the_shape() {
    each_case(|table, options| {
        for factor in [2f64.powi(40), 2f64.powi(-40)] {
            let mut scaled = table.clone();
            for row in scaled.features.iter_mut().filter(|row| !row[1].is_empty()) {
                row[1] = format!("{:e}", row[1].parse::<f64>().unwrap() * factor);
            }
            scaled.targets.iter_mut().for_each(|target| *target *= factor);
            assert_eq!(
                shape(table, &options),
                shape(&scaled, &options),
                "{options} times {factor}"
            );
        }
    });
}

#[test]
fn tripling_the_weights_keeps_the_shape() {
    for table in (0..24).map(|seed| Random::new(seed, 120)) {
        let mut tripled = table.clone();
        tripled.weights.iter_mut().for_each(|weight| *weight *= 3.0);
        for options in [
            table.options().prune("none"),
            table.options().alpha(0.01),
            table.options().alpha("cv").folds(3).group("@row"),
        ] {
            assert_eq!(shape(&table, &options), shape(&tripled, &options), "{options}");
        }
    }
}

#[test]
fn a_weight_counts_as_copies() {
    for table in (1..24).step_by(4).map(|seed| Random::new(seed, 100)) {
        let mut copies = Random { features: Vec::new(), targets: Vec::new(), ..table.clone() };
        for (row, &weight) in table.weights.iter().enumerate() {
            copies.features.extend(vec![table.features[row].clone(); weight as usize]);
            copies.targets.extend(vec![table.targets[row]; weight as usize]);
        }
        copies.weights = vec![1.0; copies.targets.len()];
        let c45 = (!table.regression).then(|| table.options().algo(Algo::C45));
        for options in
            [table.options().alpha(0.002).min_leaf(4).min_split(11)].into_iter().chain(c45)
        {
            assert_eq!(
                model(&table.csv(), &options).tree(),
                model(&copies.csv(), &options).tree(),
                "{options}"
            );
        }
    }
}

#[test]
fn threads_change_nothing() {
    let same = |table: &Random, options: Options| {
        let csv = table.csv();
        assert!(
            model(&csv, &options.clone().threads(1)) == model(&csv, &options.clone().threads(3)),
            "{options}"
        );
    };
    each_case_of_any_kind(same);
    // Large enough for threads to share its columns and subtrees.
    for mut table in [2, 3].map(|seed| Random::new(seed, 30_000)) {
        table
            .features
            .iter_mut()
            .enumerate()
            .for_each(|(index, row)| row[3] = (index * 7919 % 20_011).to_string());
        same(&table, table.options().prune("none").max_depth(9));
        same(&table, table.options().algo(Algo::Boost).trees(3));
    }
}

#[test]
fn every_node_counts_the_rows_that_reach_it() {
    each_case(|table, options| {
        let options = options.without("class_weight");
        let (loaded, training) = training(&table.csv(), &options);
        let tree = &counted(&training.model);
        for (node, rows) in tree.nodes().iter().zip(rows_by_node(&training.model, &loaded)) {
            assert!(
                (node.value.weight - rows.iter().map(|&row| table.weights[row]).sum::<f64>()).abs()
                    < 1e-9,
                "{options}"
            );
            assert!(
                node.split.is_none()
                    || node.value.weight
                        == node.children().map(|child| tree[child].value.weight).sum::<f64>(),
                "{options}"
            );
        }
    });
}

#[test]
fn a_saved_model_loads_whole() {
    each_case_of_any_kind(|table, options| {
        let model = model(&table.csv(), &options.clone().missing([-1]).header(true));
        assert_eq!(Model::from_json(&model.to_json()).unwrap(), model, "{options}");
    });
}
