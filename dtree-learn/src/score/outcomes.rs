//! Rows with what was predicted for them.

use std::borrow::Cow;
use std::sync::Arc;

use dtree_data::{Table, Targets};
use dtree_model::Metric;
use dtree_model::estimator::{Ensemble, Estimator};
use dtree_model::schema::{FieldType, NumberType};
use dtree_model::tree::Prediction;
use dtree_runtime::ensemble::Head;
use dtree_runtime::shares::Threshold;

use super::probabilities::{self, Cell, Probabilities};
use super::{Confusion, Errors, Floor, Scores};

#[derive(Clone)]
pub(crate) struct Outcomes<'a> {
    table: &'a Table,
    weights: Option<&'a [f64]>,
    positive: Option<usize>,
    /// The rows of one leaf share one.
    predictions: Vec<Predicted<'a>>,
    /// Each row with the index of its prediction.
    rows: Vec<(u32, u32)>,
}

#[derive(Clone)]
struct Predicted<'a> {
    prediction: Cow<'a, Prediction>,
    /// The class that it answers.
    answer: usize,
    /// The shares of the classes that it does not list, unless those are 0.
    floor: Option<Arc<Floor>>,
}

impl<'a> Outcomes<'a> {
    /// No rows yet. They will count by their `weight`.
    pub(crate) fn new(table: &'a Table, positive: Option<usize>) -> Self {
        Self {
            table,
            weights: table.row_weights.as_deref(),
            positive,
            predictions: Vec::new(),
            rows: Vec::new(),
        }
    }

    /// The same, but `class_weight` counts too, as it does in every choice that training makes.
    pub(crate) fn for_choosing(table: &'a Table, positive: Option<usize>) -> Self {
        Self::new(table, positive).choosing()
    }

    /// These rows, weighted so.
    pub(crate) fn choosing(self) -> Self {
        Self { weights: self.table.weights.as_deref(), ..self }
    }

    /// How many of the file's rows it has.
    pub(crate) fn rows(&self) -> usize {
        self.rows.iter().map(|&(row, _)| self.table.lines(row)).sum()
    }

    /// Keeps only some rows.
    pub(crate) fn only(mut self, is_kept: impl Fn(u32) -> bool) -> Self {
        self.rows.retain(|&(row, _)| is_kept(row));
        self
    }

    /// Adds some rows that have one prediction.
    pub(crate) fn push(
        &mut self,
        prediction: Cow<'a, Prediction>,
        threshold: Option<Threshold>,
        rows: impl IntoIterator<Item = u32>,
    ) {
        let index = self.predictions.len() as u32;
        let answer = prediction.class(threshold);
        self.predictions.push(Predicted { prediction, answer, floor: None });
        self.rows.extend(rows.into_iter().map(|row| (row, index)));
    }

    /// Adds a row with an ensemble's raw scores for it. The `floor` is that of its head.
    pub(crate) fn push_scores(
        &mut self,
        row: u32,
        head: &Head,
        raw: &[f64],
        floor: Option<&Arc<Floor>>,
    ) {
        let mut prediction = Ensemble::prediction(head, raw, self.table.schema.classes.len());
        let answer = prediction.class(head.threshold);
        if let Some(floor) = floor {
            prediction = floor.above(&prediction);
        }
        self.rows.push((row, self.predictions.len() as u32));
        self.predictions.push(Predicted {
            prediction: Cow::Owned(prediction),
            answer,
            floor: floor.cloned(),
        });
    }

    /// Adds some rows with what an estimator predicts for them.
    pub(crate) fn predicted(mut self, estimator: &Estimator, rows: &[u32]) -> Self {
        let (table, threshold) = (self.table, estimator.threshold());
        if let Some(head) = estimator.head() {
            let floor = Floor::of(&head);
            for &row in rows {
                let raw =
                    estimator.raw(table.schema.classes.len(), |feature| table.key(row, feature));
                self.push_scores(row, &head, &raw, floor.as_ref());
            }
            return self;
        }
        let tree = &estimator.trees[0];
        let mut ends = vec![Vec::new(); tree.nodes.len()];
        rows.iter()
            .for_each(|&row| ends[tree.route(|feature| table.key(row, feature)).0].push(row));
        for (node, rows) in tree.nodes.iter().zip(ends).filter(|(_, rows)| !rows.is_empty()) {
            self.push(Cow::Owned(node.value.clone()), threshold, rows);
        }
        self
    }

