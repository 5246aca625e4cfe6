//! The few parts of ONNX's messages that a tree model needs, and the one operator among them that matters.

use dtree_model::schema::NumberType;
use dtree_model::text::quoted;
use prost::Message;
use prost::bytes::Bytes;

use crate::foreign::{Read, Refusal, within};

/// Of operators, inputs and attributes. They are decoded only once they are counted.
const MOST_PARTS: usize = 64;
const FLOAT: i64 = 1;
const INT32: i64 = 6;
const INT64: i64 = 7;
const STRING: i64 = 8;
const BOOL: i64 = 9;
const DOUBLE: i64 = 11;
const ENSEMBLES: [&str; 3] = ["TreeEnsembleClassifier", "TreeEnsembleRegressor", "TreeEnsemble"];

#[derive(Message)]
struct Model {
    #[prost(string, tag = "2")]
    producer: String,
    #[prost(message, tag = "7")]
    graph: Option<Graph>,
    #[prost(bytes = "bytes", repeated, tag = "8")]
    opsets: Vec<Bytes>,
}

#[derive(Message)]
struct Graph {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    nodes: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "11")]
    inputs: Vec<Bytes>,
}

#[derive(Message)]
struct Node {
    #[prost(string, repeated, tag = "1")]
    inputs: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    outputs: Vec<String>,
    #[prost(string, tag = "4")]
    kind: String,
    #[prost(bytes = "bytes", repeated, tag = "5")]
    attributes: Vec<Bytes>,
}

#[derive(Message)]
pub(super) struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    /// Some writers leave a 0 out.
    #[prost(int64, tag = "3")]
    pub int: i64,
    #[prost(string, tag = "4")]
    pub text: String,
    #[prost(message, tag = "5")]
    tensor: Option<Tensor>,
    #[prost(float, repeated, tag = "7")]
    floats: Vec<f32>,
    #[prost(int64, repeated, tag = "8")]
    pub ints: Vec<i64>,
    #[prost(string, repeated, tag = "9")]
    pub texts: Vec<String>,
}

#[derive(Message)]
struct Tensor {
    #[prost(int64, tag = "2")]
    element: i64,
    #[prost(float, repeated, tag = "4")]
    floats: Vec<f32>,
    #[prost(int32, repeated, tag = "5")]
    ints: Vec<i32>,
    #[prost(bytes = "vec", tag = "9")]
    raw: Vec<u8>,
    #[prost(double, repeated, tag = "10")]
    doubles: Vec<f64>,
}

#[derive(Message)]
struct Value {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, required, tag = "2")]
    ty: Type,
}

#[derive(Message)]
struct Type {
    #[prost(message, required, tag = "1")]
    tensor: TensorType,
}

#[derive(Message)]
struct TensorType {
    #[prost(int64, tag = "1")]
    element: i64,
    #[prost(message, required, tag = "2")]
    shape: Shape,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = "1")]
    sizes: Vec<Size>,
}

#[derive(Message)]
struct Size {
    #[prost(uint64, tag = "1")]
    count: u64,
}

/// The graph's tree ensemble, with what feeds it.
pub(super) struct Operator {
    pub producer: String,
    pub kind: String,
    pub width: NumberType,
    /// The input's columns, or 0 if the graph leaves that open.
    pub features: usize,
    /// Whether the graph casts its labels, 0 and 1, to `false` and `true`.
    pub has_truth_labels: bool,
    attributes: Vec<Attribute>,
    absent: Attribute,
}

fn decoded<T: Message + Default>(parts: &[Bytes]) -> Read<Vec<T>> {
    within(parts.len(), MOST_PARTS, "operators, inputs or attributes in ONNX")?;
    parts.iter().map(|part| T::decode(part.clone()).map_err(Refusal::damaged)).collect()
}

fn cast_to(node: &Node) -> Read<Option<i64>> {
    Ok(decoded::<Attribute>(&node.attributes)?
        .iter()
        .find(|attribute| node.kind == "Cast" && attribute.name == "to")
        .map(|to| to.int))
}

/// The type in which the graph's input reaches the ensemble, and whether a cast on the way changes it
/// otherwise than to `f32`. A graph lists each operator after those that feed it.
fn input_of(ensemble: &Node, input: &Value, others: &[&Node]) -> Read<(i64, bool)> {
    let mut fed = &input.name;
    let mut element = input.ty.tensor.element;
    let mut is_changed = false;
    for node in others {
        if let Some(output) = node.outputs.first()
            && node.inputs.contains(fed)
            && !ensemble.inputs.contains(fed)
        {
            fed = output;
            if let Some(to) = cast_to(node)? {
                is_changed |= to != FLOAT && to != element;
                element = to;
            }
        }
    }
    if !ensemble.inputs.contains(fed) {
        return Err(Refusal::damaged("its input does not reach its trees"));
    }
    Ok((element, is_changed))
}

/// The types that one of the ensemble's outputs is cast to, in order.
fn casts_after(output: Option<&String>, others: &[&Node]) -> Read<Vec<i64>> {
    let mut derived = Vec::from_iter(output);
    let mut casts = Vec::new();
    for node in others {
        if node.inputs.iter().any(|input| derived.contains(&input)) {
            derived.extend(&node.outputs);
            casts.extend(cast_to(node)?);
        }
    }
    Ok(casts)
}

