//! What any kind of model is trained toward: its metric, its threshold and its constraints.

use dtree_data::{Table, Targets};
use dtree_model::schema::{FieldType, Schema, Task};
use dtree_model::text::{normalized, quoted, suggestion};
use dtree_model::{Error, Metric, Result};
use dtree_options::{Direction, Threshold, Training};

#[derive(Clone, Debug)]
pub(crate) struct Goal {
    /// What scores are reported by.
    pub metric: Metric,
    pub given_metric: Option<Metric>,
    /// What a tree's choices are made by. A threshold needs good probabilities, which accuracy ignores.
    pub guide: Metric,
    pub positive: Option<usize>,
    pub threshold: Option<Threshold>,
    /// By feature: 1 if the score may only rise with it, -1 if only fall, else 0. Empty if all are 0.
    pub monotone: Vec<i8>,
}

pub(crate) fn usual_metric(schema: &Schema) -> Metric {
    if schema.task() == Task::Regression { Metric::RSquared } else { Metric::Accuracy }
}

/// The index of the class that `positive` names.
pub(crate) fn named_class(schema: &Schema, label: &str) -> Result<usize> {
    let labels: Vec<_> =
        (0..schema.classes.len()).map(|class| schema.class(class).to_string()).collect();
    let by_value = || {
        (0..labels.len()).find(|&class| {
            schema.class(class).as_f64().is_some_and(|value| label.parse() == Ok(value))
        })
    };
    labels.iter().position(|known| *known == normalized(label)).or_else(by_value).ok_or_else(|| {
        Error::of(
            "positive",
            format!(
                "the target has no class {}; {}",
                quoted(label),
                suggestion(label, labels.iter().map(String::as_str))
            ),
        )
    })
}

impl Goal {
    pub(crate) fn of(table: &Table, training: &Training) -> Result<Self> {
        let schema = &table.schema;
        let mut weights = [0.0; 2];
        if let (Targets::Classes { classes, .. }, 2) = (&table.targets, schema.classes.len()) {
            classes
                .iter()
                .zip(0..)
                .for_each(|(&class, row)| weights[class as usize] += table.row_weight(row));
        }
        let positive = training
            .positive
            .as_ref()
            .map(|label| named_class(schema, label))
            .transpose()?
            .or(table.kept_positive)
            .or(schema.usual_positive(weights));
        if training.threshold.is_some() && (positive.is_none() || schema.classes.len() < 2) {
            return Err(Error::of(
                "threshold",
                "`threshold` needs two classes, or among more a `positive` one",
            ));
        }
        let metric = training.metric.unwrap_or(usual_metric(schema));
        let guide =
            training.metric.or(training.threshold.map(|_| Metric::LogLoss)).unwrap_or(metric);
        Ok(Self {
            metric,
            given_metric: training.metric,
            guide,
            positive,
            threshold: training.threshold,
            monotone: directions(schema, training)?,
        })
    }

    /// The threshold, if it is known yet.
    pub(crate) fn fixed_threshold(&self) -> Option<f32> {
        if let Some(Threshold::Fixed(from)) = self.threshold { Some(from) } else { None }
    }

    /// That threshold with its class.
    pub(crate) fn answer_rule(&self) -> Option<dtree_runtime::shares::Threshold> {
        Some(dtree_runtime::shares::Threshold {
            class: self.positive?,
            from: self.fixed_threshold()?,
        })
    }

    /// Whether choices go by the probabilities, and not only by the likeliest class.
    pub(crate) fn needs_probabilities(&self) -> bool {
        self.threshold.is_some()
            || matches!(
                self.guide,
                Metric::Auc | Metric::AveragePrecision | Metric::LogLoss | Metric::Brier
            )
    }
}

fn directions(schema: &Schema, training: &Training) -> Result<Vec<i8>> {
    let Some(given) = &training.monotone else { return Ok(Vec::new()) };
    let wrong = |why| Error::of("monotone", why);
    if !matches!(schema.classes.len(), 0 | 2) {
        return Err(wrong(format!(
            "`monotone` is for two classes or an amount, and the target has {} classes",
            schema.classes.len()
        )));
    }
    let (index, mut directions) = (schema.index(), vec![0; schema.features.len()]);
    for (name, direction) in given {
        let feature = index
            .find(&normalized(name))
            .filter(|&feature| feature < directions.len())
            .ok_or_else(|| {
            wrong(format!(
                "no feature {}; {}",
                quoted(name),
                suggestion(name, schema.features.iter().map(|field| field.name.as_str()))
            ))
        })?;
        if !matches!(schema.features[feature].ty, FieldType::Number(_)) {
            return Err(wrong(format!(
                "`monotone` needs numbers, and {} has none; write its values as 0, 1, … in their order",
                quoted(name)
            )));
        }
        directions[feature] = if *direction == Direction::Increasing { 1 } else { -1 };
    }
    Ok(directions)
}
