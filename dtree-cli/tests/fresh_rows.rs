//! Scores, and the choices that are made by them, hold on rows that training never saw.

mod support;

use fastrand::Rng;
use support::{Folder, assert_says};

/// About normal, with a deviation of 1.
fn normal(random: &mut Rng) -> f64 {
    (0..12).map(|_| random.f64()).sum::<f64>() - 6.0
}

fn cells(values: &[f64]) -> String {
    Vec::from_iter(values.iter().map(|value| format!("{value:.4}"))).join(",")
}

/// The lines of `a,b,c,y`, where the odds of `y` are those of `signal` times `a + b`, less `rarity`.
fn lines(seed: u64, count: usize, signal: f64, rarity: f64) -> Vec<String> {
    let mut random = Rng::with_seed(seed);
    let line = |_| {
        let values = [(); 3].map(|()| normal(&mut random));
        let chance = 1.0 / (1.0 + (rarity - signal * (values[0] + values[1])).exp());
        format!("{},{}", cells(&values), u8::from(random.f64() < chance))
    };
    (0..count).map(line).collect()
}

fn write(folder: &Folder, name: &str, lines: &[String]) {
    folder.rows(name, "a,b,c,y", lines.len(), |row| lines[row].clone());
}

fn number(folder: &Folder, line: &str, key: &str) -> f64 {
    folder.json(line)[key].as_f64().unwrap()
}

fn predictions(folder: &Folder, training: &str, rows: &str) -> Vec<f64> {
    folder.run(&format!("train {training} --out m.json"));
    folder.table("rows.csv", rows);
    folder
        .run("predict m.json rows.csv")
        .lines()
        .skip(1)
        .map(|line| line.parse().unwrap())
        .collect()
}

#[test]
fn survey_weights_do_not_keep_boosting_going() {
    let folder = Folder::new();
    let rows = lines(1, 1000, 0.7, 0.0);
    folder.rows("t.csv", "w,a,b,c,y", 1000, |row| format!("{},{}", 1 + row * 7 % 40, rows[row]));
    assert!(number(&folder, "train t.csv --weight w --algo boost", "trees") < 40.0);
}

#[test]
fn a_table_of_counts_scores_as_its_rows_do() {
    let folder = Folder::new();
    // Only the cell itself shows its label, so held-out rows need their equals in training.
    let cell = |cell: usize| format!("a{},b{},{}", cell / 6, cell % 6, cell * cell % 7 < 2);
    folder.rows("counts.csv", "n,a,b,y", 36, |row| format!("{},{}", 5 + row % 4, cell(row)));
    let rows: Vec<_> = (0..36).flat_map(|row| vec![cell(row); 5 + row % 4]).collect();
    folder.rows("rows.csv", "a,b,y", rows.len(), |row| rows[row].clone());
    let of_counts = folder.json("eval counts.csv --weight n");
    assert_eq!(of_counts, folder.json("eval rows.csv"));
    assert_eq!(of_counts["accuracy"], 1.0);
}

#[test]
fn rows_of_many_categories_that_disagree_are_no_copies() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(2));
    // The three columns say the same, so the rows repeat far more than the columns alone explain.
    folder.rows("t.csv", "code,name,town,y", 4000, |row| {
        let shop = row % 100;
        let is_high = (shop * shop % 7 < 2) != (random.u8(0..10) == 0);
        format!("c{shop},n{shop},t{},{is_high}", shop / 2)
    });
    assert!(number(&folder, "eval t.csv --folds 3", "accuracy") > 0.85);
}

#[test]
fn a_fine_target_shows_the_copies_among_coarse_features() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(3));
    folder.rows("t.csv", "w,a,b,y", 900, |_| {
        let (a, b) = (random.u8(0..20), random.u8(0..20));
        format!("{},{a},{b},{:.4}", random.u8(10..40), normal(&mut random))
    });
    assert!(number(&folder, "train t.csv --weight w --algo forest --trees 20", "score") < 0.1);
}

