//! Follows one recipe.

use dtree_data::Table;
use dtree_model::text::rounded;
use dtree_model::tree::{NodeId, Stats, Tree};
use dtree_model::{Metric, Result};
use dtree_options::Smoothing;

use super::alpha::{self, Curve, PruningStep};
use super::blur::{self, Blur};
use super::recipe::{Pruning, Recipe};
use super::sequence::{self, Trial};
use super::shape::Shape;
use super::{budget, smoothing};
use crate::folds::{self, Fold, Folding};
use crate::goal::Goal;
use crate::grow::{Prepared, Rules, Sample, grow};
use crate::prune::cost_complexity::Collapses;
use crate::prune::recount::Recounter;
use crate::prune::{error_based, held_out};
use crate::search;
use crate::threads::Threads;

/// With fewer rows, a search that the budget does not call for mostly finds noise.
const ROWS_TO_SEARCH_FREELY: usize = 500;
/// So many held-out rows settle the smoothing, and further folds would only cost time.
const ROWS_TO_SMOOTH_BY: usize = 1_500;

/// One of several recipes that were cross-validated.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// The recipe in words.
    pub recipe: String,
    /// Its cross-validated loss, as a [`PruningStep`] has it.
    pub error: f64,
    /// The leaves of its tree.
    pub leaves: usize,
    /// Whether the model follows it.
    pub chosen: bool,
}

/// What came of `optimize`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Search {
    Improved,
    Lost,
    Skipped,
}

#[derive(Clone, Debug)]
pub(crate) struct Fit {
    pub tree: Tree<Stats>,
    pub recipe: Recipe,
    /// 0 unless the tree was pruned by cost-complexity.
    pub alpha: f64,
    /// Once it is known.
    pub smoothing: Option<f64>,
    /// The tree with the shares that smoothing starts from, if those are not its own.
    pub blurred: Option<Tree<Stats>>,
    /// The scored sequence, if that chose alpha.
    pub steps: Vec<PruningStep>,
    /// The recipes that were compared, if there were several.
    pub candidates: Vec<Candidate>,
    pub search: Option<Search>,
}

impl Fit {
    /// What was done, in words.
    pub(crate) fn describe(&self) -> String {
        let is_found = self.alpha > 0.0 && !matches!(self.recipe.pruning, Pruning::Alpha(_));
        let alpha = is_found.then(|| format!(" (alpha {})", rounded(self.alpha)));
        let search = self.search.map_or("", |outcome| match outcome {
            Search::Improved => ", then optimised",
            Search::Lost => ", which the search could not better",
            Search::Skipped => ", and not searched, as the budget has room and the rows are few",
        });
        let chosen =
            if self.candidates.is_empty() { "" } else { ", the best recipe of those tried" };
        let smoothing = self.smoothing.filter(|&rows| rows > 0.0).map(|rows| {
            format!(
                "; smoothing {}{}",
                rounded(rows),
                if self.blurred.is_some() { ", with blurred thresholds" } else { "" }
            )
        });
        format!(
            "{}{}{search}{chosen}{}",
            self.recipe,
            alpha.unwrap_or_default(),
            smoothing.unwrap_or_default()
        )
    }
}

/// An unpruned tree with its scored sequence.
pub(crate) struct Sequence<'a> {
    tree: Tree<Stats>,
    pub steps: Vec<PruningStep>,
    /// Some of the trees that scored it.
    trials: Vec<Trial<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Fitter<'a> {
    pub data: &'a Prepared<'a>,
    pub validation: Option<&'a Table>,
    pub goal: &'a Goal,
    pub folding: Folding,
    pub threads: Threads<'a>,
    /// Whether an ensemble should score itself as it grows.
    pub wants_curve: bool,
}

impl<'a> Fitter<'a> {
    /// The same, for work inside one of its threads.
    pub(crate) fn alone(self) -> Self {
        Self { threads: Threads::ONE, ..self }
    }

    /// The folds that following this recipe needs.
    pub(super) fn folds(self, sample: &Sample, recipe: &Recipe) -> Vec<Fold> {
        let has_folds = matches!(recipe.pruning, Pruning::CrossValidated { .. });
        if has_folds { self.folding.repeated(self.data, sample) } else { Vec::new() }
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
        let to_search = recipe.effort.map(|effort| (sample.clone(), effort));
        let mut fit = self.pruned(sample, recipe, folds)?;
        let shape = self.shape(recipe, fit.smoothing);
        let within_budget = |tree| budget::within(tree, recipe, shape, self.data.table);
        fit.tree = within_budget(fit.tree);
        let Some((sample, effort)) = to_search else { return Ok(fit) };
        let Some(leaves) = self.leaves_to_search(&sample, recipe, folds)? else {
            return Ok(Fit { search: Some(Search::Skipped), ..fit });
        };
        // The search counts leaves, and a cut to bytes can undo its gains.
        let tree = within_budget(search::optimize(
            self.data,
            &sample,
            &recipe.rules,
            leaves,
            effort,
            self.folding.seed,
            self.threads,
        ));
        Ok(match tree.loss() <= fit.tree.loss() && tree != fit.tree {
            true => {
                Fit { tree, alpha: 0.0, steps: Vec::new(), search: Some(Search::Improved), ..fit }
            }
            false => Fit { search: Some(Search::Lost), ..fit },
        })
    }

