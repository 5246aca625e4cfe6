//! Nothing can be learned from noise, so no score may say otherwise, however the rows are related.

mod support;

use std::fmt::Write;
use std::path::Path;

use dtree_learn::{ErrorKind, Options, ScoredOn, Table, evaluate, train};
use fastrand::Rng;

const ROWS: usize = 240;
/// Chance is 0.5, give or take about 0.04. A leak gives 0.8 or more.
const FAR_ABOVE_CHANCE: f64 = 0.68;
const SEEDS: u64 = 3;

/// How a table's rows are related, and what the options say of that.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Relation {
    WholeWeights,
    FractionalWeights,
    RepeatedLines,
    /// Each row's copies have other groups, as when recordings are saved twice.
    CopiesInOtherGroups,
    CopiesAtOtherTimes,
    /// Each group's rows are alike, and have one label.
    Groups,
    /// Rows are alike, and have one label, for a while.
    Times,
    /// Most rows of the validation file are also trained on.
    OverlappingValidation,
}

const RELATIONS: [Relation; 8] = [
    Relation::WholeWeights,
    Relation::FractionalWeights,
    Relation::RepeatedLines,
    Relation::CopiesInOtherGroups,
    Relation::CopiesAtOtherTimes,
    Relation::Groups,
    Relation::Times,
    Relation::OverlappingValidation,
];

/// Features and a label. Odd seeds have coarse columns, which only together tell the rows apart.
fn row(random: &mut Rng, seed: u64) -> (Vec<f64>, bool) {
    let steps = if seed.is_multiple_of(2) { 100_000 } else { 12 };
    ((0..5).map(|_| f64::from(random.u32(0..steps))).collect(), random.bool())
}

fn line(features: &[f64], extra: impl std::fmt::Display, label: bool) -> String {
    let cells: String = features.iter().map(|value| format!("{value},")).collect();
    format!("{cells}{extra},{label}\n")
}

/// The training file's text and its options. Any validation file is written to the `folder`.
fn table(relation: Relation, seed: u64, folder: &Path) -> (String, Options) {
    const HEADER: &str = "a,b,c,d,e,extra,y\n";
    let mut random = Rng::with_seed(seed);
    let mut csv = HEADER.to_owned();
    let mut validation = HEADER.to_owned();
    for index in 0..ROWS {
        let (features, label) = row(&mut random, seed);
        for copy in 0..3 {
            let nudged: Vec<_> = features.iter().map(|value| value + random.f64() / 8.0).collect();
            let text = match relation {
                Relation::WholeWeights if copy == 0 => line(&features, random.u32(1..40), label),
                Relation::WholeWeights => continue,
                Relation::FractionalWeights => line(&features, 0.5 + random.f64(), label),
                Relation::RepeatedLines => line(&features, 0, label),
                Relation::CopiesInOtherGroups => line(&features, random.u32(0..40), label),
                Relation::CopiesAtOtherTimes => line(&features, index + 30 * copy, label),
                Relation::Groups => line(&nudged, index, label),
                Relation::Times => line(&nudged, index, label),
                Relation::OverlappingValidation if copy == 0 => line(&features, 0, label),
                Relation::OverlappingValidation => continue,
            };
            csv += &text;
        }
        let (fresh, fresh_label) = row(&mut random, seed);
        write!(validation, "{}", line(&features, 0, label).repeat(3)).unwrap();
        validation += &line(&fresh, 0, fresh_label);
    }

    let options = Options::new().folds(4).seed(seed);
    let options = match relation {
        Relation::WholeWeights | Relation::FractionalWeights => options.weight("extra"),
        Relation::RepeatedLines => options.ignore(["extra"]),
        Relation::CopiesInOtherGroups | Relation::Groups => options.group("extra"),
        Relation::CopiesAtOtherTimes | Relation::Times => options.order_by("extra"),
        Relation::OverlappingValidation => {
            let path = folder.join("validation.csv");
            std::fs::write(&path, validation).unwrap();
            options.ignore(["extra"]).validation(path)
        }
    };
    (csv, options)
}