impl Operator {
    pub(super) fn read(bytes: &[u8]) -> Read<Self> {
        let model = Model::decode(bytes).map_err(Refusal::damaged)?;
        let graph = model
            .graph
            .filter(|_| !model.opsets.is_empty())
            .ok_or_else(|| Refusal::damaged("it has no graph, or no operator set"))?;
        let (nodes, inputs) = (decoded::<Node>(&graph.nodes)?, decoded::<Value>(&graph.inputs)?);
        let unfit = |what: &str| {
            Refusal::inexact(
                what,
                "export the trees alone, with one tensor of floats as their input",
            )
        };
        let (ensembles, others): (Vec<_>, Vec<_>) =
            nodes.iter().partition(|node| ENSEMBLES.contains(&node.kind.as_str()));
        if let Some(other) =
            others.iter().find(|node| !["Identity", "Cast", "ZipMap"].contains(&node.kind.as_str()))
        {
            return Err(unfit(&format!("the operator {}", quoted(&other.kind))));
        }
        let ([ensemble], [input]) = (&ensembles[..], &inputs[..]) else {
            return Err(unfit("several inputs, or not just one tree ensemble"));
        };
        let (element, changes_input) = input_of(ensemble, input, &others)?;
        if changes_input {
            return Err(unfit("a `Cast` that changes its input"));
        }
        let mut operator = Self {
            producer: model.producer,
            kind: ensemble.kind.clone(),
            width: if element == DOUBLE { NumberType::F64 } else { NumberType::F32 },
            features: input.ty.tensor.shape.sizes.get(1).map_or(0, |size| size.count as usize),
            has_truth_labels: false,
            attributes: decoded(&ensemble.attributes)?,
            absent: Attribute::default(),
        };

        let (labels, scores) = match ensemble.outputs.as_slice() {
            [labels, scores @ ..] if operator.is_classifier() => (Some(labels), scores.first()),
            outputs => (None, outputs.first()),
        };
        let label_casts = casts_after(labels, &others)?;
        let score_casts = casts_after(scores, &others)?;
        if !label_casts.iter().all(|&to| operator.keeps_labels(to))
            || !score_casts.iter().all(|&to| operator.keeps_scores(to))
        {
            return Err(unfit("a `Cast` that changes its output"));
        }
        operator.has_truth_labels = label_casts.last() == Some(&BOOL);
        Ok(operator)
    }

    pub(super) fn is_classifier(&self) -> bool {
        self.kind == ENSEMBLES[0]
    }

    /// How the names of its leaves' lists start, in the older operators.
    pub(super) fn vote_prefix(&self) -> &'static str {
        if self.is_classifier() { "class" } else { "target" }
    }

    /// Whether a cast to this type leaves each label as it is.
    fn keeps_labels(&self, to: i64) -> bool {
        let labels = &self.get("classlabels_int64s").ints;
        let are_within = |least, most| {
            !labels.is_empty() && labels.iter().all(|label| (least..=most).contains(label))
        };
        match to {
            STRING => true,
            INT64 => are_within(i64::MIN, i64::MAX),
            INT32 | DOUBLE => are_within(i32::MIN.into(), i32::MAX.into()),
            FLOAT => are_within(-(1 << f32::MANTISSA_DIGITS), 1 << f32::MANTISSA_DIGITS),
            BOOL => are_within(0, 1),
            _ => false,
        }
    }

    /// Only `TreeEnsemble` gives scores as wide as its input.
    fn keeps_scores(&self, to: i64) -> bool {
        let are_wide = self.kind == ENSEMBLES[2] && self.width == NumberType::F64;
        to == DOUBLE || to == FLOAT && !are_wide
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.attributes.iter().any(|attribute| attribute.name == name)
    }

    /// An empty one if there is none.
    pub(super) fn get(&self, name: &str) -> &Attribute {
        self.attributes.iter().find(|attribute| attribute.name == name).unwrap_or(&self.absent)
    }

    /// An attribute's numbers, from its list or its tensor, as the operator's width holds them.
    pub(super) fn numbers(&self, name: &str) -> Vec<f64> {
        let own = self.get(name);
        let numbers =
            match own.tensor.as_ref().or(self.get(&format!("{name}_as_tensor")).tensor.as_ref()) {
                Some(tensor) => tensor.numbers(),
                None => own.floats.iter().map(|&value| value.into()).collect(),
            };
        numbers
            .into_iter()
            .map(|value| if self.width == NumberType::F32 { (value as f32).into() } else { value })
            .collect()
    }
}

impl Tensor {
    fn numbers(&self) -> Vec<f64> {
        let raw: Vec<f64> = match self.element {
            FLOAT => self
                .raw
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f32::from_le_bytes(bytes).into())
                .collect(),
            DOUBLE => {
                self.raw.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect()
            }
            _ => self.raw.iter().map(|&byte| byte.into()).collect(),
        };
        let listed = self
            .floats
            .iter()
            .map(|&value| value.into())
            .chain(self.ints.iter().map(|&value| f64::from(value)));
        listed.chain(self.doubles.iter().copied()).chain(raw).collect()
    }
}
