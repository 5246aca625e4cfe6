//! The metrics of a regression.

use dtree_model::Metric;

/// How far predicted amounts were off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Errors {
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The mean absolute error.
    pub mae: f64,
    /// 1 less the squared error over the rows' own variance. For constant rows, 1 if exact and else 0.
    pub r_squared: f64,
}

impl Errors {
    /// From each row's actual amount, predicted amount and weight.
    pub(super) fn of(mut rows: Vec<[f64; 3]>) -> Self {
        // Sorted, so that the sums do not depend on the order of the file's rows.
        rows.sort_unstable_by_key(|row| (row[0].to_bits(), row[1].to_bits(), row[2].to_bits()));
        let total: f64 = rows.iter().map(|row| row[2]).sum();
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            rows.iter().map(|row| row[2] * term(row[0], row[1])).sum::<f64>() / total
        };
        let centre = rows[0][0] + mean(&|actual, _| actual - rows[0][0]);
        let variance = mean(&|actual, _| (actual - centre) * (actual - centre));
        let squared = mean(&|actual, predicted| (actual - predicted) * (actual - predicted));
        let r_squared = if variance > 0.0 {
            (1.0 - squared / variance).max(f64::MIN)
        } else {
            f64::from(squared == 0.0)
        };
        Self {
            rmse: squared.sqrt(),
            mae: mean(&|actual, predicted| (actual - predicted).abs()),
            r_squared,
        }
    }

    pub(super) fn get(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::RSquared => Some(self.r_squared),
            Metric::Rmse => Some(self.rmse),
            Metric::Mae => Some(self.mae),
            _ => None,
        }
    }
}
