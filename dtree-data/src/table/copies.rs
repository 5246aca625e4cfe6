//! Weight k counts as k copies, and copies of a row may fall into different folds.

use dtree_model::Rows;

use super::{Table, Targets, weights};

/// A table is written out to this many rows, or to four times its own.
const MOST_COPIES: usize = 200_000;
/// Past that, each row of a short table becomes this many equal pieces.
const PIECES: usize = 100;

#[doc(hidden)]
impl Table {
    /// The table with each row repeated as often as its weight says. There is none if the weights
    /// are no counts, if `group` or `order_by` would keep the copies together, or if a long table
    /// has such large weights that they must be of another kind.
    pub fn with_copies(&self) -> Option<Self> {
        let is_free = self.reading.group.is_none() && self.times.is_none();
        let counts = self
            .row_weights
            .as_ref()
            .filter(|weights| is_free && weights.iter().all(|weight| weight.fract() == 0.0))?;
        let is_exact = counts.iter().sum::<f64>() <= MOST_COPIES.max(4 * counts.len()) as f64;
        if !is_exact && counts.len() * PIECES > MOST_COPIES {
            return None;
        }
        let pieces = |row: u32| {
            if is_exact {
                counts[row as usize] as usize
            } else {
                PIECES.min(counts[row as usize] as usize)
            }
        };
        let rows: Vec<_> = self
            .all_rows()
            .into_iter()
            .flat_map(|row| std::iter::repeat_n(row, pieces(row)))
            .collect();
        let shares: Vec<_> =
            rows.iter().map(|&row| counts[row as usize] / pieces(row) as f64).collect();
        let targets = match &self.targets {
            Targets::Classes { classes, labels } => Targets::Classes {
                classes: rows.iter().map(|&row| classes[row as usize]).collect(),
                labels: labels.clone(),
            },
            Targets::Values(values) => {
                Targets::Values(rows.iter().map(|&row| values[row as usize]).collect())
            }
        };
        let row_weights = (!is_exact).then(|| weights::exactly_summable(shares.clone()));
        let weights = match &targets {
            Targets::Classes { classes, .. } if !self.class_factors.is_empty() => {
                Some(weights::scaled(shares, classes, &self.class_factors))
            }
            _ => row_weights.clone(),
        };
        let columns = self.rows.columns.iter().map(|column| column.select(&rows)).collect();
        Some(Self {
            rows: Rows { columns, count: rows.len() },
            targets,
            weights,
            row_weights,
            ..self.clone()
        })
    }
}
