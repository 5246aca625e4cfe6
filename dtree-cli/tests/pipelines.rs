//! Files as people have them, pipes, and types that outlast retraining.

mod support;

use std::fs;
use std::io::Write;
use std::process::Stdio;

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};
use support::{Folder, assert_says};

const PENGUINS: &str = include_str!("../../data/penguins.csv");

fn gzipped(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn saved(folder: &Folder, line: &str) -> Value {
    let mut model: Value =
        serde_json::from_str(&folder.run(&format!("train {line} --out -"))).unwrap();
    (model["notes"], model["checksum"]) = Default::default();
    model
}

fn piped(folder: &Folder, line: &str, input: impl AsRef<[u8]>) -> String {
    folder.write("input", input);
    let output = folder
        .command(line)
        .stdin(Stdio::from(fs::File::open(folder.0.path().join("input")).unwrap()))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn every_form_of_a_table_gives_one_model() {
    let (folder, parquet) = (Folder::new(), include_bytes!("parquet/penguins.parquet"));
    let (header, rows) = PENGUINS.split_once('\n').unwrap();
    let rows: Vec<Vec<_>> = rows.lines().map(|line| line.split(',').collect()).collect();
    let text = |rows: &[Vec<&str>], cells: &dyn Fn(&[&str]) -> String| {
        rows.iter().map(|row| cells(row) + "\n").collect::<String>()
    };
    let header: Vec<_> = header.split(',').collect();
    let attribute = |(column, name): (usize, &&str)| {
        let values: std::collections::BTreeSet<_> =
            rows.iter().map(|row| row[column]).filter(|cell| !cell.is_empty()).collect();
        let is_numeric = values.iter().all(|value| value.parse::<f64>().is_ok());
        format!(
            "@ATTRIBUTE '{name}' {}\n",
            if is_numeric {
                "REAL".into()
            } else {
                format!("{{ {} }}", Vec::from_iter(values).join(", "))
            }
        )
    };
    let body = text(&rows, &|row| {
        Vec::from_iter(
            row.iter().map(|cell| if cell.is_empty() { "?".into() } else { format!("'{cell}'") }),
        )
        .join(", ")
    });
    let arff = format!(
        "{}@relation birds\n{}\n@data % rows\n{body}",
        "% a note\n".repeat(150),
        header.iter().enumerate().map(attribute).collect::<String>()
    );
    let backwards = |row: &[&str]| Vec::from_iter(row.iter().rev().copied()).join(";");
    folder.write(
        "first.csv",
        text(&[std::slice::from_ref(&header), &rows[..100]].concat(), &|row| row.join(",")),
    );
    folder.write(
        "second.csv.gz",
        gzipped(text(&[std::slice::from_ref(&header), &rows[100..]].concat(), &backwards)),
    );
    folder.write("t.csv.gz", [gzipped(&PENGUINS[..999]), gzipped(&PENGUINS[999..])].concat());
    folder.write("t.txt", &arff);
    folder.write("t.parquet", parquet);
    folder.write("t.parquet.gz", gzipped(parquet));
    for recipe in ["--alpha cv", "--algo boost --trees 5"] {
        let expected = saved(&folder, &format!("@penguins {recipe}"));
        for files in ["first.csv second.csv.gz", "t.csv.gz", "t.txt", "t.parquet", "t.parquet.gz"] {
            assert_eq!(saved(&folder, &format!("{files} {recipe}")), expected, "{files}");
        }
    }
    let model = piped(&folder, "train - --out -", parquet);
    folder.write("m.json", &model);
    let answers = folder.run("predict m.json @penguins --proba");
    assert_eq!(piped(&folder, "predict - @penguins --proba", model), answers);
    assert_eq!(piped(&folder, "predict m.json - --proba", gzipped(arff)), answers);
    for files in ["first.csv second.csv.gz", "t.parquet"] {
        assert_eq!(folder.run(&format!("predict m.json {files} --proba")), answers);
        assert_eq!(folder.json(&format!("eval {files} --model m.json"))["rows"], 344);
    }
    let by_file = folder.json("eval first.csv second.csv.gz --group=@file");
    assert_says(by_file["scored_on"].to_string(), "2-fold cross-validation, in whole groups");
}

#[test]
fn declared_types_are_not_guessed_again() {
    let folder = Folder::new();
    folder.write("t.parquet", include_bytes!("parquet/types.parquet"));
    let report = folder.json("train t.parquet --ignore key --out m.json");
    let types = Vec::from_iter(
        report["features"].as_array().unwrap().iter().map(|field| field["type"].clone()),
    );
    assert_eq!(types, ["category", "u64", "Option<i8>", "f64", "Option<bool>"]);
    assert_eq!(report["features"][0]["labels"], json!(["007", "7", "NA"]));
    assert_says(report["notes"].to_string(), "`tags` was left out: it holds lists");
    let kept = folder.run("predict m.json t.parquet --keep code,large,price,day,at,key");
    assert_says(
        kept,
        ",007,18446744073709551615,-0.05,2024-02-29,2024-02-29 13:05:00,00000000-0000-0000-0000-000000000000\n",
    );
    assert_says(
        folder.refusal("train t.parquet --types large=u8", 1),
        "t.parquet, row 1, column 2",
    );
    assert_says(folder.refusal("train t.parquet --types tags=f32", 1), "holds lists");
    folder.table(
        "t.arff",
        "@relation r / @attribute x {1,2,3} / @attribute y numeric / @data / 1,4 / 2,5 / 3,7",
    );
    let report = folder.json("train t.arff");
    assert_eq!([&report["features"][0]["type"], &report["task"]], ["category", "regression"]);
}

#[test]
fn what_is_not_read_is_named() {
    let (folder, arff) =
        (Folder::new(), "@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n");
    let (parquet, packed) = (include_bytes!("parquet/penguins.parquet"), gzipped(PENGUINS));
    let cases: [(&[u8], &str); 9] = [
        (b"PK\x03\x04\x14\0", "spreadsheet"),
        (b"+1 1:0.5 3:2\n-1 2:1\n", "libsvm"),
        (&[arff.as_bytes(), b"{0 1, 1 b}"].concat(), "line 5: this is sparse ARFF"),
        (&[arff.as_bytes(), b"1,a,{3}"].concat(), "weight"),
        (&[arff.as_bytes(), b"1,a\n2,c"].concat(), "line 6, column 2"),
        (&[arff.as_bytes(), b"1,a\nlow,b"].concat(), "line 6, column 1"),
        (&arff.as_bytes()[..30], "not whole ARFF"),
        (&parquet[..parquet.len() - 9], "cut short"),
        (&packed[..packed.len() - 9], "cut short"),
    ];
    for (bytes, expected) in cases {
        folder.write("t.data", bytes);
        assert_says(folder.refusal("train t.data", 1), expected);
    }
    folder.table("a.csv", "x,z,y / 1,1,a / 2,1,b");
    folder.table("b.csv", "y,x / a,3 / ,5 / b,4000");
    assert_says(folder.refusal("train a.csv b.csv", 1), "b.csv has no column `z`");
    folder.table("c.csv", "x,y,new, / 5,a,1, / 6,b,2,");
    assert_says(folder.refusal("train b.csv c.csv --target y", 1), "b.csv has no column `new`");
    folder.run("train b.csv c.csv --target y --ignore new");
    folder.run("train a.csv --ignore z --out a.json");
    assert_says(folder.messages("train a.csv c.csv --schema a.json"), "no field for `z`, `new`");
    assert_says(folder.refusal("train a.csv b.csv --ignore z --types u8", 1), "b.csv, line 4");
    assert_says(folder.refusal("train a.csv ./a.csv", 1), "given twice");
    assert_says(folder.refusal("predict - -", 2), "one standard input");
}

#[test]
fn kept_columns_follow_the_answer_as_they_were_written() {
    let folder = Folder::new();
    folder.table("t.csv", "x,y / 1.5,a / 2.5,b");
    folder.run("train t.csv --out m.json");
    folder.table("rows.csv", "Order Id,x,note / 007,1.50,\"a, b\" / -a1,3,=1+1");
    assert_eq!(
        folder.run("predict m.json rows.csv --keep order_id,x --keep note"),
        "prediction,order_id,x,note\na,007,1.50,\"a, b\"\nb,-a1,3,'=1+1\n"
    );
    assert_eq!(
        piped(
            &folder,
            "predict m.json - --keep id",
            "{\"x\":1}\n{\"id\":\"k\",\"x\":3}\n{\"x\":3}"
        ),
        "prediction,id\na,\nb,k\nb,\n"
    );
    assert_says(folder.refusal("predict m.json rows.csv --keep nose", 1), "did you mean `note`");
    folder.rows("long.csv", "id,x", 70_000, |row| format!("{row},1"));
    assert!(
        folder
            .run("predict m.json long.csv --keep id")
            .lines()
            .skip(1)
            .eq((0..70_000).map(|row| format!("a,{row}")))
    );
    assert_says(folder.run("completions bash"), "--max-bytes");
}

#[test]
fn another_librarys_schema_keeps_its_keys() {
    let folder = Folder::new();
    folder.write("old.txt", include_str!("../../tests/imports/lightgbm/model.txt"));
    let rows = PENGUINS
        .replace("body_mass_g", "body mass g")
        .replace("Gentoo", "true")
        .replace("Adelie", "false")
        .replace("Chinstrap", "false");
    folder.write("t.csv", rows);
    folder.run("eval t.csv --model old.txt");
    let report = folder.json("train t.csv --schema old.txt");
    assert_eq!(
        [&report["features"][4]["column"], &report["classes"]],
        [&json!("body_mass_g"), &json!(["0", "1"])]
    );
}

#[test]
fn a_schema_keeps_types_and_numbers() {
    let folder = Folder::new();
    folder.table(
        "old.csv",
        "age,Plan Name,note,y / 20,gold,1,keep / 30,silver,,leave / 40,tin,3,wait",
    );
    folder.table(
        "new.csv",
        "y,extra,note,Plan Name,age / keep,1,1,gold,20 / drop,5,2,bronze, / keep,2,2,gold,25",
    );
    let old = folder.json("train old.csv --out old.json --rename plan_name=plan");
    let notes = folder.messages("train new.csv --schema old.json --out new.json");
    ["`extra`", "`bronze`", "`drop`", "line 3, column 5"]
        .into_iter()
        .for_each(|part| assert_says(&notes, part));
    let new = folder.json("train new.csv --schema new.json --out new.json --class-weight balanced");
    let fields = |report: &Value| {
        Vec::from_iter(
            report["features"]
                .as_array()
                .unwrap()
                .iter()
                .map(|field| [field["name"].clone(), field["type"].clone()]),
        )
    };
    assert_eq!(fields(&new), fields(&old));
    assert_eq!(
        [&new["classes"], &new["features"][1]["labels"]],
        [&json!(["keep", "leave", "wait", "drop"]), &json!(["gold", "silver", "tin", "bronze"])]
    );
    let header = folder.run("show new.json --format c");
    ["NEW_CLASS_WAIT = 2", "NEW_CLASS_DROP = 3", "NEW_PLAN_TIN = 2"]
        .into_iter()
        .for_each(|part| assert_says(&header, part));
    for algo in ["cart", "c45", "forest", "boost"] {
        folder.run(&format!("train new.csv --schema old.json --algo {algo} --out m.json"));
        assert_eq!(folder.json("eval new.csv --model m.json")["rows"], 3);
    }
    assert_eq!(folder.run("predict new.json new.csv"), "prediction\nkeep\ndrop\nkeep\n");

    folder.table("odd.csv", "age,Plan Name,note,y / 20,gold,1,keep / 30.5,Gold,2,leave");
    assert_says(
        folder.refusal("train odd.csv --schema old.json", 1),
        "line 3, column 1 (`age`): `30.5` does not fit",
    );
    assert_says(
        folder.refusal("train odd.csv --schema old.json --types age=f32", 1),
        "line 3, column 2",
    );
    folder.table("less.csv", "age,note,y / 20,1,keep / 30,2,leave");
    assert_says(folder.refusal("train less.csv --schema old.json", 1), "--ignore 'Plan Name'");
    assert_eq!(
        fields(&folder.json("train less.csv --schema old.json --ignore plan --optional")),
        [["age", "Option<i32>"], ["note", "Option<i32>"]]
    );
}

#[test]
fn the_last_row_of_each_file_is_checked() {
    let folder = Folder::new();
    let rows = "site,x,state / north,1,idle / south,2,moving / north,3,idle / south,4,moving";
    folder.table("whole.csv", rows);
    for (last, why) in [("Total,10,idle", "holds the totals"), ("north,5,mov", "cut short")] {
        for name in ["a.csv", "b.csv"] {
            folder.table(name, &format!("{rows} / {last}"));
        }
        for files in ["a.csv whole.csv", "whole.csv a.csv", "a.csv b.csv whole.csv"] {
            let refusal = folder.refusal(&format!("train {files}"), 1);
            assert_says(&refusal, "a.csv, line 6");
            assert_says(&refusal, why);
        }
    }
}

#[test]
fn damage_that_the_parquet_library_panics_on_is_one_error() {
    let (folder, mut bytes) = (Folder::new(), *include_bytes!("parquet/types.parquet"));
    // A page's header now gives it fewer bytes than its levels take.
    bytes[478] = 2;
    folder.write("t.parquet", bytes);
    let refusal = folder.refusal("train t.parquet", 1);
    assert!(
        refusal.starts_with("error: t.parquet is damaged") && refusal.contains("do not agree"),
        "{refusal}"
    );
}

#[test]
fn pandas_own_types_keep_their_meaning() {
    let folder = Folder::new();
    folder.write("t.parquet", include_bytes!("parquet/pandas.parquet"));
    assert_says(folder.refusal("train t.parquet", 1), "`half`, holds 16-bit floats");
    assert_says(folder.refusal("train t.parquet --target half", 1), "holds 16-bit floats");
    let report = folder.json("train t.parquet --target version --features wait,grade --out m.json");
    assert_eq!([0, 1].map(|at| &report["features"][at]["type"]), ["f64", "category"]);
    assert_says(folder.run("predict m.json t.parquet --keep wait,clock"), ",00:30:00\n");
    assert_says(folder.run("predict m.json t.parquet --keep wait"), ",1.5");
    // The cut lies between the text of the `f32` 0.1 and its value.
    folder.table("wide.csv", "x,y / 0.1,a / 0.100000002,b");
    folder.run("train wide.csv --out wide.json");
    assert_eq!(folder.run("predict wide.json t.parquet --keep x"), "prediction,x\nb,0.1\nb,0.2\n");
    folder.table("old.csv", "version,x / 1.1,0.1 / v2,0.2");
    folder.run("train old.csv --types version=category --out old.json");
    assert_says(folder.messages("train t.parquet --schema old.json"), "`1.10`, `1.2`");
}

#[test]
fn a_cell_means_in_several_files_what_it_does_alone() {
    let folder = Folder::new();
    folder.write("t.parquet", include_bytes!("parquet/pandas.parquet"));
    folder.table("t.csv", "version,half,x / 1.2,1,0.1 / 1.10,2,0.2 / NA,3,0.3");
    let both = "train t.parquet t.csv --target version --encoding utf-8 --features";
    let report = folder.json(&format!("{both} x"));
    assert_eq!([&report["features"][0]["type"], &report["rows"]], [&json!("f32"), &json!(4)]);
    assert_says(folder.refusal(&format!("{both} x,half --types half=f32"), 1), "16-bit floats");
    assert_says(
        folder.refusal(&format!("{both} x --group grade"), 1),
        "t.csv has no column `grade`",
    );

    folder.table("point.csv", "w,g,y / 1234.5,5,a / 2.5,6,b");
    folder.table("comma.csv", "y;g;w / a;5.0;1234,5 / b;6.0;2,5");
    folder.table("either.csv", "y;g;w / a;5;1.234 / b;6;2");
    assert_says(folder.refusal("train point.csv either.csv", 1), "either.csv, line 2, column 3");
    let marks = folder.run("train point.csv comma.csv --features w");
    assert_says(marks, "w <= 618.5");
    let grouped = folder.json("eval point.csv comma.csv --group g");
    assert_says(grouped["scored_on"].to_string(), "2-fold");
}

#[test]
fn a_schema_merges_no_values_silently() {
    let folder = Folder::new();
    folder.table("old.csv", "x,code,y / 0.5,007,a / 1.5,x,b");
    folder.table("new.csv", "x,code,y / 1000000.001,007,a / 1.5,7,b");
    folder.run("train old.csv --types code=category --optional --out old.json");
    let notes = folder.messages("train new.csv --schema old.json");
    assert_says(&notes, "`x` has more digits than its field's `f32` holds");
    assert_says(&notes, "added after the others: `7`");
    assert_eq!(
        folder.json("train new.csv --schema old.json --optional=false")["features"][0]["type"],
        "f32"
    );
}

#[test]
fn json_files_whose_keys_come_late_keep_their_columns() {
    let folder = Folder::new();
    folder.table("a.json", r#"{"y":"lo","c":100} / {"y":"lo","b":1,"c":200} / {"y":"hi","b":1,"c":900} / {"y":"hi","b":2,"c":800}"#);
    folder.table("b.json", r#"{"y":"lo","c":150} / {"y":"hi","b":1,"c":850}"#);
    assert_says(folder.run("train a.json b.json --target y --prune none"), "c <= 500");
}

#[test]
fn a_schema_keeps_its_positive_class() {
    let folder = Folder::new();
    for (name, defaults) in [("jan.csv", 10), ("feb.csv", 30)] {
        folder.rows(name, "debt,y", 40, |row| {
            format!(
                "{},{}",
                row * 7 % 40,
                if row * 7 % 40 < 40 - defaults { "repaid" } else { "default" }
            )
        });
    }
    folder.run("train jan.csv --out jan.json");
    assert_says(folder.run("train feb.csv"), "the positive class is repaid");
    let kept = folder.json("train feb.csv --schema jan.json --monotone debt=increasing");
    assert_eq!((&kept["positive"], &kept["leaves"]), (&json!("default"), &json!(2)));
}

#[test]
fn a_folder_of_parquet_is_one_table_with_its_partitions() {
    let folder = Folder::new();
    for partition in ["north%20east", "south"] {
        let path = format!("sales/region={partition}");
        fs::create_dir_all(folder.0.path().join(&path)).unwrap();
        folder.write(&format!("{path}/0.parquet"), include_bytes!("parquet/penguins.parquet"));
    }
    folder.write("sales/_SUCCESS", "");
    let listed = "sales/region=north%20east/0.parquet sales/region=south/0.parquet";
    let model = saved(&folder, "sales");
    assert_eq!(model, saved(&folder, listed));
    assert_eq!(model["features"][0]["labels"], json!(["north east", "south"]));
    assert_eq!(model["target"]["name"], "species");

    folder.run("train sales --out m.json");
    let answers = folder.run("predict m.json sales --keep region");
    assert_eq!(answers.matches(",south\n").count(), PENGUINS.lines().count() - 1);
    folder.write("sales/more.csv", PENGUINS);
    assert_says(folder.refusal("train sales", 1), "holds more.csv, which is not Parquet");
}

#[test]
fn parquet_that_unpacks_past_a_limit_or_fails_its_checksum_is_refused() {
    let folder = Folder::new();
    folder.write("t.parquet", include_bytes!("parquet/repeats.parquet"));
    assert_says(folder.refusal("train t.parquet", 1), "larger than the limit of 16 GiB");
    folder.write("t.parquet", include_bytes!("parquet/long_cell.parquet"));
    assert_says(folder.refusal("train t.parquet", 1), "row 2: the row is longer than the limit");

    let mut bytes = include_bytes!("parquet/checksums.parquet").to_vec();
    folder.write("t.parquet", &bytes);
    folder.run("train t.parquet");
    let value = bytes.windows(8).position(|window| window == 1234.5_f64.to_le_bytes()).unwrap();
    bytes[value] ^= 1;
    folder.write("t.parquet", &bytes);
    assert_says(folder.refusal("train t.parquet", 1), "damaged");
}
