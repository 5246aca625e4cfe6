//! LightGBM's text. It compares in `f64`, sends `x <= t` left, and has its base inside the first leaves.

mod pandas;

use std::collections::{BTreeSet, HashMap};
use std::str::FromStr;

use dtree_model::estimator::{Ensemble, Link};
use dtree_model::limits;
use dtree_model::schema::NumberType;
use dtree_model::tree::Prediction;
use serde_json::Value;

use crate::foreign::{Doubt, Foreign, Input, Node, Output, Question, Read, Refusal, Split, within};
use pandas::{Owners, Seen};

/// LightGBM takes a value this near to zero for zero.
const NEARLY_ZERO: f64 = 1e-35_f32 as f64;

/// The `name=value` lines of the heading, or of one tree.
#[derive(Default)]
struct Block<'a>(HashMap<&'a str, &'a str>);

impl<'a> Block<'a> {
    fn text(&self, name: &str) -> &'a str {
        self.0.get(name).copied().unwrap_or_default()
    }

    fn list<T: FromStr>(&self, name: &str) -> Read<Vec<T>> {
        let items = self.text(name).split_ascii_whitespace().map(|item| item.parse().ok());
        items
            .collect::<Option<_>>()
            .ok_or_else(|| Refusal::damaged(format!("`{name}` holds something other than numbers")))
    }

    fn count(&self, name: &str, most: usize, what: &str) -> Read<usize> {
        within(
            self.text(name)
                .parse()
                .map_err(|_| Refusal::damaged(format!("`{name}` is no count")))?,
            most,
            what,
        )
    }
}

pub(super) fn model(text: &str) -> Read<Foreign> {
    let (mut lines, mut block, mut heading, mut trees) =
        (text.lines(), Block::default(), None, Vec::new());
    loop {
        let line = lines.next().ok_or_else(|| Refusal::damaged("it has no `end of trees`"))?;
        let (name, value) = line.split_once('=').unwrap_or((line, ""));
        // Version 2.0 goes straight on to the importances.
        let is_end = name == "end of trees" || name == "feature importances:";
        if name == "Tree" || is_end {
            match heading {
                None => heading = Some(std::mem::take(&mut block)),
                Some(_) => trees.push(nodes(&std::mem::take(&mut block))?),
            }
        }
        if is_end {
            break;
        }
        block.0.insert(name, value);
    }
    let heading = heading.unwrap_or_default();
    let (output, ensemble) = head(&heading, trees.len())?;
    let objective = heading.text("objective").split(' ').next().filter(|name| !name.is_empty());
    let (inputs, doubts) = inputs(&heading, &lines.collect::<Vec<_>>())?;
    Ok(Foreign {
        origin: format!("LightGBM, {}", objective.unwrap_or("a custom objective")),
        width: NumberType::F64,
        inputs,
        output,
        trees,
        ensemble,
        threshold: None,
        notes: Vec::new(),
        doubts,
    })
}

fn head(heading: &Block, trees: usize) -> Read<(Output, Ensemble)> {
    let scores = heading.count("num_tree_per_iteration", limits::LABELS, "classes")?.max(1);
    let words: Vec<_> = heading.text("objective").split(' ').collect();
    let (amount, classes) = (Output::Amount(NumberType::F64), Output::Numbered(scores.max(2)));
    let (output, link) = match words[0] {
        "binary" | "multiclassova" => (classes, Link::Logistic),
        "multiclass" => (classes, Link::Softmax),
        "" | "custom" if scores > 1 => {
            return Err(Refusal::inexact(
                "a custom objective for several classes",
                "train with `multiclass`",
            ));
        }
        "cross_entropy" | "xentropy" => (amount, Link::Logistic),
        "cross_entropy_lambda" | "xentlambda" => (amount, Link::Softplus),
        "poisson" | "gamma" | "tweedie" => (amount, Link::Exp),
        "" | "custom" | "regression" | "regression_l1" | "huber" | "fair" | "quantile" | "mape"
        | "lambdarank" | "rank_xendcg" => {
            (amount, if words.contains(&"sqrt") { Link::SignedSquare } else { Link::Identity })
        }
        other => return Err(Refusal::objective(other)),
    };
    let sigmoid = words
        .iter()
        .find_map(|word| word.strip_prefix("sigmoid:"))
        .map_or(Ok(1.0), str::parse)
        .map_err(Refusal::damaged)?;
    // A forest's raw score is the sum, and only its link takes the mean.
    let rounds = if heading.0.contains_key("average_output") { (trees / scores).max(1) } else { 1 };
    let sum =
        Ensemble::sum((0..trees).map(|tree| tree % scores).collect(), vec![0.0; scores], link);
    Ok((
        output,
        Ensemble {
            link_scale: sigmoid / rounds as f64,
            cut: (words[0] == "binary").then_some((1, 0.0)),
            ..sum
        },
    ))
}