#[test]
fn copies_are_counted_and_never_scored_from_a_second_file() {
    let folder = Folder::new();
    let rows = lines(4, 200, 0.0, 0.0);
    write(&folder, "once.csv", &rows);
    write(&folder, "thrice.csv", &[&rows[..], &rows, &rows].concat());
    write(&folder, "half.csv", &[&rows[..100], &lines(5, 100, 0.0, 0.0)].concat());

    assert_says(folder.messages("train thrice.csv"), "400 of the rows are copies");
    assert_eq!(folder.json("eval thrice.csv")["rows"], 600);
    for option in ["--validation", "--test"] {
        let line = format!("eval once.csv --algo cart --prune none {option}");
        assert_says(folder.refusal(&format!("{line} once.csv"), 1), "is a copy of a training row");
        assert_says(folder.messages(&format!("{line} half.csv")), "100 rows are copies");
        assert_eq!(folder.json(&format!("{line} half.csv"))["rows"], 100);
    }
}

#[test]
fn rows_that_chose_something_pass_no_gate() {
    let folder = Folder::new();
    write(&folder, "noise.csv", &lines(6, 400, 0.0, 0.0));
    write(&folder, "held.csv", &lines(30, 300, 0.0, 0.0));
    let recipe =
        "noise.csv --validation held.csv --algo forest --trees 30 --threshold precision=0.6";
    assert!(number(&folder, &format!("eval {recipe}"), "precision") >= 0.6);
    for job in ["train", "eval"] {
        let (code, ..) = folder.try_run(&format!("{job} {recipe} --min-score precision=0.6"));
        assert_ne!(code, 0, "{job}");
    }

    // The file still scores a gate, a part at a time.
    write(&folder, "signal.csv", &lines(8, 400, 3.0, 0.0));
    write(&folder, "more.csv", &lines(9, 300, 3.0, 0.0));
    let gated = "train signal.csv --algo boost --min-score 0.75 --validation";
    assert_eq!(folder.json(&format!("{gated} more.csv"))["scored_on"], "the validation rows");
    folder.refusal(&format!("{gated} held.csv"), 3);
}

#[test]
fn a_recall_that_is_asked_for_holds_within_a_budget() {
    let folder = Folder::new();
    write(&folder, "fresh.csv", &lines(10, 8000, 1.5, 4.0));
    let recall = |seed| {
        write(&folder, "t.csv", &lines(seed, 2500, 1.5, 4.0));
        let line =
            "eval t.csv --test fresh.csv --algo boost --max-bytes 400 --threshold recall=0.8";
        number(&folder, line, "recall")
    };
    let mean = (11..17).map(recall).sum::<f64>() / 6.0;
    assert!((0.77..0.85).contains(&mean), "{mean}");
}

/// Writes a file of 100 rows of one of four states, which lie well apart.
fn recording(folder: &Folder, name: &str, state: usize, random: &mut Rng) {
    folder.rows(name, "a,b,state", 100, |_| {
        let centre = [state % 2, state / 2].map(|high| 4.0 * high as f64);
        format!("{},s{state}", cells(&centre.map(|mean| mean + normal(random))))
    });
}

#[test]
fn a_class_in_one_group_is_still_learned() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(17));
    for take in 0..4 {
        for state in 0..4 {
            recording(&folder, &format!("s{state}_{take}.csv"), state, &mut random);
        }
    }
    let tests = "s0_3.csv s1_3.csv s2_3.csv s3_3.csv";
    let one_rare =
        "s0_0.csv s1_0.csv s1_1.csv s1_2.csv s2_0.csv s2_1.csv s2_2.csv s3_0.csv s3_1.csv";
    let one_each = "s0_0.csv s1_0.csv s2_0.csv s3_0.csv";
    for files in [one_rare, one_each] {
        for recipe in ["", " --algo boost", " --algo boost --max-bytes 600"] {
            let line = format!("train {files} --group=@file{recipe} --out m.json");
            assert_says(folder.messages(&line), "lies in one group");
            let accuracy = number(&folder, &format!("eval {tests} --model m.json"), "accuracy");
            assert!(accuracy > 0.9, "{line}: {accuracy}");
        }
    }
    // Those rows were parted from their groups, so they are no held-out score.
    let report = folder.json(&format!("train {one_each} --group=@file --algo boost"));
    assert_eq!(report["scored_on"], "the training rows");
}

