//! Scans a node's columns for each feature's best split.

use super::bins::{Group, Member};
use super::histogram::Histogram;
use super::impurity::Measure;
use super::presort::{CLASSES, Entry};
use super::targets::NodeTargets;
use super::{Prepared, Rules};
use dtree_model::schema::Key;

/// One feature's best split.
#[derive(Clone)]
pub(super) struct Proposal {
    pub score: f64,
    pub cut: Cut,
    /// The weight of the first branch.
    pub left: i64,
    /// How many thresholds were open to it, where C4.5 needs to know.
    pub choices: usize,
}

/// Where a split cuts. `missing` is the branch of missing values, if the node has any.
#[derive(Clone)]
pub(super) enum Cut {
    Between {
        low: Key,
        high: Key,
        missing: Option<usize>,
    },
    Among {
        set: Vec<Key>,
        missing: Option<usize>,
    },
    /// One size more than categories means a branch for missing values.
    Each {
        categories: Vec<Key>,
        sizes: Vec<i64>,
    },
}

/// One thread's counts.
#[derive(Default)]
pub(super) struct Tallies {
    histogram: Histogram,
    /// By channel: the total left of a cut between bins.
    left: Vec<i64>,
    /// By class: the weight left of a cut between entries, and in all.
    sides: Vec<[i64; 2]>,
}

/// One node's search.
pub(super) struct Scan<'a, M> {
    pub measure: M,
    pub data: &'a Prepared<'a>,
    pub rules: &'a Rules,
    pub node: &'a NodeTargets,
    /// The node's sum under the measure.
    pub sum: i64,
    /// The least weight of a side, for categories and for numbers.
    pub min_side: i64,
    pub min_numeric_side: i64,
}

/// The best proposal so far. Most features cannot beat it, and a scan that knows so branches less.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    score: f64,
    feature: usize,
    /// Whether proposals that cannot win may be left out.
    decides: bool,
    /// Whether the node is large, and so perhaps searched by several threads.
    is_shared: bool,
}

impl Lead {
    pub(super) fn none(decides: bool, is_shared: bool) -> Self {
        Self { score: f64::NEG_INFINITY, feature: 0, decides, is_shared }
    }

    /// No proposal yet, and none wanted that does not exceed this score.
    pub(super) fn above(score: f64) -> Self {
        Self { score, ..Self::none(true, false) }
    }

    /// A feature's proposal from a `scan`, which takes the score that is worth exceeding.
    #[inline(always)]
    pub(super) fn try_feature(
        &mut self,
        feature: usize,
        node: &NodeTargets,
        scan: impl FnOnce(f64) -> Option<Proposal>,
    ) -> Option<Proposal> {
        let floor = self.floor(feature, node.tolerance);
        let proposal = if floor < node.perfect { scan(floor) } else { None };
        self.note(feature, &proposal);
        proposal
    }

    /// Whether no later feature can beat it.
    #[inline(always)]
    pub(super) fn is_perfect(&self, node: &NodeTargets) -> bool {
        self.floor(usize::MAX, node.tolerance) >= node.perfect
    }

    fn floor(&self, feature: usize, tolerance: f64) -> f64 {
        match self.is_shared {
            // Threads meet the features in any order, so they keep well clear of every tie.
            true => self.score - 1000.0 * tolerance,
            false if feature > self.feature => self.score + tolerance,
            false => self.score - tolerance,
        }
    }

    fn note(&mut self, feature: usize, proposal: &Option<Proposal>) {
        if let Some(proposal) = proposal
            && self.decides
            && (proposal.score > self.score || !self.is_shared)
        {
            (self.score, self.feature) = (proposal.score, feature);
        }
    }
}

