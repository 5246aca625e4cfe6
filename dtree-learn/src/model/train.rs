//! The driver: from a table and options to a model.

use std::time::Instant;

use super::{Facts, Model, Score};
use crate::evaluate::{self, Scores};
use crate::fit::{Fit, Fitter, Pruning, Recipe, crew};
use crate::grow::{Prepared, trace};
use crate::options::{Settings, Warning};
use crate::text::counted;
use crate::tree::{NodeId, Tree};
use crate::{
    Candidate, Metric, NodeTrace, Options, Progress, PruningStep, Result, ScoredOn, Table, Task,
};

/// A model, and what was learned on the way to it.
#[derive(Clone, Debug)]
pub struct Training {
    /// The model.
    pub model: Model,
    /// What the user should know, unless `allow` says that they do.
    pub warnings: Vec<String>,
    /// What `algo = "auto"` chose among.
    pub candidates: Vec<Candidate>,
    /// The time from the table to the pruned tree, sorting included and scoring not.
    pub seconds: f64,
    recipe: Recipe,
    steps: Vec<PruningStep>,
}

/// Trains on a table, which the same options should have read.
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
    let validation = Table::validation(&table.schema, &settings)?;
    let recipes = Recipe::all(&settings, table.schema.task(), table.rows.len());
    let crew = crew(&settings, progress);

    let start = Instant::now();
    let (data, sample) = Prepared::new(table, crew.threads);
    let fitter = Fitter { data: &data, validation: validation.as_ref(), crew };
    let to_cross_validate =
        (settings.min_score.is_some() && validation.is_none()).then(|| sample.clone());
    let fit = fitter.fit(sample, &recipes)?;
    let seconds = start.elapsed().as_secs_f64();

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
    settings.min_score.map_or(Ok(()), |least| score.require(least))?;

    let (mut notes, mut warnings) = (table.notes.clone(), Vec::new());
    for (warning, message) in concerns(table, &fit, &settings) {
        if !settings.allow.iter().flatten().any(|&allowed| allowed == warning) {
            warnings.push(format!("{message}; `allow = [{:?}]` accepts that", warning.word()));
        }
        notes.push(message);
    }
    let Fit { tree, recipe, alpha, steps, candidates } = fit;
    let chosen = if candidates.is_empty() { "" } else { ", the best recipe of those tried" };
    let (rows, criterion, max_bytes) = (table.rows.len(), recipe.rules.criterion, recipe.max_bytes);
    let facts = Facts {
        rows,
        recipe: format!("{recipe}{chosen}"),
        criterion,
        alpha,
        max_bytes,
        score,
        notes,
    };
    let model =
        Model { schema: table.schema.clone(), tree, facts, format: super::save::reading(options) };
    Ok(Training { model, warnings, candidates, seconds, recipe, steps })
}

/// The leaves have counted their rows already, unless `class_weight` has distorted the counts.
fn training_score(tree: &Tree, table: &Table) -> (Metric, f64) {
    if table.row_weights != table.weights {
        return Scores::of_tree(tree, table).headline();
    }
    let root = &tree[NodeId::ROOT];
    let loss = tree.loss();
    match table.schema.task() {
        Task::Classification => (Metric::Accuracy, (root.weight - loss) / root.weight),
        Task::Regression => {
            (Metric::RSquared, if loss > 0.0 { 1.0 - loss / root.risk() } else { 1.0 })
        }
    }
}

fn concerns(table: &Table, fit: &Fit, settings: &Settings) -> Vec<(Warning, String)> {
    let mut concerns = Vec::new();
    if table.unlabelled > 0 {
        let rows =
            counted(table.unlabelled, "row has no target and was", "rows have no target and were");
        concerns.push((Warning::UnlabelledRows, format!("{rows} skipped")));
    }
    let root = &fit.tree[NodeId::ROOT];
    if root.split.is_none()
        && (!root.is_pure() || !root.classes().is_empty())
        && settings.max_depth != Some(0)
        && settings.max_leaves != Some(1)
    {
        let cause = match fit.recipe.pruning {
            _ if root.is_pure() => "every row has the same target",
            Pruning::None => "no split met the rules",
            _ if fit.recipe.max_bytes.is_some() => {
                "no split fitted `max_bytes` and outlasted pruning"
            }
            _ => "no split was good enough to outlast pruning",
        };
        concerns.push((
            Warning::SingleLeaf,
            format!("the tree is a single leaf, with one answer for every row: {cause}"),
        ));
    }
    concerns
}

impl Training {
    /// What each feature offered at each split of the tree. `table` is the one trained on.
    pub fn trace(&self, table: &Table) -> Vec<NodeTrace> {
        trace(table, &self.model.tree, &self.recipe.rules)
    }

    /// The cost-complexity sequence of the grown tree, cross-validated. The model's tree is marked
    /// if it was pruned that way. `table` and `options` are those trained with.
    pub fn pruning_table(&self, table: &Table, options: &Options) -> Result<Vec<PruningStep>> {
        if !self.steps.is_empty() {
            return Ok(self.steps.clone());
        }
        let crew = crew(&options.check()?, None);
        let (data, sample) = Prepared::new(table, crew.threads);
        let (_, _, mut steps) =
            Fitter { data: &data, validation: None, crew }.sequence(sample, &self.recipe)?;
        let in_sequence =
            matches!(self.recipe.pruning, Pruning::None | Pruning::Alpha(_) | Pruning::LeafCost(_))
                && self.recipe.effort.is_none();
        steps
            .iter_mut()
            .for_each(|step| step.chosen = in_sequence && step.leaves == self.model.tree.leaves());
        Ok(steps)
    }
}
