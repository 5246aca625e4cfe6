//! Tables about a training or a score.

use dtree_learn::evaluate::{Confusion, Scores};
use dtree_learn::tree::{NodeId, Stats};
use dtree_learn::{Candidate, Model, PruningStep};
use dtree_model::text::{printable, rounded};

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

pub(super) fn mark(chosen: bool) -> String {
    if chosen { "<- chosen" } else { "" }.into()
}

fn error_name(model: &Model) -> &'static str {
    if model.schema().classes.is_empty() { "cross-validated MSE" } else { "cross-validated error" }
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

/// The shortest number from `alpha` up that is below `next`, so that it gives the same tree. It
/// serves for leaf costs too.
fn alpha_within(alpha: f64, next: f64) -> String {
    let rounded_up = |digits: usize| {
        let read = |value: f64| format!("{value:.digits$e}").parse().unwrap_or(value);
        let nearest: f64 = read(alpha);
        if nearest >= alpha { nearest } else { read(alpha * (1.0 + 10f64.powi(-(digits as i32)))) }
    };
    let shown = (3..15)
        .map(rounded_up)
        .find(|shown| (alpha..next * (1.0 - 1e-9)).contains(shown))
        .unwrap_or(alpha);
    format!("{shown:?}")
}

pub(crate) fn pruning(model: &Model, steps: &[PruningStep]) -> String {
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
        &["alpha", "leaf cost", "leaves", error_name(model), "standard error"],
        steps.iter().enumerate().map(row),
    )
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
    table("lrll", &["recipe tried", "leaves", error_name(model)], candidates.iter().map(row))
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
    let supports = confusion.classes().into_iter().map(|class| class.support);
    let commonest = supports.clone().fold(0.0, f64::max) / supports.sum::<f64>();
    let by_class = table("lr", &["class", "precision", "recall", "rows"], rows);
    let report = format!(
        "accuracy {:.4}; always the commonest class would give {commonest:.4}\n\n{by_class}",
        confusion.accuracy()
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
