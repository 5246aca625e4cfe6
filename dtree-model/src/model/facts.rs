//! How a model was made, and how well it scored.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::rounded;
use crate::tree::Criterion;
use crate::{Metric, ScoredOn};

/// How a model was trained.
#[derive(Clone, Debug, PartialEq)]
pub struct Facts {
    /// The rows trained on.
    pub rows: usize,
    /// The recipe in words.
    pub recipe: String,
    /// What the nodes' impurity measures.
    pub criterion: Criterion,
    /// The cost per leaf that pruned the tree, or 0 if it was not pruned that way.
    pub alpha: f64,
    /// The budget for its table, if it had one.
    pub max_bytes: Option<usize>,
    /// Its score.
    pub score: Score,
    /// The rows and columns that were left out, and why.
    pub notes: Vec<String>,
    /// The format options that the training file was read with, by name.
    #[doc(hidden)]
    pub reading: BTreeMap<String, SavedOption>,
}

/// An option's value as a saved model holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum SavedOption {
    /// A word or a number.
    Text(String),
    /// Several.
    List(Vec<String>),
}

/// A metric's value, and the rows that it was measured on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// What was measured.
    pub metric: Metric,
    /// Its value.
    pub value: f64,
    /// The rows.
    pub scored_on: ScoredOn,
}

impl Score {
    /// Fails if the score is below `min_score`.
    pub fn require(self, min_score: f64) -> crate::Result<()> {
        let Self { metric, value, scored_on } = self;
        if scored_on == ScoredOn::Training {
            let why = "this model was only scored on its training rows; train it again with `min_score` or `validation`";
            return Err(crate::Error::of("min_score", why));
        }
        if value >= min_score {
            return Ok(());
        }
        // All the digits, where the rounded score would seem to pass.
        let shown = Some(rounded(value))
            .filter(|shown| shown.parse().is_ok_and(|shown: f64| shown < min_score));
        let shown = shown.unwrap_or_else(|| value.to_string());
        let why = crate::message!(
            "the {metric} is {shown} on {scored_on}, below ",
            min_score = min_score
        );
        Err(crate::Error::of_kind(crate::ErrorKind::Score, why).blame("min_score"))
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} on {}", self.metric, rounded(self.value), self.scored_on)
    }
}
