//! Compiled code gives the interpreter's answers, probabilities, paths and contributions.
//!
//! `DTREE_DATA` names another folder of CSV files to try.

mod support;

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use dtree_learn::{Algo, Model, Options, Table};
use dtree_model::lower::Compact;
use support::program::Program;
use support::{ROOT, dtree, flags, printed};

#[test]
fn on_real_data_by_every_algorithm_and_through_a_saved_model() {
    let folder =
        std::env::var_os("DTREE_DATA").map_or_else(|| Path::new(ROOT).join("data"), PathBuf::from);
    let mut program = Program::new("real-data");
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "csv"))
    {
        let has_classes = Table::read(&Options::new().file(&path).task("classification"))
            .is_ok_and(|table| table.schema().classes.len() <= 30);
        let recipe =
            Options::new().task(if has_classes { "classification" } else { "regression" }).folds(2);
        let options = recipe.clone().file(&path);
        for algo in [Algo::Id3, Algo::C45].into_iter().filter(|_| has_classes) {
            let options = options.clone().without("folds").algo(algo);
            program.add(&options, &options);
        }
        let boosted =
            options.clone().without("folds").algo(Algo::Boost).trees(2).early_stopping(false);
        program.add(&boosted, &boosted);
        let model = program.add(&options, &options);
        let saved = program.package.0.join(path.file_name().unwrap()).with_extension("json");
        printed(
            dtree()
                .arg("train")
                .arg(&path)
                .args(flags(&recipe))
                .arg("--out")
                .arg(&saved)
                .output()
                .unwrap(),
        );
        program.add(&options, &Options::new().model(&saved).layout("table"));
        let answers = printed(dtree().arg("predict").arg(&saved).arg(&path).output().unwrap());
        assert!(
            answers.lines().skip(1).eq(model
                .predict_file(&path)
                .unwrap()
                .iter()
                .map(ToString::to_string)),
            "{path:?}"
        );
    }
    program.check();
}

/// A column of each type, some with gaps, and a target that depends on all of them.
fn generated(seed: u64, types: &[&str]) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut csv = (0..types.len()).map(|column| format!("c{column},")).collect::<String>()
        + "class,flag,number,amount\n";
    for _ in 0..400 {
        let mut sum = 0;
        for ty in types {
            let (inner, step) =
                (ty.trim_start_matches("Option<").trim_end_matches('>'), random.i128(0..70));
            let bits = inner[1..].parse().unwrap_or(0_u32);
            let cell = match inner {
                "bool" => (step % 2 == 0).to_string(),
                "category" => format!("k{}", if seed.is_multiple_of(2) { step } else { step % 5 }),
                "f32" | "f64" => {
                    format!("{:e}", (step - 35) as f64 * [1e-44, 0.1, 1e36][step as usize % 3])
                }
                _ => ((((1 << bits) - 1) * step / 69)
                    - if inner.starts_with('i') { 1 << (bits - 1) } else { 0 })
                .to_string(),
            };
            let is_missing = inner != *ty && random.u8(0..6) == 0;
            sum += if is_missing { 1 } else { step / 24 + step % 2 };
            csv += if is_missing { "" } else { &cell };
            csv += ",";
        }
        writeln!(csv, "t{},{},{},{}.25", sum % 3, sum % 2 == 0, sum % 4 - 2, sum).unwrap();
    }
    csv
}

const TABLES: [&[&str]; 6] = [
    &["i8", "u8", "Option<i16>", "u16", "category"],
    &["f32", "Option<f32>", "bool", "Option<category>"],
    &["Option<i32>", "Option<u32>", "i32", "Option<bool>", "Option<category>"],
    &["f64", "Option<f64>", "f32", "category"],
    &["i64", "Option<u64>", "Option<i64>", "Option<i8>", "category"],
    &["f32"],
];
fn generated_options(program: &Program, seed: usize, types: &[&str]) -> Options {
    let path = program.package.write(&format!("{seed}.csv"), generated(seed as u64, types));
    let columns: Vec<_> = (0..types.len()).map(|column| format!("c{column}")).collect();
    Options::new()
        .file(path)
        .features(columns.clone())
        .types(columns.into_iter().zip(types.iter().copied()).collect::<Vec<_>>())
}

