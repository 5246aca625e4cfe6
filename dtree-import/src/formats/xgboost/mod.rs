//! XGBoost's model. It rounds features to `f32`, sends `x < t` left, and adds in `f32` from the base on.

mod repair;

use std::collections::BTreeMap;

use dtree_model::estimator::{Ensemble, Link};
use dtree_model::limits;
use dtree_model::schema::NumberType;
use dtree_model::tree::Prediction;
use serde::Deserialize;
use serde_json::Value;

use crate::foreign::{Doubt, Foreign, Input, Node, Output, Question, Read, Refusal, Split, within};
pub(super) use repair::repaired;

/// Up to this margin, a probability in `f32` rounds to a half, which is the first class.
const EVEN_ODDS: f64 = 1.5 / (1 << 24) as f64;

#[derive(Deserialize)]
pub(super) struct Learner {
    #[serde(default)]
    attributes: BTreeMap<String, String>,
    #[serde(default)]
    feature_names: Vec<String>,
    #[serde(default)]
    feature_types: Vec<String>,
    gradient_booster: Booster,
    learner_model_param: BTreeMap<String, String>,
    objective: Objective,
}

#[derive(Deserialize)]
struct Objective {
    name: String,
}

/// Up to version 3.2, a DART booster holds a plain one.
#[derive(Deserialize)]
struct Booster {
    name: String,
    gbtree: Option<Box<Booster>>,
    #[serde(default)]
    model: Trees,
    #[serde(default)]
    weight_drop: Vec<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Trees {
    trees: Vec<Tree>,
    tree_info: Vec<usize>,
    /// Where each round's trees start, from version 2 on.
    iteration_indptr: Vec<usize>,
    gbtree_model_param: BTreeMap<String, String>,
    weight_drop: Vec<f32>,
    cats: Categories,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Categories {
    enc: Vec<Names>,
}

/// UTF-8 bytes that the offsets cut up, or else numbers.
#[derive(Deserialize)]
struct Names {
    offsets: Option<Vec<usize>>,
    values: Vec<serde_json::Number>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tree {
    left_children: Vec<i32>,
    right_children: Vec<i32>,
    split_indices: Vec<u32>,
    /// There is none for +∞.
    split_conditions: Vec<Option<f32>>,
    default_left: Vec<u8>,
    sum_hessian: Vec<f32>,
    categories: Vec<u32>,
    categories_nodes: Vec<usize>,
    categories_segments: Vec<usize>,
    categories_sizes: Vec<usize>,
    tree_param: BTreeMap<String, String>,
}

fn count(parameters: &BTreeMap<String, String>, name: &str) -> Read<usize> {
    parameters.get(name).map_or(Ok(0), |text| {
        text.parse().map_err(|_| Refusal::damaged(format!("`{name}` is no count")))
    })
}

pub(super) fn model(learner: Learner, version: &Value) -> Read<Foreign> {
    let (booster, parameters, objective) =
        (&learner.gradient_booster, &learner.learner_model_param, &learner.objective.name);
    if booster.name == "gblinear" {
        return Err(Refusal::inexact("a linear booster", "train with `booster=\"gbtree\"`"));
    }
    let model = &booster.gbtree.as_deref().unwrap_or(booster).model;
    if model
        .trees
        .iter()
        .any(|tree| count(&tree.tree_param, "size_leaf_vector").is_ok_and(|size| size > 1))
    {
        return Err(Refusal::inexact(
            "vector leaves",
            "train with `multi_strategy=\"one_output_per_tree\"`",
        ));
    }
    if count(parameters, "num_target")? > 1 {
        return Err(Refusal::several_targets());
    }
    let version = [0, 1, 2].map(|part| version[part].as_u64().unwrap_or(0));
    let (kept, notes) = trees_in_use(&learner, model)?;
    let weights =
        if model.weight_drop.is_empty() { &booster.weight_drop } else { &model.weight_drop };
    if !weights.is_empty() && weights.len() != model.trees.len() {
        return Err(Refusal::damaged("its trees and their weights do not match"));
    }
    let trees = model
        .trees
        .iter()
        .take(kept)
        .enumerate()
        .map(|(index, tree)| nodes(tree, weights.get(index).copied().unwrap_or(1.0)));
    let (output, ensemble) = head(objective, parameters, version >= [3, 2, 0])?;
    let inputs = inputs(&learner, &model.cats, version >= [3, 4, 0])?;
    Ok(Foreign {
        origin: format!("XGBoost {}.{}.{}, {objective}", version[0], version[1], version[2]),
        width: NumberType::F32,
        doubts: doubts(&inputs),
        inputs,
        output,
        trees: trees.collect::<Read<_>>()?,
        ensemble: Ensemble {
            scores: model.tree_info.iter().copied().take(kept).collect(),
            ..ensemble
        },
        threshold: None,
        notes,
    })
}

fn doubts(inputs: &[Input]) -> Vec<Doubt> {
    let mut doubts = vec![Doubt::WhatIsMissing];
    for (feature, input) in inputs.iter().enumerate() {
        if input.labels.as_ref().is_some_and(Vec::is_empty) {
            doubts.push(Doubt::UnnamedCodes { feature });
        }
    }
    doubts
}

/// Early stopping leaves surplus trees in the file, which the scikit-learn wrapper passes over.
fn trees_in_use(learner: &Learner, model: &Trees) -> Read<(usize, Vec<String>)> {
    if !learner.attributes.contains_key("best_iteration") {
        return Ok((model.trees.len(), Vec::new()));
    }
    let rounds = count(&learner.attributes, "best_iteration")?.saturating_add(1);
    let starts = round_starts(learner, model)?;
    let all = starts.len().saturating_sub(1);
    let kept =
        *starts.get(rounds).ok_or_else(|| Refusal::damaged("it lacks its `best_iteration`"))?;
    let note = format!(
        "it uses the first {rounds} of {all} rounds, up to `best_iteration`, as XGBoost's scikit-learn wrapper does; `Booster.predict` uses all"
    );
    Ok((kept, Vec::from_iter((rounds < all).then_some(note))))
}

/// The first tree of each round, and last the number of trees.
fn round_starts(learner: &Learner, model: &Trees) -> Read<Vec<usize>> {
    if !model.iteration_indptr.is_empty() {
        return Ok(model.iteration_indptr.clone());
    }
    let classes = count(&learner.learner_model_param, "num_class")?.max(1);
    let side_by_side = count(&model.gbtree_model_param, "num_parallel_tree")?;
    if side_by_side == 0 {
        return Err(Refusal::new(
            "has a `best_iteration` without its rounds; load it and save it again with XGBoost 2 or later",
        ));
    }
    Ok((0..=model.trees.len()).step_by(classes.saturating_mul(side_by_side)).collect())
}

fn head(
    objective: &str,
    parameters: &BTreeMap<String, String>,
    clamps: bool,
) -> Read<(Output, Ensemble)> {
    let (amount, classes) = (
        Output::Amount(NumberType::F32),
        within(count(parameters, "num_class")?, limits::LABELS, "classes")?,
    );
    let (output, link, cut) = match objective {
        "binary:logistic" => (Output::Numbered(2), Link::Logistic, Some((1, EVEN_ODDS))),
        "binary:hinge" => (Output::Numbered(2), Link::Step, Some((1, 0.0))),
        "multi:softprob" | "multi:softmax" if classes > 1 => {
            (Output::Numbered(classes), Link::Softmax, None)
        }
        "reg:logistic" => (amount, Link::Logistic, None),
        "count:poisson" | "reg:gamma" | "reg:tweedie" | "survival:cox" | "survival:aft" => {
            (amount, Link::Exp, None)
        }
        "reg:squarederror"
        | "reg:linear"
        | "reg:squaredlogerror"
        | "reg:pseudohubererror"
        | "reg:absoluteerror"
        | "reg:quantileerror"
        | "reg:expectileerror"
        | "binary:logitraw"
        | "rank:pairwise"
        | "rank:ndcg"
        | "rank:map" => (amount, Link::Identity, None),
        _ => return Err(Refusal::objective(objective)),
    };
    let ln = |value: f32| libm::log(value.into()) as f32;
    let margin = |text: &str| {
        let base: f32 =
            text.trim().parse().map_err(|_| Refusal::damaged("`base_score` is no number"))?;
        Ok(f64::from(match link {
            Link::Logistic => {
                -ln(1.0 / if clamps { base.clamp(1e-6, 1.0 - 1e-6) } else { base } - 1.0)
            }
            Link::Exp => ln(base),
            _ => base,
        }) + 0.0)
    };
    let given = parameters.get("base_score").map_or("", |text| text.trim_matches(['[', ']']));
    let base: Vec<_> = given.split(',').map(margin).collect::<Read<_>>()?;
    let base = if link == Link::Softmax && base.len() == 1 { base.repeat(classes) } else { base };
    Ok((output, Ensemble { is_narrow: true, cut, ..Ensemble::sum(Vec::new(), base, link) }))
}

fn inputs(learner: &Learner, categories: &Categories, counts_bytes: bool) -> Read<Vec<Input>> {
    let input = |feature: usize| {
        let is_category = learner.feature_types.get(feature).is_some_and(|kind| kind == "c");
        let labels = is_category.then(|| {
            categories.enc.get(feature).map_or(Ok(Vec::new()), |names| labels(names, counts_bytes))
        });
        Ok(Input { name: learner.feature_names.get(feature).cloned(), labels: labels.transpose()? })
    };
    (0..within(count(&learner.learner_model_param, "num_feature")?, limits::COLUMNS, "features")?)
        .map(input)
        .collect()
}

fn labels(Names { offsets, values }: &Names, counts_bytes: bool) -> Read<Vec<String>> {
    let Some(offsets) = offsets else {
        return Ok(values.iter().map(ToString::to_string).collect());
    };
    let bytes: Vec<_> = values.iter().map(|value| value.as_i64().unwrap_or(0) as u8).collect();
    if !counts_bytes && !bytes.is_ascii() {
        return Err(Refusal::new(
            "has category names beyond ASCII, which XGBoost before 3.4 saves wrongly; train with a later one",
        ));
    }
    let label =
        |ends: &[usize]| Some(str::from_utf8(bytes.get(ends[0]..ends[1])?).ok()?.to_owned());
    within(offsets.len(), limits::LABELS + 1, "categories in a column")?;
    offsets
        .windows(2)
        .map(label)
        .collect::<Option<_>>()
        .ok_or_else(|| Refusal::damaged("a category's name is not text"))
}

fn nodes(tree: &Tree, weight: f32) -> Read<Vec<Node>> {
    let mut sets = BTreeMap::new();
    let mut listed = 0;
    for ((&node, &start), &size) in
        tree.categories_nodes.iter().zip(&tree.categories_segments).zip(&tree.categories_sizes)
    {
        let codes =
            tree.categories.get(start..start.saturating_add(size)).filter(|_| start >= listed);
        sets.insert(node, codes.ok_or_else(|| Refusal::damaged("a split lacks its categories"))?);
        listed = start + size;
    }
    let node = |id: usize| {
        let (left, right, value) = (
            tree.left_children[id],
            *tree.right_children.get(id)?,
            tree.split_conditions.get(id)?.unwrap_or(f32::INFINITY),
        );
        if left == -1 {
            let cover = tree.sum_hessian.get(id).map_or(1.0, |&cover| cover.into());
            return Some(Node::Leaf(Prediction::Amount((value * weight).into()), cover));
        }
        let (feature, missing_right) =
            (*tree.split_indices.get(id)? as usize, *tree.default_left.get(id)? == 0);
        let (question, missing, children) = match sets.get(&id) {
            Some(codes) => (
                Question::Among(codes.iter().map(|&code| code.into()).collect()),
                !missing_right,
                [right, left],
            ),
            // XGBoost takes no infinity, so nothing is below the least number.
            None if value <= f32::MIN => {
                (Question::Bounds(Vec::new()), missing_right, [left, right])
            }
            None => (Question::at_most(value.next_down().into()), missing_right, [left, right]),
        };
        Some(Node::Split(Split {
            feature,
            question,
            missing: missing.into(),
            children: children.map(|child| child as usize),
        }))
    };
    (0..tree.left_children.len())
        .map(node)
        .collect::<Option<_>>()
        .ok_or_else(|| Refusal::damaged("a tree's lists differ in length"))
}
