//! The figures behind each split, for checking a calculation by hand.

use super::{Grower, Prepared, Rules};
use crate::tree::{Condition, NodeId, Test, Tree};
use crate::{Criterion, Table};

/// What each feature offered at one node.
#[derive(Clone, Debug)]
pub struct NodeTrace {
    /// The node.
    pub node: NodeId,
    /// The features that could split its rows, in column order.
    pub features: Vec<FeatureTrace>,
}

/// One feature's best split at a node.
#[derive(Clone, Debug)]
pub struct FeatureTrace {
    /// The feature's index in the schema.
    pub feature: usize,
    /// The condition of the first branch, unless there is a branch for each category.
    pub condition: Option<Condition>,
    /// The weighted mean of the children's impurity.
    pub impurity: f64,
    /// The node's impurity less that, and in C4.5 less a threshold's penalty.
    pub gain: f64,
    /// The gain over the entropy of the children's sizes, if the gain is of entropy too.
    pub ratio: Option<f64>,
}

/// Searches each split node of the tree again, and keeps every feature's result.
pub(crate) fn trace(table: &Table, tree: &Tree, rules: &Rules) -> Vec<NodeTrace> {
    let (data, mut sample) = Prepared::new(table, 1);
    let mut grower = Grower::new(&data, rules, 1);
    let mut part = sample.part();
    let (mut traces, mut pending) = (Vec::new(), vec![(NodeId::ROOT, 0..part.rows.len())]);
    while let Some((id, range)) = pending.pop() {
        let Some(split) = tree[id].split.as_ref().filter(|_| !range.is_empty()) else { continue };
        let node = grower.summarize(&part.rows[range.clone()]);
        grower.propose(&part, range.clone(), &node, true);
        let describe = |feature: usize| {
            let (proposal, choice) = (grower.proposals[feature].as_ref()?, grower.choice(feature)?);
            Some(FeatureTrace {
                feature,
                condition: (!matches!(choice.split.test, Test::Each(_)))
                    .then(|| Condition::of(&choice.split, Some(0))),
                impurity: (node.impurity
                    - (proposal.score - grower.targets.unsplit) / grower.targets.per_gain)
                    .max(0.0),
                gain: choice.gain,
                ratio: matches!(rules.criterion, Criterion::Entropy | Criterion::GainRatio)
                    .then(|| grower.ratio(proposal)),
            })
        };
        traces.push(NodeTrace {
            node: id,
            features: (0..grower.proposals.len()).filter_map(describe).collect(),
        });
        let ranges = grower.divide_rows(&mut part, range, split);
        grower.divide_columns(&mut part, &ranges);
        pending.extend(tree[id].children().rev().zip(ranges.into_iter().rev()));
    }
    traces
}
