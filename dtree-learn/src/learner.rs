//! Learns whichever kind of model the options ask for, and scores that on held-out rows.

use dtree_data::Table;
use dtree_model::estimator::Estimator;
use dtree_model::text::rounded;
use dtree_model::{Error, Result, ScoredOn};
use dtree_options::{Algo, Settings, Threshold};

use crate::ensemble::{self, Grown, LearningCurve};
use crate::fit::{self, Choices, Fitter, Pruning};
use crate::folds::{self, Fold, Folding};
use crate::goal::Goal;
use crate::grow::{Prepared, Sample};
use crate::score::Outcomes;
use crate::threads::{Progress, Threads};

#[derive(Clone, Debug)]
pub(crate) enum Plan {
    /// The recipes to choose among.
    Tree(Vec<fit::Recipe>),
    Ensemble(ensemble::Recipe),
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
    /// What was predicted for rows that were held out along the way.
    pub held_out: Option<(Outcomes<'a>, ScoredOn)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Learner<'a> {
    pub fitter: Fitter<'a>,
    pub plan: &'a Plan,
}

/// Prepares a table as the settings ask, and hands over its learner and all its rows.
pub(crate) fn with_learner<R: Send>(
    table: &Table,
    validation: Option<&Table>,
    settings: &Settings,
    progress: Option<&Progress>,
    job: impl Fn(Learner, Sample) -> Result<R> + Sync,
) -> Result<R> {
    table.check_read_with(settings)?;
    let (training, copies) = (&settings.training, table.with_copies());
    let table = copies.as_ref().unwrap_or(table);
    let goal = &Goal::of(table, training)?;
    let plan = &match training.is_ensemble() {
        true => Plan::Ensemble(ensemble::Recipe::new(training, table, goal)),
        false => Plan::Tree(fit::Recipe::all(training, table, goal)),
    };
    let folding = Folding {
        count: training.folds.unwrap_or(10),
        seed: training.seed.unwrap_or(0),
        is_given: training.folds.is_some(),
    };
    Threads::run(training.threads, progress, |threads| {
        let (data, sample) = match plan {
            Plan::Tree(_) => Prepared::exact(table, threads.count),
            Plan::Ensemble(recipe) => {
                Prepared::binned(table, recipe.bins, recipe.algo == Algo::Forest, threads.count)
            }
        };
        job(
            Learner {
                fitter: Fitter {
                    data: &data,
                    validation,
                    goal,
                    folding,
                    threads,
                    wants_curve: false,
                },
                plan,
            },
            sample,
        )
    })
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
        let found = match (self.fitter.validation, &learned.held_out) {
            (Some(rows), _) => Outcomes::new(rows, self.fitter.goal.positive)
                .predicted(&learned.estimator, &rows.all_rows())
                .threshold_reaching(metric, least),
            (_, Some((outcomes, _))) => outcomes.threshold_reaching(metric, least),
            _ => {
                // The folds need not choose the recipe and alpha all over again.
                let settled = learned
                    .fit
                    .as_ref()
                    .map(|fit| Plan::Tree(vec![fit.recipe.settled(fit.alpha, &fit.steps)]));
                let each = Learner { plan: settled.as_ref().unwrap_or(self.plan), ..self }
                    .in_folds(Folding::sufficient, &sample, |learner, sample, rows| {
                        Ok(self.outcomes(&learner.as_planned(sample)?.estimator, rows))
                    });
                each.map_err(|error| error.blame("threshold"))?
                    .into_iter()
                    .reduce(Outcomes::joined)
                    .and_then(|all| all.threshold_reaching(metric, least))
            }
        };
        let from = found.ok_or_else(|| {
            Error::of(
                "threshold",
                format!(
                    "no threshold reaches a {metric} of {least} on held-out rows; ask for less"
                ),
            )
        })?;
        learned.estimator.threshold = Some(from);
        learned
            .held_out
            .iter_mut()
            .for_each(|(outcomes, _)| outcomes.answer_by(learned.estimator.threshold()));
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
                })
            }
            Plan::Ensemble(recipe) => self.ensemble(&sample, recipe),
        }
    }

    fn ensemble(self, sample: &Sample, recipe: &ensemble::Recipe) -> Result<Learned<'a>> {
        let (Grown { estimator, gains, curve, held_out }, recipe) = match recipe.max_bytes {
            Some(bytes) => ensemble::within(self.fitter, sample, recipe, bytes)?,
            None => (ensemble::grow(self.fitter, sample, recipe), recipe.clone()),
        };
        let (schema, rounds) =
            (&self.table().schema, estimator.trees.len() / ensemble::trees_per_round(&estimator));
        let mut totals = vec![0.0; schema.features.len()];
        gains[..estimator.trees.len()]
            .iter()
            .flatten()
            .for_each(|&(feature, gain)| totals[feature] += gain);
        let (description, curve) =
            (recipe.describe(rounds), Some(LearningCurve { chosen: rounds, ..curve }));
        Ok(Learned { estimator, description, fit: None, gains: totals, curve, held_out })
    }

    /// What an estimator predicts for some of the table's rows.
    pub(crate) fn outcomes(self, estimator: &Estimator, rows: &[u32]) -> Outcomes<'a> {
        Outcomes::new(self.table(), self.fitter.goal.positive).predicted(estimator, rows)
    }

    /// Runs `work` on each fold's training sample and held-out rows.
    pub(crate) fn in_folds<R: Send>(
        self,
        folds: fn(Folding, &Prepared, &Sample) -> Vec<Fold>,
        sample: &Sample,
        work: impl Fn(Self, Sample, &[u32]) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let (Fitter { data, threads, folding, .. }, table) = (self.fitter, self.table());
        let folds = folds(folding, data, sample);
        if folds.is_empty() {
            let need = match (&table.times, &table.groups) {
                (Some(_), Some(_)) => {
                    "rows of a later time, in groups that are not all the earlier rows' too"
                }
                (Some(_), None) => "rows of two times or more",
                (None, Some(_)) => "two groups or more",
                (None, None) => "two rows or more",
            };
            return Err(Error::new(format!("cross-validation needs {need}")));
        }
        let alone = Self { fitter: Fitter { wants_curve: false, ..self.fitter.alone() }, ..self };
        folds::run(&folds, data, sample, threads, |_, sample, held_out| {
            work(alone, sample, held_out)
        })
    }

    /// Whether the validation file has a say in the model, besides scoring it.
    pub(crate) fn is_guided_by_validation(self) -> bool {
        matches!(self.fitter.goal.threshold, Some(Threshold::Reaching(..)))
            || match self.plan {
                Plan::Tree(recipes) => {
                    matches!(recipes[0].pruning, Pruning::ReducedError | Pruning::Validated { .. })
                }
                Plan::Ensemble(recipe) => recipe.stops_early && recipe.max_bytes.is_none(),
            }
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
