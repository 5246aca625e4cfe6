//! From what a tree counted to what it predicts: smoothed, kept to its constraints, and answered
//! by its threshold. A node's prediction depends only on those above it, so pruning leaves it be.

use dtree_data::Table;
use dtree_model::estimator::Estimator;
use dtree_model::tree::{Prediction, Stats, Tree};

use super::smoothing;
use crate::goal::Goal;
use crate::monotone;

#[derive(Clone, Copy)]
pub(crate) struct Shape<'a> {
    pub goal: &'a Goal,
    pub smoothing: f64,
    /// Whether each node's likeliest class stays the one that most of its rows have.
    pub keeps_answers: bool,
}

impl Shape<'_> {
    /// By node.
    pub(crate) fn predictions(self, tree: &Tree<Stats>, table: &Table) -> Vec<Prediction> {
        let classes = table.schema.classes.len();
        let mut predictions = match self.smoothing > 0.0 && classes > 1 {
            true => smoothing::smoothed(tree, classes, self.smoothing, self.keeps_answers),
            false => tree.nodes.iter().map(|node| Prediction::of(&node.value)).collect(),
        };
        if !self.goal.monotone.is_empty() {
            let positive = self.goal.positive.unwrap_or(0);
            let mut scores: Vec<_> =
                predictions.iter().map(|prediction| prediction.score(positive)).collect();
            monotone::enforce(tree, &self.goal.monotone, &mut scores);
            // The other class's share follows from the positive's, so that the answer is monotone too.
            let of_score = |score: f64| match (classes, score as f32) {
                (0, _) => Prediction::Amount(score),
                (_, share) => Prediction::Shares(
                    (0..2)
                        .map(|class| {
                            (class, if class as usize == positive { share } else { 1.0 - share })
                        })
                        .collect(),
                ),
            };
            predictions = scores.into_iter().map(of_score).collect();
        }
        predictions
    }

    pub(crate) fn estimator(self, tree: Tree<Stats>, table: &Table) -> Estimator {
        let mut predictions = self.predictions(&tree, table).into_iter();
        let trees = vec![tree.map(|_| predictions.next().unwrap_or_default())];
        Estimator {
            trees,
            ensemble: None,
            stats: Some(tree),
            positive: self.goal.positive,
            threshold: self.goal.fixed_threshold(),
        }
    }
}
