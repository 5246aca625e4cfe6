//! An option acts or is an error, a report says what happened, and no output loses anything.

mod support;

use std::fs;

use dtree_options::SPECS;
use support::{Folder, assert_says};

/// For each option: what else it needs, and a value that must change the outcome. A file among the
/// former takes the place of `t.csv`.
const VALUES: &[(&str, &str, &str)] = &[
    ("header", "--target column_4 bare.csv", "false"),
    ("skip", "twice.csv", "1"),
    ("delimiter", "colons.csv", ":"),
    ("decimal", "thousands.csv", "."),
    ("missing", "", "blue,tan"),
    ("encoding", "latin.csv", "windows-1252"),
    ("skip_ragged", "ragged.csv", "true"),
    ("target", "", "colour"),
    ("features", "", "b"),
    ("ignore", "", "a"),
    ("types", "", "a=category"),
    ("optional", "", "true"),
    ("schema", "", "narrow.json"),
    ("serde", "", "true"),
    ("rename", "", "a=z"),
    ("weight", "", "b"),
    ("class_weight", "", "no=30"),
    ("algo", "", "id3"),
    ("task", "--target b", "regression"),
    ("criterion", "", "gini"),
    ("split", "", "multiway"),
    ("epsilon", "", "2"),
    ("min_impurity", "", "2"),
    ("min_split", "", "90"),
    ("min_leaf", "", "30"),
    ("max_depth", "", "1"),
    ("max_leaves", "", "2"),
    ("alpha", "", "0"),
    ("leaf_cost", "", "0"),
    ("confidence", "", "0.5"),
    ("prune", "", "none"),
    ("folds", "--algo boost --trees 30 --learning-rate 0.5", "3"),
    ("one_se", "--metric log_loss", "true"),
    ("validation", "", "held.csv"),
    ("seed", "--algo forest --trees 3", "5"),
    ("optimize", "--prune none --max-leaves 4", "true"),
    ("effort", "--prune none --max-leaves 12 --optimize", "0.001"),
    ("max_bytes", "", "10"),
    ("group", "", "a"),
    ("order_by", "", "a"),
    ("monotone", "", "a=decreasing"),
    ("trees", "--algo forest", "2"),
    ("max_features", "--algo forest --trees 3", "1"),
    ("subsample", "--algo boost --trees 3", "0.3"),
    ("bins", "--algo boost --trees 3", "2"),
    ("learning_rate", "--algo boost --trees 3", "0.9"),
    ("l2", "--algo boost --trees 3", "50"),
    ("early_stopping", "--algo boost --trees 30 --learning-rate 1", "false"),
    ("metric", "", "log_loss"),
    ("positive", "--threshold 0.2", "no"),
    ("threshold", "", "0.05"),
    ("smoothing", "", "500"),
    ("min_score", "", "1"),
    ("max_score", "", "log_loss=0.001"),
    ("allow", "gaps.csv", "unlabelled_rows"),
    ("classes", "", "p,q"),
    ("name", "", "other"),
    ("vis", "", "pub(crate)"),
    ("layout", "", "table"),
];

/// The jobs, which all read `t.csv` or a model.
const JOBS: [&str; 9] = [
    "train t.csv",
    "eval t.csv",
    "eval t.csv --test held.csv",
    "eval t.csv --model m.json",
    "sizes t.csv",
    "predict m.json t.csv",
    "show m.json -f rust",
    "show m.json",
    "import foreign.txt",
];

fn write_files_for_every_option(folder: &Folder) {
    let mut random = fastrand::Rng::with_seed(1);
    for file in ["t.csv", "held.csv"] {
        folder.rows(file, "a,b,colour,y", 120, |_| {
            let (a, b, colour) = (random.usize(0..12), random.usize(1..9), random.usize(0..4));
            let is_high = a + b + 4 * colour + random.usize(0..7) > 19;
            let colour = ["blue", "green", "red", "tan"][colour];
            format!("{a}.5,{b},{colour},{}", ["no", "yes"][usize::from(is_high)])
        });
    }
    let text = fs::read_to_string(folder.0.path().join("t.csv")).unwrap();
    folder.write("bare.csv", text.split_once('\n').unwrap().1);
    folder.write("twice.csv", format!("p,q,r,s\n{text}"));
    folder.write("colons.csv", text.replace(',', ":"));
    folder.write(
        "thousands.csv",
        text.replace(',', ";").replace("\n0.", "\n12.").replace(".5", ",500"),
    );
    let latin = text.bytes().map(|byte| if byte == b'g' { 0xe7 } else { byte });
    folder.write("latin.csv", Vec::from_iter(latin));
    folder.write("ragged.csv", format!("{text}1.5,2\n"));
    folder.write("gaps.csv", format!("{text}1.5,2,red,\n"));
    folder.write("foreign.txt", include_str!("../../tests/imports/lightgbm/model.txt"));
    folder.run("train t.csv -o m.json");
    folder.run("train t.csv --features a -o narrow.json");
}

