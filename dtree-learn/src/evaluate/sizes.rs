//! The score against the size of the model, to pick a budget by.

use dtree_data::Table;
use dtree_model::Result;
use dtree_model::estimator::Estimator;
use dtree_options::{Options, Settings};

use super::fresh::{self, Measured};
use super::{Evaluation, Scored, validation};
use crate::ensemble::{trees_per_round, truncated};
use crate::grow::Sample;
use crate::learner::{Job, Learner, with_learner};
use crate::threads::Progress;

const MOST_LEAVES: usize = 1024;
const MOST_LEAVES_OPTIMISED: usize = 64;

/// How a recipe did under one budget.
#[derive(Clone, Debug)]
pub struct Size {
    /// The `max_leaves` of a single tree, or the `trees` of an ensemble.
    pub budget: usize,
    /// Its scores and its size.
    pub evaluation: Evaluation,
}

/// 1, 2, 4 and so on from `least`, and last `most`.
fn doubling(least: usize, most: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(least.min(most)), move |&budget| {
        (budget < most).then(|| most.min(2 * budget))
    })
}

/// Scores a recipe at budgets that double: on the `validation` file, or else by cross-validation.
pub fn sizes(table: &Table, options: &Options, progress: Option<&Progress>) -> Result<Vec<Size>> {
    let most = if options.has("optimize") { MOST_LEAVES_OPTIMISED } else { MOST_LEAVES };
    let widest = options.clone().or(&Options::new().max_leaves(most)).check()?;
    let validation = validation(table, &widest.training)?;
    let job = if validation.is_some() { Job::Training } else { Job::CrossValidation };
    let measure =
        |settings: &Settings, budgets: &(dyn Fn(&Estimator) -> Vec<(usize, Estimator)> + Sync)| {
            with_learner(table, validation.as_ref(), settings, job, progress, |learner, sample| {
                at_budgets(learner, sample, settings, budgets)
            })
        };
    let mut sizes = Vec::new();
    if widest.training.is_ensemble() {
        // An ensemble's first trees are the smaller ensemble, so one training serves every budget.
        sizes = measure(&options.check()?, &|whole| {
            let rounds = whole.trees.len() / trees_per_round(whole);
            doubling(1, rounds).map(|budget| (budget, truncated(whole, budget))).collect()
        })?;
    } else {
        let at = |leaves: usize| {
            let settings = options.clone().without("max_leaves").max_leaves(leaves).check()?;
            measure(&settings, &|whole| vec![(leaves, whole.clone())])
                .map(|mut sizes| sizes.remove(0))
        };
        let largest = at(widest.training.max_leaves.unwrap_or(most))?;
        // A curve can lie flat and then rise, so only the largest budget's score says that it is done.
        let loss = |size: &Size| {
            size.evaluation.score.value
                * if size.evaluation.score.metric.is_loss() { 1.0 } else { -1.0 }
        };
        for leaves in doubling(2, largest.budget) {
            let size = if leaves == largest.budget { largest.clone() } else { at(leaves)? };
            let is_done =
                leaves as f64 >= largest.evaluation.leaves && loss(&size) <= loss(&largest);
            sizes.push(size);
            if is_done {
                break;
            }
        }
    }
    Ok(sizes)
}

/// Scores each of the estimators that `budgets` makes of a learned one.
fn at_budgets(
    learner: Learner,
    sample: Sample,
    settings: &Settings,
    budgets: &(dyn Fn(&Estimator) -> Vec<(usize, Estimator)> + Sync),
) -> Result<Vec<Size>> {
    let training = &settings.training;
    let positive = learner.fitter.goal.positive;
    let measure = |whole: Estimator, table, rows: &[u32]| {
        let scored = |(budget, estimator)| (budget, Scored::of(&estimator, table, rows, positive));
        Vec::from_iter(budgets(&whole).into_iter().map(scored))
    };
    let Measured { each: models, table, scored_on } = match learner.fitter.validation {
        Some(table) => fresh::on_validation(learner, sample, table, training.has_gates(), measure)?,
        None => {
            let folds = learner.fitter.holdout.to_compare(&sample)?;
            fresh::in_folds(learner, &sample, &folds, measure)?
        }
    };

    let mut sizes = Vec::new();
    for index in 0..models.iter().map(Vec::len).max().unwrap_or(0) {
        // A model that stopped early is whole at every larger budget.
        let at_index = models.iter().map(|model| model[index.min(model.len() - 1)].clone());
        let (budgets, each): (Vec<_>, Vec<_>) = at_index.unzip();
        let evaluation = Evaluation::pooled(each, table, training, scored_on)?;
        sizes.push(Size {
            budget: budgets.into_iter().max().unwrap_or(0),
            evaluation: evaluation.noting(learner).reported(settings),
        });
    }
    Ok(sizes)
}
