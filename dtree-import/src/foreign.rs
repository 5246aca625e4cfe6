//! Another library's model, in terms that all the formats share.

use dtree_model::estimator::Ensemble;
use dtree_model::schema::NumberType;
use dtree_model::text::{printable, quoted};
use dtree_model::tree::Prediction;
use dtree_model::{ErrorKind, limits};

/// Why a file cannot be imported. The text follows the file's name.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub kind: ErrorKind,
    pub text: String,
}

pub(crate) type Read<T> = Result<T, Refusal>;

impl Refusal {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Model, text: text.into() }
    }

    pub(crate) fn damaged(what: impl std::fmt::Display) -> Self {
        Self::new(format!(
            "is damaged or cut short ({:.200}); save it again",
            printable(&what.to_string())
        ))
    }

    pub(crate) fn inexact(what: &str, fix: &str) -> Self {
        Self::new(format!("has {what}, which dtree cannot compile exactly; {fix}"))
    }

    pub(crate) fn objective(name: &str) -> Self {
        Self::inexact(
            &format!("the objective {}", quoted(name)),
            "the manual lists those that it can",
        )
    }

    pub(crate) fn several_targets() -> Self {
        Self::inexact("several targets", "train a model for each")
    }

    pub(crate) fn limit(most: usize, what: &str) -> Self {
        Self { kind: ErrorKind::Limit, text: format!("is over the limit of {most} {what}") }
    }
}

/// Refuses a count that a file states, before anything is made of that size.
pub(crate) fn within(count: usize, most: usize, what: &str) -> Read<usize> {
    if count <= most { Ok(count) } else { Err(Refusal::limit(most, what)) }
}

pub(crate) struct Foreign {
    /// The library and the objective, in words.
    pub origin: String,
    /// What the library rounds a feature to.
    pub width: NumberType,
    pub inputs: Vec<Input>,
    pub output: Output,
    /// Each tree's nodes, its root first.
    pub trees: Vec<Vec<Node>>,
    /// Its classes are in the library's order.
    pub ensemble: Ensemble,
    /// The probability from which the second class is the answer, if the file sets one.
    pub threshold: Option<f32>,
    pub notes: Vec<String>,
    pub doubts: Vec<Doubt>,
}

/// Something that its library meant, and that the file cannot show.
#[derive(Clone, Copy)]
pub(crate) enum Doubt {
    /// Whether a category's codes are its values, or their places in a list that was not saved.
    UnnamedCodes { feature: usize },
    /// Whether a list of names is this feature's or the `rival`'s, and if that is the likelier.
    WhoseNames { feature: usize, rival: usize, is_likely: bool },
    /// Which number stood for a missing value in training.
    WhatIsMissing,
    /// How its scores would become probabilities.
    #[cfg_attr(not(feature = "onnx"), expect(dead_code, reason = "only ONNX has such scores"))]
    RawScores,
}

#[derive(Clone, Default)]
pub(crate) struct Input {
    pub name: Option<String>,
    /// For a category: its labels by code, or none if the file has only the codes.
    pub labels: Option<Vec<String>>,
}

pub(crate) enum Output {
    Amount(NumberType),
    /// So many classes, which the file does not name.
    Numbered(usize),
    /// In the library's order.
    Labels(Vec<String>),
}

impl Output {
    pub(crate) fn classes(&self) -> usize {
        match self {
            Self::Amount(_) => 0,
            Self::Numbered(count) => *count,
            Self::Labels(labels) => labels.len(),
        }
    }
}

pub(crate) enum Node {
    /// With its share of the training rows, in any unit.
    Leaf(Prediction, f64),
    Split(Split),
}

pub(crate) struct Split {
    pub feature: usize,
    pub question: Question,
    /// The side that a missing value takes: 0 or 1.
    pub missing: usize,
    /// By side.
    pub children: [usize; 2],
}

