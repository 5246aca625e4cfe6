//! Scores a recipe or a model on rows that it never saw.

mod fresh;
mod sizes;

use dtree_data::{Source, Table};
use dtree_model::estimator::Estimator;
use dtree_model::report::Message;
use dtree_model::schema::Schema;
use dtree_model::{
    Diagnostic, DiagnosticKind, Error, Metric, Model, Result, Score, ScoredOn, lower, message,
};
use dtree_options::{Options, Settings, Training};

pub use crate::score::{
    CalibrationBin, ClassScores, Confusion, Errors, Probabilities, Roc, Scores,
};
pub use sizes::{Size, sizes};

use fresh::Measured;

use crate::goal::{named_class, usual_metric};
use crate::grow::Sample;
use crate::holdout;
use crate::learner::{Job, Learner, with_learner};
use crate::score::Outcomes;
use crate::threads::Progress;

/// How a recipe or a model did on some rows.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// The scores of all the predictions together.
    pub scores: Scores,
    /// The score by the `metric`, or else the accuracy or R².
    pub score: Score,
    /// How many rows were scored.
    pub rows: usize,
    /// How many folds there were, or 0.
    pub folds: usize,
    /// The mean leaves of the folds' models.
    pub leaves: f64,
    /// The mean bytes of their tables.
    pub table_bytes: f64,
    /// About the mean flash of their `predict` on a Cortex-M0, in the smallest layout.
    pub flash_bytes: f64,
    /// With `group`: the one that scored worst.
    pub worst_group: Option<GroupScore>,
    /// Why the scores or the gates may say less than they seem to.
    pub diagnostics: Vec<Diagnostic>,
}

/// How one group's rows did.
#[derive(Clone, Debug, PartialEq)]
pub struct GroupScore {
    /// Its value in the `group` column.
    pub name: String,
    /// Its rows.
    pub rows: usize,
    /// The evaluation's own metric, or the accuracy or RMSE where one group cannot have that.
    pub metric: Metric,
    /// Its value.
    pub value: f64,
}

impl Evaluation {
    pub(crate) fn of(
        outcomes: &Outcomes,
        table: &Table,
        training: &Training,
        scored_on: ScoredOn,
    ) -> Result<Self> {
        let (scores, usual) = (outcomes.scores(), usual_metric(&table.schema));
        let (metric, value) = training
            .metric
            .and_then(|metric| Some((metric, scores.get(metric)?)))
            .unwrap_or(scores.headline());
        let gates = training.gates(usual)?;
        let passes = |constant: &Outcomes| {
            gates
                .iter()
                .all(|gate| constant.get(gate.metric).is_some_and(|value| gate.passes(value)))
        };
        let weak_gate = (!gates.is_empty() && outcomes.constants().iter().any(passes)).then(|| {
            let stricter = if usual == Metric::Accuracy {
                message!(", bound another metric, as in ", min_score = ("auc", 0.8))
            } else {
                Message::default()
            };
            let fix = message!(
                "make it stricter",
                stricter,
                ", or accept that with ",
                allow = [DiagnosticKind::WeakGate]
            );
            Diagnostic::warning(
                DiagnosticKind::WeakGate,
                "the gate proves nothing: one constant answer for every row would pass it".into(),
            )
            .with_fix(fix)
        });
        let (score, worst_group) =
            (Score { metric, value, scored_on }, worst_group(outcomes, table, metric));
        let diagnostics = Vec::from_iter(weak_gate);
        Ok(Self {
            scores,
            score,
            rows: outcomes.rows(),
            folds: 0,
            leaves: 0.0,
            table_bytes: 0.0,
            flash_bytes: 0.0,
            worst_group,
            diagnostics,
        })
    }

