//! Forests and boosting through each subcommand.

mod support;

use support::{Folder, assert_says};

#[test]
fn both_kinds_beat_one_tree_and_report_a_held_out_score() {
    let folder = Folder::new();
    let accuracy = |algo: &str| {
        folder.json(&format!("eval @digits --task classification --folds 2 {algo}"))["accuracy"]
            .as_f64()
            .unwrap()
    };
    let tree = accuracy("--algo c45");
    assert!(
        accuracy("--algo forest --trees 30") > tree + 0.08
            && accuracy("--algo boost --trees 20") > tree + 0.08
    );
    assert_eq!(folder.json("train @iris --algo forest")["scored_on"], "out-of-bag rows");
    let (stopped, whole) = (
        folder.json("train @credit_g --algo boost --trees 300"),
        folder.json("train @credit_g --algo boost --trees 40 --early-stopping false"),
    );
    assert!(
        stopped["trees"].as_u64() < Some(150)
            && stopped["scored_on"] == "rows held out for early stopping",
        "{stopped}"
    );
    assert!(whole["trees"] == 40 && whole["leaves"] == 40 * 31, "{whole}");
}

#[test]
fn a_first_round_is_newtons_step() {
    let folder = Folder::new();
    folder.rows("t.csv", "x,y", 20, |row| {
        format!("{},{}", row / 10, [0, 1, 2, 10, 11, 12, 13, 14, 15, 16].contains(&row))
    });
    folder.run("train t.csv --algo boost --trees 1 --early-stopping false --learning-rate 0.5 --l2 1.5 -o m.json");
    // From even odds, each leaf's gradients add up to ±2 and its hessians to 2.5.
    let raw = folder.run("predict m.json t.csv --raw");
    assert!(raw.lines().skip(1).step_by(10).eq(["-0.25", "0.25"]), "{raw}");
}

#[test]
fn every_subcommand_takes_an_ensemble() {
    let folder = Folder::new();
    for algo in ["forest", "boost"] {
        assert_says(
            folder
                .run(&format!("train @penguins --algo {algo} --trees 8 -o m.json --svg curve.svg")),
            "<category>",
        );
        assert_says(
            std::fs::read_to_string(folder.0.path().join("curve.svg")).unwrap(),
            "Learning curve",
        );
        assert_says(folder.run("show m.json"), "--tree N");
        for format in ["text", "rules", "dot", "svg"] {
            assert_ne!(
                folder.run(&format!("show m.json --tree 0 -f {format}")),
                folder.run(&format!("show m.json --tree 7 -f {format}"))
            );
        }
        assert_says(folder.refusal("show m.json -f svg", 2), "--tree N");
        assert_says(folder.refusal("show m.json --tree 24", 2), "there is no tree 24");
        assert_eq!(folder.run("predict m.json @penguins --proba --explain").lines().count(), 345);
        let sizes =
            folder.json(&format!("sizes @penguins --algo {algo} --trees 8 --folds 3"))["sizes"]
                .clone();
        assert!(
            sizes[0]["trees"] == 1
                && sizes[3]["trees"] == 8
                && sizes[0]["table_bytes"].as_f64() < sizes[3]["table_bytes"].as_f64()
        );
        assert!(
            folder.json(&format!("train @penguins --algo {algo} --max-bytes 3000"))["table_bytes"]
                .as_u64()
                <= Some(3000)
        );
    }
    let cut = folder
        .json("train @credit_g --algo boost --early-stopping false --max-leaves 9 --max-bytes 600");
    let small = folder.json("train @credit_g --algo forest --trees 20 --max-bytes 8000");
    assert!(small["trees"] == 20 && small["table_bytes"].as_u64() <= Some(8000), "{small}");
    assert_says(
        folder.messages("train @credit_g --algo forest --trees 2 --threshold 0.0001"),
        "one answer for every row",
    );
    assert!((540..=600).contains(&cut["table_bytes"].as_u64().unwrap()), "{cut}");
    assert!(cut["leaves"].as_u64() <= cut["trees"].as_u64().map(|trees| 9 * trees), "{cut}");
    let [free, capped] = ["", " --max-depth 30 --max-leaves 500"]
        .map(|caps| folder.json(&format!("train @credit_g --algo forest --max-bytes 200{caps}")));
    assert_eq!(free["score"], capped["score"]);
    let crowded = folder.json("train @wine --task classification --algo boost --trees 1000 --max-bytes 200 --early-stopping false");
    assert_says(crowded["recipe"].to_string(), "at 0.4");
    assert_says(crowded["recipe"].to_string(), "short of the 1000 asked for");
    assert_says(folder.refusal("train @soybean --algo boost --max-bytes 30", 1), "no room");
    assert_says(folder.refusal("train @iris --algo forest --trace", 2), "for a single tree");
    assert_says(folder.refusal("train @iris --algo forest --alpha 0.1", 2), "`alpha`");
    assert_says(folder.refusal("train @iris --trees 5", 2), "`trees`");
}

#[test]
fn boosting_by_auc_goes_on_after_the_ranking_is_perfect() {
    let folder = Folder::new();
    folder.rows("t.csv", "x,y", 200, |row| format!("{},{}", row % 20, row % 20 < 5));
    folder.run("train t.csv --algo boost --metric auc --out m.json");
    let scores = folder.json("eval t.csv --model m.json");
    assert!(scores["log_loss"].as_f64() < Some(0.05), "{scores}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_forest_of_many_classes_needs_no_room_for_each_row_and_class() {
    let folder = Folder::new();
    folder.rows("t.csv", "x,y", 16_000, |row| format!("{},c{}", row * 37 % 16_001, row % 4000));
    // A number for each would take 512 MB, and the scores as much again.
    let line = format!(
        "ulimit -v 500000 && exec '{}' train t.csv --target y --algo forest --trees 2 --threads 1",
        env!("CARGO_BIN_EXE_dtree")
    );
    let output = std::process::Command::new("sh")
        .args(["-c", &line])
        .current_dir(&folder.0)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
