//! From a document to a model, with a check of everything that later code relies on.

use std::collections::{HashMap, HashSet};

use super::document::{Amount, Document, SavedEnsemble, SavedField, SavedNode};
use super::{FORMAT, VERSION, checksum};
use crate::estimator::{Ensemble, Estimator};
use crate::schema::{Field, FieldType, Key, Number, Schema, distinct_keys, names};
use crate::text::printable;
use crate::tree::{Node, NodeId, Outcome, Prediction, Split, Stats, Test, Tree};
use crate::word::Word;
use crate::{Error, ErrorKind, Facts, Metric, Model, Result, Score, limits};

/// The error is the name of the entry that is absent or wrong.
type Checked<T> = Result<T, &'static str>;

const AGAIN: &str = "restore it, or train it again";
const FOREIGN: &str = "is not a dtree model, nor one of XGBoost, LightGBM, CatBoost or ONNX; `dtree train --out` writes one";

impl Model {
    /// Reads what [`Self::save`] wrote to the file of this name.
    #[doc(hidden)]
    pub fn from_file(bytes: &[u8], name: &str) -> Result<Self> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        parse(&text).map_err(|why| Error::of_kind(ErrorKind::Model, format!("{name} {why}")))
    }

    /// Reads the text of a saved model.
    pub fn from_json(text: &str) -> Result<Self> {
        parse(text).map_err(|why| Error::of_kind(ErrorKind::Model, format!("the text {why}")))
    }
}

/// The entries that every version has.
#[derive(serde::Deserialize)]
struct Heading {
    format: String,
    version: u64,
}

fn check_heading(format: &str, version: u64) -> Result<(), String> {
    match (format, version) {
        (FORMAT, 1..=VERSION) => Ok(()),
        (FORMAT, 1..) => Err(format!(
            "is in format version {version}, and this dtree reads up to {VERSION}; upgrade dtree"
        )),
        _ => Err(FOREIGN.into()),
    }
}

fn parse(text: &str) -> Result<Model, String> {
    if !text.contains(FORMAT) {
        return Err(FOREIGN.into());
    }
    let mut document: Document = match serde_json::from_str(text) {
        Ok(document) => document,
        Err(error) if error.is_eof() => {
            return Err(format!("is cut short at line {}; {AGAIN}", error.line()));
        }
        Err(error) => {
            if let Ok(Heading { format, version }) = serde_json::from_str(text) {
                check_heading(&format, version)?;
            }
            return Err(format!("is damaged ({:.200}); {AGAIN}", printable(&error.to_string())));
        }
    };
    check_heading(&document.format, document.version)?;
    let is_unedited = checksum::holds(&mut document, text);
    let model = model(document)
        .map_err(|entry| format!("is damaged: a `{entry}` entry is absent or wrong; {AGAIN}"))?;
    match is_unedited {
        true => Ok(model),
        false => {
            Err(format!("was edited after it was saved: its checksum does not match; {AGAIN}"))
        }
    }
}

fn model(document: Document) -> Checked<Model> {
    let schema = schema(document.features, document.target, &document.classes)?;
    let metric = match document.metric {
        Some(word) => Word::from_word(&word).ok_or("metric")?,
        None if schema.classes.is_empty() => Metric::RSquared,
        None => Metric::Accuracy,
    };
    let scored_on = Word::from_word(&document.scored_on).ok_or("scored_on")?;
    let scores = document.scores.iter().map(|(word, value)| Some((Word::from_word(word)?, *value)));
    let is_gain = |gain: &f64| (0.0..1e250).contains(gain);

    let facts = Facts {
        scores: scores.collect::<Option<_>>().ok_or("scores")?,
        gains: Some(document.importances)
            .filter(|gains| gains.iter().all(is_gain))
            .ok_or("importances")?,
        rows: document.rows,
        recipe: printable(&document.recipe).into(),
        criterion: Word::from_word(&document.criterion).ok_or("criterion")?,
        alpha: document.alpha,
        max_bytes: document.max_bytes,
        score: Score { metric, value: document.score, scored_on },
        notes: document.notes.iter().map(|note| printable(note).into()).collect(),
        reading: document.reading,
    };
    let features = schema.features.iter().map(|field| field.name.as_str()).zip(0..).collect();
    let ensemble =
        document.ensemble.map(|saved| ensemble(saved, schema.classes.len())).transpose()?;
    let (reader, mut nodes) = (
        TreeReader { schema: &schema, features, ensemble: ensemble.as_ref() },
        document.nodes.into_iter(),
    );
    let (mut trees, mut stats) = (Vec::new(), None);
    for _ in 0..ensemble.as_ref().map_or(1, |ensemble| ensemble.scores.len()) {
        let (tree, counted) = reader.tree(&mut nodes)?;
        trees.push(tree);
        stats = counted.filter(|_| ensemble.is_none());
    }
    let kind = |node: &Node| std::mem::discriminant(&node.value);
    if nodes.next().is_some()
        || trees.iter().flat_map(Tree::nodes).any(|node| kind(node) != kind(&trees[0].nodes[0]))
    {
        return Err("nodes");
    }
    // Version 1 had no `positive`.
    let rarer =
        || schema.usual_positive([0, 1].map(|class| trees[0][NodeId::ROOT].value.score(class)));
    let positive = document.positive.or_else(rarer);
    if positive.is_some_and(|class| class >= schema.classes.len()) {
        return Err("positive");
    }
    if document.threshold.is_some_and(|from| {
        positive.is_none() || schema.classes.len() < 2 || !(f32::MIN_POSITIVE..=1.0).contains(&from)
    }) {
        return Err("threshold");
    }
    let estimator = Estimator { trees, ensemble, stats, positive, threshold: document.threshold };
    Ok(Model::new(schema, estimator, facts))
}

