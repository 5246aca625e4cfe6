use std::io::Write;

use clap::ArgMatches;
use dtree_learn::schema::FieldType;
use dtree_learn::{
    Alpha, NodeTrace, Options, PruningStep, ScoredOn, Stop, Table, Training, WeakestLink,
    train_with_progress,
};
use dtree_model::word::Word;
use serde_json::{Value, json};

use crate::views::svg::plots;
use crate::views::{reports, trace};
use crate::{Failure, arguments, failure, progress};

/// A longer tree is cut short, so that the summary is not lost below it.
const SHOWN_ENDS: usize = 40;
/// As text, a trace lists every cut of a number that has no more than these at the node.
const FEW_CUTS: usize = 16;

/// What the flags ask for besides the model.
struct Workings {
    traces: Option<Vec<NodeTrace>>,
    links: Vec<WeakestLink>,
    steps: Option<Vec<PruningStep>>,
}

pub(crate) fn run(matches: &ArgMatches, out: &mut dyn Write) -> Result<(), Failure> {
    let (output, picture) = (arguments::path(matches, "out"), arguments::path(matches, "svg"));
    let options = arguments::training_options(Options::new(), matches)?;
    let settings = options.check()?;
    check_flags(matches, settings.training.is_ensemble())?;
    // The pruning table is cross-validated, whatever the recipe.
    if !matches.get_flag("pruning-table") {
        settings.training.check_chance(None).map_err(Failure::Usage)?;
    }
    // A model may replace the one whose schema it keeps.
    super::check_output(
        output,
        settings.inputs().filter(|input| Some(*input) != settings.reading.schema.as_deref()),
    )?;
    super::check_picture_output(picture, settings.inputs())?;
    if picture.is_some() && picture == output {
        return Err(Failure::usage("`--svg` and `--out` name one file; give each its own"));
    }
    super::check_model_name(output)?;
    let table = super::read_table(&options)?;
    let recipe = match settings.training.check_chance(Some(table.schema().task())) {
        Err(_) if matches.get_flag("pruning-table") => {
            options.clone().without("folds").without("seed")
        }
        _ => options.clone(),
    };
    let training =
        progress::showing("training", |progress| train_with_progress(&table, &recipe, progress))?;
    output.map(|path| super::write_output(path, &training.model.to_json(), out)).transpose()?;
    failure::mention(&training.diagnostics);
    let curve = training
        .curve
        .as_ref()
        .filter(|curve| !curve.training.is_empty() || !curve.held_out.is_empty());
    if let Some(path) = picture {
        let curve = curve.ok_or_else(|| Failure::usage("`--svg` has no curve to plot, as no rows were out of bag; `dtree sizes --svg` plots one"))?;
        super::write_output(path, &plots::learning(curve), out)?;
    }
    let workings = Workings::of(&training, &table, &options, matches)?;
    // The macro has no standard input.
    let is_piped = arguments::files(matches).into_iter().any(arguments::is_standard);
    let recipe = if is_piped { Options::new().file("data.csv").or(&recipe) } else { recipe };
    let call = format!("dtree::dtree!({});", recipe.without("threads"));
    if matches.get_flag("json") {
        return Ok(writeln!(out, "{}", as_json(&training, &workings, &call))?);
    }
    match curve {
        _ if !training.model.is_ensemble() => {
            let is_validated = matches!(settings.training.alpha, Some(Alpha::Validation));
            let error = reports::error_name(
                training.guide,
                if is_validated { ScoredOn::Validation } else { ScoredOn::CrossValidation },
            );
            write_tree(&training, &workings, matches.get_one("depth").copied(), &error, out)?;
        }
        Some(curve) => writeln!(out, "{}", reports::curve(curve))?,
        None => {}
    }
    Ok(writeln!(
        out,
        "{}\n{}\n{call}",
        reports::features(&training.model),
        reports::summary(&training.model)
    )?)
}

fn check_flags(matches: &ArgMatches, is_ensemble: bool) -> Result<(), Failure> {
    let is_given =
        |flag: &&str| matches.value_source(flag) == Some(clap::parser::ValueSource::CommandLine);
    match ["trace", "pruning-table", "depth"].into_iter().find(is_given) {
        Some(flag) if is_ensemble => Err(Failure::usage(format!(
            "`--{flag}` is for a single tree; `dtree show --tree N` shows one of an ensemble's"
        ))),
        _ if !is_ensemble && is_given(&"svg") => Err(Failure::usage(
            "`--svg` plots an ensemble's learning curve; `dtree show --format svg` draws a tree",
        )),
        _ => Ok(()),
    }
}

impl Workings {
    fn of(
        training: &Training,
        table: &Table,
        options: &Options,
        matches: &ArgMatches,
    ) -> Result<Self, Failure> {
        let few = if matches.get_flag("json") { 0 } else { FEW_CUTS };
        let cuts = matches
            .get_one::<String>("trace")
            .map(|cuts| if cuts == "all" { usize::MAX } else { few });
        let is_pruned = training.model.facts().alpha > 0.0 || matches.get_flag("pruning-table");
        Ok(Self {
            traces: cuts.map(|cuts| training.trace_with_cuts(table, cuts)),
            links: if cuts.is_some() && is_pruned {
                training.weakest_links(table, options)?
            } else {
                Vec::new()
            },
            steps: matches
                .get_flag("pruning-table")
                .then(|| training.pruning_table(table, options))
                .transpose()?,
        })
    }
}

