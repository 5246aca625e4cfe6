//! From an operator's parallel lists to trees. Side 0 is the branch that ONNX calls true.

use std::collections::BTreeMap;

use dtree_model::schema::NumberType;
use dtree_model::tree::Prediction;

use super::graph::Operator;
use crate::foreign::{Node, Question, Read, Refusal, Split};

const MODES: [&str; 7] = [
    "BRANCH_LEQ",
    "BRANCH_LT",
    "BRANCH_GTE",
    "BRANCH_GT",
    "BRANCH_EQ",
    "BRANCH_NEQ",
    "BRANCH_MEMBER",
];

/// The trees, and the score that each adds to, unless their leaves add to several.
type Trees = (Vec<Vec<Node>>, Option<Vec<usize>>);

pub(super) fn read(operator: &Operator) -> Read<Trees> {
    let trees = if operator.kind == "TreeEnsemble" {
        with_separate_leaves(operator)
    } else {
        with_keyed_nodes(operator)
    };
    trees.ok_or_else(|| Refusal::damaged("the lists of its nodes and leaves do not match"))
}

/// The lists that describe a split in every version of the operator.
struct Splits<'a> {
    width: NumberType,
    features: &'a [i64],
    thresholds: Vec<f64>,
    missing_is_true: &'a [i64],
}

impl<'a> Splits<'a> {
    fn of(operator: &'a Operator, thresholds: &str) -> Self {
        let [features, missing_is_true] = ["nodes_featureids", "nodes_missing_value_tracks_true"]
            .map(|name| operator.get(name).ints.as_slice());
        Self {
            width: operator.width,
            features,
            thresholds: operator.numbers(thresholds),
            missing_is_true,
        }
    }

    fn node(
        &self,
        index: usize,
        mode: &str,
        children: [usize; 2],
        members: &[f64],
    ) -> Option<Node> {
        let bound = *self.thresholds.get(index)?;
        let below = if self.width == NumberType::F32 {
            (bound as f32).next_down().into()
        } else {
            bound.next_down()
        };
        let (question, is_negated) = match mode {
            "BRANCH_LEQ" | "BRANCH_GT" => (Question::at_most(bound), mode == "BRANCH_GT"),
            "BRANCH_LT" | "BRANCH_GTE" => (Question::at_most(below), mode == "BRANCH_GTE"),
            "BRANCH_EQ" | "BRANCH_NEQ" => (Question::Among(vec![bound]), mode == "BRANCH_NEQ"),
            "BRANCH_MEMBER" => (Question::Among(members.into()), false),
            _ => return None,
        };
        let is_true =
            mode == "BRANCH_NEQ" || self.missing_is_true.get(index).is_some_and(|&flag| flag != 0);
        let children = if is_negated { [children[1], children[0]] } else { children };
        Some(Node::Split(Split {
            feature: *self.features.get(index)? as usize,
            question,
            missing: usize::from(is_true == is_negated),
            children,
        }))
    }
}