/// `tail` is the lines after the trees.
fn inputs(heading: &Block, tail: &[&str]) -> Read<(Vec<Input>, Vec<Doubt>)> {
    let count =
        heading.count("max_feature_idx", limits::COLUMNS - 1, "features after the first")? + 1;
    let names: Vec<_> = heading.text("feature_names").split(' ').collect();
    let is_unnamed = names.len() != count
        || names.iter().enumerate().all(|(index, name)| *name == format!("Column_{index}"));
    let mut inputs: Vec<_> = (0..count)
        .map(|index| Input { name: (!is_unnamed).then(|| names[index].into()), labels: None })
        .collect();
    let entry = |start: &str| tail.iter().find_map(|line| line.strip_prefix(start));
    let mut seen: Vec<_> = heading.text("feature_infos").split(' ').map(Seen::parse).collect();
    seen.resize_with(count, || Seen::Nothing);
    let with_codes = (0..count).filter(|&feature| matches!(seen[feature], Seen::Codes(_)));
    let declared = entry("[categorical_feature: ")
        .into_iter()
        .flat_map(|list| list.trim_end_matches(']').split(','))
        .filter_map(|index| index.parse().ok());
    let categorical: BTreeSet<usize> =
        with_codes.chain(declared).filter(|&index| index < count).collect();
    let categorical = Vec::from_iter(categorical);
    // The names of the categories come last, so a file that lacks its end may have lost them.
    let may_lack_names = !categorical.is_empty() && entry("pandas_categorical:").is_none();
    if (entry("parameters:").is_some() || may_lack_names) && entry("end of parameters").is_none() {
        return Err(Refusal::damaged("it has no `end of parameters`"));
    }
    let lists: Option<Vec<Vec<Value>>> =
        serde_json::from_str(entry("pandas_categorical:").unwrap_or("null"))
            .map_err(Refusal::damaged)?;
    let lists = lists.unwrap_or_default();
    let lengths = Vec::from_iter(lists.iter().map(Vec::len));
    let Owners { features: owners, doubts } = pandas::owners(&lengths, &categorical, &seen)?;
    let label = |name: &Value| match name {
        Value::String(text) => text.clone(),
        Value::Bool(truth) => if *truth { "True" } else { "False" }.into(),
        number => number.to_string(),
    };
    for feature in categorical {
        inputs[feature].labels = Some(Vec::new());
    }
    for (feature, list) in owners.into_iter().zip(&lists) {
        inputs[feature].labels = Some(list.iter().map(label).collect());
    }
    Ok((inputs, doubts))
}

fn nodes(tree: &Block) -> Read<Vec<Node>> {
    if tree.text("is_linear") == "1" {
        return Err(Refusal::inexact("linear trees", "train without `linear_tree`"));
    }
    let (features, kinds) =
        (tree.list::<usize>("split_feature")?, tree.list::<u8>("decision_type")?);
    let (lefts, rights) = (tree.list::<i32>("left_child")?, tree.list::<i32>("right_child")?);
    let (thresholds, values, counts) = (
        tree.list::<f64>("threshold")?,
        tree.list::<f64>("leaf_value")?,
        tree.list::<f64>("leaf_count")?,
    );
    let (boundaries, words) =
        (tree.list::<usize>("cat_boundaries")?, tree.list::<u32>("cat_threshold")?);
    // The leaves follow the splits, and a negative child is a leaf's complement.
    let child =
        |child: i32| if child < 0 { features.len() + !child as usize } else { child as usize };
    let mut unread = words.len();
    let split = |id: usize| {
        let (kind, threshold) = (*kinds.get(id)?, *thresholds.get(id)?);
        let (question, missing) = if kind & 1 == 1 {
            let set = words.get(
                *boundaries.get(threshold as usize)?..*boundaries.get(threshold as usize + 1)?,
            )?;
            unread = unread.checked_sub(set.len())?;
            let codes = (0..32 * set.len()).filter(|code| set[code / 32] >> (code % 32) & 1 == 1);
            (Question::Among(codes.map(|code| code as f64).collect()), 1)
        } else {
            numeric(threshold, kind)
        };
        Some(Node::Split(Split {
            feature: features[id],
            question,
            missing,
            children: [child(*lefts.get(id)?), child(*rights.get(id)?)],
        }))
    };
    let leaves = values.iter().enumerate().map(|(id, &value)| {
        Some(Node::Leaf(Prediction::Amount(value), counts.get(id).copied().unwrap_or(1.0)))
    });
    (0..features.len())
        .map(split)
        .chain(leaves)
        .collect::<Option<_>>()
        .ok_or_else(|| Refusal::damaged("a tree's lists do not match"))
}

/// The question, and the side of NaN. Bit 1 of `kind` is set if the default side is the left. Bits 2
/// and 3 say what takes that side: nothing, zero and NaN, or only NaN.
fn numeric(threshold: f64, kind: u8) -> (Question, usize) {
    let (default, compared) = (usize::from(kind & 2 == 0), usize::from(threshold < 0.0));
    let (zero, missing) = match kind >> 2 & 3 {
        0 => (compared, compared),
        1 => (default, default),
        _ => (compared, default),
    };
    let below_zero = (-NEARLY_ZERO).next_down();
    (
        Question::Bounds(vec![
            (threshold.min(below_zero), 0),
            (below_zero, 1),
            (NEARLY_ZERO, zero),
            (threshold, 0),
        ]),
        missing,
    )
}
