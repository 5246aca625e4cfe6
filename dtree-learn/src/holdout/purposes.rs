//! The folds that each job gets: as few as can settle it.

use dtree_data::{Table, Targets};
use dtree_model::{Error, Result};

use super::{Fold, Holdout, enough};
use crate::goal::Goal;
use crate::grow::Sample;

/// A smaller sample is split into folds several times over, since one split's luck would sway pruning.
const ROWS_FOR_ONE_SPLIT: usize = 3_000;
const MOST_REPEATS: usize = 5;
/// This many held-out rows settle a tree's choices, and further folds would only cost time.
const ROWS_FOR_A_TREE: usize = 20_000;
/// Reduced-error pruning holds out one fold of this many.
const REDUCED_ERROR_FOLDS: usize = 3;

/// An ensemble costs far more than a tree, so it makes do with these held-out rows and folds.
const ROWS_FOR_AN_ENSEMBLE: usize = 1_000;
const MOST_ENSEMBLE_FOLDS: usize = 5;
/// A metric or a threshold rests on the positive class, and needs this many of its rows.
const POSITIVES_FOR_A_METRIC: f64 = 250.0;
/// Where a few rare rows make most of the loss, this many of them must be held out.
const ROWS_THAT_MATTER: f64 = 50.0;
/// Under normal noise a third of the rows matter, so this share of them is rare in any table.
const RARE_SHARE: f64 = 0.1;
/// From this many rows on, a model loses little if it is trained without one fold.
const ROWS_TO_SPARE: usize = 100_000;

/// The folds that say when boosting stops.
pub(crate) struct Stopping {
    pub folds: Vec<Fold>,
    /// Whether the first fold's own model is kept, and none is boosted on every row.
    pub keeps_first_model: bool,
}

impl Holdout<'_> {
    /// Every fold, for a score that is reported or that a gate checks.
    pub(crate) fn to_score(self, sample: &Sample) -> Result<Vec<Fold>> {
        let folds = self.strict(sample);
        if folds.is_empty() { Err(no_folds(self.data.table)) } else { Ok(folds) }
    }

    /// The same, but of a large sample only the first few, for a job that needs many scores.
    pub(crate) fn to_compare(self, sample: &Sample) -> Result<Vec<Fold>> {
        Ok(self.sufficient(self.to_score(sample)?))
    }

    pub(crate) fn to_find_threshold(self, sample: &Sample) -> Result<Vec<Fold>> {
        let folds = self.sufficient(self.lenient(sample));
        if folds.is_empty() { Err(no_folds(self.data.table)) } else { Ok(folds) }
    }

    /// Refuses groups and times that allow no fold. Nothing could then say how far to prune or boost.
    pub(crate) fn check_splittable(self, sample: &Sample) -> Result<()> {
        if self.data.table.is_structured() { self.to_score(sample).map(drop) } else { Ok(()) }
    }

    /// For a tree's alpha, smoothing and recipe.
    pub(crate) fn to_prune(self, sample: &Sample) -> Vec<Fold> {
        let most = if self.data.table.times.is_some() { 1 } else { MOST_REPEATS };
        let repeats = (ROWS_FOR_ONE_SPLIT / sample.rows.len()).clamp(1, most) as u64;
        let mut folds = Vec::new();
        for repeat in 0..repeats {
            let reseeded = Self { seed: self.seed ^ repeat << 32, ..self };
            folds.extend(self.sufficient(reseeded.lenient(sample)));
        }
        folds
    }

    /// A third of the rows: the latest, if they have times. It is empty if there is no such third.
    pub(crate) fn to_reduce_error(self, sample: &Sample) -> Fold {
        let mut thirds = self.with_folds(REDUCED_ERROR_FOLDS).lenient(sample).into_iter();
        let third =
            if self.data.table.times.is_some() { thirds.next() } else { thirds.next_back() };
        third.unwrap_or_default()
    }

    pub(crate) fn to_stop_boosting(self, sample: &Sample, goal: &Goal) -> Stopping {
        let table = self.data.table;
        let rows = rows_to_judge_by(table, sample, goal);
        let keeps_first_model = sample.rows.len() >= ROWS_TO_SPARE
            && rows <= sample.rows.len() / self.folds
            && table.times.is_none()
            && !table.has_outliers();
        // Groups differ more than rows do, so each of them counts.
        let needs_every_group =
            table.groups.is_some() && table.times.is_none() && !keeps_first_model;
        let rows = if needs_every_group { sample.rows.len() } else { rows };

        // Where most rows are needed, the folds take in every row between them.
        let needs_most_rows = sample.rows.len() < 2 * rows;
        let count = if needs_most_rows { self.folds.min(MOST_ENSEMBLE_FOLDS) } else { self.folds };
        let mut folds = self.with_folds(count).lenient(sample);
        folds.truncate(enough(&folds, rows).min(MOST_ENSEMBLE_FOLDS));
        Stopping { folds, keeps_first_model }
    }

    /// Whether a few of the rows make most of the loss.
    pub(crate) fn has_rare_rows(self, sample: &Sample) -> bool {
        let rare = ROWS_THAT_MATTER.min(RARE_SHARE * sample.rows.len() as f64);
        rows_that_matter(self.data.table, sample) < rare
    }

    /// For the size of an ensemble within `max_bytes`.
    pub(crate) fn to_size_ensemble(self, sample: &Sample, goal: &Goal) -> Vec<Fold> {
        let table = self.data.table;
        let mut folds = self.with_folds(self.folds.min(MOST_ENSEMBLE_FOLDS)).lenient(sample);
        if table.groups.is_none() {
            folds.truncate(enough(&folds, rows_to_judge_by(table, sample, goal)));
        }
        folds
    }

    /// Of a large sample's folds, the first few. Groups and stretches of time differ more than rows
    /// do, so each of their folds counts.
    fn sufficient(self, mut folds: Vec<Fold>) -> Vec<Fold> {
        if !self.uses_every_fold && !self.data.table.is_structured() {
            folds.truncate(enough(&folds, ROWS_FOR_A_TREE));
        }
        folds
    }
}

