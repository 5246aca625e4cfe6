//! What boosting lowers: the squared error, or the log-loss of two classes or of many.

use dtree_data::{Table, Targets};
use dtree_model::estimator::{Ensemble, Link};
use dtree_model::tree::{Criterion, Prediction};

use dtree_runtime::simd::vectorized;

use crate::grow::{Pair, Rules, Summarizer, Units, scale_for};

/// Adding this leaves a number's nearest whole one in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;
/// That holds for numbers of this many bits.
const WHOLE_BITS: i32 = 50;

/// The nearest whole number. Unlike a cast, it has a vector instruction on every processor.
#[inline(always)]
fn whole(x: f64) -> i64 {
    ((x + ROUNDER).to_bits() as i64).wrapping_sub(const { ROUNDER.to_bits() as i64 })
}

/// What the softmax of each row needs.
#[derive(Default)]
pub(super) struct Norms {
    /// Its highest score.
    pub tops: Vec<f64>,
    /// The inverse of its sum.
    pub inverses: Vec<f64>,
}

/// eˣ for x ≤ 0, to eight digits. It is plain arithmetic, so it is the same on every host, and it
/// takes a fraction of `libm`'s time where the macro runs unoptimised.
#[inline(always)]
fn exp(x: f64) -> f64 {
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

/// What the training rows weigh.
#[derive(Clone, Copy)]
pub(super) struct Totals {
    weight: f64,
    /// The same, where no row counts for more than `most_counted`.
    counted: f64,
    most_counted: f64,
}

impl Totals {
    pub(super) fn of(table: &Table, rows: &[u32], rules: &Rules) -> Self {
        // Counts serve only the limits on a node's rows. Past those, one very heavy row would take
        // all the bits, and the others would count as 0.
        let most_counted = rules.min_split.max(2.0 * rules.min_leaf);
        let weights = rows.iter().map(|&row| table.weight(row));
        let counted = weights.clone().map(|weight| weight.min(most_counted)).sum();
        Self { weight: weights.sum(), counted, most_counted }
    }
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

    /// For many classes, fills in the [`Norms`] of the stretch of rows that starts at `first`.
    pub(super) fn normalize(
        scores: &[Vec<f64>],
        first: usize,
        tops: &mut [f64],
        inverses: &mut [f64],
    ) {
        let (count, inverses) = (tops.len(), &mut inverses[..tops.len()]);
        vectorized(
            #[inline(always)]
            move || {
                tops.copy_from_slice(&scores[0][first..first + count]);
                inverses.fill(0.0);
                for scores in &scores[1..] {
                    let (scores, mut row) = (&scores[first..first + count], 0);
                    while row < count {
                        let (top, score) = (tops[row], scores[row]);
                        (tops[row], row) = (if score > top { score } else { top }, row + 1);
                    }
                }
                for scores in scores {
                    let (scores, mut row) = (&scores[first..first + count], 0);
                    while row < count {
                        inverses[row] += exp(scores[row] - tops[row]);
                        row += 1;
                    }
                }
                inverses.iter_mut().for_each(|sum| *sum = 1.0 / *sum);
            },
        );
    }

    /// The units in which the pairs of these rows cannot overflow. `scores` are by row.
    pub(super) fn units(self, scores: &[f64], totals: Totals) -> Units {
        let Totals { weight: total, counted, most_counted } = totals;
        let count = if self.table.weights.is_none() { 1.0 } else { 1.0 / scale_for(counted, 26) };
        let count_bits = ((counted / count) as u64).ilog2() + 2;
        let largest = match &self.table.targets {
            Targets::Values(values) => vectorized(
                #[inline(always)]
                || {
                    let (values, mut row, mut largest) = (&values[..scores.len()], 0, 0);
                    while row < scores.len() {
                        let size = (values[row] - scores[row]).to_bits() << 1;
                        (largest, row) = (if size > largest { size } else { largest }, row + 1);
                    }
                    f64::from_bits(largest >> 1)
                },
            ),
            Targets::Classes { .. } => 1.0,
        };
        let hessian =
            scale_for(total, WHOLE_BITS.min(61 - count_bits as i32)) * (1u64 << count_bits) as f64;
        let gradient = scale_for(total * largest, WHOLE_BITS);
        Units { count_bits, count, most_counted, hessian, gradient }
    }

    /// Fills in one score's gradients and hessians for the stretch of rows that starts at `first`.
    /// It takes every row, used or not, which lets vectors do the work.
    pub(super) fn pairs(
        self,
        class: usize,
        scores: &[f64],
        norms: &Norms,
        units: Units,
        first: usize,
        pairs: &mut [Pair],
    ) {
        let (rows, Units { count_bits, gradient, .. }) = (first..first + pairs.len(), units);
        let (scores, per_hessian) =
            (&scores[rows.clone()], units.hessian / (1u64 << count_bits) as f64);
        macro_rules! fill {
            (|$row:ident| $residual_and_hessian:expr) => {
                match &self.table.weights {
                    None => fill!(|$row| $residual_and_hessian, (1.0, 1)),
                    Some(weights) => {
                        let weights = &weights[rows];
                        fill!(
                            |$row| $residual_and_hessian,
                            (weights[$row], units.count_of(weights[$row]))
                        )
                    }
                }
            };
            (|$row:ident| $residual_and_hessian:expr, $weight_and_count:expr) => {
                vectorized(
                    #[inline(always)]
                    move || {
                        let mut $row = 0;
                        while $row < pairs.len() {
                            let ((residual, hessian), (weight, count)) =
                                ($residual_and_hessian, $weight_and_count);
                            let hessian = whole(hessian * weight * per_hessian) + 1;
                            pairs[$row] = [
                                hessian << count_bits | count,
                                whole(residual * weight * gradient),
                            ];
                            $row += 1;
                        }
                    },
                )
            };
        }
        match (&self.table.targets, self.positive) {
            (Targets::Values(values), _) => {
                let values = &values[rows.clone()];
                fill!(|row| (values[row] - scores[row], 1.0))
            }
            (Targets::Classes { classes, .. }, Some(positive)) => {
                let (classes, positive) = (&classes[rows.clone()], positive as u32);
                fill!(|row| {
                    let score = scores[row];
                    let odds = exp(if score > 0.0 { -score } else { score });
                    let probability = (if score > 0.0 { 1.0 } else { odds }) / (1.0 + odds);
                    (
                        if classes[row] == positive { 1.0 } else { 0.0 } - probability,
                        probability * (1.0 - probability),
                    )
                })
            }
            (Targets::Classes { classes, labels }, None) if labels.len() > 1 => {
                // With this factor, a step over many classes is Newton's (Friedman, 2001).
                let factor = labels.len() as f64 / (labels.len() - 1) as f64;
                let (classes, class) = (&classes[rows.clone()], class as u32);
                let (tops, inverses) = (&norms.tops[rows.clone()], &norms.inverses[rows.clone()]);
                fill!(|row| {
                    let probability = exp(scores[row] - tops[row]) * inverses[row];
                    (
                        if classes[row] == class { 1.0 } else { 0.0 } - probability,
                        factor * probability * (1.0 - probability),
                    )
                })
            }
            (Targets::Classes { .. }, None) => pairs.fill([1 << count_bits | 1, 0]),
        }
    }

    /// The weighted sum of the rows' squared errors or log-losses, in any order the same, and their weight.
    pub(super) fn sum(self, scores: &[Vec<f64>], rows: &[u32]) -> [f64; 2] {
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
                    (Targets::Classes { classes, .. }, None) => {
                        scores.get(classes[at] as usize).map_or(0.0, |own| {
                            let top =
                                scores.iter().fold(f64::MIN, |top, scores| top.max(scores[at]));
                            top - own[at]
                                + libm::log(scores.iter().map(|scores| exp(scores[at] - top)).sum())
                        })
                    }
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