    /// Adds every row with what a model predicts for it, which its batch kernel does faster.
    pub(crate) fn of_model(mut self, model: &dtree_model::Model) -> Self {
        let table = self.table;
        let Some(head) = model.estimator().head() else {
            return self.predicted(model.estimator(), &table.all_rows());
        };
        let floor = Floor::of(&head);
        let mut row = 0;
        model.each_raw(&table.rows, |raw| {
            self.push_scores(row, &head, raw, floor.as_ref());
            row += 1;
        });
        self
    }

    pub(crate) fn joined(mut self, other: Self) -> Self {
        let shift = self.predictions.len() as u32;
        self.rows.extend(other.rows.iter().map(|&(row, index)| (row, index + shift)));
        self.predictions.extend(other.predictions);
        self
    }

    /// Answers anew, by another threshold.
    pub(crate) fn answer_by(&mut self, threshold: Option<Threshold>) {
        for Predicted { prediction, answer, floor } in &mut self.predictions {
            *answer = match floor {
                Some(floor) => floor.filled(prediction).class(threshold),
                None => prediction.class(threshold),
            };
        }
    }

    /// The outcomes of each of the table's groups that has any, by its index.
    pub(crate) fn by_group(&self) -> impl Iterator<Item = (usize, Outcomes<'_>)> {
        let groups = self.table.groups.as_ref();
        let mut members = vec![Vec::new(); groups.map_or(0, |groups| groups.names.len())];
        groups.into_iter().for_each(|groups| {
            self.rows
                .iter()
                .for_each(|entry| members[groups.of_rows[entry.0 as usize] as usize].push(entry))
        });
        members.into_iter().enumerate().filter(|(_, rows)| !rows.is_empty()).map(
            |(group, entries)| {
                let prediction = |entry: &&(u32, u32)| &self.predictions[entry.1 as usize];
                let predictions = entries
                    .iter()
                    .map(prediction)
                    .map(|own| Predicted {
                        prediction: Cow::Borrowed(&*own.prediction),
                        answer: own.answer,
                        floor: own.floor.clone(),
                    })
                    .collect();
                (
                    group,
                    Outcomes {
                        predictions,
                        rows: entries.iter().map(|entry| entry.0).zip(0..).collect(),
                        ..*self
                    },
                )
            },
        )
    }

