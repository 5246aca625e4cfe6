//! Scores the subtrees of the weakest-link sequence on held-out rows, by any metric.

use std::borrow::Cow;

use dtree_data::Table;
use dtree_model::tree::{NodeId, Prediction, Stats, Tree};

use super::alpha::PruningStep;
use super::shape::Shape;
use crate::prune::cost_complexity::{Collapses, survives};
use crate::score::Outcomes;
use crate::threads::Threads;

/// Such a metric is worked out anew for each subtree, so only this many are tried.
const MOST_STEPS: usize = 40;

/// An unpruned tree, and rows that it was grown without.
pub(super) struct Trial<'a> {
    pub tree: Tree<Stats>,
    pub table: &'a Table,
    pub rows: &'a [u32],
}

struct Routed<'a> {
    trial: &'a Trial<'a>,
    collapses: Collapses,
    predictions: Vec<Prediction>,
    /// By node: the held-out rows that end there.
    ends: Vec<Vec<u32>>,
}

impl<'a> Routed<'a> {
    fn new(trial: &'a Trial, shape: Shape) -> Self {
        let (tree, mut ends) = (&trial.tree, vec![Vec::new(); trial.tree.nodes.len()]);
        trial
            .rows
            .iter()
            .for_each(|&row| ends[tree.route(|feature| trial.table.key(row, feature)).0].push(row));
        Self {
            trial,
            collapses: Collapses::of(tree),
            predictions: shape.predictions(tree, trial.table),
            ends,
        }
    }

    fn outcomes(&self, alpha: f64, shape: Shape) -> Outcomes<'_> {
        let (tree, goal) = (&self.trial.tree, shape.goal);

        // By node: the one that answers for it at this alpha.
        let (mut answering, mut rows) =
            (tree.ids().collect::<Vec<NodeId>>(), vec![Vec::new(); tree.nodes.len()]);
        for id in tree.ids() {
            let own = answering[id.0];
            if !survives(self.collapses.0[id.0], alpha) {
                tree[id].children().for_each(|child| answering[child.0] = own);
            }
            rows[own.0].extend_from_slice(&self.ends[id.0]);
        }
        let mut outcomes = Outcomes::for_choosing(self.trial.table, goal.positive);
        for (prediction, rows) in
            self.predictions.iter().zip(rows).filter(|(_, rows)| !rows.is_empty())
        {
            outcomes.push(Cow::Borrowed(prediction), goal.answer_rule(), rows);
        }
        outcomes
    }
}

/// Some of the sequence's steps, whose sizes are evenly spread on a logarithmic scale. Each is
/// scored at the matching one of `alphas`.
pub(super) fn steps(
    sequence: &[(f64, usize)],
    alphas: &[f64],
    trials: &[Trial],
    shape: Shape,
    threads: Threads,
) -> Vec<PruningStep> {
    let factor = if sequence.len() <= MOST_STEPS {
        1.0
    } else {
        libm::pow(sequence[0].1 as f64, 1.0 / MOST_STEPS as f64)
    };
    let mut tried: Vec<_> = (0..sequence.len()).collect();
    tried.dedup_by(|next, kept| {
        sequence[*next].1 > 1 && sequence[*next].1 as f64 * factor > sequence[*kept].1 as f64
    });
    let (routed, metric) =
        (threads.map(trials.iter().collect(), |trial| Routed::new(trial, shape)), shape.goal.guide);
    threads.map(tried, |index| {
        let each: Vec<_> =
            routed.iter().map(|routed| routed.outcomes(alphas[index], shape)).collect();
        let losses: Vec<_> = each.iter().filter_map(|outcomes| outcomes.loss(metric)).collect();
        let (count, error) = (
            losses.len().max(2) as f64,
            each.into_iter().reduce(Outcomes::joined).and_then(|all| all.loss(metric)),
        );
        let mean = losses.iter().sum::<f64>() / losses.len() as f64;
        let variance = losses.iter().fold(0.0, |sum, loss| sum + (loss - mean) * (loss - mean))
            / (count - 1.0);
        let (alpha, leaves) = sequence[index];
        PruningStep {
            alpha,
            leaves,
            error: error.unwrap_or(0.0),
            standard_error: (variance / count).sqrt(),
            chosen: false,
        }
    })
}
