//! The most accurate ensemble whose table fits `max_bytes`.
//!
//! A first ensemble shows which `thresholds` are worth sharing, and later ones split only there.
//! Each is grown until the budget is full, and its `leaves` are fitted again as small integers.
//! Held-out rows `choose` the size of the trees, and whether fewer would do better.

mod choose;
mod leaves;
mod thresholds;

use dtree_model::estimator::Estimator;
use dtree_model::{Error, Result, ScoredOn, lower};
use dtree_options::Algo;

use choose::Chooser;

use super::{Grown, HeldOut, LearningCurve, Recipe, trees_per_round, truncated};
use crate::fit::Fitter;
use crate::grow::{Prepared, Rules, Sample};

/// About what a leaf and its test take, before any tree is there to measure.
const BITS_A_LEAF: usize = 20;
const MOST_ROUNDS: usize = 300;
/// A trial needs no more rows than so many for each leaf that the budget holds, and for each class.
const ROWS_A_LEAF: usize = 50;
const ROWS_A_CLASS: usize = 1_000;
const LEAST_TRIAL_ROWS: usize = 20_000;
/// A model that fills this much of the budget is not grown again.
const FULL: f64 = 0.93;
const MOST_REGROWTHS: usize = 3;

/// The leaves of each tree, and the trees or rounds.
#[derive(Clone, Copy, PartialEq)]
struct Size {
    leaves: usize,
    rounds: usize,
    /// It stays when rounds are dropped, so that the model is the one that was scored.
    learning_rate: f64,
}

#[derive(Clone, Copy)]
struct Budget<'a> {
    fitter: Fitter<'a>,
    recipe: &'a Recipe,
    bytes: usize,
}

/// The ensemble, and the recipe that was chosen for it.
pub(crate) fn within<'a>(
    fitter: Fitter<'a>,
    sample: &Sample,
    recipe: &Recipe,
    bytes: usize,
) -> Result<(Grown<'a>, Recipe)> {
    let first = Budget { fitter: Fitter { wants_curve: false, ..fitter }, recipe, bytes };
    let guess = first.guess();
    let few = first.thinned(sample.clone());
    let coarse = first.coarse_data(&few, guess);
    let budget = first.on(coarse.as_ref());

    let folds = fitter.holdout.to_size_ensemble(sample, fitter.goal);
    let samples =
        Vec::from_iter(folds.iter().map(|fold| first.thinned(fold.training(fitter.data, sample))));
    // Thresholds that the held-out rows had helped to choose would suit those rows too well.
    let alone = Budget { fitter: first.fitter.shared_by(folds.len()), ..first };
    let coarse_by_fold =
        fitter.threads.map(samples.iter().collect(), |sample| alone.coarse_data(sample, guess));
    let budgets = Vec::from_iter(coarse_by_fold.iter().map(|coarse| first.on(coarse.as_ref())));
    let chooser = Chooser { budgets: &budgets, fitter, folds: &folds, samples: &samples };
    let best = chooser.best(guess);
    let mut size = best.as_ref().map_or(guess, |best| best.size);
    // Trees of more rows agree on more tests, so more of them may fit.
    if few.rows.len() < sample.rows.len() {
        size.rounds = (size.rounds + size.rounds.div_ceil(5)).min(budget.most_rounds());
    }
    let (size, estimator, gains) = budget.finished(sample, size)?;
    let points = best
        .as_ref()
        .filter(|_| fitter.wants_curve)
        .map(|best| chooser.curve(best, size.rounds.min(best.size.rounds)));
    let curve = LearningCurve {
        held_out: points.unwrap_or_default(),
        ..LearningCurve::new(recipe.algo, fitter.goal.metric)
    };
    let followed = Recipe {
        trees: if recipe.is_counted { recipe.trees } else { size.rounds },
        stops_early: best.as_ref().is_some_and(|best| best.is_stopped_early),
        ..budget.recipe(size)
    };
    let held_out = best.map(|best| HeldOut::new(best.outcomes, ScoredOn::Sizing, &folds));
    Ok((Grown { estimator, gains, curve, held_out, is_still_gaining: false }, followed))
}

type Gains = Vec<Vec<(usize, f64)>>;

