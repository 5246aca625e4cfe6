//! Targets so far from the others that a squared error would see nothing else.

use dtree_model::text::{counted, rounded};
use dtree_model::{Diagnostic, DiagnosticKind, message};

use super::Targets;
use crate::extremes::extremes;
use crate::origin::Origin;

/// In a shorter table, one row may outweigh the others by chance.
const LEAST_ROWS: usize = 50;
/// More rows than this are a rare kind of row, which the folds can learn from one another.
const MOST_OUTLIERS: usize = 3;

/// The targets that are no outliers.
#[derive(Clone, Copy, Debug)]
pub(super) struct UsualTargets {
    median: f64,
    /// The greatest distance of one from the median.
    reach: f64,
}

impl UsualTargets {
    /// There are none if every target is usual. An outlier's squared distance from the median is
    /// more than those of all the usual targets together.
    pub(super) fn of(targets: &Targets) -> Option<Self> {
        let Targets::Values(values) = targets else { return None };
        if values.len() < LEAST_ROWS || !may_have_outliers(values) {
            return None;
        }

        let mut sorted = values.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let median = sorted[sorted.len() / 2];
        let mut distances: Vec<_> = sorted.iter().map(|value| (value - median).abs()).collect();
        distances.sort_by(f64::total_cmp);
        for outliers in (1..=MOST_OUTLIERS).rev() {
            let (usual, far) = distances.split_at(distances.len() - outliers);
            let squares: f64 = usual.iter().map(|distance| distance * distance).sum();
            if squares > 0.0 && far[0] * far[0] > squares {
                return Some(Self { median, reach: usual[usual.len() - 1] });
            }
        }
        None
    }

    pub(super) fn excludes(self, value: f64) -> bool {
        (value - self.median).abs() > self.reach
    }

    /// Names the furthest outlier.
    pub(super) fn warning(
        self,
        targets: &Targets,
        origin: &dyn Origin,
        column: usize,
    ) -> Option<Diagnostic> {
        let Targets::Values(values) = targets else { return None };
        let distance = |row: &usize| (values[*row] - self.median).abs();
        let outliers: Vec<_> =
            (0..values.len()).filter(|&row| self.excludes(values[row])).collect();
        let furthest = *outliers.iter().max_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let others = match outliers.len() - 1 {
            0 => String::new(),
            count => format!(", as {}", counted(count, "other does", "others do")),
        };
        let cause = format!(
            "{}: the target {} outweighs all the usual ones in a squared error{others}, so it sways the model and its scores",
            origin.position(column, furthest),
            rounded(values[furthest]),
        );
        let fix = message!("correct it, or accept that with ", allow = [DiagnosticKind::Outliers]);
        Some(
            Diagnostic::warning(DiagnosticKind::Outliers, cause)
                .counting(outliers.len())
                .with_fix(fix),
        )
    }
}

/// A test that spares most tables the sorts. With outliers, the sum of squares is at most that of
/// `MOST_OUTLIERS + 1` rows that are each the whole range away. Twice that leaves room for rounding.
fn may_have_outliers(values: &[f64]) -> bool {
    let (low, high) = extremes(values.iter().copied());
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
    squares <= 2.0 * (MOST_OUTLIERS + 1) as f64 * (high - low) * (high - low)
}
