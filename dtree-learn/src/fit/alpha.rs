//! Chooses alpha on held-out rows, by a loss that adds up over the nodes.
//!
//! Each fold grows one tree and routes its held-out rows once. That gives the loss at every alpha.

use crate::prune::cost_complexity::{Collapses, survives};
use crate::prune::held_out::{Loss, savings};
use dtree_data::Table;
use dtree_model::tree::{Stats, Tree};

/// One subtree of the pruning sequence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PruningStep {
    /// The least alpha that gives it.
    pub alpha: f64,
    /// Its leaves.
    pub leaves: usize,
    /// Its loss on held-out rows: the share of wrong classes or the mean squared error; or, for
    /// another `metric`, its value if lower is better, and else 1 minus its value.
    pub error: f64,
    /// The standard error of that.
    pub standard_error: f64,
    /// Whether it is the model's tree.
    pub chosen: bool,
}

/// One fold's loss as a function of alpha.
pub(super) struct Curve {
    weight: f64,
    as_leaf: Loss,
    /// Each split's collapsing alpha, and the loss that it saves until then.
    savings: Vec<(f64, Loss)>,
}

impl Curve {
    pub(super) fn of(tree: &Tree<Stats>, table: &Table, held_out: &[u32]) -> Self {
        let (savings, as_leaf) = savings(tree, table, held_out);
        let savings = Collapses::of(tree)
            .0
            .into_iter()
            .zip(savings)
            .filter(|(_, loss)| loss.sum != 0.0 || loss.squares != 0.0)
            .collect();
        Self { weight: held_out.iter().map(|&row| table.weight(row)).sum(), as_leaf, savings }
    }
}

/// For each step of a sequence, the geometric middle of the alphas that give it.
pub(super) fn middles(sequence: &[(f64, usize)]) -> Vec<f64> {
    sequence
        .windows(2)
        .map(|pair| pair[0].0.sqrt() * pair[1].0.sqrt())
        .chain([f64::INFINITY])
        .collect()
}

/// Scores each step of a sequence at its middle. The curves may hold out each of the `rows` more
/// than once.
pub(super) fn steps(
    sequence: &[(f64, usize)],
    middles: &[f64],
    curves: &[Curve],
    rows: f64,
) -> Vec<PruningStep> {
    // By step: what is lost on the way to it from the one before.
    let mut given_up = vec![Loss::default(); sequence.len()];
    for &(collapse, saving) in curves.iter().flat_map(|curve| &curve.savings) {
        given_up[middles.partition_point(|&alpha| survives(collapse, alpha))] += saving;
    }
    let weight = curves.iter().map(|curve| curve.weight).sum::<f64>().max(f64::MIN_POSITIVE);
    let mut loss = curves.iter().fold(Loss::default(), |sum, curve| sum + curve.as_leaf);
    let step = |(&(alpha, leaves), given_up): (&(f64, usize), Loss)| {
        let error = (loss.sum / weight).max(0.0);
        let variance = (loss.squares / weight - error * error).max(0.0);
        loss = loss - given_up;
        PruningStep {
            alpha,
            leaves,
            error,
            standard_error: (variance / rows.min(weight)).sqrt(),
            chosen: false,
        }
    };
    let mut steps: Vec<_> = sequence.iter().zip(given_up).rev().map(step).collect();
    steps.reverse();
    steps
}

/// The smallest tree with the least error, or within one standard error of it.
pub(super) fn choose(steps: &[PruningStep], one_se: bool) -> usize {
    let best = steps.iter().reduce(|best, step| if step.error < best.error { step } else { best });
    let rounding = steps.last().map_or(0.0, |root| root.error * 1e-12);
    let limit =
        best.map_or(0.0, |best| best.error + f64::from(one_se) * best.standard_error + rounding);
    steps.iter().rposition(|step| step.error <= limit).unwrap_or(0)
}