impl<'a> Budget<'a> {
    /// The table with only the thresholds that a first ensemble finds worth sharing, if that saves bytes.
    fn coarse_data(self, sample: &Sample, guess: Size) -> Option<Prepared<'a>> {
        let (first, _) = self.grow(sample, guess);
        let kept = thresholds::worth_sharing(self.fitter, sample, &first, self.bytes)?;
        Some(self.fitter.data.coarsened(&kept, self.fitter.threads.count))
    }

    /// The same on such a table, if there is one.
    fn on(self, coarse: Option<&'a Prepared<'a>>) -> Self {
        Self { fitter: Fitter { data: coarse.unwrap_or(self.fitter.data), ..self.fitter }, ..self }
    }

    fn most_rounds(self) -> usize {
        if self.recipe.is_counted { self.recipe.trees } else { self.recipe.trees.min(MOST_ROUNDS) }
    }

    /// So many leaves for a tree, or the nearest number that the rules allow.
    fn leaves(self, wanted: f64) -> usize {
        let Rules { max_leaves, max_depth, .. } = self.recipe.rules;
        let most = max_leaves.unwrap_or(self.fitter.data.table.rows.len());
        (wanted as usize).max(2).min(most).min(1 << max_depth.min(30))
    }

    /// As much of a sample as a trial needs.
    fn thinned(self, sample: Sample) -> Sample {
        let table = self.fitter.data.table;
        let rows = (self.bytes.saturating_mul(8 * ROWS_A_LEAF) / BITS_A_LEAF).max(LEAST_TRIAL_ROWS);
        let for_classes = sample
            .class_counts(table)
            .into_iter()
            .filter(|&count| count > 0)
            .map(|count| ROWS_A_CLASS as f64 / count as f64);
        let share = for_classes.fold(rows as f64 / sample.rows.len() as f64, f64::max);
        if share >= 1.0 {
            return sample;
        }
        let (mut marked, sampler) =
            (vec![false; table.rows.len()], self.fitter.holdout.row_sampler(&sample));
        let (drawn, _) = sampler.draw(&sample.rows, Some(share), !self.fitter.holdout.seed);
        drawn.into_iter().for_each(|row| marked[row as usize] = true);
        sample.filter(&marked)
    }

    /// Averaging wants a few large trees, and boosting many small ones.
    fn guess(self) -> Size {
        let classes = self.fitter.data.table.schema.classes.len();
        let per_round = if self.recipe.algo == Algo::Boost && classes > 2 { classes } else { 1 };
        let room = (self.bytes.saturating_mul(8) / BITS_A_LEAF / per_round) as f64;
        let leaves = self.leaves(match self.recipe.algo {
            _ if self.recipe.is_counted => room / self.recipe.trees as f64,
            Algo::Forest => 1.2 * room.sqrt(),
            _ => 0.6 * room.sqrt(),
        });
        self.size(leaves, room as usize / leaves)
    }

    fn size(self, leaves: usize, rounds: usize) -> Size {
        let rounds = rounds.clamp(1, self.most_rounds());
        // A few rounds must take long steps.
        let rate = (100.0 / rounds as f64).round().clamp(1.0, 4.0) / 10.0;
        Size {
            leaves,
            rounds,
            learning_rate: if self.recipe.is_paced { self.recipe.learning_rate } else { rate },
        }
    }

    fn recipe(self, Size { leaves, rounds, learning_rate }: Size) -> Recipe {
        Recipe {
            trees: rounds,
            rules: Rules { max_leaves: Some(leaves), ..self.recipe.rules.clone() },
            learning_rate,
            stops_early: false,
            ..self.recipe.clone()
        }
    }

    fn grow(self, sample: &Sample, size: Size) -> (Estimator, Gains) {
        let Grown { mut estimator, gains, .. } =
            super::grow(self.fitter, sample, &self.recipe(size));
        thresholds::route_gaps_alike(&mut estimator, self.fitter.data.table);
        (estimator, gains)
    }

    fn refitted(self, sample: &Sample, grown: &Estimator, rounds: usize) -> Estimator {
        leaves::refitted(self.fitter, &sample.rows, truncated(grown, rounds))
    }

    /// How many times over the budget holds an estimator.
    fn room(self, estimator: &Estimator) -> f64 {
        self.bytes as f64
            / lower::footprint(estimator, &self.fitter.data.table.schema).table_bytes as f64
    }

    /// The size that about fills the budget, with its trees. It changes their number, or their leaves
    /// if the options give the number.
    fn filled(self, sample: &Sample, mut size: Size) -> (Size, Estimator) {
        let mut grown = self.grow(sample, size).0;
        for _ in 0..MOST_REGROWTHS {
            let room = self.room(&self.refitted(sample, &grown, size.rounds));
            let has_all_trees = self.recipe.is_counted && size.rounds == self.recipe.trees;
            let next = match room {
                _ if (1.0..1.0 / FULL).contains(&room) => size,
                _ if has_all_trees && (size.leaves > 2 || room > 1.0) => {
                    Size { leaves: self.leaves(size.leaves as f64 * room), ..size }
                }
                _ => Size {
                    rounds: ((size.rounds as f64 * room) as usize).clamp(1, self.most_rounds()),
                    ..size
                },
            };
            if next == size {
                break;
            }
            if next.leaves != size.leaves || next.rounds > size.rounds {
                grown = self.grow(sample, next).0;
            }
            size = next;
        }
        (size, grown)
    }

    /// The model of this size, or of the next smaller one that fits.
    fn finished(self, sample: &Sample, mut size: Size) -> Result<(Size, Estimator, Gains)> {
        let (mut grown, mut gains) = self.grow(sample, size);
        loop {
            let estimator = self.refitted(sample, &grown, size.rounds);
            let room = self.room(&estimator);
            let fewer = |count: usize| ((count as f64 * room) as usize).min(count - 1);
            if room >= 1.0 {
                return Ok((size, estimator, gains));
            } else if size.leaves > 2 && (self.recipe.is_counted || size.rounds == 1) {
                size.leaves = fewer(size.leaves).max(2);
                (grown, gains) = self.grow(sample, size);
            } else if size.rounds > 1 {
                size.rounds = fewer(size.rounds).max(1);
            } else {
                let trees = dtree_model::text::counted(trees_per_round(&grown), "tree", "trees");
                return Err(Error::of(
                    "max_bytes",
                    format!(
                        "`max_bytes` has no room for even {trees} of the ensemble; raise it, or train one tree"
                    ),
                ));
            }
        }
    }
}
