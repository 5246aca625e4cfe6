//! One boosted model as it gains rounds.

use std::borrow::Cow;

use dtree_data::Table;
use dtree_model::estimator::Ensemble;
use dtree_model::tree::{NodeId, Prediction, Tree};

use super::loss::{Loss, Norms, Totals};
use super::narrowed;
use super::recipe::Recipe;
use crate::fit::Fitter;
use crate::grow::{GradientGrower, Pair, Partitioner};
use crate::holdout::Sampler;
use crate::monotone;
use crate::random::{Random, mix};
use crate::score::Outcomes;
use crate::threads::map_with;

/// A leaf moves log-odds no further. Where hessians vanish, Newton's step would have no bound.
const MOST_STEP: f64 = 6.0;

/// Rows whose softmax is worked out together, in the first cache.
const NORMALIZED_ROWS: usize = 1024;

/// Training or held-out rows, with their raw scores so far.
pub(super) struct ScoredRows<'a> {
    pub loss: Loss<'a>,
    pub rows: Vec<u32>,
    /// By score, and then by row of their table.
    pub scores: Vec<Vec<f64>>,
}

impl ScoredRows<'_> {
    /// Its rows' scores, to [`Self::restore`].
    pub(super) fn snapshot(&self) -> Vec<f64> {
        self.scores
            .iter()
            .flat_map(|scores| self.rows.iter().map(|&row| scores[row as usize]))
            .collect()
    }

    pub(super) fn restore(&mut self, snapshot: &[f64]) {
        for (scores, saved) in self.scores.iter_mut().zip(snapshot.chunks(self.rows.len())) {
            self.rows.iter().zip(saved).for_each(|(&row, &score)| scores[row as usize] = score);
        }
    }

    /// Adds its rows to some outcomes.
    pub(super) fn outcomes<'o>(
        &self,
        mut outcomes: Outcomes<'o>,
        fitter: Fitter,
        ensemble: &Ensemble,
    ) -> Outcomes<'o> {
        let (head, classes) = (ensemble.head(None), self.loss.table.schema.classes.len());
        for &row in &self.rows {
            let raw: Vec<_> = self.scores.iter().map(|scores| scores[row as usize]).collect();
            outcomes.push(
                Cow::Owned(Ensemble::prediction(&head, &raw, classes)),
                fitter.goal.answer_rule(),
                [row],
            );
        }
        outcomes
    }
}

struct Worker<'a> {
    grower: GradientGrower<'a>,
    /// For the training rows that a round leaves out, and for the held-out ones.
    left_out: Partitioner<'a>,
    watched: Option<Partitioner<'a>>,
    pairs: Vec<Pair>,
}

pub(super) struct Booster<'a> {
    fitter: Fitter<'a>,
    recipe: &'a Recipe,
    sampler: Option<&'a Sampler>,
    pub training: ScoredRows<'a>,
    pub held_out: Option<ScoredRows<'a>>,
    pub ensemble: Ensemble,
    /// Each with the loss that each feature's splits removed.
    pub trees: Vec<(Tree, Vec<(usize, f64)>)>,
    totals: Totals,
    norms: Norms,
    workers: Vec<Worker<'a>>,
}