fn ensemble(saved: SavedEnsemble, classes: usize) -> Checked<Ensemble> {
    let SavedEnsemble { base, divisor_and_factor, link_scale, cut, precedence, trees, .. } = saved;
    if !precedence.is_empty()
        && !distinct_keys(precedence.iter().map(|&class| class as Key))
            .into_iter()
            .eq(0..classes as Key)
        || precedence.len() > classes
    {
        return Err("precedence");
    }
    let is_sound = match cut {
        Some((class, _)) => classes == 2 && class < 2 && base.len() == 1,
        None => base.len() == classes.max(1),
    };
    let is_sound = is_sound && !trees.is_empty() && trees.iter().all(|&score| score < base.len());
    let is_finite = divisor_and_factor.is_none_or(|[divisor, _]| divisor >= 1.0)
        && ["f32", "f64"].contains(&saved.sum.as_str());
    let link = Word::from_word(&saved.link).filter(|_| is_sound && is_finite).ok_or("ensemble")?;
    Ok(Ensemble {
        scores: trees,
        base,
        is_narrow: saved.sum == "f32",
        divisor_and_factor,
        link,
        link_scale,
        cut,
        precedence,
    })
}

fn is_ascending<T: Ord>(items: &[T]) -> bool {
    items.len() <= limits::LABELS && items.is_sorted_by(|a, b| a < b)
}

fn are_different<T: Eq + std::hash::Hash>(items: &[T]) -> bool {
    items.len() <= limits::LABELS && HashSet::<&T>::from_iter(items).len() == items.len()
}

fn parsed(texts: &[String], ty: &FieldType) -> Option<Vec<Key>> {
    texts.iter().map(|text| ty.parse(text)).collect()
}

fn keys(texts: &[String], ty: &FieldType) -> Option<Vec<Key>> {
    parsed(texts, ty).filter(|keys| is_ascending(keys))
}

fn field(SavedField { name, column, ty, optional, labels }: SavedField) -> Checked<Field> {
    let mut ty = FieldType::from_name(&ty).ok_or("type")?;
    if let FieldType::Category(own) = &mut ty {
        *own =
            labels.filter(|labels| !labels.is_empty() && are_different(labels)).ok_or("labels")?;
    }
    names::is_identifier(&name).then_some(Field { name, column, ty, optional }).ok_or("name")
}

fn schema(features: Vec<SavedField>, target: SavedField, classes: &[String]) -> Checked<Schema> {
    let (features, target) =
        (features.into_iter().map(field).collect::<Checked<Vec<_>>>()?, field(target)?);
    let fits = |classes: &Vec<Key>| match &target.ty {
        FieldType::Category(labels) => classes.iter().copied().eq(0..labels.len() as Key),
        FieldType::Number(ty) if ty.is_float() => true,
        _ => !classes.is_empty(),
    };
    let classes = parsed(classes, &target.ty)
        .filter(|classes| are_different(classes))
        .filter(fits)
        .ok_or("classes")?;
    let differ = |text: fn(&Field) -> &String| {
        features.iter().chain([&target]).map(text).collect::<HashSet<_>>().len() > features.len()
    };
    let is_sound = (1..=limits::COLUMNS).contains(&features.len())
        && differ(|field| &field.name)
        && differ(|field| &field.column);
    is_sound.then_some(Schema { features, target, classes }).ok_or("features")
}

fn weight(Amount(weight): Amount) -> Option<f64> {
    (weight > 0.0 && weight < 1e200).then_some(weight)
}

struct TreeReader<'a> {
    schema: &'a Schema,
    features: HashMap<&'a str, usize>,
    ensemble: Option<&'a Ensemble>,
}

