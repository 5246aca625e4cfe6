use core::fmt;

/// Facts about a model and its training: a generated module's `INFO`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Info {
    /// Rows trained on, or 0 if the model was imported. It stops at `usize::MAX`.
    pub rows: usize,
    /// Trees: 1, unless it is an ensemble.
    pub trees: usize,
    /// Leaves after pruning, in all the trees.
    pub leaves: usize,
    /// Tests on the longest path of any tree.
    pub depth: usize,
    /// Tests per prediction, averaged over the training rows; for an ensemble, over the leaves.
    pub mean_tests: f64,
    /// Bytes of constant data that `predict` reads; for a tree in branches, that it would as a table.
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

/// What a score measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// The share of rows classified correctly.
    Accuracy,
    /// The mean of the classes' recalls.
    BalancedAccuracy,
    /// The harmonic mean of precision and recall.
    F1,
    /// The share of the positive answers that are right.
    Precision,
    /// The share of the positive rows that are found.
    Recall,
    /// The chance that a positive row gets a higher probability than a negative one.
    Auc,
    /// The precision at each positive row's probability, averaged.
    AveragePrecision,
    /// The mean of −ln of the probability that the right class got. Lower is better.
    LogLoss,
    /// The mean squared error of the probabilities. Lower is better.
    Brier,
    /// The share of the target's variance explained.
    RSquared,
    /// The root of the mean squared error. Lower is better.
    Rmse,
    /// The mean absolute error. Lower is better.
    Mae,
}

impl Metric {
    /// Whether 0 is perfect. For the others, 1 is.
    pub const fn is_loss(self) -> bool {
        matches!(self, Self::LogLoss | Self::Brier | Self::Rmse | Self::Mae)
    }

    /// Whether it is for amounts, and not for classes.
    pub const fn is_for_regression(self) -> bool {
        matches!(self, Self::RSquared | Self::Rmse | Self::Mae)
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Accuracy => "accuracy",
            Self::BalancedAccuracy => "balanced accuracy",
            Self::F1 => "F1",
            Self::Precision => "precision",
            Self::Recall => "recall",
            Self::Auc => "AUC",
            Self::AveragePrecision => "average precision",
            Self::LogLoss => "log-loss",
            Self::Brier => "Brier score",
            Self::RSquared => "R²",
            Self::Rmse => "RMSE",
            Self::Mae => "MAE",
        })
    }
}

/// The rows that a score was measured on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ScoredOn {
    /// The rows that the model learned from, which flatter it.
    Training,
    /// Each training row, predicted by a tree that was trained without it.
    CrossValidation,
    /// The rows of the `validation` file.
    Validation,
    /// The rows of the `validation` file, which also chose how far to prune, when to stop or the
    /// threshold, and so flatter it.
    Pruning,
    /// Each training row, predicted by the trees of a forest that were grown without it.
    OutOfBag,
    /// Training rows that were held out to choose when boosting stops, and so flatter it a little.
    EarlyStopping,
    /// Training rows that were held out to choose an ensemble's size within `max_bytes`, and so
    /// flatter it a little.
    Sizing,
    /// None at all: the model was trained elsewhere, and its score is given as 0.
    Nothing,
    /// A forest's out-of-bag rows, which also chose its threshold, and so flatter it.
    Thresholding,
}

impl ScoredOn {
    /// Whether the rows had no say in the model, so that a gate may go by them.
    pub const fn is_fresh(self) -> bool {
        matches!(self, Self::CrossValidation | Self::Validation | Self::OutOfBag)
    }
}

impl fmt::Display for ScoredOn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Training => "the training rows",
            Self::CrossValidation => "rows held out by cross-validation",
            Self::Validation => "the validation rows",
            Self::Pruning => "the validation rows, which also guided training",
            Self::OutOfBag => "out-of-bag rows",
            Self::EarlyStopping => "rows held out for early stopping",
            Self::Sizing => "rows held out to choose its size",
            Self::Thresholding => "out-of-bag rows, which also chose the threshold",
            Self::Nothing => "no rows",
        })
    }
}
