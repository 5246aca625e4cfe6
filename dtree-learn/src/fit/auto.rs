//! `algo = "auto"`: cross-validates several recipes on the same folds, and follows the best.

use super::{Fit, Fitter, Folds, Recipe};
use crate::grow::Sample;
use crate::prune::held_out::savings;
use dtree_model::Result;

/// A recipe that `algo = "auto"` tried.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// The recipe in words.
    pub recipe: String,
    /// Its cross-validated share of wrong classes, or mean squared error.
    pub error: f64,
    /// The leaves of its tree.
    pub leaves: usize,
    /// Whether the model follows it.
    pub chosen: bool,
}

pub(super) fn choose(fitter: Fitter, sample: Sample, recipes: &[Recipe]) -> Result<Fit> {
    let (mut fits, mut candidates) = (Vec::new(), Vec::new());
    for recipe in recipes {
        let fit = fitter.follow(sample.clone(), recipe)?;
        // Choosing alpha has cross-validated the tree already, on the same folds.
        let error = match fit.steps.iter().find(|step| step.leaves <= fit.tree.leaves()) {
            Some(step) => step.error,
            None => error(fitter, &sample, recipe)?,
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
    let level = (0..candidates.len()).filter(|&index| candidates[index].error <= least * LEVEL);
    let chosen = level.min_by_key(|&index| candidates[index].leaves).unwrap_or(0);
    candidates[chosen].chosen = true;
    Ok(Fit { candidates, ..fits.swap_remove(chosen) })
}

/// Errors within this factor of the least count as level with it.
const LEVEL: f64 = 1.01;

fn error(fitter: Fitter, sample: &Sample, recipe: &Recipe) -> Result<f64> {
    let (table, folds) = (fitter.data.table, Folds::for_choosing(fitter.data, sample, recipe));
    let losses = folds.run(fitter.data, sample, fitter.threads, |sample, held_out| {
        let tree = fitter.alone().follow(sample, recipe)?.tree;
        let (savings, as_leaf) = savings(&tree, table, held_out);
        Ok(savings.iter().fold(as_leaf.sum, |loss, saving| loss - saving.sum))
    })?;
    let weight: f64 = folds.0.iter().flatten().map(|&row| table.weight(row)).sum();
    Ok((losses.iter().sum::<f64>() / weight).max(0.0))
}
