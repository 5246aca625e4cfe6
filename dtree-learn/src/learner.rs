//! Learns whichever kind of model the options ask for, and scores that on held-out rows.

use std::borrow::Cow;

use dtree_data::Table;
use dtree_model::estimator::Estimator;
use dtree_model::text::rounded;
use dtree_model::{Diagnostic, Error, Metric, Result, ScoredOn};
use dtree_options::{Algo, Settings, Threshold};

use crate::ensemble::{self, Grown, HeldOut, LearningCurve};
use crate::fit::{self, Choices, Fitter, Pruning};
use crate::goal::Goal;
use crate::grow::{Prepared, Sample};
use crate::holdout::{self, Fold, Holdout, Settled};
use crate::score::Outcomes;
use crate::threads::{Progress, Threads};

#[derive(Clone, Debug)]
pub(crate) enum Plan {
    /// The recipes to choose among.
    Tree(Vec<fit::Recipe>),
    Ensemble(Box<ensemble::Recipe>),
}

pub(crate) struct Learned<'a> {
    pub estimator: Estimator,
    /// The recipe in words.
    pub description: String,
    /// For a single tree.
    pub fit: Option<Choices>,
    /// By feature, for an ensemble.
    pub gains: Vec<f64>,
    pub curve: Option<LearningCurve>,
    pub held_out: Option<HeldOut<'a>>,
    /// Whether boosting reached `trees` before its held-out rows stopped gaining.
    pub is_still_gaining: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Learner<'a> {
    pub fitter: Fitter<'a>,
    pub plan: &'a Plan,
    /// What the user should hear about the rows that are held out.
    pub notes: &'a [Diagnostic],
}

/// What a learner is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Job {
    /// It holds rows out only if its recipe does.
    Training,
    /// It holds rows out whatever the recipe.
    CrossValidation,
}

/// Prepares a table as the settings ask, and hands over its learner and all its rows.
pub(crate) fn with_learner<R: Send>(
    given: &Table,
    validation: Option<&Table>,
    settings: &Settings,
    job: Job,
    progress: Option<&Progress>,
    work: impl Fn(Learner, Sample) -> Result<R> + Sync,
) -> Result<R> {
    given.check_read_with(settings)?;
    let training = &settings.training;
    let task = Some(given.schema.task());
    let holds_rows_out = job == Job::CrossValidation || training.holds_rows_out(task);
    let mut settled = if holds_rows_out || training.has_chance(task) {
        Settled::of(given)
    } else {
        Settled::unchanged(given)
    };

    let goal = &Goal::of(&settled.table, training)?;
    let plan = &if training.is_ensemble() {
        Plan::Ensemble(Box::new(ensemble::Recipe::new(training, &settled.table, goal)))
    } else {
        Plan::Tree(fit::Recipe::all(training, &settled.table, goal))
    };
    if let Plan::Ensemble(recipe) = plan
        && !recipe.kept_shares.is_empty()
    {
        let table = settled.table.into_owned();
        settled.table = Cow::Owned(ensemble::reweighted(table, &recipe.kept_shares));
    }

    Threads::run(training.threads, progress, |threads| {
        let (data, sample) = plan.prepared(&settled.table, threads);
        let holdout = Holdout::new(&data, &settled, training);
        if training.sizes_by_folds() {
            holdout.check_splittable(&sample)?;
        }
        let notes = if holds_rows_out {
            holdout::diagnostics(given, &settled, holdout, &sample)
        } else {
            Vec::new()
        };
        let fitter = Fitter { data: &data, validation, goal, holdout, threads, wants_curve: false };
        work(Learner { fitter, plan, notes: &notes }, sample)
    })
}

impl Plan {
    fn prepared<'a>(&self, table: &'a Table, threads: Threads) -> (Prepared<'a>, Sample) {
        match self {
            Self::Tree(_) => Prepared::exact(table, threads.count),
            Self::Ensemble(recipe) => {
                Prepared::binned(table, recipe.bins, recipe.algo == Algo::Forest, threads.count)
            }
        }
    }
}

