//! For each node: its impurity, and what every feature would have gained. Then the pruning steps.

use dtree_learn::tree::{Branch, Condition};
use dtree_learn::{Criterion, FeatureTrace, NodeTrace, Stop, WeakestLink};
use dtree_model::Model;
use dtree_model::text::{counted, rounded};

use super::reports::{mark, targets};
use super::{columns, table};

const MOST_CONDITIONS: usize = 8;

pub(crate) fn sections(model: &Model, traces: &[NodeTrace]) -> String {
    let outline = model.tree().outline(model.schema());
    let section = |(branch, trace): (&Branch, &NodeTrace)| {
        let offers = if trace.features.is_empty() { String::new() } else { offers(model, trace) };
        format!("{}\n{offers}\n", heading(model, &outline, branch, trace.stop))
    };
    outline.iter().filter(|branch| !branch.is_fallback).zip(traces).map(section).collect()
}

pub(crate) fn pruning(model: &Model, links: &[WeakestLink]) -> String {
    let row = |link: &WeakestLink| {
        let [as_leaf, as_subtree, alpha] = [link.as_leaf, link.as_subtree, link.alpha].map(rounded);
        vec![
            format!("  {}", place(model, link.path.iter().rev(), link.path.len())),
            as_leaf,
            as_subtree,
            link.leaves.to_string(),
            alpha,
            link.leaves_left.to_string(),
            if link.leaves_left < model.tree().leaves() { "not taken" } else { "" }.into(),
        ]
    };
    let header = ["  node t", "C(t)", "C(Tt)", "leaves of Tt", "g(t)", "leaves left", ""];
    format!(
        "C(t) is a node's impurity times its share of the rows, and C(Tt) the sum of that over the leaves below it.\n\
         Pruning makes a leaf of the node with the least g(t) = (C(t) - C(Tt)) / (leaves - 1), while that is at most alpha:\n{}\n",
        table("lr", &header, links.iter().map(row))
    )
}

pub(crate) fn reason(stop: Stop) -> String {
    match stop {
        Stop::Pure => "its rows agree".into(),
        Stop::Rule(option) => format!("{option} forbids a split"),
        Stop::NoDifference => "no feature tells its rows apart".into(),
        Stop::NoGain => "no split gains enough".into(),
        _ => "pruning or a budget leaves its split out".into(),
    }
}

/// A node, by the conditions that lead to it, the last first.
fn place<'a>(model: &Model, upward: impl Iterator<Item = &'a Condition>, depth: usize) -> String {
    let mut path: Vec<_> =
        upward.map(|condition| condition.describe(model.schema())).take(MOST_CONDITIONS).collect();
    path.extend((depth > path.len()).then(|| "…".into()));
    path.reverse();
    if path.is_empty() { "At the root".into() } else { format!("Where {}", path.join(" and ")) }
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

fn heading(model: &Model, outline: &[Branch], branch: &Branch, stop: Option<Stop>) -> String {
    let node = model.stats(branch.node).cloned().unwrap_or_default();
    let above =
        std::iter::successors(Some(branch), |branch| branch.parent.map(|parent| &outline[parent]));
    let place = place(model, above.filter_map(|branch| branch.condition.as_ref()), branch.depth);
    let fate = stop.map(|stop| format!("; a leaf, as {}", reason(stop))).unwrap_or_default();
    let rows =
        if node.weight == 1.0 { counted(1, "row", "rows") } else { rounded(node.weight) + " rows" };
    format!(
        "{place}: {rows} ({}), {} {}{fate}",
        targets(model, branch.node),
        measure(model),
        figure(model, node.impurity)
    )
}

fn offers(model: &Model, trace: &NodeTrace) -> String {
    let (schema, has_ratio) = (model.schema(), measure(model) == "entropy");
    let has_penalty = trace.features.iter().any(|offer| offer.penalty > 0.0);
    let rows = model.stats(trace.node).map_or(0.0, |node| node.weight);
    let shown = |cells: [String; 8]| {
        let is_shown =
            [true, schema.classes.is_empty(), true, has_penalty, true, has_ratio, has_ratio, true];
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
            offer.impurity * rows,
            offer.impurity,
            offer.penalty,
            offer.gain,
            offer.split_info,
            offer.gain / offer.split_info,
        ];
        let [summed, after, penalty, gain, split_info, ratio] =
            figures.map(|value| figure(model, value));
        shown([
            format!("  {test}"),
            summed,
            after,
            penalty,
            gain,
            split_info,
            ratio,
            mark(offer.chosen),
        ])
    };
    let header = [
        "  split",
        "summed error",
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