    /// The same rows under each constant answer that could do best: their mean or median, or
    /// their own shares, answered as the commonest class or as the positive one.
    pub(crate) fn constants(&self) -> Vec<Outcomes<'a>> {
        let weights = || self.rows.iter().map(|&(row, _)| (row as usize, self.weight(row)));
        let total: f64 = weights().map(|(_, weight)| weight).sum();
        let prediction = match &self.table.targets {
            Targets::Values(values) => Prediction::Amount(
                super::sum(weights().map(|(row, weight)| values[row] * weight)) / total,
            ),
            Targets::Classes { classes, labels } => {
                let mut counts = vec![0.0; labels.len()];
                weights().for_each(|(row, weight)| counts[classes[row] as usize] += weight);
                Prediction::Shares(
                    (0..).zip(counts.iter().map(|count| (count / total) as f32)).collect(),
                )
            }
        };
        let rows: Vec<_> = self.rows.iter().map(|&(row, _)| (row, 0)).collect();
        let always = |(prediction, class): (Prediction, usize)| Outcomes {
            predictions: vec![Predicted {
                prediction: Cow::Owned(prediction),
                answer: class,
                floor: None,
            }],
            rows: rows.clone(),
            ..*self
        };
        let mut amounts: Vec<_> = match &self.table.targets {
            Targets::Values(values) => {
                weights().map(|(row, weight)| (values[row], weight)).collect()
            }
            Targets::Classes { .. } => Vec::new(),
        };
        amounts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut below = 0.0;
        let median = amounts.into_iter().find(|(_, weight)| {
            below += weight;
            2.0 * below >= total
        });
        let usual = [prediction.class(None)]
            .into_iter()
            .chain(self.positive)
            .map(|class| (prediction.clone(), class));
        usual.chain(median.map(|(amount, _)| (Prediction::Amount(amount), 0))).map(always).collect()
    }

    fn weight(&self, row: u32) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row as usize])
    }

    /// The rows of each class under each prediction.
    fn cells(&self) -> Vec<Cell<'_>> {
        let Targets::Classes { classes, .. } = &self.table.targets else { return Vec::new() };
        let mut keyed: Vec<_> = self
            .rows
            .iter()
            .map(|&(row, index)| (u64::from(index) << 32 | u64::from(classes[row as usize]), row))
            .collect();
        keyed.sort_unstable_by_key(|entry| entry.0);
        let cell = |same: &[(u64, u32)]| {
            let Predicted { prediction, answer, floor } =
                &self.predictions[(same[0].0 >> 32) as usize];
            Cell {
                prediction,
                floor: floor.as_deref(),
                answer: *answer,
                actual: same[0].0 as u32 as usize,
                weight: same.iter().map(|entry| self.weight(entry.1)).sum(),
            }
        };
        keyed.chunk_by(|a, b| a.0 == b.0).map(cell).collect()
    }

    fn errors(&self, values: &[f64]) -> Errors {
        // An `f32` counts by its shortest decimal, as `predict` prints it and as the file has its targets.
        let is_narrow = self.table.schema.target.ty == FieldType::Number(NumberType::F32);
        let amount = |amount: f64| {
            if is_narrow { (amount as f32).to_string().parse().unwrap_or(amount) } else { amount }
        };
        let amounts: Vec<_> =
            self.predictions.iter().map(|own| amount(own.prediction.score(0))).collect();
        Errors::of(
            self.rows
                .iter()
                .map(|&(row, index)| {
                    [values[row as usize], amounts[index as usize], self.weight(row)]
                })
                .collect(),
        )
    }

    /// One metric, if it applies, without the work of the others.
    pub(crate) fn get(&self, metric: Metric) -> Option<f64> {
        match &self.table.targets {
            _ if self.rows.is_empty() => None,
            Targets::Values(values) => self.errors(values).get(metric),
            Targets::Classes { labels, .. } => {
                let (cells, classes) = (self.cells(), labels.len());
                match metric {
                    Metric::LogLoss => Some(probabilities::log_loss(&cells)),
                    Metric::Auc | Metric::AveragePrecision | Metric::Brier => {
                        Probabilities::of(&cells, classes, self.positive).get(metric)
                    }
                    _ => Confusion::of(&cells, labels, self.positive, Probabilities::default())
                        .get(metric),
                }
            }
        }
    }

    /// The metric as something to lower: a loss itself, the mean squared error for R² and RMSE,
    /// and otherwise 1 minus its value.
    pub(crate) fn loss(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::RSquared | Metric::Rmse => self.get(Metric::Rmse).map(|root| root * root),
            _ => self.get(metric).map(|value| if metric.is_loss() { value } else { 1.0 - value }),
        }
    }

    /// There must be a row.
    pub(crate) fn scores(&self) -> Scores {
        match &self.table.targets {
            Targets::Values(values) => Scores::Regression(self.errors(values)),
            Targets::Classes { labels, .. } => {
                let cells = self.cells();
                let probabilities = Probabilities::of(&cells, labels.len(), self.positive);
                Scores::Classification(Confusion::of(&cells, labels, self.positive, probabilities))
            }
        }
    }

    /// The highest threshold that reaches a recall, or the lowest that reaches a precision.
    pub(crate) fn threshold_reaching(&self, metric: Metric, least: f64) -> Option<f32> {
        probabilities::threshold_reaching(&self.cells(), self.positive?, metric, least)
    }
}