/// `TreeEnsembleClassifier` and `TreeEnsembleRegressor`: a node is known by its tree and its number.
fn with_keyed_nodes(operator: &Operator) -> Option<Trees> {
    let ints = |name: &str| &operator.get(name).ints;
    let kind = operator.vote_prefix();
    let (tree_ids, node_ids, modes) =
        (ints("nodes_treeids"), ints("nodes_nodeids"), &operator.get("nodes_modes").texts);
    let places: BTreeMap<_, _> = tree_ids.iter().zip(node_ids).zip(0..).collect();
    let [leaf_trees, leaf_nodes, classes] =
        ["treeids", "nodeids", "ids"].map(|list| ints(&format!("{kind}_{list}")));
    let mut votes = vec![Vec::new(); tree_ids.len()];
    for (index, weight) in operator.numbers(&format!("{kind}_weights")).into_iter().enumerate() {
        let place: usize = *places.get(&(leaf_trees.get(index)?, leaf_nodes.get(index)?))?;
        votes[place].push((u32::try_from(*classes.get(index)?).ok()?, weight));
    }
    let (mut ranges, mut start) = (Vec::new(), 0);
    for same in tree_ids.chunk_by(|a, b| a == b) {
        ranges.push(start..start + same.len());
        start += same.len();
    }
    let only_class = |range: &std::ops::Range<usize>| {
        let mut classes = votes[range.clone()].iter().flatten().map(|vote| vote.0 as usize);
        let first = classes.next().unwrap_or(0);
        classes.all(|class| class == first).then_some(first)
    };
    let scores: Option<Vec<_>> = ranges.iter().map(only_class).collect();
    let (splits, sides) = (
        Splits::of(operator, "nodes_values"),
        [ints("nodes_truenodeids"), ints("nodes_falsenodeids")],
    );
    let node = |index: usize, root: usize| match modes.get(index)?.as_str() {
        "LEAF" => Some(Node::Leaf(leaf(&votes[index], scores.is_some()), 1.0)),
        mode => {
            let child =
                |side: &[i64]| places.get(&(&tree_ids[index], side.get(index)?))?.checked_sub(root);
            splits.node(index, mode, [child(sides[0])?, child(sides[1])?], &[])
        }
    };
    let trees = ranges
        .iter()
        .map(|range| range.clone().map(|index| node(index, range.start)).collect())
        .collect::<Option<_>>()?;
    (places.len() == tree_ids.len()).then_some((trees, scores))
}

fn leaf(votes: &[(u32, f64)], is_amount: bool) -> Prediction {
    if is_amount {
        return Prediction::Amount(votes.iter().map(|vote| vote.1).sum::<f64>() + 0.0);
    }
    let mut shares: Vec<_> =
        votes.iter().map(|vote| (vote.0, vote.1 as f32)).filter(|share| share.1 != 0.0).collect();
    shares.sort_by_key(|share| share.0);
    Prediction::Shares(if shares.is_empty() { vec![(0, 0.0)] } else { shares })
}

/// `TreeEnsemble`: all the trees share one list of splits, and one of leaves.
fn with_separate_leaves(operator: &Operator) -> Option<Trees> {
    let (ints, splits) =
        (|name: &str| &operator.get(name).ints, Splits::of(operator, "nodes_splits"));
    let (modes, weights, members) = (
        operator.numbers("nodes_modes"),
        operator.numbers("leaf_weights"),
        operator.numbers("membership_values"),
    );
    let modes: Vec<_> =
        modes.into_iter().map(|mode| MODES.get(mode as usize).copied()).collect::<Option<_>>()?;
    let mut sets = members.split(|value| value.is_nan());
    let sets: Vec<_> = modes
        .iter()
        .map(|&mode| if mode == "BRANCH_MEMBER" { sets.next() } else { Some(&[][..]) })
        .collect::<Option<_>>()?;
    let sides = ["true", "false"]
        .map(|side| (ints(&format!("nodes_{side}nodeids")), ints(&format!("nodes_{side}leafs"))));
    let mut is_taken = vec![false; modes.len()];
    let tree = |&root: &i64| {
        // Each is a place in a list, and whether that is the list of leaves.
        let (mut found, mut nodes) = (vec![(root as usize, false)], Vec::new());
        while let Some(&(index, is_leaf)) = found.get(nodes.len()) {
            if is_leaf {
                nodes.push(Node::Leaf(Prediction::Amount(*weights.get(index)?), 1.0));
                continue;
            }
            (!std::mem::replace(is_taken.get_mut(index)?, true)).then_some(())?;
            nodes.push(splits.node(
                index,
                modes[index],
                [found.len(), found.len() + 1],
                sets[index],
            )?);
            for (children, are_leaves) in sides {
                found.push((*children.get(index)? as usize, *are_leaves.get(index)? != 0));
            }
        }
        Some(nodes)
    };
    let trees: Vec<_> = ints("tree_roots").iter().map(tree).collect::<Option<_>>()?;
    let scores = vec![0; trees.len()];
    Some((trees, Some(scores)))
}
