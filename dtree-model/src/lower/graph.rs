//! The decisions that code must make to get a tree's answers: the tree, with equal branches merged.

use std::collections::HashMap;

use crate::schema::{Key, Schema, distinct_keys};
use crate::tree::{NodeId, Split, Test, Tree};

/// Decisions, each after those that it leads to. Some may be unreachable.
pub(crate) struct Graph {
    pub(super) decisions: Vec<Decision>,
    pub(super) root: usize,
}

/// A step towards an answer.
pub(super) struct Decision {
    /// What it does.
    pub action: Action,
    /// The weight of the training rows that came here.
    pub weight: f64,
    /// The answers written below it, repeats included.
    pub leaves: usize,
}

/// What a decision does. It names the next ones by their index.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Action {
    /// Ends with the answer of this number.
    Answer(usize),
    /// Goes `low` for keys up to `key`, and for a missing value if `missing_low`.
    Threshold { feature: usize, key: Key, missing_low: bool, low: usize, high: usize },
    /// Takes the arm that has the value, or else goes `otherwise`.
    Cases { feature: usize, arms: Vec<Arm>, otherwise: usize },
}

/// Some values of a feature, and where they lead.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Arm {
    pub set: Set,
    pub next: usize,
}

/// Some values of a feature.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Set {
    /// Ascending. A numeric feature has none.
    pub categories: Vec<Key>,
    /// Whether a missing value is among them.
    pub missing: bool,
}

impl Action {
    /// The decisions that it can lead to.
    pub(super) fn next(&self) -> Vec<usize> {
        match self {
            Self::Answer(_) => Vec::new(),
            Self::Threshold { low, high, .. } => vec![*low, *high],
            Self::Cases { arms, otherwise, .. } => {
                arms.iter().map(|arm| arm.next).chain([*otherwise]).collect()
            }
        }
    }
}

#[derive(Default)]
struct Builder {
    decisions: Vec<Decision>,
    /// By decision: the first that behaves the same.
    twins: Vec<usize>,
    known: HashMap<Action, usize>,
}

impl Graph {
    /// The graph of `predict`, and the key of each answer that it numbers.
    /// `weights` has the training rows of each node.
    pub(super) fn of_answers<T>(
        tree: &Tree<T>,
        schema: &Schema,
        weights: &[f64],
        answer: impl Fn(NodeId) -> Key,
    ) -> (Self, Vec<Key>) {
        let answers =
            |id: &NodeId| tree[*id].split.as_ref().is_none_or(|split| split.has_fallback(schema));
        let keys = distinct_keys(tree.ids().filter(answers).map(&answer));
        (Self::new(tree, schema, weights, |id| keys.binary_search(&answer(id)).unwrap_or(0)), keys)
    }

    /// The graph that gives `answer` of the node at which a row ends.
    pub(super) fn new<T>(
        tree: &Tree<T>,
        schema: &Schema,
        weights: &[f64],
        answer: impl Fn(NodeId) -> usize,
    ) -> Self {
        let mut builder = Builder::default();
        let mut made = vec![0; tree.nodes.len()];
        for id in tree.ids().rev() {
            let weight = weights[id.0];
            made[id.0] = match &tree[id].split {
                None => builder.add(Action::Answer(answer(id)), weight),
                Some(split) => {
                    let fallback = split
                        .has_fallback(schema)
                        .then(|| builder.add(Action::Answer(answer(id)), 0.0));
                    builder.split(
                        split,
                        schema,
                        &made[split.first_child.0..][..split.branches()],
                        fallback,
                        weight,
                    )
                }
            };
        }
        Self { decisions: builder.decisions, root: made[0] }
    }
}

impl Builder {
    fn add(&mut self, action: Action, weight: f64) -> usize {
        let index = self.decisions.len();
        let mut behaviour = action.clone();
        let mut leaves = 0;
        let mut visit = |next: &mut usize| {
            leaves += self.decisions[*next].leaves;

            *next = self.twins[*next];
        };
        match &mut behaviour {
            Action::Answer(_) => {}
            Action::Threshold { low, high, .. } => [low, high].into_iter().for_each(visit),
            Action::Cases { arms, otherwise, .. } => {
                arms.iter_mut().for_each(|arm| visit(&mut arm.next));
                visit(otherwise);
            }
        }
        self.twins.push(*self.known.entry(behaviour).or_insert(index));
        self.decisions.push(Decision { action, weight, leaves: leaves.max(1) });
        index
    }

    /// Lets a decision stand for its twin too.
    fn merge(&mut self, kept: usize, twin: usize) -> usize {
        self.decisions[kept].weight += self.decisions[twin].weight;
        kept
    }

    fn split(
        &mut self,
        split: &Split,
        schema: &Schema,
        children: &[usize],
        fallback: Option<usize>,
        weight: f64,
    ) -> usize {
        let (feature, field) = (split.feature, &schema.features[split.feature]);
        let can_miss = field.optional || field.is_float();
        let arm = |branch: usize, categories: &[Key]| Arm {
            set: Set {
                categories: categories.to_vec(),
                missing: can_miss && split.missing == branch,
            },
            next: children[branch],
        };
        let mut branches: Vec<_> = match &split.test {
            Test::AtMost(_) if self.twins[children[0]] == self.twins[children[1]] => {
                return self.merge(children[0], children[1]);
            }
            &Test::AtMost(key) => {
                let (missing_low, low, high) =
                    (can_miss && split.missing == 0, children[0], children[1]);
                return self
                    .add(Action::Threshold { feature, key, missing_low, low, high }, weight);
            }
            Test::Among(set) => vec![arm(0, set), arm(1, &[])],
            Test::Each(set) => (0..children.len())
                .map(|branch| arm(branch, set.get(branch..=branch).unwrap_or_default()))
                .collect(),
        };
        let otherwise =
            fallback.or_else(|| branches.pop().map(|last| last.next)).unwrap_or(children[0]);
        let mut arms = Vec::<Arm>::new();
        for branch in branches {
            let twin = self.twins[branch.next];
            if twin == self.twins[otherwise] {
                self.merge(otherwise, branch.next);
            } else if let Some(arm) = arms.iter_mut().find(|arm| self.twins[arm.next] == twin) {
                arm.set.categories.extend(branch.set.categories);
                arm.set.missing |= branch.set.missing;
                self.merge(arm.next, branch.next);
            } else if branch.set.missing || !branch.set.categories.is_empty() {
                arms.push(branch);
            }
        }
        if arms.is_empty() {
            otherwise
        } else {
            self.add(Action::Cases { feature, arms, otherwise }, weight)
        }
    }
}
