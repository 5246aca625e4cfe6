//! From a model to its document.

use std::path::Path;

use super::document::{Amount, Document, SavedEnsemble, SavedField, SavedNode};
use super::layout::{Lines, written};
use super::{FORMAT, VERSION, checksum};
use crate::schema::{Field, FieldType, Key, Schema};
use crate::tree::{Node, Outcome, Prediction, Stats, Test, Tree};
use crate::word::Word;
use crate::{Model, Result, files};

impl Model {
    /// Writes the model as JSON. The file is never left half written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write_atomically(path.as_ref(), &self.to_json())
    }

    /// The text that [`Self::save`] writes.
    pub fn to_json(&self) -> String {
        let (schema, estimator, facts) = (self.schema(), self.estimator(), self.facts());
        let ensemble = estimator.ensemble.as_ref().map(|ensemble| SavedEnsemble {
            base: ensemble.base.clone(),
            sum: if ensemble.is_narrow { "f32" } else { "f64" }.into(),
            divisor_and_factor: ensemble.divisor_and_factor,
            link: ensemble.link.word().into(),
            link_scale: ensemble.link_scale,
            cut: ensemble.cut,
            precedence: ensemble.precedence.clone(),
            trees: ensemble.scores.clone(),
        });
        let mut document = Document {
            format: FORMAT.into(),
            version: VERSION,
            rows: facts.rows,
            recipe: facts.recipe.clone(),
            criterion: facts.criterion.word().into(),
            alpha: facts.alpha,
            max_bytes: facts.max_bytes,
            metric: Some(facts.score.metric.word().into()),
            score: facts.score.value,
            scored_on: facts.score.scored_on.word().into(),
            scores: facts
                .scores
                .iter()
                .map(|(metric, value)| (metric.word().into(), *value))
                .collect(),
            importances: facts.gains.clone(),
            notes: facts.notes.clone(),
            reading: facts.reading.clone(),
            features: schema.features.iter().map(field).collect(),
            target: field(&schema.target),
            classes: values(&schema.target.ty, &schema.classes),
            positive: estimator.positive,
            threshold: estimator.threshold,
            ensemble,
            nodes: estimator
                .trees
                .iter()
                .flat_map(|tree| nodes(tree, estimator.stats.as_ref(), schema))
                .collect(),
            checksum: None,
        };
        document.checksum = Some(checksum::of(&document));
        String::from_utf8(written(&document, Lines::default())).expect("JSON is UTF-8")
    }
}

fn values(ty: &FieldType, keys: &[Key]) -> Vec<String> {
    keys.iter().map(|&key| ty.datum(key).to_string()).collect()
}

fn field(Field { name, column, ty, optional }: &Field) -> SavedField {
    let labels = if let FieldType::Category(labels) = ty { Some(labels.clone()) } else { None };
    SavedField {
        name: name.clone(),
        column: column.clone(),
        ty: ty.name().into(),
        optional: *optional,
        labels,
    }
}

fn nodes(tree: &Tree, stats: Option<&Tree<Stats>>, schema: &Schema) -> Vec<SavedNode> {
    tree.preorder().map(|id| node(&tree[id], stats.map(|stats| &stats[id].value), schema)).collect()
}

fn node(node: &Node, stats: Option<&Stats>, schema: &Schema) -> SavedNode {
    let mut saved = SavedNode::default();
    if let Some(split) = &node.split {
        let Field { name, ty, .. } = &schema.features[split.feature];
        (saved.feature, saved.missing) = (Some(name.clone()), Some(split.missing));
        match &split.test {
            Test::AtMost(key) => saved.at_most = Some(ty.datum(*key).to_string()),
            Test::Among(set) => saved.among = Some(values(ty, set)),
            Test::Each(set) => saved.each = Some(values(ty, set)),
        }
    }
    if let Some(stats) = stats {
        saved.impurity = Some(Amount(stats.impurity));
        match &stats.outcome {
            Outcome::Classes(counts) => {
                saved.counts =
                    Some(counts.iter().map(|count| (count.0, Amount(count.1))).collect());
            }
            Outcome::Mean(mean) => {
                (saved.mean, saved.rows) = (Some(mean + 0.0), Some(Amount(stats.weight)))
            }
        }
    }
    match &node.value {
        value if stats.is_some_and(|stats| Prediction::of(stats) == *value) => {}
        Prediction::Shares(shares) => saved.shares = Some(shares.clone()),
        Prediction::Amount(amount) => saved.value = Some(amount + 0.0),
    }
    saved
}
