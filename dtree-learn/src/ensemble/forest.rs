//! A random forest (Breiman, 2001): the mean of deep trees, each grown on a sample of the rows
//! with a few features drawn at each node.

use dtree_data::{Table, Targets};
use dtree_model::ScoredOn;
use dtree_model::estimator::{Ensemble, Estimator, Link};
use dtree_model::limits::DEPTH;
use dtree_model::tree::{Node, NodeId, Prediction, Stats, Tree};

use super::recipe::Recipe;
use super::votes::Votes;
use super::{Grown, HeldOut, LearningCurve, is_milestone, narrowed};
use crate::fit::{Fitter, Shape};
use crate::grow::{Grower, Sample, Summarizer};
use crate::holdout::Sampler;
use crate::random::mix;
use crate::threads::map_with;

/// The whole table's shares make up this much of a forest's, so that no class has a probability of 0.
const PRIOR: f64 = 0.001;

const FIRST_TREES: usize = 2;

struct Member {
    tree: Tree,
    gains: Vec<f64>,
    /// The rows that it was grown without, each with the leaf that it reaches.
    out_of_bag: Vec<(u32, NodeId)>,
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
    let sampler = fitter.holdout.bootstrap(sample);
    let thinner = (!recipe.kept_shares.is_empty()).then(|| fitter.holdout.row_sampler(sample));
    let member = |grower: &mut Grower, index: usize, may_fit: bool| {
        let seed = mix(mix(fitter.holdout.seed) ^ index as u64);
        let (mut drawn, others) = sampler.draw(&sample.rows, recipe.subsample, seed);
        let others = fitter.holdout.out_of_bag(others, &drawn);
        if let Some(thinner) = &thinner {
            thin(&mut drawn, table, &recipe.kept_shares, thinner, seed);
        }
        let mut grown = grower.member(&mut drawn, seed, may_fit);
        let depths = grown.depths();
        if depths.contains(&(DEPTH + 1)) {
            grown = grown.cut(|id| depths[id.0] < DEPTH);
        }
        let (mut gains, mut out_of_bag) = (vec![0.0; features], Vec::with_capacity(others.len()));
        grown.add_decreases(&mut gains);
        grower.partitioner.descend(&grown, NodeId::ROOT, &others, |leaf, rows| {
            out_of_bag.extend(rows.iter().map(|&row| (row, leaf)))
        });
        let predictions =
            Shape { goal, smoothing: 0.0, keeps_answers: false }.predictions(&grown, table);
        let value = |prediction: Prediction| match (cut, classes) {
            (Some((class, _)), _) => Prediction::Amount(prediction.score(class)),
            (_, 0) => Prediction::Amount(narrowed(prediction.score(0) - mean)),
            _ => prediction,
        };
        let node = |(node, prediction): (Node<Stats>, Prediction)| Node {
            value: value(prediction),
            split: node.split,
        };
        let mut nodes = Vec::with_capacity(predictions.len());
        nodes.extend(grown.nodes.into_iter().zip(predictions).map(node));
        threads.advance(1);
        Member { tree: Tree { nodes }, gains, out_of_bag }
    };
    let mut growers: Vec<_> =
        (0..threads.count).map(|_| Grower::new(data, &recipe.rules, 1)).collect();
    let (mut trees, mut gains, mut votes) =
        (Vec::new(), Vec::new(), Votes::new(table.rows.len(), ensemble.head(None)));
    let mut curve =
        LearningCurve { is_out_of_bag: true, ..LearningCurve::new(recipe.algo, goal.metric) };
    // Trees that have seen the future say nothing about it.
    let is_scored = table.times.is_none();
    threads.plan(recipe.trees);
    // The first trees show whether the others will reach `max_leaves`.
    let (indices, most) =
        (Vec::from_iter(0..recipe.trees), recipe.rules.max_leaves.unwrap_or(usize::MAX));
    let (first, others) = indices.split_at(FIRST_TREES.min(recipe.trees));
    for batch in [first].into_iter().chain(others.chunks(8 * threads.count)) {
        let may_fit = trees.iter().take(FIRST_TREES).all(|tree: &Tree| tree.leaves() < most);
        for member in
            map_with(&mut growers, batch.into(), |grower, index| member(grower, index, may_fit))
        {
            for &(row, leaf) in &member.out_of_bag {
                votes.add(row, &member.tree[leaf].value);
            }
            gains.push(member.gains.into_iter().enumerate().filter(|gain| gain.1 > 0.0).collect());
            trees.push(member.tree);
            if is_scored
                && fitter.wants_curve
                && (is_milestone(trees.len()) || trees.len() == recipe.trees)
            {
                curve.held_out.extend(
                    votes.outcomes(fitter).get(goal.metric).map(|score| (trees.len(), score)),
                );
            }
        }
    }
    let held_out = is_scored
        .then(|| HeldOut::new(votes.outcomes(fitter), ScoredOn::OutOfBag, &[]))
        .filter(|held_out| held_out.outcomes.rows() > 0);

    let estimator = Estimator {
        trees,
        ensemble: Some(ensemble),
        stats: None,
        positive: goal.positive,
        threshold: goal.fixed_threshold(),
    };
    Grown { estimator, gains, curve, held_out, is_still_gaining: false }
}

/// Keeps a share of each class's drawn rows, unless that would leave none at all.
fn thin(drawn: &mut Vec<u32>, table: &Table, kept_shares: &[f64], sampler: &Sampler, seed: u64) {
    let Targets::Classes { classes, .. } = &table.targets else { return };
    let is_kept =
        |&row: &u32| sampler.luck(row, seed) <= kept_shares[classes[row as usize] as usize];
    if drawn.iter().any(is_kept) {
        drawn.retain(is_kept);
    }
}
