//! `algo = "auto"`: cross-validates several recipes on the same folds, and follows the best.

use dtree_model::Result;

use super::fitter::{Candidate, Fit, Fitter};
use super::recipe::Recipe;
use crate::folds::{self, Fold};
use crate::grow::Sample;
use crate::score::Outcomes;

/// Errors within this factor of the least count as level with it.
const LEVEL: f64 = 1.01;

pub(super) fn choose(
    fitter: Fitter,
    sample: &Sample,
    recipes: &[Recipe],
    folds: &[Fold],
) -> Result<Fit> {
    let (mut fits, mut candidates) = (Vec::new(), Vec::new());
    for recipe in recipes {
        let fit = fitter.follow(sample.clone(), recipe, folds)?;
        // Choosing alpha has cross-validated the tree already, on the same folds.
        let error = match fit.steps.iter().find(|step| step.leaves <= fit.tree.leaves()) {
            Some(step) => step.error,
            None => error(fitter, sample, recipe, folds)?,
        };
        candidates.push(Candidate {
            recipe: recipe.to_string(),
            error,
            leaves: fit.tree.leaves(),
            chosen: false,
        });
        fits.push(fit);
    }
    let least = candidates.iter().map(|candidate| candidate.error).fold(f64::INFINITY, f64::min);
    // A loss of probabilities moves smoothly, so its small differences are real.
    let limit = if fitter.goal.needs_probabilities() { least } else { least * LEVEL };
    let level = (0..candidates.len()).filter(|&index| candidates[index].error <= limit);
    let chosen = level
        .min_by_key(|&index| (candidates[index].leaves, candidates[index].error.to_bits()))
        .unwrap_or(0);
    candidates[chosen].chosen = true;
    Ok(Fit { candidates, ..fits.swap_remove(chosen) })
}

fn error(fitter: Fitter, sample: &Sample, recipe: &Recipe, folds: &[Fold]) -> Result<f64> {
    let (table, goal) = (fitter.data.table, fitter.goal);
    let each = folds::run(folds, fitter.data, sample, fitter.threads, |_, sample, held_out| {
        let inner = fitter.folds(&sample, recipe);
        let fit = fitter.alone().follow(sample, recipe, &inner)?;
        let estimator = fitter.shape(recipe, fit.smoothing).estimator(fit.tree, table);
        Ok(Outcomes::for_choosing(table, goal.positive).predicted(&estimator, held_out))
    })?;
    Ok(each
        .into_iter()
        .reduce(Outcomes::joined)
        .and_then(|all| all.loss(goal.guide))
        .unwrap_or(0.0))
}
