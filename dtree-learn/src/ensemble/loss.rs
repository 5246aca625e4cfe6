//! What boosting lowers: the squared error, or the log-loss of two classes or of many.

use dtree_data::{Table, Targets};
use dtree_model::estimator::{Ensemble, Link};
use dtree_model::tree::{Criterion, Prediction};

use crate::grow::{Pair, Summarizer, Units, scale_for};

/// eˣ for x ≤ 0, to eight digits. It is plain arithmetic, so it is the same on every host, and it
/// takes a fraction of `libm`'s time where the macro runs unoptimised.
#[inline(always)]
fn exp(x: f64) -> f64 {
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    let x = if x < -60.0 { -60.0 } else { x };
    let shifted = x * std::f64::consts::LOG2_E + ROUNDER;
    let r = x - (shifted - ROUNDER) * std::f64::consts::LN_2;
    let series = 1.0
        + r * (1.0
            + r * (1.0 / 2.0
                + r * (1.0 / 6.0
                    + r * (1.0 / 24.0
                        + r * (1.0 / 120.0 + r * (1.0 / 720.0 + r * (1.0 / 5040.0)))))));
    series * f64::from_bits((shifted.to_bits() + 1023) << 52)
}

/// The loss of one table.
#[derive(Clone, Copy)]
pub(super) struct Loss<'a> {
    pub table: &'a Table,
    /// Among two classes, the one that the single score speaks for.
    positive: Option<usize>,
}

impl<'a> Loss<'a> {
    pub(super) fn new(table: &'a Table, positive: Option<usize>) -> Self {
        Self { table, positive: positive.filter(|_| table.schema.classes.len() == 2) }
    }

    /// An ensemble of no trees, whose base fits these rows best.
    pub(super) fn start(self, rows: &[u32]) -> Ensemble {
        let (classes, stats) = (
            self.table.schema.classes.len(),
            Summarizer::default().stats(self.table, Criterion::Gini, rows),
        );
        // A class that these rows lack counts as half a row.
        let weight = |class: usize| {
            stats
                .classes()
                .iter()
                .find(|count| count.0 as usize == class)
                .map_or(0.5, |count| count.1)
        };
        let (base, link) = match self.positive {
            _ if classes == 0 => (vec![Prediction::of(&stats).score(0)], Link::Identity),
            Some(class) => (vec![libm::log(weight(class) / weight(1 - class))], Link::Logistic),
            None => (
                (0..classes).map(|class| libm::log(weight(class) / stats.weight)).collect(),
                Link::Softmax,
            ),
        };
        Ensemble {
            cut: self.positive.map(|class| (class, 0.0)),
            ..Ensemble::sum(Vec::new(), base, link)
        }
    }

    /// For many classes, fills in each row's highest score and the inverse of its softmax's sum.
    pub(super) fn normalize(self, scores: &[Vec<f64>], rows: &[u32], norms: &mut Vec<[f64; 2]>) {
        if scores.len() == 1 {
            return;
        }
        norms.clear();
        norms.resize(self.table.rows.len(), [f64::MIN, 0.0]);
        let norms = norms.as_mut_slice();
        for scores in scores.iter().map(Vec::as_slice) {
            let mut rest = rows;
            while let [row, others @ ..] = rest {
                let (top, score) = (&mut norms[*row as usize][0], scores[*row as usize]);
                (*top, rest) = (if score > *top { score } else { *top }, others);
            }
        }
        for scores in scores.iter().map(Vec::as_slice) {
            let mut rest = rows;
            while let [row, others @ ..] = rest {
                let norm = &mut norms[*row as usize];
                (norm[1], rest) = (norm[1] + exp(scores[*row as usize] - norm[0]), others);
            }
        }
        rows.iter().for_each(|&row| norms[row as usize][1] = 1.0 / norms[row as usize][1]);
    }

