//! The weights that the leaves of the older operators give to each class, checked against what ONNX
//! Runtime does with them.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::Operator;
use crate::foreign::{Read, Refusal};

/// A forest's shares are each rounded, so their sum may pass 1 by this much.
const ROUNDING: f64 = 1e-3;

/// A leaf's classes, each with its weight.
type Leaf = Vec<(i64, f64)>;

pub(super) struct Votes {
    /// Each tree's leaves, those without any vote too.
    trees: Vec<Vec<Leaf>>,
}

impl Votes {
    /// Of an operator whose lists are known to match.
    pub(super) fn of(operator: &Operator) -> Self {
        let ints = |name: &str| &operator.get(name).ints;
        let mut trees = BTreeMap::<_, BTreeMap<_, Leaf>>::new();
        let nodes = ints("nodes_treeids").iter().zip(ints("nodes_nodeids"));
        for ((tree, node), mode) in nodes.zip(&operator.get("nodes_modes").texts) {
            if mode == "LEAF" {
                trees.entry(tree).or_default().insert(node, Vec::new());
            }
        }

        let kind = operator.vote_prefix();
        let places = ints(&format!("{kind}_treeids")).iter().zip(ints(&format!("{kind}_nodeids")));
        let classes = ints(&format!("{kind}_ids")).iter().copied();
        let votes = classes.zip(operator.numbers(&format!("{kind}_weights")));
        for ((tree, node), vote) in places.zip(votes) {
            if let Some(leaf) = trees.get_mut(tree).and_then(|leaves| leaves.get_mut(node)) {
                leaf.push(vote);
            }
        }
        Self { trees: trees.into_values().map(|leaves| leaves.into_values().collect()).collect() }
    }

    fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.trees.iter().flatten()
    }

    pub(super) fn has_negative(&self) -> bool {
        self.leaves().flatten().any(|vote| vote.1 < 0.0)
    }

    /// Whether each leaf gives class 0 the opposite of what it gives class 1, as CatBoost's do. The
    /// votes for class 1 then say it all.
    pub(super) fn are_mirrored(&self) -> bool {
        let is_mirrored =
            |leaf: &Leaf| matches!(leaf[..], [(0, first), (1, second)] if first == -second);
        self.has_negative() && self.leaves().all(is_mirrored)
    }

    /// Refuses what ONNX Runtime would answer otherwise than a plain sum does. `width` is the number
    /// of scores.
    pub(super) fn check(&self, width: usize, has_base: bool) -> Read<()> {
        let unfit = |what| Err(Refusal::inexact(what, "import the library's own file instead"));
        if self.leaves().any(|leaf| classes_of(leaf).len() < leaf.len()) {
            return unfit("a leaf with two votes for one class");
        }
        let is_wide = |vote: &(i64, f64)| f64::from(vote.1 as f32) != vote.1;
        if self.has_mixed_tree() && self.leaves().flatten().any(is_wide) {
            return unfit("64-bit weights for several classes in one tree");
        }
        // It never answers a class that got no vote, though that class's score is 0.
        if width > 1 && !has_base && !self.votes_for_every_class(width) && !self.always_has_a_lead()
        {
            return unfit("classes without a vote in some leaves");
        }
        Ok(())
    }

    fn has_mixed_tree(&self) -> bool {
        self.trees.iter().any(|leaves| classes_of(leaves.iter().flatten()).len() > 1)
    }

    /// Whether each class has a tree whose leaves all vote for it.
    fn votes_for_every_class(&self, classes: usize) -> bool {
        let mut sure = BTreeSet::new();
        for leaves in &self.trees {
            let in_all = leaves.iter().map(classes_of).reduce(|all, own| &all & &own);
            sure.extend(in_all.unwrap_or_default());
        }
        sure.len() >= classes
    }

    /// Whether some class always scores above 0.
    fn always_has_a_lead(&self) -> bool {
        let leads = |leaf: &Leaf| leaf.iter().any(|vote| vote.1 > 0.0);
        !self.has_negative() && self.trees.iter().any(|leaves| leaves.iter().all(leads))
    }

    /// Whether every score, from its `base`, lies between 0 and 1 whatever the row.
    pub(super) fn are_probabilities(&self, base: &[f64]) -> bool {
        let mut highest: BTreeMap<i64, f64> = (0..).zip(base.iter().copied()).collect();
        for leaves in &self.trees {
            let mut in_tree = BTreeMap::new();
            for &(class, weight) in leaves.iter().flatten() {
                let most = in_tree.entry(class).or_insert(0.0);
                *most = weight.max(*most);
            }
            for (class, most) in in_tree {
                *highest.entry(class).or_default() += most;
            }
        }
        let is_never_negative = !self.has_negative() && base.iter().all(|&base| base >= 0.0);
        is_never_negative && highest.values().all(|&score| score <= 1.0 + ROUNDING)
    }
}

fn classes_of<'a>(votes: impl IntoIterator<Item = &'a (i64, f64)>) -> BTreeSet<i64> {
    votes.into_iter().map(|vote| vote.0).collect()
}
