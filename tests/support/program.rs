//! Builds a program of generated modules, and checks it against the interpreter: on some rows, at
//! each threshold and its neighbours, and at NaN, the infinities and the ends of each integer type.

use std::fmt::Write;
use std::fs;

use dtree_learn::schema::{Field, FieldType, Key, Number};
use dtree_learn::tree::Test;
use dtree_learn::{Datum, Model, Options, Rows, Table};
use dtree_model::schema::names::{Case, distinct};

use super::Package;
use super::headers::Headers;

pub(crate) type Row = Vec<Option<Key>>;

/// What else a split's feature could hold.
fn edges(field: &Field, test: &Test) -> Vec<Option<Key>> {
    let listed = match test {
        Test::AtMost(key) => std::slice::from_ref(key),
        Test::Among(keys) if field.ty.categories().is_none() => keys,
        _ => &[],
    };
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
    keys.extend(listed.iter().flat_map(|&key| [key.saturating_sub(1), key, key + 1]).map(Some));
    keys.extend(
        (field.optional || matches!(field.ty, FieldType::Number(ty) if ty.is_float()))
            .then_some(None),
    );
    keys
}

/// The given rows, and for each split a row that reaches it, with each edge value.
pub(crate) fn probes(model: &Model, given: &Rows) -> Vec<Row> {
    let fields = &model.schema().features;
    let mut rows: Vec<Row> = (0..given.len())
        .map(|row| {
            (0..fields.len())
                .map(|feature| {
                    given
                        .key(row, feature)
                        .or((!fields[feature].optional && !fields[feature].is_float()).then_some(0))
                })
                .collect()
        })
        .collect();
    for tree in model.trees() {
        let mut probed = vec![false; tree.nodes().len()];
        for index in 0..given.len() {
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

pub(crate) fn interpreted<'a>(model: &'a Model, keys: &Row) -> dtree_learn::Row<'a> {
    let values = model
        .schema()
        .features
        .iter()
        .zip(keys)
        .map(|(field, key)| key.map_or(Datum::Missing, |key| field.ty.datum(key)));
    model.row_of(values).unwrap()
}

/// What the interpreter says of a row, as `probe!` prints it.
fn expected(model: &Model, keys: &Row) -> String {
    let row = interpreted(model, keys);
    // The library's row goes through the same kernels as the module, so both meet the plain walk.
    let plain = model.estimator().raw(model.schema().classes.len(), |feature| keys[feature]);
    assert_eq!(format!("{:?}", row.predict_raw()), format!("{plain:?}"));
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
pub(super) fn cell(field: &Field, key: Option<Key>, odd: bool) -> String {
    let is_float = matches!(field.ty, FieldType::Number(ty) if ty.is_float());
    match key.map(|key| field.ty.datum(key).to_string()) {
        None if is_float && (odd || !field.optional) => if odd { "NaN" } else { "-NaN" }.into(),
        Some(zero) if is_float && odd && zero == "0.0" => "-0.0".into(),
        text => text.unwrap_or_default(),
    }
}

pub(crate) struct Program {
    pub package: Package,
    items: String,
    main: String,
    expected: Vec<(String, String)>,
    headers: Headers,
}

impl Program {
    pub(crate) fn new(name: &str) -> Self {
        Self {
            package: Package::plain(name),
            items: include_str!("probe.rs").into(),
            main: String::new(),
            expected: Vec::new(),
            headers: Headers::default(),
        }
    }

    /// Adds the module of `call`, which should be the tree that `options` train.
    pub(crate) fn add(&mut self, options: &Options, call: &Options) -> Model {
        let table = Table::read(options).unwrap();
        let model = dtree_learn::train(&table, options).unwrap().model;
        self.add_model(&model, table.rows(), call);
        model
    }

    /// Adds the module of `call`, which should be this model, and a header in the same layout.
    pub(crate) fn add_model(&mut self, model: &Model, rows: &Rows, call: &Options) {
        let (name, schema, rows) =
            (format!("m{}", self.expected.len()), model.schema(), probes(model, rows));
        // Where Rust walks an ensemble's trees side by side, C gets its other layout.
        let layout = call
            .check()
            .unwrap()
            .output
            .layout
            .or(model.is_ensemble().then_some(dtree_options::Layout::Branches));
        self.headers.add(&self.package, model, &rows, layout);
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
        self.expected.push((name, rows.iter().map(|row| expected(model, row)).collect()));
    }

    pub(crate) fn add_header(
        &mut self,
        model: &Model,
        rows: &Rows,
        layout: Option<dtree_options::Layout>,
    ) {
        self.headers.add(&self.package, model, &probes(model, rows), layout);
    }

    pub(crate) fn check_headers(&self) {
        self.headers.check(&self.package);
    }

    pub(crate) fn check(self) {
        self.package.write(
            "src/main.rs",
            format!(
                "#![deny(warnings)]\n#![allow(deprecated, unused_macros)]\n{}\nfn main() {{\n{}}}\n",
                self.items, self.main
            ),
        );
        self.check_headers();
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
