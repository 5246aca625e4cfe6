//! A second file of held-out rows.

use std::collections::HashSet;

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

/// The rows of a second file that are fresh to the `training` table. It reports the others.
pub(crate) fn fresh_rows(training: &Table, held_out: Table) -> Result<Table> {
    let held_out = without_trained_groups(training, held_out)?;
    let copies = repeats::copied_from_first(&training.followed_by(&held_out), training.rows.len());
    let what = ["is a copy of a training row", "are copies of training rows"];
    without(held_out, &copies, what, "give a file of other rows")
}

fn without_trained_groups(training: &Table, held_out: Table) -> Result<Table> {
    let (Some(trained), Some(own)) = (training.named_groups(), held_out.named_groups()) else {
        return Ok(held_out);
    };
    let trained: HashSet<_> = trained.names.iter().map(|name| name.to_lowercase()).collect();
    let is_trained =
        Vec::from_iter(own.names.iter().map(|name| trained.contains(&name.to_lowercase())));
    let mut rows = Vec::from_iter(0..held_out.rows.len());
    rows.retain(|&row| is_trained[own.of_rows[row] as usize]);

    let what = ["is in a `group` that is trained on", "are in groups that are trained on"];
    let fix = "give a file of other groups, or remove that column from it if its names mean others";
    without(held_out, &rows, what, fix)
}

/// Leaves out some rows, and says `what` one or several of them are.
fn without(held_out: Table, rows: &[usize], what: [&str; 2], fix: &str) -> Result<Table> {
    let [one, several] = what;
    if rows.is_empty() {
        return Ok(held_out);
    }
    if rows.len() == held_out.rows.len() {
        return Err(Error::new(format!(
            "every held-out row {one}, so none can score the model; {fix}"
        )));
    }
    let mut is_kept = vec![true; held_out.rows.len()];
    for &row in rows {
        is_kept[row] = false;
    }
    let mut kept = held_out.all_rows();
    kept.retain(|&row| is_kept[row as usize]);

    let cause =
        counted(rows.len(), &format!("row {one}, and was"), &format!("rows {several}, and were"));
    let note = Diagnostic::note(DiagnosticKind::CopiedRows, cause + " left out");
    Ok(held_out.select(&kept).noting(note.counting(rows.len())))
}
