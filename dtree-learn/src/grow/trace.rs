//! The figures behind each split, for checking a calculation by hand.

use super::impurity::impurity;
use super::{Grower, Part, Prepared, Rules};
use dtree_data::Table;
use dtree_model::schema::distinct_keys;
use dtree_model::tree::{Condition, NodeId, Split, Stats, Test, Tree};
use dtree_options::Criterion;
use dtree_options::SplitShape;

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
pub(crate) fn trace(table: &Table, tree: &Tree<Stats>, rules: &Rules) -> Vec<NodeTrace> {
    let (data, mut sample) = Prepared::new(table, 1);
    let mut grower = Grower::new(&data, rules, 1);
    let mut part = sample.part();
    let (mut traces, mut pending) = (Vec::new(), vec![(NodeId::ROOT, 0..part.rows.len())]);
    while let Some((id, range)) = pending.pop() {
        if tree[id].value.is_pure() || range.is_empty() {
            continue;
        }
        let mut rows = part.rows[range.clone()].to_vec();
        let (node, mut features) = (grower.summarize(&rows), Vec::new());
        for choice in grower.finder.choices(&part, range.clone(), &node) {
            let is_tested =
                tree[id].split.as_ref().is_some_and(|own| own.feature == choice.split.feature);
            for split in with_rivals(table, rules, &choice.split, &rows) {
                let chosen = is_tested && split == choice.split;
                features.push(figures(
                    &mut grower,
                    &node,
                    &split,
                    &mut rows,
                    choice.penalty,
                    chosen,
                ));
            }
        }
        traces.push(NodeTrace { node: id, features });
        if let Some(split) = &tree[id].split {
            let ranges = grower.partitioner.divide_rows(&mut part, range, split);
            grower.partitioner.divide_columns(&mut part, &ranges);
            pending.extend(tree[id].children().rev().zip(ranges.into_iter().rev()));
        }
    }
    traces
}

/// A feature's best split, among those of its other values if it tests one against the rest.
fn with_rivals(table: &Table, rules: &Rules, best: &Split, rows: &[u32]) -> Vec<Split> {
    if rules.shape != SplitShape::OneVsRest
        || !matches!(&best.test, Test::Among(set) if set.len() == 1)
    {
        return vec![best.clone()];
    }
    let values = distinct_keys(rows.iter().filter_map(|&row| table.key(row, best.feature)));
    values
        .into_iter()
        .map(|value| Split { test: Test::Among(vec![value]), ..best.clone() })
        .collect()
}

fn figures(
    grower: &mut Grower,
    node: &Stats,
    split: &Split,
    rows: &mut [u32],
    penalty: f64,
    chosen: bool,
) -> FeatureTrace {
    let all = 0..rows.len();
    let ranges = grower.partitioner.divide_rows(&mut Part::of(rows), all, split);
    let filled = ranges.into_iter().filter(|range| !range.is_empty());
    let children: Vec<_> = filled.map(|range| grower.summarize(&rows[range])).collect();
    let after = children.iter().map(Stats::risk).sum::<f64>() / node.weight;
    FeatureTrace {
        feature: split.feature,
        condition: (!matches!(split.test, Test::Each(_))).then(|| Condition::of(split, Some(0))),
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
