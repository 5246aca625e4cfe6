//! CatBoost's JSON. It rounds features to `f32`, sends `x > t` right, adds in `f64`, and then scales
//! the sum and adds its bias.

use dtree_model::estimator::{Ensemble, Link};
use dtree_model::limits;
use dtree_model::schema::NumberType;
use dtree_model::tree::Prediction;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::foreign::{Foreign, Input, Node, Output, Question, Read, Refusal, Split, within};

const MOST_LEVELS: usize = 16;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Features {
    float_features: Vec<Feature>,
    categorical_features: Vec<IgnoredAny>,
    text_features: Vec<IgnoredAny>,
    embedding_features: Vec<IgnoredAny>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Feature {
    /// Its place in a row, which the tests name it by.
    feature_index: Option<usize>,
    feature_id: String,
    nan_value_treatment: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Test {
    border: f32,
    float_feature_index: Option<usize>,
}

/// A tree that has one test for each level. Test d gives bit d of a leaf's number.
#[derive(Deserialize)]
pub(super) struct Oblivious {
    splits: Option<Vec<Test>>,
    leaf_values: Vec<f64>,
    #[serde(default)]
    leaf_weights: Vec<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Nested {
    split: Test,
    left: Option<Box<Nested>>,
    right: Option<Box<Nested>>,
    /// A number, or one for each class.
    value: Value,
    weight: f64,
}

pub(super) fn model(
    features: Features,
    info: &Value,
    oblivious: &[Oblivious],
    nested: &[Nested],
    scale_and_bias: Option<(f64, Vec<f64>)>,
) -> Read<Foreign> {
    if !features.categorical_features.is_empty() {
        return Err(Refusal::inexact(
            "categorical features, as category statistics or hashes",
            "encode them as numbers, and train without `cat_features`",
        ));
    } else if !features.text_features.is_empty() || !features.embedding_features.is_empty() {
        return Err(Refusal::inexact("text or embedding features", "train on numbers"));
    }
    let (scale, bias) = scale_and_bias.unwrap_or((1.0, Vec::new()));
    let loss = &loss(info);
    let scores = within(bias.len().max(1), limits::LABELS, "classes")?;
    let (output, link) = output(loss, &info["class_params"], scores)?;
    let features = by_place(features.float_features)?;
    let reader = Reader { features: &features, scores };
    // A leaf has an `f64` for each class, so each class gets a tree of its own.
    let sizes = oblivious
        .iter()
        .map(|tree| tree.leaf_values.len())
        .chain(nested.iter().map(|tree| tree.leaves() * scores));
    within(2 * sizes.sum::<usize>(), limits::IMPORT_NODES, "nodes")?;
    let mut trees = Vec::new();
    for tree in oblivious {
        trees.extend(
            (0..scores)
                .map(|score| reader.oblivious(tree, score))
                .collect::<Option<Vec<_>>>()
                .ok_or_else(wrong_tree)?,
        );
    }
    for (tree, score) in nested.iter().flat_map(|tree| (0..scores).map(move |score| (tree, score)))
    {
        trees.push(Vec::new());
        trees
            .last_mut()
            .and_then(|nodes| reader.nested(tree, score, nodes))
            .ok_or_else(wrong_tree)?;
    }
    let sum = Ensemble::sum(
        (0..trees.len()).map(|tree| tree % scores).collect(),
        if bias.is_empty() { vec![0.0] } else { bias },
        link,
    );
    let cut = (scores == 1 && output.classes() > 0).then_some((1, 0.0));
    let given = &info["binclass_probability_threshold"];
    let threshold = given
        .as_f64()
        .or_else(|| given.as_str()?.parse().ok())
        .filter(|&from| cut.is_some() && from != 0.5);
    Ok(Foreign {
        origin: format!("CatBoost, {loss}"),
        width: NumberType::F32,
        inputs: inputs(&features),
        output,
        trees,
        ensemble: Ensemble { divisor_and_factor: Some([1.0, scale]), cut, ..sum },
        threshold: threshold.map(|from| (from as f32).clamp(f32::MIN_POSITIVE, 1.0)),
        notes: threshold
            .map(|from| {
                format!(
                    "it answers the second class from a probability of {from}, as the file says"
                )
            })
            .into_iter()
            .collect(),
        doubts: Vec::new(),
    })
}

/// A sum of models keeps its loss as JSON within a string.
fn loss(info: &Value) -> String {
    let of_sum = info["loss_function"].as_str().and_then(|text| serde_json::from_str(text).ok());
    let loss: Value = of_sum.unwrap_or_else(|| info["params"]["loss_function"].clone());
    loss["type"].as_str().unwrap_or_default().into()
}

/// The features at their places in a row. `drop_unused_features` leaves gaps among them.
fn by_place(listed: Vec<Feature>) -> Read<Vec<Feature>> {
    let mut features = Vec::new();
    for feature in listed {
        let place =
            within(feature.feature_index.unwrap_or(features.len()), limits::COLUMNS, "features")?;
        if place < features.len() {
            return Err(Refusal::damaged("its features are out of order"));
        }
        features.resize(place, Feature::default());
        features.push(feature);
    }
    Ok(features)
}

fn inputs(features: &[Feature]) -> Vec<Input> {
    let has_name = |(place, feature): (usize, &Feature)| {
        !feature.feature_id.is_empty() && feature.feature_id != place.to_string()
    };
    let are_named = features.iter().enumerate().any(has_name);
    let name = |feature: &Feature| {
        Some(feature.feature_id.clone()).filter(|name| are_named && !name.is_empty())
    };
    features.iter().map(|feature| Input { name: name(feature), labels: None }).collect()
}

fn wrong_tree() -> Refusal {
    Refusal::damaged("a tree's tests and values do not match")
}

fn output(loss: &str, classes: &Value, scores: usize) -> Read<(Output, Link)> {
    let amount = Output::Amount(NumberType::F64);
    Ok(match loss {
        "Logloss" | "CrossEntropy" | "Focal" | "MultiClassOneVsAll" => {
            (named(classes, scores.max(2)), Link::Logistic)
        }
        "MultiClass" => (named(classes, scores), Link::Softmax),
        "" => {
            return Err(Refusal::inexact(
                "no loss that says what its scores mean",
                "sum only models of one loss",
            ));
        }
        _ if scores > 1 => return Err(Refusal::several_targets()),
        "Poisson" | "Tweedie" => (amount, Link::Exp),
        "RMSE" | "MAE" | "MAPE" | "Quantile" | "Expectile" | "Huber" | "Lq" | "LogCosh"
        | "QueryRMSE" | "PairLogit" | "PairLogitPairwise" | "YetiRank" | "YetiRankPairwise"
        | "LambdaMart" | "Cox" | "LogLinQuantile" => (amount, Link::Identity),
        _ => return Err(Refusal::objective(loss)),
    })
}

/// The classes that the file names. A score stands for the name that `class_to_label` gives it.
fn named(classes: &Value, count: usize) -> Output {
    let number = |score: usize| {
        classes["class_to_label"][score].as_f64().map_or(score, |label| label as usize)
    };
    let names: Vec<_> = (0..count)
        .map(|score| {
            classes["class_names"].get(number(score)).cloned().unwrap_or(number(score).into())
        })
        .collect();
    let label = |name: &Value| match (name.as_str(), name.is_f64()) {
        (Some(text), _) => text.into(),
        (_, true) => name.as_f64().unwrap_or_default().to_string(),
        _ => name.to_string(),
    };
    Output::Labels(names.iter().map(label).collect())
}

impl Nested {
    fn leaves(&self) -> usize {
        self.left.iter().chain(&self.right).map(|child| child.leaves()).sum::<usize>().max(1)
    }
}

struct Reader<'a> {
    features: &'a [Feature],
    scores: usize,
}

impl Reader<'_> {
    fn split(&self, test: &Test, children: [usize; 2]) -> Option<Node> {
        let feature = test.float_feature_index?;
        let missing = usize::from(self.features.get(feature)?.nan_value_treatment == "AsTrue");
        Some(Node::Split(Split {
            feature,
            question: Question::at_most(test.border.into()),
            missing,
            children,
        }))
    }

    /// The nodes are numbered as in a heap, with the last test at the root.
    fn oblivious(&self, tree: &Oblivious, score: usize) -> Option<Vec<Node>> {
        let tests = tree.splits.as_deref().unwrap_or_default();
        let leaves = (tests.len() <= MOST_LEVELS)
            .then(|| 1 << tests.len())
            .filter(|leaves| leaves * self.scores == tree.leaf_values.len())?;
        let splits = (1..leaves).map(|place: usize| {
            self.split(&tests[tests.len() - 1 - place.ilog2() as usize], [2 * place - 1, 2 * place])
        });
        let leaf = |leaf: usize| {
            Some(Node::Leaf(
                Prediction::Amount(tree.leaf_values[leaf * self.scores + score]),
                tree.leaf_weights.get(leaf).copied().unwrap_or(1.0),
            ))
        };
        splits.chain((0..leaves).map(leaf)).collect()
    }

    /// Adds a subtree, and returns its root. The JSON parser has limited its depth.
    fn nested(&self, tree: &Nested, score: usize, nodes: &mut Vec<Node>) -> Option<usize> {
        let (id, value) = (
            nodes.len(),
            tree.value.as_f64().filter(|_| self.scores == 1).or_else(|| tree.value[score].as_f64()),
        );
        nodes.push(Node::Leaf(Prediction::Amount(value.unwrap_or(f64::NAN)), tree.weight));
        if let (Some(left), Some(right)) = (&tree.left, &tree.right) {
            let children = [self.nested(left, score, nodes)?, self.nested(right, score, nodes)?];
            nodes[id] = self.split(&tree.split, children)?;
        }
        Some(id)
    }
}
