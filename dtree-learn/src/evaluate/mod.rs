//! Scores a recipe on rows that its trees never saw.

mod metrics;

pub use metrics::{ClassScores, Confusion, Errors, Scores};

use crate::Progress;
use crate::fit::{Fitter, Folds, Recipe, table_bytes};
use crate::grow::{Prepared, Sample};
use crate::threads::Threads;
use dtree_data::Table;
use dtree_model::Error;
use dtree_model::Result;
use dtree_options::Options;

/// What a cross-validation found.
#[derive(Clone, Debug)]
pub struct CrossValidation {
    /// The scores of all the held-out predictions together.
    pub scores: Scores,
    /// How many folds there were.
    pub folds: usize,
    /// The mean leaves of the folds' trees.
    pub leaves: f64,
    /// The mean bytes of their tables.
    pub table_bytes: f64,
}

/// Predicts each row by a tree that was trained without it. Each fold repeats the whole recipe,
/// the choice of alpha or of the algorithm included.
pub fn cross_validate(
    table: &Table,
    options: &Options,
    progress: Option<&Progress>,
) -> Result<CrossValidation> {
    let settings = options.check()?;
    table.check_read_with(&settings)?;
    let validation = validation(table, &settings.training)?;
    let recipes = Recipe::all(&settings.training, table.schema.task(), table.rows.len());
    Threads::run(settings.training.threads, progress, |threads| {
        let (data, sample) = Prepared::new(table, threads.count);
        run(Fitter { data: &data, validation: validation.as_ref(), threads }, &sample, &recipes)
    })
}

/// The rows of the `validation` file, if there is one.
pub(crate) fn validation(
    table: &Table,
    training: &dtree_options::Training,
) -> Result<Option<Table>> {
    let read = |path: &std::path::PathBuf| table.held_out(dtree_data::Source::File(path));
    training.validation.as_ref().map(read).transpose().map_err(|error| error.blame("validation"))
}

pub(crate) fn run(fitter: Fitter, sample: &Sample, recipes: &[Recipe]) -> Result<CrossValidation> {
    let table = fitter.data.table;
    let folds = Folds::stratified(fitter.data, sample, recipes[0].folds, recipes[0].seed);
    if folds.0.is_empty() {
        return Err(Error::new("cross-validation needs at least two rows"));
    }
    let results = folds.run(fitter.data, sample, fitter.threads, |sample, held_out| {
        let tree = fitter.alone().fit(sample, recipes)?.tree;
        Ok((
            metrics::predict(&tree, table, held_out),
            [tree.leaves(), table_bytes(&tree, &table.schema)],
        ))
    })?;
    let mean = |size: usize| {
        results.iter().map(|result| result.1[size]).sum::<usize>() as f64 / results.len() as f64
    };
    let predictions: Vec<_> = results.iter().flat_map(|result| result.0.iter().copied()).collect();
    Ok(CrossValidation {
        scores: Scores::of(table, &folds.0.concat(), &predictions),
        folds: results.len(),
        leaves: mean(0),
        table_bytes: mean(1),
    })
}