#[test]
fn a_column_that_names_parts_of_the_groups_is_left_out() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(18));
    folder.rows("t.csv", "person,part,height,dose,x,y", 600, |row| {
        let (person, recording) = (row / 100, row / 25);
        let x = (recording % 2) as f64 + normal(&mut random);
        let height = 160 + 7 * person + usize::from(row == 0);
        format!("p{person},{recording},{height},{person},{x:.3},{}", recording % 2)
    });
    let features = |more: &str| {
        let report = folder.json(&format!("train t.csv --group person{more}"));
        Vec::from_iter(
            report["features"].as_array().unwrap().iter().map(|each| each["name"].clone()),
        )
    };
    assert_eq!(features(""), ["height", "dose", "x"]);
    assert_eq!(features(" --types part=i32"), ["part", "height", "dose", "x"]);
    assert_says(folder.messages("train t.csv --group person"), "`part` was left out");
}

#[test]
fn groups_and_times_that_allow_no_fold_are_an_error() {
    let folder = Folder::new();
    folder.rows("t.csv", "one,site,day,x,y", 100, |row| {
        format!("7,s{},{},{},{}", row % 4, row / 4, row * 37 % 101, row % 3 == 0)
    });
    for algo in ["cart", "boost"] {
        let refusal =
            |more| folder.refusal(&format!("train t.csv --features x --algo {algo} {more}"), 1);
        assert_says(refusal("--group one"), "every row is in the group `7`");
        assert_says(refusal("--order-by one"), "two times or more");
        assert_says(refusal("--group site --order-by day"), "keep only one");
    }
}

#[test]
fn a_group_is_one_however_it_is_spelled() {
    let folder = Folder::new();
    let rows = lines(19, 200, 1.0, 0.0);
    let eval = |name: &dyn Fn(usize, usize) -> String| {
        folder.rows("t.csv", "g,a,b,c,y", 200, |row| {
            format!("{},{}", name(row % 8, row / 8), rows[row])
        });
        let mut report = folder.json("eval t.csv --group g --algo cart --prune none");
        report["worst_group"].take();
        report
    };
    let plain = eval(&|group, _| group.to_string());
    assert_eq!(plain, eval(&|group, turn| format!("{group}{}", ["", ".0"][turn % 2])));
    assert_eq!(plain, eval(&|group, turn| format!("{}{group}", ["", "00"][turn % 2])));
    assert_eq!(plain, eval(&|group, turn| format!("{}{group}", ["p", "P"][turn % 2])));
}

#[test]
fn every_way_to_write_a_time_gives_the_same_folds() {
    let folder = Folder::new();
    let rows = lines(20, 120, 1.0, 0.0);
    // Twice a month, from 1998 to 2002.
    let date = |row: usize| (1998 + row / 24, 1 + row / 2 % 12, [5, 20][row % 2]);
    let eval = |more: &str, time: &dyn Fn(usize) -> String| {
        folder.rows("t.csv", "t,a,b,c,y", 120, |row| format!("{},{}", time(row), rows[row]));
        folder.json(&format!("eval t.csv --order-by t{more}"))
    };
    let expected = eval("", &|row| row.to_string());
    let forms: [fn(usize, usize, usize) -> String; 4] = [
        |year, month, day| format!("{year}-{month:02}-{day:02}"),
        |year, month, day| format!("{month}/{day}/{:02}", year % 100),
        |year, month, day| format!("{:02}-{month:02}-{day:02}", year % 100),
        |year, month, day| format!("{day:02}{month:02}{year}"),
    ];
    for form in forms {
        let text = |row| form(date(row).0, date(row).1, date(row).2);
        assert_eq!(eval("", &text), expected, "{}", text(0));
    }

    let grouped = |row: usize| match 25 * row {
        count @ ..1000 => count.to_string(),
        count => format!("\"{},{:03}\"", count / 1000, count % 1000),
    };
    assert_eq!(eval(" --decimal .", &grouped), expected);
    assert_says(folder.refusal("eval t.csv --order-by t", 1), "thousands separator");

    let head = "@relation r\n@attribute t date ddMMyy\n@attribute a numeric\n@attribute b numeric\n@attribute c numeric\n@attribute y numeric\n@data";
    folder.rows("t.arff", head, 120, |row| {
        let (year, month, day) = date(row);
        format!("{day:02}{month:02}{:02},{}", year % 100, rows[row])
    });
    assert_eq!(folder.json("eval t.arff --order-by t"), expected);
}

