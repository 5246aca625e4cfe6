//! For each node that is not pure: its impurity, and what every feature would have gained.

use dtree_learn::tree::Branch;
use dtree_learn::{Criterion, FeatureTrace, Model, NodeTrace};
use dtree_model::text::rounded;

use super::columns;
use super::reports::{mark, targets};

const MOST_CONDITIONS: usize = 8;

pub(crate) fn sections(model: &Model, traces: &[NodeTrace]) -> String {
    let outline = model.tree().outline(model.schema());
    let traced = outline.iter().filter(|branch| {
        !branch.is_fallback && model.stats(branch.node).is_some_and(|stats| !stats.is_pure())
    });
    traced
        .zip(traces)
        .map(|(branch, trace)| {
            format!("{}\n{}\n", heading(model, &outline, branch), offers(model, trace))
        })
        .collect()
}

fn measure(model: &Model) -> &'static str {
    match model.facts().criterion {
        Criterion::Gini => "Gini",
        Criterion::SquaredError => "MSE",
        Criterion::Entropy | Criterion::GainRatio => "entropy",
    }
}

fn figure(model: &Model, value: f64) -> String {
    if model.schema().classes.is_empty() { rounded(value) } else { format!("{value:.3}") }
}

fn heading(model: &Model, outline: &[Branch], branch: &Branch) -> String {
    let (schema, node) = (model.schema(), model.stats(branch.node).cloned().unwrap_or_default());
    let above =
        std::iter::successors(Some(branch), |branch| branch.parent.map(|parent| &outline[parent]));
    let mut path: Vec<_> = above
        .filter_map(|branch| Some(branch.condition.as_ref()?.describe(schema)))
        .take(MOST_CONDITIONS)
        .collect();
    path.extend((branch.depth > path.len()).then(|| "…".into()));
    path.reverse();
    let place = if path.is_empty() {
        "At the root".into()
    } else {
        format!("Where {}", path.join(" and "))
    };
    let targets = targets(model, branch.node);
    let fate = if branch.is_leaf { "; a leaf, by the stopping rules or by pruning" } else { "" };
    format!(
        "{place}: {} rows ({targets}), {} {}{fate}",
        rounded(node.weight),
        measure(model),
        figure(model, node.impurity)
    )
}

fn offers(model: &Model, trace: &NodeTrace) -> String {
    let (schema, has_ratio) = (model.schema(), measure(model) == "entropy");
    let has_penalty = trace.features.iter().any(|offer| offer.penalty > 0.0);
    let shown = |cells: [String; 7]| {
        let is_shown = [true, true, has_penalty, true, has_ratio, has_ratio, true];
        cells
            .into_iter()
            .zip(is_shown)
            .filter_map(|(cell, is_shown)| is_shown.then_some(cell))
            .collect()
    };
    let row = |offer: &FeatureTrace| {
        let test = offer.condition.as_ref().map_or_else(
            || schema.features[offer.feature].name.clone(),
            |condition| condition.describe(schema),
        );
        let figures = [
            offer.impurity,
            offer.penalty,
            offer.gain,
            offer.split_info,
            offer.gain / offer.split_info,
        ];
        let [after, penalty, gain, split_info, ratio] = figures.map(|value| figure(model, value));
        shown([format!("  {test}"), after, penalty, gain, split_info, ratio, mark(offer.chosen)])
    };
    let header = [
        "  split",
        &format!("{} after", measure(model)),
        "threshold penalty",
        "gain",
        "split info",
        "gain ratio",
        "",
    ];
    columns(
        "lr",
        [shown(header.map(String::from))].into_iter().chain(trace.features.iter().map(row)),
    )
}
