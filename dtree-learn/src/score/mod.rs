//! How well predictions match their rows. Each metric is scikit-learn's of the same name.

mod amounts;
mod classes;
mod floor;
mod outcomes;
mod probabilities;

use dtree_model::Metric;
use dtree_model::word::Word;

pub use amounts::Errors;
pub use classes::{ClassScores, Confusion};
pub(crate) use floor::{FEW_CLASSES, Floor};
pub(crate) use outcomes::Outcomes;
pub use probabilities::{CalibrationBin, Probabilities, Roc};

/// Every metric of some predictions.
#[derive(Clone, Debug, PartialEq)]
pub enum Scores {
    /// For classes.
    Classification(Confusion),
    /// For amounts.
    Regression(Errors),
}

impl Scores {
    /// The accuracy or R².
    pub fn headline(&self) -> (Metric, f64) {
        match self {
            Self::Classification(confusion) => (Metric::Accuracy, confusion.accuracy()),
            Self::Regression(errors) => (Metric::RSquared, errors.r_squared),
        }
    }

    /// One metric, if it applies. AUC needs rows of the positive class, and of others.
    pub fn get(&self, metric: Metric) -> Option<f64> {
        match self {
            Self::Classification(confusion) => {
                confusion.get(metric).or(confusion.probabilities.get(metric))
            }
            Self::Regression(errors) => errors.get(metric),
        }
    }

    /// Every metric that applies.
    pub fn all(&self) -> Vec<(Metric, f64)> {
        Metric::WORDS.iter().filter_map(|&(metric, _)| Some((metric, self.get(metric)?))).collect()
    }
}

/// A sum that does not depend on the order of the rows.
pub(crate) fn sum(terms: impl IntoIterator<Item = f64>) -> f64 {
    let mut bits: Vec<_> = terms.into_iter().map(f64::to_bits).collect();
    bits.sort_unstable();
    bits.into_iter().map(f64::from_bits).fold(0.0, |sum, term| sum + term)
}