#[test]
fn boosting_goes_on_for_a_few_rare_rows() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(21));
    folder.rows("t.csv", "fault,load,y", 12_000, |row| {
        let fault = u8::from(row % 1500 == 0);
        format!(
            "{fault},{},{:.2}",
            random.u8(0..10),
            100.0 * f64::from(fault) + normal(&mut random)
        )
    });
    let answer = predictions(&folder, "t.csv --algo boost", "fault,load / 1,5")[0];
    assert!((95.0..105.0).contains(&answer), "{answer}");
}

#[test]
fn one_outlier_is_named_and_ends_nothing() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(22));
    folder.rows("t.csv", "a,b,y", 1000, |row| {
        let values = [(); 2].map(|()| normal(&mut random));
        let target = if row == 40 { 2000.0 } else { 2.0 * values[0] + normal(&mut random) / 4.0 };
        format!("{},{target:.3}", cells(&values))
    });
    assert_says(
        folder.messages("train t.csv --algo boost"),
        "line 42, column 3 (`y`): the target 2000",
    );
    assert!(number(&folder, "train t.csv --algo boost", "trees") > 25.0);
}

#[test]
fn boosting_says_when_it_ran_out_of_rounds() {
    let folder = Folder::new();
    folder.rows("t.csv", "x,y", 100, |row| format!("{},{}.5", row * 37 % 100, row * 37 % 100));
    let line = "train t.csv --algo boost --learning-rate 0.001 --max-leaves 2";
    assert_says(folder.messages(line), "was still gaining");
    assert_says(folder.run(line), "still gaining when it reached trees = 1000");
    assert_says(folder.run("train @iris --algo boost"), "stopped early");
}

#[test]
fn training_says_what_is_known_of_its_folds() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(23));
    let mut values = [0.0; 3];
    folder.rows("t.csv", "a,b,c,y", 600, |row| {
        values = values.map(|value| value + normal(&mut random));
        format!("{},{}", cells(&values), row / 50 % 2)
    });
    for line in ["train t.csv", "train t.csv --algo forest --trees 5", "eval t.csv", "sizes t.csv"]
    {
        assert_eq!(
            folder.messages(line).matches("neighbouring rows are alike").count(),
            1,
            "{line}"
        );
    }
    assert_eq!(folder.messages("train t.csv --algo c45"), "");
}

#[test]
fn balanced_weights_make_a_forest_find_more_of_a_rare_class() {
    let folder = Folder::new();
    write(&folder, "t.csv", &lines(24, 2000, 1.0, 3.5));
    write(&folder, "fresh.csv", &lines(25, 3000, 1.0, 3.5));
    let recall = |more: &str| {
        number(
            &folder,
            &format!("eval t.csv --test fresh.csv --algo forest --trees 30{more}"),
            "recall",
        )
    };
    assert!(recall(" --class-weight balanced") > recall("") + 0.3);
}

#[test]
fn no_bin_joins_a_special_value_to_its_neighbours() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(26));
    // The special value, how many rows have it, a neighbour, and the other rows' values.
    type Case = (f64, usize, f64, fn(usize) -> f64);
    let cases: [Case; 4] = [
        (50.0, 0, 51.0, |row| (row % 100) as f64),
        (-99_999.0, 10, 0.5, |row| row as f64 / 2.0),
        (-1.0, 6, 3.0, |row| (row * 3) as f64),
        (300.5, 12, 298.0, |row| row as f64),
    ];
    for (special, count, neighbour, value) in cases {
        folder.rows("t.csv", "x,y", 600 + count, |row| {
            let x = if row < 600 { value(row) } else { special };
            format!("{x},{:.2}", 100.0 * f64::from(x == special) + normal(&mut random))
        });
        let rows = format!("x / {special} / {neighbour}");
        let answers = predictions(&folder, "t.csv --algo boost --types f32", &rows);
        assert!(answers[0] > 90.0 && answers[1].abs() < 5.0, "{special}: {answers:?}");
    }
}

