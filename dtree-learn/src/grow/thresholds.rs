//! The best `x <= t` of a numeric feature, from its sorted entries or from its bins.
//!
//! With missing values there are two passes. The first sends them right, and ends with the test
//! for a missing value itself. The second sends them left.

use super::bins::Member;
use super::impurity::Measure;
use super::presort::{CLASSES, Entry, MISSING_RANK, RANK_SHIFT, ROW_BITS, ROW_MASK};
use super::scan::{Cut, Proposal, Scan};
use super::skip::{STRIDE, Side};
use dtree_model::schema::Key;

/// The best cut so far. It lies before the entry or bin at `position`.
#[derive(Clone, Copy)]
struct Best {
    /// What a later cut must exceed.
    bar: f64,
    score: f64,
    position: usize,
    left: i64,
}

impl Best {
    fn above(bar: f64) -> Self {
        Self { bar, score: f64::NEG_INFINITY, position: 0, left: 0 }
    }
}

impl<M: Measure> Scan<'_, M> {
    /// Runs the passes over `present` entries or bins. `gap` gives the keys on either side of the
    /// cut before one of them.
    #[inline]
    fn best_threshold(
        &self,
        present: usize,
        has_missing: bool,
        floor: f64,
        mut pass: impl FnMut(bool, f64) -> Best,
        gap: impl Fn(usize) -> (Key, Key),
    ) -> Option<Proposal> {
        let mut best = pass(false, floor);
        let mut missing = has_missing.then_some(1);
        if has_missing {
            let other = pass(true, floor.max(best.score - self.node.tolerance));
            if other.position > 0 && (other.score > best.bar || other.position < best.position) {
                (best, missing) = (other, Some(0));
            }
        }
        let (cut, left) = match best.position {
            0 => return None,
            at if at == present => {
                (Cut::Among { set: Vec::new(), missing: Some(0) }, self.node.weight - best.left)
            }
            at => {
                let (low, high) = gap(at);
                (Cut::Between { low, high, missing }, best.left)
            }
        };
        Some(Proposal { score: best.score, cut, left, choices: 0 })
    }

    #[inline(always)]
    fn admits(&self, left: i64) -> bool {
        self.has_room(left, self.min_numeric_side)
    }

    pub(super) fn sorted(
        &self,
        feature: usize,
        entries: &[Entry],
        sides: &mut [[i64; 2]],
        floor: f64,
    ) -> Option<Proposal> {
        let last_rank = entries[entries.len() - 1] >> RANK_SHIFT;
        if entries[0] >> RANK_SHIFT == last_rank {
            return None;
        }
        let has_missing = last_rank == MISSING_RANK;
        let present = if has_missing {
            entries.partition_point(|entry| entry >> RANK_SHIFT < MISSING_RANK)
        } else {
            entries.len()
        };
        let pass = |missing_left: bool, bar: f64| {
            let (first, walked) = if missing_left {
                (&entries[present..], present)
            } else {
                (&[][..], entries.len().min(present + 1))
            };
            self.walk(feature, first, &entries[..walked], sides, bar)
        };
        let key = |at: usize| {
            self.data.table.key((entries[at] & ROW_MASK) as u32, feature).unwrap_or_default()
        };
        let mut proposal =
            self.best_threshold(present, has_missing, floor, pass, |at| (key(at - 1), key(at)))?;
        if self.rules.quinlan {
            proposal.choices = self.count_choices(&entries[..present]);
        }
        Some(proposal)
    }

    /// Moves the `first` entries left, and then tries the cut after each of `entries` but the last.
    fn walk(
        &self,
        feature: usize,
        first: &[Entry],
        entries: &[Entry],
        sides: &mut [[i64; 2]],
        bar: f64,
    ) -> Best {
        let (measure, node, total) = (self.measure, self.node, self.node.weight);
        let (weights, residuals) = (&*self.data.weights, &*node.residuals);
        let weighted = !weights.is_empty();
        let sides = if M::RESIDUALS { sides } else { &mut sides[..CLASSES] };
        if !M::RESIDUALS {
            let (classes, totals, mut channel) = (&*node.classes, &*node.totals, 0);
            while channel < classes.len() {
                sides[classes[channel]] = [0, totals[channel]];
                channel += 1;
            }
        }
        let (mut left, mut left_sum, mut right_sum) = (0, 0, self.sum);
        macro_rules! move_left {
            ($entry:expr) => {
                let row = ($entry & ROW_MASK) as usize;
                let weight = if weighted { weights[row] } else { 1 };
                left += weight;
                if M::RESIDUALS {
                    left_sum += residuals[row];
                    right_sum = self.sum - left_sum;
                } else {
                    let side = &mut sides[($entry >> ROW_BITS) as usize % CLASSES];
                    left_sum += measure.rise(side[0], weight);
                    side[0] += weight;
                    right_sum -= measure.rise(side[1] - side[0], weight);
                }
            };
        }
        for entry in first {
            move_left!(*entry);
        }
        let (mut best, mut position) = (Best::above(bar), 1);
        while position < entries.len() {
            let end =
                if position + STRIDE < entries.len() { position + STRIDE } else { entries.len() };
            while position < end {
                let entry = entries[position - 1];
                move_left!(entry);
                let (above, below) = measure.fraction(left_sum, left, right_sum, total - left);
                if above > best.bar * below
                    && (entry ^ entries[position]) >> RANK_SHIFT != 0
                    && self.admits(left)
                    && (entries[position] >> RANK_SHIFT == MISSING_RANK
                        || self.is_in_order(feature, left, |_, class| {
                            if M::RESIDUALS { left_sum } else { sides[class][0] }
                        }))
                {
                    let score = above / below;
                    best = Best { bar: score + node.tolerance, score, position, left };
                }
                position += 1;
            }
            while !M::IS_FOR_WEIGHTS && !weighted && position + STRIDE < entries.len() {
                let ahead = &entries[position - 1..entries.len() - 1];
                let Some(moved) = self.skip(
                    ahead,
                    Side { sum: left_sum, other_sum: right_sum, weight: left },
                    sides,
                    best.bar,
                ) else {
                    break;
                };
                position += (moved.weight - left) as usize;
                (left_sum, right_sum, left) = (moved.sum, moved.other_sum, moved.weight);
            }
        }
        best
    }

    fn count_choices(&self, entries: &[Entry]) -> usize {
        let weights = &*self.data.weights;
        let (mut choices, mut left, mut position) = (0, 0, 1);
        while position < entries.len() {
            let entry = entries[position - 1];
            left += if weights.is_empty() { 1 } else { weights[(entry & ROW_MASK) as usize] };
            choices +=
                ((entry ^ entries[position]) >> RANK_SHIFT != 0 && self.admits(left)) as usize;
            position += 1;
        }
        choices
    }

    #[inline]
    pub(super) fn counted(
        &self,
        member: &Member,
        cells: &[i64],
        filled: &[usize],
        left: &mut [i64],
        floor: f64,
    ) -> Option<Proposal> {
        let has_missing = filled[filled.len() - 1] == member.missing_bin();
        let present = filled.len() - has_missing as usize;
        // Two channels stay in registers.
        let pass = |missing_left: bool, bar: f64| match M::RESIDUALS || left.len() == 2 {
            true => self.pass_bins(member, cells, filled, &mut [0; 2], missing_left, bar),
            false => {
                left.fill(0);
                self.pass_bins(member, cells, filled, left, missing_left, bar)
            }
        };
        let mut proposal = self.best_threshold(present, has_missing, floor, pass, |at| {
            member.gap(filled[at - 1], filled[at])
        })?;
        if self.rules.quinlan {
            left.fill(0);
            let cuts = filled[..present - 1].iter();
            proposal.choices =
                cuts.filter(|&&bin| self.admits(self.shift(left, cells, bin, 1).1)).count();
        }
        Some(proposal)
    }

    /// Tries the cut after each filled bin but the last.
    #[inline(always)]
    fn pass_bins(
        &self,
        member: &Member,
        cells: &[i64],
        mut filled: &[usize],
        left: &mut [i64],
        missing_left: bool,
        bar: f64,
    ) -> Best {
        if missing_left {
            self.shift(left, cells, member.missing_bin(), 1);
            filled = &filled[..filled.len() - 1];
        }
        let (mut best, mut position) = (Best::above(bar), 1);
        while position < filled.len() {
            let ((above, below), weight) = self.shift(left, cells, filled[position - 1], 1);
            if above > best.bar * below
                && self.admits(weight)
                && (self.is_in_order(member.feature, weight, |channel, _| {
                    if left.len() == 2 { [left[0], left[1]][channel] } else { left[channel] }
                }) || filled[position] == member.missing_bin())
            {
                let score = above / below;
                best = Best { bar: score + self.node.tolerance, score, position, left: weight };
            }
            position += 1;
        }
        best
    }
}
