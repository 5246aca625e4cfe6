//! Many trees that answer together: a `forest`, or `boost`ing.

mod balance;
mod boost;
mod booster;
mod budget;
mod forest;
mod loss;
mod recipe;
mod votes;

use dtree_model::estimator::Estimator;
use dtree_model::{Metric, Result, ScoredOn};
use dtree_options::Algo;

pub(crate) use balance::reweighted;
pub(crate) use recipe::Recipe;

use crate::fit::Fitter;
use crate::grow::Sample;
use crate::holdout::Fold;
use crate::score::Outcomes;

/// A loss that rests on a few rows is noisy, so another recipe must bring it below this share.
const CLEAR_GAIN: f64 = 0.8;

/// How an ensemble's score moves as it gains trees.
#[derive(Clone, Debug, PartialEq)]
pub struct LearningCurve {
    /// A forest's trees, or the rounds of boosting.
    pub algo: Algo,
    /// What is measured.
    pub metric: Metric,
    /// Trees, or rounds of boosting, each with the score on the training rows. Empty for a forest, and
    /// under `max_bytes`.
    pub training: Vec<(usize, f64)>,
    /// The same on rows that the trees did not see.
    pub held_out: Vec<(usize, f64)>,
    /// Whether those are out-of-bag rows.
    pub is_out_of_bag: bool,
    /// The trees or rounds that the model has.
    pub chosen: usize,
}

impl LearningCurve {
    fn new(algo: Algo, metric: Metric) -> Self {
        Self {
            algo,
            metric,
            training: Vec::new(),
            held_out: Vec::new(),
            is_out_of_bag: false,
            chosen: 0,
        }
    }
}

pub(crate) struct Grown<'a> {
    pub estimator: Estimator,
    /// By tree: features, each with some loss that its splits removed.
    pub gains: Vec<Vec<(usize, f64)>>,
    pub curve: LearningCurve,
    pub held_out: Option<HeldOut<'a>>,
    /// Whether boosting reached `trees` before its held-out rows stopped gaining.
    pub is_still_gaining: bool,
}

/// What was predicted for rows that were held out along the way.
pub(crate) struct HeldOut<'a> {
    pub outcomes: Outcomes<'a>,
    pub scored_on: ScoredOn,
    /// The rows among them that were not fresh, ascending.
    stale: Vec<u32>,
}

impl<'a> HeldOut<'a> {
    fn new(outcomes: Outcomes<'a>, scored_on: ScoredOn, folds: &[Fold]) -> Self {
        let mut stale: Vec<_> = folds.iter().flat_map(|fold| &fold.stale).copied().collect();
        stale.sort_unstable();
        Self { outcomes, scored_on, stale }
    }

    /// The outcomes that may be reported, if there are any.
    pub(crate) fn fresh(&self) -> Option<Outcomes<'a>> {
        let fresh = self.outcomes.clone().only(|row| self.stale.binary_search(&row).is_err());
        (fresh.rows() > 0).then_some(fresh)
    }
}

/// The ensemble, and the recipe that was followed for it.
pub(crate) fn fit<'a>(
    fitter: Fitter<'a>,
    sample: &Sample,
    recipe: &Recipe,
) -> Result<(Grown<'a>, Recipe)> {
    if let Some(bytes) = recipe.max_bytes {
        return budget::within(fitter, sample, recipe, bytes);
    }
    let usual = grow(fitter, sample, recipe);
    if let Some(rules) = &recipe.rules_for_rare_rows
        && fitter.holdout.has_rare_rows(sample)
        && let Some(usual_loss) = usual.held_out_loss(fitter)
    {
        let recipe = Recipe { rules: rules.clone(), ..recipe.clone() };
        let fine = grow(fitter, sample, &recipe);
        if fine.held_out_loss(fitter).is_some_and(|loss| loss < CLEAR_GAIN * usual_loss) {
            return Ok((fine, recipe));
        }
    }
    Ok((usual, recipe.clone()))
}

fn grow<'a>(fitter: Fitter<'a>, sample: &Sample, recipe: &Recipe) -> Grown<'a> {
    match recipe.algo {
        Algo::Forest => forest::forest(fitter, sample, recipe),
        _ => boost::boost(fitter, sample, recipe),
    }
}

impl Grown<'_> {
    fn held_out_loss(&self, fitter: Fitter) -> Option<f64> {
        self.held_out.as_ref()?.outcomes.loss(fitter.goal.metric)
    }
}

/// The first so many of an ensemble's trees, or rounds of boosting.
pub(crate) fn truncated(estimator: &Estimator, rounds: usize) -> Estimator {
    let count = (rounds * trees_per_round(estimator)).min(estimator.trees.len());
    let mut ensemble = estimator.ensemble.clone();
    if let Some(ensemble) = &mut ensemble {
        ensemble.scores.truncate(count);
        ensemble.divisor_and_factor =
            ensemble.divisor_and_factor.map(|[_, factor]| [count as f64, factor]);
    }
    Estimator { trees: estimator.trees[..count].into(), ensemble, stats: None, ..*estimator }
}

pub(crate) fn trees_per_round(estimator: &Estimator) -> usize {
    estimator.ensemble.iter().flat_map(|ensemble| &ensemble.scores).max().map_or(1, |last| last + 1)
}

/// The numbers of trees at which a curve has a point: 1, 2, 3, 5, 7, 10, 15, 20, 30 and so on.
fn is_milestone(count: usize) -> bool {
    let unit = 10usize.pow(count.ilog10());
    (2 * count).is_multiple_of(unit) && [2, 3, 4, 6, 10, 14].contains(&(2 * count / unit))
}

/// An `f32` takes half the room, and is as exact as a leaf's value needs to be, if it can hold it.
fn narrowed(value: f64) -> f64 {
    if (value as f32).is_normal() { (value as f32).into() } else { value + 0.0 }
}