#[derive(PartialEq)]
enum Outcome {
    /// What it printed, but for the call that repeats its options. A gate that fails has acted too.
    Done(String),
    Refused,
}

fn outcome(folder: &Folder, job: &str, more: &str) -> Outcome {
    let mut words: Vec<_> = job.split(' ').collect();
    for word in more.split_whitespace() {
        match words.iter_mut().find(|own| **own == "t.csv") {
            Some(own) if word.ends_with(".csv") && !word.starts_with("--") => *own = word,
            _ => words.push(word),
        }
    }
    let line = words.join(" ");
    let (code, output, messages) = folder.try_run(&line);
    match code {
        0 | 3 => {
            let lines = output.lines().filter(|line| !line.starts_with("dtree::dtree!"));
            Outcome::Done(lines.collect::<String>() + &messages)
        }
        1 | 2 => Outcome::Refused,
        _ => panic!("{line}: {messages}"),
    }
}

#[test]
fn every_option_acts_somewhere_and_is_passed_over_nowhere() {
    let folder = Folder::new();
    write_files_for_every_option(&folder);
    let mut ignored = Vec::new();
    let mut never_acted = Vec::new();
    // These are operands, or act only on the time.
    for spec in SPECS.iter().filter(|spec| !["file", "model", "threads"].contains(&spec.name)) {
        let entry = VALUES.iter().find(|entry| entry.0 == spec.name);
        let (_, others, value) = entry.unwrap_or_else(|| panic!("no value for {}", spec.name));
        let with_option = format!("{others} --{}={value}", spec.name.replace('_', "-"));
        let mut has_acted = false;
        for job in JOBS {
            match outcome(&folder, job, &with_option) {
                Outcome::Refused => {}
                done if done == outcome(&folder, job, others) => ignored.push((spec.name, job)),
                Outcome::Done(_) => has_acted = true,
            }
        }
        if !has_acted {
            never_acted.push(spec.name);
        }
    }
    assert_eq!(never_acted, [""; 0]);
    let unseen = [
        // A model finds its header below any title.
        ("skip", "eval t.csv --model m.json"),
        ("skip", "predict m.json t.csv"),
        // A score shows neither the fields' types nor their names.
        ("optional", "eval t.csv"),
        ("optional", "eval t.csv --test held.csv"),
        ("rename", "eval t.csv"),
        ("rename", "eval t.csv --test held.csv"),
        ("rename", "sizes t.csv"),
        // It prints every metric, and this one would steer a gate.
        ("metric", "eval t.csv --model m.json"),
        // Rows to predict need no target, so there is nothing to accept.
        ("allow", "predict m.json t.csv"),
    ];
    assert_eq!(ignored, unseen);
}

#[test]
fn a_model_is_not_saved_under_the_name_of_a_picture_or_a_header() {
    let folder = Folder::new();
    assert_says(folder.refusal("train @iris --out tree.svg", 2), "show model.json --format svg");
    assert_says(folder.refusal("train @iris --out iris.h", 2), "show model.json --format c");
    assert_says(folder.refusal("eval @iris --svg roc.png", 2), "writes SVG");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 0);
}

#[test]
fn only_a_label_that_could_run_is_guarded() {
    let folder = Folder::new();
    folder.table("t.csv", "x,y / 1,+ve / 2,-ve / 3,=1+1 / 4,@SUM(A1)");
    folder.run("train t.csv -o m.json");
    let (_, output, messages) = folder.try_run("predict m.json t.csv");
    assert_eq!(output, "prediction\n+ve\n-ve\n'=1+1\n'@SUM(A1)\n");
    assert_says(messages, "2 labels or kept cells each got an apostrophe");
}

