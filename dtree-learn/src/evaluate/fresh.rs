//! Trains a recipe so that some rows have no say in it, and hands those over to be scored.

use dtree_data::Table;
use dtree_model::estimator::Estimator;
use dtree_model::{Result, ScoredOn};

use crate::fit::Fitter;
use crate::grow::Sample;
use crate::holdout::{self, Fold};
use crate::learner::Learner;

/// What a job makes of one model, given a table and the rows of it to score the model on.
pub(super) trait Measure<'a, R>: Fn(Estimator, &'a Table, &[u32]) -> R + Sync {}
impl<'a, R, F: Fn(Estimator, &'a Table, &[u32]) -> R + Sync> Measure<'a, R> for F {}

/// What was made of each model. There is at least one.
pub(super) struct Measured<'a, R> {
    pub each: Vec<R>,
    /// The table that holds the scored rows.
    pub table: &'a Table,
    pub scored_on: ScoredOn,
}

/// Repeats the whole recipe in each fold.
pub(super) fn in_folds<'a, R: Send>(
    learner: Learner<'a>,
    sample: &Sample,
    folds: &[Fold],
    measure: impl Measure<'a, R>,
) -> Result<Measured<'a, R>> {
    let table = learner.fitter.data.table;
    let each = learner.in_folds(folds, sample, |learner, sample, held_out| {
        Ok(measure(learner.learn(sample)?.estimator, table, held_out))
    })?;
    Ok(Measured { each, table, scored_on: ScoredOn::CrossValidation })
}

/// Scores on the validation file. If that also guides training, and the score is `for_gates`, each
/// part of it scores a model that only the other parts guided.
pub(super) fn on_validation<'a, R: Send>(
    learner: Learner<'a>,
    sample: Sample,
    table: &'a Table,
    for_gates: bool,
    measure: impl Measure<'a, R>,
) -> Result<Measured<'a, R>> {
    let scored_on = learner.validation_role();
    if scored_on.is_fresh() || !for_gates {
        let each = vec![measure(learner.learn(sample)?.estimator, table, &table.all_rows())];
        return Ok(Measured { each, table, scored_on });
    }

    let parts = holdout::parts(table, learner.fitter.holdout.seed);
    if parts.is_empty() {
        let folds = learner.fitter.holdout.to_score(&sample)?;
        return in_folds(learner, &sample, &folds, measure);
    }
    let mut each = Vec::new();
    for part in &parts {
        let validation = Some(&part.to_choose_by);
        let fitter = Fitter { validation, wants_curve: false, ..learner.fitter };
        let estimator = Learner { fitter, ..learner }.learn(sample.clone())?.estimator;
        each.push(measure(estimator, table, &part.to_score));
    }
    Ok(Measured { each, table, scored_on: ScoredOn::Validation })
}
