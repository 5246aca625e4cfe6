//! Compares sizes of an ensemble on held-out rows.

use dtree_model::Metric;
use dtree_model::estimator::Estimator;

use super::{Budget, Size};
use crate::fit::Fitter;
use crate::grow::Sample;
use crate::holdout::Fold;
use crate::score::Outcomes;

pub(super) struct Trial<'a> {
    pub size: Size,
    /// Whether it has fewer rounds than would fit.
    pub is_stopped_early: bool,
    /// For each fold: its trees as they grew.
    grown: Vec<Estimator>,
    loss: f64,
    pub outcomes: Outcomes<'a>,
}

pub(super) struct Chooser<'a, 'b> {
    /// By fold. They differ only in their thresholds.
    pub budgets: &'b [Budget<'b>],
    /// The one whose bins are not coarsened.
    pub fitter: Fitter<'a>,
    pub folds: &'b [Fold],
    /// What each fold trains on.
    pub samples: &'b [Sample],
}

impl<'a> Chooser<'a, '_> {
    /// Doubles or halves the trees' leaves while that gains, and then halves the rounds.
    pub(super) fn best(&self, guess: Size) -> Option<Trial<'a>> {
        let recipe = self.budgets.first()?.recipe;
        let mut best = self.grown(guess);
        for factor in [0.5, 2.0] {
            // Larger trees are tried only if smaller ones did not gain.
            while !recipe.is_counted
                && (factor < 1.0 || best.size.leaves >= guess.leaves)
                && let Some(trial) = self.resized(best.size, factor)
                && trial.loss < best.loss
            {
                best = trial;
            }
        }
        while recipe.stops_early
            && best.size.rounds > 1
            && let trial =
                self.scored(Size { rounds: best.size.rounds / 2, ..best.size }, best.grown.clone())
            && trial.loss < best.loss
        {
            best = Trial { is_stopped_early: true, ..trial };
        }
        Some(best)
    }

    /// A trial of trees with so many times the leaves, and as many leaves in all.
    fn resized(&self, Size { leaves, rounds, .. }: Size, factor: f64) -> Option<Trial<'a>> {
        let next = self.budgets[0].leaves(leaves as f64 * factor);
        let size = self.budgets[0].size(next, rounds * leaves / next);
        (next < leaves || next > leaves && rounds > 1).then(|| self.grown(size))
    }

    /// The score of a trial's first trees, up to so many.
    pub(super) fn curve(&self, trial: &Trial<'a>, most: usize) -> Vec<(usize, f64)> {
        let score = |rounds| {
            self.scored(Size { rounds, ..trial.size }, trial.grown.clone())
                .outcomes
                .get(self.fitter.goal.metric)
        };
        let halves =
            std::iter::successors(Some(most), |&rounds| (rounds > 1).then_some(rounds / 2));
        Vec::from_iter(halves)
            .into_iter()
            .rev()
            .filter_map(|rounds| Some((rounds, score(rounds)?)))
            .collect()
    }

    fn in_folds<R: Send>(
        &self,
        first: usize,
        work: impl Fn(Budget, usize, &Sample) -> R + Sync,
    ) -> Vec<R> {
        let tasks = self.folds.len() - first;
        self.fitter.threads.map((first..self.folds.len()).collect(), |fold| {
            let budget = self.budgets[fold];
            let fitter = budget.fitter.shared_by(tasks);
            work(Budget { fitter, ..budget }, fold, &self.samples[fold])
        })
    }

    fn grown(&self, size: Size) -> Trial<'a> {
        let (size, first) = self.budgets[0].filled(&self.samples[0], size);
        let others = self.in_folds(1, |budget, _, sample| budget.grow(sample, size).0);
        self.scored(size, [first].into_iter().chain(others).collect())
    }

    fn scored(&self, size: Size, grown: Vec<Estimator>) -> Trial<'a> {
        let (table, goal) = (self.fitter.data.table, self.fitter.goal);
        let models = self
            .in_folds(0, |budget, fold, sample| budget.refitted(sample, &grown[fold], size.rounds));
        let all = models
            .iter()
            .zip(self.folds)
            .fold(Outcomes::new(table, goal.positive), |all, (model, fold)| {
                all.predicted(model, &fold.held_out)
            });
        // Accuracy on so few rows is too noisy to choose by.
        let usual = if table.schema.classes.is_empty() { Metric::Rmse } else { Metric::Brier };
        let metric = goal.given_metric.unwrap_or(usual);
        Trial {
            size,
            is_stopped_early: false,
            grown,
            loss: all.clone().choosing().loss(metric).unwrap_or(f64::INFINITY),
            outcomes: all,
        }
    }
}
