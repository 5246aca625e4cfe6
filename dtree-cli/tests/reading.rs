//! Small files that could lose a row, change a value or drop a column without a word.

mod support;

use support::{Folder, assert_says};

/// The rows and the features that a table gives, and the messages.
fn read(table: &str, flags: &str) -> (u64, String, String) {
    let folder = Folder::new();
    folder.table("t.csv", table);
    let (code, output, messages) =
        folder.try_run(format!("train t.csv --json --algo cart --prune none {flags}").trim());
    assert_eq!(code, 0, "{table}: {messages}");
    let report: serde_json::Value = serde_json::from_str(&output).unwrap();
    let field = |field: &serde_json::Value| {
        format!("{}: {}", field["column"], field.get("labels").unwrap_or(&field["type"]))
    };
    let fields: Vec<_> = report["features"].as_array().unwrap().iter().map(field).collect();
    (report["rows"].as_u64().unwrap(), fields.join(" | ").replace('"', ""), messages)
}

fn fields(table: &str, flags: &str) -> String {
    read(table, flags).1
}

fn refusal(table: &str, flags: &str) -> String {
    let folder = Folder::new();
    folder.table("t.csv", table);
    folder.refusal(format!("train t.csv {flags}").trim(), 1)
}

fn generated(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    format!("{header} / {}", (0..rows).map(row).collect::<Vec<_>>().join(" / "))
}

/// The answers for a file, or the error.
fn predicted(training: &str, flags: &str, rows: &str) -> Result<String, String> {
    let folder = Folder::new();
    folder.table("t.csv", training);
    folder.table("rows", rows);
    folder.run(format!("train t.csv --prune none -o m.json {flags}").trim());
    match folder.try_run("predict m.json rows") {
        (0, output, _) => Ok(output.lines().skip(1).collect::<Vec<_>>().join(" ")),
        (.., messages) => Err(messages),
    }
}

#[test]
fn a_line_that_can_be_a_row_is_one() {
    for flags in ["", "--missing #N/A"] {
        let (rows, fields, _) = read("temp,site,y / 3,a,lo / #N/A,b,hi / 9,a,hi", flags);
        assert_eq!((rows, fields.as_str()), (3, "temp: Option<i32> | site: [a,b]"));
    }
    assert_eq!(read("0,1,2 / 0,1,2 / 1,0,1", "--header true").0, 2);
    assert_eq!(read("a,b,y / +++,+++,+++ / ---,---,--- / +++,---,+++", "").0, 3);
    assert_eq!(read("a|b|y / ---|---|--- / +++|---|+++", "").0, 2);
    assert_eq!(read("tag,x,y / # 1,0.3,a / B,1.5,b / #x,2.5,b", "").0, 3);
    assert_says(refusal("temp,site,y / 3,a,lo / #DIV/0!,b,hi / 9,a,hi", ""), "line 3, column 1");
}

#[test]
fn every_other_line_is_counted_by_its_reason() {
    let (rows, _, messages) = read(
        "Notes /  / x,y / ---,--- / 1,a / # pause /  / , / x,y / 2,b / 3 / (2 rows)",
        "--skip-ragged",
    );
    let reasons = "2 lines above the table (from line 1), 1 blank line (line 7), 1 row with no cell filled (line 8), \
        1 comment (line 6), 2 rules or footers (from line 4), 1 repeat of the header (line 9), 1 ragged row (line 11)";
    assert_eq!((rows, messages), (2, format!("note: t.csv: skipped {reasons}\n")));
    assert_eq!(read("# log / x,y / 1,a / 2,b", "--allow skipped_lines").2, "");
}

#[test]
fn predict_gives_a_line_for_each_row() {
    let training = "x,y / 0.5,lo / 1.0,lo / 8.5,hi";
    assert_eq!(predicted(training, "", "sku,x / # 1,0.3 / B,9.5").unwrap(), "lo hi");
    assert_eq!(predicted(training, "", "x / 1 /  / 9").unwrap(), "lo lo hi");
    assert_eq!(predicted(training, "", "sku,x / A,9 / , / B,9 / , / ,").unwrap(), "hi lo hi");
    assert_eq!(
        predicted("c,y / New York,a / San Jose,b", "", "c / San Jose / New York").unwrap(),
        "b a"
    );
    assert_says(
        predicted(training, "--skip-ragged", "sku,x / A,1 / B / C,9").unwrap_err(),
        "line 3: the row has 1 cell",
    );
}

