//! The driver: from a table and options to a model.

use std::time::Instant;

use dtree_data::Table;
use dtree_model::estimator::Estimator;
use dtree_model::tree::{NodeId, Stats, Tree};
use dtree_model::{Diagnostic, DiagnosticKind, Error, Facts, Metric, Result, Score, ScoredOn};
use dtree_options::{Criterion, Options, Settings};

use crate::ensemble::LearningCurve;
use crate::evaluate::{self, Evaluation};
use crate::fit::{Candidate, Choices, Fitter, Pruning, PruningStep};
use crate::goal::usual_metric;
use crate::grow::{NodeTrace, Sample, grow, trace};
use crate::learner::{Job, Learned, Learner, Plan, with_learner};
use crate::model::Model;
use crate::prune::cost_complexity::{WeakestLink, weakest_links};
use crate::score::Outcomes;
use crate::threads::Progress;

/// A model, and what was learned on the way to it.
#[derive(Clone, Debug)]
pub struct Training {
    /// The model.
    pub model: Model,
    /// The notes and warnings of reading and training, less those that `allow` accepts.
    pub diagnostics: Vec<Diagnostic>,
    /// The warnings among those, as text.
    pub warnings: Vec<String>,
    /// The recipes that were compared, if there were several.
    pub candidates: Vec<Candidate>,
    /// What the `error` of those and of a pruning table goes by.
    pub guide: Metric,
    /// An ensemble's, from [`train_with_progress`].
    pub curve: Option<LearningCurve>,
    /// The time from the table to the finished trees, sorting included and scoring not.
    pub seconds: f64,
    fit: Option<Choices>,
}

impl Model {
    /// Reads the `file` of the options, and trains on it. [`train`] also gives the warnings.
    pub fn train(options: &Options) -> Result<Self> {
        Ok(train(&Table::read(options)?, options)?.model)
    }
}

/// Trains on a table. Any option here that says how to read it must be one that it was read with.
pub fn train(table: &Table, options: &Options) -> Result<Training> {
    run(table, options, None, false)
}

/// The same as [`train`], with a count that another thread can show, and a learning curve.
pub fn train_with_progress(
    table: &Table,
    options: &Options,
    progress: Option<&Progress>,
) -> Result<Training> {
    run(table, options, progress, true)
}

fn run(
    table: &Table,
    options: &Options,
    progress: Option<&Progress>,
    wants_curve: bool,
) -> Result<Training> {
    let settings = options.check()?;
    let training = &settings.training;
    training.check_chance(Some(table.schema.task()))?;
    let (validation, start) = (evaluate::validation(table, training)?, Instant::now());
    with_learner(
        table,
        validation.as_ref(),
        &settings,
        Job::Training,
        progress,
        |learner, sample| {
            let learner = Learner { fitter: Fitter { wants_curve, ..learner.fitter }, ..learner };
            let needs_own_score = training.has_gates()
                && (validation.is_none() || !learner.validation_role().is_fresh());
            let to_score_anew = needs_own_score.then(|| sample.clone());
            let learned = learner.learn(sample)?;
            let seconds = start.elapsed().as_secs_f64();
            let evaluation = match to_score_anew {
                Some(sample) => Some(score_for_gates(learner, sample, training)?),
                None => score_at_hand(learner, &learned, training)?,
            };
            evaluation.iter().try_for_each(|found| found.pass(training))?;
            Ok(Training { seconds, ..finish(learner, learned, evaluation, table, &settings) })
        },
    )
}

fn score_for_gates(
    learner: Learner,
    sample: Sample,
    training: &dtree_options::Training,
) -> Result<Evaluation> {
    let option = if training.min_score.is_some() { "min_score" } else { "max_score" };
    evaluate::on_held_out(learner, sample, training).map_err(|error| error.blame(option))
}

/// The held-out score that takes no more training, if there is one.
fn score_at_hand(
    learner: Learner,
    learned: &Learned,
    training: &dtree_options::Training,
) -> Result<Option<Evaluation>> {
    if let Some(table) = learner.fitter.validation {
        let outcomes = Outcomes::new(table, learned.estimator.positive)
            .predicted(&learned.estimator, &table.all_rows());
        return Evaluation::of(&outcomes, table, training, learner.validation_role()).map(Some);
    }
    let Some(held_out) = &learned.held_out else { return Ok(None) };
    let Some(outcomes) = held_out.fresh() else { return Ok(None) };
    Evaluation::of(&outcomes, learner.fitter.data.table, training, held_out.scored_on).map(Some)
}

