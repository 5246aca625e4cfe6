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
    /// Its score, by the `metric` that it was trained for.
    pub score: Score,
    /// Every metric that applies, on the same rows, unless those are the training rows.
    pub scores: Vec<(Metric, f64)>,
    /// By feature: what its splits gained, unless a single tree's counts show that.
    #[doc(hidden)]
    pub gains: Vec<f64>,
    /// The rows and columns that were left out, and why.
    pub notes: Vec<String>,
    /// The format options that the training file was read with, by name.
    #[doc(hidden)]
    pub reading: BTreeMap<String, SavedOption>,
}

impl Facts {
    /// Whether another library trained it.
    pub fn is_imported(&self) -> bool {
        self.score.scored_on == ScoredOn::Nothing
    }

    /// Every score that is known of it. They are all of the same rows.
    #[doc(hidden)]
    pub fn all_scores(&self) -> Vec<(Metric, f64)> {
        let own = (self.score.metric, self.score.value);
        [own].into_iter().chain(self.scores.iter().copied()).collect()
    }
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

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.scored_on {
            ScoredOn::Nothing => f.write_str("not scored"),
            rows => write!(f, "{} {} on {rows}", self.metric, rounded(self.value)),
        }
    }
}
