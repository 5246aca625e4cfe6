//! Compiled code gives the interpreter's answers, probabilities, paths and contributions: on every training row, at each
//! threshold and its neighbours, and at NaN, the infinities and the ends of each integer type.
//!
//! `DTREE_DATA` names another folder of CSV files to try.

mod support;

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use dtree_learn::schema::{Field, FieldType, Key, Number};
use dtree_learn::tree::Test;
use dtree_learn::{Algo, Datum, Model, Options, Table};
use dtree_model::schema::names::{Case, distinct};
use support::{Package, ROOT, dtree, flags, printed};

type Row = Vec<Option<Key>>;

/// What else a split's feature could hold.
fn edges(field: &Field, test: &Test) -> Vec<Option<Key>> {
    let mut keys: Vec<_> = match (&field.ty, test) {
        (FieldType::Number(ty), _) if ty.is_float() => {
            [f64::NEG_INFINITY, 0.0, f64::INFINITY].map(|end| ty.key(Number::F64(end))).into()
        }
        (FieldType::Number(ty), _) => [0, 1]
            .into_iter()
            .flat_map(|step| [Some(step), Some((Key::MAX >> (64 - 8 * ty.bytes())) - step)])
            .collect(),
        (ty, _) => (0..ty.categories().unwrap() as Key).map(Some).collect(),
    };
    if let Test::AtMost(key) = test {
        keys.extend([key.saturating_sub(1), *key, key + 1].map(Some));
    }
    keys.extend(
        (field.optional || matches!(field.ty, FieldType::Number(ty) if ty.is_float()))
            .then_some(None),
    );
    keys
}

/// The training rows, and for each split a row that reaches it, with each edge value.
fn probes(model: &Model, table: &Table) -> Vec<Row> {
    let fields = &model.schema().features;
    let mut rows: Vec<Row> = (0..table.rows().len())
        .map(|row| (0..fields.len()).map(|feature| table.rows().key(row, feature)).collect())
        .collect();
    for tree in model.trees() {
        let mut probed = vec![false; tree.nodes().len()];
        for index in 0..table.rows().len() {
            let row = rows[index].clone();
            for id in tree
                .path(|feature| row[feature])
                .filter(|id| !std::mem::replace(&mut probed[id.0], true))
            {
                let Some(split) = &tree[id].split else { continue };
                let changed =
                    |key| [&row[..split.feature], &[key], &row[split.feature + 1..]].concat();
                rows.extend(edges(&fields[split.feature], &split.test).into_iter().map(changed));
            }
        }
    }
    rows
}

/// What the interpreter says of a row, as `probe!` prints it.
fn expected(model: &Model, keys: &Row) -> String {
    let values = model
        .schema()
        .features
        .iter()
        .zip(keys)
        .map(|(field, key)| key.map_or(Datum::Missing, |key| field.ty.datum(key)));
    let row = model.row_of(values).unwrap();
    let own = match &row.predict_raw()[..] {
        _ if !model.is_ensemble() => row.explain().join("; "),
        [score] => format!("{score:?}"),
        scores => format!("{scores:?}"),
    };
    let parts = row.contributions();
    format!(
        "{} {:?} {own} {:?} {:?}\n",
        row.predict(),
        row.predict_proba(),
        parts.base,
        parts.values
    )
}

/// Half the missing floats are NaN, and half the zeros negative.
fn cell(field: &Field, key: Option<Key>, odd: bool) -> String {
    let is_float = matches!(field.ty, FieldType::Number(ty) if ty.is_float());
    match key.map(|key| field.ty.datum(key).to_string()) {
        None if is_float && (odd || !field.optional) => if odd { "NaN" } else { "-NaN" }.into(),
        Some(zero) if is_float && odd && zero == "0.0" => "-0.0".into(),
        text => text.unwrap_or_default(),
    }
}

struct Program {
    package: Package,
    items: String,
    main: String,
    expected: Vec<(String, String)>,
}

impl Program {
    fn new(name: &str) -> Self {
        Self {
            package: Package::with_macro(name),
            items: include_str!("support/probe.rs").into(),
            main: String::new(),
            expected: Vec::new(),
        }
    }

    /// Adds the module of `call`, which should be the tree that `options` train.
    fn add(&mut self, options: &Options, call: &Options) -> Model {
        let (name, table) = (format!("m{}", self.expected.len()), Table::read(options).unwrap());
        let model = dtree_learn::train(&table, options).unwrap().model;
        let (schema, rows) = (model.schema(), probes(&model, &table));
        let line = |(index, row): (usize, &Row)| {
            schema
                .features
                .iter()
                .zip(row)
                .map(|(field, key)| cell(field, *key, index % 2 == 1) + "\t")
                .collect::<String>()
                + "\n"
        };
        self.package
            .write(&format!("{name}.rows"), rows.iter().enumerate().map(line).collect::<String>());
        let texts =
            schema.features.iter().filter(|field| matches!(field.ty, FieldType::Category(_)));
        let enums =
            distinct(texts.map(|field| field.name.as_str()), Case::Camel, &["Features", "Model"]);
        let enums: Vec<_> = enums.iter().map(|ty| format!("{name}::{ty}")).collect();
        writeln!(
            self.items,
            "dtree::dtree!({call}, name = {name});\ncells!({});",
            enums.join(", ")
        )
        .unwrap();
        let fields: Vec<_> = schema.features.iter().map(|field| field.name.as_str()).collect();
        let format = if schema.target.ty.categories().is_some() { "{}" } else { "{:?}" };
        let shares = if schema.classes.is_empty() { "no_shares" } else { "shares" };
        let own = if model.is_ensemble() { "raw" } else { "path" };
        writeln!(
            self.main,
            "probe!({name} {{ {} }}, {format:?}, {shares}, {own});",
            fields.join(", ")
        )
        .unwrap();
        self.expected.push((name, rows.iter().map(|row| expected(&model, row)).collect()));
        model
    }

    fn check(self) {
        self.package.write(
            "src/main.rs",
            format!(
                "#![deny(warnings)]\n#![allow(deprecated, unused_macros)]\n{}\nfn main() {{\n{}}}\n",
                self.items, self.main
            ),
        );
        self.package.cargo("run");
        for (name, expected) in self.expected {
            let answers =
                fs::read_to_string(self.package.0.join(format!("{name}.answers"))).unwrap();
            assert_eq!(answers.lines().count(), expected.lines().count());
            answers.lines().zip(expected.lines()).enumerate().for_each(
                |(row, (answer, expected))| assert_eq!(answer, expected, "{name}, row {row}"),
            );
        }
    }
}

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
                &if seed < 2 { options.clone() } else { Options::new().model(saved) },
            );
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
