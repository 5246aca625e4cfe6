//! The figures behind each split, for checking a calculation by hand.

use super::impurity::impurity;
use super::{Grower, Prepared, Rules};
use crate::tree::{Condition, Node, NodeId, Split, Test, Tree};
use crate::{Criterion, SplitShape, Table, sort};

/// What each feature offered at one node.
#[derive(Clone, Debug)]
pub struct NodeTrace {
    /// The node.
    pub node: NodeId,
    /// The best split of each feature that has one, in column order. With one-against-the-rest
    /// splits, a text feature has one for each of its values.
    pub features: Vec<FeatureTrace>,
}

/// One split that a node could make.
#[derive(Clone, Debug)]
pub struct FeatureTrace {
    /// The feature's index in the schema.
    pub feature: usize,
    /// The condition of the first branch, unless there is a branch for each category.
    pub condition: Option<Condition>,
    /// The weighted mean of the children's impurity.
    pub impurity: f64,
    /// What C4.5 takes from a threshold's gain.
    pub penalty: f64,
    /// The node's impurity less those two.
    pub gain: f64,
    /// The entropy of the children's sizes, by which the gain ratio divides.
    pub split_info: f64,
    /// Whether the tree has this split.
    pub chosen: bool,
}

/// Searches each node of the tree that is not pure again, in preorder, and keeps every result.
pub(crate) fn trace(table: &Table, tree: &Tree, rules: &Rules) -> Vec<NodeTrace> {
    let (data, mut sample) = Prepared::new(table, 1);
    let mut grower = Grower::new(&data, rules, 1);
    let mut part = sample.part();
    let (mut traces, mut pending) = (Vec::new(), vec![(NodeId::ROOT, 0..part.rows.len())]);
    while let Some((id, range)) = pending.pop() {
        if tree[id].is_pure() || range.is_empty() {
            continue;
        }
        let rows = &part.rows[range.clone()];
        let node = grower.summarize(rows);
        let mut features = Vec::new();
        for choice in grower.choices(&part, range.clone(), &node) {
            let penalty = grower.proposals[choice.split.feature]
                .as_ref()
                .map_or(0.0, |proposal| grower.penalty(proposal));
            let is_tested =
                tree[id].split.as_ref().is_some_and(|own| own.feature == choice.split.feature);
            for split in grower.with_rivals(&choice.split, rows) {
                let chosen = is_tested && split == choice.split;
                features.push(grower.figures(&node, &split, rows, penalty, chosen));
            }
        }
        traces.push(NodeTrace { node: id, features });
        if let Some(split) = &tree[id].split {
            let ranges = grower.divide_rows(&mut part, range, split);
            grower.divide_columns(&mut part, &ranges);
            pending.extend(tree[id].children().rev().zip(ranges.into_iter().rev()));
        }
    }
    traces
}

impl Grower<'_> {
    /// A feature's best split, among those of its other values if it tests one against the rest.
    fn with_rivals(&self, best: &Split, rows: &[u32]) -> Vec<Split> {
        if self.rules.shape != SplitShape::OneVsRest
            || !matches!(&best.test, Test::Among(set) if set.len() == 1)
        {
            return vec![best.clone()];
        }
        let values = sort::distinct(
            rows.iter().filter_map(|&row| self.data.table.key(row, best.feature)).collect(),
        );
        values
            .into_iter()
            .map(|value| Split { test: Test::Among(vec![value]), ..best.clone() })
            .collect()
    }

    fn figures(
        &mut self,
        node: &Node,
        split: &Split,
        rows: &[u32],
        penalty: f64,
        chosen: bool,
    ) -> FeatureTrace {
        let mut groups = vec![Vec::new(); split.branches()];
        for &row in rows {
            groups[split.branch(self.data.table.key(row, split.feature)).unwrap_or(0)].push(row);
        }
        let children: Vec<_> = groups
            .iter()
            .filter(|rows| !rows.is_empty())
            .map(|rows| self.summarize(rows))
            .collect();
        let after = children.iter().map(Node::risk).sum::<f64>() / node.weight;
        FeatureTrace {
            feature: split.feature,
            condition: (!matches!(split.test, Test::Each(_)))
                .then(|| Condition::of(split, Some(0))),
            impurity: after,
            penalty,
            gain: (node.impurity - after).max(0.0) - penalty,
            split_info: impurity(
                Criterion::Entropy,
                children.iter().map(|child| child.weight),
                node.weight,
            ),
            chosen,
        }
    }
}
