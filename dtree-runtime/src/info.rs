use core::fmt;

/// Facts about a tree and its training: a generated module's `INFO`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Info {
    /// Rows trained on.
    pub rows: usize,
    /// Leaves after pruning.
    pub leaves: usize,
    /// Tests on the longest path: the worst case of one prediction.
    pub depth: usize,
    /// Tests per prediction, averaged over the training rows.
    pub mean_tests: f64,
    /// Bytes of constant data that `predict` reads with `layout = "table"`.
    pub table_bytes: usize,
    /// The cost per leaf that pruned the tree, or 0 if it was not pruned that way.
    pub alpha: f64,
    /// The value of [`metric`](Self::metric) on the rows of [`scored_on`](Self::scored_on).
    pub score: f64,
    /// What [`score`](Self::score) measures.
    pub metric: Metric,
    /// Which rows [`score`](Self::score) was measured on.
    pub scored_on: ScoredOn,
    /// The fields that the tree tests, in column order.
    pub features_used: &'static [&'static str],
    /// Those fields with their share of the impurity that the tree removes, largest first.
    pub importances: &'static [(&'static str, f64)],
}

/// What a score measures. For both, 1 is perfect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// The share of rows classified correctly.
    Accuracy,
    /// The share of the target's variance explained.
    RSquared,
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Accuracy => "accuracy",
            Self::RSquared => "R²",
        })
    }
}

/// The rows that a score was measured on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScoredOn {
    /// The rows that the tree learned from, which flatter it.
    Training,
    /// Each training row, predicted by a tree that was trained without it.
    CrossValidation,
    /// The rows of the `validation` file.
    Validation,
    /// The rows of the `validation` file, which also chose how far to prune, and so flatter it.
    Pruning,
}

impl fmt::Display for ScoredOn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Training => "the training rows",
            Self::CrossValidation => "rows held out by cross-validation",
            Self::Validation => "the validation rows",
            Self::Pruning => "the validation rows, which also guided pruning",
        })
    }
}