pub(super) enum Unit<'a> {
    Group(&'a Group),
    Sorted(usize, &'a [Entry]),
}

impl<M: Measure> Scan<'_, M> {
    /// The proposal of a feature that is kept apart, and whether it varies here. It is the `turn`-th tried.
    #[inline(always)]
    pub(super) fn alone(
        &self,
        feature: usize,
        turn: usize,
        Tallies { histogram, left, .. }: &mut Tallies,
        lead: &mut Lead,
    ) -> (Option<Proposal>, bool) {
        let codes = self.data.codes(feature, self.node.draws().len());
        histogram.count_alone(codes, self.node, M::RESIDUALS);
        left.resize(self.node.totals.len(), 0);
        let (cells, filled) = histogram.filled();
        let (proposal, varies) = (
            lead.try_feature(turn, self.node, |floor| {
                self.member(codes.member, cells, filled, left, floor)
            }),
            filled.len() > 1,
        );
        histogram.clear();
        (proposal, varies)
    }

    /// Hands over the proposal of each of a unit's features.
    pub(super) fn unit(
        &self,
        unit: Unit,
        rows: &[u32],
        tallies: &mut Tallies,
        lead: &mut Lead,
        found: &mut impl FnMut(usize, Option<Proposal>),
    ) {
        let Tallies { histogram, left, sides } = tallies;
        match unit {
            Unit::Sorted(feature, entries) => {
                sides.resize(if M::RESIDUALS { 0 } else { CLASSES }, [0; 2]);
                found(
                    feature,
                    lead.try_feature(feature, self.node, |floor| {
                        self.sorted(feature, entries, sides, floor)
                    }),
                );
            }
            Unit::Group(group) => {
                histogram.count(group, rows, self.data, self.node, M::RESIDUALS);
                left.resize(self.node.totals.len(), 0);
                let (cells, mut rest) = histogram.filled();
                for member in &group.members {
                    let mut count = 0;
                    while count < rest.len() && rest[count] <= member.missing_bin() {
                        count += 1;
                    }
                    let filled;
                    (filled, rest) = rest.split_at(count);
                    found(
                        member.feature,
                        lead.try_feature(member.feature, self.node, |floor| {
                            self.member(member, cells, filled, left, floor)
                        }),
                    );
                }
                histogram.clear();
            }
        }
    }

    /// The proposal of a feature that has been counted, from the bins that hold anything.
    #[inline(always)]
    pub(super) fn member(
        &self,
        member: &Member,
        cells: &[i64],
        filled: &[usize],
        left: &mut [i64],
        floor: f64,
    ) -> Option<Proposal> {
        match member.is_category {
            _ if filled.len() < 2 => None,
            true => self.categories(member, cells, filled, left, floor),
            false => self.counted(member, cells, filled, left, floor),
        }
    }

    /// Whether both sides of a split have at least so many rows.
    #[inline(always)]
    pub(super) fn has_room(&self, left: i64, least: i64) -> bool {
        self.measure.rows(left) >= least && self.measure.rows(self.node.weight - left) >= least
    }

    /// Whether a threshold keeps its feature's monotone constraint. `signal` gives the left side's
    /// residuals or its weight of a class, given that class's channel, and the class.
    #[inline(always)]
    pub(super) fn is_in_order(
        &self,
        feature: usize,
        left: i64,
        signal: impl FnOnce(usize, usize) -> i64,
    ) -> bool {
        if self.rules.monotone.is_empty() {
            return true;
        }
        let channel = if M::RESIDUALS { 1 } else { self.node.channels[self.rules.positive] };
        let signal = signal(channel, self.rules.positive);
        let rise = self.measure.mean(self.node.totals[channel] - signal, self.node.weight - left)
            - self.measure.mean(signal, left);
        rise * f64::from(self.rules.monotone[feature]) >= 0.0
    }

    /// Moves a bin to the `left` side, or with a `sign` of -1 back. Returns the score of that
    /// split, as a fraction, and the weight of its left side.
    #[inline(always)]
    pub(super) fn shift(
        &self,
        left: &mut [i64],
        cells: &[i64],
        bin: usize,
        sign: i64,
    ) -> ((f64, f64), i64) {
        let (totals, width) = (&*self.node.totals, left.len());
        let (mut weight, mut left_sum, mut right_sum) = (0, 0, 0);
        if M::RESIDUALS {
            left[0] += sign * cells[2 * bin];
            left[1] += sign * cells[2 * bin + 1];
            (weight, left_sum, right_sum) = (left[0], left[1], self.sum - left[1]);
        } else {
            let mut channel = 0;
            while channel < width {
                let class = left[channel] + sign * cells[bin * width + channel];
                left[channel] = class;
                weight += class;
                left_sum += self.measure.term(class);
                right_sum += self.measure.term(totals[channel] - class);
                channel += 1;
            }
        }
        (self.measure.fraction(left_sum, weight, right_sum, self.node.weight - weight), weight)
    }
}