fn recipes(options: &Options) -> [Options; 6] {
    let with = |algo: &str| options.clone().algo(algo);
    [
        options.clone(),
        with("cart").prune("none"),
        with("forest").trees(15),
        with("boost").trees(30).learning_rate(0.5),
        with("forest").max_bytes(400),
        with("boost").max_bytes(400),
    ]
}

/// The same recipe without `folds` or `seed`, where it would have no use for them.
fn usable(options: &Options) -> Options {
    let settings = options.check().unwrap();
    if settings.training.check_chance(None).is_ok() {
        options.clone()
    } else {
        options.clone().without("folds").without("seed")
    }
}

#[test]
fn no_held_out_score_is_far_above_chance_and_no_such_gate_passes() {
    let folder = tempfile::tempdir().unwrap();
    let mut held_out_scores = 0;
    for seed in 0..SEEDS {
        for relation in RELATIONS {
            let (csv, options) = table(relation, seed, folder.path());
            let table = Table::parse(&csv, &options).unwrap();
            for recipe in recipes(&options) {
                let case = format!("{relation:?}, {recipe}");
                let score = train(&table, &usable(&recipe)).unwrap().model.facts().score;
                if score.scored_on != ScoredOn::Training {
                    assert!(score.value < FAR_ABOVE_CHANCE, "{case}: {score}");
                    held_out_scores += 1;
                }
                let gated = usable(&recipe.min_score(FAR_ABOVE_CHANCE));
                let refusal = train(&table, &gated).expect_err(&case);
                assert_eq!(refusal.kind(), ErrorKind::Score, "{case}: {refusal}");
            }
        }
    }
    // Every ensemble has one, but for a forest of rows in order.
    assert!(held_out_scores >= SEEDS as usize * RELATIONS.len() * 3);
}

#[test]
fn no_budget_of_sizes_passes_such_a_gate_either() {
    let folder = tempfile::tempdir().unwrap();
    for relation in RELATIONS {
        let (csv, options) = table(relation, 4, folder.path());
        let options =
            options.algo("boost").trees(16).learning_rate(0.5).min_score(FAR_ABOVE_CHANCE);
        let table = Table::parse(&csv, &options).unwrap();
        for size in evaluate::sizes(&table, &options, None).unwrap() {
            let refusal = size.evaluation.require(&options).unwrap_err();
            assert_eq!(refusal.kind(), ErrorKind::Score, "{relation:?}: {refusal}");
        }
    }
}

#[test]
fn weights_and_repeated_lines_give_one_model_in_any_order() {
    for seed in 0..4 {
        let mut random = Rng::with_seed(seed);
        let mut weighted = Vec::new();
        let mut repeated = Vec::new();
        for index in 0..120 {
            let (mut features, _) = row(&mut random, seed);
            // With two columns of twelve values, rows are equal by chance.
            features.truncate(2);
            let label = features[0] < features[1] || random.u8(0..4) == 0;
            // The last two tables have only a few copies.
            let weight =
                if seed < 2 { random.usize(1..5) } else { 1 + usize::from(index % 9 == 0) };
            weighted.push(line(&features, format!("{},{weight}", index / 4), label));
            repeated.extend(vec![line(&features, format!("{},1", index / 4), label); weight]);
        }
        random.shuffle(&mut repeated);

        let plain = Options::new().features(["a", "b"]).weight("w").folds(3);
        for options in [plain.clone(), plain.clone().group("t"), plain.order_by("t")] {
            for recipe in recipes(&options) {
                let [first, second] = [&weighted, &repeated].map(|lines| {
                    support::model(&format!("a,b,t,w,y\n{}", lines.concat()), &usable(&recipe))
                });
                assert!(first.trees() == second.trees(), "seed {seed}, {recipe}");
            }
        }
    }
}