fn write_tree(
    training: &Training,
    workings: &Workings,
    depth: Option<usize>,
    error: &str,
    out: &mut dyn Write,
) -> std::io::Result<()> {
    let (model, tree) = (&training.model, training.model.tree());
    if let Some(traces) = &workings.traces {
        write!(out, "{}", trace::sections(model, traces))?;
    }
    if !workings.links.is_empty() {
        write!(out, "{}", trace::pruning(model, &workings.links))?;
    }
    let depth = depth.unwrap_or_else(|| tree.depth_within(SHOWN_ENDS));
    model.lines(depth).try_for_each(|line| writeln!(out, "{line}"))?;
    if depth < tree.depth() {
        writeln!(out, "(shown to depth {depth}; --depth {} shows it all)", tree.depth())?;
    }
    if let Some(steps) = &workings.steps {
        write!(out, "\n{}", reports::pruning(model, steps, error))?;
        if model.facts().alpha == 0.0 && steps.iter().any(|step| step.error < steps[0].error) {
            writeln!(out, "This recipe does not prune by the table; `--alpha cv` does.")?;
        }
    }
    if !training.candidates.is_empty() {
        write!(out, "\n{}", reports::candidates(&training.candidates, error))?;
    }
    writeln!(out)
}

fn as_json(training: &Training, workings: &Workings, call: &str) -> Value {
    let model = &training.model;
    let (schema, estimator, facts) = (model.schema(), model.estimator(), model.facts());
    let importances: std::collections::HashMap<_, _> = model.importances().into_iter().collect();
    let features = schema.features.iter().enumerate().map(|(index, field)| {
        let importance = importances.get(&index).copied().unwrap_or(0.0);
        let mut feature = json!({"name": field.name, "column": field.column, "type": field.type_name(), "importance": importance});
        if let FieldType::Category(labels) = &field.ty {
            feature["labels"] = json!(labels);
        }
        feature
    });
    let footprint = model.footprint();
    let mut object = json!({
        "rows": facts.rows,
        "target": schema.target.column,
        "task": schema.task().word(),
        "classes": (0..schema.classes.len()).map(|class| schema.class(class).to_string()).collect::<Value>(),
        "features": features.collect::<Value>(),
        "recipe": facts.recipe,
        "trees": estimator.trees.len(),
        "leaves": estimator.leaves(),
        "depth": estimator.depth(),
        "mean_tests": model.mean_tests(),
        "table_bytes": footprint.table_bytes,
        "flash_bytes": footprint.least(),
        "alpha": facts.alpha,
        "positive": model.positive().map(|class| schema.class(class).to_string()),
        "threshold": model.threshold(),
        "score": facts.score.value,
        "metric": facts.score.metric.to_string(),
        "scored_on": facts.score.scored_on.to_string(),
        "notes": facts.notes,
        "train_seconds": training.seconds,
        "macro": call,
    });
    if let Some(curve) = &training.curve {
        object["curve"] = json!({"metric": curve.metric.word(), "training": curve.training, "held_out": curve.held_out});
    }
    workings.add_to(&mut object, model);
    object
}

impl Workings {
    fn add_to(&self, object: &mut Value, model: &dtree_model::Model) {
        let schema = model.schema();
        if let Some(steps) = &self.steps {
            let step = |step: &PruningStep| json!({"alpha": step.alpha, "leaves": step.leaves, "error": step.error, "standard_error": step.standard_error, "chosen": step.chosen});
            object["pruning_table"] = steps.iter().map(step).collect();
        }
        let Some(traces) = &self.traces else { return };
        let node = |trace: &NodeTrace| {
            let stats = model.stats(trace.node).cloned().unwrap_or_default();
            let offers = trace.features.iter().map(|offer| {
                json!({
                    "name": schema.features[offer.feature].name,
                    "test": offer.condition.as_ref().map(|test| test.wording(schema).to_string()),
                    "impurity": offer.impurity,
                    "summed": offer.impurity * stats.weight,
                    "gain": offer.gain,
                    "penalty": offer.penalty,
                    "split_info": offer.split_info,
                    "chosen": offer.chosen,
                })
            });
            json!({"rows": stats.weight, "impurity": stats.impurity, "stop": trace.stop.map(trace::reason), "features": offers.collect::<Value>()})
        };
        object["trace"] =
            traces.iter().filter(|trace| trace.stop != Some(Stop::Pure)).map(node).collect();
        let link = |link: &WeakestLink| {
            let path: Value =
                link.path.iter().map(|condition| condition.describe(schema)).collect();
            json!({"path": path, "as_leaf": link.as_leaf, "as_subtree": link.as_subtree, "leaves": link.leaves, "alpha": link.alpha})
        };
        object["pruning_steps"] = self.links.iter().map(link).collect();
    }
}
