//! The metrics of the classes that were answered.

use std::collections::BTreeMap;

use dtree_model::Metric;

use super::probabilities::{Cell, Probabilities};

/// Which classes were taken for which.
#[derive(Clone, Debug, PartialEq)]
pub struct Confusion {
    /// The model's classes, and then any that only the scored rows have.
    pub labels: Vec<String>,
    /// The rows by actual and predicted class. Pairs that never occur are absent.
    pub counts: BTreeMap<(usize, usize), f64>,
    /// The class that precision, recall, F1 and AUC speak of. Without one they are means over the classes.
    pub positive: Option<usize>,
    /// How good the probabilities were.
    pub probabilities: Probabilities,
}

/// How well one class was found. A ratio of no rows is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClassScores {
    /// The share of its predictions that were right.
    pub precision: f64,
    /// The share of its rows that were found.
    pub recall: f64,
    /// The harmonic mean of those two.
    pub f1: f64,
    /// Its rows.
    pub support: f64,
    /// The rows that were taken for it.
    pub predicted: f64,
}

impl Confusion {
    pub(super) fn of(
        cells: &[Cell],
        labels: &[String],
        positive: Option<usize>,
        probabilities: Probabilities,
    ) -> Self {
        let mut counts = BTreeMap::new();
        cells
            .iter()
            .for_each(|cell| *counts.entry((cell.actual, cell.answer)).or_default() += cell.weight);
        Self { labels: labels.into(), counts, positive, probabilities }
    }

    /// The rows of one class that were predicted as another, or as itself.
    pub fn count(&self, actual: usize, predicted: usize) -> f64 {
        self.counts.get(&(actual, predicted)).copied().unwrap_or(0.0)
    }

    /// The share of rows predicted correctly.
    pub fn accuracy(&self) -> f64 {
        (0..self.labels.len()).map(|class| self.count(class, class)).sum::<f64>()
            / self.counts.values().sum::<f64>()
    }

    /// The scores of each class, in the order of the labels.
    pub fn classes(&self) -> Vec<ClassScores> {
        let mut totals = vec![[0.0; 2]; self.labels.len()];
        for (&(actual, predicted), count) in &self.counts {
            totals[actual][0] += count;
            totals[predicted][1] += count;
        }
        let scores = |(class, [support, predicted]): (usize, [f64; 2])| {
            let share = |of: f64| if of > 0.0 { self.count(class, class) / of } else { 0.0 };
            ClassScores {
                precision: share(predicted),
                recall: share(support),
                f1: share(support.midpoint(predicted)),
                support,
                predicted,
            }
        };
        totals.into_iter().enumerate().map(scores).collect()
    }

    pub(super) fn get(&self, metric: Metric) -> Option<f64> {
        let mean = |score: fn(&ClassScores) -> f64, counts: fn(&ClassScores) -> bool| {
            let scores: Vec<_> =
                self.classes().into_iter().filter(counts).map(|class| score(&class)).collect();
            scores.iter().sum::<f64>() / scores.len() as f64
        };
        let of_positive = |score: fn(&ClassScores) -> f64| match self.positive {
            Some(class) => score(&self.classes()[class]),
            None => mean(score, |class| class.support + class.predicted > 0.0),
        };
        match metric {
            Metric::Accuracy => Some(self.accuracy()),
            Metric::BalancedAccuracy => {
                Some(mean(|class| class.recall, |class| class.support > 0.0))
            }
            Metric::F1 => Some(of_positive(|class| class.f1)),
            Metric::Precision => Some(of_positive(|class| class.precision)),
            Metric::Recall => Some(of_positive(|class| class.recall)),
            _ => None,
        }
    }
}