    /// Fills in the rows' gradients and hessians for one score, whose values by row are `scores`.
    pub(super) fn pairs(
        self,
        class: usize,
        scores: &[f64],
        norms: &[[f64; 2]],
        rows: &[u32],
        total: f64,
        pairs: &mut [Pair],
    ) -> Units {
        let weights = self.table.weights.as_deref().unwrap_or_default();
        let count = if weights.is_empty() { 1.0 } else { 1.0 / scale_for(total, 26) };
        let count_bits = ((total / count) as u64).ilog2() + 2;
        let largest = match &self.table.targets {
            Targets::Values(values) => rows
                .iter()
                .map(|&row| (values[row as usize] - scores[row as usize]).abs())
                .fold(0.0, f64::max),
            Targets::Classes { .. } => 1.0,
        };
        let (hessian_scale, gradient_scale) =
            (scale_for(total, 61 - count_bits as i32), scale_for(total * largest, 61));
        // With this factor, a step over many classes is Newton's (Friedman, 2001).
        let classes = self.table.schema.classes.len() as f64;
        let (factor, own) = self
            .positive
            .map_or((classes / (classes - 1.0).max(1.0), class), |positive| (1.0, positive));
        let mut rest = rows;
        while let [row, others @ ..] = rest {
            let (row, score) = (*row as usize, scores[*row as usize]);
            let (residual, hessian) = match &self.table.targets {
                Targets::Values(values) => (values.as_slice()[row] - score, 1.0),
                Targets::Classes { classes, .. } => {
                    let probability = if norms.is_empty() {
                        let odds = exp(if score > 0.0 { -score } else { score });
                        (if score > 0.0 { 1.0 } else { odds }) / (1.0 + odds)
                    } else {
                        exp(score - norms[row][0]) * norms[row][1]
                    };
                    (
                        (classes.as_slice()[row] as usize == own) as u8 as f64 - probability,
                        factor * probability * (1.0 - probability),
                    )
                }
            };
            let (weight, rows) = if weights.is_empty() {
                (1.0, 1)
            } else {
                (weights[row], (weights[row] / count) as i64)
            };
            let hessian = (hessian * weight * hessian_scale) as i64 + 1;
            (pairs[row], rest) = (
                [hessian << count_bits | rows, (residual * weight * gradient_scale) as i64],
                others,
            );
        }
        Units {
            count_bits,
            count,
            hessian: hessian_scale * (1u64 << count_bits) as f64,
            gradient: gradient_scale,
        }
    }

    /// The weighted sum of the rows' squared errors or log-losses, in any order the same, and their weight.
    pub(super) fn sum(self, scores: &[Vec<f64>], rows: &[u32]) -> [f64; 2] {
        let mut norms = Vec::new();
        self.normalize(scores, rows, &mut norms);
        let loss = |&row: &u32| {
            let (at, weight) = (row as usize, self.table.weight(row));
            weight
                * match (&self.table.targets, self.positive) {
                    (Targets::Values(values), _) => {
                        (values[at] - scores[0][at]) * (values[at] - scores[0][at])
                    }
                    (Targets::Classes { classes, .. }, Some(positive)) => {
                        let margin = if classes[at] as usize == positive {
                            scores[0][at]
                        } else {
                            -scores[0][at]
                        };
                        libm::log(1.0 + exp(-margin.abs())) - margin.min(0.0)
                    }
                    // A class that only the validation file has costs the same in every round.
                    (Targets::Classes { classes, .. }, None) => scores
                        .get(classes[at] as usize)
                        .filter(|_| !norms.is_empty())
                        .map_or(0.0, |own| norms[at][0] - own[at] - libm::log(norms[at][1])),
                }
        };
        let losses: Vec<_> = rows.iter().map(loss).collect();
        let scale = scale_for(losses.iter().copied().fold(0.0, f64::max) * losses.len() as f64, 62);
        [
            losses.iter().map(|loss| (loss * scale) as i64).sum::<i64>() as f64 / scale,
            rows.iter().map(|&row| self.table.weight(row)).sum(),
        ]
    }
}

#[test]
fn the_quick_exponential_has_eight_digits() {
    assert!(
        (0..6000)
            .map(|step| f64::from(-step) / 100.0)
            .all(|x| (exp(x) / libm::exp(x) - 1.0).abs() < 1e-8)
    );
}
