//! Finds a node's split: sets up its measure and limits, and shares its columns among threads.

use std::ops::Range;

use super::impurity::{Entropy, EntropyTable, Gini, Measure, Preference, ScaledGini, SquaredError};
use super::ranking::{Choice, Ranking};
use super::scan::{Lead, Proposal, Scan, Tallies, Unit};
use super::summary::scale_for;
use super::targets::NodeTargets;
use super::{LARGE_NODE_CELLS, Part, Prepared, Rules};
use crate::random::Random;
use crate::threads::map_with;
use dtree_data::Targets;
use dtree_model::schema::FieldType;
use dtree_model::tree::{NodeId, Outcome, Split, Stats, Test};
use dtree_options::Criterion;

/// How a node's scores relate to its impurity.
struct Scale {
    per_gain: f64,
    tolerance: f64,
    impurity: f64,
}

/// The rules, and the scratch space for finding splits by them.
pub(crate) struct Finder<'a> {
    pub data: &'a Prepared<'a>,
    pub rules: Rules,
    targets: NodeTargets,
    /// One for each thread that may search a large node's columns.
    tallies: Vec<Tallies>,
    /// The best split of each feature at the node last searched.
    proposals: Vec<Option<Proposal>>,
    /// Every feature. The first `tried` were searched at that node, in this order.
    features: Vec<usize>,
    tried: usize,
    random: Random,
}

impl<'a> Finder<'a> {
    pub(super) fn new(data: &'a Prepared, rules: &Rules, threads: usize) -> Self {
        let tallies = (0..threads).map(|_| Tallies::default()).collect();
        Self {
            data,
            rules: rules.clone(),
            targets: NodeTargets::default(),
            tallies,
            proposals: Vec::new(),
            features: (0..data.table.schema.features.len()).collect(),
            tried: data.table.schema.features.len(),
            random: Random(0),
        }
    }

    /// Starts the draws of features anew.
    pub(super) fn reseed(&mut self, seed: u64) {
        self.features.sort_unstable();
        self.random = Random(seed);
    }

    /// The split that the rules give a node that [`Rules::may_split`].
    pub(super) fn choose(
        &mut self,
        part: &Part,
        range: Range<usize>,
        node: &Stats,
    ) -> Option<Choice> {
        let by_merit = self.rules.criterion == Criterion::GainRatio || self.rules.quinlan;
        let is_plain = self.rules.min_leaf <= 1.0
            && self.rules.monotone.is_empty()
            && self.rules.max_features.is_none();
        if let (&[a, b], false) = (&part.rows[range.clone()], by_merit || !is_plain)
            && let Some(split) = self.between_two(a, b)
        {
            return (node.impurity >= self.rules.epsilon).then_some(Choice {
                split,
                gain: node.impurity,
                penalty: 0.0,
                left: 0,
            });
        }
        self.propose(part, range, node, by_merit);
        let (feature, merit) = if by_merit {
            self.ranking().best_by_merit()?
        } else {
            self.ranking().best_by_score()?
        };
        self.ranking().choice(feature).filter(|_| merit * (1.0 + 1e-12) >= self.rules.epsilon)
    }

    /// A third of a full tree's nodes hold two rows. Any split of those is perfect, so the first
    /// feature in which they differ wins. This takes the usual case, in which it holds two numbers.
    fn between_two(&self, a: u32, b: u32) -> Option<Split> {
        let table = self.data.table;
        let feature = (0..table.schema.features.len())
            .find(|&feature| table.key(a, feature) != table.key(b, feature))?;
        let FieldType::Number(ty) = table.schema.features[feature].ty else { return None };
        let (a, b) =
            ((table.key(a, feature)?, table.weight(a)), (table.key(b, feature)?, table.weight(b)));
        let (low, high) = if a.0 < b.0 { (a, b) } else { (b, a) };
        let test = Test::AtMost(ty.midpoint(low.0, high.0));
        Some(Split {
            feature,
            test,
            missing: usize::from(low.1 < high.1),
            first_child: NodeId::ROOT,
        })
    }

    /// The best split of every feature that has one.
    pub(crate) fn choices(
        &mut self,
        part: &Part,
        range: Range<usize>,
        node: &Stats,
    ) -> Vec<Choice> {
        self.propose(part, range, node, true);
        (0..self.proposals.len()).filter_map(|feature| self.ranking().choice(feature)).collect()
    }

    /// The split that best parts the rows of positive and negative `preference`, which is by row
    /// and at most `largest` in size. Also whether it is branch 1 that has the more positive ones.
    pub(crate) fn choose_by_preference(
        &mut self,
        part: &Part,
        range: Range<usize>,
        preference: &[f64],
        largest: f64,
    ) -> Option<(Split, bool)> {
        self.propose_by_preference(part, range.clone(), preference, largest);
        let split = self.ranking().choice(self.ranking().best_by_score()?.0)?.split;
        let column = &self.data.table.rows.columns[split.feature];
        let lean = |&row: &u32| {
            self.targets.residuals[row as usize]
                * if split.branch(column.get(row as usize)) == Some(0) { 1 } else { -1 }
        };
        let is_reversed = part.rows[range].iter().map(lean).sum::<i64>() < 0;
        Some((split, is_reversed))
    }

    fn ranking(&self) -> Ranking<'_> {
        Ranking {
            data: self.data,
            rules: &self.rules,
            targets: &self.targets,
            proposals: &self.proposals,
            features: &self.features[..self.tried],
        }
    }

    /// Fills `proposals`. Unless `every` one is wanted, those that cannot win may be missing.
    fn propose(&mut self, part: &Part, range: Range<usize>, node: &Stats, every: bool) {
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
        targets.set_classes(data, &part.rows[range.clone()], node, total);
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
    fn propose_by_preference(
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
        if let Some(mut wanted) = rules.max_features {
            // Features that do not vary here do not count, and the draw goes on until one offers a
            // split. The first drawn wins a tie, or the trees would all lean on the same columns.
            let (mut lead, mut has_offer) = (Lead::none(!every, false), false);
            self.tried = 0;
            while self.tried < self.features.len()
                && (wanted > 0 || !has_offer)
                && !lead.is_perfect(scan.node)
            {
                self.random.draw(&mut self.features, self.tried);
                let feature = self.features[self.tried];
                let (proposal, varies) =
                    scan.alone(feature, self.tried, &mut self.tallies[0], &mut lead);
                (has_offer, proposals[feature]) = (has_offer || proposal.is_some(), proposal);
                (wanted, self.tried) = (wanted.saturating_sub(varies.into()), self.tried + 1);
            }
        } else if !is_shared || self.tallies.len() == 1 {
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
