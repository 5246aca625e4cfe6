//! Finds the best split of each feature at one node.

use std::ops::Range;

use super::bins::Group;
use super::histogram::Histogram;
use super::impurity::{Entropy, EntropyTable, Gini, Measure, Preference, ScaledGini, SquaredError};
use super::presort::{CLASSES, Entry};
use super::summary::scale_for;
use super::{Grower, LARGE_NODE_CELLS, Part, Prepared, Rules};
use crate::Criterion;
use crate::data::Targets;
use crate::parallel::map_with;
use crate::schema::Key;
use crate::tree::{Node, Outcome};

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

/// A node's targets as the scans read them. A *lane* is one number of a bin: the weight of one of
/// the node's classes, or else a weight and then a sum of residuals.
#[derive(Default)]
pub(super) struct NodeTargets {
    /// By class: its lane. Deep nodes hold few classes, so their bins are short.
    pub lanes: Vec<usize>,
    /// By lane: its class.
    pub classes: Vec<usize>,
    /// By row: its weighted distance from the node's mean, in fixed point.
    pub residuals: Vec<i64>,
    /// By lane: the node's total.
    pub totals: Vec<i64>,
    pub weight: i64,
    /// The score of not splitting, and how much of a score makes a gain of 1.
    pub unsplit: f64,
    pub per_gain: f64,
    /// The score of a split into pure children, which nothing beats.
    pub perfect: f64,
    /// Scores this close are equal but for rounding.
    pub tolerance: f64,
}

/// One thread's counts.
#[derive(Default)]
pub(super) struct Tallies {
    histogram: Histogram,
    /// By lane: the total left of a cut between bins.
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
struct Lead {
    score: f64,
    feature: usize,
    /// Whether proposals that cannot win may be left out.
    decides: bool,
    /// Whether the node is large, and so perhaps searched by several threads.
    is_shared: bool,
}

impl Lead {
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

/// How a node's scores relate to its impurity.
struct Scale {
    per_gain: f64,
    tolerance: f64,
    impurity: f64,
}

enum Unit<'a> {
    Group(&'a Group),
    Sorted(usize, &'a [Entry]),
}

impl Grower<'_> {
    /// Fills `proposals`. Unless `every` one is wanted, those that cannot win may be missing.
    pub(super) fn propose(&mut self, part: &Part, range: Range<usize>, node: &Node, every: bool) {
        let (data, targets) = (self.data, &mut self.targets);
        let total = (node.weight / data.unit) as i64;
        let weight = total as f64;
        if let (Outcome::Mean(mean), Targets::Values(values)) = (&node.outcome, &data.table.targets)
        {
            // The weighted distances add up to at most the weight times their root mean square.
            let scale = scale_for(weight * node.impurity.sqrt(), 60);
            targets
                .set_residuals(data, &part.rows[range.clone()], |row| (values[row] - mean) * scale);
            let per_gain = scale * (scale * weight);
            return self.run(
                SquaredError,
                part,
                range,
                every,
                Scale {
                    per_gain,
                    tolerance: 1e-12 * node.impurity * per_gain,
                    impurity: node.impurity,
                },
            );
        }
        targets.set_classes(data, node, total);
        let scale = |per_gain, tolerance| Scale { per_gain, tolerance, impurity: node.impurity };
        let rounding = 4.0 * targets.totals.len() as f64;
        let noise = if self.rules.quinlan {
            1e-6
        } else if data.unit == 1.0 {
            1e-14
        } else {
            1e-11
        };
        if self.rules.criterion != Criterion::Gini {
            let terms = data.entropy_terms();
            let entropy = Entropy::up_to(if terms.is_some() { data.total } else { total });
            let per_gain = entropy.0 * weight;
            let tolerance = rounding + per_gain * f64::max(noise, 1e-13);
            match terms {
                Some(terms) => {
                    self.run(EntropyTable(terms), part, range, every, scale(per_gain, tolerance))
                }
                None => self.run(entropy, part, range, every, scale(per_gain, tolerance)),
            }
        } else if data.unit == 1.0 {
            self.run(Gini, part, range, every, scale(weight, noise * weight));
        } else {
            let factor = scale_for(weight * weight, 62);
            self.run(
                ScaledGini(factor),
                part,
                range,
                every,
                scale(factor * weight, noise * factor * weight),
            );
        }
    }

    /// Fills `proposals` with splits that part the rows by the sign of their `preference`, which
    /// is at most `largest` in size. A gain is then in the preferences' own unit, per row.
    pub(super) fn propose_by_preference(
        &mut self,
        part: &Part,
        range: Range<usize>,
        preference: &[f64],
        largest: f64,
    ) {
        let scale = scale_for(self.data.total as f64 * largest, 60);
        self.targets
            .set_residuals(self.data, &part.rows[range.clone()], |row| preference[row] * scale);
        let per_gain = scale * self.targets.weight as f64;
        self.run(
            Preference,
            part,
            range,
            false,
            Scale { per_gain, tolerance: 1e-12 * largest * per_gain, impurity: f64::INFINITY },
        );
    }

    fn run<M: Measure>(
        &mut self,
        measure: M,
        part: &Part,
        range: Range<usize>,
        every: bool,
        Scale { per_gain, tolerance, impurity }: Scale,
    ) {
        let (data, rules, node) = (self.data, &self.rules, &mut self.targets);
        let sum = if M::RESIDUALS {
            node.totals[1]
        } else {
            node.totals.iter().map(|&weight| measure.term(weight)).sum()
        };
        (node.unsplit, node.per_gain, node.tolerance) =
            (measure.score(sum, node.weight), per_gain, tolerance);
        node.perfect = node.unsplit + impurity * per_gain;
        let in_units =
            |rows: f64| if rows <= 1.0 { 1 } else { ((rows - 1e-6) / data.unit) as i64 + 1 };
        // C4.5 wants a tenth of an average class on each side of a threshold, up to 25 rows.
        let tenth = if rules.quinlan {
            0.1 * node.weight as f64 * data.unit / data.table.schema.classes.len() as f64
        } else {
            0.0
        };
        let (min_side, min_numeric_side) =
            (in_units(rules.min_leaf), in_units(tenth.min(25.0).max(rules.min_leaf)));
        let scan = Scan { measure, data, rules, node, sum, min_side, min_numeric_side };
        let rows = &part.rows[range.clone()];
        let sorted = data
            .sorted
            .iter()
            .zip(&part.sorted)
            .map(|(&feature, entries)| Unit::Sorted(feature, &entries[range.clone()]));
        let units = data.groups.iter().map(Unit::Group).chain(sorted);
        let proposals = &mut self.proposals;
        proposals.resize(data.table.schema.features.len(), None);
        // Which way a node goes depends on its size alone, so threads cannot change a tie.
        let is_shared = rows.len() * proposals.len() >= LARGE_NODE_CELLS;
        let mut lead = Lead { score: f64::NEG_INFINITY, feature: 0, decides: !every, is_shared };
        if !is_shared || self.tallies.len() == 1 {
            for unit in units {
                scan.unit(unit, rows, &mut self.tallies[0], &mut lead, &mut |feature, proposal| {
                    proposals[feature] = proposal
                });
            }
        } else {
            let mut workers: Vec<_> =
                self.tallies.iter_mut().map(|tallies| (tallies, lead)).collect();
            let found = map_with(&mut workers, units.collect(), |(tallies, lead), unit| {
                let mut found = Vec::new();
                scan.unit(unit, rows, tallies, lead, &mut |feature, proposal| {
                    found.push((feature, proposal))
                });
                found
            });
            found
                .into_iter()
                .flatten()
                .for_each(|(feature, proposal)| proposals[feature] = proposal);
        }
    }
}

impl NodeTargets {
    fn set_classes(&mut self, data: &Prepared, node: &Node, weight: i64) {
        self.lanes.resize(data.table.schema.classes.len(), 0);
        self.classes.clear();
        self.totals.clear();
        for &(class, weight) in node.classes() {
            self.lanes[class as usize] = self.classes.len();
            self.classes.push(class as usize);
            self.totals.push((weight / data.unit) as i64);
        }
        self.weight = weight;
    }