    /// Of several models' rows together. There must be a model.
    fn pooled(
        each: Vec<Scored>,
        table: &Table,
        training: &Training,
        scored_on: ScoredOn,
    ) -> Result<Self> {
        let sizes: Vec<_> = each.iter().map(|scored| scored.size).collect();
        let outcomes = each.into_iter().map(|scored| scored.outcomes).reduce(Outcomes::joined);
        let found = Self::of(&outcomes.expect("there is a model"), table, training, scored_on)?;
        let folds = if scored_on == ScoredOn::CrossValidation { sizes.len() } else { 0 };
        Ok(Self { folds, ..found.sized(&sizes) })
    }

    /// Adds what a learner knows of its folds and its validation file.
    fn noting(mut self, learner: Learner) -> Self {
        self.diagnostics.extend(learner.diagnostics());
        self
    }

    /// Drops the diagnostics that `allow` accepts.
    fn reported(mut self, settings: &Settings) -> Self {
        self.diagnostics.retain(|each| settings.reports(each));
        self
    }

    /// With the means of some models' [`size_of`].
    fn sized(self, sizes: &[[usize; 3]]) -> Self {
        let mean = |part: usize| {
            sizes.iter().map(|size| size[part] as f64).sum::<f64>() / sizes.len() as f64
        };
        Self { leaves: mean(0), table_bytes: mean(1), flash_bytes: mean(2), ..self }
    }

    /// Fails unless the scores pass the options' `min_score` and `max_score`.
    pub fn require(&self, options: &Options) -> Result<()> {
        self.pass(&options.check()?.training)
    }

    pub(crate) fn pass(&self, training: &Training) -> Result<()> {
        let all = self.scores.all();
        training
            .gates(self.scores.headline().0)?
            .into_iter()
            .try_for_each(|gate| gate.check(&all, self.score.scored_on))
    }
}

/// What one model predicted for some rows, and its [`size_of`].
#[derive(Clone)]
struct Scored<'a> {
    outcomes: Outcomes<'a>,
    size: [usize; 3],
}

impl<'a> Scored<'a> {
    fn of(estimator: &Estimator, table: &'a Table, rows: &[u32], positive: Option<usize>) -> Self {
        let outcomes = Outcomes::new(table, positive).predicted(estimator, rows);
        Self { outcomes, size: size_of(estimator, &table.schema) }
    }
}

/// Its leaves, the bytes of its table, and its flash.
fn size_of(estimator: &Estimator, schema: &Schema) -> [usize; 3] {
    let footprint = lower::footprint(estimator, schema);
    [estimator.leaves(), footprint.table_bytes, footprint.least()]
}

fn worst_group(outcomes: &Outcomes, table: &Table, metric: Metric) -> Option<GroupScore> {
    // One group often has a single class, or amounts that hardly vary.
    let metric = match metric {
        Metric::RSquared => Metric::Rmse,
        Metric::Auc
        | Metric::AveragePrecision
        | Metric::F1
        | Metric::Precision
        | Metric::Recall => Metric::Accuracy,
        own => own,
    };
    let scored = outcomes
        .by_group()
        .filter_map(|(group, own)| Some((own.loss(metric)?, own.rows(), group, own.get(metric)?)));
    let (_, rows, group, value) = scored.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?;
    Some(GroupScore { name: table.groups.as_ref()?.names[group].clone(), rows, metric, value })
}

/// Predicts each row by a model that was trained without it. Each fold repeats the whole recipe,
/// the choice of alpha or of the algorithm included. It does not apply the gates: see
/// [`Evaluation::require`].
pub fn cross_validate(
    table: &Table,
    options: &Options,
    progress: Option<&Progress>,
) -> Result<Evaluation> {
    let settings = options.check()?;
    let validation = validation(table, &settings.training)?;
    let score = |learner: Learner, sample| in_folds(learner, &sample, &settings.training);
    of_recipe(table, validation.as_ref(), &settings, Job::CrossValidation, progress, score)
}

