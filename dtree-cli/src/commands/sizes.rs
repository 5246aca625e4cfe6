use std::io::Write;

use clap::ArgMatches;
use dtree_learn::evaluate::{Size, sizes};
use dtree_learn::{Options, ScoredOn};
use dtree_model::text::rounded;
use serde_json::{Value, json};

use crate::views::svg::plots;
use crate::views::{reports, table};
use crate::{Failure, arguments, failure, progress};

pub(crate) fn run(matches: &ArgMatches, out: &mut dyn Write) -> Result<(), Failure> {
    let picture = arguments::path(matches, "svg");
    // `optimize` insists on a budget, and that is what this varies.
    let stand_in = matches.contains_id("optimize") && !matches.contains_id("max_leaves");
    let checked = arguments::training_options(
        if stand_in { Options::new().max_leaves(2) } else { Options::new() },
        matches,
    )?;
    let (settings, options) = (
        checked.check()?,
        if stand_in { checked.clone().without("max_leaves") } else { checked.clone() },
    );
    super::check_picture_output(picture, settings.inputs())?;
    let rows = super::read_table(&checked)?;
    super::mention_unless_allowed(rows.diagnostics(), &checked)?;
    let sizes = progress::showing("scoring", |progress| sizes(&rows, &options, progress))?;
    let (first, budget) = (
        &sizes[0].evaluation,
        if settings.training.is_ensemble() { "trees" } else { "max_leaves" },
    );
    failure::mention(&first.diagnostics);
    picture
        .map(|path| super::write_output(path, &plots::sizes(&sizes, budget), out))
        .transpose()?;
    let smallest = sizes.iter().find(|size| size.evaluation.require(&checked).is_ok());
    let passing = smallest.filter(|_| settings.training.has_gates()).map(|size| size.budget);
    let (metric, scored_on) = (first.score.metric, first.score.scored_on);
    if matches.get_flag("json") {
        let entry = |Size { budget: count, evaluation }: &Size| json!({budget: count, "leaves": evaluation.leaves, "table_bytes": evaluation.table_bytes, "flash_bytes": evaluation.flash_bytes, "score": evaluation.score.value});
        let scored_on = if scored_on == ScoredOn::CrossValidation {
            "cross-validation".into()
        } else {
            scored_on.to_string()
        };
        let mut object = json!({"metric": metric.to_string(), "scored_on": scored_on, "sizes": sizes.iter().map(entry).collect::<Value>()});
        passing.into_iter().for_each(|count| object["smallest_passing"] = count.into());
        writeln!(out, "{object}")?;
    } else {
        let row = |Size { budget, evaluation }: &Size| {
            let mark = if passing == Some(*budget) { "<- the smallest that passes" } else { "" };
            vec![
                budget.to_string(),
                rounded(evaluation.leaves),
                format!("{:.0}", evaluation.table_bytes),
                format!("{:.0}", (evaluation.flash_bytes / 10.0).ceil() * 10.0),
                reports::score(metric, evaluation.score.value),
                mark.into(),
            ]
        };
        let means = if scored_on == ScoredOn::CrossValidation {
            " Sizes are the means of the folds' models."
        } else {
            ""
        };
        writeln!(
            out,
            "{}\nScores are on {scored_on}.{means}\nFlash is an estimate for all of `predict` on a Cortex-M0, in the smallest layout.",
            table(
                "r",
                &[budget, "leaves", "table bytes", "flash", &metric.to_string()],
                sizes.iter().map(row)
            )
        )?;
    }
    Ok(smallest.unwrap_or(&sizes[sizes.len() - 1]).evaluation.require(&checked)?)
}
