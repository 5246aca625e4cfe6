//! Tables about a training or a score.

use dtree_learn::evaluate::{Confusion, Scores};
use dtree_learn::text::{printable, rounded};
use dtree_learn::{Candidate, Criterion, FeatureTrace, Model, NodeTrace, PruningStep};

use super::columns;

/// Wider tables are cut short, or left to `--json`.
const MOST_FEATURES: usize = 40;
const MOST_CLASSES: usize = 30;

fn table(alignments: &str, header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    columns(
        alignments,
        [header.iter().map(|name| name.to_string()).collect()].into_iter().chain(rows),
    )
}

fn mark(chosen: bool) -> String {
    if chosen { "<- chosen" } else { "" }.into()
}

fn error_name(model: &Model) -> &'static str {
    if model.schema().classes.is_empty() { "cross-validated MSE" } else { "cross-validated error" }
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

pub(crate) fn pruning(model: &Model, steps: &[PruningStep]) -> String {
    let row = |step: &PruningStep| {
        vec![
            rounded(step.alpha),
            step.leaves.to_string(),
            rounded(step.error),
            rounded(step.standard_error),
            mark(step.chosen),
        ]
    };
    table("lrlll", &["alpha", "leaves", error_name(model), "standard error"], steps.iter().map(row))
}

pub(crate) fn candidates(model: &Model, candidates: &[Candidate]) -> String {
    let row = |candidate: &Candidate| {
        vec![
            candidate.recipe.clone(),
            candidate.leaves.to_string(),
            rounded(candidate.error),
            mark(candidate.chosen),
        ]
    };
    table("lrll", &["auto tried", "leaves", error_name(model)], candidates.iter().map(row))
}

/// For each split: the node's impurity, and what every feature would have gained.
pub(crate) fn trace(model: &Model, traces: &[NodeTrace]) -> String {
    let (schema, tree, criterion) = (model.schema(), model.tree(), model.facts().criterion);
    let measure = match criterion {
        Criterion::Gini => "Gini",
        Criterion::SquaredError => "MSE",
        Criterion::Entropy | Criterion::GainRatio => "entropy",
    };
    let figure = |value: f64| {
        if criterion == Criterion::SquaredError { rounded(value) } else { format!("{value:.3}") }
    };
    let outline = tree.outline(schema);
    let splits = outline.iter().filter(|branch| !branch.is_leaf);
    let section = |(branch, trace): (&dtree_learn::tree::Branch, &NodeTrace)| {
        let above = std::iter::successors(Some(branch), |branch| {
            branch.parent.map(|parent| &outline[parent])
        });
        let mut path: Vec<_> = above
            .filter_map(|branch| Some(branch.condition.as_ref()?.describe(schema)))
            .take(8)
            .collect();
        path.extend((branch.depth > path.len()).then(|| "…".into()));
        path.reverse();
        let place = if path.is_empty() {
            "At the root".into()
        } else {
            format!("Where {}", path.join(" and "))
        };
        let node = &tree[trace.node];
        let counts = node.classes().iter().map(|&(class, weight)| {
            format!("{} {}", printable(&schema.class(class as usize).to_string()), rounded(weight))
        });
        let counts = Some(counts.collect::<Vec<_>>().join(", "))
            .filter(|counts| !counts.is_empty())
            .unwrap_or_else(|| format!("mean {}", model.verdict(node)));
        let row = |offer: &FeatureTrace| {
            let test = offer.condition.as_ref().map_or_else(
                || schema.features[offer.feature].name.clone(),
                |condition| condition.describe(schema),
            );
            let chosen =
                mark(node.split.as_ref().is_some_and(|split| split.feature == offer.feature));
            vec![
                format!("  {test}"),
                figure(offer.impurity),
                figure(offer.gain),
                offer.ratio.map(figure).unwrap_or_default(),
                chosen,
            ]
        };
        let header = [
            "  split",
            &format!("{measure} after"),
            "gain",
            if measure == "entropy" { "gain ratio" } else { "" },
        ];
        format!(
            "{place}: {} rows ({counts}), {measure} {}\n{}\n",
            rounded(node.weight),
            figure(node.impurity),
            table("lrrrl", &header, trace.features.iter().map(row))
        )
    };
    splits.zip(traces).map(section).collect()
}

pub(crate) fn scores(scores: &Scores) -> String {
    match scores {
        Scores::Classification(confusion) => classes(confusion),
        Scores::Regression(errors) => {
            let rows = [("RMSE", errors.rmse), ("MAE", errors.mae), ("R²", errors.r_squared)];
            columns("ll", rows.map(|(name, value)| vec![name.into(), rounded(value)]))
        }
    }
}

fn classes(confusion: &Confusion) -> String {
    let labels: Vec<_> =
        confusion.labels.iter().map(|label| printable(label).into_owned()).collect();
    let rows = labels.iter().zip(confusion.classes());
    let rows = rows.map(|(label, class)| {
        vec![
            label.clone(),
            format!("{:.4}", class.precision),
            format!("{:.4}", class.recall),
            rounded(class.support),
        ]
    });
    let report = format!(
        "accuracy {:.4}\n\n{}",
        confusion.accuracy(),
        table("lr", &["class", "precision", "recall", "rows"], rows)
    );
    if labels.len() > MOST_CLASSES {
        return report + "\n--json has the confusion matrix.\n";
    }
    let header: Vec<_> =
        ["actual \\ predicted"].into_iter().chain(labels.iter().map(String::as_str)).collect();
    let counts = |actual: usize| {
        (0..labels.len()).map(move |predicted| rounded(confusion.count(actual, predicted)))
    };
    let matrix = labels
        .iter()
        .enumerate()
        .map(|(actual, label)| [label.clone()].into_iter().chain(counts(actual)).collect());
    format!("{report}\n{}", table("lr", &header, matrix))
}
