//! Features that may give the target away.

use std::collections::{HashMap, HashSet};

use dtree_model::text::quoted;
use dtree_model::{Diagnostic, DiagnosticKind, message};

use crate::infer::exclude::{TELLING_ROWS, rises, steps_by_one, top_of_cycle};
use crate::read::Sheet;

/// For a feature that is the target under other labels, or that may only count the rows.
pub(crate) fn leak(
    sheet: &Sheet,
    column: usize,
    target: usize,
    is_only_feature: bool,
) -> Option<Diagnostic> {
    let cells = &sheet.columns[column];
    let (cause, is_warning) = if is_copy(sheet, column, target) {
        (
            format!(
                "matches the target {} one to one, so the model may only repeat it",
                quoted(&sheet.columns[target].name)
            ),
            true,
        )
    } else if !is_only_feature
        && sheet.rows() >= 2 * TELLING_ROWS
        && rises(cells)
        && top_of_cycle(cells).is_none()
    {
        ("rises from row to row, as a counter or a clock does".into(), steps_by_one(cells))
    } else {
        return None;
    };
    let fix = message!(
        "leave it out with ",
        ignore = [&cells.name],
        ", or accept it with ",
        allow = [DiagnosticKind::Leak]
    );
    let mut leak =
        Diagnostic::warning(DiagnosticKind::Leak, format!("{} {cause}", quoted(&cells.name)))
            .with_fix(fix);
    leak.is_warning = is_warning;
    Some(leak)
}

fn is_copy(sheet: &Sheet, column: usize, target: usize) -> bool {
    let (cells, targets, rows) = (&sheet.columns[column], &sheet.columns[target], sheet.rows());
    if rows < TELLING_ROWS {
        return false;
    }
    if cells.codes.is_empty() && targets.codes.is_empty() && cells.numbers == targets.numbers {
        return true;
    }
    // Values that hardly repeat pair off by chance.
    let (mut pairs, mut seen) = (HashMap::new(), HashSet::new());
    let is_paired = |row: usize| match pairs.insert(targets.identity(row), cells.identity(row)) {
        Some(earlier) => earlier == cells.identity(row),
        None => {
            seen.insert(cells.identity(row))
                && 2 * seen.len() <= rows.min(2 * dtree_model::limits::LABELS)
        }
    };
    (0..rows).all(is_paired) && seen.len() > 1
}
