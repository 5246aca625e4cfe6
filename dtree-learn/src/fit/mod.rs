//! One tree, from rows to predictions: choose a recipe, grow, prune, search, smooth, fit the budget.

mod alpha;
mod auto;
mod blur;
mod budget;
mod fitter;
mod outcome;
mod recipe;
mod sequence;
mod shape;
mod smoothing;
mod trials;

use dtree_model::{Error, Result, limits, message};
use dtree_options::Smoothing;

pub use alpha::PruningStep;
pub(crate) use budget::within;
pub(crate) use fitter::Fitter;
pub use outcome::Candidate;
pub(crate) use outcome::{Choices, Fit};
pub(crate) use recipe::{Pruning, Recipe, rules};
pub(crate) use shape::Shape;

use crate::grow::Sample;

/// Follows the best of the recipes.
pub(crate) fn fit(fitter: Fitter, sample: Sample, recipes: &[Recipe]) -> Result<Fit> {
    let (table, first) = (fitter.data.table, &recipes[0]);
    let chooses_smoothing = first.smoothing == Smoothing::Cv && table.schema.classes.len() > 1;
    let folds = match recipes.len() > 1 || chooses_smoothing {
        true => fitter.holdout.to_prune(&sample),
        false => fitter.folds(&sample, first),
    };
    let to_smooth = chooses_smoothing.then(|| sample.clone());
    let mut fit = match recipes {
        [recipe] => fitter.follow(sample, recipe, &folds)?,
        _ => auto::choose(fitter, &sample, recipes, &folds)?,
    };
    if fit.tree.depth() > limits::DEPTH {
        let (most, fix) =
            (limits::DEPTH, message!("prune it, or set ", max_depth = limits::DEPTH, " or less"));
        return Err(Error::limit(message!(
            "the tree is deeper than the limit of {most} tests; ",
            fix
        )));
    }
    let has_room = fit.tree.nodes.len() * table.schema.classes.len() <= smoothing::MOST_SHARES;
    fit.smoothing = match (first.smoothing, to_smooth) {
        (Smoothing::Fixed(rows), _) if rows > 0.0 && !has_room => {
            let why = format!(
                "`smoothing` is limited to {} nodes times classes; set `max_leaves`, or remove it",
                smoothing::MOST_SHARES
            );
            return Err(Error::limit(why).blame("smoothing"));
        }
        (Smoothing::Fixed(rows), _) => Some(rows),
        // A budget in bytes has been met by the answers as they are.
        (_, Some(sample))
            if has_room && fitter.goal.needs_probabilities() && first.max_bytes.is_none() =>
        {
            let smoothing;
            (smoothing, fit.blurred) = fitter.choose_blur(&sample, &fit, &folds)?;
            Some(smoothing)
        }
        (_, Some(sample)) if has_room => Some(
            fit.smoothing
                .map_or_else(|| fitter.choose_smoothing(&sample, &fit.recipe, &folds), Ok)?,
        ),
        _ => None,
    };
    // Again, now that all that decides the answers is known.
    Ok(budget::fitted(fitter, fit))
}
