//! ONNX-ML's tree ensembles, as ONNX Runtime evaluates them on one thread. It adds in the input's
//! width, and the base comes last.

mod graph;
mod trees;
mod votes;

use dtree_model::estimator::{Ensemble, Link};
use dtree_model::limits;
use dtree_model::schema::NumberType;
use dtree_model::text::quoted;
use dtree_model::tree::Prediction;

use crate::foreign::{Doubt, Foreign, Input, Node, Output, Read, Refusal, within};
use graph::Operator;
use votes::Votes;

pub(super) fn model(bytes: &[u8]) -> Read<Foreign> {
    let operator = Operator::read(bytes)?;
    let (mut trees, mut scores) = trees::read(&operator)?;
    let output = output(&operator)?;
    let votes = Votes::of(&operator);
    if output.classes() == 2 && votes.are_mirrored() && operator.numbers("base_values").is_empty() {
        keep_second_score(&mut trees);
        scores = Some(vec![0; trees.len()]);
    }
    let (link, cut) = link(&operator, &output, &votes, &scores)?;
    let width = if cut.is_some() { 1 } else { output.classes().max(1) };
    votes.check(width, !operator.numbers("base_values").is_empty())?;
    let scores = scores.unwrap_or_else(|| vec![0; trees.len()]);
    let leaves = trees
        .iter_mut()
        .flatten()
        .filter_map(|node| if let Node::Leaf(value, _) = node { Some(value) } else { None });
    if leaves.flat_map(|value| value.shares()).any(|(class, _)| class >= width) {
        return Err(Refusal::damaged("a leaf has no such class"));
    }
    let divisor =
        match choice(&operator, "aggregate_function", &["AVERAGE", "SUM", "MIN", "MAX"], "SUM") {
            "SUM" => 1.0,
            "AVERAGE" => trees.len() as f64,
            other => {
                return Err(Refusal::inexact(
                    &format!("the aggregate {}", quoted(other)),
                    "export it with a sum or an average",
                ));
            }
        };
    let base = Some(operator.numbers("base_values"))
        .filter(|base| !base.is_empty())
        .unwrap_or_else(|| vec![0.0; width]);
    let tested = trees.iter().flatten().filter_map(|node| {
        if let Node::Split(split) = node { Some(split.feature.saturating_add(1)) } else { None }
    });
    let features =
        if operator.features > 0 { operator.features } else { tested.max().unwrap_or(1) };
    let is_narrow = operator.width == NumberType::F32;
    let note = "it agrees with ONNX Runtime, which may not agree with scikit-learn on missing values, categories and the link of a Poisson or gamma loss";
    Ok(Foreign {
        origin: format!("ONNX, {}", operator.kind),
        width: operator.width,
        inputs: vec![Input::default(); within(features, limits::COLUMNS, "features")?],
        output,
        trees,
        ensemble: Ensemble {
            is_narrow,
            divisor_and_factor: Some([divisor, 1.0]),
            cut,
            ..Ensemble::sum(scores, base, link)
        },
        threshold: None,
        notes: Vec::from_iter((operator.producer == "skl2onnx").then(|| note.into())),
        doubts: Vec::from_iter((link == Link::Step).then_some(Doubt::RawScores)),
    })
}

fn keep_second_score(trees: &mut [Vec<Node>]) {
    for node in trees.iter_mut().flatten() {
        if let Node::Leaf(value, _) = node {
            *value = Prediction::Amount(value.score(1));
        }
    }
}

/// An attribute that the older operators spell out, and `TreeEnsemble` numbers.
fn choice<'a>(operator: &'a Operator, name: &str, words: &[&'a str], usual: &'a str) -> &'a str {
    let attribute = operator.get(name);
    if !attribute.text.is_empty() {
        &attribute.text
    } else if operator.kind == "TreeEnsemble" && operator.has(name) {
        words.get(attribute.int as usize).copied().unwrap_or("unknown")
    } else {
        usual
    }
}

fn output(operator: &Operator) -> Read<Output> {
    let (texts, numbers) =
        (&operator.get("classlabels_strings").texts, &operator.get("classlabels_int64s").ints);
    Ok(match operator.kind.as_str() {
        "TreeEnsembleClassifier" if texts.len().max(numbers.len()) < 2 => {
            return Err(Refusal::new("has fewer than two classes"));
        }
        "TreeEnsembleClassifier" if operator.has_truth_labels => {
            Output::Labels(numbers.iter().map(|&number| (number == 1).to_string()).collect())
        }
        "TreeEnsembleClassifier" if texts.is_empty() => {
            Output::Labels(numbers.iter().map(i64::to_string).collect())
        }
        "TreeEnsembleClassifier" => Output::Labels(texts.clone()),
        _ if operator.get("n_targets").int > 1 => return Err(Refusal::several_targets()),
        "TreeEnsemble" => Output::Amount(operator.width),
        _ => Output::Amount(NumberType::F32),
    })
}

/// With two classes, every weight is on class 0, yet their sum is the second class's score.
fn link(
    operator: &Operator,
    output: &Output,
    votes: &Votes,
    scores: &Option<Vec<usize>>,
) -> Read<(Link, Option<(usize, f64)>)> {
    let has_margins = votes.has_negative();
    let is_share = votes.are_probabilities(&operator.numbers("base_values"));
    let without_transform = if is_share { Link::Identity } else { Link::Step };
    let is_one_score = scores.as_ref().is_some_and(|scores| scores.iter().all(|&score| score == 0))
        && operator.numbers("base_values").len() < 2;
    let transform = choice(
        operator,
        "post_transform",
        &["NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"],
        "NONE",
    );
    Ok(match (output.classes(), transform, has_margins) {
        (2, "NONE", false) if is_one_score => (without_transform, Some((1, 0.5))),
        (2, "NONE", true) if is_one_score => (Link::Step, Some((1, 0.0))),
        (2, "LOGISTIC", true) if is_one_score => (Link::Logistic, Some((1, 0.0))),
        (2, "NONE" | "LOGISTIC" | "SOFTMAX", _) => {
            return Err(Refusal::inexact(
                "two classes in a layout for which ONNX Runtime's answers follow no one rule",
                "import the library's own file instead",
            ));
        }
        (0, "NONE", _) => (Link::Identity, None),
        (_, "NONE", _) => (without_transform, None),
        (3.., "LOGISTIC", _) => (Link::Logistic, None),
        (3.., "SOFTMAX", _) => (Link::Softmax, None),
        _ => {
            return Err(Refusal::inexact(
                &format!("the transform {}", quoted(transform)),
                "export it without one",
            ));
        }
    })
}
