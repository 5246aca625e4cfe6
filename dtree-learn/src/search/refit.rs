//! Refits each split with its two subtrees fixed (Carreira-Perpiñán and Tavallali, 2018).
//!
//! Each row then prefers the subtree in which it loses less, and the best split is the one that
//! grants the most preference. The grower's search finds it exactly.

use std::ops::Range;

use super::{BRIER_WEIGHT, Searcher, is_better};
use crate::grow::{Part, Sample};
use crate::prune::held_out::{predictions, row_loss};
use dtree_data::Targets;
use dtree_model::tree::{Node, NodeId, Split, Stats, Tree};

const MOST_PASSES: usize = 3;

/// What a row loses in each leaf, as the leaves stood when a pass began.
struct Losses {
    predictions: Vec<f64>,
    /// By node, and then by class.
    by_class: Vec<f64>,
}

impl Losses {
    fn of(tree: &Tree<Stats>, classes: usize) -> Self {
        let predictions = predictions(tree);
        let mut by_class = vec![0.0; classes * tree.nodes.len()];
        for ((node, losses), &predicted) in
            tree.nodes.iter().zip(by_class.chunks_mut(classes.max(1))).zip(&predictions)
        {
            let node = &node.value;
            let shares = node
                .classes()
                .iter()
                .map(|&(class, weight)| (class as usize, weight / node.weight));
            losses.fill(
                1.0 + BRIER_WEIGHT
                    * (1.0 + shares.clone().map(|(_, share)| share * share).sum::<f64>()),
            );
            shares.for_each(|(class, share)| losses[class] -= 2.0 * BRIER_WEIGHT * share);
            losses[predicted as usize] -= 1.0;
        }
        Self { predictions, by_class }
    }
}

impl Searcher<'_> {
    /// Passes over the tree until it stops improving. Every leaf of the result obeys `min_leaf`.
    pub(super) fn refit(&mut self, tree: Tree<Stats>, sample: &Sample) -> Tree<Stats> {
        let mut best = self.pass(tree, sample);
        for _ in 1..MOST_PASSES {
            let next = self.pass(best.clone(), sample);
            if !is_better(&next, &best) {
                break;
            }
            best = next;
        }
        best
    }

    fn pass(&mut self, mut tree: Tree<Stats>, sample: &Sample) -> Tree<Stats> {
        let mut losses = Losses::of(&tree, self.table.schema.classes.len());
        let mut sample = sample.clone();
        let mut part = sample.part();
        let mut pending = vec![(NodeId::ROOT, 0..part.rows.len())];
        while let Some((id, range)) = pending.pop() {
            let node = self.grower.summarize(&part.rows[range.clone()]);
            let old = tree[id].split.take().filter(|_| self.grower.finder.rules.may_split(&node));
            let split = old.and_then(|old| {
                self.best_split(&mut tree, &mut losses, &part, range.clone(), &old)
            });
            if let Some(split) = &split {
                let ranges = self.grower.partitioner.divide_rows(&mut part, range, split).to_vec();
                if (0..2).any(|branch| tree[split.child(branch)].split.is_some()) {
                    self.grower.partitioner.divide_columns(&mut part);
                }
                pending.extend((0..2).map(|branch| split.child(branch)).zip(ranges));
            }
            tree[id] = Node { value: node, split };
        }
        tree.tidy()
    }

    /// The best split for the children of the `old` one, which it swaps if that suits.
    fn best_split(
        &mut self,
        tree: &mut Tree<Stats>,
        losses: &mut Losses,
        part: &Part,
        range: Range<usize>,
        old: &Split,
    ) -> Option<Split> {
        let (table, classes) = (self.table, self.table.schema.classes.len());
        let rows = &part.rows[range.clone()];
        rows.iter().for_each(|&row| self.preferences[row as usize] = 0.0);
        for (branch, sign) in [(0, -1.0), (1, 1.0)] {
            let preferences = &mut self.preferences;
            self.grower.partitioner.descend(tree, old.child(branch), rows, |leaf, rows| {
                let by_class = &losses.by_class[leaf.0 * classes..][..classes];
                for &row in rows {
                    preferences[row as usize] += sign
                        * match &table.targets {
                            Targets::Classes { classes, .. } => {
                                by_class[classes[row as usize] as usize]
                            }
                            Targets::Values(_) => row_loss(table, row, losses.predictions[leaf.0]),
                        };
                }
            });
        }
        let largest = rows
            .iter()
            .map(|&row| self.preferences[row as usize].abs().to_bits())
            .max()
            .map_or(0.0, f64::from_bits);
        let (split, is_reversed) =
            self.grower.finder.choose_by_preference(part, range, &self.preferences, largest)?;
        if is_reversed {
            let [a, b] = [old.child(0).0, old.child(1).0];
            tree.nodes.swap(a, b);
            losses.predictions.swap(a, b);
            (0..classes)
                .for_each(|class| losses.by_class.swap(a * classes + class, b * classes + class));
        }
        Some(Split { first_child: old.first_child, ..split })
    }
}
