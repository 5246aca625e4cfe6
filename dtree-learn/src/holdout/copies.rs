//! Brings weights and repeated lines to one form, so that both give the same folds and model.
//!
//! Rows that are equal by chance are written out one by one, and fall into different folds. Copies
//! stay together: as one weighted row if they are many, and as a family of plain rows if they are
//! few, since a table without weights trains faster.

use std::borrow::Cow;

use dtree_data::Table;

use super::order::{self, target_key};
use super::repeats::{self, Originals};

/// Weights are written out to this many rows, or to `MOST_GROWTH` times the table's own.
const MOST_WRITTEN_ROWS: usize = 200_000;
const MOST_GROWTH: usize = 4;
/// Past that, each row of a short table becomes this many equal pieces.
const PIECES: usize = 100;
/// Copies are merged if they make a table this many times as long as it is without them.
const MERGED_FROM: f64 = 1.25;

/// A table in the form that folds are made of.
pub(crate) struct Settled<'a> {
    pub table: Cow<'a, Table>,
    /// By row: a number that it shares with its copies. Empty if no row has a copy.
    pub(super) families: Vec<u32>,
    /// How many of the given rows are copies of another.
    pub(super) copies: usize,
    /// Whether some row's weight was parted, so that it falls into different folds.
    pub(super) parts_weights: bool,
}

/// What becomes of one given row.
#[derive(Clone, Copy, PartialEq)]
struct Form {
    /// The rows that it is written as: 0 if it was merged into another.
    pieces: usize,
    /// Their weight together.
    weight: f64,
    /// The given rows that it stands for.
    lines: u32,
}

impl<'a> Settled<'a> {
    /// For a job that holds no rows out.
    pub(crate) fn unchanged(table: &'a Table) -> Self {
        Self { table: Cow::Borrowed(table), families: Vec::new(), copies: 0, parts_weights: false }
    }

    /// The table as it is, with its copies known.
    pub(super) fn in_families(table: &'a Table) -> Self {
        let originals = repeats::originals(table);
        let families = originals.map(|originals| families(&as_given(table), &originals));
        Self { families: families.unwrap_or_default(), ..Self::unchanged(table) }
    }

    pub(crate) fn of(table: &'a Table) -> Self {
        let Some(originals) = repeats::originals(table) else { return Self::unchanged(table) };
        let mut forms = as_given(table);

        let sets = copies_of_one_line(table, &originals);
        let copies = sets.iter().map(|set| set.len() - 1).sum::<usize>();
        let are_counts = table.row_weights.is_none() || table.counts().is_some();
        let merges = are_counts && has_many_copies(&forms, &originals, copies);
        if merges {
            sets.iter().for_each(|set| merge(&mut forms, set));
        }
        if table.counts().is_some() {
            let written = (0..forms.len()).filter(|&row| !merges || originals[row].is_none());
            write_out(table, &mut forms, &Vec::from_iter(written));
        }

        let parts_weights =
            forms.iter().zip(&originals).any(|(form, first)| form.pieces > 1 && first.is_none());
        let is_unchanged = forms.iter().all(|form| form.pieces == 1);
        Self {
            table: if is_unchanged {
                Cow::Borrowed(table)
            } else {
                Cow::Owned(rewritten(table, &forms))
            },
            families: families(&forms, &originals),
            copies,
            parts_weights,
        }
    }
}

fn as_given(table: &Table) -> Vec<Form> {
    let form = |row| Form { pieces: 1, weight: table.row_weight(row), lines: 1 };
    table.all_rows().into_iter().map(form).collect()
}

/// The sets of two or more copies that also share their target, group and time.
fn copies_of_one_line(table: &Table, originals: &Originals) -> Vec<Vec<u32>> {
    let original = |row: u32| originals[row as usize];
    let mut has_copy = vec![false; originals.len()];
    for row in table.all_rows() {
        if let Some(first) = original(row).filter(|&first| first != row) {
            has_copy[first as usize] = true;
            has_copy[row as usize] = true;
        }
    }
    let mut rows = table.all_rows();
    rows.retain(|&row| has_copy[row as usize]);

    let compare = |a: u32, b: u32| {
        let by_target = target_key(&table.targets, a).cmp(&target_key(&table.targets, b));
        by_target
            .then_with(|| order::by_group_and_time(table, a, b))
            .then_with(|| order::by_features(table, a, b))
    };
    let rows = order::sorted(&rows, |row| original(row).unwrap_or(row), compare);
    let sets = rows.chunk_by(|&a, &b| compare(a, b).is_eq());
    sets.filter(|set| set.len() > 1).map(Vec::from).collect()
}

fn has_many_copies(forms: &[Form], originals: &Originals, copied_lines: usize) -> bool {
    let mut with_copies = 0.0;
    let mut unmerged_lines = 0.0;
    for (form, original) in forms.iter().zip(originals) {
        with_copies += form.weight;
        unmerged_lines += if original.is_some() { 1.0 } else { form.weight };
    }
    let without_copies = unmerged_lines - copied_lines as f64;
    // Past the limit, copies could not be written out anyway.
    with_copies >= MERGED_FROM * without_copies || with_copies > most_written(forms.len())
}

fn most_written(rows: usize) -> f64 {
    MOST_WRITTEN_ROWS.max(MOST_GROWTH * rows) as f64
}

/// Gives the first of some equal rows the weight of all.
fn merge(forms: &mut [Form], set: &[u32]) {
    let weight = set.iter().map(|&row| forms[row as usize].weight).sum();
    for &row in set {
        forms[row as usize].pieces = 0;
    }
    forms[set[0] as usize] = Form { pieces: 1, weight, lines: set.len() as u32 };
}

/// Writes each of these rows as often as its weight says, or as near to that as there is room for.
fn write_out(table: &Table, forms: &mut [Form], rows: &[usize]) {
    let total: f64 = rows.iter().map(|&row| forms[row].weight).sum();
    let are_shuffled = table.groups.is_none() && table.times.is_none();
    let most_pieces = if total <= most_written(forms.len()) {
        usize::MAX
    } else if are_shuffled && rows.len() * PIECES <= MOST_WRITTEN_ROWS {
        PIECES
    } else {
        1
    };
    for &row in rows {
        forms[row].pieces = most_pieces.min(forms[row].weight as usize);
    }
}

fn rewritten(table: &Table, forms: &[Form]) -> Table {
    let mut rows = Vec::new();
    let mut weights = Vec::new();
    let mut lines = Vec::new();
    for (form, row) in forms.iter().zip(0..) {
        for _ in 0..form.pieces {
            rows.push(row);
            weights.push(form.weight / form.pieces as f64);
            lines.push(form.lines);
        }
    }
    table.select(&rows).reweighted(weights, lines)
}

/// By row of the rewritten table: the first row of its family there.
fn families(forms: &[Form], originals: &Originals) -> Vec<u32> {
    let mut first_by_original = vec![None; forms.len()];
    let mut families = Vec::new();
    for (form, original) in forms.iter().zip(originals) {
        for _ in 0..form.pieces {
            let row = families.len() as u32;
            families.push(match original {
                Some(original) => *first_by_original[*original as usize].get_or_insert(row),
                None => row,
            });
        }
    }
    let has_copies = families.iter().zip(0..).any(|(&first, row)| first != row);
    if has_copies { families } else { Vec::new() }
}
