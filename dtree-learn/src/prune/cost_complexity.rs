//! Cost-complexity pruning (Breiman et al., 1984): the smallest subtree that minimises
//! Σ (Nₜ / N) · impurity(t) + α · leaves.
//!
//! As α rises, splits only ever disappear. So one number for each node, the α at which it
//! collapses, holds the whole weakest-link sequence.

use std::collections::BinaryHeap;

use dtree_model::tree::{NodeId, Stats, Tree};

/// Alphas this close are equal but for rounding.
const SAME: f64 = 1.0 + 1e-10;

/// By node: the least α at which it has no split. A leaf's is 0.
pub(crate) struct Collapses(pub Vec<f64>);

impl Collapses {
    /// Each node keeps the groups of splits below it that collapse together, the strongest on top.
    /// A group that would outlast its parent must go with it instead, so the parent absorbs it.
    pub(crate) fn of(tree: &Tree<Stats>) -> Self {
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
            let (mut decrease, mut leaves) = (tree.decrease(id) / total, split.branches() - 1);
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

/// Whether a split that collapses at `collapse` is still there at `alpha`.
pub(crate) fn survives(collapse: f64, alpha: f64) -> bool {
    collapse > alpha * SAME
}
