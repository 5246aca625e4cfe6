//! Scores a recipe on rows that its trees never saw.

mod metrics;

pub use metrics::{ClassScores, Confusion, Errors, Scores};

use crate::fit::{Fitter, Folds, Recipe, crew};
use crate::grow::{Prepared, Sample};
use crate::{Error, Options, Progress, Result, Table, pack};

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
    let crew = crew(&settings, progress);
    let validation = Table::validation(&table.schema, &settings)?;
    let (data, sample) = Prepared::new(table, crew.threads);
    let recipes = Recipe::all(&settings, table.schema.task(), table.rows.len());
    run(Fitter { data: &data, validation: validation.as_ref(), crew }, &sample, &recipes)
}

pub(crate) fn run(fitter: Fitter, sample: &Sample, recipes: &[Recipe]) -> Result<CrossValidation> {
    let table = fitter.data.table;
    let folds = Folds::deal(fitter.data, sample, recipes[0].folds, recipes[0].seed);
    if folds.0.is_empty() {
        return Err(Error::new("cross-validation needs at least two rows"));
    }
    let results = folds.run(fitter.data, sample, fitter.crew, |sample, held_out| {
        let tree = fitter.alone().fit(sample, recipes)?.tree;
        Ok((
            metrics::predict(&tree, table, held_out),
            [tree.leaves(), pack::table_bytes(&tree, &table.schema)],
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