fn finish(
    learner: Learner,
    learned: Learned,
    evaluation: Option<Evaluation>,
    table: &Table,
    settings: &Settings,
) -> Training {
    let (criterion, max_bytes) = match (learner.plan, &learned.fit) {
        (_, Some(fit)) => (fit.recipe.rules.criterion, fit.recipe.max_bytes),
        (Plan::Ensemble(recipe), _) => (recipe.rules.criterion, recipe.max_bytes),
        _ => (Criterion::Gini, None),
    };
    let mut diagnostics = table.diagnostics().to_vec();
    diagnostics.extend(single_answer(&learned, table, &settings.training));
    diagnostics.extend(still_gaining(&learned, &settings.training));
    let is_fact = |each: &&Diagnostic| {
        matches!(
            each.kind,
            DiagnosticKind::LeftOutColumns
                | DiagnosticKind::UnlabelledRows
                | DiagnosticKind::NewLabels
                | DiagnosticKind::SingleLeaf
        )
    };
    let mut facts = Facts {
        rows: table.rows.len(),
        recipe: learned.describe(),
        criterion,
        alpha: learned.fit.as_ref().map_or(0.0, |fit| fit.alpha),
        max_bytes,
        score: Score {
            metric: learner.fitter.goal.metric,
            value: 0.0,
            scored_on: ScoredOn::Training,
        },
        scores: evaluation.iter().flat_map(|found| found.scores.all()).collect(),
        gains: learned.gains,
        notes: diagnostics.iter().filter(is_fact).map(|each| each.cause.clone()).collect(),
        reading: table.format().saved(),
    };
    facts.score = evaluation
        .as_ref()
        .map_or_else(|| training_score(&learned.estimator, table, &facts), |found| found.score);
    diagnostics.extend(learner.diagnostics());
    diagnostics.extend(evaluation.into_iter().flat_map(|found| found.diagnostics));
    diagnostics.retain(|each| settings.reports(each));
    Training {
        model: Model(dtree_model::Model::new(table.schema.clone(), learned.estimator, facts)),
        warnings: diagnostics
            .iter()
            .filter(|each| each.is_warning)
            .map(ToString::to_string)
            .collect(),
        diagnostics,
        candidates: learned.fit.as_ref().map_or(Vec::new(), |fit| fit.candidates.clone()),
        guide: learner.fitter.goal.guide,
        curve: learned.curve,
        seconds: 0.0,
        fit: learned.fit,
    }
}

fn training_score(estimator: &Estimator, table: &Table, facts: &Facts) -> Score {
    let (metric, usual) = (facts.score.metric, usual_metric(&table.schema));
    // A tree's leaves have counted their rows already, unless `class_weight` has distorted the counts.
    if let Some(tree) =
        estimator.stats.as_ref().filter(|_| metric == usual && table.row_weights == table.weights)
    {
        let leaves = tree
            .nodes
            .iter()
            .zip(&estimator.trees[0].nodes)
            .filter(|(node, _)| node.split.is_none());
        let loss: f64 =
            leaves.map(|(node, own)| node.value.loss_of(&own.value, estimator.threshold())).sum();
        let root = &tree[NodeId::ROOT].value;
        let value = match metric {
            Metric::Accuracy => (root.weight - loss) / root.weight,
            _ if loss > 0.0 => 1.0 - loss / root.risk(),
            _ => 1.0,
        };
        return Score { value, ..facts.score };
    }
    let model = dtree_model::Model::new(table.schema.clone(), estimator.clone(), facts.clone());
    let outcomes = Outcomes::new(table, estimator.positive).of_model(&model);
    let (metric, value) = outcomes
        .get(metric)
        .map_or_else(|| (usual, outcomes.get(usual).unwrap_or(0.0)), |value| (metric, value));
    Score { metric, value, ..facts.score }
}

/// A limit that the options set is no surprise, and the recipe mentions it.
fn still_gaining(learned: &Learned, training: &dtree_options::Training) -> Option<Diagnostic> {
    if !learned.is_still_gaining || training.trees.is_some() {
        return None;
    }
    let cause = "boosting reached the default limit of `trees`, and was still gaining";
    let note = Diagnostic::note(DiagnosticKind::StillGaining, cause.into());
    Some(note.with_fix("raise `trees` or `learning_rate`".into()))
}