    /// Pruning guards the search against noise. It says how many leaves the rows can support, and
    /// if the budget allows that many, the search gets no more, or on a small table does not run.
    fn leaves_to_search(
        self,
        sample: &Sample,
        recipe: &Recipe,
        folds: &[Fold],
    ) -> Result<Option<usize>> {
        let rules = &recipe.rules;
        let by_depth = 2usize.saturating_pow(rules.max_depth.min(64) as u32);
        let mut leaves =
            rules.max_leaves.unwrap_or(usize::MAX).min(by_depth).min(sample.rows.len());
        if recipe.max_bytes.is_some() {
            let grown = grow(self.data, sample.clone(), rules, self.threads);
            leaves =
                budget::within(grown, recipe, self.shape(recipe, None), self.data.table).leaves();
        }
        if recipe.pruning == Pruning::None {
            return Ok(Some(leaves));
        }
        let roomy = Rules { max_leaves: Some(4 * leaves), max_depth: usize::MAX, ..rules.clone() };
        let supported =
            self.pruned(sample.clone(), &Recipe { rules: roomy, ..recipe.clone() }, folds)?.tree;
        let has_room = supported.leaves() < leaves && supported.depth() <= rules.max_depth;
        Ok((!has_room || sample.rows.len() >= ROWS_TO_SEARCH_FREELY)
            .then(|| leaves.min(supported.leaves())))
    }

    fn pruned(self, sample: Sample, recipe: &Recipe, folds: &[Fold]) -> Result<Fit> {
        let (data, table, criterion) = (self.data, self.data.table, recipe.rules.criterion);
        let grow = |sample| grow(data, sample, &recipe.rules, self.threads);
        let at_alpha = |tree: Tree<Stats>, alpha| (Collapses::of(&tree).prune(tree, alpha), alpha);
        let (mut steps, mut smoothing) = (Vec::new(), None);
        let (tree, alpha) = match (recipe.pruning, self.validation) {
            (Pruning::None, _) => (grow(sample), 0.0),
            (Pruning::Alpha(alpha), _) => at_alpha(grow(sample), alpha),
            (Pruning::LeafCost(cost), _) => {
                let tree = grow(sample);
                let alpha = cost / tree[NodeId::ROOT].value.weight;
                at_alpha(tree, alpha)
            }
            (Pruning::CrossValidated { one_se } | Pruning::Validated { one_se }, _) => {
                let all = self.validation.map(Table::all_rows).unwrap_or_default();
                let sequence = self.sequence(sample, recipe, folds, &all)?;
                steps = sequence.steps;
                // Rows that cannot be split into folds say nothing against any leaf.
                let chosen = if sequence.trials.is_empty() && folds.is_empty() {
                    0
                } else {
                    alpha::choose(&steps, one_se)
                };
                steps[chosen].chosen = true;
                let pruned: Vec<_> = sequence
                    .trials
                    .into_iter()
                    .map(|trial| Trial {
                        tree: at_alpha(trial.tree, steps[chosen].alpha).0,
                        ..trial
                    })
                    .collect();
                smoothing = best_smoothing(recipe, &pruned);
                at_alpha(sequence.tree, steps[chosen].alpha)
            }
            (Pruning::ErrorBased(confidence), _) => {
                let mut rows = sample.rows.clone();
                (error_based::prune(grow(sample), table, &mut rows, criterion, confidence), 0.0)
            }
            (Pruning::ReducedError, Some(validation)) => {
                (held_out::reduced_error(grow(sample), validation, &validation.all_rows()), 0.0)
            }
            (Pruning::ReducedError, None) => {
                let mut thirds =
                    Folding { count: 3, ..self.folding }.split(data, &sample).into_iter();
                let fold = if table.times.is_some() { thirds.next() } else { thirds.next_back() }
                    .unwrap_or_default();
                let tree = held_out::reduced_error(
                    grow(fold.training(data, &sample)),
                    table,
                    &fold.held_out,
                );
                (Recounter::new(table, criterion).tree(tree, &mut { sample.rows }), 0.0)
            }
        };
        Ok(Fit {
            tree,
            recipe: recipe.clone(),
            alpha,
            smoothing,
            blurred: None,
            steps,
            candidates: Vec::new(),
            search: None,
        })
    }

