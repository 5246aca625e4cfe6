//! Finds rows that are so like their neighbours that shuffled folds would flatter a score.
//!
//! Each feature is asked whether a row lies nearer to the next row than to a distant one with the
//! same target. For independent rows that is so half the time, even in a file sorted by class.

use dtree_data::{Table, Targets};
use dtree_model::schema::FieldType;
use dtree_model::{Diagnostic, DiagnosticKind, message};

use crate::folds::target_key;
use crate::random::mix;

const MOST_PAIRS: usize = 1_000;
const MOST_FEATURES: usize = 50;
/// A feature needs this many pairs that do not tie.
const LEAST_PAIRS: usize = 50;
/// More than half of the features, and at least two, must find the next row nearer this often.
const ALIKE: f64 = 0.68;

pub(super) fn diagnostics(table: &Table, has_copies: bool) -> impl Iterator<Item = Diagnostic> {
    let cause = "whole weights count as copies of a row, which fall into different folds";
    let fix = message!("if they are not counts, keep each row whole with ", group = "@row");
    let copies =
        has_copies.then(|| Diagnostic::note(DiagnosticKind::AlikeRows, cause.into()).with_fix(fix));
    copies.into_iter().chain(neighbours(table))
}

fn neighbours(table: &Table) -> Option<Diagnostic> {
    let is_alike = table.groups.is_none()
        && table.times.is_none()
        && likeness(table).is_some_and(|share| share >= ALIKE);
    let fix = message!(
        "name what they share with `group` or `order_by`, score on a `validation` file, or accept that with ",
        allow = [DiagnosticKind::AlikeRows]
    );
    let cause = "neighbouring rows are alike, so shuffled folds may flatter the score";
    is_alike.then(|| Diagnostic::warning(DiagnosticKind::AlikeRows, cause.into()).with_fix(fix))
}

fn likeness(table: &Table) -> Option<f64> {
    let (rows, target) = (table.rows.len(), |row: usize| target_key(&table.targets, row as u32));
    let mut order: Vec<_> = (0..rows).map(|row| (target(row), mix(row as u64), row)).collect();
    order.sort_unstable();
    let is_regression = matches!(table.targets, Targets::Values(_));
    // A row, the one after it, and a distant one whose target is next to that one's.
    let triple = |pair: &[(u64, u64, usize)]| {
        let (row, distant) = (pair[0].2, pair[1].2);
        (row > 0
            && row - 1 != distant
            && (is_regression || target(row - 1) == pair[0].0 && pair[1].0 == pair[0].0))
            .then(|| [row - 1, row, distant])
    };
    let triples: Vec<_> =
        order.windows(2).step_by(rows.div_ceil(MOST_PAIRS).max(1)).filter_map(triple).collect();
    let share = |(feature, field): (usize, &dtree_model::schema::Field)| {
        let is_nearer = |rows: &[usize; 3]| {
            let [own, next, distant] = rows.map(|row| table.rows.key(row, feature));
            let distance = |other: u64| match field.ty {
                FieldType::Number(ty) => {
                    Some((ty.number(own?).to_f64() - ty.number(other).to_f64()).abs())
                }
                _ => Some(f64::from(own? != other)),
            };
            let (near, far) = (distance(next?)?, distance(distant?)?);
            (near != far).then_some(near < far)
        };
        let answers: Vec<_> = triples.iter().filter_map(is_nearer).collect();
        (answers.len() >= LEAST_PAIRS)
            .then(|| answers.iter().filter(|&&nearer| nearer).count() as f64 / answers.len() as f64)
    };
    let features = table.schema.features.iter().enumerate();
    let mut shares: Vec<_> = features
        .step_by(table.schema.features.len().div_ceil(MOST_FEATURES))
        .filter_map(share)
        .collect();
    shares.sort_by(f64::total_cmp);
    // One feature alone may only be what the file is sorted by.
    shares.get(shares.len().checked_sub(2)?.div_ceil(2)).copied()
}