/// Trains by a recipe, and scores that on its `validation` file. With gates, no row of the file
/// scores a model that it also guided. It does not apply the gates: see [`Evaluation::require`].
pub fn validate(
    table: &Table,
    options: &Options,
    progress: Option<&Progress>,
) -> Result<Evaluation> {
    let settings = options.check()?;
    let Some(validation) = &validation(table, &settings.training)? else {
        return Err(Error::of("validation", "there is no `validation` file to score on"));
    };
    let score = |learner: Learner, sample| on_held_out(learner, sample, &settings.training);
    of_recipe(table, Some(validation), &settings, Job::Training, progress, score)
}

/// What `score` finds for a table's learner, with the diagnostics that the user should hear.
fn of_recipe(
    table: &Table,
    validation: Option<&Table>,
    settings: &Settings,
    job: Job,
    progress: Option<&Progress>,
    score: impl Fn(Learner, Sample) -> Result<Evaluation> + Sync,
) -> Result<Evaluation> {
    with_learner(table, validation, settings, job, progress, |learner, sample| {
        Ok(score(learner, sample)?.noting(learner).reported(settings))
    })
}

/// Scores a recipe on its validation file, or else in folds. With gates, the rows that are scored
/// have no say in the model.
pub(crate) fn on_held_out(
    learner: Learner,
    sample: Sample,
    training: &Training,
) -> Result<Evaluation> {
    match learner.fitter.validation {
        Some(validation) => on_validation(learner, sample, validation, training),
        None => in_folds(learner, &sample, training),
    }
}

fn in_folds(learner: Learner, sample: &Sample, training: &Training) -> Result<Evaluation> {
    let folds = learner.fitter.holdout.to_score(sample)?;
    let positive = learner.fitter.goal.positive;
    let measure = |estimator, table, rows: &[u32]| Scored::of(&estimator, table, rows, positive);
    let Measured { each, table, scored_on } = fresh::in_folds(learner, sample, &folds, measure)?;
    Evaluation::pooled(each, table, training, scored_on)
}

fn on_validation<'a>(
    learner: Learner<'a>,
    sample: Sample,
    validation: &'a Table,
    training: &Training,
) -> Result<Evaluation> {
    let positive = learner.fitter.goal.positive;
    let measure = |estimator, table, rows: &[u32]| Scored::of(&estimator, table, rows, positive);
    let Measured { each, table, scored_on } =
        fresh::on_validation(learner, sample, validation, training.has_gates(), measure)?;
    Evaluation::pooled(each, table, training, scored_on)
}

/// Scores a model on a table that has its schema, by the options' `metric`, `positive` and gates.
pub fn on_table(model: &Model, table: &Table, options: &Options) -> Result<Evaluation> {
    let settings = options.check()?;
    if table.schema != *model.schema() {
        return Err(Error::new(
            "the table's columns or types are not the model's; read it with `Model::read_labelled`",
        ));
    }
    model.check_rows(table.rows())?;
    table.check_task(&settings)?;
    let positive = settings
        .training
        .positive
        .as_ref()
        .map(|label| named_class(&table.schema, label))
        .transpose()?;
    let outcomes = Outcomes::new(table, positive.or(model.positive())).of_model(model);
    let found = Evaluation::of(&outcomes, table, &settings.training, ScoredOn::Validation)?;
    Ok(found.sized(&[size_of(model.estimator(), model.schema())]).reported(&settings))
}

/// Reads a file of rows to score a `model` of this table on, and leaves out the table's own groups
/// and copies of its rows. The file needs only the columns that the model tests; without one, it needs all.
pub fn read_held_out(table: &Table, source: Source, model: Option<&Model>) -> Result<Table> {
    holdout::fresh_rows(table, table.held_out(source, model)?)
}

/// The rows of the `validation` file, if there is one.
pub(crate) fn validation(table: &Table, training: &Training) -> Result<Option<Table>> {
    let Some(path) = &training.validation else { return Ok(None) };
    let rows = read_held_out(table, Source::File(path), None);
    rows.map(Some).map_err(|error| error.blame("validation"))
}
