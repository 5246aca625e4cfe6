//! Sets up the search at one node: its measure, its limits, and the threads that share its columns.

use std::ops::Range;

use super::impurity::{Entropy, EntropyTable, Gini, Measure, Preference, ScaledGini, SquaredError};
use super::scan::{Lead, Scan, Unit};
use super::summary::scale_for;
use super::{Grower, LARGE_NODE_CELLS, Part};
use crate::Criterion;
use crate::data::Targets;
use crate::parallel::map_with;
use crate::tree::{Node, Outcome};

/// How a node's scores relate to its impurity.
struct Scale {
    per_gain: f64,
    tolerance: f64,
    impurity: f64,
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
                    tolerance: 1e-12 * (node.impurity * scale) * (scale * weight),
                    impurity: node.impurity,
                },
            );
        }
        targets.set_classes(data, node, total);
        let scale = |per_gain, tolerance| Scale { per_gain, tolerance, impurity: node.impurity };
        let rounding = 4.0 * targets.totals.len() as f64;
        let noise = if self.rules.quinlan {
            1e-6
        } else if data.whole {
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
        } else if data.whole {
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
        let in_units = |rows: f64| {
            if rows <= 1.0 { 1 } else { (((rows - 1e-6) / data.unit) as i64).saturating_add(1) }
        };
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
        let mut lead = Lead::none(!every, is_shared);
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
