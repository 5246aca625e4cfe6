//! `min_score` and `max_score`: what a model must reach.

use dtree_model::report::{Message, Value};
use dtree_model::text::rounded;
use dtree_model::word::Word;
use dtree_model::{Error, ErrorKind, Metric, Result, ScoredOn, message};

use crate::{Bounds, Training};

/// A bound on one metric: the most for a loss, and otherwise the least.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    /// The metric.
    pub metric: Metric,
    bound: f64,
    /// Whether the option was a number alone.
    is_bare: bool,
}

impl Gate {
    fn option(self) -> &'static str {
        if self.metric.is_loss() { "max_score" } else { "min_score" }
    }

    /// Whether this value of its metric is good enough.
    pub fn passes(self, value: f64) -> bool {
        if self.metric.is_loss() { value <= self.bound } else { value >= self.bound }
    }

    /// The option that gave it.
    pub fn setting(self) -> Message {
        let value: Value =
            if self.is_bare { self.bound.into() } else { (self.metric.word(), self.bound).into() };
        Message::default().setting(self.option(), value)
    }

    fn why_unfit(self, scored_on: ScoredOn) -> Message {
        match scored_on {
            ScoredOn::Nothing => {
                "an imported model has no score; check it with `dtree eval --model`".into()
            }
            ScoredOn::Training => {
                "this model was only scored on its training rows; train it again with `min_score` or `validation`".into()
            }
            _ => {
                let option = self.option();
                message!(
                    "this model was only scored on {scored_on}, and a gate needs rows that chose nothing; train it again with `{option}`"
                )
            }
        }
    }

    /// Fails unless the scores are of fresh rows, and its metric is among them and good enough.
    pub fn check(self, scores: &[(Metric, f64)], scored_on: ScoredOn) -> Result<()> {
        let (metric, option) = (self.metric, self.option());
        if !scored_on.is_fresh() {
            return Err(Error::of(option, self.why_unfit(scored_on)));
        }
        let Some(&(_, value)) = scores.iter().find(|score| score.0 == metric) else {
            let why = format!(
                "there is no {metric} on {scored_on}; it needs rows of the positive class and of others, and a model that is scored by it"
            );
            return Err(Error::of(option, why));
        };
        if self.passes(value) {
            return Ok(());
        }
        // All the digits, where the rounded score would seem to pass.
        let shown = Some(rounded(value))
            .filter(|shown| shown.parse().is_ok_and(|shown| !self.passes(shown)));
        let (shown, side) = (
            shown.unwrap_or_else(|| value.to_string()),
            if metric.is_loss() { "above" } else { "below" },
        );
        Err(Error::of_kind(
            ErrorKind::Score,
            message!("the {metric} is {shown} on {scored_on}, {side} ", self.setting()),
        )
        .blame(option))
    }
}

impl Training {
    /// Whether `min_score` or `max_score` is given.
    pub fn has_gates(&self) -> bool {
        self.min_score.is_some() || self.max_score.is_some()
    }

    /// The gates. A number alone bounds the `metric` option, or else the `usual` metric.
    pub fn gates(&self, usual: Metric) -> Result<Vec<Gate>> {
        let mut gates = Vec::new();
        for (option, bounds) in [("min_score", &self.min_score), ("max_score", &self.max_score)] {
            let (bounds, is_bare) = match bounds {
                Some(Bounds::Bare(bound)) => (vec![(self.metric.unwrap_or(usual), *bound)], true),
                Some(Bounds::ByMetric(bounds)) => (bounds.clone(), false),
                None => continue,
            };
            for (metric, bound) in bounds {
                let gate = Gate { metric, bound, is_bare };
                if gate.option() != option {
                    let better = if metric.is_loss() { "lower" } else { "higher" };
                    let other = if is_bare { ", or name another `metric`" } else { "" };
                    return Err(Error::of(
                        option,
                        message!(
                            "`{option}` bounds the {metric}, which is better when {better}; use ",
                            gate.setting(),
                            other
                        ),
                    ));
                }
                if !metric.is_loss() && bound > 1.0 {
                    return Err(Error::of(option, "`min_score` must be at most 1; 90% is 0.9"));
                }
                gates.push(gate);
            }
        }
        Ok(gates)
    }
}