fn single_answer(
    learned: &Learned,
    table: &Table,
    training: &dtree_options::Training,
) -> Option<Diagnostic> {
    let (estimator, warning) =
        (&learned.estimator, |cause| Diagnostic::warning(DiagnosticKind::SingleLeaf, cause));
    if training.max_depth == Some(0) || training.max_leaves == Some(1) {
        return None;
    }
    let (Some(fit), Some(counted)) = (&learned.fit, &estimator.stats) else {
        let classes = table.schema.classes.len();
        let class = |row| {
            estimator
                .predict(classes, |feature| table.key(row, feature))
                .class(estimator.threshold())
        };
        let (first, mut rows) = (class(0), 1..table.rows.len() as u32);
        let cause = match estimator.depth() {
            0 => "no split met the rules, so every tree is a single leaf",
            _ if classes > 1 && rows.all(|row| class(row) == first) => {
                "`threshold` or more trees may change that"
            }
            _ => return None,
        };
        return Some(warning(format!("the model has one answer for every row: {cause}")));
    };
    let (tree, root) = (&estimator.trees[0], &counted[NodeId::ROOT].value);
    let mut answers = tree
        .nodes
        .iter()
        .filter(|node| node.split.is_none())
        .map(|node| node.value.class(estimator.threshold()));
    let first = answers.next();
    let cause = match fit.recipe.pruning {
        _ if root.classes().is_empty() && (root.is_pure() || tree.leaves() > 1)
            || answers.any(|class| Some(class) != first) =>
        {
            return None;
        }
        _ if tree.leaves() > 1 => {
            "every leaf answers the same class, which `threshold` or more leaves may change"
        }
        _ if root.is_pure() => "every row has the same target",
        Pruning::None => "no split met the rules",
        _ if fit.recipe.max_bytes.is_some() => "no split fitted `max_bytes` and outlasted pruning",
        _ => "no split was good enough to outlast pruning",
    };
    let shape =
        if tree.leaves() > 1 { "answers as a single leaf would" } else { "is a single leaf" };
    Some(warning(format!("the tree {shape}, with one answer for every row: {cause}")))
}

impl Training {
    fn single_tree(&self, job: &str) -> Result<(&Choices, &Tree<Stats>)> {
        let wrong = || {
            Error::of("algo", format!("{job} is for a single tree, and this model is an ensemble"))
        };
        self.fit.as_ref().zip(self.model.estimator().stats.as_ref()).ok_or_else(wrong)
    }

    /// What each feature offered at each node of a single tree, with the best cut of each number.
    /// `table` is the one trained on. An ensemble has no trace.
    pub fn trace(&self, table: &Table) -> Vec<NodeTrace> {
        self.trace_with_cuts(table, 0)
    }

    /// The same, with every cut of each number that has at most so many at the node.
    pub fn trace_with_cuts(&self, table: &Table, most_cuts: usize) -> Vec<NodeTrace> {
        self.single_tree("a trace")
            .map_or(Vec::new(), |(fit, tree)| trace(table, tree, &fit.recipe.rules, most_cuts))
    }

    /// The steps of cost-complexity pruning, from the unpruned tree to its root. `table` and
    /// `options` are those trained with.
    pub fn weakest_links(&self, table: &Table, options: &Options) -> Result<Vec<WeakestLink>> {
        let (fit, _) = self.single_tree("pruning")?;
        with_learner(
            table,
            None,
            &options.check()?,
            Job::Training,
            None,
            |Learner { fitter, .. }, sample| {
                Ok(weakest_links(&grow(fitter.data, sample, &fit.recipe.rules, fitter.threads)))
            },
        )
    }

    /// The cost-complexity sequence of the grown tree, scored on held-out rows. The model's tree
    /// is marked if it was pruned that way. `table` and `options` are those trained with.
    pub fn pruning_table(&self, table: &Table, options: &Options) -> Result<Vec<PruningStep>> {
        let (fit, tree) = self.single_tree("a pruning table")?;
        if !fit.steps.is_empty() {
            return Ok(fit.steps.clone());
        }
        let mut steps = with_learner(
            table,
            None,
            &options.check()?,
            Job::CrossValidation,
            None,
            |Learner { fitter, .. }, sample| {
                let folds = fitter.holdout.to_prune(&sample);
                let tried = fitter.tried_in_folds(&sample, &fit.recipe, &folds)?;
                Ok(fitter.steps(
                    &grow(fitter.data, sample, &fit.recipe.rules, fitter.threads),
                    &tried,
                    &fit.recipe,
                ))
            },
        )?;
        let in_sequence =
            matches!(fit.recipe.pruning, Pruning::None | Pruning::Alpha(_) | Pruning::LeafCost(_))
                && fit.recipe.effort.is_none();
        steps.iter_mut().for_each(|step| step.chosen = in_sequence && step.leaves == tree.leaves());
        Ok(steps)
    }
}
