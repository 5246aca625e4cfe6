use std::io::Write;
use std::path::Path;

use clap::ArgMatches;
use dtree_learn::evaluate::{
    Evaluation, Scores, cross_validate, on_table, read_held_out, validate,
};
use dtree_learn::{Options, ScoredOn, Table, train_with_progress};
use dtree_model::text::{counted, printable, rounded};
use dtree_options::{Group, Settings};

use crate::views::scores;
use crate::views::svg::plots;
use crate::{Failure, arguments, failure, progress};

pub(crate) fn run(matches: &ArgMatches, out: &mut dyn Write) -> Result<(), Failure> {
    let (picture, saved) = (arguments::path(matches, "svg"), arguments::path(matches, "model"));
    let options = match saved {
        Some(_) => arguments::options(Options::new(), matches)?,
        None => arguments::training_options(Options::new(), matches)?,
    };
    let (settings, named) = (options.check()?, [saved, arguments::path(matches, "test")]);
    super::check_picture_output(
        picture,
        settings.inputs().chain(named.into_iter().flatten()).chain(arguments::files(matches)),
    )?;
    let (evaluation, origin) = match saved {
        Some(model) => of_saved(model, matches, &options)?,
        None => of_recipe(matches, &options)?,
    };
    failure::mention(&evaluation.diagnostics);
    if let (Some(path), Scores::Classification(confusion)) = (picture, &evaluation.scores) {
        super::write_output(path, &plots::probabilities(confusion), out)?;
    }
    if matches.get_flag("json") {
        let mut object = scores::json(&evaluation);
        object["scored_on"] = origin.into();
        writeln!(out, "{object}")?;
    } else {
        let (rows, leaves) = (counted(evaluation.rows, "row", "rows"), rounded(evaluation.leaves));
        write!(
            out,
            "Scored on {origin} ({rows}; {leaves} leaves)\n\n{}",
            scores::text(&evaluation)
        )?;
    }
    Ok(evaluation.require(&options)?)
}

/// With the rows that it was scored on, in words.
fn of_saved(
    model: &Path,
    matches: &ArgMatches,
    options: &Options,
) -> Result<(Evaluation, String), Failure> {
    let for_scoring = ["weight", "group", "metric", "positive", "min_score", "max_score", "allow"];
    let for_scoring = [&for_scoring[..], &dtree_options::FOR_IMPORTS].concat();
    options
        .permit(
            &[Group::Format],
            &for_scoring,
            "does not apply to a saved model, which is already trained",
        )
        .map_err(Failure::Usage)?;
    let ((model, options), paths) =
        (&super::load_to_apply(model, options)?, arguments::files(matches));
    let table = Table::for_model(
        model,
        &Vec::from_iter(paths.iter().map(|path| arguments::source(path))),
        options,
    )?;
    check_table(&table, matches, options)?;
    Ok((on_table(model, &table, options)?, rows_of(&paths)))
}

fn of_recipe(matches: &ArgMatches, options: &Options) -> Result<(Evaluation, String), Failure> {
    let table = super::read_table(options)?;
    if let Some(path) = arguments::path(matches, "test") {
        return Ok((on_test_file(&table, path, matches, options)?, rows_of(&[path])));
    }
    check_table(&table, matches, options)?;
    let settings = options.check()?;
    let found = match settings.training.validation {
        Some(_) => progress::showing("training", |progress| validate(&table, options, progress)),
        None => progress::showing("cross-validating", |progress| {
            cross_validate(&table, options, progress)
        }),
    }?;
    let origin = origin(&found, &settings);
    Ok((found, origin))
}

/// The rows that a recipe was scored on, in words.
fn origin(found: &Evaluation, settings: &Settings) -> String {
    match (found.score.scored_on, &settings.training.validation) {
        (ScoredOn::Validation, Some(path)) => rows_of(&[path]),
        (ScoredOn::Pruning, Some(path)) => rows_of(&[path]) + ", which also guided training",
        _ => {
            let kept = match (&settings.reading.order_by, &settings.reading.group) {
                (Some(_), _) => ", each fold later than its training rows",
                (_, Some(_)) => ", in whole groups",
                _ => "",
            };
            format!("rows held out by {}-fold cross-validation{kept}", found.folds)
        }
    }
}

fn on_test_file(
    table: &Table,
    path: &Path,
    matches: &ArgMatches,
    options: &Options,
) -> Result<Evaluation, Failure> {
    check_picture(table, matches)?;
    let recipe = options.clone().without("min_score").without("max_score");
    let training =
        progress::showing("training", |progress| train_with_progress(table, &recipe, progress))?;
    failure::mention(&training.diagnostics);
    let held_out = read_held_out(table, arguments::source(path), Some(&training.model))?;
    check_table(&held_out, matches, options)?;
    if training.model.facts().score.scored_on == ScoredOn::Validation {
        return Err(Failure::usage(
            "`--validation` has no effect beside `--test`, as nothing here prunes or stops by it; keep one",
        ));
    }
    Ok(on_table(&training.model, &held_out, options)?)
}

fn rows_of(paths: &[&Path]) -> String {
    let name = |path: &&Path| {
        if arguments::is_standard(path) {
            "the standard input".into()
        } else {
            printable(&path.to_string_lossy()).into_owned()
        }
    };
    format!("the rows of {}", Vec::from_iter(paths.iter().map(name)).join(", "))
}

fn check_table(table: &Table, matches: &ArgMatches, options: &Options) -> Result<(), Failure> {
    super::mention_unless_allowed(table.diagnostics(), options)?;
    check_picture(table, matches)
}

fn check_picture(table: &Table, matches: &ArgMatches) -> Result<(), Failure> {
    match matches.contains_id("svg") && table.schema().classes.is_empty() {
        true => Err(Failure::usage(
            "`--svg` plots the probabilities of classes, and this is a regression",
        )),
        false => Ok(()),
    }
}