#[test]
fn saved_format_options_cost_no_row_and_shift_no_column() {
    let (training, flags) = ("boot ok / 1,5,lo / 9,5,hi", "--skip 1 --header v,k,y");
    for rows in [
        "boot ok / 9,5,hi / 1,5,lo",
        "boot,v1,go / 9,5,hi / 1,5,lo",
        "9,5,hi / 1,5,lo",
        "9,5 / 1,5",
        "k,v / 5,9 / 5,1",
    ] {
        assert_eq!(predicted(training, flags, rows).unwrap(), "hi lo", "{rows}");
    }
    assert_says(
        predicted("boot / p,a / q,b", "--skip 1 --header k,y", "p / q").unwrap_err(),
        "a row or a banner",
    );
    let (training, flags) =
        ("lo,1,5,7 / hi,9,5,7", "--header false --target column_1 --ignore column_4");
    assert_says(predicted(training, flags, "9,5,7 / 1,5,7").unwrap_err(), "trained on 4 columns");
    assert_eq!(predicted(training, flags, "?,9,5,7 / ?,1,5,7").unwrap(), "hi lo");
}

#[test]
fn saved_format_options_change_no_value() {
    let training = "x;y / 0,5;lo / 1.500,5;hi";
    assert_eq!(predicted(training, "--decimal ,", r#"[{"x":1.125},{"x":1125}]"#).unwrap(), "lo hi");
    assert_eq!(predicted(training, "--decimal ,", "x;z / 1.125;a / 1,125;a").unwrap(), "hi lo");
    assert_eq!(predicted(training, "--decimal ,", "x,z / 1.125,a / 2.5,a").unwrap(), "lo lo");
    assert_says(predicted(training, "--decimal ,", "x,z / 1.125,a").unwrap_err(), "--decimal");
    let folder = Folder::new();
    folder.write("t.csv", b"c,y\nth\xe9,a\nx,b\nx,b\n");
    folder.write("rows.csv", "c\nthé\n");
    folder.run("train t.csv --encoding windows-1252 -o m.json");
    assert_eq!(folder.run("predict m.json rows.csv"), "prediction\na\n");
}

#[test]
fn only_plain_row_names_may_lack_a_header() {
    assert_says(refusal("x,y / 1,5,a / 2,25,b", ""), "the row has 3 cells, but the header has 2");
    assert_says(
        predicted("v,k,y / 1,1,a / 9,1,b", "", "v,k / 30,5,1").unwrap_err(),
        "the row has 3 cells",
    );
    let (_, fields, messages) = read("a,b,y / ash,0,0,p / box,1,1,q", "");
    assert_eq!(fields, "a: i32 | b: i32");
    assert_says(messages, "row names");
}

#[test]
fn a_doubtful_decimal_mark_is_named() {
    assert_says(
        Folder::new().refusal("train @iris --decimal ,", 1),
        "its decimal mark is not this file's",
    );
    assert_says(read("x\ty / 1.250\ta / 2.500\tb", "").2, "could group thousands");
    assert_eq!(read("x\ty / 1.250\ta / 2.500\tb", "--decimal .").2, "");
    assert_says(read("x,y / \"1,2\",a / \"2,3\",b", "").2, "could part a list");
}

#[test]
fn quotes_are_read_as_their_writers_mean_them() {
    assert_eq!(
        fields("n, city, y / 7, \"Paris,TX\", hi / 8, Rome, lo", ""),
        "n: i32 | city: [Paris,TX,Rome]"
    );
    assert_eq!(fields("'n','c','y' / '1','a, b','no' / '2','c','yes'", ""), "n: i32 | c: [a, b,c]");
    assert_eq!(fields("c,y / 'tis,a / o'er,b", ""), "c: ['tis,o'er]");
    assert_eq!(
        fields("\"c\" \"n\" \"y\" / \"1\" \"\" 4 \"a\" / \"2\" \"p q\" 5 \"b\"", ""),
        "c: [p q] | n: i32"
    );
}

#[test]
fn numbers_that_become_text_are_named_with_the_fix() {
    let rooms = "rooms,y / 1,a / 2,b / 1,a / 2,b / -,a / -,b / -,a";
    assert_says(read(rooms, "").2, "warning: `rooms` has `-` among its numbers");
    assert_eq!(read(rooms, "--missing -"), (7, "rooms: Option<i32>".into(), String::new()));
    assert_says(read("hour,y / 08,a / 09,b / 10,a", "").2, "--types hour=i32");
    let readings = generated("adc,k,y", 30, |row| {
        format!("{:04},{},{}", row * 337 % 1000, row % 2, row % 3 == 0)
    });
    assert_eq!(fields(&readings, ""), "adc: i32 | k: i32");
}

#[test]
fn a_file_to_predict_is_matched_by_value_and_by_key() {
    assert_eq!(
        predicted("k,y / 1,a / 2,b / 2,b", "--types k=category", "k / 1.0 / 01 / 2").unwrap(),
        "a a b"
    );
    let training = "v,y / 1,a / 9,b";
    assert_says(predicted(training, "", r#"[{"v":1},{"V":9}]"#).unwrap_err(), "no key `v`");
    assert_eq!(predicted(training, "", r#"[{"v":9,"tags":[1]},{"v":null}]"#).unwrap(), "b a");
    assert_eq!(predicted("v,idle,y / 1,0,a / 9,0,b", "", "v / 9").unwrap(), "b");
}

#[test]
fn types_follow_the_values_however_they_are_printed() {
    assert_says(refusal("x,y / 1,0.0 / 2,1.0 / 3,2.0", ""), "classes or amounts");
    assert_eq!(
        fields(&generated("x,y", 5000, |row| format!("{},{}", row as f32 / 4096.0, row < 9)), ""),
        "x: f32"
    );
}

#[test]
fn no_column_is_left_out_for_its_name_alone() {
    let names = "NO sales_to_date date_diff latency_millis time date day key line index X timestamp id row case sample ms paid";
    for name in names.split(' ') {
        for value in [
            |row: usize| format!("{}", row * 37 % 61 * 9 + 3),
            |row: usize| format!("{}.5", row * 37 % 61),
        ] {
            let table = generated(&format!("{name},k,y"), 60, |row| {
                format!("{},{},{}", value(row), row % 2, row * 37 % 61 > 30)
            });
            let (_, fields, messages) = read(&table, "");
            // Whole numbers that never repeat, under `id`, are the one thing that is taken for one.
            assert!(
                fields.starts_with(name) || name == "id" && messages.contains("`id` was left out"),
                "{name}"
            );
        }
    }
    let mixes = generated("mix,npk,y", 24, |row| {
        format!(
            "{},{},{}",
            ["1:10", "1:20"][row % 2],
            ["10-26-26", "14-35-14", "17-17-17"][row % 3],
            row % 4 == 0
        )
    });
    assert_eq!(fields(&mixes, ""), "mix: [1:10,1:20] | npk: [10-26-26,14-35-14,17-17-17]");
}

#[test]
fn what_gives_the_target_away_is_left_out_or_named() {
    for name in ["UDI", "_c0", ""] {
        let (_, fields, messages) = read(
            &generated(&format!("{name},x,y"), 60, |row| {
                format!("{},{},{}", row + 1, row * 7 % 5, row < 30)
            }),
            "",
        );
        assert_eq!(fields, "x: i32");
        assert_says(messages, "was left out");
    }
    let tickets = generated("ticket,x,y", 40, |row| {
        format!(
            "{}{},{},{}",
            if row % 4 == 0 { "Q " } else { "" },
            4285 + row * 131,
            row % 3,
            row % 2
        )
    });
    assert_says(refusal(&tickets, ""), "--ignore ticket");
    for id in [|row: usize| format!("{}", 100 + row / 2 * 7), |row: usize| format!("A{}", row / 2)]
    {
        let (_, fields, messages) = read(
            &generated("animal_id,x,y", 80, |row| {
                format!("{},{},{}", id(row), row % 7, row / 2 % 3 == 0)
            }),
            "",
        );
        assert_eq!(fields, "x: i32");
        assert_says(messages, "--group animal_id");
    }
    let copy = generated("x,alive,y", 30, |row| {
        format!("{},{},{}", row % 7, ["no", "yes"][row % 2], row % 2)
    });
    assert_says(read(&copy, "").2, "warning: `alive` matches the target `y` one to one");
}

#[test]
fn a_last_column_that_is_no_target_is_not_taken_for_one() {
    assert_says(
        refusal(
            &generated("x,y,owner", 40, |row| format!("{},{},n{}", row % 7, row % 2, row % 30)),
            "",
        ),
        "`target`",
    );
    assert_says(refusal("x;y;,, / 1;a;,, / 2;b;,,", ""), "`target`");
    assert_says(refusal("x,y,, / 1,a,,check / 2,b,,", ""), "`target`");
}

#[test]
fn limits_and_encodings_are_named() {
    assert_says(
        refusal(&generated("x,y", 4097, |row| format!("{},c{row}", row % 9)), "--target y"),
        "limit of 4096",
    );
    assert_says(refusal("x,w,y / 1,1.1e50,a / 2,1,b", "--weight w"), "limit of 1e50");
    assert_says(
        refusal(&format!(r#"{{"x":"{}","y":1}}"#, "a".repeat(17 << 20)), ""),
        "limit of 16 MiB",
    );
    for (given, near) in [("latin-1", "latin1"), ("utf-8-sig", "utf-8"), ("cp936", "gbk")] {
        assert_says(
            Folder::new().refusal(&format!("train @iris --encoding {given}"), 2),
            &format!("did you mean `{near}`?"),
        );
    }
}

#[test]
fn rows_in_are_rows_used_and_rows_reported() {
    let words = [
        "#", "# 1", "#N/A", "#x", "-", "---", "+++", "===", "c0", "c1", "y", "a\"b", "'", "a,b",
        "a\nb", "(2 rows)", "", "p q",
    ];
    let (folder, mut random, mut trained) = (Folder::new(), fastrand::Rng::with_seed(12), 0);
    for _ in 0..120 {
        let (width, count) = (random.usize(1..4), random.usize(3..25));
        let is_numeric: Vec<_> = (0..width).map(|_| random.u8(..3) == 0).collect();
        let mut rows = vec![
            (0..width).map(|column| format!("c{column}")).chain(["y".into()]).collect::<Vec<_>>(),
        ];
        for _ in 0..count {
            let mut cell = |is_numeric: bool| match is_numeric && random.u8(..6) > 0 {
                true => random.i8(-3..3).to_string(),
                false => random
                    .choice(if is_numeric { &["", "#N/A"][..] } else { &words })
                    .unwrap()
                    .to_string(),
            };
            rows.push(
                is_numeric.iter().chain([&false]).map(|&is_numeric| cell(is_numeric)).collect(),
            );
        }
        // Empty rows at the very end would be padding.
        rows[count][0] = "1".repeat(is_numeric[0].into()) + &"z".repeat((!is_numeric[0]).into());
        let written = |columns: usize| {
            let mut writer = csv::Writer::from_writer(Vec::new());
            rows.iter().for_each(|row| writer.write_record(&row[..columns]).unwrap());
            writer.into_inner().unwrap()
        };
        let options = dtree_learn::Options::new().header(true).target("y").prune("none");
        let text = String::from_utf8(written(width + 1)).unwrap();
        let Ok(table) = dtree_learn::Table::parse(&text, &options) else { continue };
        let reported: usize = table.diagnostics().iter().map(|each| each.count).sum();
        assert_eq!(table.rows().len() + reported, count, "{text}");
        let has_target = |row: &&Vec<String>| !["", "#N/A"].contains(&row[width].as_str());
        assert_eq!(table.rows().len(), rows[1..].iter().filter(has_target).count(), "{text}");
        dtree_learn::train(&table, &options)
            .unwrap()
            .model
            .save(folder.0.path().join("m.json"))
            .unwrap();
        for columns in [width, width + 1] {
            folder.write("rows.csv", written(columns));
            let answers = folder.run("predict m.json rows.csv");
            assert_eq!(
                csv::Reader::from_reader(answers.as_bytes()).records().count(),
                count,
                "{columns} of {text}"
            );
        }
        trained += 1;
    }
    assert!(trained > 80, "{trained}");
}

#[test]
fn a_slip_among_true_and_false_is_reported() {
    let folder = Folder::new();
    let flag =
        |row: usize| if row == 7 { "flase".into() } else { row.is_multiple_of(2).to_string() };
    folder.rows("t.csv", "paid,y", 20, |row| format!("{},c{}", flag(row), row % 2));
    assert_says(folder.messages("train t.csv"), "`paid` has `flase` among its true and false");
    assert_eq!(folder.messages("train t.csv --types paid=category"), "");
}

#[test]
fn a_column_that_runs_round_and_round_is_a_feature() {
    let folder = Folder::new();
    for (name, period, first) in [("hr", 24, 0), ("time", 24, 0), ("day", 31, 1), ("minute", 60, 0)]
    {
        let cycle = |row: usize| first + row % period;
        folder.rows("first.csv", &format!("{name},x,y"), 300, |row| {
            format!("{},{},{}", cycle(row), row * 37 % 101, cycle(row) > 17)
        });
        folder.rows("second.csv", &format!("x,{name},y"), 300, |row| {
            format!("{},{},{}", row * 37 % 101, cycle(row), cycle(row) > 17)
        });
        for file in ["first.csv", "second.csv"] {
            let (_, output, messages) = folder.try_run(&format!("train {file}"));
            assert_says(output, &format!("{name} <= 17"));
            assert_eq!(messages, "");
        }
    }
}

#[test]
fn row_numbers_of_joined_files_are_no_cycle() {
    let folder = Folder::new();
    let numbers: Vec<_> = [400, 330, 380].into_iter().flat_map(|rows| 0..rows).collect();
    folder.rows("t.csv", "n,x,y", numbers.len(), |row| {
        format!("{},{},{}", numbers[row], row * 37 % 101, numbers[row] < 180)
    });
    assert_says(folder.messages("train t.csv"), "it holds row names");
}

#[test]
fn advice_on_an_encoding_does_not_guess() {
    let folder = Folder::new();
    // Yes and no, in GBK.
    folder.write("t.csv", b"x,y\n1,\xca\xc7\n2,\xb7\xf1\n");
    let advice = folder.refusal("train t.csv", 1);
    assert!(advice.contains("`encoding`") && !advice.contains("1252"), "{advice}");
    assert_says(folder.run("train t.csv --encoding gbk"), "是");
}