#[test]
fn an_option_that_could_not_act_is_named() {
    let folder = Folder::new();
    folder.run("train @iris -o m.json");
    folder.write("t.json", r#"[{"x":1,"y":"a"},{"x":2,"y":"b"}]"#);
    assert_says(folder.refusal("eval @iris --model m.json --weight typo", 1), "no column `typo`");
    assert_says(
        folder.refusal("eval @iris --model m.json --threads 1", 2),
        "`threads` does not apply",
    );
    assert_says(folder.refusal("train @iris --algo id3 --seed 1", 2), "`seed` has no effect");
    assert_says(folder.refusal("train @iris --algo c45 --folds 3", 2), "`folds` has no effect");
    assert_says(folder.refusal("train t.json --delimiter ;", 1), "is JSON");
    assert_says(folder.refusal("train @iris --missing --json", 2), "a value is needed");
}

#[test]
fn every_subcommand_scores_on_the_validation_file() {
    let folder = Folder::new();
    folder.rows("t.csv", "x,y", 40, |row| format!("{},{}", row % 10, row % 10 < 5));
    folder.rows("held.csv", "x,y", 10, |row| format!("{row},{}", row < 2));
    for job in ["train", "eval", "sizes"] {
        assert_eq!(
            folder.try_run(&format!("{job} t.csv --validation held.csv --min-score 0.9")).0,
            3,
            "{job}"
        );
        folder.run(&format!("{job} t.csv --validation held.csv --min-score 0.7"));
    }
    assert_eq!(folder.json("sizes t.csv --validation held.csv")["sizes"][0]["score"], 0.7);
}

#[test]
fn class_weights_count_in_reduced_error_pruning() {
    let folder = Folder::new();
    folder.rows("t.csv", "x,y", 59, |row| {
        if row < 50 {
            "1,common"
        } else if row < 56 {
            "2,common"
        } else {
            "2,rare"
        }
        .into()
    });
    let report =
        folder.json("train t.csv --validation t.csv --prune reduced_error --class-weight balanced");
    assert_eq!(report["leaves"], 2);
}

#[test]
fn a_plateau_ends_no_curve_and_one_answer_is_a_warning() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(2));
    folder.rows("t.csv", "a,b,c,d,e,f,ok", 5000, |_| {
        let readings = [(); 6].map(|()| random.u8(0..100));
        format!(
            "{}{}",
            readings.map(|reading| format!("{reading},")).concat(),
            readings.iter().all(|reading| (20..80).contains(reading))
        )
    });
    let sizes = &folder.json("sizes t.csv --folds 3")["sizes"];
    assert!(sizes.as_array().unwrap().last().unwrap()["score"].as_f64() > Some(0.99), "{sizes}");
    assert_says(folder.messages("train t.csv --max-leaves 8 --prune none"), "--allow single_leaf");
}

#[test]
fn labels_that_are_all_spelled_otherwise_are_an_error() {
    let folder = Folder::new();
    folder.table("t.csv", "x,y / 1,low / 9,high");
    folder.table("test.csv", "x,y / 1,low. / 9,high.");
    assert_says(
        folder.refusal("eval t.csv --test test.csv", 1),
        "it has `high.`, `low.`, and the model `high`, `low`",
    );
}

#[test]
fn the_recipe_says_what_the_search_did() {
    let recipe = |line: &str| Folder::new().json(line)["recipe"].as_str().unwrap().to_owned();
    assert_says(recipe("train @iris --optimize --max-leaves 30"), "not searched");
    assert_says(
        recipe("train @iris --optimize --max-leaves 2 --algo cart --prune none"),
        "could not better",
    );
    assert_says(
        recipe("train @segment --optimize --max-leaves 8 --effort 0.2 --prune none"),
        "then optimised",
    );
}

#[test]
fn a_long_chain_gets_a_tree_or_true_advice() {
    let folder = Folder::new();
    folder.rows("t.csv", "x,y", 4200, |row| format!("{row},{}", row % 2));
    folder.run("train t.csv --alpha 0.01 --algo cart --max-depth 5000");
    assert_says(
        folder.refusal("train t.csv --algo cart --prune none --max-depth 5000", 1),
        "--max-depth 4096",
    );
    folder.run("train t.csv --algo cart --prune none --max-depth 4096");
}

#[cfg(unix)]
#[test]
fn no_output_path_loses_what_was_there() {
    let folder = Folder::new();
    let path = |name: &str| folder.0.path().join(name);
    folder.write("log", "earlier\n");
    let log = fs::File::options().append(true).open(path("log")).unwrap();
    assert!(folder.command("train @iris -o /dev/stdout").stdout(log).status().unwrap().success());
    assert!(fs::read_to_string(path("log")).unwrap().starts_with("earlier\n{\n  \"format\""));
    assert_says(folder.refusal("train absent.csv -o nodir/m.json", 1), "cannot write nodir/m.json");
    std::os::unix::fs::symlink("real.json", path("link.json")).unwrap();
    folder.run("train @iris -o link.json");
    assert!(path("link.json").is_symlink() && path("real.json").is_file());
}

#[test]
fn long_and_odd_labels_stay_valid_text() {
    let folder = Folder::new();
    folder.rows("t.csv", "c,y", 3600, |row| {
        format!("a rather long name for the label {},{}", row % 900, ["a;=1+1", "b"][row % 2])
    });
    folder.run("train t.csv --prune none -o m.json");
    assert!(folder.run("show m.json -f dot").lines().all(|line| line.len() < 2000));
    assert_says(folder.run("predict m.json t.csv"), "\n\"a;=1+1\"\n");
}