pub(crate) enum Question {
    /// A value takes the side of the first bound that it does not exceed, and side 1 after the last.
    Bounds(Vec<(f64, usize)>),
    /// These values take side 0.
    Among(Vec<f64>),
}

impl Question {
    pub(crate) fn at_most(bound: f64) -> Self {
        Self::Bounds(vec![(bound, 0)])
    }

    pub(crate) fn side_of(&self, value: f64) -> usize {
        match self {
            Self::Bounds(bounds) => {
                bounds.iter().find(|(bound, _)| value <= *bound).map_or(1, |(_, side)| *side)
            }
            Self::Among(values) => usize::from(!values.contains(&value)),
        }
    }
}

impl Foreign {
    /// Checks what later steps rely on, whatever the format.
    pub(crate) fn check(&self) -> Read<()> {
        within(self.inputs.len(), limits::COLUMNS, "features")?;
        within(self.output.classes(), limits::LABELS, "classes")?;
        if self.trees.is_empty() || self.inputs.is_empty() {
            return Err(Refusal::new("has no trees, or no features"));
        }
        let Ensemble { scores, base, link_scale, cut, divisor_and_factor, .. } = &self.ensemble;
        let width = if cut.is_some() { 1 } else { self.output.classes().max(1) };
        if scores.len() != self.trees.len()
            || base.len() != width
            || scores.iter().any(|&score| score >= width)
            || cut.is_some() && self.output.classes() != 2
        {
            return Err(Refusal::damaged("its trees and its classes do not match"));
        }
        if !base.iter().chain(divisor_and_factor.iter().flatten()).all(is_moderate)
            || !is_moderate(link_scale)
            || *link_scale <= 0.0
        {
            return Err(Refusal::damaged("its base score or scale is out of range"));
        }
        self.trees.iter().try_for_each(|nodes| self.check_tree(nodes))
    }

    /// Those of a category's codes that some split lists, unless a split parts the others from a
    /// missing value. It has at least one, since a type needs a label.
    pub(crate) fn codes_that_matter(&self, feature: usize, count: usize) -> Option<Vec<usize>> {
        let mut listed = std::collections::BTreeSet::from([0]);
        for node in self.trees.iter().flatten() {
            match node {
                Node::Split(split) if split.feature == feature => match &split.question {
                    Question::Among(codes) if split.missing == 1 => {
                        listed.extend(codes.iter().map(|&code| code as usize));
                    }
                    _ => return None,
                },
                _ => {}
            }
        }
        Some(listed.into_iter().filter(|&code| code < count).collect())
    }

    /// Walks from the root, since a file may keep nodes that were pruned away.
    fn check_tree(&self, nodes: &[Node]) -> Read<()> {
        #[derive(Clone, Copy, PartialEq)]
        enum Mark {
            New,
            OnPath,
            Done,
        }
        let (mut marks, mut pending) = (vec![Mark::New; nodes.len()], vec![(0, false)]);
        while let Some((id, is_leaving)) = pending.pop() {
            match (nodes.get(id), marks.get(id)) {
                (None, _) => return Err(Refusal::damaged("a tree lacks a node")),
                _ if is_leaving => marks[id] = Mark::Done,
                (_, Some(Mark::OnPath)) => return Err(Refusal::damaged("a tree has a cycle")),
                (Some(Node::Leaf(value, _)), _)
                    if !is_moderate(&value.score(0))
                        || !value.shares().all(|share| is_moderate(&share.1.into())) =>
                {
                    return Err(Refusal::damaged("a leaf's value is out of range"));
                }
                (Some(Node::Split(split)), _) if split.feature >= self.inputs.len() => {
                    return Err(Refusal::damaged("a split has no such feature"));
                }
                (Some(Node::Split(split)), Some(Mark::New)) => {
                    marks[id] = Mark::OnPath;
                    pending.extend([
                        (id, true),
                        (split.children[0], false),
                        (split.children[1], false),
                    ]);
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// No sum of such numbers overflows an `f32`.
fn is_moderate(value: &f64) -> bool {
    value.abs() <= 1e30
}
