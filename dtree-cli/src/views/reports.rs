//! Tables about a model and its training.

use dtree_learn::tree::{NodeId, Stats};
use dtree_learn::{Candidate, LearningCurve, Metric, PruningStep, ScoredOn};
use dtree_model::Model;
use dtree_model::text::{alpha_within, counted, printable, rounded};

use super::{columns, table};

/// Longer lists are cut short, or left to `--json`.
const MOST_FEATURES: usize = 40;
const LISTED_CLASSES: usize = 8;

pub(super) fn mark(chosen: bool) -> String {
    if chosen { "<- chosen" } else { "" }.into()
}

/// What pruning and `auto` have tried to lower, and on which rows.
pub(crate) fn error_name(metric: Metric, scored_on: ScoredOn) -> String {
    let rows =
        if scored_on == ScoredOn::CrossValidation { "cross-validated" } else { "validation" };
    match metric {
        Metric::Accuracy => format!("{rows} error"),
        Metric::RSquared | Metric::Rmse => format!("{rows} MSE"),
        _ if metric.is_loss() => format!("{rows} {metric}"),
        _ => format!("{rows} 1 − {metric}"),
    }
}

pub(crate) fn summary(model: &Model) -> String {
    let (schema, facts) = (model.schema(), model.facts());
    let kind = match schema.classes.len() {
        0 => format!("regression, {}", schema.target.ty.name()),
        1..=LISTED_CLASSES if model.stats(NodeId::ROOT).is_some() => targets(model, NodeId::ROOT),
        classes => counted(classes, "class", "classes"),
    };
    let positive =
        model.positive().map(|class| format!("; the positive class is {}", schema.class(class)));
    let advice = match facts.score.scored_on {
        ScoredOn::Training => "; `dtree eval` scores it on unseen rows",
        ScoredOn::Nothing => "; `dtree eval FILE --model MODEL` scores it",
        _ => "",
    };
    let rows = if facts.is_imported() {
        String::new()
    } else {
        format!(", from {}", counted(facts.rows, "row", "rows"))
    };
    let (depth, tests, footprint) =
        (model.estimator().depth(), rounded(model.mean_tests()), model.footprint());
    let (bytes, about) = (footprint.table_bytes, |bytes: usize| bytes.next_multiple_of(10));
    let branches = footprint.as_branches.map(|bytes| format!(", or {} in branches", about(bytes)));
    let flash = format!(
        "about {} bytes with that table{} (`predict` on a Cortex-M0)",
        about(footprint.as_table),
        branches.unwrap_or_default()
    );
    let size = match model.is_ensemble() {
        true => ("model", format!("{}; depth {depth}; {bytes} bytes as a table", model.extent())),
        false => (
            "tree",
            format!(
                "{}; at most {}, {tests} on average; {bytes} bytes as a table",
                model.extent(),
                counted(depth, "test", "tests")
            ),
        ),
    };
    let lines = [
        (
            "target",
            format!("{} ({kind}){rows}{}", schema.target.title(), positive.unwrap_or_default()),
        ),
        ("recipe", facts.recipe.clone()),
        size,
        ("flash", flash),
        ("score", format!("{}{advice}", facts.score)),
    ];
    // An import's notes have just been said.
    let notes =
        facts.notes.iter().filter(|_| !facts.is_imported()).map(|note| ("note", note.clone()));
    columns(
        "ll",
        lines
            .into_iter()
            .chain(notes)
            .map(|(name, text)| vec![name.into(), printable(&text).into()]),
    )
}

/// A forest's trees or boosting's rounds, and the name of the rows that each holds out.
pub(crate) fn curve_words(curve: &LearningCurve) -> [&'static str; 2] {
    [
        if curve.algo == dtree_options::Algo::Forest { "trees" } else { "rounds" },
        if curve.is_out_of_bag { "out of bag" } else { "held out" },
    ]
}

