//! The driver: from a table and options to a model.

use std::time::Instant;

use dtree_data::Table;
use dtree_model::tree::{NodeId, Prediction, Stats, Tree};
use dtree_model::{
    Diagnostic, DiagnosticKind, Error, Facts, Metric, Result, Score, ScoredOn, limits, message,
};
use dtree_options::{Options, Settings, Task};

use crate::evaluate::{self, Scores};
use crate::fit::{Candidate, Fit, Fitter, Pruning, PruningStep, Recipe};
use crate::grow::{NodeTrace, Prepared, trace};
use crate::model::Model;
use crate::threads::{Progress, Threads};

/// A model, and what was learned on the way to it.
#[derive(Clone, Debug)]
pub struct Training {
    /// The model.
    pub model: Model,
    /// The notes and warnings of reading and training, less those that `allow` accepts.
    pub diagnostics: Vec<Diagnostic>,
    /// The warnings among those, as text.
    pub warnings: Vec<String>,
    /// What `algo = "auto"` chose among.
    pub candidates: Vec<Candidate>,
    /// The time from the table to the pruned tree, sorting included and scoring not.
    pub seconds: f64,
    recipe: Recipe,
    steps: Vec<PruningStep>,
}

impl Model {
    /// Reads the `file` of the options, and trains on it. [`train`] also gives the warnings.
    pub fn train(options: &Options) -> Result<Self> {
        Ok(train(&Table::read(options)?, options)?.model)
    }
}

/// Trains on a table. Any option here that says how to read it must be one that it was read with.
pub fn train(table: &Table, options: &Options) -> Result<Training> {
    train_with_progress(table, options, None)
}

/// The same as [`train`], with a count that another thread can show.
pub fn train_with_progress(
    table: &Table,
    options: &Options,
    progress: Option<&Progress>,
) -> Result<Training> {
    let settings = options.check()?;
    table.check_read_with(&settings)?;
    settings.training.check_chance()?;
    let validation = evaluate::validation(table, &settings.training)?;
    Threads::run(settings.training.threads, progress, |threads| {
        run(table, validation.as_ref(), &settings, threads)
    })
}

fn run(
    table: &Table,
    validation: Option<&Table>,
    settings: &Settings,
    threads: Threads,
) -> Result<Training> {
    let training = &settings.training;
    let recipes = Recipe::all(training, table.schema.task(), table.rows.len());
    let start = Instant::now();
    let (data, sample) = Prepared::new(table, threads.count);
    let fitter = Fitter { data: &data, validation, threads };
    let to_cross_validate =
        (training.min_score.is_some() && validation.is_none()).then(|| sample.clone());
    let fit = fitter.fit(sample, &recipes)?;
    let seconds = start.elapsed().as_secs_f64();
    if fit.tree.depth() > limits::DEPTH {
        let why = message!(
            "the tree is deeper than the limit of ",
            limits::DEPTH.to_string(),
            " tests; prune it, or set ",
            max_depth = limits::DEPTH,
            " or less"
        );
        return Err(Error::limit(why));
    }
    let ((metric, value), scored_on) = match (&validation, to_cross_validate) {
        (Some(rows), _) if fit.recipe.pruning == Pruning::ReducedError => {
            (Scores::of_tree(&fit.tree, rows).headline(), ScoredOn::Pruning)
        }
        (Some(rows), _) => (Scores::of_tree(&fit.tree, rows).headline(), ScoredOn::Validation),
        (_, Some(sample)) => (
            evaluate::run(fitter, &sample, &recipes)
                .map_err(|error| error.blame("min_score"))?
                .scores
                .headline(),
            ScoredOn::CrossValidation,
        ),
        _ => (training_score(&fit.tree, table), ScoredOn::Training),
    };
    let score = Score { metric, value, scored_on };
    training.min_score.map_or(Ok(()), |least| score.require(least))?;
    let mut diagnostics = table.diagnostics().to_vec();
    diagnostics.extend(single_answer(&fit, training));
    let is_fact = |each: &&Diagnostic| {
        matches!(
            each.kind,
            DiagnosticKind::LeftOutColumns
                | DiagnosticKind::UnlabelledRows
                | DiagnosticKind::SingleLeaf
        )
    };
    let facts = Facts {
        rows: table.rows.len(),
        recipe: fit.describe(),
        criterion: fit.recipe.rules.criterion,
        alpha: fit.alpha,
        max_bytes: fit.recipe.max_bytes,
        score,
        notes: diagnostics.iter().filter(is_fact).map(|each| each.cause.clone()).collect(),
        reading: table.format().saved(),
    };
    diagnostics.extend(
        validation
            .iter()
            .flat_map(|rows| rows.diagnostics())
            .map(|each| each.clone().about("in the validation file")),
    );
    diagnostics.retain(|each| settings.reports(each));
    let Fit { tree, recipe, steps, candidates, .. } = fit;
    let predictions = tree.map(|id| Prediction::of(&tree[id].value));
    let model =
        Model(dtree_model::Model::new(table.schema.clone(), predictions, Some(tree), None, facts));
    let warnings =
        diagnostics.iter().filter(|each| each.is_warning).map(ToString::to_string).collect();
    Ok(Training { model, diagnostics, warnings, candidates, seconds, recipe, steps })
}

