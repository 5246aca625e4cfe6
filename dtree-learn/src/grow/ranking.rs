//! Chooses among the features' proposals, or stops.

use super::impurity::impurity;
use super::scan::{Cut, Proposal};
use super::targets::NodeTargets;
use super::{Prepared, Rules};
use dtree_model::schema::FieldType;
use dtree_model::tree::{NodeId, Split, Test};
use dtree_options::Criterion;

/// A split that is not yet in a tree, and the impurity per row that it removes.
#[derive(Clone)]
pub(crate) struct Choice {
    pub split: Split,
    pub gain: f64,
    /// What C4.5 has taken from that gain.
    pub penalty: f64,
    /// The weight of the first branch, in the scans' units.
    pub(super) left: i64,
}

/// The proposals at one node, by feature.
pub(super) struct Ranking<'a> {
    pub data: &'a Prepared<'a>,
    pub rules: &'a Rules,
    pub targets: &'a NodeTargets,
    pub proposals: &'a [Option<Proposal>],
    /// Those that were tried. The earliest wins a tie.
    pub features: &'a [usize],
}

impl Ranking<'_> {
    fn proposed(&self) -> impl Iterator<Item = (usize, &Proposal)> + Clone {
        self.features
            .iter()
            .filter_map(|&feature| Some((feature, self.proposals[feature].as_ref()?)))
    }

    pub(super) fn best_by_score(&self) -> Option<(usize, f64)> {
        let (mut features, mut bar, mut best) = (self.features, f64::NEG_INFINITY, None);
        while let [feature, later @ ..] = features {
            if let Some(proposal) = &self.proposals[*feature]
                && proposal.score > bar
            {
                (bar, best) = (proposal.score + self.targets.tolerance, Some((*feature, proposal)));
            }
            features = later;
        }
        best.map(|(feature, proposal)| (feature, self.gain(proposal)))
    }

    /// For gain ratio and for C4.5, where the best score need not be the best split.
    pub(super) fn best_by_merit(&self) -> Option<(usize, f64)> {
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
    fn penalty(&self, proposal: &Proposal) -> f64 {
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

    pub(super) fn choice(&self, feature: usize) -> Option<Choice> {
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
            penalty: self.penalty(proposal),
            left: proposal.left,
        })
    }
}