    /// The unpruned tree, and its pruning sequence as the folds score it; or, if the recipe says
    /// so, as these rows of the validation file do.
    pub(crate) fn sequence<'f>(
        self,
        sample: Sample,
        recipe: &Recipe,
        folds: &'f [Fold],
        validation_rows: &'f [u32],
    ) -> Result<Sequence<'f>>
    where
        'a: 'f,
    {
        let (data, goal) = (self.data, self.goal);
        // An error rate or a squared error adds up over the nodes, so one pass scores every subtree.
        let is_raw = goal.monotone.is_empty()
            && goal.threshold.is_none()
            && self.shape(recipe, None).smoothing == 0.0;
        let adds_up =
            is_raw && matches!(goal.guide, Metric::Accuracy | Metric::RSquared | Metric::Rmse);
        let kept = match recipe.smoothing {
            _ if !adds_up => usize::MAX,
            Smoothing::Cv => folds::enough(folds, ROWS_TO_SMOOTH_BY),
            Smoothing::Fixed(_) => 0,
        };
        let tried = |trial: Trial<'f>, is_kept: bool| {
            (
                adds_up.then(|| Curve::of(&trial.tree, trial.table, trial.rows)),
                is_kept.then_some(trial),
            )
        };
        let validation =
            self.validation.filter(|_| matches!(recipe.pruning, Pruning::Validated { .. }));
        let mut results = folds::run(
            if validation.is_some() { &[] } else { folds },
            data,
            &sample,
            self.threads,
            |index, sample, rows| {
                Ok(tried(
                    Trial {
                        tree: grow(data, sample, &recipe.rules, Threads::ONE),
                        table: data.table,
                        rows,
                    },
                    index < kept,
                ))
            },
        )?;
        let tree = grow(data, sample, &recipe.rules, self.threads);
        results.extend(
            validation.map(|table| {
                tried(Trial { tree: tree.clone(), table, rows: validation_rows }, true)
            }),
        );
        let (curves, trials): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        let (curves, trials): (Vec<_>, Vec<_>) =
            (curves.into_iter().flatten().collect(), trials.into_iter().flatten().collect());
        let sequence = Collapses::of(&tree).sequence(&tree);
        let alphas = alpha::middles(&sequence);
        let steps = if adds_up {
            let rows =
                validation.map_or(tree[NodeId::ROOT].value.weight, |table| table.rows.len() as f64);
            alpha::steps(&sequence, &alphas, &curves, rows)
        } else {
            let fits = tree.nodes.len() * data.table.schema.classes.len() <= smoothing::MOST_SHARES;
            let found =
                best_smoothing(recipe, &trials).filter(|_| fits && goal.needs_probabilities());
            sequence::steps(&sequence, &alphas, &trials, self.shape(recipe, found), self.threads)
        };
        Ok(Sequence { tree, steps, trials })
    }

    /// Trees like the recipe's, each with its training rows and its held-out ones.
    fn trials<'f>(
        self,
        sample: &Sample,
        recipe: &Recipe,
        folds: &'f [Fold],
    ) -> Result<Vec<(Trial<'f>, Vec<u32>)>>
    where
        'a: 'f,
    {
        let folds = &folds[..folds::enough(folds, ROWS_TO_SMOOTH_BY).min(self.folding.count)];
        let inner = if folds.len() == 1 { self } else { self.alone() };
        folds::run(folds, self.data, sample, self.threads, |_, sample, rows| {
            let training = sample.rows.clone();
            Ok((
                Trial {
                    tree: inner.pruned(sample, recipe, &[])?.tree,
                    table: self.data.table,
                    rows,
                },
                training,
            ))
        })
    }

    /// For a recipe whose pruning has held no rows out.
    pub(super) fn choose_smoothing(
        self,
        sample: &Sample,
        recipe: &Recipe,
        folds: &[Fold],
    ) -> Result<f64> {
        let trials = self.trials(sample, recipe, folds)?;
        Ok(smoothing::best(
            self.data.table,
            trials.iter().map(|(trial, _)| (&trial.tree, trial.rows)),
        )
        .0)
    }

    /// The smoothing that is best together with a blur, and the fit's tree under that blur.
    pub(super) fn choose_blur(
        self,
        sample: &Sample,
        fit: &Fit,
        folds: &[Fold],
    ) -> Result<(f64, Option<Tree<Stats>>)> {
        let pruning =
            if fit.steps.is_empty() { fit.recipe.pruning } else { Pruning::Alpha(fit.alpha) };
        let (trials, blur) = (
            self.trials(sample, &Recipe { pruning, ..fit.recipe.clone() }, folds)?,
            Blur::new(self.data.table, &sample.rows),
        );
        let scored = self.threads.map(blur::WIDTHS.into(), |width| {
            let trees: Vec<_> = trials
                .iter()
                .map(|(trial, training)| blur.tree(&trial.tree, training, width))
                .collect();
            (
                width,
                smoothing::best(
                    self.data.table,
                    trees.iter().zip(trials.iter().map(|(trial, _)| trial.rows)),
                ),
            )
        });
        let (width, (smoothing, _)) =
            scored.into_iter().min_by(|a, b| a.1.1.total_cmp(&b.1.1)).expect("there are widths");
        Ok((smoothing, (width > 0.0).then(|| blur.tree(&fit.tree, &sample.rows, width))))
    }
}

fn best_smoothing(recipe: &Recipe, trials: &[Trial]) -> Option<f64> {
    let first = trials.first().filter(|_| recipe.smoothing == Smoothing::Cv)?;
    Some(smoothing::best(first.table, trials.iter().map(|trial| (&trial.tree, trial.rows))).0)
}
