//! Cost-complexity pruning (Breiman et al., 1984): the smallest subtree that minimises
//! Σ (Nₜ / N) · impurity(t) + α · leaves.
//!
//! As α rises, splits only ever disappear. So one number for each node, the α at which it
//! collapses, holds the whole weakest-link sequence.

use std::collections::BinaryHeap;

use dtree_model::tree::{Condition, NodeId, Stats, Tree};

/// Alphas this close are equal but for rounding.
const SAME: f64 = 1.0 + 1e-10;

/// By node: the least α at which it has no split. A leaf's is 0.
pub(crate) struct Collapses(pub Vec<f64>);

impl Collapses {
    /// Each node keeps the groups of splits below it that collapse together, the strongest on top.
    /// A group that would outlast its parent must go with it instead, so the parent absorbs it.
    pub(crate) fn of(tree: &Tree<Stats>) -> Self {
        Self::by(tree, |id| tree.decrease(id))
    }

    /// The same for any cost, given how much each split lowers it.
    pub(crate) fn by(tree: &Tree<Stats>, decrease: impl Fn(NodeId) -> f64) -> Self {
        let total = tree[NodeId::ROOT].value.weight;
        let mut alphas = vec![0.0; tree.nodes.len()];
        let mut decreases = vec![0.0; tree.nodes.len()];
        // The bits of a group's α, which sort as it does, the leaves that it adds, and its top node.
        let mut heaps = vec![BinaryHeap::<(u64, usize, usize)>::new(); tree.nodes.len()];
        for id in tree.ids().rev() {
            let Some(split) = &tree[id].split else { continue };
            let mut groups = BinaryHeap::new();
            for child in tree[id].children() {
                groups.append(&mut std::mem::take(&mut heaps[child.0]));
            }
            let (mut decrease, mut leaves) = (decrease(id) / total, split.branches() - 1);
            while let Some(&(alpha, more, top)) = groups.peek()
                && f64::from_bits(alpha) >= decrease / leaves as f64
            {
                (decrease, leaves) = (decrease + decreases[top], leaves + more);
                groups.pop();
            }
            (alphas[id.0], decreases[id.0]) = (decrease / leaves as f64, decrease);
            groups.push((alphas[id.0].to_bits(), leaves, id.0));
            heaps[id.0] = groups;
        }
        for id in tree.ids() {
            tree[id]
                .children()
                .for_each(|child| alphas[child.0] = alphas[child.0].min(alphas[id.0]));
        }
        Self(alphas)
    }

    pub(crate) fn prune(&self, tree: Tree<Stats>, alpha: f64) -> Tree<Stats> {
        tree.cut(|id| survives(self.0[id.0], alpha))
    }

    /// Each subtree of the sequence, from the largest: the least α that gives it, and its leaves.
    pub(crate) fn sequence(&self, tree: &Tree<Stats>) -> Vec<(f64, usize)> {
        let added = |id: NodeId| Some((self.0[id.0], tree[id].split.as_ref()?.branches() - 1));
        let mut splits: Vec<_> = tree.ids().filter_map(added).collect();
        splits.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut sequence, mut step) = (Vec::new(), (0.0, tree.leaves()));
        for (alpha, leaves) in splits {
            if survives(alpha, step.0) {
                sequence.push(step);
                step.0 = alpha;
            }
            step.1 -= leaves;
        }
        sequence.push(step);
        sequence
    }
}

/// One step of weakest-link pruning, which makes a node a leaf.
#[derive(Clone, Debug, PartialEq)]
pub struct WeakestLink {
    /// The conditions on the way to the node, from the root down.
    pub path: Vec<Condition>,
    /// C(t): the node's impurity as a leaf, times its share of the rows.
    pub as_leaf: f64,
    /// C(Tₜ): the same, summed over the leaves that it still has.
    pub as_subtree: f64,
    /// How many those are.
    pub leaves: usize,
    /// g(t) = (C(t) − C(Tₜ)) / (leaves − 1), which is the alpha of this step.
    pub alpha: f64,
    /// The leaves of the whole tree afterwards.
    pub leaves_left: usize,
}

/// Every step from the tree to its root, in order.
pub(crate) fn weakest_links(tree: &Tree<Stats>) -> Vec<WeakestLink> {
    let (collapses, total) = (Collapses::of(tree).0, tree[NodeId::ROOT].value.weight);
    let cost = |id: NodeId| tree[id].value.risk() / total;
    // By node: its parent, and the cost and the leaves of its subtree as pruned so far.
    let (mut parents, mut subtrees) =
        (vec![None; collapses.len()], vec![(0.0, 0); collapses.len()]);
    for id in tree.ids().rev() {
        tree[id].children().for_each(|child| parents[child.0] = Some(id));
        let below = tree[id]
            .children()
            .map(|child| subtrees[child.0])
            .reduce(|a, b| (a.0 + b.0, a.1 + b.1));
        subtrees[id.0] = below.unwrap_or((cost(id), 1));
    }
    let goes_alone = |id: &NodeId| {
        tree[*id].split.is_some()
            && parents[id.0]
                .is_none_or(|parent: NodeId| survives(collapses[parent.0], collapses[id.0]))
    };
    let mut links: Vec<_> = tree.ids().filter(goes_alone).collect();
    links.sort_by(|a, b| collapses[a.0].total_cmp(&collapses[b.0]));
    let step = |id: NodeId| {
        let ((as_subtree, leaves), mut path) = (subtrees[id.0], Vec::new());
        for at in std::iter::successors(Some(id), |at| parents[at.0]) {
            subtrees[at.0] =
                (subtrees[at.0].0 + cost(id) - as_subtree, subtrees[at.0].1 + 1 - leaves);
            let split = parents[at.0].and_then(|parent| tree[parent].split.as_ref());
            path.extend(split.map(|split| Condition::of(split, Some(at.0 - split.first_child.0))));
        }
        path.reverse();
        WeakestLink {
            path,
            as_leaf: cost(id),
            as_subtree,
            leaves,
            alpha: collapses[id.0],
            leaves_left: subtrees[0].1,
        }
    };
    links.into_iter().map(step).collect()
}

/// Whether a split that collapses at `collapse` is still there at `alpha`.
pub(crate) fn survives(collapse: f64, alpha: f64) -> bool {
    collapse > alpha * SAME
}
