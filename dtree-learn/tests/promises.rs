//! What must hold of every row's answer, whatever the kind of model.

mod support;

use dtree_learn::{Algo, Datum, Model, Options, Row};
use fastrand::Rng;
use support::{Random, model};

fn kinds(table: &Random) -> Vec<Options> {
    let base = || table.options();
    let mut kinds = vec![
        base().folds(3),
        base().prune("none"),
        base().prune("reduced_error").split("multiway"),
        base().max_leaves(8).optimize(true).effort(0.25).folds(3),
        base().algo(Algo::Forest).trees(6),
        base().algo(Algo::Boost).trees(15).learning_rate(0.5),
    ];
    if !table.regression {
        kinds.extend([
            base().algo(Algo::C45),
            base().prune("none").smoothing(30),
            base().metric("auc").folds(3),
        ]);
    }
    kinds
}

/// A row of the table's kind, which training need not have seen.
fn values(random: &mut Rng) -> [Datum<'static>; 4] {
    let text = ["c0", "c1", "c2", "c3", "c4", "c5", "new"][random.usize(0..7)];
    let values = [
        random.i32(-1..5).into(),
        (random.f32() * 140.0 - 70.0).into(),
        text.into(),
        random.i32(-1..13).into(),
    ];
    values.map(|value: Datum| if random.u8(0..10) == 0 { Datum::Missing } else { value })
}

fn score(model: &Model, row: &Row) -> f64 {
    match model.positive() {
        Some(class) => row.predict_proba()[class].into(),
        None => row.predict().as_f64().unwrap(),
    }
}

#[test]
fn no_score_moves_against_a_monotone_feature() {
    let mut random = Rng::with_seed(1);
    for mut table in (0..8).map(|seed| Random::new(seed, 200)) {
        // The targets rise and fall with both features, so each constraint has work to do.
        table
            .targets
            .iter_mut()
            .for_each(|target| *target %= if table.regression { 3.0 } else { 2.0 });
        for options in kinds(&table) {
            let model = model(
                &table.csv(),
                &options.clone().monotone([("few", "increasing"), ("many", "decreasing")]),
            );
            for _ in 0..40 {
                let start = values(&mut random);
                let along = |feature: usize, steps: Vec<Datum>| {
                    let at = |value| {
                        let mut row = start;
                        row[feature] = value;
                        score(&model, &model.row_of(row).unwrap())
                    };
                    steps.into_iter().map(at).collect::<Vec<_>>()
                };
                assert!(along(0, (-1..5).map(Datum::from).collect()).is_sorted(), "{options}");
                assert!(
                    along(1, (-70..70).rev().map(|step| Datum::from(step as f32)).collect())
                        .is_sorted(),
                    "{options}"
                );
            }
        }
    }
}

#[test]
fn contributions_add_up_and_the_answer_is_the_likeliest_class() {
    let mut random = Rng::with_seed(2);
    for table in (0..8).map(|seed| Random::new(seed, 200)) {
        for options in kinds(&table) {
            let model = model(&table.csv(), &options);
            for row in (0..60).map(|_| model.row_of(values(&mut random)).unwrap()) {
                let (parts, raw, shares) =
                    (row.contributions(), row.predict_raw(), row.predict_proba());
                let likeliest =
                    (0..shares.len()).rev().max_by(|&a, &b| shares[a].total_cmp(&shares[b]));
                let explained = if raw.len() == 1 { raw[0] } else { raw[likeliest.unwrap()] };
                assert!(
                    (parts.base + parts.values.iter().sum::<f64>() - explained).abs() < 1e-9,
                    "{options}"
                );
                assert!((0..4).all(|feature| model.tests(feature) || parts.values[feature] == 0.0));
                if let Some(class) = likeliest {
                    assert_eq!(row.predict(), model.schema().class(class), "{options}");
                    assert!((shares.iter().sum::<f32>() - 1.0).abs() < 1e-5, "{options}");
                }
            }
        }
    }
}

#[test]
fn a_threshold_decides_the_answer_and_no_default_probability_is_zero() {
    let mut random = Rng::with_seed(3);
    for table in [1, 2, 4, 5].map(|seed| Random::new(seed, 200)) {
        for options in [
            table.options(),
            table.options().algo(Algo::Forest).trees(5),
            table.options().algo(Algo::Boost),
        ] {
            let model = model(&table.csv(), &options.clone().positive("1").threshold(0.2));
            for row in (0..100).map(|_| model.row_of(values(&mut random)).unwrap()) {
                assert_eq!(
                    row.predict() == model.schema().class(1),
                    row.predict_proba()[1] >= 0.2,
                    "{options}"
                );
                assert!(row.predict_proba().iter().all(|&share| share > 0.0), "{options}");
            }
        }
    }
}

#[test]
fn a_batch_of_an_ensemble_gives_each_row_its_own_answer() {
    for table in (0..6).map(|seed| Random::new(seed, 150)) {
        for algo in [Algo::Forest, Algo::Boost] {
            let (loaded, training) =
                support::training(&table.csv(), &table.options().algo(algo).trees(11));
            let (model, rows) = (&training.model, loaded.rows());
            let each = || (0..rows.len()).map(|row| model.row_in(rows, row));
            assert!(model.predict_batch(rows).iter().eq(each().map(|row| row.predict())));
            assert!(
                model
                    .predict_proba_batch(rows)
                    .into_iter()
                    .eq(each().flat_map(|row| row.predict_proba()))
            );
        }
    }
}
