//! Trees that are grown without some rows, to choose alpha, the smoothing and the blur by.

use dtree_model::tree::{NodeId, Stats, Tree};
use dtree_model::{Metric, Result};
use dtree_options::Smoothing;

use super::alpha::{self, Curve, PruningStep};
use super::blur::{self, Blur};
use super::recipe::{Pruning, Recipe};
use super::sequence::{self, Trial};
use super::{Fit, Fitter, smoothing};
use crate::grow::{Sample, grow};
use crate::holdout::{self, Fold};
use crate::prune::cost_complexity::Collapses;

/// So many held-out rows settle the smoothing, and further folds would only cost time.
const ROWS_TO_SMOOTH_BY: usize = 1_500;

/// What unpruned trees did on rows that they were grown without.
pub(crate) struct Tried<'a> {
    /// One for each tree, if the loss adds up over the nodes.
    curves: Vec<Curve>,
    /// The trees: all, or with curves the first few.
    pub(super) trials: Vec<Trial<'a>>,
}

impl<'a> Fitter<'a> {
    /// An error rate or a squared error adds up over the nodes, so one pass scores every subtree.
    fn adds_up(self, recipe: &Recipe) -> bool {
        let is_raw = self.goal.monotone.is_empty()
            && self.goal.threshold.is_none()
            && self.shape(recipe, None).smoothing == 0.0;
        is_raw && matches!(self.goal.guide, Metric::Accuracy | Metric::RSquared | Metric::Rmse)
    }

    /// Tries one tree.
    pub(super) fn tried<'f>(self, trial: Trial<'f>, recipe: &Recipe) -> Tried<'f> {
        let curve = self.adds_up(recipe).then(|| Curve::of(&trial.tree, trial.table, trial.rows));
        Tried { curves: Vec::from_iter(curve), trials: vec![trial] }
    }

    /// Tries a tree in each fold.
    pub(crate) fn tried_in_folds<'f>(
        self,
        sample: &Sample,
        recipe: &Recipe,
        folds: &'f [Fold],
    ) -> Result<Tried<'f>>
    where
        'a: 'f,
    {
        let (data, threads) = (self.data, self.threads.shared_by(folds.len()));
        let kept = if self.adds_up(recipe) {
            holdout::enough(folds, ROWS_TO_SMOOTH_BY)
        } else {
            usize::MAX
        };
        let each = holdout::run(folds, data, sample, self.threads, |index, sample, rows| {
            let mut tried = self.tried(
                Trial { tree: grow(data, sample, &recipe.rules, threads), table: data.table, rows },
                recipe,
            );
            tried.trials.truncate(usize::from(index < kept));
            Ok((tried.curves, tried.trials))
        })?;
        let (curves, trials): (Vec<_>, Vec<_>) = each.into_iter().unzip();
        Ok(Tried {
            curves: curves.into_iter().flatten().collect(),
            trials: trials.into_iter().flatten().collect(),
        })
    }

    /// An unpruned tree's pruning sequence, as the tried ones score it.
    pub(crate) fn steps(
        self,
        tree: &Tree<Stats>,
        tried: &Tried,
        recipe: &Recipe,
    ) -> Vec<PruningStep> {
        let sequence = Collapses::of(tree).sequence(tree);
        let alphas = alpha::middles(&sequence);
        if self.adds_up(recipe) {
            let rows = match (recipe.pruning, self.validation) {
                (Pruning::Validated { .. }, Some(table)) => table.rows.len() as f64,
                _ => tree[NodeId::ROOT].value.weight,
            };
            return alpha::steps(&sequence, &alphas, &tried.curves, rows);
        }
        let fits =
            tree.nodes.len() * self.data.table.schema.classes.len() <= smoothing::MOST_SHARES;
        let found = best_smoothing(recipe, &tried.trials)
            .filter(|_| fits && self.goal.needs_probabilities());
        sequence::steps(&sequence, &alphas, &tried.trials, self.shape(recipe, found), self.threads)
    }

    /// Trees like the recipe's, each with its training rows and its held-out ones.
    fn trials<'f>(
        self,
        sample: &Sample,
        recipe: &Recipe,
        folds: &'f [Fold],
    ) -> Result<Vec<(Trial<'f>, Vec<u32>)>>
    where
        'a: 'f,
    {
        let folds = &folds[..holdout::enough(folds, ROWS_TO_SMOOTH_BY).min(self.holdout.folds())];
        let inner = self.shared_by(folds.len());
        holdout::run(folds, self.data, sample, self.threads, |_, sample, rows| {
            let training = sample.rows.clone();
            Ok((
                Trial {
                    tree: inner.pruned(sample, recipe, &[])?.tree,
                    table: self.data.table,
                    rows,
                },
                training,
            ))
        })
    }

    /// For a recipe whose pruning has held no rows out.
    pub(super) fn choose_smoothing(
        self,
        sample: &Sample,
        recipe: &Recipe,
        folds: &[Fold],
    ) -> Result<f64> {
        let trials = self.trials(sample, recipe, folds)?;
        Ok(smoothing::best(
            self.data.table,
            trials.iter().map(|(trial, _)| (&trial.tree, trial.rows)),
        )
        .0)
    }

    /// The smoothing that is best together with a blur, and the fit's tree under that blur.
    pub(super) fn choose_blur(
        self,
        sample: &Sample,
        fit: &Fit,
        folds: &[Fold],
    ) -> Result<(f64, Option<Tree<Stats>>)> {
        let (trials, blur) = (
            self.trials(sample, &fit.recipe.settled(fit.alpha, &fit.steps), folds)?,
            Blur::new(self.data.table, &sample.rows),
        );
        let scored = self.threads.map(blur::WIDTHS.into(), |width| {
            let trees: Vec<_> = trials
                .iter()
                .map(|(trial, training)| blur.tree(&trial.tree, training, width))
                .collect();
            (
                width,
                smoothing::best(
                    self.data.table,
                    trees.iter().zip(trials.iter().map(|(trial, _)| trial.rows)),
                ),
            )
        });
        let (width, (smoothing, _)) =
            scored.into_iter().min_by(|a, b| a.1.1.total_cmp(&b.1.1)).expect("there are widths");
        Ok((smoothing, (width > 0.0).then(|| blur.tree(&fit.tree, &sample.rows, width))))
    }
}

pub(super) fn best_smoothing(recipe: &Recipe, trials: &[Trial]) -> Option<f64> {
    let first = trials.first().filter(|_| recipe.smoothing == Smoothing::Cv)?;
    Some(smoothing::best(first.table, trials.iter().map(|trial| (&trial.tree, trial.rows))).0)
}