    #[inline]
    fn set_residuals(&mut self, data: &Prepared, rows: &[u32], residual: impl Fn(usize) -> f64) {
        if self.residuals.is_empty() {
            self.residuals = vec![0; data.table.rows.len()];
        }
        let (residuals, weights) = (self.residuals.as_mut_slice(), data.weights.as_slice());
        let (mut total, mut sum, mut index) = (0, 0, 0);
        while index < rows.len() {
            let row = rows[index] as usize;
            let weight = if weights.is_empty() { 1 } else { weights[row] };
            residuals[row] = (residual(row) * weight as f64) as i64;
            (total, sum, index) = (total + weight, sum + residuals[row], index + 1);
        }
        self.totals.clear();
        self.totals.extend([total, sum]);
        self.weight = total;
    }
}

impl<M: Measure> Scan<'_, M> {
    fn unit(
        &self,
        unit: Unit,
        rows: &[u32],
        tallies: &mut Tallies,
        lead: &mut Lead,
        found: &mut impl FnMut(usize, Option<Proposal>),
    ) {
        let Tallies { histogram, left, sides } = tallies;
        let mut try_feature = |feature: usize, scan: &mut dyn FnMut(f64) -> Option<Proposal>| {
            let floor = lead.floor(feature, self.node.tolerance);
            let proposal = if floor < self.node.perfect { scan(floor) } else { None };
            lead.note(feature, &proposal);
            found(feature, proposal);
        };
        match unit {
            Unit::Sorted(feature, entries) => {
                sides.resize(if M::RESIDUALS { 0 } else { CLASSES }, [0; 2]);
                try_feature(feature, &mut |floor| self.sorted(feature, entries, sides, floor));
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
                    try_feature(member.feature, &mut |floor| match member.is_category {
                        _ if count < 2 => None,
                        true => self.categories(member, cells, filled, left, floor),
                        false => self.counted(member, cells, filled, left, floor),
                    });
                }
                histogram.clear();
            }
        }
    }

    /// Moves a bin to the `left` side, or with a `sign` of -1 back. Returns the score of that
    /// split and the weight of its left side.
    #[inline(always)]
    pub(super) fn shift(
        &self,
        left: &mut [i64],
        cells: &[i64],
        bin: usize,
        sign: i64,
    ) -> (f64, i64) {
        let (totals, width) = (&*self.node.totals, left.len());
        let (mut weight, mut left_sum, mut right_sum) = (0, 0, 0);
        if M::RESIDUALS {
            left[0] += sign * cells[2 * bin];
            left[1] += sign * cells[2 * bin + 1];
            (weight, left_sum, right_sum) = (left[0], left[1], self.sum - left[1]);
        } else {
            let mut lane = 0;
            while lane < width {
                let class = left[lane] + sign * cells[bin * width + lane];
                left[lane] = class;
                weight += class;
                left_sum += self.measure.term(class);
                right_sum += self.measure.term(totals[lane] - class);
                lane += 1;
            }
        }
        let (above, below) =
            self.measure.fraction(left_sum, weight, right_sum, self.node.weight - weight);
        (above / below, weight)
    }
}
