//! Gradient boosting with second-order steps, and the choice of when to stop.
//!
//! Some folds are boosted side by side until their held-out rows gain no more. The model, on every
//! row, follows them up to their best round. A large table needs only one fold, and loses so
//! little by it that the fold's own model is kept.

use dtree_model::estimator::Estimator;
use dtree_model::{Metric, ScoredOn};

use super::booster::Booster;
use super::recipe::Recipe;
use super::{Grown, HeldOut, LearningCurve, is_milestone};
use crate::fit::Fitter;
use crate::grow::Sample;
use crate::score::Outcomes;
use crate::threads::map_with;

/// Boosting stops after `PATIENCE / learning_rate` rounds without a gain.
const PATIENCE: f64 = 2.0;
/// The least gain that counts, as a share of the loss before any tree.
const LEAST_GAIN: f64 = 1e-4;
/// Boosting was still gaining at its last round if it did so within this share of its patience.
const LATE_GAIN: f64 = 0.25;
/// With it, the probabilities go on improving after the ranking is perfect.
const LEAST_RANKING_LOSS: f64 = 0.01;

/// Where the folds stopped.
struct Stop<'a> {
    rounds: usize,
    /// The loss after each round.
    losses: Vec<f64>,
    outcomes: Option<Outcomes<'a>>,
    is_still_gaining: bool,
}

pub(crate) fn boost<'a>(fitter: Fitter<'a>, sample: &Sample, recipe: &Recipe) -> Grown<'a> {
    let (Fitter { data, goal, .. }, table) = (fitter, fitter.data.table);
    let sampler = recipe.subsample.map(|_| fitter.holdout.round_sampler(sample));
    let booster =
        |fitter, rows, held_out| Booster::new(fitter, recipe, sampler.as_ref(), rows, held_out);
    let mut trials = Vec::new();
    let mut folds = Vec::new();
    let mut keeps_trial = true;
    if let Some(validation) = fitter.validation.filter(|_| recipe.stops_early) {
        trials.push(booster(
            fitter,
            sample.rows.clone(),
            Some((validation, validation.all_rows())),
        ));
    } else if recipe.stops_early {
        let stopping = fitter.holdout.to_stop_boosting(sample, goal);
        folds = stopping.folds;
        keeps_trial = stopping.keeps_first_model;
        let each = fitter.shared_by(folds.len() + usize::from(!keeps_trial));
        for fold in &folds {
            let held_out = Some((table, fold.held_out.clone()));
            trials.push(booster(each, fold.training(data, sample).rows, held_out));
        }
    }
    let metric = goal.given_metric.unwrap_or(if table.schema.classes.is_empty() {
        Metric::Rmse
    } else {
        Metric::LogLoss
    });
    let mut curve = LearningCurve::new(recipe.algo, metric);
    let mut model = (trials.is_empty() || !keeps_trial)
        .then(|| booster(fitter.shared_by(1 + trials.len()), sample.rows.clone(), None));
    let busy = trials.iter().chain(&model).map(Booster::threads).sum();
    let stop = fitter.threads.awake(busy, || match &mut model {
        Some(model) if trials.is_empty() => {
            boost_for_all_rounds(fitter, model, recipe, &mut curve);
            None
        }
        _ => Some(boost_until_no_gain(fitter, &mut trials, model.as_mut(), recipe, &mut curve)),
    });
    let (rounds, mut model) = (
        stop.as_ref().map_or(recipe.trees, |stop| stop.rounds),
        model.unwrap_or_else(|| trials.swap_remove(0)),
    );
    (model.rounds()..rounds).for_each(|_| model.round());
    let count = rounds * model.ensemble.base.len();
    model.ensemble.scores.truncate(count);
    let (trees, gains) = model.trees.into_iter().take(count).unzip();
    let estimator = Estimator {
        trees,
        ensemble: Some(model.ensemble),
        stats: None,
        positive: goal.positive,
        threshold: goal.fixed_threshold(),
    };
    let is_still_gaining = stop.as_ref().is_some_and(|stop| stop.is_still_gaining);
    let outcomes = stop.and_then(|stop| stop.outcomes);
    let held_out = outcomes.map(|outcomes| HeldOut::new(outcomes, ScoredOn::EarlyStopping, &folds));
    Grown { estimator, gains, curve, held_out, is_still_gaining }
}

fn training_score(fitter: Fitter, booster: &Booster, metric: Metric) -> f64 {
    if matches!(metric, Metric::LogLoss | Metric::Rmse) {
        let [loss, weight] =
            booster.training.loss.sum(&booster.training.scores, &booster.training.rows);
        return if metric == Metric::Rmse { (loss / weight).sqrt() } else { loss / weight };
    }
    let empty = Outcomes::for_choosing(fitter.data.table, fitter.goal.positive);
    booster.training.outcomes(empty, fitter, &booster.ensemble).get(metric).unwrap_or(0.0)
}

