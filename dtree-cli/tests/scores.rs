//! Scores that do not flatter, and the workings behind them.

mod support;

use fastrand::Rng;
use support::{Folder, assert_says};

/// Sixty people with a random label each, and rows that are near-copies of the person's own.
fn people(folder: &Folder) {
    let mut random = Rng::with_seed(1);
    let people: Vec<_> =
        (0..60).map(|person| ([(); 3].map(|()| random.f64() * 100.0), person % 2 == 0)).collect();
    folder.rows("people.csv", "person,a,b,c,y", 1200, |row| {
        let (own, label) = people[row / 20];
        format!(
            "p{},{}{label}",
            row / 20,
            own.map(|value| format!("{:.3},", value + random.f64() / 10.0)).concat()
        )
    });
}

/// One row in ten is positive, more often where `x` is high.
fn rare(folder: &Folder) {
    let mut random = Rng::with_seed(2);
    folder.rows("rare.csv", "x,noise,y", 3000, |_| {
        let x = random.f64();
        format!("{x:.3},{:.2},{}", random.f64(), random.f64() < 0.4 * x.powi(3))
    });
}

fn number(report: &serde_json::Value, key: &str) -> f64 {
    report[key].as_f64().unwrap_or_else(|| panic!("no {key} in {report}"))
}

#[test]
fn groups_of_near_copies_score_as_chance() {
    let folder = Folder::new();
    people(&folder);
    assert!(number(&folder.json("eval people.csv --ignore person"), "accuracy") > 0.95);
    assert_says(folder.messages("eval people.csv --ignore person"), "neighbouring rows are alike");
    assert_says(
        folder.messages("train people.csv --ignore person --min-score 0.9"),
        "neighbouring rows are alike",
    );
    for recipe in ["--algo cart", "--algo forest --trees 20", "--algo boost"] {
        let report = folder.json(&format!("eval people.csv --group person {recipe}"));
        assert!(number(&report, "accuracy") < 0.65, "{recipe}: {report}");
        assert_eq!(report["worst_group"]["rows"], 20);
    }
    assert!(number(&folder.json("train people.csv --group person --algo forest"), "score") < 0.65);
    assert!(
        number(&folder.json("train people.csv --group person"), "leaves")
            < number(&folder.json("train people.csv --ignore person"), "leaves")
    );
}

#[test]
fn ordered_folds_never_learn_from_the_future() {
    let folder = Folder::new();
    let mut random = Rng::with_seed(3);
    // Each day has a reading and a label of its own, which only that day's rows could teach.
    let days: Vec<_> = (0..28).map(|_| (random.u32(0..10_000), random.bool())).collect();
    folder.rows("t.csv", "day,x,y", 560, |row| {
        format!("2024-02-{:02},{},{}", row % 28 + 1, days[row % 28].0, days[row % 28].1)
    });
    assert!(number(&folder.json("eval t.csv --ignore day"), "accuracy") > 0.95);
    let report = folder.json("eval t.csv --order-by day");
    assert!(number(&report, "accuracy") < 0.75 && number(&report, "rows") < 560.0, "{report}");
}

#[test]
fn a_weighted_row_scores_as_its_copies() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(4));
    let row = |_| {
        let x = random.u8(0..30);
        (random.usize(1..4), format!("{x},{}", x + random.u8(0..15) > 22))
    };
    let rows: Vec<_> = (0..90).map(row).collect();
    folder.rows("weighted.csv", "w,x,y", rows.len(), |row| {
        format!("{},{}", rows[row].0, rows[row].1)
    });
    folder.rows("copies.csv", "x,y", rows.len(), |row| {
        vec![rows[row].1.as_str(); rows[row].0].join("\n")
    });
    let (weighted, copies) =
        (folder.json("eval weighted.csv --weight w"), folder.json("eval copies.csv"));
    for metric in ["accuracy", "auc", "log_loss"] {
        assert!((number(&weighted, metric) - number(&copies, metric)).abs() < 1e-12, "{metric}");
    }
}

