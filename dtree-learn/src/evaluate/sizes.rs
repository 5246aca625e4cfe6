//! The score against the size of the model, to pick a budget by.

use dtree_data::Table;
use dtree_model::estimator::Estimator;
use dtree_model::{Result, ScoredOn};
use dtree_options::{Options, Settings};

use super::{Evaluation, alike, size_of, validation};
use crate::ensemble::{trees_per_round, truncated};
use crate::folds::Folding;
use crate::grow::Sample;
use crate::learner::{Learner, with_learner};
use crate::score::Outcomes;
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
    let measure =
        |settings: &Settings, budgets: &(dyn Fn(&Estimator) -> Vec<(usize, Estimator)> + Sync)| {
            with_learner(table, validation.as_ref(), settings, progress, |learner, sample| {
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
    if let Some(first) = sizes.first_mut().filter(|_| validation.is_none()) {
        first
            .evaluation
            .diagnostics
            .extend(alike::diagnostics(table, table.with_copies().is_some()));
    }
    sizes
        .iter_mut()
        .for_each(|size| size.evaluation.diagnostics.retain(|each| widest.reports(each)));
    Ok(sizes)
}

/// Scores each of the estimators that `budgets` makes of a learned one.
fn at_budgets<'a>(
    learner: Learner<'a>,
    sample: Sample,
    settings: &Settings,
    budgets: &(dyn Fn(&Estimator) -> Vec<(usize, Estimator)> + Sync),
) -> Result<Vec<Size>> {
    let (own, positive) = (learner.fitter.data.table, learner.fitter.goal.positive);
    let measure = |learner: Learner, sample, table: &'a Table, rows: &[u32]| {
        let measure = |(budget, estimator): (usize, Estimator)| {
            let size = size_of(&estimator, &table.schema);
            (budget, Outcomes::new(table, positive).predicted(&estimator, rows), size)
        };
        Ok(budgets(&learner.learn(sample)?.estimator).into_iter().map(measure).collect::<Vec<_>>())
    };
    let (folds, table, scored_on) = match learner.fitter.validation {
        Some(table) => {
            let scored_on = if learner.is_guided_by_validation() {
                ScoredOn::Pruning
            } else {
                ScoredOn::Validation
            };
            (vec![measure(learner, sample, table, &table.all_rows())?], table, scored_on)
        }
        None => (
            learner.in_folds(Folding::sufficient, &sample, |learner, sample, rows| {
                measure(learner, sample, own, rows)
            })?,
            own,
            ScoredOn::CrossValidation,
        ),
    };
    // A fold that stopped early has its whole model at every larger budget.
    let size = |index: usize| {
        let each = || folds.iter().map(|fold| &fold[index.min(fold.len() - 1)]);
        let sizes: Vec<_> = each().map(|result| result.2).collect();
        let outcomes = each()
            .map(|result| result.1.clone())
            .reduce(Outcomes::joined)
            .expect("there is a fold");
        let evaluation =
            Evaluation::of(&outcomes, table, &settings.training, scored_on)?.sized(&sizes);
        Ok(Size { budget: each().map(|result| result.0).max().unwrap_or(0), evaluation })
    };
    (0..folds.iter().map(Vec::len).max().unwrap_or(0)).map(size).collect()
}