#[test]
fn boosting_follows_a_long_tail() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(27));
    folder.rows("t.csv", "x,z,y", 300, |_| {
        let x = normal(&mut random).exp();
        format!("{},{:.3}", cells(&[x, normal(&mut random)]), 3.0 * x + normal(&mut random) / 10.0)
    });
    let answer = predictions(&folder, "t.csv --algo boost", "x,z / 40,0")[0];
    let text = std::fs::read_to_string(folder.0.path().join("t.csv")).unwrap();
    let targets =
        text.lines().skip(1).map(|line| line.rsplit(',').next().unwrap().parse().unwrap());
    assert!(answer > 0.9 * targets.fold(0.0, f64::max), "{answer}");
}

#[test]
fn one_heavy_row_hides_no_other() {
    let folder = Folder::new();
    folder.rows("t.csv", "x,w,y", 200, |row| {
        if row == 0 { "0,1000000000,0.1" } else { "1,1,10.1" }.into()
    });
    let line = "t.csv --weight w --task regression --algo boost --early-stopping false";
    let answers = predictions(&folder, line, "x / 0 / 1");
    assert!((answers[0] - 0.1).abs() < 0.01 && (answers[1] - 10.1).abs() < 0.01, "{answers:?}");
}

#[test]
fn rows_that_share_their_bins_give_one_model_in_any_order() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(28));
    let line = |_| {
        let x = normal(&mut random);
        format!("{x:.5},{}", x + normal(&mut random) > 0.0)
    };
    let mut rows: Vec<_> = (0..600).map(line).collect();
    let mut model = || {
        random.shuffle(&mut rows);
        folder.rows("t.csv", "x,y", 600, |row| rows[row].clone());
        folder.run("train t.csv --algo boost --subsample 0.5 --metric auc --out -")
    };
    assert_eq!(model(), model());
}

#[test]
fn weights_on_a_few_coarse_columns_are_copies_too() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(31));
    folder.rows("t.csv", "w,age,sex,region,y", 800, |_| {
        let [weight, age, sex, region] = [1..30, 18..80, 0..2, 0..10].map(|range| random.u8(range));
        format!("{weight},{age},{sex},r{region},{}", random.bool())
    });
    assert!(number(&folder, "train t.csv --weight w --algo forest --trees 20", "score") < 0.6);
    assert_says(folder.refusal("train t.csv --weight w --validation t.csv", 1), "is a copy");
}

#[test]
fn copies_with_some_other_labels_are_copies() {
    let folder = Folder::new();
    let rows = lines(32, 300, 0.0, 0.0);
    folder.rows("t.csv", "a,b,c,y", 1500, |row| {
        let (features, _) = rows[row / 5].rsplit_once(',').unwrap();
        format!("{features},c{}", if row % 5 == 0 { row / 5 % 5 } else { row / 25 % 5 })
    });
    assert!(number(&folder, "train t.csv --algo forest --trees 20", "score") < 0.35);
}

#[test]
fn a_fresh_file_keeps_the_rows_that_related_columns_explain() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(33));
    for name in ["t.csv", "fresh.csv"] {
        folder.rows(name, "code,name,town,y", 1000, |_| {
            let shop = random.usize(0..100);
            format!("c{shop},n{shop},t{},{}", shop / 2, shop < 30)
        });
    }
    assert_eq!(folder.json("eval t.csv --test fresh.csv --algo c45")["rows"], 1000);
}

#[test]
fn a_second_file_is_not_scored_on_groups_that_are_trained_on() {
    let folder = Folder::new();
    for (name, seed, first_group) in [("t.csv", 34, 0), ("same.csv", 35, 0), ("half.csv", 36, 5)] {
        let rows = lines(seed, 200, 1.0, 0.0);
        folder.rows(name, "g,a,b,c,y", 200, |row| {
            format!("{},{}", first_group + row % 10, rows[row])
        });
    }
    assert_says(folder.refusal("train t.csv --group g --validation same.csv", 1), "is trained on");
    assert_eq!(folder.json("eval t.csv --group g --test half.csv")["rows"], 100);
}
