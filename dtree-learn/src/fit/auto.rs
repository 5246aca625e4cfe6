//! `algo = "auto"`: cross-validates several recipes on the same folds, and follows the best.

use dtree_model::Result;

use super::recipe::{Pruning, Recipe};
use super::trials::Tried;
use super::{Candidate, Fit, Fitter, alpha, budget};
use crate::grow::{Sample, grow};
use crate::holdout::{self, Fold};
use crate::score::Outcomes;

/// Errors within this factor of the least count as level with it.
const LEVEL: f64 = 1.01;

/// How far a recipe has been followed.
enum Work<'a> {
    Done(Box<Fit>),
    Tried(Tried<'a>),
    Nothing,
}

pub(super) fn choose(
    fitter: Fitter,
    sample: &Sample,
    recipes: &[Recipe],
    folds: &[Fold],
) -> Result<Fit> {
    // Where a few folds suffice, the trees of all the rows would be much of the work. Only the
    // winner's is grown, and the others' sizes are those in the first fold.
    let held_out: usize = folds.iter().map(|fold| fold.held_out.len()).sum();
    let is_large = held_out < sample.rows.len()
        && !fitter.data.table.is_structured()
        && (1..fitter.holdout.folds()).contains(&folds.len());
    let (mut works, mut candidates) = (Vec::new(), Vec::new());
    for recipe in recipes {
        let (error, leaves, work) = match recipe.pruning {
            _ if !is_large || recipe.effort.is_some() || recipe.max_bytes.is_some() => {
                let fit = fitter.follow(sample.clone(), recipe, folds)?;
                // Choosing alpha has cross-validated the tree already, on the same folds.
                let error = match fit.steps.iter().find(|step| step.leaves <= fit.tree.leaves()) {
                    Some(step) => step.error,
                    None => in_folds(fitter, sample, recipe, folds)?.0,
                };
                (error, fit.tree.leaves(), Work::Done(fit.into()))
            }
            Pruning::CrossValidated { one_se } => {
                let tried = fitter.tried_in_folds(sample, recipe, folds)?;
                let steps = fitter.steps(&tried.trials[0].tree, &tried, recipe);
                let step = steps[alpha::choose(&steps, one_se)];
                (step.error, step.leaves, Work::Tried(tried))
            }
            _ => {
                let (error, leaves) = in_folds(fitter, sample, recipe, folds)?;
                (error, leaves, Work::Nothing)
            }
        };
        candidates.push(Candidate { recipe: recipe.to_string(), error, leaves, chosen: false });
        works.push((recipe, work));
    }
    let least = candidates.iter().map(|candidate| candidate.error).fold(f64::INFINITY, f64::min);
    // A loss of probabilities moves smoothly, so its small differences are real.
    let limit = if fitter.goal.needs_probabilities() { least } else { least * LEVEL };
    let level = (0..candidates.len()).filter(|&index| candidates[index].error <= limit);
    let chosen = level
        .min_by_key(|&index| (candidates[index].leaves, candidates[index].error.to_bits()))
        .unwrap_or(0);
    let (recipe, work) = works.swap_remove(chosen);
    let fit = match work {
        Work::Done(fit) => *fit,
        Work::Tried(tried) => {
            let tree = grow(fitter.data, sample.clone(), &recipe.rules, fitter.threads);
            budget::fitted(fitter, fitter.pruned_as_tried(tree, tried, recipe))
        }
        Work::Nothing => fitter.follow(sample.clone(), recipe, folds)?,
    };
    (candidates[chosen].chosen, candidates[chosen].leaves) = (true, fit.tree.leaves());
    Ok(Fit { candidates, ..fit })
}

/// A recipe's cross-validated loss, and the leaves of its first fold's tree.
fn in_folds(
    fitter: Fitter,
    sample: &Sample,
    recipe: &Recipe,
    folds: &[Fold],
) -> Result<(f64, usize)> {
    let (table, goal) = (fitter.data.table, fitter.goal);
    let each = holdout::run(folds, fitter.data, sample, fitter.threads, |_, sample, held_out| {
        let inner = fitter.folds(&sample, recipe);
        let fit = fitter.shared_by(folds.len()).follow(sample, recipe, &inner)?;
        let estimator = fitter.shape(recipe, fit.smoothing).estimator(fit.tree, table);
        Ok((
            Outcomes::for_choosing(table, goal.positive).predicted(&estimator, held_out),
            estimator.leaves(),
        ))
    })?;
    let (leaves, outcomes) = (
        each.first().map_or(0, |first| first.1),
        each.into_iter().map(|fold| fold.0).reduce(Outcomes::joined),
    );
    Ok((outcomes.and_then(|all| all.loss(goal.guide)).unwrap_or(0.0), leaves))
}
