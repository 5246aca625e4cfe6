//! A random forest (Breiman, 2001): the mean of deep trees, each grown on a sample of the rows
//! with a few features drawn at each node.

use std::borrow::Cow;

use dtree_model::ScoredOn;
use dtree_model::estimator::{Ensemble, Estimator, Link};
use dtree_model::tree::{NodeId, Prediction, Tree};

use dtree_runtime::ensemble::Head;

use super::recipe::Recipe;
use super::sampling::Sampler;
use super::{Grown, LearningCurve, is_milestone, narrowed};
use crate::fit::{Fitter, Shape};
use crate::grow::{Partitioner, Rules, Sample, Summarizer, grow};
use crate::random::mix;
use crate::score::Outcomes;
use crate::threads::{Threads, map_with};

/// The whole table's shares make up this much of a forest's, so that no class has a probability of 0.
const PRIOR: f64 = 0.001;

struct Member {
    tree: Tree,
    gains: Vec<f64>,
    /// The rows that it was grown without, by the leaf that they reach.
    out_of_bag: Vec<(NodeId, Vec<u32>)>,
}

pub(crate) fn forest<'a>(fitter: Fitter<'a>, sample: &Sample, recipe: &Recipe) -> Grown<'a> {
    let (Fitter { data, goal, threads, .. }, table) = (fitter, fitter.data.table);
    let (classes, features) = (table.schema.classes.len(), table.schema.features.len());
    // Two classes need one score. Amounts are kept as distances from their mean, which an `f32` holds well.
    let cut = goal.positive.filter(|_| classes == 2).map(|class| (class, 0.5));
    let root =
        Prediction::of(&Summarizer::default().stats(table, recipe.rules.criterion, &sample.rows));
    let (base, factor) = match cut {
        _ if classes == 0 => (vec![root.score(0)], 1.0),
        Some((class, _)) => (vec![PRIOR * root.score(class)], 1.0 - PRIOR),
        None => ((0..classes).map(|class| PRIOR * root.score(class)).collect(), 1.0 - PRIOR),
    };
    let (mean, divisor_and_factor) = (root.score(0), Some([recipe.trees as f64, factor]));
    let ensemble = Ensemble {
        cut,
        divisor_and_factor,
        ..Ensemble::sum(vec![0; recipe.trees], base, Link::Identity)
    };
    let sampler = Sampler::new(data, sample);
    let member = |(): &mut (), index: usize| {
        let seed = mix(mix(fitter.folding.seed) ^ index as u64);
        let (drawn, others) = sampler.draw(&sample.rows, recipe.subsample, seed);
        let grown =
            grow(data, Sample::of(drawn), &Rules { seed, ..recipe.rules.clone() }, Threads::ONE);
        let depths = grown.depths();
        let grown = grown.cut(|id| depths[id.0] < dtree_model::limits::DEPTH);
        let mut predictions = Shape { goal, smoothing: 0.0, keeps_answers: false }
            .predictions(&grown, table)
            .into_iter();
        let value = |prediction: Prediction| match (cut, classes) {
            (Some((class, _)), _) => Prediction::Amount(prediction.score(class)),
            (_, 0) => Prediction::Amount(narrowed(prediction.score(0) - mean)),
            _ => prediction,
        };
        let (mut gains, mut out_of_bag) = (vec![0.0; features], Vec::new());
        grown.add_decreases(&mut gains);
        Partitioner::new(table, 1).descend(&grown, NodeId::ROOT, &others, |leaf, rows| {
            out_of_bag.push((leaf, rows.to_vec()))
        });
        threads.advance(1);
        Member {
            tree: grown.map(|_| value(predictions.next().unwrap_or_default())),
            gains,
            out_of_bag,
        }
    };
    let (mut trees, mut gains, mut votes) =
        (Vec::new(), Vec::new(), Votes::new(table.rows.len(), ensemble.base.len()));
    let mut curve = LearningCurve {
        metric: goal.metric,
        training: Vec::new(),
        held_out: Vec::new(),
        chosen: 0,
    };
    // Trees that have seen the future say nothing about it.
    let is_scored = table.times.is_none();
    threads.plan(recipe.trees);
    for batch in (0..recipe.trees).collect::<Vec<_>>().chunks(8 * threads.count) {
        for member in map_with(&mut vec![(); threads.count], batch.into(), member) {
            votes.add(&member, &ensemble);
            gains.push(member.gains.into_iter().enumerate().filter(|gain| gain.1 > 0.0).collect());
            trees.push(member.tree);
            if is_scored
                && fitter.wants_curve
                && (is_milestone(trees.len()) || trees.len() == recipe.trees)
            {
                curve.held_out.extend(
                    votes
                        .outcomes(fitter, &ensemble)
                        .get(goal.metric)
                        .map(|score| (trees.len(), score)),
                );
            }
        }
    }
    let held_out = is_scored
        .then(|| (votes.outcomes(fitter, &ensemble), ScoredOn::OutOfBag))
        .filter(|(outcomes, _)| outcomes.rows() > 0);

    let estimator = Estimator {
        trees,
        ensemble: Some(ensemble),
        stats: None,
        positive: goal.positive,
        threshold: goal.fixed_threshold(),
    };
    Grown { estimator, gains, curve, held_out }
}

/// What the trees that were grown without a row say of it.
struct Votes {
    counts: Vec<u32>,
    /// By row, and then by score.
    sums: Vec<f64>,
}

impl Votes {
    fn new(rows: usize, scores: usize) -> Self {
        Self { counts: vec![0; rows], sums: vec![0.0; rows * scores] }
    }

    fn add(&mut self, member: &Member, ensemble: &Ensemble) {
        let (head, width) = (ensemble.head(None), ensemble.base.len());
        for (leaf, rows) in &member.out_of_bag {
            for &row in rows {
                self.counts[row as usize] += 1;
                Ensemble::add(
                    &head,
                    &member.tree[*leaf].value,
                    0,
                    &mut self.sums[row as usize * width..][..width],
                );
            }
        }
    }

    fn outcomes<'a>(&self, fitter: Fitter<'a>, ensemble: &Ensemble) -> Outcomes<'a> {
        let (table, head) = (fitter.data.table, ensemble.head(None));
        let mut outcomes = Outcomes::new(table, fitter.goal.positive);
        for ((sums, &count), row) in self
            .sums
            .chunks(head.base.len())
            .zip(&self.counts)
            .zip(0..)
            .filter(|((_, count), _)| **count > 0)
        {
            let (mut raw, divisor_and_factor) =
                (sums.to_vec(), head.divisor_and_factor.map(|[_, factor]| [count.into(), factor]));
            Head { divisor_and_factor, ..head }.finish(&mut raw);
            outcomes.push(
                Cow::Owned(Ensemble::prediction(&head, &raw, table.schema.classes.len())),
                fitter.goal.answer_rule(),
                [row],
            );
        }
        outcomes
    }
}
