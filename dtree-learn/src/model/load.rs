//! Reads a saved model, and checks everything that later code relies on.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use serde_json::Value as Json;

use super::save::{CHECKSUM, FORMAT, SCORED_ON, VERSION, checksum};
use super::{Facts, Model, Score};
use crate::options::Value;
use crate::schema::{Field, FieldType, Key, Number, Schema, names};
use crate::text::printable;
use crate::tree::{Node, NodeId, Outcome, Split, Test, Tree};
use crate::{Criterion, Error, Metric, Options, Result, Source, limits};

/// The name of the entry that is absent or wrong.
type Checked<T> = Result<T, &'static str>;

fn get<'a, T>(
    json: &'a Json,
    key: &'static str,
    read: impl FnOnce(&'a Json) -> Option<T>,
) -> Checked<T> {
    read(&json[key]).ok_or(key)
}

fn each<'a, T>(json: &'a Json, read: impl FnMut(&'a Json) -> Option<T>) -> Option<Vec<T>> {
    json.as_array()?.iter().map(read).collect()
}

fn text(json: &Json) -> Option<String> {
    json.as_str().map(String::from)
}

fn prose(json: &Json) -> Option<String> {
    json.as_str().map(|text| printable(text).into())
}

fn count(json: &Json) -> Option<usize> {
    json.as_u64()?.try_into().ok()
}

fn positive(json: &Json) -> Option<f64> {
    json.as_f64().filter(|&weight| weight > 0.0 && weight < 1e200)
}

fn ascending<T: Ord>(items: &[T]) -> bool {
    items.len() <= limits::LABELS && items.is_sorted_by(|a, b| a < b)
}

fn key(json: &Json, ty: &FieldType) -> Option<Key> {
    let text = json.as_str()?;
    match ty {
        FieldType::Number(ty) => ty.parse(text),
        FieldType::Bool => text.parse::<bool>().ok().map(Key::from),
        FieldType::Category(labels) => {
            labels.binary_search_by(|label| label.as_str().cmp(text)).ok().map(|index| index as Key)
        }
    }
}

fn keys(json: &Json, ty: &FieldType) -> Option<Vec<Key>> {
    each(json, |value| key(value, ty)).filter(|keys| ascending(keys))
}

impl Model {
    /// Reads a file that [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let source = Source::File(path.as_ref());
        let mut bytes = Vec::new();
        let read = source
            .open(limits::JSON_BYTES as u64)?
            .take(limits::JSON_BYTES as u64)
            .read_to_end(&mut bytes);
        read.map_err(|error| Error::new(format!("cannot read {}: {error}", source.name())))?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        parse(&text).map_err(|why| Error::new(format!("{} {why}", source.name())))
    }

    /// Reads the text of a saved model.
    pub fn from_json(text: &str) -> Result<Self> {
        parse(text).map_err(|why| Error::new(format!("the text {why}")))
    }
}

fn parse(text: &str) -> Result<Model, String> {
    const AGAIN: &str = "restore it, or train it again";
    const FOREIGN: &str = "is not a dtree model; `dtree train --out` writes one";
    if !text.contains(FORMAT) {
        return Err(FOREIGN.into());
    }
    let json: Json = serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => format!("is cut short at line {}; {AGAIN}", error.line()),
        false => format!("is not valid JSON ({error}); {AGAIN}"),
    })?;
    match (json["format"].as_str(), json["version"].as_u64()) {
        (Some(FORMAT), Some(VERSION)) => {}
        (Some(FORMAT), Some(newer @ VERSION..)) => {
            return Err(format!(
                "is in format version {newer}, and this dtree reads up to {VERSION}; upgrade dtree"
            ));
        }
        _ => return Err(FOREIGN.into()),
    }
    let model = model(&json)
        .map_err(|entry| format!("is damaged: a `{entry}` entry is absent or wrong; {AGAIN}"))?;
    match text.rsplit_once(CHECKSUM) {
        Some((body, _)) if json["checksum"] == checksum(body) => Ok(model),
        _ => Err(format!("was edited after it was saved: its checksum does not match; {AGAIN}")),
    }
}

fn model(json: &Json) -> Checked<Model> {
    let schema = schema(json)?;
    let metric = if schema.classes.is_empty() { Metric::RSquared } else { Metric::Accuracy };
    let scored_on =
        get(json, "scored_on", |json| SCORED_ON.iter().find(|(_, word)| json == word))?.0;
    let facts = Facts {
        rows: get(json, "rows", count)?,
        recipe: get(json, "recipe", prose)?,
        criterion: get(json, "criterion", |json| Criterion::from_word(json.as_str()?))?,
        alpha: get(json, "alpha", Json::as_f64)?,
        max_bytes: count(&json["max_bytes"]),
        score: Score { metric, value: get(json, "score", Json::as_f64)?, scored_on },
        notes: get(json, "notes", |json| each(json, prose))?,
    };
    Ok(Model {
        tree: tree(get(json, "nodes", Json::as_array)?, &schema)?,
        schema,
        facts,
        format: get(json, "reading", reading)?,
    })
}

