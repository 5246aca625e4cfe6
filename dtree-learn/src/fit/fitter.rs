//! Follows one recipe.

use dtree_data::Table;
use dtree_model::Result;
use dtree_model::tree::{NodeId, Stats, Tree};
use dtree_options::Smoothing;

use super::outcome::{Fit, Search};
use super::recipe::{Pruning, Recipe};
use super::sequence::Trial;
use super::shape::Shape;
use super::trials::{Tried, best_smoothing};
use super::{alpha, budget};
use crate::goal::Goal;
use crate::grow::{Prepared, Rules, Sample, grow};
use crate::holdout::{Fold, Holdout};
use crate::prune::cost_complexity::Collapses;
use crate::prune::recount::Recounter;
use crate::prune::{error_based, held_out};
use crate::search;
use crate::threads::Threads;

/// With fewer rows, a search that the budget does not call for mostly finds noise.
const ROWS_TO_SEARCH_FREELY: usize = 500;

#[derive(Clone, Copy)]
pub(crate) struct Fitter<'a> {
    pub data: &'a Prepared<'a>,
    pub validation: Option<&'a Table>,
    pub goal: &'a Goal,
    pub holdout: Holdout<'a>,
    pub threads: Threads<'a>,
    /// Whether an ensemble should score itself as it grows.
    pub wants_curve: bool,
}

impl<'a> Fitter<'a> {
    /// The same, for work inside one of its threads.
    pub(crate) fn alone(self) -> Self {
        Self { threads: Threads::ONE, ..self }
    }

    /// The same for each of so many tasks that run at once.
    pub(crate) fn shared_by(self, tasks: usize) -> Self {
        Self { threads: self.threads.shared_by(tasks), ..self }
    }

    /// The folds that following this recipe needs.
    pub(super) fn folds(self, sample: &Sample, recipe: &Recipe) -> Vec<Fold> {
        let has_folds = matches!(recipe.pruning, Pruning::CrossValidated { .. });
        if has_folds { self.holdout.to_prune(sample) } else { Vec::new() }
    }

