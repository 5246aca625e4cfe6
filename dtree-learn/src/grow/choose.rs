//! Chooses among the features' proposals, or stops.

use std::ops::Range;

use super::impurity::impurity;
use super::scan::{Cut, Proposal};
use super::{Grower, Part};
use crate::Criterion;
use crate::schema::FieldType;
use crate::tree::{Node, NodeId, Split, Test};

/// A split that is not yet in a tree, and the impurity per row that it removes.
#[derive(Clone)]
pub(crate) struct Choice {
    pub split: Split,
    pub gain: f64,
}

impl Grower<'_> {
    pub(super) fn may_split(&self, node: &Node, depth: usize) -> bool {
        depth < self.rules.max_depth && self.is_splittable(node)
    }

    pub(crate) fn is_splittable(&self, node: &Node) -> bool {
        let rules = &self.rules;
        !node.is_pure()
            && node.impurity >= rules.min_impurity
            && (rules.min_split <= 2.0 || node.weight >= rules.min_split)
            && (rules.min_leaf <= 1.0 || node.weight >= 2.0 * rules.min_leaf)
    }

    /// The split that the rules give a node that [`Self::may_split`].
    pub(super) fn choose(
        &mut self,
        part: &Part,
        range: Range<usize>,
        node: &Node,
    ) -> Option<Choice> {
        let by_merit = self.rules.criterion == Criterion::GainRatio || self.rules.quinlan;
        if let (&[a, b], false) = (&part.rows[range.clone()], by_merit || self.rules.min_leaf > 1.0)
            && let Some(split) = self.between_two(a, b)
        {
            return (node.impurity >= self.rules.epsilon)
                .then_some(Choice { split, gain: node.impurity });
        }
        self.propose(part, range, node, by_merit);
        let (feature, merit) = if by_merit { self.best_by_merit()? } else { self.best_by_score()? };
        self.choice(feature).filter(|_| merit * (1.0 + 1e-12) >= self.rules.epsilon)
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
    pub(crate) fn choices(&mut self, part: &Part, range: Range<usize>, node: &Node) -> Vec<Choice> {
        self.propose(part, range, node, true);
        (0..self.proposals.len()).filter_map(|feature| self.choice(feature)).collect()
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
        let split = self.choice(self.best_by_score()?.0)?.split;
        let column = &self.data.table.rows.columns[split.feature];
        let lean = |&row: &u32| {
            self.targets.residuals[row as usize]
                * if split.branch(column.get(row as usize)) == Some(0) { 1 } else { -1 }
        };
        let is_reversed = part.rows[range].iter().map(lean).sum::<i64>() < 0;
        Some((split, is_reversed))
    }

    fn proposed(&self) -> impl Iterator<Item = (usize, &Proposal)> + Clone {
        self.proposals
            .iter()
            .enumerate()
            .filter_map(|(feature, proposal)| Some((feature, proposal.as_ref()?)))
    }

    fn best_by_score(&self) -> Option<(usize, f64)> {
        let (proposals, mut feature, mut bar, mut best) =
            (&*self.proposals, 0, f64::NEG_INFINITY, None);
        while feature < proposals.len() {
            if let Some(proposal) = &proposals[feature]
                && proposal.score > bar
            {
                (bar, best) = (proposal.score + self.targets.tolerance, Some((feature, proposal)));
            }
            feature += 1;
        }
        best.map(|(feature, proposal)| (feature, self.gain(proposal)))
    }

    /// For gain ratio and for C4.5, where the best score need not be the best split.
    fn best_by_merit(&self) -> Option<(usize, f64)> {
        let (quinlan, by_ratio) =
            (self.rules.quinlan, self.rules.criterion == Criterion::GainRatio);
        let open = self.proposed().filter(|(_, proposal)| {
            !quinlan || proposal.choices == 0 || self.gain(proposal) > 1e-6
        });
        let least_gain = if quinlan { self.average_gain(open.clone())? - 1e-3 } else { 0.0 };
        let margin = if quinlan { 1e-6 } else { 1e-12 };
        let merits = open.filter(|(_, proposal)| self.gain(proposal) >= least_gain).map(
            |(feature, proposal)| {
                (feature, if by_ratio { self.ratio(proposal) } else { self.gain(proposal) })
            },
        );
        merits
            .reduce(|best, next| if next.1 > best.1 + margin { next } else { best })
            .filter(|best| !quinlan || best.1 > margin)
    }

    /// C4.5 leaves features with very many categories out of the average, unless all are so.
    fn average_gain<'p>(&self, open: impl Iterator<Item = (usize, &'p Proposal)>) -> Option<f64> {
        let (features, rows) =
            (&self.data.table.schema.features, self.data.total as f64 * self.data.unit);
        let is_usual =
            |ty: &FieldType| ty.categories().is_none_or(|count| (count as f64) < 0.3 * rows);
        let all_count = !features.iter().any(|field| is_usual(&field.ty));
        let counted = open.filter(|(feature, _)| all_count || is_usual(&features[*feature].ty));
        let (sum, count) = counted.fold((0.0, 0.0), |(sum, count), (_, proposal)| {
            (sum + self.gain(proposal), count + 1.0)
        });
        (count > 0.0).then(|| sum / count)
    }

    fn gain(&self, proposal: &Proposal) -> f64 {
        let node = &self.targets;
        let rise = proposal.score - node.unsplit;
        (if rise > node.tolerance { rise / node.per_gain } else { 0.0 }) - self.penalty(proposal)
    }

    /// In C4.5 a threshold pays for the bits that it takes to name it among its rivals.
    pub(super) fn penalty(&self, proposal: &Proposal) -> f64 {
        if !self.rules.quinlan || proposal.choices < 2 {
            return 0.0;
        }
        libm::log2(proposal.choices as f64) / (self.targets.weight as f64 * self.data.unit)
    }

    fn ratio(&self, proposal: &Proposal) -> f64 {
        let total = self.targets.weight;
        let sizes = match &proposal.cut {
            Cut::Each { sizes, .. } => sizes.as_slice(),
            _ => &[proposal.left, total - proposal.left],
        };
        self.gain(proposal)
            / impurity(Criterion::Entropy, sizes.iter().map(|&size| size as f64), total as f64)
    }

    fn choice(&self, feature: usize) -> Option<Choice> {
        let proposal = self.proposals[feature].as_ref()?;
        let heavier = usize::from(2 * proposal.left < self.targets.weight);
        let (test, missing) = match (&proposal.cut, &self.data.table.schema.features[feature].ty) {
            (&Cut::Between { low, high, missing }, FieldType::Number(ty)) => {
                (Test::AtMost(ty.midpoint(low, high)), missing.unwrap_or(heavier))
            }
            (Cut::Between { .. }, _) => return None,
            (Cut::Among { set, missing }, _) => {
                (Test::Among(set.clone()), missing.unwrap_or(heavier))
            }
            (Cut::Each { categories, sizes }, _) => {
                let heaviest =
                    (0..sizes.len()).rev().max_by_key(|&branch| sizes[branch]).unwrap_or(0);
                (
                    Test::Each(categories.clone()),
                    if sizes.len() > categories.len() { categories.len() } else { heaviest },
                )
            }
        };
        Some(Choice {
            split: Split { feature, test, missing, first_child: NodeId::ROOT },
            gain: self.gain(proposal),
        })
    }
}
