use std::io::Write;

use clap::ArgMatches;
use dtree_learn::schema::FieldType;
use dtree_learn::tree::NodeId;
use dtree_learn::{Model, NodeTrace, PruningStep, ScoredOn, Training, train_with_progress};
use dtree_model::text::{counted, printable, rounded};
use serde_json::json;

use crate::views::{columns, reports, trace};
use crate::{Failure, arguments, failure, progress};

/// A longer tree is cut short, so that the summary is not lost below it.
const SHOWN_ENDS: usize = 40;
const LISTED_CLASSES: usize = 8;

pub(crate) fn run(matches: &ArgMatches, out: &mut dyn Write) -> Result<(), Failure> {
    let output = arguments::path(matches, "out");
    let options = arguments::training_options(dtree_learn::Options::new(), matches)?;
    // The pruning table is cross-validated, whatever the recipe.
    let recipe = match options.check()?.training.check_chance() {
        Err(_) if matches.get_flag("pruning-table") => {
            options.clone().without("folds").without("seed")
        }
        checked => checked.map(|()| options.clone()).map_err(Failure::Usage)?,
    };
    super::check_output(output, options.check()?.inputs())?;
    let table = super::read_table(&options)?;
    let training =
        progress::showing("training", |progress| train_with_progress(&table, &recipe, progress))?;
    let model = &training.model;
    output.map(|path| super::write_output(path, &model.to_json(), out)).transpose()?;
    failure::mention(&training.diagnostics);
    let traces = matches.get_flag("trace").then(|| training.trace(&table));
    let steps = matches
        .get_flag("pruning-table")
        .then(|| training.pruning_table(&table, &options))
        .transpose()?;
    let call = format!("dtree::dtree!({});", recipe.without("threads"));
    if matches.get_flag("json") {
        return Ok(writeln!(
            out,
            "{}",
            as_json(&training, traces.as_deref(), steps.as_deref(), &call)
        )?);
    }
    if let Some(traces) = traces {
        write!(out, "{}", trace::sections(model, &traces))?;
    }
    let depth =
        matches.get_one("depth").copied().unwrap_or_else(|| model.tree().depth_within(SHOWN_ENDS));
    model.lines(depth).try_for_each(|line| writeln!(out, "{line}"))?;
    if depth < model.tree().depth() {
        writeln!(out, "(shown to depth {depth}; --depth {} shows it all)", model.tree().depth())?;
    }
    if let Some(steps) = steps {
        write!(out, "\n{}", reports::pruning(model, &steps))?;
    }
    if !training.candidates.is_empty() {
        write!(out, "\n{}", reports::candidates(model, &training.candidates))?;
    }
    Ok(writeln!(out, "\n{}\n{}\n{call}", reports::features(model), summary(model))?)
}

fn summary(model: &Model) -> String {
    let (schema, tree, facts) = (model.schema(), model.tree(), model.facts());
    let kind = match schema.classes.len() {
        0 => format!("regression, {}", schema.target.ty.name()),
        1..=LISTED_CLASSES => reports::targets(model, NodeId::ROOT),
        classes => format!("{classes} classes"),
    };

    let advice = if facts.score.scored_on == ScoredOn::Training {
        "; `dtree eval` scores it on unseen rows"
    } else {
        ""
    };
    let tests = format!(
        "at most {}, {} on average",
        counted(tree.depth(), "test", "tests"),
        rounded(model.mean_tests())
    );
    let lines = [
        (
            "target",
            format!(
                "{} ({kind}), from {}",
                printable(&schema.target.column),
                counted(facts.rows, "row", "rows")
            ),
        ),
        ("recipe", facts.recipe.clone()),
        (
            "tree",
            format!(
                "{}; {tests}; {} bytes as a table",
                counted(tree.leaves(), "leaf", "leaves"),
                model.table_bytes()
            ),
        ),
        ("score", format!("{}{advice}", facts.score)),
    ];
    let notes = facts.notes.iter().map(|note| ("note", note.clone()));
    columns("ll", lines.into_iter().chain(notes).map(|(name, text)| vec![name.into(), text]))
}

fn as_json(
    training: &Training,
    traces: Option<&[NodeTrace]>,
    steps: Option<&[PruningStep]>,
    call: &str,
) -> serde_json::Value {
    let model = &training.model;
    let (schema, tree, facts) = (model.schema(), model.tree(), model.facts());
    let importances: std::collections::HashMap<_, _> = model.importances().into_iter().collect();
    let features = schema.features.iter().enumerate().map(|(index, field)| {
        let importance = importances.get(&index).copied().unwrap_or(0.0);
        let mut feature = json!({"name": field.name, "column": field.column, "type": field.type_name(), "importance": importance});
        if let FieldType::Category(labels) = &field.ty {
            feature["labels"] = json!(labels);
        }
        feature
    });
    let classes = (0..schema.classes.len()).map(|class| schema.class(class).to_string());
    let mut object = json!({
        "rows": facts.rows,
        "target": schema.target.column,
        "task": schema.task().word(),
        "classes": classes.collect::<Vec<_>>(),
        "features": features.collect::<Vec<_>>(),
        "recipe": facts.recipe,
        "leaves": tree.leaves(),
        "depth": tree.depth(),
        "mean_tests": model.mean_tests(),
        "table_bytes": model.table_bytes(),
        "alpha": facts.alpha,
        "score": facts.score.value,
        "metric": facts.score.metric.to_string(),
        "scored_on": facts.score.scored_on.to_string(),
        "notes": facts.notes,
        "train_seconds": training.seconds,
        "macro": call,
    });
    if let Some(steps) = steps {
        let step = |step: &PruningStep| json!({"alpha": step.alpha, "leaves": step.leaves, "error": step.error, "standard_error": step.standard_error, "chosen": step.chosen});
        object["pruning_table"] = steps.iter().map(step).collect();
    }
    if let Some(traces) = traces {
        let node = |trace: &NodeTrace| {
            let offers = trace.features.iter().map(|offer| json!({"name": schema.features[offer.feature].name, "impurity": offer.impurity, "gain": offer.gain, "penalty": offer.penalty, "split_info": offer.split_info, "chosen": offer.chosen, "test": offer.condition.as_ref().map(|test| test.wording(schema).to_string())}));
            let stats = model.stats(trace.node).cloned().unwrap_or_default();
            json!({"rows": stats.weight, "impurity": stats.impurity, "features": offers.collect::<Vec<_>>()})
        };
        object["trace"] = traces.iter().map(node).collect();
    }
    object
}
