//! The figures behind each split, for checking a calculation by hand.

use super::impurity::impurity;
use super::{Grower, Part, Prepared, Rules};
use dtree_data::Table;
use dtree_model::schema::{FieldType, distinct_keys};
use dtree_model::tree::{Condition, NodeId, Split, Stats, Test, Tree};
use dtree_options::Criterion;
use dtree_options::SplitShape;

/// What each feature offered at one node.
#[derive(Clone, Debug)]
pub struct NodeTrace {
    /// The node.
    pub node: NodeId,
    /// The best split of each feature that has one, in column order. With one-against-the-rest
    /// splits, a text feature has one for each of its values, and a number may have every cut.
    pub features: Vec<FeatureTrace>,
    /// Why it has no split, if it is a leaf.
    pub stop: Option<Stop>,
}

/// Why a node is a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// Its rows all have one target.
    Pure,
    /// The option of this name forbids a split.
    Rule(&'static str),
    /// No feature varies among its rows.
    NoDifference,
    /// No split gains enough.
    NoGain,
    /// It could be split, but pruning, the search or a budget says no.
    Cut,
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

/// Searches each node of the tree again, in preorder, and keeps every result. A number with at
/// most `most_cuts` thresholds at a node has all of them listed.
pub(crate) fn trace(
    table: &Table,
    tree: &Tree<Stats>,
    rules: &Rules,
    most_cuts: usize,
) -> Vec<NodeTrace> {
    let (data, mut sample) = Prepared::exact(table, 1);
    let (mut grower, mut part, depths) =
        (Grower::new(&data, rules, 1), sample.part(), tree.depths());
    let (mut traces, mut pending) = (Vec::new(), vec![(NodeId::ROOT, 0..part.rows.len())]);
    while let Some((id, range)) = pending.pop() {
        if tree[id].value.is_pure() || range.is_empty() {
            traces.push(NodeTrace { node: id, features: Vec::new(), stop: Some(Stop::Pure) });
            continue;
        }
        let mut rows = part.rows[range.clone()].to_vec();
        let (node, mut features) = (grower.summarize(&rows), Vec::new());
        for choice in grower.finder.choices(&part, range.clone(), &node) {
            let is_tested =
                tree[id].split.as_ref().is_some_and(|own| own.feature == choice.split.feature);
            for split in with_rivals(table, rules, &choice.split, &rows, most_cuts) {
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
        let varies = |feature: usize| {
            rows.iter().any(|&row| table.key(row, feature) != table.key(rows[0], feature))
        };
        let stop = tree[id].split.is_none().then(|| match () {
            () if !(0..table.schema.features.len()).any(varies) => Stop::NoDifference,
            () if depths[id.0] >= rules.max_depth => Stop::Rule("max_depth"),
            () if node.weight < rules.min_split => Stop::Rule("min_split"),
            () if node.impurity < rules.min_impurity => Stop::Rule("min_impurity"),
            () if !rules.may_split(&node) || features.is_empty() => {
                Stop::Rule(if rules.min_leaf > 1.0 { "min_leaf" } else { "monotone" })
            }
            () if grower.finder.choose(&part, range.clone(), &node).is_none() => Stop::NoGain,
            () => Stop::Cut,
        });
        traces.push(NodeTrace { node: id, features, stop });
        if let Some(split) = &tree[id].split {
            let ranges = grower.partitioner.divide_rows(&mut part, range, split).to_vec();
            grower.partitioner.divide_columns(&mut part);
            pending.extend(tree[id].children().rev().zip(ranges.into_iter().rev()));
        }
    }
    traces
}

/// A feature's best split, among its other thresholds, or its other values if it tests one
/// against the rest.
fn with_rivals(
    table: &Table,
    rules: &Rules,
    best: &Split,
    rows: &[u32],
    most_cuts: usize,
) -> Vec<Split> {
    let values = distinct_keys(rows.iter().filter_map(|&row| table.key(row, best.feature)));
    let tests = match (&best.test, &table.schema.features[best.feature].ty) {
        (Test::Among(set), _) if rules.shape == SplitShape::OneVsRest && set.len() == 1 => {
            values.into_iter().map(|value| Test::Among(vec![value])).collect()
        }
        (Test::AtMost(_), FieldType::Number(ty)) if values.len() - 1 <= most_cuts => {
            values.windows(2).map(|pair| Test::AtMost(ty.midpoint(pair[0], pair[1]))).collect()
        }
        _ => vec![best.test.clone()],
    };
    tests.into_iter().map(|test| Split { test, ..best.clone() }).collect()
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
    let ranges = grower.partitioner.divide_rows(&mut Part::of(rows), all, split).to_vec();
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