impl TreeReader<'_> {
    fn tree(
        &self,
        nodes: &mut impl Iterator<Item = SavedNode>,
    ) -> Checked<(Tree, Option<Tree<Stats>>)> {
        let (mut tree, mut pending) = (Tree::leaf(Default::default()), vec![NodeId::ROOT]);
        while let Some(id) = pending.pop() {
            let saved = nodes.next().ok_or("nodes")?;
            let split = saved
                .feature
                .as_ref()
                .map(|name| self.split(name, &saved, NodeId(tree.nodes.len())));
            let stats =
                saved.impurity.map(|impurity| self.stats(&saved, impurity.0)).transpose()?;
            let node =
                Node { split: split.transpose()?, value: (self.prediction(saved, &stats)?, stats) };
            pending.extend(node.children().rev());
            tree.nodes.extend(node.children().map(|_| Node::default()));
            tree[id] = node;
        }
        if tree.depth() > limits::DEPTH {
            return Err("nodes");
        }
        let tree = tree.tidy();
        let is_counted = tree.nodes.iter().all(|node| node.value.1.is_some());
        let stats = is_counted.then(|| tree.map(|id| tree[id].value.1.clone().unwrap_or_default()));
        Ok((tree.map(|id| tree[id].value.0.clone()), stats))
    }

    fn is_amount(&self, amount: &f64) -> bool {
        matches!(&self.schema.target.ty, FieldType::Number(ty) if ty.key(Number::F64(*amount)).is_some())
    }

    fn is_by_class<T>(&self, pairs: &[(u32, T)]) -> bool {
        pairs.last().is_some_and(|last| (last.0 as usize) < self.schema.classes.len())
            && pairs.is_sorted_by(|a, b| a.0 < b.0)
    }

    fn stats(&self, saved: &SavedNode, impurity: f64) -> Checked<Stats> {
        (0.0..1e250).contains(&impurity).then_some(()).ok_or("impurity")?;
        if self.schema.classes.is_empty() {
            let outcome =
                Outcome::Mean(saved.mean.filter(|mean| self.is_amount(mean)).ok_or("mean")?);
            return Ok(Stats {
                weight: saved.rows.and_then(weight).ok_or("rows")?,
                impurity,
                outcome,
            });
        }
        let counts = saved.counts.iter().flatten().map(|count| Some((count.0, weight(count.1)?)));
        let counts = counts
            .collect::<Option<Vec<_>>>()
            .filter(|counts| self.is_by_class(counts))
            .ok_or("counts")?;
        Ok(Stats {
            weight: counts.iter().map(|count| count.1).sum(),
            impurity,
            outcome: Outcome::Classes(counts),
        })
    }

    fn prediction(&self, saved: SavedNode, stats: &Option<Stats>) -> Checked<Prediction> {
        let is_share = |share: &(u32, f32)| (0.0..=1.0).contains(&share.1);
        match (saved.shares, saved.value) {
            (None, None) if self.ensemble.is_some() => Err("value"),
            (None, None) => stats.as_ref().map(Prediction::of).ok_or("impurity"),
            (Some(shares), None)
                if self.is_by_class(&shares)
                    && self.ensemble.map_or(shares.iter().all(is_share), |ensemble| {
                        ensemble.cut.is_none() && shares.iter().all(|share| share.1.is_finite())
                    }) =>
            {
                Ok(Prediction::Shares(shares))
            }
            (Some(_), _) => Err("shares"),
            (_, Some(value))
                if self.ensemble.is_some()
                    || self.schema.classes.is_empty() && self.is_amount(&value) =>
            {
                Ok(Prediction::Amount(value))
            }
            _ => Err("value"),
        }
    }

    fn split(&self, name: &str, saved: &SavedNode, first_child: NodeId) -> Checked<Split> {
        let feature = *self.features.get(name).ok_or("feature")?;
        let ty = &self.schema.features[feature].ty;
        let is_number = ty.categories().is_none();
        let test = match (&saved.among, &saved.at_most, &saved.each) {
            (Some(set), ..) => Test::Among(
                keys(set, ty)
                    .filter(|set| !is_number || set.is_empty() || self.ensemble.is_some())
                    .ok_or("among")?,
            ),
            (_, Some(value), _) if is_number => Test::AtMost(ty.parse(value).ok_or("at_most")?),
            (.., Some(set)) if !is_number && self.ensemble.is_none() => {
                Test::Each(keys(set, ty).ok_or("each")?)
            }
            _ => return Err("feature"),
        };
        let last_branch = if let Test::Each(set) = &test { set.len() } else { 1 };
        let missing = saved.missing.filter(|&branch| branch <= last_branch).ok_or("missing")?;
        Some(Split { feature, test, missing, first_child })
            .filter(|split| split.branches() >= 2)
            .ok_or("each")
    }
}
