//! Looks ahead: tries another split at a node, and judges it by the whole subtree that follows.

use super::{Searcher, cost, is_better, leaf_cost};
use crate::grow::Sample;
use crate::prune::size::Sizes;
use dtree_model::schema::FieldType;
use dtree_model::tree::{NodeId, Split, Stats, Test, Tree};

/// At the root a new tree seldom beats a refined one, so it gets one try.
const TRIES_BELOW_ROOT: usize = 2;
const RANDOM_THRESHOLDS: f64 = 0.3;
const OFFERED_LEAVES: usize = 4;
const SHORT_CHAIN: usize = 24;

impl Searcher<'_> {
    /// Improves each subtree in turn, from the top, and then how the leaves are shared among them.
    pub(super) fn sweep(
        &mut self,
        mut tree: Tree<Stats>,
        sample: &Sample,
        leaves: usize,
    ) -> Tree<Stats> {
        let mut pending = vec![(NodeId::ROOT, sample.clone(), 0, usize::MAX)];
        while let Some((id, sample, depth, mut last_height)) = pending.pop() {
            let own = tree.subtree(id);
            // Down a long chain, each node would only repeat the last one's search.
            let is_due = own.depth() <= SHORT_CHAIN || own.depth() <= last_height / 2;
            if own.leaves() > 1 && cost(&own) > 0.0 && is_due {
                last_height = own.depth();
                let tries = if depth == 0 { 1 } else { TRIES_BELOW_ROOT };
                let mut best = own;
                for _ in 0..tries {
                    let rival = self.regrow(&sample, best.leaves(), depth, false);
                    if is_better(&rival, &best) {
                        best = rival;
                    }
                }
                tree.graft(id, best);
            }
            match tree[id].split.clone() {
                Some(split) => {
                    for branch in 0..2 {
                        sample.rows.iter().for_each(|&row| {
                            self.marks[row as usize] =
                                split.branch(self.table.key(row, split.feature)) == Some(branch)
                        });
                        pending.push((
                            split.child(branch),
                            sample.filter(&self.marks),
                            depth + 1,
                            last_height,
                        ));
                    }
                }
                // Each leaf grows a little. The cut at the end keeps whichever leaves gain most.
                None => {
                    self.allow(OFFERED_LEAVES, depth);
                    let offer = self.grower.best_first(&mut { sample }.part(), None);
                    tree.graft(id, offer);
                }
            }
        }
        let cut = Sizes::up_to(leaves, &tree.tidy(), leaf_cost).cut(leaves);
        self.refit(cut, sample)
    }

    /// A tree of at most so many leaves for a node at this depth. It is grown too large, cut to
    /// size and refitted. Unless `is_greedy`, its first split is drawn from the promising ones.
    pub(super) fn regrow(
        &mut self,
        sample: &Sample,
        leaves: usize,
        depth: usize,
        is_greedy: bool,
    ) -> Tree<Stats> {
        self.allow(if leaves == 2 { 2 } else { leaves * 3 / 2 }, depth);
        let mut rows = sample.clone();
        let first = if is_greedy { None } else { self.draw_split(&mut rows) };
        let grown = self.grower.best_first(&mut rows.part(), first);
        let cut = Sizes::up_to(leaves, &grown, leaf_cost).cut(leaves);
        self.refit(cut, sample)
    }

    /// Favours the features that gain most. Now and then it moves the threshold to a random row's.
    fn draw_split(&mut self, sample: &mut Sample) -> Option<Split> {
        let (part, table) = (sample.part(), self.table);
        let node = self.grower.summarize(part.rows);
        let mut choices = self.grower.finder.choices(&part, 0..part.rows.len(), &node);
        choices.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        let luck = self.random.share();
        let mut split = choices.get((luck * luck * choices.len() as f64) as usize)?.split.clone();
        if let (Test::AtMost(threshold), FieldType::Number(ty)) =
            (&mut split.test, &table.schema.features[split.feature].ty)
            && self.random.share() < RANDOM_THRESHOLDS
        {
            let mut keys: Vec<_> =
                part.rows.iter().filter_map(|&row| table.key(row, split.feature)).collect();
            let place = self.random.below(keys.len());
            let (_, &mut low, higher) = keys.select_nth_unstable(place);
            if let Some(&high) = higher.iter().filter(|&&key| key > low).min() {
                *threshold = ty.midpoint(low, high);
            }
        }
        Some(split)
    }
}