#[test]
fn on_generated_tables_of_every_type_in_both_layouts() {
    let mut program = Program::new("generated-tables");
    for (seed, types) in TABLES.into_iter().enumerate() {
        let base = generated_options(&program, seed, types);
        let recipes = [
            base.clone().target("class").algo(Algo::Id3),
            base.clone()
                .target("flag")
                .prune("none")
                .split("one_vs_rest")
                .max_depth(7)
                .threshold(0.4),
            base.clone()
                .target("number")
                .task("classification")
                .max_leaves(12)
                .optimize(true)
                .effort(0.1),
            base.clone().target("amount").prune("none"),
            base.target("class").max_depth(0),
        ];
        for options in recipes {
            for layout in ["branches", "table"] {
                program.add(&options, &options.clone().layout(layout));
            }
        }
    }
    program.check();
}

#[test]
fn on_forests_and_boosting_of_every_type_and_through_a_saved_model() {
    let mut program = Program::new("ensembles");
    for (seed, types) in TABLES.into_iter().enumerate() {
        let base = generated_options(&program, seed, types);
        let recipes = [
            base.clone().target("class"),
            base.clone().target("flag").threshold(0.3),
            base.clone().target("class").positive("t1").threshold(0.2).max_leaves(9),
            base.clone().target("amount"),
            base.target("flag").max_depth(0),
        ];
        for (index, options) in recipes.into_iter().enumerate() {
            let options = options.algo([Algo::Forest, Algo::Boost][(seed + index) % 2]).trees(11);
            let saved = program.package.0.join(format!("{seed}-{index}.json"));
            Model::train(&options).unwrap().save(&saved).unwrap();
            program.add(
                &options,
                &if seed < 2 { options.clone() } else { Options::new().model(&saved) },
            );
            if index % 2 == seed / 3 {
                program.add(&options, &Options::new().model(saved).layout("table"));
            }
        }
    }
    program.check();
}

#[test]
fn on_ensembles_within_a_budget() {
    let mut program = Program::new("budgets");
    for (seed, types) in TABLES.into_iter().enumerate() {
        let base = generated_options(&program, seed, types).max_bytes(300 + 100 * seed);
        let recipes = [
            base.clone().target("class"),
            base.clone().target("flag").threshold(0.3),
            base.target("amount"),
        ];
        for (index, options) in recipes.into_iter().enumerate() {
            let options = options.algo([Algo::Forest, Algo::Boost][(seed + index) % 2]);
            let saved = program.package.0.join(format!("{seed}-{index}.json"));
            Model::train(&options).unwrap().save(&saved).unwrap();
            let model = program.add(
                &options,
                &if seed == 0 {
                    options.clone()
                } else {
                    Options::new().model(saved).layout("table")
                },
            );
            assert!(model.table_bytes() <= 300 + 100 * seed);
            let estimator = model.estimator();
            let compact =
                Compact::of(estimator, estimator.ensemble.as_ref().unwrap(), model.schema(), None)
                    .unwrap();
            assert_eq!(compact.tally.is_some(), index < 2, "a class needs no floats");
        }
    }
    program.check();
}

#[test]
fn on_ten_thousand_columns() {
    let mut program = Program::new("wide");
    let row =
        |cell: &dyn Fn(usize) -> String| (0..10_000).map(cell).collect::<Vec<_>>().join(",") + "\n";
    let csv = row(&|column| format!("c{column}"))
        + &row(&|_| "0".into())
        + &row(&|column| (column / 9000).to_string());
    let options = Options::new().file(program.package.write("wide.csv", csv));
    assert_eq!(program.add(&options, &options).tree().leaves(), 2);
    program.check();
}

#[test]
fn on_a_chain_of_1999_tests_and_on_numbers_that_barely_differ() {
    let mut program = Program::new("extremes");
    let chain: String = (0..2000).map(|x| format!("{x},{}\n", x % 2)).collect();
    let tables = [
        &chain,
        "1.2e308,a\n1.6e308,b",
        "1700000001,a\n1700000002,b",
        "2.0000011,a\n2.0000019,b",
        "4.5,a\n7.5,a\n,b\n,b",
        "2147483646,a\n2147483647,b\n,a",
    ];
    for (index, rows) in tables.into_iter().enumerate() {
        let options = Options::new()
            .file(program.package.write(&format!("{index}.csv"), format!("x,y\n{rows}")))
            .prune("none");
        assert_eq!(program.add(&options, &options).facts().score.value, 1.0);
    }
    program.check();
}