impl<'a> Learner<'a> {
    fn table(self) -> &'a Table {
        self.fitter.data.table
    }

    pub(crate) fn learn(self, sample: Sample) -> Result<Learned<'a>> {
        let Some(Threshold::Reaching(metric, least)) = self.fitter.goal.threshold else {
            return self.as_planned(sample);
        };
        let mut learned = self.as_planned(sample.clone())?;
        let found = self.threshold_reaching(&learned, &sample, metric, least)?;
        let from = found.ok_or_else(|| {
            Error::of(
                "threshold",
                format!(
                    "no threshold reaches a {metric} of {least} on held-out rows; ask for less"
                ),
            )
        })?;
        learned.estimator.threshold = Some(from);
        if let Some(held_out) = &mut learned.held_out {
            held_out.outcomes.answer_by(learned.estimator.threshold());
            if held_out.scored_on == ScoredOn::OutOfBag {
                held_out.scored_on = ScoredOn::Thresholding;
            }
        }
        if let Some(fit) = learned.fit.as_ref().filter(|fit| fit.recipe.max_bytes.is_some()) {
            // Other answers make another table.
            let goal =
                &Goal { threshold: Some(Threshold::Fixed(from)), ..self.fitter.goal.clone() };
            let tree = learned.estimator.stats.take().expect("a single tree has its counts");
            let shape = Fitter { goal, ..self.fitter }.shape(&fit.recipe, fit.smoothing);
            let tree = fit::within(tree, &fit.recipe, shape, self.table());
            learned.estimator = shape.estimator(tree, self.table());
        }
        Ok(learned)
    }

    /// The threshold at which held-out rows reach a recall or a precision, if there is one.
    fn threshold_reaching(
        self,
        learned: &Learned,
        sample: &Sample,
        metric: Metric,
        least: f64,
    ) -> Result<Option<f32>> {
        if let Some(table) = self.fitter.validation {
            let outcomes = Outcomes::new(table, self.fitter.goal.positive)
                .predicted(&learned.estimator, &table.all_rows());
            return Ok(outcomes.threshold_reaching(metric, least));
        }
        if let Some(held_out) = &learned.held_out {
            return Ok(held_out.outcomes.threshold_reaching(metric, least));
        }

        // The folds need not choose the recipe and alpha all over again.
        let fit = learned.fit.as_ref();
        let settled = fit.map(|fit| Plan::Tree(vec![fit.recipe.settled(fit.alpha, &fit.steps)]));
        let learner = Learner { plan: settled.as_ref().unwrap_or(self.plan), ..self };
        let folds = self.fitter.holdout.to_find_threshold(sample);
        let each = folds.and_then(|folds| {
            learner.in_folds(&folds, sample, |learner, sample, rows| {
                Ok(self.outcomes(&learner.as_planned(sample)?.estimator, rows))
            })
        });
        let all =
            each.map_err(|error| error.blame("threshold"))?.into_iter().reduce(Outcomes::joined);
        Ok(all.and_then(|all| all.threshold_reaching(metric, least)))
    }

    fn as_planned(self, sample: Sample) -> Result<Learned<'a>> {
        match self.plan {
            Plan::Tree(recipes) => {
                let fit = fit::fit(self.fitter, sample, recipes)?;
                let (description, shape) =
                    (fit.describe(), self.fitter.shape(&fit.recipe, fit.smoothing));
                let (estimator, choices) = fit.into_estimator(shape, self.table());
                Ok(Learned {
                    estimator,
                    description,
                    fit: Some(choices),
                    gains: Vec::new(),
                    curve: None,
                    held_out: None,
                    is_still_gaining: false,
                })
            }
            Plan::Ensemble(recipe) => self.ensemble(&sample, recipe),
        }
    }

    fn ensemble(self, sample: &Sample, recipe: &ensemble::Recipe) -> Result<Learned<'a>> {
        let (grown, recipe) = ensemble::fit(self.fitter, sample, recipe)?;
        let Grown { estimator, gains, curve, held_out, is_still_gaining } = grown;
        let (schema, rounds) =
            (&self.table().schema, estimator.trees.len() / ensemble::trees_per_round(&estimator));
        let mut totals = vec![0.0; schema.features.len()];
        gains[..estimator.trees.len()]
            .iter()
            .flatten()
            .for_each(|&(feature, gain)| totals[feature] += gain);
        let (description, curve) = (
            recipe.describe(rounds, is_still_gaining),
            Some(LearningCurve { chosen: rounds, ..curve }),
        );
        Ok(Learned {
            estimator,
            description,
            fit: None,
            gains: totals,
            curve,
            held_out,
            is_still_gaining,
        })
    }

    /// What an estimator predicts for some of the table's rows.
    fn outcomes(self, estimator: &Estimator, rows: &[u32]) -> Outcomes<'a> {
        Outcomes::new(self.table(), self.fitter.goal.positive).predicted(estimator, rows)
    }

    /// Runs `work` on each fold's training sample and held-out rows.
    pub(crate) fn in_folds<R: Send>(
        self,
        folds: &[Fold],
        sample: &Sample,
        work: impl Fn(Self, Sample, &[u32]) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let Fitter { data, threads, .. } = self.fitter;
        let alone = Self { fitter: Fitter { wants_curve: false, ..self.fitter.alone() }, ..self };
        holdout::run(folds, data, sample, threads, |_, sample, held_out| {
            work(alone, sample, held_out)
        })
    }

    /// What the user should hear about the rows that are held out, its own or the validation file's.
    pub(crate) fn diagnostics(self) -> impl Iterator<Item = Diagnostic> {
        let of_validation = self.fitter.validation.into_iter().flat_map(Table::diagnostics);
        let of_validation = of_validation.map(|each| each.clone().about("in the validation file"));
        of_validation.chain(self.notes.iter().cloned())
    }

    /// Whether the validation file only scores the model, or also has a say in it.
    pub(crate) fn validation_role(self) -> ScoredOn {
        let sets_threshold = matches!(self.fitter.goal.threshold, Some(Threshold::Reaching(..)));
        let sets_size = match self.plan {
            Plan::Tree(recipes) => {
                matches!(recipes[0].pruning, Pruning::ReducedError | Pruning::Validated { .. })
            }
            Plan::Ensemble(recipe) => recipe.stops_early && recipe.max_bytes.is_none(),
        };
        if sets_threshold || sets_size { ScoredOn::Pruning } else { ScoredOn::Validation }
    }
}

impl Learned<'_> {
    /// The recipe in words, with the threshold.
    pub(crate) fn describe(&self) -> String {
        let threshold =
            self.estimator.threshold.map(|from| format!("; threshold {}", rounded(from.into())));
        self.description.clone() + &threshold.unwrap_or_default()
    }
}
