//! The `dtree` command, as a user runs it.

mod support;

use std::fs;
use std::io::Read;
use std::process::Stdio;

use support::Folder;

#[test]
fn train_reports_and_ends_with_the_macro_call() {
    let folder = Folder::new();
    let report = folder.json("train @iris --alpha 0.05");
    assert_eq!([&report["rows"], &report["leaves"], &report["depth"]], [150, 3, 2]);
    assert_eq!(
        [&report["target"], &report["task"], &report["features"][0]["type"]],
        ["species", "classification", "f32"]
    );
    assert!(report["alpha"] == 0.05 && report["train_seconds"].as_f64() > Some(0.0));
    folder.write("t.csv", "a b,c,y\n1,2,p\n3,4,q\n");
    let printed = folder
        .run("train t.csv --algo id3 --ignore c --types a_b=u8 --class-weight p=2 --threads 1");
    let call = r#"dtree::dtree!(file = "t.csv", algo = "id3", ignore = ["c"], types = { "a_b": "u8" }, class_weight = { "p": 2 });"#;
    assert_eq!(printed.lines().last(), Some(call));
}

#[test]
fn the_trace_has_the_textbooks_figures() {
    let trace = Folder::new()
        .run("train @loans --algo id3 --trace")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    assert!(trace.contains("entropy 0.971"));
    assert!(trace.contains("年龄 0.888 0.083 1.585 0.052 有工作 0.647 0.324 0.918 0.352 有房子 0.551 0.420 0.971 0.433 <- chosen 信贷情况 0.608 0.363 1.566 0.232"));
}

#[test]
fn the_pruning_table_marks_the_models_tree() {
    for pruning in ["--alpha cv", "--alpha 0.05"] {
        let report = Folder::new().json(&format!("train @iris --pruning-table {pruning}"));
        let chosen: Vec<_> = report["pruning_table"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|step| step["chosen"] == true)
            .collect();
        assert_eq!(
            chosen.iter().map(|step| &step["leaves"]).collect::<Vec<_>>(),
            [&report["leaves"]]
        );
    }
}

#[test]
fn a_printed_alpha_or_leaf_cost_gives_its_rows_tree() {
    let folder = Folder::new();
    let report = folder.run("train @penguins --algo cart --pruning-table");
    let rows = report
        .lines()
        .skip_while(|line| !line.starts_with("alpha"))
        .skip(1)
        .take_while(|line| !line.is_empty());
    let rows: Vec<Vec<_>> = rows.map(|line| line.split_whitespace().collect()).collect();
    assert!(rows.len() > 5);
    for row in rows {
        for flag in [format!("--alpha {}", row[0]), format!("--leaf-cost {}", row[1])] {
            assert_eq!(
                folder.json(&format!("train @penguins {flag}"))["leaves"].to_string(),
                row[2]
            );
        }
    }
}

#[test]
fn eval_scores_held_out_rows_and_unseen_classes() {
    let folder = Folder::new();
    folder.write("train.csv", "x,y\n1,b\n2,b\n8,c\n9,c\n");
    folder.write("test.csv", "y,x\nb,1\nc,2\nc,9\na,9\n,3\n");
    let report = folder.json("eval train.csv --test test.csv");
    assert_eq!(report["accuracy"], 0.5);
    assert_eq!(report["confusion"].to_string(), "[[1.0,0.0,0.0],[1.0,1.0,0.0],[0.0,1.0,0.0]]");
    folder.run("train train.csv --out m.json");
    assert_eq!(folder.json("eval test.csv --model m.json"), report);
    assert!(
        folder
            .run("eval @diabetes --task regression --alpha 100")
            .starts_with("Scored on rows held out by 10-fold")
    );
}

#[test]
fn predict_matches_columns_by_name_and_counts_unseen_categories() {
    let folder = Folder::new();
    folder.run("train @weather --algo id3 --out m.json");
    folder.write("rows.csv", "windy,extra,humidity,temperature,outlook\nFALSE,1,high,hot,sunny\nFALSE,2,high,hot,foggy\n");
    let (_, output, messages) = folder.try_run("predict m.json rows.csv --proba");
    assert_eq!(output, "prediction,p(no),p(yes)\nno,1,0\nyes,0,1\n");
    assert!(messages.contains("1 cell held a category that training never saw"));
}

