//! Lowers logic to the nodes that `dtree_runtime::batch` describes and walks.

use std::collections::HashMap;

use dtree_learn::pack::{Form, Logic};
use dtree_learn::schema::{FieldType, Key, Number, Schema};

/// One of the keys that a row is turned into.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Slot {
    pub feature: usize,
    /// For a category, which key's width of its values has a bit here.
    pub word: u64,
}

#[derive(Clone, Copy, Default)]
struct Node {
    low: Key,
    span: Key,
    mask: Key,
    slot: Option<Slot>,
    child: usize,
}

pub(super) struct Lanes {
    /// Bits in a key.
    pub bits: u64,
    pub slots: Vec<Slot>,
    pub masked: bool,
    /// By the levels that they take: the weight of the training rows.
    pub depths: Vec<f64>,
    nodes: Vec<Node>,
}

/// A decision, or what is left of it from one of its arms and words.
#[derive(Clone, Copy)]
struct Step {
    decision: usize,
    arm: usize,
    word: usize,
}

impl Lanes {
    /// The narrowest nodes that hold the logic, if any do.
    pub(super) fn of(logic: &Logic, schema: &Schema) -> Option<Self> {
        Self::lower(logic, schema, 32)
            .filter(|lanes| lanes.nodes.len() <= 1 << 16)
            .or_else(|| Self::lower(logic, schema, 64))
    }

    fn lower(logic: &Logic, schema: &Schema, bits: u64) -> Option<Self> {
        let all = Key::MAX >> (64 - bits);
        let mut lanes = Self {
            bits,
            slots: Vec::new(),
            masked: false,
            depths: Vec::new(),
            nodes: vec![Node::default()],
        };
        let start = |decision| Step { decision, arm: 0, word: 0 };
        let mut pending = std::collections::VecDeque::from([(0, start(logic.root), 0)]);
        // A set that spans several words leads to one decision from several nodes, which are copies.
        let (mut placed, mut copies) = (HashMap::new(), Vec::new());
        while let Some((place, step, depth)) = pending.pop_front() {
            let first = *placed.entry((step.decision, step.arm, step.word)).or_insert(place);
            if first != place {
                copies.push((place, first));
                continue;
            }
            let decision = &logic.decisions[step.decision];
            // The keys of the values that are present, and a test for some of them.
            let present = |feature: usize| match schema.features[feature].ty {
                FieldType::Number(ty) if ty.bytes() as u64 * 8 > bits => None,
                FieldType::Number(ty) if ty.is_float() => {
                    ty.key(Number::F64(f64::NEG_INFINITY)).zip(ty.key(Number::F64(f64::INFINITY)))
                }
                // The last key stands for `None`, so the greatest value shares the one before.
                _ => Some((0, all - Key::from(schema.features[feature].optional))),
            };
            let within = |feature, (low, high): (Key, Key)| Node {
                low,
                span: high - low,
                mask: all,
                slot: Some(Slot { feature, word: 0 }),
                child: 0,
            };
            let (node, children) = match &decision.form {
                Form::Answer(number) => {
                    lanes.nodes[place] =
                        Node { low: *number as Key, span: all, child: place, ..Node::default() };
                    lanes.depths.resize(lanes.depths.len().max(depth + 1), 0.0);
                    lanes.depths[depth] += decision.weight;
                    continue;
                }
                &Form::Threshold { feature, key, missing_low, low, high } => {
                    let (least, greatest) = present(feature).filter(|range| key < range.1)?;
                    match missing_low {
                        true => (within(feature, (key + 1, greatest)), [start(high), start(low)]),
                        false => (within(feature, (least, key)), [start(low), start(high)]),
                    }
                }
                &Form::Cases { feature, ref arms, otherwise } => {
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
                                .categories
                                .iter()
                                .copied()
                                .chain(arm.missing.then_some(count as Key))
                                .collect();
                            let mut words =
                                values.chunk_by(|a, b| a / bits == b / bits).skip(step.word);
                            let word = words.next()?;
                            let mask =
                                word.iter().fold(0, |mask, value| mask | 1 << (value % bits));
                            let rest =
                                words.next().map_or(rest, |_| Step { word: step.word + 1, ..step });
                            lanes.masked = true;
                            (
                                Node {
                                    mask,
                                    slot: Some(Slot { feature, word: word[0] / bits }),
                                    ..Node::default()
                                },
                                [rest, start(arm.next)],
                            )
                        }
                    }
                }
            };
            lanes.nodes[place] = Node { child: lanes.nodes.len(), ..node };
            for child in children {
                pending.push_back((lanes.nodes.len(), child, depth + 1));
                lanes.nodes.push(Node::default());
            }
        }
        copies.into_iter().for_each(|(place, first)| lanes.nodes[place] = lanes.nodes[first]);
        lanes.slots = lanes
            .nodes
            .iter()
            .filter_map(|node| node.slot)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect();
        Some(lanes)
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        let (mut bytes, key) = (Vec::new(), self.bits as usize / 8);
        for node in &self.nodes {
            let slot = self.slots.partition_point(|&slot| Some(slot) < node.slot);
            for (field, width) in [
                (node.low, key),
                (node.span, key),
                (node.mask, key),
                (slot as Key, key / 2),
                (node.child as Key, key / 2),
            ] {
                bytes.extend_from_slice(&field.to_le_bytes()[..width]);
            }
        }
        bytes
    }
}
