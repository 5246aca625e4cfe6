//! The usual metrics. Rows count by their `weight`; `class_weight` steers training only.

use std::collections::BTreeMap;

use crate::prune::held_out::predictions;
use dtree_data::Table;
use dtree_data::Targets;
use dtree_model::Metric;
use dtree_model::schema::{FieldType, NumberType};
use dtree_model::tree::{Stats, Tree};

/// How well some predictions match their rows.
#[derive(Clone, Debug, PartialEq)]
pub enum Scores {
    /// For classes.
    Classification(Confusion),
    /// For amounts.
    Regression(Errors),
}

/// Which classes were taken for which.
#[derive(Clone, Debug, PartialEq)]
pub struct Confusion {
    /// The model's classes, and then any that only the scored rows have.
    pub labels: Vec<String>,
    /// The rows by actual and predicted class. Pairs that never occur are absent.
    pub counts: BTreeMap<(usize, usize), f64>,
}

/// How well one class was found. A ratio of no rows is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClassScores {
    /// The share of its predictions that were right.
    pub precision: f64,
    /// The share of its rows that were found.
    pub recall: f64,
    /// Its rows.
    pub support: f64,
}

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

/// Each row's predicted class index, or its amount as the target's type holds it.
pub(super) fn predict(tree: &Tree<Stats>, table: &Table, rows: &[u32]) -> Vec<f64> {
    let predictions = predictions(tree);
    let narrows = table.schema.classes.is_empty()
        && table.schema.target.ty == FieldType::Number(NumberType::F32);
    let columns = table.rows.columns.as_slice();
    let predict = |&row: &u32| {
        let prediction = predictions[tree.route(|feature| columns[feature].get(row as usize)).0];
        // By its shortest decimal, as `predict` prints it and as the file has its targets.
        if narrows {
            (prediction as f32).to_string().parse().unwrap_or(prediction)
        } else {
            prediction
        }
    };
    rows.iter().map(predict).collect()
}

impl Scores {
    pub(crate) fn of_model(model: &dtree_model::Model, table: &Table) -> Self {
        Self::of_tree(&model.tree().map(|id| model.stats(id).cloned().unwrap_or_default()), table)
    }

    pub(crate) fn of_tree(tree: &Tree<Stats>, table: &Table) -> Self {
        let rows = table.all_rows();
        Self::of(table, &rows, &predict(tree, table, &rows))
    }

    pub(super) fn of(table: &Table, rows: &[u32], predictions: &[f64]) -> Self {
        let weight =
            |row: u32| table.row_weights.as_ref().map_or(1.0, |weights| weights[row as usize]);
        let scored = rows
            .iter()
            .zip(predictions)
            .map(|(&row, &prediction)| (row as usize, prediction, weight(row)));
        match &table.targets {
            Targets::Classes { classes, labels } => {
                let (mut counts, mut right) = (BTreeMap::new(), vec![0.0; labels.len()]);
                for (row, prediction, weight) in scored {
                    match (classes[row] as usize, prediction as usize) {
                        (actual, predicted) if actual == predicted => right[actual] += weight,
                        pair => *counts.entry(pair).or_default() += weight,
                    }
                }
                counts.extend(
                    right
                        .into_iter()
                        .enumerate()
                        .filter(|class| class.1 > 0.0)
                        .map(|(class, rows)| ((class, class), rows)),
                );
                Self::Classification(Confusion { labels: labels.clone(), counts })
            }
            Targets::Values(values) => {
                // Sorted, so that the sums do not depend on the order of the file's rows.
                let mut scored: Vec<_> = scored
                    .map(|(row, prediction, weight)| [values[row], prediction, weight])
                    .collect();
                scored.sort_unstable_by_key(|row| {
                    (
                        u128::from(row[0].to_bits()) << 64 | u128::from(row[1].to_bits()),
                        row[2].to_bits(),
                    )
                });
                let total: f64 = scored.iter().map(|row| row[2]).sum();
                let mean = |term: &dyn Fn(f64, f64) -> f64| {
                    scored.iter().map(|row| row[2] * term(row[0], row[1])).sum::<f64>() / total
                };
                let centre = scored[0][0] + mean(&|actual, _| actual - scored[0][0]);
                let variance = mean(&|actual, _| (actual - centre) * (actual - centre));
                let squared =
                    mean(&|actual, predicted| (actual - predicted) * (actual - predicted));
                let r_squared = if variance > 0.0 {
                    (1.0 - squared / variance).max(f64::MIN)
                } else {
                    f64::from(squared == 0.0)
                };
                Self::Regression(Errors {
                    rmse: squared.sqrt(),
                    mae: mean(&|actual, predicted| (actual - predicted).abs()),
                    r_squared,
                })
            }
        }
    }

    /// The accuracy or R².
    pub fn headline(&self) -> (Metric, f64) {
        match self {
            Self::Classification(confusion) => (Metric::Accuracy, confusion.accuracy()),
            Self::Regression(errors) => (Metric::RSquared, errors.r_squared),
        }
    }
}

impl Confusion {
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
            ClassScores { precision: share(predicted), recall: share(support), support }
        };
        totals.into_iter().enumerate().map(scores).collect()
    }
}
