//! Finds rows that are so like their neighbours that shuffled folds would flatter a score.
//!
//! Each feature is asked whether a row lies nearer to the next row than to a distant one with the
//! same target. For independent rows that is so half the time, even in a file sorted by class.

use dtree_data::{Table, Targets};
use dtree_model::schema::FieldType;
use dtree_model::{Diagnostic, DiagnosticKind, message};

use super::order::{self, target_key};
use crate::random::mix;

const MOST_TRIPLES: usize = 1_000;
const MOST_FEATURES: usize = 50;
/// A feature needs this many triples that do not tie.
const LEAST_TRIPLES: usize = 50;
/// More than half of the features, and at least two, must find the neighbour nearer this often.
const ALIKE: f64 = 0.68;

/// A row, the one after it in the file, and a distant one whose target is next to that one's.
struct Triple {
    row: u32,
    neighbour: u32,
    distant: u32,
}

pub(super) fn warning(table: &Table) -> Option<Diagnostic> {
    if likeness(table)? < ALIKE {
        return None;
    }
    let cause = "neighbouring rows are alike, so shuffled folds may flatter the score";
    let fix = message!(
        "name what they share with `group` or `order_by`, score on a `validation` file, or accept that with ",
        allow = [DiagnosticKind::AlikeRows]
    );
    Some(Diagnostic::warning(DiagnosticKind::AlikeRows, cause.into()).with_fix(fix))
}

/// How often the middle feature finds the neighbour nearer.
fn likeness(table: &Table) -> Option<f64> {
    let triples = triples(table);
    let features = table.schema.features.len();
    let asked = (0..features).step_by(features.div_ceil(MOST_FEATURES));
    let mut shares: Vec<_> =
        asked.filter_map(|feature| share_nearer(table, feature, &triples)).collect();
    shares.sort_by(f64::total_cmp);
    // One feature alone may only be what the file is sorted by.
    if shares.len() < 2 {
        return None;
    }
    let lower_middle = (shares.len() - 1) / 2;
    Some(shares[lower_middle])
}

fn triples(table: &Table) -> Vec<Triple> {
    let rows = table.all_rows();
    let luck: Vec<_> = rows.iter().map(|&row| mix(row.into())).collect();
    let by_target = order::by_target(table, &rows, &luck);
    let target = |row| target_key(&table.targets, row);
    let is_regression = matches!(table.targets, Targets::Values(_));

    let mut triples = Vec::new();
    for pair in by_target.windows(2).step_by(rows.len().div_ceil(MOST_TRIPLES)) {
        let (neighbour, distant) = (pair[0], pair[1]);
        let Some(row) = neighbour.checked_sub(1).filter(|&row| row != distant) else { continue };
        let share_a_class = target(row) == target(neighbour) && target(row) == target(distant);
        // Rows that are equal outright are either held out together, or equal by chance.
        if (is_regression || share_a_class) && order::by_features(table, row, neighbour).is_ne() {
            triples.push(Triple { row, neighbour, distant });
        }
    }
    triples
}

/// The share of the triples in which a feature puts the neighbour nearer, if enough do not tie.
fn share_nearer(table: &Table, feature: usize, triples: &[Triple]) -> Option<f64> {
    let distance = |a: u32, b: u32| {
        let (a, b) = (table.key(a, feature)?, table.key(b, feature)?);
        Some(match table.schema.features[feature].ty {
            FieldType::Number(ty) => (ty.number(a).to_f64() - ty.number(b).to_f64()).abs(),
            _ => f64::from(a != b),
        })
    };
    let mut nearer = 0;
    let mut untied = 0;
    for triple in triples {
        if let Some(near) = distance(triple.row, triple.neighbour)
            && let Some(far) = distance(triple.row, triple.distant)
        {
            nearer += usize::from(near < far);
            untied += usize::from(near != far);
        }
    }
    (untied >= LEAST_TRIPLES).then(|| nearer as f64 / untied as f64)
}
