//! `class_weight` in a forest.
//!
//! Its trees end in pure leaves, whose votes no weight can change. So each tree gets fewer rows of
//! the lighter classes, as in a balanced random forest (Chen, Liaw and Breiman, 2004). Weights make
//! up whatever that leaves over.

use dtree_data::{Table, Targets};

/// A class keeps at least this share of its rows, or one tiny class would starve the trees.
const LEAST_SHARE: f64 = 0.05;
/// It also keeps this many rows for each other class that it must be told from.
const LEAST_ROWS_A_RIVAL: f64 = 25.0;

/// By class: the share of its drawn rows that a tree keeps. Empty without `class_weight`.
pub(super) fn kept_shares(table: &Table) -> Vec<f64> {
    let factors = table.class_factors();
    let Targets::Classes { classes, .. } = &table.targets else { return Vec::new() };
    if factors.is_empty() {
        return Vec::new();
    }
    let mut counts = vec![0.0; factors.len()];
    for &class in classes {
        counts[class as usize] += 1.0;
    }

    let present = factors.iter().zip(&counts).filter(|(_, count)| **count > 0.0);
    let heaviest = present.map(|(factor, _)| *factor).fold(0.0, f64::max);
    let least_rows = LEAST_ROWS_A_RIVAL * (factors.len() - 1) as f64;
    let share = |(factor, count): (&f64, &f64)| {
        (factor / heaviest).max(LEAST_SHARE).max(least_rows / count).min(1.0)
    };
    factors.iter().zip(&counts).map(share).collect()
}

/// The table whose weights make up what those shares leave over. The lightest class has 1.
pub(crate) fn reweighted(table: Table, kept_shares: &[f64]) -> Table {
    let factors = table.class_factors().iter().zip(kept_shares);
    let left_over: Vec<_> = factors.map(|(factor, share)| factor / share).collect();
    let lightest = left_over.iter().copied().fold(f64::MAX, f64::min);
    table.with_class_factors(left_over.iter().map(|factor| factor / lightest).collect())
}
