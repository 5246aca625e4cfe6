//! Writes the saved model that `docs/model-format.md` describes.
//!
//! Each field and node has a line of its own, and nodes stand in preorder without ids, so that a
//! change in one subtree changes only that subtree's lines.

use serde_json::json;

use super::Model;
use crate::options::{Group, SPECS, Value};
use crate::schema::{Field, FieldType, Key};
use crate::tree::{Node, Outcome, Test};
use crate::{Options, ScoredOn};

pub(super) const FORMAT: &str = "dtree-model";
pub(super) const VERSION: u64 = 1;
pub(super) const CHECKSUM: &str = "\"checksum\"";
pub(super) const SCORED_ON: [(ScoredOn, &str); 4] = [
    (ScoredOn::Training, "training"),
    (ScoredOn::CrossValidation, "cross_validation"),
    (ScoredOn::Validation, "validation"),
    (ScoredOn::Pruning, "pruning"),
];

/// Blank space does not count, so that Git's line ends and a formatter's indents do no harm.
pub(super) fn checksum(text: &str) -> String {
    let marks: String = text.split_ascii_whitespace().collect();
    format!("{:016x}", xxhash_rust::xxh64::xxh64(marks.as_bytes(), 0))
}

/// An object on one line. A `serde_json` map would sort the keys or not, as features decide.
fn object<'a>(entries: impl IntoIterator<Item = (&'a str, serde_json::Value)>) -> String {
    let entries: Vec<_> =
        entries.into_iter().map(|(key, value)| format!("{}: {value}", json!(key))).collect();
    format!("{{{}}}", entries.join(", "))
}

fn list(lines: impl Iterator<Item = String>) -> String {
    let lines: Vec<_> = lines.map(|line| format!("\n    {line}")).collect();
    format!("[{}\n  ]", lines.join(","))
}

/// A whole number without a point.
fn amount(number: f64) -> serde_json::Value {
    if number.fract() == 0.0 && number.abs() < 1e15 { json!(number as i64) } else { json!(number) }
}

/// Values are strings, since many JSON tools would round a 64-bit number.
fn values(ty: &FieldType, keys: &[Key]) -> serde_json::Value {
    keys.iter().map(|&key| ty.datum(key).to_string()).collect()
}

fn field(field: &Field) -> String {
    let mut entries = vec![
        ("name", json!(field.name)),
        ("column", json!(field.column)),
        ("type", json!(field.ty.name())),
    ];
    entries.extend(field.optional.then_some(("optional", json!(true))));
    if let FieldType::Category(labels) = &field.ty {
        entries.push(("labels", json!(labels)));
    }
    object(entries)
}

/// The options that say how a file is written, in one order and form however they were given.
pub(super) fn reading(options: &Options) -> Options {
    fn as_text(value: &Value) -> Value {
        match value {
            Value::Bare(text) => text.into(),
            Value::List(items) => items.iter().map(as_text).collect(),
            _ => value.clone(),
        }
    }
    let specs = SPECS.iter().filter(|spec| spec.group == Group::Format);
    let given = specs.filter_map(|spec| options.iter().find(|(name, _)| *name == spec.name));
    given.fold(Options::new(), |reading, (name, value)| reading.with(name, as_text(value)))
}

fn option(value: &Value) -> serde_json::Value {
    match value {
        Value::Bare(text) | Value::Text(text) => json!(text),
        Value::List(items) => items.iter().map(option).collect(),
        Value::Map(_) => serde_json::Value::Null,
    }
}

impl Model {
    /// The text that [`Self::save`] writes.
    pub fn to_json(&self) -> String {
        let (schema, facts) = (&self.schema, &self.facts);
        let scored_on = SCORED_ON
            .iter()
            .find(|(rows, _)| *rows == facts.score.scored_on)
            .map(|(_, word)| *word);
        let nodes = self.tree.outline(schema).into_iter().filter(|branch| !branch.is_fallback);
        let entries = [
            ("format", json!(FORMAT).to_string()),
            ("version", VERSION.to_string()),
            ("rows", facts.rows.to_string()),
            ("recipe", json!(facts.recipe).to_string()),
            ("criterion", json!(facts.criterion.word()).to_string()),
            ("alpha", json!(facts.alpha).to_string()),
            ("max_bytes", json!(facts.max_bytes).to_string()),
            ("score", json!(facts.score.value).to_string()),
            ("scored_on", json!(scored_on).to_string()),
            ("notes", json!(facts.notes).to_string()),
            ("reading", object(self.format.iter().map(|(name, value)| (name, option(value))))),
            ("features", list(schema.features.iter().map(field))),
            ("target", field(&schema.target)),
            ("classes", values(&schema.target.ty, &schema.classes).to_string()),
            ("nodes", list(nodes.map(|branch| self.node(&self.tree[branch.node])))),
        ];
        let body: String =
            entries.iter().map(|(key, value)| format!("  \"{key}\": {value},\n")).collect();
        let body = format!("{{\n{body}  ");
        format!("{body}{CHECKSUM}: \"{}\"\n}}\n", checksum(&body))
    }

    fn node(&self, node: &Node) -> String {
        let mut entries = Vec::new();
        if let Some(split) = &node.split {
            let field = &self.schema.features[split.feature];
            let test = match &split.test {
                Test::AtMost(key) => ("at_most", json!(field.ty.datum(*key).to_string())),
                Test::Among(set) => ("among", values(&field.ty, set)),
                Test::Each(set) => ("each", values(&field.ty, set)),
            };
            entries.extend([
                ("feature", json!(field.name)),
                test,
                ("missing", json!(split.missing)),
            ]);
        }
        match &node.outcome {
            Outcome::Classes(classes) => {
                entries.push((
                    "counts",
                    classes.iter().map(|&(class, weight)| json!([class, amount(weight)])).collect(),
                ));
            }
            Outcome::Mean(mean) => {
                entries.extend([("mean", json!(mean)), ("rows", amount(node.weight))])
            }
        }
        entries.push(("impurity", amount(node.impurity)));
        object(entries)
    }
}
