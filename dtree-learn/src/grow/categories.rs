//! The best split of a text feature. Missing values count as one more category.

use super::bins::Member;
use super::impurity::Measure;
use super::scan::{Cut, Proposal, Scan};
use crate::radix;
use dtree_options::SplitShape;

/// Up to this many categories, every subset can be tried.
const EXHAUSTIVE: usize = 10;
/// With more categories and classes, this many of the heaviest classes each give an order to try.
const ORDERS: usize = 8;
/// Fewer do, down to one, where they would pass over more cells than this.
const CELLS_FOR_ORDERS: usize = 100_000;

/// The best set of bins so far.
struct Best {
    bar: f64,
    score: f64,
    bins: Vec<usize>,
    left: i64,
}

impl<M: Measure> Scan<'_, M> {
    pub(super) fn categories(
        &self,
        member: &Member,
        cells: &[i64],
        filled: &[usize],
        left: &mut [i64],
        floor: f64,
    ) -> Option<Proposal> {
        let missing_bin = filled.last().copied().filter(|&bin| bin == member.missing_bin());
        let mut best = Best { bar: floor, score: 0.0, bins: Vec::new(), left: 0 };
        // For two classes or a mean, the best subset is a prefix of one order (Breiman et al., 1984).
        let one_order = left.len() == 2;
        match self.rules.shape {
            SplitShape::Multiway => return self.multiway(member, cells, filled, floor),
            SplitShape::OneVsRest => self.singles(cells, filled, missing_bin, left, &mut best),
            SplitShape::Subset
                if filled.len() <= EXHAUSTIVE
                    && (filled.len() <= 3
                        || !one_order
                        || self.min_side > 1 && self.rules.max_features.is_none()) =>
            {
                self.subsets(cells, filled, left, &mut best);
            }
            SplitShape::Subset if one_order => self.prefixes(cells, filled, 1, left, &mut best),
            SplitShape::Subset => {
                self.singles(cells, filled, missing_bin, left, &mut best);
                let orders = (CELLS_FOR_ORDERS / (filled.len() * left.len())).clamp(1, ORDERS);
                let mut channels: Vec<_> = (0..left.len()).collect();
                channels.sort_by_key(|&channel| std::cmp::Reverse(self.node.totals[channel]));
                channels
                    .into_iter()
                    .take(orders)
                    .for_each(|channel| self.prefixes(cells, filled, channel, left, &mut best));
                self.improve(cells, filled, orders - 1, left, &mut best);
            }
        }
        if best.bins.is_empty() {
            return None;
        }
        best.bins.sort_unstable();
        // The set is the lighter side, so that a category the node never saw joins the heavier.
        if self.rules.shape == SplitShape::Subset && 2 * best.left > self.node.weight {
            best.bins = filled
                .iter()
                .copied()
                .filter(|bin| best.bins.binary_search(bin).is_err())
                .collect();
            best.left = self.node.weight - best.left;
        }
        let missing = missing_bin.map(|bin| usize::from(!best.bins.contains(&bin)));
        let set = best.bins.iter().filter_map(|&bin| member.key(bin)).collect();
        Some(Proposal {
            score: best.score,
            cut: Cut::Among { set, missing },
            left: best.left,
            choices: 0,
        })
    }

    /// Takes the split if it is allowed and the best yet. The caller then sets its bins.
    #[inline(always)]
    fn leads(&self, ((above, below), left): ((f64, f64), i64), best: &mut Best) -> bool {
        let leads = above > best.bar * below && self.has_room(left, self.min_side);
        if leads {
            let score = above / below;
            (best.bar, best.score, best.left) = (score + self.node.tolerance, score, left);
        }
        leads
    }

    /// Each category against the rest, with missing values on either side.
    fn singles(
        &self,
        cells: &[i64],
        filled: &[usize],
        missing: Option<usize>,
        left: &mut [i64],
        best: &mut Best,
    ) {
        for &bin in filled {
            left.fill(0);
            if self.leads(self.shift(left, cells, bin, 1), best) {
                best.bins = vec![bin];
            }
            if let Some(missing) = missing.filter(|&missing| missing != bin)
                && self.leads(self.shift(left, cells, missing, 1), best)
            {
                best.bins = vec![bin, missing];
            }
        }
    }

    /// Every subset, in Gray code order, so that each differs from the last by one bin.
    fn subsets(&self, cells: &[i64], filled: &[usize], left: &mut [i64], best: &mut Best) {
        left.fill(0);
        let (mut step, mut chosen) = (1usize, 0);
        while step < 1 << (filled.len() - 1) {
            let (set, moved) = (step ^ step >> 1, step.trailing_zeros() as usize);
            if self.leads(
                self.shift(left, cells, filled[moved], if set >> moved & 1 == 1 { 1 } else { -1 }),
                best,
            ) {
                chosen = set;
            }
            step += 1;
        }
        if chosen != 0 {
            best.bins = (0..filled.len())
                .filter(|index| chosen >> index & 1 == 1)
                .map(|index| filled[index])
                .collect();
        }
    }

    fn bin_weight(&self, bin: &[i64]) -> i64 {
        match *bin {
            [weight, _] if M::RESIDUALS => weight,
            [a, b] => a + b,
            _ => bin.iter().sum(),
        }
    }

    /// Every prefix of the bins in order of one channel's share of their weight.
    fn prefixes(
        &self,
        cells: &[i64],
        filled: &[usize],
        channel: usize,
        left: &mut [i64],
        best: &mut Best,
    ) {
        let width = left.len();
        let (mut shares, mut order, mut place) = (vec![0; filled.len()], vec![0; filled.len()], 0);
        while place < filled.len() {
            let bin = &cells[filled[place] * width..(filled[place] + 1) * width];
            let share = dtree_runtime::key::f64(bin[channel] as f64 / self.bin_weight(bin) as f64);
            (shares.as_mut_slice()[place], order.as_mut_slice()[place]) =
                (share, share >> 32 << 32 | place as u64);
            place += 1;
        }
        radix::sort(&mut order, &mut Vec::new());
        radix::settle_ties(&mut order, |a, b| shares[a].cmp(&shares[b]));
        left.fill(0);
        let (order, mut index, mut length) = (order.as_slice(), 1, 0);
        while index < order.len() {
            if self
                .leads(self.shift(left, cells, filled[order[index - 1] as u32 as usize], 1), best)
            {
                length = index;
            }
            index += 1;
        }
        if length > 0 {
            best.bins = order[..length].iter().map(|&item| filled[item as u32 as usize]).collect();
        }
    }

    /// Moves single bins across the best split for as long as that helps.
    fn improve(
        &self,
        cells: &[i64],
        filled: &[usize],
        rounds: usize,
        left: &mut [i64],
        best: &mut Best,
    ) {
        if best.bins.is_empty() {
            return;
        }
        let mut is_left = vec![false; filled[filled.len() - 1] + 1];
        left.fill(0);
        for &bin in &best.bins {
            is_left[bin] = true;
            self.shift(left, cells, bin, 1);
        }
        for _ in 0..rounds {
            let before = best.score;
            for &bin in filled {
                let sign = if is_left[bin] { -1 } else { 1 };
                if self.leads(self.shift(left, cells, bin, sign), best) {
                    is_left[bin] ^= true;
                } else {
                    self.shift(left, cells, bin, -sign);
                }
            }
            if best.score == before {
                break;
            }
        }
        best.bins = filled.iter().copied().filter(|&bin| is_left[bin]).collect();
    }

    fn multiway(
        &self,
        member: &Member,
        cells: &[i64],
        filled: &[usize],
        floor: f64,
    ) -> Option<Proposal> {
        let width = self.node.totals.len();
        let (mut score, mut sizes) = (0.0, Vec::with_capacity(filled.len()));
        for &bin in filled {
            let bin = &cells[bin * width..][..width];
            let sum = if M::RESIDUALS {
                bin[1]
            } else {
                bin.iter().map(|&weight| self.measure.term(weight)).sum()
            };
            let weight = self.bin_weight(bin);
            score += self.measure.score(sum, weight);
            sizes.push(weight);
        }
        let large = sizes.iter().filter(|&&size| size >= self.min_side).count();
        (score > floor && large >= if self.rules.quinlan { 2 } else { sizes.len() }).then(|| {
            let categories = filled.iter().filter_map(|&bin| member.key(bin)).collect();
            Proposal { score, left: sizes[0], cut: Cut::Each { categories, sizes }, choices: 0 }
        })
    }
}