fn no_folds(table: &Table) -> Error {
    let (option, need) = match (&table.times, &table.groups) {
        (Some(_), Some(_)) => (
            "group",
            "earlier rows from other groups than the later ones; keep only one of `group` and `order_by`",
        ),
        (Some(_), None) => {
            ("order_by", "different rows of two times or more; correct `order_by`, or remove it")
        }
        (None, Some(_)) => {
            ("group", "two groups or more that are not copies; correct `group`, or remove it")
        }
        (None, None) => return Error::new("cross-validation needs two different rows or more"),
    };
    Error::of(option, format!("cross-validation needs {need}"))
}

/// How many held-out rows an ensemble's choice needs.
fn rows_to_judge_by(table: &Table, sample: &Sample, goal: &Goal) -> usize {
    let mut share = ROWS_THAT_MATTER / rows_that_matter(table, sample);
    if let Some(positive) = goal.positive
        && (goal.given_metric.is_some() || goal.threshold.is_some())
    {
        let positives = sample.class_counts(table)[positive];
        share = share.max(POSITIVES_FOR_A_METRIC / positives as f64);
    }
    let rows = (share.min(1.0) * sample.rows.len() as f64) as usize;
    rows.max(ROWS_FOR_AN_ENSEMBLE)
}

/// How many rows share the squared error of one constant answer, by Kish's effective sample size.
fn rows_that_matter(table: &Table, sample: &Sample) -> f64 {
    let mut rows = sample.rows.clone();
    rows.retain(|&row| !table.is_outlier(row));
    let errors: Vec<f64> = match &table.targets {
        Targets::Values(values) => {
            let values = at_most_one(rows.iter().map(|&row| values[row as usize]).collect());
            let mean = fixed_point_sum(values.iter().copied()) / rows.len() as f64;
            values.iter().map(|value| value - mean).collect()
        }
        Targets::Classes { classes, .. } => {
            let counts = sample.class_counts(table);
            let share =
                |row: u32| counts[classes[row as usize] as usize] as f64 / rows.len() as f64;
            rows.iter().map(|&row| 1.0 - share(row)).collect()
        }
    };
    let loss = |(&row, error): (&u32, &f64)| table.weight(row) * error * error;
    let losses = at_most_one(rows.iter().zip(&errors).map(loss).collect());
    let total = fixed_point_sum(losses.iter().copied());
    let squares = fixed_point_sum(losses.iter().map(|loss| loss * loss));
    if squares > 0.0 { total * total / squares } else { rows.len() as f64 }
}

/// The numbers as shares of the largest, so that their powers neither overflow nor all vanish.
fn at_most_one(mut numbers: Vec<f64>) -> Vec<f64> {
    let largest = numbers.iter().fold(f64::MIN_POSITIVE, |most, number| most.max(number.abs()));
    for number in &mut numbers {
        *number /= largest;
    }
    numbers
}

/// A sum of terms between -1 and 1 that does not depend on their order, and needs no sort.
fn fixed_point_sum(terms: impl Iterator<Item = f64>) -> f64 {
    const ONE: f64 = (1_u64 << 62) as f64;
    let units: i128 = terms.map(|term| i128::from((term * ONE) as i64)).sum();
    units as f64 / ONE
}
