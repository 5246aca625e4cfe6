//! A second file of held-out rows.

use dtree_data::Table;
use dtree_model::text::counted;
use dtree_model::{Diagnostic, DiagnosticKind, Error, Result};

use super::{Holdout, Settled, repeats};
use crate::grow::{BinLimits, Prepared};

/// Each part costs one more training, and the other parts must be enough to choose by.
const PARTS: usize = 3;
/// The bins serve only to tell the rows apart.
const BINS: usize = 255;

/// One way to part a validation file, so that no row both guides training and scores it.
pub(crate) struct Part {
    pub to_choose_by: Table,
    pub to_score: Vec<u32>,
}

/// Between them, the parts score every row. There are none if the file cannot be parted.
pub(crate) fn parts(validation: &Table, seed: u64) -> Vec<Part> {
    let settled = Settled::in_families(validation);
    let (data, sample) = Prepared::binned(validation, BinLimits::at_most(BINS), false, 1);
    let families = &settled.families;
    let holdout = Holdout { data: &data, families, folds: PARTS, uses_every_fold: true, seed };
    let part = |fold: super::Fold| Part {
        to_choose_by: validation.select(&fold.training(&data, &sample).rows),
        to_score: fold.held_out,
    };
    holdout.strict(&sample).into_iter().map(part).collect()
}

/// The rows of a second file that have no copy in the `training` table. It reports the others.
pub(crate) fn without_copies(training: &Table, held_out: Table) -> Result<Table> {
    let Some(originals) = repeats::originals(&training.followed_by(&held_out)) else {
        return Ok(held_out);
    };
    let (of_training, of_held_out) = originals.split_at(training.rows.len());
    let mut is_trained_on = vec![false; originals.len()];
    for &original in of_training.iter().flatten() {
        is_trained_on[original as usize] = true;
    }
    let is_copy =
        |row: u32| of_held_out[row as usize].is_some_and(|first| is_trained_on[first as usize]);
    let mut fresh = held_out.all_rows();
    fresh.retain(|&row| !is_copy(row));

    let copies = held_out.rows.len() - fresh.len();
    if copies == 0 {
        return Ok(held_out);
    }
    if fresh.is_empty() {
        return Err(Error::new(
            "every held-out row is a copy of a training row, so none can score the model; give a file of other rows",
        ));
    }
    let cause = counted(
        copies,
        "row is a copy of a training row, and was",
        "rows are copies of training rows, and were",
    ) + " left out";
    let note = Diagnostic::note(DiagnosticKind::CopiedRows, cause).counting(copies);
    Ok(held_out.select(&fresh).noting(note))
}