    /// How counts become predictions. A cross-validated smoothing keeps each leaf's answer, unless
    /// the goal needs probabilities.
    pub(crate) fn shape(self, recipe: &Recipe, found: Option<f64>) -> Shape<'a> {
        match recipe.smoothing {
            Smoothing::Fixed(smoothing) => {
                Shape { goal: self.goal, smoothing, keeps_answers: false }
            }
            Smoothing::Cv => Shape {
                goal: self.goal,
                smoothing: found.unwrap_or(0.0),
                keeps_answers: !self.goal.needs_probabilities(),
            },
        }
    }

    pub(super) fn follow(self, sample: Sample, recipe: &Recipe, folds: &[Fold]) -> Result<Fit> {
        let Some(effort) = recipe.effort else {
            let fit = self.pruned(sample, recipe, folds)?;
            return Ok(budget::fitted(self, fit));
        };
        let (fit, leaves) = self.before_search(&sample, recipe, folds)?;
        let Some(leaves) = leaves else { return Ok(Fit { search: Some(Search::Skipped), ..fit }) };
        let within_budget =
            |tree| budget::within(tree, recipe, self.shape(recipe, fit.smoothing), self.data.table);
        // The search counts leaves, and a cut to bytes can undo its gains.
        let tree = within_budget(search::optimize(
            self.data,
            &sample,
            &recipe.rules,
            leaves,
            effort,
            self.holdout.seed,
            self.threads,
        ));
        Ok(match tree.loss() <= fit.tree.loss() && tree != fit.tree {
            true => {
                Fit { tree, alpha: 0.0, steps: Vec::new(), search: Some(Search::Improved), ..fit }
            }
            false => Fit { search: Some(Search::Lost), ..fit },
        })
    }

    /// The greedy tree that the search must beat, and the leaves that it may use. Pruning guards it
    /// against noise: it says how many leaves the rows can support, and if the budget allows that
    /// many, the search gets no more, or on a small table does not run.
    fn before_search(
        self,
        sample: &Sample,
        recipe: &Recipe,
        folds: &[Fold],
    ) -> Result<(Fit, Option<usize>)> {
        let rules = &recipe.rules;
        let by_depth = 2usize.saturating_pow(rules.max_depth.min(64) as u32);
        let mut leaves =
            rules.max_leaves.unwrap_or(usize::MAX).min(by_depth).min(sample.rows.len());
        let unpruned =
            self.pruned(sample.clone(), &Recipe { pruning: Pruning::None, ..recipe.clone() }, &[])?;
        let mut fit = budget::fitted(self, Fit { recipe: recipe.clone(), ..unpruned });
        if recipe.max_bytes.is_some() {
            leaves = fit.tree.leaves();
        }
        if recipe.pruning == Pruning::None {
            return Ok((fit, Some(leaves)));
        }
        let roomy = Rules { max_leaves: Some(4 * leaves), max_depth: usize::MAX, ..rules.clone() };
        let guard =
            self.pruned(sample.clone(), &Recipe { rules: roomy, ..recipe.clone() }, folds)?;
        let supported = guard.tree.leaves();
        let has_room = supported < leaves && guard.tree.depth() <= rules.max_depth;
        fit = match recipe.pruning {
            _ if has_room => Fit { recipe: recipe.clone(), ..guard },
            // The guard's alpha saves a second cross-validation.
            Pruning::CrossValidated { .. } => Fit {
                tree: at_alpha(fit.tree, guard.alpha),
                alpha: guard.alpha,
                smoothing: guard.smoothing,
                ..fit
            },
            _ => self.pruned(sample.clone(), recipe, folds)?,
        };
        let searches = !has_room || sample.rows.len() >= ROWS_TO_SEARCH_FREELY;
        Ok((budget::fitted(self, fit), searches.then(|| leaves.min(supported))))
    }

    /// Prunes an unpruned tree at the alpha that the tried ones choose.
    pub(super) fn pruned_as_tried(self, tree: Tree<Stats>, tried: Tried, recipe: &Recipe) -> Fit {
        let mut steps = self.steps(&tree, &tried, recipe);
        // Rows that cannot be split into folds say nothing against any leaf.
        let chosen = if tried.trials.is_empty() {
            0
        } else {
            alpha::choose(&steps, recipe.pruning.is_one_se())
        };
        steps[chosen].chosen = true;
        let alpha = steps[chosen].alpha;
        let trials = tried.trials.into_iter().filter(|_| recipe.smoothing == Smoothing::Cv);
        let pruned: Vec<_> =
            trials.map(|trial| Trial { tree: at_alpha(trial.tree, alpha), ..trial }).collect();
        Fit {
            alpha,
            smoothing: best_smoothing(recipe, &pruned),
            steps,
            ..Fit::of(at_alpha(tree, alpha), recipe)
        }
    }

    pub(super) fn pruned(self, sample: Sample, recipe: &Recipe, folds: &[Fold]) -> Result<Fit> {
        let (data, table, criterion) = (self.data, self.data.table, recipe.rules.criterion);
        let grow = |sample| grow(data, sample, &recipe.rules, self.threads);
        let (tree, alpha) = match (recipe.pruning, self.validation) {
            (Pruning::None, _) => (grow(sample), 0.0),
            (Pruning::Alpha(alpha), _) => (at_alpha(grow(sample), alpha), alpha),
            (Pruning::LeafCost(cost), _) => {
                let tree = grow(sample);
                let alpha = cost / tree[NodeId::ROOT].value.weight;
                (at_alpha(tree, alpha), alpha)
            }
            (Pruning::Validated { .. }, Some(table)) => {
                let (tree, rows) = (grow(sample), &table.all_rows());
                let tried = self.tried(Trial { tree: tree.clone(), table, rows }, recipe);
                return Ok(self.pruned_as_tried(tree, tried, recipe));
            }
            (Pruning::CrossValidated { .. } | Pruning::Validated { .. }, _) => {
                let tried = self.tried_in_folds(&sample, recipe, folds)?;
                return Ok(self.pruned_as_tried(grow(sample), tried, recipe));
            }
            (Pruning::ErrorBased(confidence), _) => {
                let mut rows = sample.rows.clone();
                (error_based::prune(grow(sample), table, &mut rows, criterion, confidence), 0.0)
            }
            (Pruning::ReducedError, Some(validation)) => {
                (held_out::reduced_error(grow(sample), validation, &validation.all_rows()), 0.0)
            }
            (Pruning::ReducedError, None) => {
                let fold = self.holdout.to_reduce_error(&sample);
                let tree = held_out::reduced_error(
                    grow(fold.training(data, &sample)),
                    table,
                    &fold.held_out,
                );
                (Recounter::new(table, criterion).tree(tree, &mut { sample.rows }), 0.0)
            }
        };
        Ok(Fit { alpha, ..Fit::of(tree, recipe) })
    }
}

fn at_alpha(tree: Tree<Stats>, alpha: f64) -> Tree<Stats> {
    Collapses::of(&tree).prune(tree, alpha)
}
