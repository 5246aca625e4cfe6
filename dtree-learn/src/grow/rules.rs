use dtree_model::tree::Stats;
use dtree_options::{Criterion, SplitShape};

/// How to split, and when to stop. Limits on rows count weight.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub criterion: Criterion,
    pub shape: SplitShape,
    /// Whether C4.5's safeguards apply.
    pub quinlan: bool,
    /// The least gain, or gain ratio, that is worth a split.
    pub epsilon: f64,
    pub min_impurity: f64,
    pub min_split: f64,
    pub min_leaf: f64,
    pub max_depth: usize,
    pub max_leaves: Option<usize>,
    /// How many features each node draws, to choose among.
    pub max_features: Option<usize>,
    /// By feature, or empty: the sign of how the mean, or this class's share, must move with it.
    pub monotone: Vec<i8>,
    pub positive: usize,
}

impl Rules {
    /// Whether a node's rows allow a split, at any depth.
    pub(crate) fn may_split(&self, node: &Stats) -> bool {
        !node.is_pure()
            && node.impurity >= self.min_impurity
            && (self.min_split <= 2.0 || node.weight >= self.min_split)
            && (self.min_leaf <= 1.0 || node.weight >= 2.0 * self.min_leaf)
    }
}