#[test]
fn rare_positives_keep_their_ranking_and_a_weak_gate_is_named() {
    let folder = Folder::new();
    rare(&folder);
    assert_says(folder.messages("train rare.csv --min-score 0.85"), "one constant answer");
    assert_eq!(folder.try_run("train rare.csv --min-score accuracy=0.85,recall=0.5").0, 3);
    assert_eq!(folder.try_run("train rare.csv --metric log_loss --max-score 0.1").0, 3);
    assert_eq!(folder.messages("train rare.csv --metric auc --min-score 0.75 --threshold 0.2"), "");
    folder.run("train rare.csv --algo cart --prune none --threshold precision=0.05");
    folder.rows("skewed.csv", "x,y", 100, |row| {
        format!("{},{}.5", row % 7, if row % 10 == 3 { 100 } else { row % 2 })
    });
    assert_says(folder.messages("eval skewed.csv --max-score mae=30"), "one constant answer");
    let report = folder.json("eval rare.csv --threshold recall=0.8 --folds 4");
    assert!((0.7..0.92).contains(&number(&report, "recall")), "{report}");
    let bins = report["calibration"].as_array().unwrap();
    let total =
        |key| bins.iter().map(|bin| number(bin, key) * number(bin, "rows")).sum::<f64>() / 3000.0;
    assert!((total("predicted") - total("observed")).abs() < 0.01);
}

#[test]
fn a_saved_model_answers_for_its_gates() {
    let folder = Folder::new();
    rare(&folder);
    folder.run("train rare.csv --algo boost -o m.json");
    folder.run("eval rare.csv --model m.json --min-score auc=0.7 --svg curves.svg");
    assert_says(
        std::fs::read_to_string(folder.0.path().join("curves.svg")).unwrap(),
        "true: AUC 0.8",
    );
    assert_eq!(folder.try_run("eval rare.csv --model m.json --min-score auc=0.99").0, 3);
}

#[test]
fn the_books_regression_exercise_can_be_checked_from_the_trace() {
    let (folder, y) = (Folder::new(), [4.50, 4.75, 4.91, 5.34, 5.80, 7.05, 7.90, 8.23, 8.70, 9.00]);
    folder.rows("t.csv", "x,y", 10, |row| format!("{},{}", row + 1, y[row]));
    let trace =
        folder.run("train t.csv --features x --algo cart --max-depth 2 --alpha 0.05 --trace");
    let cuts: Vec<_> = trace.lines().skip(2).take_while(|line| !line.is_empty()).collect();
    assert_eq!(cuts.len(), 9);
    assert!(
        cuts[4].split_whitespace().take(4).eq(["x", "<=", "5", "3.359"])
            && cuts[4].ends_with("chosen"),
        "{trace}"
    );
    assert_says(&trace, "a leaf, as max_depth forbids a split");
    assert_says(&trace, "g(t)");
}

#[test]
fn alpha_is_chosen_on_the_validation_file() {
    let folder = Folder::new();
    folder.rows("t.csv", "x,y", 40, |row| {
        format!("{},{}", row % 20, row % 20 < 10 || row % 20 == 15)
    });
    folder.rows("held.csv", "x,y", 20, |row| format!("{row},{}", row < 10));
    let line = "train t.csv --algo cart --alpha validation --validation held.csv --pruning-table";
    assert_eq!(folder.json(line)["leaves"], 2);
    assert_says(folder.run(line), "validation error");
}

#[test]
fn predict_explains_and_prints_raw_scores() {
    let folder = Folder::new();
    folder.table("t.csv", "x,y / 1.5,10.5 / 2.5,10.5 / 7.5,20.5 / 8.5,20.5 / 9.5,20.5");
    folder.table("new.csv", "x,other / 2,a / ,b");
    folder.run("train t.csv --features x --task regression --prune none -o m.json");
    assert_eq!(
        folder.run("predict m.json new.csv --explain"),
        "prediction,base,part(x),path\n10.5,16.5,-6,x <= 5.0\n20.5,16.5,4,x is missing\n"
    );
    folder.run("train @iris --algo boost -o m.json");
    assert!(
        folder
            .run("predict m.json @iris --raw")
            .starts_with("raw(setosa),raw(versicolor),raw(virginica)\n")
    );
}

#[test]
fn folds_serve_the_pruning_table_of_any_recipe() {
    let table = |folds| {
        Folder::new().json(&format!(
            "train @diabetes --task regression --alpha 50 --pruning-table --folds {folds}"
        ))["pruning_table"]
            .clone()
    };
    assert_ne!(table(2), table(3));
}
