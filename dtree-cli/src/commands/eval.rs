use std::io::Write;
use std::path::Path;

use clap::ArgMatches;
use dtree_learn::evaluate::{Scores, cross_validate};
use dtree_learn::{Model, Options, Score, ScoredOn, Source, train_with_progress};
use dtree_model::text::{counted, printable, rounded};
use dtree_options::Group;
use serde_json::json;

use crate::views::reports;
use crate::{Failure, arguments, progress};

struct Evaluation {
    scores: Scores,
    rows: usize,
    leaves: f64,
    scored_on: ScoredOn,
    /// Which rows, in words.
    origin: String,
}

pub(crate) fn run(matches: &ArgMatches, out: &mut dyn Write) -> Result<(), Failure> {
    let (options, evaluation) = evaluate(matches)?;
    let Evaluation { scores, rows, leaves, scored_on, origin } = evaluation;
    if matches.get_flag("json") {
        let mut object = metrics(&scores);
        (object["rows"], object["leaves"], object["scored_on"]) =
            (json!(rows), json!(leaves), json!(origin));
        writeln!(out, "{object}")?;
    } else {
        write!(
            out,
            "Scored on {origin} ({}; {} leaves)\n\n{}",
            counted(rows, "row", "rows"),
            rounded(leaves),
            reports::scores(&scores)
        )?;
    }
    let (metric, value) = scores.headline();
    Ok(options
        .check()?
        .training
        .min_score
        .map_or(Ok(()), |least| Score { metric, value, scored_on }.require(least))?)
}

fn evaluate(matches: &ArgMatches) -> Result<(Options, Evaluation), Failure> {
    if let Some(path) = arguments::path(matches, "model") {
        let options = arguments::options(Options::new(), matches)?;
        let why = "does not apply to a saved model, which is already trained";
        options
            .permit(&[Group::Format], &["weight", "min_score", "allow"], why)
            .map_err(Failure::Usage)?;
        let evaluation =
            held_out(&Model::load(path)?, arguments::operand(matches, "FILE"), &options)?;
        return Ok((options, evaluation));
    }
    let options = arguments::training_options(Options::new(), matches)?;
    let table = super::read_table(&options)?;
    let recipe = options.clone().without("min_score");
    let evaluation = if let Some(test) =
        arguments::path(matches, "test").or(options.check()?.training.validation.as_deref())
    {
        let training = progress::showing("training", |progress| {
            train_with_progress(&table, &recipe, progress)
        })?;
        crate::failure::mention(&training.diagnostics);
        held_out(&training.model, test, &options.clone().only(&[Group::Data, Group::Training]))?
    } else {
        super::mention_unless_allowed(table.diagnostics(), &options)?;
        let found = progress::showing("cross-validating", |progress| {
            cross_validate(&table, &recipe, progress)
        })?;
        let origin = format!("rows held out by {}-fold cross-validation", found.folds);
        Evaluation {
            scores: found.scores,
            rows: table.rows().len(),
            leaves: found.leaves,
            scored_on: ScoredOn::CrossValidation,
            origin,
        }
    };
    Ok((options, evaluation))
}

fn held_out(model: &Model, path: &Path, options: &Options) -> Result<Evaluation, Failure> {
    let table = model.read_labelled(Source::File(path), options)?;
    super::mention_unless_allowed(table.diagnostics(), options)?;
    let origin = format!("the rows of {}", printable(&path.to_string_lossy()));
    Ok(Evaluation {
        scores: model.score(&table)?,
        rows: table.rows().len(),
        leaves: model.tree().leaves() as f64,
        scored_on: ScoredOn::Validation,
        origin,
    })
}

fn metrics(scores: &Scores) -> serde_json::Value {
    match scores {
        Scores::Regression(errors) => {
            json!({"task": "regression", "rmse": errors.rmse, "mae": errors.mae, "r2": errors.r_squared})
        }
        Scores::Classification(confusion) => {
            let count = confusion.labels.len();
            let matrix = (0..count).map(|actual| {
                (0..count).map(|predicted| confusion.count(actual, predicted)).collect::<Vec<_>>()
            });
            let classes = confusion.labels.iter().zip(confusion.classes());
            let classes = classes.map(|(label, class)| json!({"label": label, "precision": class.precision, "recall": class.recall, "support": class.support}));
            json!({"task": "classification", "accuracy": confusion.accuracy(), "classes": classes.collect::<Vec<_>>(), "confusion": matrix.collect::<Vec<_>>()})
        }
    }
}
