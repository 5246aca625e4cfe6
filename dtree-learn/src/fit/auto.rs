//! `algo = "auto"`: cross-validates several recipes on the same folds, and follows the best.

use super::{Fit, Fitter, Folds, Recipe};
use crate::Result;
use crate::grow::Sample;
use crate::prune::held_out::{predictions, row_loss};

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
    let (data, table) = (fitter.data, fitter.data.table);
    let folds = Folds::deal(data, &sample, recipes[0].folds, recipes[0].seed);
    let weight: f64 = sample.rows.iter().map(|&row| table.weight(row)).sum();
    let (mut fits, mut candidates) = (Vec::new(), Vec::new());
    for recipe in recipes {
        let fit = fitter.follow(sample.clone(), recipe)?;
        let losses = folds.run(data, &sample, fitter.crew, |sample, held_out| {
            let tree = fitter.alone().follow(sample, recipe)?.tree;
            let predictions = predictions(&tree);
            let loss = |&row: &u32| {
                table.weight(row)
                    * row_loss(
                        table,
                        row,
                        predictions[tree.route(|feature| table.key(row, feature)).0],
                    )
            };
            Ok(held_out.iter().map(loss).sum::<f64>())
        })?;
        let error = losses.iter().sum::<f64>() / weight;
        candidates.push(Candidate {
            recipe: recipe.to_string(),
            error,
            leaves: fit.tree.leaves(),
            chosen: false,
        });
        fits.push(fit);
    }
    let least = candidates.iter().map(|candidate| candidate.error).fold(f64::INFINITY, f64::min);
    let level = (0..candidates.len()).filter(|&index| candidates[index].error <= least * 1.02);
    let chosen = level.min_by_key(|&index| candidates[index].leaves).unwrap_or(0);
    candidates[chosen].chosen = true;
    Ok(Fit { candidates, ..fits.swap_remove(chosen) })
}