impl<'a> Booster<'a> {
    pub(super) fn new(
        fitter: Fitter<'a>,
        recipe: &'a Recipe,
        sampler: Option<&'a Sampler>,
        rows: Vec<u32>,
        held_out: Option<(&'a Table, Vec<u32>)>,
    ) -> Self {
        let (table, positive) = (fitter.data.table, fitter.goal.positive);
        let ensemble = Loss::new(table, positive).start(&rows);
        let watch = |(table, rows): (&'a Table, Vec<u32>)| ScoredRows {
            loss: Loss::new(table, positive),
            rows,
            scores: ensemble.base.iter().map(|&base| vec![base; table.rows.len()]).collect(),
        };
        // Threads share the classes if there are several, and else each tree's rows.
        let workers = fitter.threads.count.min(ensemble.base.len());
        let worker = |_| Worker {
            grower: GradientGrower::new(
                fitter.data,
                &recipe.rules,
                if workers > 1 { 1 } else { fitter.threads.count },
            ),
            left_out: Partitioner::of(fitter.data, 1),
            watched: held_out.as_ref().map(|held| Partitioner::new(held.0, 1)),
            pairs: vec![[0; 2]; table.rows.len()],
        };
        let workers = (0..workers).map(worker).collect();
        let totals = Totals::of(table, &rows, &recipe.rules);
        let (training, held_out) = (watch((table, rows)), held_out.map(watch));
        Self {
            fitter,
            recipe,
            sampler,
            training,
            held_out,
            ensemble,
            trees: Vec::new(),
            totals,
            norms: Norms::default(),
            workers,
        }
    }

    /// How many threads a round can keep busy.
    pub(super) fn threads(&self) -> usize {
        self.workers.iter().map(|worker| worker.grower.shards.threads()).sum()
    }

    /// The rounds so far.
    pub(super) fn rounds(&self) -> usize {
        self.trees.len() / self.ensemble.base.len()
    }

    /// Adds a tree for each score.
    pub(super) fn round(&mut self) {
        let Self { fitter, recipe, training, norms, totals, .. } = self;
        let (loss, seed) = (training.loss, mix(mix(fitter.holdout.seed) ^ self.trees.len() as u64));
        let sample =
            self.sampler.map(|sampler| sampler.draw(&training.rows, recipe.subsample, seed));
        let (drawn, others) =
            sample.as_ref().map_or((&*training.rows, &[][..]), |(drawn, others)| (drawn, others));
        if training.scores.len() > 1 {
            [&mut norms.tops, &mut norms.inverses]
                .into_iter()
                .for_each(|each| each.resize(loss.table.rows.len(), 0.0));
            let stretches = norms
                .tops
                .chunks_mut(NORMALIZED_ROWS)
                .zip(norms.inverses.chunks_mut(NORMALIZED_ROWS));
            map_with(
                &mut vec![(); fitter.threads.count],
                stretches.enumerate().collect(),
                |(), (index, (tops, inverses))| {
                    Loss::normalize(&training.scores, index * NORMALIZED_ROWS, tops, inverses)
                },
            );
        }
        let most = if loss.table.schema.classes.is_empty() { f64::INFINITY } else { MOST_STEP };
        let (held_rows, mut held_scores) = match &mut self.held_out {
            Some(held) => (held.rows.as_slice(), held.scores.iter_mut()),
            None => Default::default(),
        };
        let scores = training
            .scores
            .iter_mut()
            .enumerate()
            .map(|(class, scores)| (class, scores, held_scores.next()));
        let trees = map_with(
            &mut self.workers,
            scores.collect(),
            |worker, (class, scores, held_scores)| {
                let (units, stretch) = (loss.units(scores, *totals), worker.grower.shards.stretch);
                let stretches: Vec<_> = worker.pairs.chunks_mut(stretch).enumerate().collect();
                map_with(&mut vec![(); stretches.len()], stretches, |(), (index, pairs)| {
                    loss.pairs(class, scores, norms, units, index * stretch, pairs)
                });
                let steps = worker.grower.grow(
                    drawn,
                    &worker.pairs,
                    units,
                    recipe.l2,
                    &mut Random(seed ^ class as u64),
                );
                let mut values: Vec<_> = steps
                    .nodes
                    .iter()
                    .map(|node| (node.value.value * recipe.learning_rate).clamp(-most, most))
                    .collect();
                monotone::enforce(&steps, &fitter.goal.monotone, &mut values);
                values.iter_mut().for_each(|value| *value = narrowed(*value));
                worker.grower.shards.each_leaf(&steps, scores, |leaf, rows, scores, first| {
                    add(scores, first, rows, values[leaf.0])
                });
                worker.left_out.descend(&steps, NodeId::ROOT, others, |leaf, rows| {
                    add(scores, 0, rows, values[leaf.0])
                });
                if let (Some(partitioner), Some(scores)) = (&mut worker.watched, held_scores) {
                    partitioner.descend(&steps, NodeId::ROOT, held_rows, |leaf, rows| {
                        add(scores, 0, rows, values[leaf.0])
                    });
                }
                let gains = steps
                    .nodes
                    .iter()
                    .filter_map(|node| Some((node.split.as_ref()?.feature, node.value.gain)));
                (steps.map(|id| Prediction::Amount(values[id.0])).tidy(), gains.collect())
            },
        );
        self.ensemble.scores.extend(0..trees.len());
        self.trees.extend(trees);
    }
}

/// `scores` start at the row `first`.
fn add(scores: &mut [f64], first: usize, mut rows: &[u32], value: f64) {
    while let [row, others @ ..] = rows {
        scores[*row as usize - first] += value;
        rows = others;
    }
}
