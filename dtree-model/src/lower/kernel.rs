//! Lowers graph to the nodes that `dtree_runtime::batch` describes and walks.

use std::collections::HashMap;

use dtree_runtime::batch::CHUNK;

use super::graph::{Action, Graph};
use crate::schema::{FieldType, Key, Number, Schema};

/// One of the keys that a row is turned into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    /// The feature's index in the schema.
    pub feature: usize,
    /// How its value becomes the key.
    pub encoding: Encoding,
}

/// How a value becomes a kernel's key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Encoding {
    /// A number's own key. NaN's lies outside those of the infinities.
    Key,
    /// The last key for a missing integer, so the greatest value shares the one before.
    KeyOrLast,
    /// One bit for each category.
    Bit {
        /// Which of the key-sized words of those bits this is.
        word: u32,
        /// The bit that stands for a missing value.
        missing: u32,
    },
}

#[derive(Clone, Copy, Default)]
struct Node {
    low: Key,
    span: Key,
    mask: Key,
    slot: Option<Slot>,
    child: usize,
}

pub(super) struct Nodes {
    /// Bits in a key.
    pub bits: u64,
    pub slots: Vec<Slot>,
    pub masked: bool,
    /// Whether some node leads back to an earlier level, so that a row can fall behind.
    pub has_copies: bool,
    pub levels: Vec<Level>,
    nodes: Vec<Node>,
}

/// The nodes that are so many tests from the root.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub first: usize,
    pub last: usize,
    /// The weight of the training rows that end here.
    pub ending: f64,
}

/// A decision, or what is left of it from one of its arms and words.
#[derive(Clone, Copy)]
struct Step {
    decision: usize,
    arm: usize,
    word: usize,
}

impl Nodes {
    /// The narrowest nodes that hold the graph, if any do.
    pub(super) fn of(graph: &Graph, schema: &Schema) -> Option<Self> {
        Self::lower(graph, schema, 32)
            .filter(|lowered| lowered.nodes.len() <= 1 << 16)
            .or_else(|| Self::lower(graph, schema, 64))
    }

    fn lower(graph: &Graph, schema: &Schema, bits: u64) -> Option<Self> {
        let all = Key::MAX >> (64 - bits);
        let mut lowered = Self {
            bits,
            slots: Vec::new(),
            masked: false,
            has_copies: false,
            levels: Vec::new(),
            nodes: vec![Node::default()],
        };
        let start = |decision| Step { decision, arm: 0, word: 0 };
        let mut pending = std::collections::VecDeque::from([(0, start(graph.root), 0)]);
        // A set that spans several words leads to one decision from several nodes, which are copies.
        let (mut placed, mut copies) = (HashMap::new(), Vec::new());
        while let Some((place, step, depth)) = pending.pop_front() {
            lowered.levels.resize(depth + 1, Level { first: place, last: place, ending: 0.0 });
            lowered.levels[depth].last = place;
            let first = *placed.entry((step.decision, step.arm, step.word)).or_insert(place);
            if first != place {
                copies.push((place, first));
                lowered.has_copies = true;
                continue;
            }
            let decision = &graph.decisions[step.decision];
            // The keys of the values that are present, and a test for some of them.
            let present = |feature: usize| match schema.features[feature].ty {
                FieldType::Number(ty) if ty.bytes() as u64 * 8 > bits => None,
                FieldType::Number(ty) if ty.is_float() => {
                    ty.key(Number::F64(f64::NEG_INFINITY)).zip(ty.key(Number::F64(f64::INFINITY)))
                }

                _ => Some((0, all - Key::from(schema.features[feature].optional))),
            };
            let encoding = |feature: usize| match &schema.features[feature] {
                field if field.optional && !field.is_float() => Encoding::KeyOrLast,
                _ => Encoding::Key,
            };
            let within = |feature, (low, high): (Key, Key)| Node {
                low,
                span: high - low,
                mask: all,
                slot: Some(Slot { feature, encoding: encoding(feature) }),
                child: 0,
            };
            let (node, children) = match &decision.action {
                Action::Answer(number) => {
                    lowered.nodes[place] =
                        Node { low: *number as Key, span: all, child: place, ..Node::default() };
                    lowered.levels[depth].ending += decision.weight;
                    continue;
                }
                &Action::Threshold { feature, key, missing_low, low, high } => {
                    let (least, greatest) = present(feature).filter(|range| key < range.1)?;
                    match missing_low {
                        true => (within(feature, (key + 1, greatest)), [start(high), start(low)]),
                        false => (within(feature, (least, key)), [start(low), start(high)]),
                    }
                }
                &Action::Cases { feature, ref arms, otherwise } => {
                    let arm = &arms[step.arm];
                    let rest = if step.arm + 1 < arms.len() {
                        Step { arm: step.arm + 1, word: 0, ..step }
                    } else {
                        start(otherwise)
                    };
                    match schema.features[feature].ty.categories() {
                        None => (within(feature, present(feature)?), [rest, start(arm.next)]),
                        Some(count) => {
                            let values: Vec<_> = arm
                                .set
                                .categories
                                .iter()
                                .copied()
                                .chain(arm.set.missing.then_some(count as Key))
                                .collect();
                            let mut words =
                                values.chunk_by(|a, b| a / bits == b / bits).skip(step.word);
                            let word = words.next()?;
                            let mask =
                                word.iter().fold(0, |mask, value| mask | 1 << (value % bits));
                            let rest =
                                words.next().map_or(rest, |_| Step { word: step.word + 1, ..step });
                            lowered.masked = true;
                            (
                                Node {
                                    mask,
                                    slot: Some(Slot {
                                        feature,
                                        encoding: Encoding::Bit {
                                            word: (word[0] / bits) as u32,
                                            missing: count as u32,
                                        },
                                    }),
                                    ..Node::default()
                                },
                                [rest, start(arm.next)],
                            )
                        }
                    }
                }
            };
            lowered.nodes[place] = Node { child: lowered.nodes.len(), ..node };
            for child in children {
                pending.push_back((lowered.nodes.len(), child, depth + 1));
                lowered.nodes.push(Node::default());
            }
        }
        copies.into_iter().for_each(|(place, first)| lowered.nodes[place] = lowered.nodes[first]);
        lowered.slots = lowered
            .nodes
            .iter()
            .filter_map(|node| node.slot)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect();
        Some(lowered)
    }

    /// The kernel's `lows`, `spans`, `links` and `masks`.
    pub(super) fn arrays(&self) -> [Vec<u8>; 4] {
        let array = |field: &dyn Fn(&Node) -> Key| {
            let (mut bytes, width) = (Vec::new(), self.bits as usize / 8);
            self.nodes
                .iter()
                .for_each(|node| bytes.extend_from_slice(&field(node).to_le_bytes()[..width]));
            bytes.resize(self.nodes.len().next_multiple_of(CHUNK) * width, 0);
            bytes
        };
        let slot = |node: &Node| self.slots.partition_point(|&slot| Some(slot) < node.slot) as Key;
        [
            array(&|node| node.low),
            array(&|node| node.span),
            array(&|node| (node.child as Key) << (self.bits / 2) | slot(node)),
            if self.masked { array(&|node| node.mask) } else { Vec::new() },
        ]
    }
}