fn boost_for_all_rounds(
    fitter: Fitter,
    model: &mut Booster,
    recipe: &Recipe,
    curve: &mut LearningCurve,
) {
    fitter.threads.plan(recipe.trees);
    for round in 1..=recipe.trees {
        model.round();
        fitter.threads.advance(1);
        if fitter.wants_curve && (is_milestone(round) || round == recipe.trees) {
            curve.training.push((round, training_score(fitter, model, curve.metric)));
        }
    }
}

fn boost_until_no_gain<'a, 'b>(
    fitter: Fitter<'a>,
    trials: &mut [Booster<'b>],
    mut model: Option<&mut Booster<'b>>,
    recipe: &Recipe,
    curve: &mut LearningCurve,
) -> Stop<'a> {
    let (goal, table) = (fitter.goal, fitter.validation.unwrap_or(fitter.data.table));
    let joined = |trials: &[Booster], empty: Outcomes<'a>| {
        trials.iter().fold(empty, |all, trial| {
            trial.held_out.iter().fold(all, |all, held| held.outcomes(all, fitter, &trial.ensemble))
        })
    };
    let is_ranking = matches!(goal.given_metric, Some(Metric::Auc | Metric::AveragePrecision));
    let loss = |trials: &[Booster], sums: Vec<[f64; 2]>| {
        let own =
            sums.iter().map(|sum| sum[0]).sum::<f64>() / sums.iter().map(|sum| sum[1]).sum::<f64>();
        let given = goal.given_metric.and_then(|metric| {
            joined(trials, Outcomes::for_choosing(table, goal.positive)).loss(metric)
        });
        match given {
            // A ranking's score is noisy, and blind to probabilities that have run wild.
            Some(given) if is_ranking => (given + LEAST_RANKING_LOSS) * own,
            _ => given.unwrap_or(own),
        }
    };
    let sum = |trial: &Booster| {
        trial.held_out.as_ref().map_or([0.0; 2], |held| held.loss.sum(&held.scores, &held.rows))
    };
    let least_gain = LEAST_GAIN * loss(trials, trials.iter().map(sum).collect());
    // Answers change in steps, with long flat stretches between.
    let patience =
        if goal.given_metric.is_some() { 3.0 } else { 1.0 } * PATIENCE / recipe.learning_rate;
    let (mut stop, mut best_scores) = (
        Stop { rounds: 0, losses: Vec::new(), outcomes: None, is_still_gaining: false },
        Vec::new(),
    );
    fitter.threads.plan(recipe.trees);
    for round in 1..=recipe.trees {
        let behind = model.as_deref_mut().filter(|model| model.rounds() < stop.rounds);
        let sums = map_with(
            &mut vec![(); fitter.threads.count],
            trials.iter_mut().chain(behind).collect(),
            |(), booster| {
                booster.round();
                sum(booster)
            },
        );
        stop.losses.push(loss(trials, sums));
        fitter.threads.advance(1);
        if round == 1 || stop.losses[round - 1] < stop.losses[stop.rounds - 1] - least_gain {
            stop.rounds = round;
            best_scores = trials
                .iter()
                .flat_map(|trial| &trial.held_out)
                .map(|held| held.snapshot())
                .collect();
        }
        let is_over = (round - stop.rounds) as f64 >= patience || round == recipe.trees;
        if fitter.wants_curve && (is_milestone(round) || is_over) {
            curve.training.push((round, training_score(fitter, &trials[0], curve.metric)));
            curve.held_out.extend(
                joined(trials, Outcomes::for_choosing(table, goal.positive))
                    .get(curve.metric)
                    .map(|score| (round, score)),
            );
        }
        if is_over {
            break;
        }
    }
    trials
        .iter_mut()
        .flat_map(|trial| &mut trial.held_out)
        .zip(best_scores)
        .for_each(|(held, scores)| held.restore(&scores));
    let best = joined(trials, Outcomes::for_choosing(table, goal.positive)).get(curve.metric);
    if let (Some(score), Err(place)) =
        (best, curve.held_out.binary_search_by_key(&stop.rounds, |point| point.0))
    {
        curve.held_out.insert(place, (stop.rounds, score));
    }
    let rounds_since_gain = (recipe.trees - stop.rounds) as f64;
    let has_reached_limit = stop.losses.len() == recipe.trees;
    Stop {
        is_still_gaining: has_reached_limit
            && rounds_since_gain <= LATE_GAIN * patience.min(recipe.trees as f64),
        outcomes: fitter
            .validation
            .is_none()
            .then(|| joined(trials, Outcomes::new(table, goal.positive))),
        ..stop
    }
}