fn reading(json: &Json) -> Option<Options> {
    let mut options = Options::new();
    for (name, value) in json.as_object()? {
        options = options.with(
            name,
            text(value).map(Value::from).or_else(|| each(value, text).map(Value::from))?,
        );
    }
    options.check().ok().map(|_| super::save::reading(&options))
}

fn field(json: &Json) -> Checked<Field> {
    let mut ty = get(json, "type", |json| FieldType::from_name(json.as_str()?))?;
    if let FieldType::Category(labels) = &mut ty {
        *labels = get(json, "labels", |json| {
            each(json, text).filter(|labels| !labels.is_empty() && ascending(labels))
        })?;
    }
    let name = get(json, "name", |json| text(json).filter(|name| names::is_identifier(name)))?;
    Ok(Field { name, column: get(json, "column", text)?, ty, optional: json["optional"] == true })
}

fn schema(json: &Json) -> Checked<Schema> {
    let features =
        get(json, "features", Json::as_array)?.iter().map(field).collect::<Checked<Vec<_>>>()?;
    let target = field(&json["target"])?;
    let classes = get(json, "classes", |json| keys(json, &target.ty))?;
    let fits = match &target.ty {
        FieldType::Category(labels) => classes.len() == labels.len(),
        FieldType::Number(ty) if ty.is_float() => true,
        _ => !classes.is_empty(),
    };
    let differ = |text: fn(&Field) -> &String| {
        features.iter().chain([&target]).map(text).collect::<std::collections::HashSet<_>>().len()
            == features.len() + 1
    };
    match (
        fits,
        !features.is_empty() && differ(|field| &field.name) && differ(|field| &field.column),
    ) {
        (false, _) => Err("classes"),
        (_, false) => Err("features"),
        _ => Ok(Schema { features, target, classes }),
    }
}

fn tree(list: &[Json], schema: &Schema) -> Checked<Tree> {
    let features = schema.features.iter().map(|field| field.name.as_str()).zip(0..).collect();
    let (mut tree, mut pending) = (Tree::leaf(Node::EMPTY), vec![NodeId::ROOT]);
    for json in list {
        let id = pending.pop().ok_or("nodes")?;
        let mut node = node(json, schema)?;
        if !json["feature"].is_null() {
            node.split = Some(split(json, schema, &features, NodeId(tree.nodes.len()))?);
        }
        pending.extend(node.children().rev());
        tree.nodes.extend(node.children().map(|_| Node::EMPTY));
        tree[id] = node;
    }
    if pending.is_empty() && tree.depth() <= limits::DEPTH { Ok(tree.tidy()) } else { Err("nodes") }
}

fn node(json: &Json, schema: &Schema) -> Checked<Node> {
    let impurity = get(json, "impurity", |json| {
        json.as_f64().filter(|impurity| (0.0..1e250).contains(impurity))
    })?;
    let (weight, outcome) = match &schema.target.ty {
        FieldType::Number(ty) if schema.classes.is_empty() => {
            let mean = get(json, "mean", |json| {
                json.as_f64().filter(|&mean| ty.key(Number::F64(mean)).is_some())
            })?;
            (get(json, "rows", positive)?, Outcome::Mean(mean))
        }
        _ => {
            let pair = |json: &Json| {
                Some((
                    count(&json[0]).filter(|&class| class < schema.classes.len())? as u32,
                    positive(&json[1])?,
                ))
            };
            let counts = get(json, "counts", |json| {
                each(json, pair)
                    .filter(|counts| !counts.is_empty() && counts.is_sorted_by(|a, b| a.0 < b.0))
            })?;
            (counts.iter().map(|class| class.1).sum(), Outcome::Classes(counts))
        }
    };
    Ok(Node { weight, impurity, outcome, split: None })
}

fn split(
    json: &Json,
    schema: &Schema,
    features: &HashMap<&str, usize>,
    first_child: NodeId,
) -> Checked<Split> {
    let feature = *get(json, "feature", |json| features.get(json.as_str()?))?;
    let ty = &schema.features[feature].ty;
    let is_number = ty.categories().is_none();
    let (test, last_branch) = if !json["among"].is_null() {
        (
            Test::Among(get(json, "among", |json| {
                keys(json, ty).filter(|set| !is_number || set.is_empty())
            })?),
            1,
        )
    } else if is_number {
        (Test::AtMost(get(json, "at_most", |json| key(json, ty))?), 1)
    } else {
        let categories = get(json, "each", |json| keys(json, ty))?;
        let own_branch = categories.len();
        (Test::Each(categories), own_branch)
    };
    let missing = get(json, "missing", |json| count(json).filter(|&branch| branch <= last_branch))?;
    Some(Split { feature, test, missing, first_child })
        .filter(|split| split.branches() >= 2)
        .ok_or("each")
}