#[test]
fn predict_streams_and_is_quiet_on_a_closed_pipe() {
    let folder = Folder::new();
    let rows = "x,y\n".to_owned() + &"1,a\n2,b\n".repeat(100_000);
    folder.write("rows.csv", &rows);
    folder.run("train rows.csv --prune none --out m.json");
    assert_eq!(
        folder.run("predict m.json rows.csv"),
        "prediction\n".to_owned() + &"a\nb\n".repeat(100_000)
    );
    // The bad last row is never reached.
    folder.write("rows.csv", rows + "oops,a\n");
    let mut child = folder
        .command("predict m.json rows.csv")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn exit_codes_tell_the_kind_of_failure_and_nothing_is_lost() {
    let folder = Folder::new();
    folder.write("t.csv", "x,y\n1,1\n2,2\n3,3\n");
    folder.write("m.json", "precious");
    let cases = [
        ("train t.csv --out m.json", 1, "add `--task classification` or `--task regression`"),
        ("train t.csv --algo c5", 2, "did you mean `c45`?"),
        ("train t.csv --task regression --out ./t.csv", 2, "would be overwritten"),
        ("train @iris --min-score 0.999 --out m.json", 3, "below `--min-score 0.999`"),
        ("show m.json", 1, "not a dtree model"),
    ];
    for (line, expected, message) in cases {
        let (code, output, messages) = folder.try_run(line);
        assert!(
            code == expected && output.is_empty() && messages.contains(message),
            "{line}: {code} {messages}"
        );
    }
    assert_eq!(fs::read_to_string(folder.0.path().join("m.json")).unwrap(), "precious");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 2);
}

#[test]
fn rules_merge_the_conditions_on_a_feature() {
    let folder = Folder::new();
    folder.write("t.csv", "x,y\n1,a\n3,b\n5,b\n7,c\n9,d\n");
    folder.run("train t.csv --out m.json");
    let rules = "if x <= 2 then y = a (1 row)\nif x > 2 and <= 6 then y = b (2 rows)\nif x > 6 and <= 8 then y = c (1 row)\nif x > 8 then y = d (1 row)\n";
    assert_eq!(folder.run("show m.json --format rules"), rules);
}

#[test]
fn labels_stay_text_in_every_view() {
    let folder = Folder::new();
    folder.write("t.csv", "x,y\n1,<b>&\n2,\"q\"\"\\N\"\n3,=1+1\n4,\"a\u{1b}[2J\u{202e}\nb\"\n");
    let mut views = vec![folder.run("train t.csv --trace --out m.json"), folder.run("eval t.csv")];
    views.extend(
        ["text", "rules", "rust", "dot", "svg"]
            .map(|format| folder.run(&format!("show m.json --format {format}"))),
    );
    assert!(views.iter().all(|view| !view.contains(['\u{1b}', '\u{202e}'])));
    assert!(
        views[5].contains(r#"label="q\"\\N\n"#)
            && views[6].contains("&lt;b&gt;&amp;")
            && !views[6].contains("<b>")
    );
    assert!(folder.run("predict m.json t.csv").contains("\n'=1+1\n"));
}

#[test]
fn no_two_boxes_of_a_picture_overlap() {
    let folder = Folder::new();
    folder.run("train @credit_g --prune none --max-leaves 100 --out m.json");
    let svg = folder.run("show m.json --format svg");
    let numbers =
        |line: &str| line.split('"').filter_map(|part| part.parse().ok()).collect::<Vec<f64>>();
    let boxes: Vec<_> = svg.lines().filter(|line| line.contains("rx=\"6\"")).map(numbers).collect();
    assert_eq!(boxes.len(), 199);
    for (index, a) in boxes.iter().enumerate() {
        assert!(boxes[..index].iter().all(|b| {
            (0..2).any(|axis| a[axis] + a[axis + 2] < b[axis] || b[axis] + b[axis + 2] < a[axis])
        }));
    }
    assert!(folder.run("show m.json --format svg --depth 2").contains("shown to depth 2"));
}

#[test]
fn sizes_shows_what_more_leaves_buy() {
    let folder = Folder::new();
    let report =
        folder.json("sizes @segment --prune none --folds 3 --max-leaves 16 --svg plot.svg");
    let column = |name: &str| {
        report["sizes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|size| size[name].as_f64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(column("leaves"), [2.0, 4.0, 8.0, 16.0]);
    assert!(column("score").is_sorted() && column("table_bytes").is_sorted());
    assert!(fs::read_to_string(folder.0.path().join("plot.svg")).unwrap().contains("table bytes"));
}