/// The leaves have counted their rows already, unless `class_weight` has distorted the counts.
fn training_score(tree: &Tree<Stats>, table: &Table) -> (Metric, f64) {
    if table.row_weights != table.weights {
        return Scores::of_tree(tree, table).headline();
    }
    let (root, loss) = (&tree[NodeId::ROOT].value, tree.loss());
    match table.schema.task() {
        Task::Classification => (Metric::Accuracy, (root.weight - loss) / root.weight),
        Task::Regression => {
            (Metric::RSquared, if loss > 0.0 { 1.0 - loss / root.risk() } else { 1.0 })
        }
    }
}

fn single_answer(fit: &Fit, training: &dtree_options::Training) -> Option<Diagnostic> {
    let (tree, root) = (&fit.tree, &fit.tree[NodeId::ROOT].value);
    let class = |stats: &Stats| stats.majority().map(|majority| majority.0);
    let is_constant = tree.leaves() == 1
        || class(root).is_some() && tree.nodes.iter().all(|node| class(&node.value) == class(root));
    let is_intended = root.is_pure() && root.classes().is_empty()
        || training.max_depth == Some(0)
        || training.max_leaves == Some(1);
    let cause = match fit.recipe.pruning {
        _ if !is_constant || is_intended => return None,
        _ if tree.leaves() > 1 => "each leaf has the same likeliest class",
        _ if root.is_pure() => "every row has the same target",
        Pruning::None => "no split met the rules",
        _ if fit.recipe.max_bytes.is_some() => "no split fitted `max_bytes` and outlasted pruning",
        _ => "no split was good enough to outlast pruning",
    };
    let shape = if tree.leaves() > 1 { "as good as a single leaf" } else { "a single leaf" };
    Some(Diagnostic::warning(
        DiagnosticKind::SingleLeaf,
        format!("the tree is {shape}, with one answer for every row: {cause}"),
    ))
}

impl Training {
    /// What each feature offered at each split of the tree. `table` is the one trained on.
    pub fn trace(&self, table: &Table) -> Vec<NodeTrace> {
        trace(
            table,
            &self.model.tree().map(|id| self.model.stats(id).cloned().unwrap_or_default()),
            &self.recipe.rules,
        )
    }

    /// The cost-complexity sequence of the grown tree, cross-validated. The model's tree is marked
    /// if it was pruned that way. `table` and `options` are those trained with.
    pub fn pruning_table(&self, table: &Table, options: &Options) -> Result<Vec<PruningStep>> {
        if !self.steps.is_empty() {
            return Ok(self.steps.clone());
        }
        let settings = options.check()?.training;
        let recipe = Recipe {
            folds: settings.folds.unwrap_or(self.recipe.folds),
            seed: settings.seed.unwrap_or(self.recipe.seed),
            ..self.recipe.clone()
        };
        let (_, _, mut steps) = Threads::run(settings.threads, None, |threads| {
            let (data, sample) = Prepared::new(table, threads.count);
            Fitter { data: &data, validation: None, threads }.sequence(sample, &recipe)
        })?;
        let in_sequence =
            matches!(self.recipe.pruning, Pruning::None | Pruning::Alpha(_) | Pruning::LeafCost(_))
                && self.recipe.effort.is_none();
        steps.iter_mut().for_each(|step| {
            step.chosen = in_sequence && step.leaves == self.model.tree().leaves()
        });
        Ok(steps)
    }
}