pub(crate) fn curve(curve: &LearningCurve) -> String {
    let [unit, held_out] = curve_words(curve);
    let series: Vec<_> = [("training", &curve.training), (held_out, &curve.held_out)]
        .into_iter()
        .filter(|(_, points)| !points.is_empty())
        .collect();
    let counts: std::collections::BTreeSet<_> =
        series.iter().flat_map(|(_, points)| *points).map(|point| point.0).collect();
    let row = |count: usize| {
        let scores = series.iter().map(|(_, points)| {
            points
                .iter()
                .find(|point| point.0 == count)
                .map_or(String::new(), |point| score(curve.metric, point.1))
        });
        [count.to_string()]
            .into_iter()
            .chain(scores)
            .chain([mark(count == curve.chosen && counts.last() != Some(&count))])
            .collect()
    };
    let header = [unit.into()]
        .into_iter()
        .chain(series.iter().map(|(name, _)| format!("{} {name}", curve.metric)));
    columns("r", [header.collect()].into_iter().chain(counts.iter().copied().map(row)))
}

/// A score as a column shows it. Errors in amounts can be of any size.
pub(crate) fn score(metric: Metric, value: f64) -> String {
    if matches!(metric, Metric::Rmse | Metric::Mae) {
        rounded(value)
    } else {
        format!("{value:.4}")
    }
}

/// A node's rows by class, or their mean.
pub(crate) fn targets(model: &Model, node: NodeId) -> String {
    let count = |&(class, weight): &(u32, f64)| {
        format!(
            "{} {}",
            printable(&model.schema().class(class as usize).to_string()),
            rounded(weight)
        )
    };
    match model.stats(node).map_or(&[][..], Stats::classes) {
        [] => format!("mean {}", model.verdict(node)),
        classes => classes.iter().map(count).collect::<Vec<_>>().join(", "),
    }
}

/// Each feature's type and importance, the most important first.
pub(crate) fn features(model: &Model) -> String {
    let (fields, used) = (&model.schema().features, model.importances());
    let unused = (0..fields.len()).filter(|feature| used.iter().all(|(other, _)| other != feature));
    let shares = used.iter().map(|&(feature, share)| {
        (feature, format!("{share:.3}"), "█".repeat((share * 20.0).round() as usize))
    });
    let rows = shares
        .chain(unused.map(|feature| (feature, "unused".into(), String::new())))
        .take(MOST_FEATURES);
    let rows = rows.map(|(feature, share, bar)| {
        vec![fields[feature].name.clone(), fields[feature].type_name(), share, bar]
    });
    let more = if fields.len() > MOST_FEATURES {
        format!("… and {} more\n", fields.len() - MOST_FEATURES)
    } else {
        String::new()
    };
    table("llrl", &["feature", "type", "importance"], rows) + &more
}

pub(crate) fn pruning(model: &Model, steps: &[PruningStep], error_name: &str) -> String {
    let row = |(index, step): (usize, &PruningStep)| {
        let next = steps.get(index + 1).map_or(f64::INFINITY, |next| next.alpha);
        let rows = model.stats(NodeId::ROOT).map_or(1.0, |root| root.weight);
        let (alpha, leaf_cost) =
            (alpha_within(step.alpha, next), alpha_within(step.alpha * rows, next * rows));
        vec![
            alpha,
            leaf_cost,
            step.leaves.to_string(),
            rounded(step.error),
            rounded(step.standard_error),
            mark(step.chosen),
        ]
    };
    table(
        "llrlll",
        &["alpha", "leaf cost", "leaves", error_name, "standard error"],
        steps.iter().enumerate().map(row),
    )
}

pub(crate) fn candidates(candidates: &[Candidate], error_name: &str) -> String {
    let row = |candidate: &Candidate| {
        vec![
            candidate.recipe.clone(),
            candidate.leaves.to_string(),
            rounded(candidate.error),
            mark(candidate.chosen),
        ]
    };
    table("lrll", &["recipe tried", "leaves", error_name], candidates.iter().map(row))
}
