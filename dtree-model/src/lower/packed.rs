//! Packs graph into the table that `dtree_runtime::table` describes and walks.

use std::collections::HashMap;

use dtree_runtime::table::{
    FAIL_IS_LEAF, MISSING_PASSES, PASS_IS_LEAF, SELECTOR_FLAGS, SET, THRESHOLD, Table,
};

use super::graph::{Action, Graph};
use crate::schema::{Key, Schema, distinct_keys};

/// A table, and what generated code must know to walk it.
pub struct Packed {
    /// The table's sections.
    pub bytes: Vec<u8>,
    /// Its widths and positions, without the bytes.
    pub layout: Table<'static>,
    /// The features that it asks about, by the numbers it gives them.
    pub features: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Question<'a> {
    feature: usize,
    missing_passes: bool,
    passes: Passes<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Passes<'a> {
    UpTo(Key),
    Among(&'a [Key]),
}

struct Node {
    test: usize,
    /// For rows that pass, and for rows that fail.
    next: [Next; 2],
}

#[derive(Clone, Copy)]
enum Next {
    Leaf(usize),
    Node(usize),
}

fn bits_for(greatest: u64) -> u32 {
    u64::BITS - greatest.leading_zeros()
}

/// The two-way nodes in preorder, and their different tests. Arms become a chain of tests.
fn flatten(graph: &Graph) -> (Vec<Node>, Vec<Question<'_>>) {
    let (mut nodes, mut tests, mut known) = (Vec::<Node>::new(), Vec::new(), HashMap::new());
    let mut pending = vec![((graph.root, 0), None::<(usize, usize)>)];
    while let Some(((decision, arm), parent)) = pending.pop() {
        let mut link =
            |next| parent.into_iter().for_each(|(node, side)| nodes[node].next[side] = next);
        let (question, pass, fail) = match &graph.decisions[decision].action {
            Action::Answer(answer) => {
                link(Next::Leaf(*answer));
                continue;
            }
            &Action::Threshold { feature, key, missing_low, low, high } => (
                Question { feature, missing_passes: missing_low, passes: Passes::UpTo(key) },
                low,
                (high, 0),
            ),
            Action::Cases { feature, arms, otherwise } => {
                let question = Question {
                    feature: *feature,
                    missing_passes: arms[arm].set.missing,
                    passes: Passes::Among(&arms[arm].set.categories),
                };
                (
                    question,
                    arms[arm].next,
                    if arm + 1 < arms.len() { (decision, arm + 1) } else { (*otherwise, 0) },
                )
            }
        };
        let node = nodes.len();
        parent.into_iter().for_each(|(parent, side)| nodes[parent].next[side] = Next::Node(node));
        let test = *known.entry(question).or_insert_with(|| {
            tests.push(question);
            tests.len() - 1
        });
        nodes.push(Node { test, next: [Next::Leaf(0); 2] });
        pending.extend([(fail, Some((node, 1))), ((pass, 0), Some((node, 0)))]);
    }
    (nodes, tests)
}

impl Packed {
    /// The table of some graph, unless that is a single answer and needs none.
    pub(super) fn of(graph: &Graph, schema: &Schema) -> Option<Self> {
        let (nodes, tests) = flatten(graph);
        let mut layout =
            Table { test_bits: bits_for(tests.len().checked_sub(1)? as u64), ..Table::default() };
        let mut bytes = pack_nodes(&nodes, &mut layout);
        let features = distinct_keys(tests.iter().map(|test| test.feature as Key));
        let features: Vec<_> = features.into_iter().map(|feature| feature as usize).collect();
        let thresholds = tests
            .iter()
            .filter_map(|test| if let Passes::UpTo(key) = test.passes { Some(key) } else { None });
        layout.base = thresholds.min().unwrap_or(0);
        let (mut sets, mut places) = (Vec::<u8>::new(), HashMap::new());
        let mut encode = |test: &Question| {
            let (kind, operand) = match test.passes {
                Passes::UpTo(key) => (THRESHOLD, key - layout.base),
                Passes::Among([]) => (0, 0),
                Passes::Among(categories) => {
                    let mut set =
                        vec![
                            0;
                            schema.features[test.feature].ty.categories().unwrap_or(0).div_ceil(8)
                        ];
                    categories
                        .iter()
                        .for_each(|&category| set[category as usize / 8] |= 1 << (category % 8));
                    let place = places.entry(set).or_insert_with_key(|set| {
                        sets.extend(set);
                        sets.len() - set.len()
                    });
                    (SET, *place as u64)
                }
            };
            let feature = features.partition_point(|&feature| feature < test.feature) as u64;
            [
                feature << SELECTOR_FLAGS
                    | kind
                    | if test.missing_passes { MISSING_PASSES } else { 0 },
                operand,
            ]
        };
        let encoded: Vec<_> = tests.iter().map(&mut encode).collect();
        let width = |part: usize| {
            bits_for(encoded.iter().map(|test| test[part]).max().unwrap_or(0)).div_ceil(8) as usize
        };
        (layout.tests_at, layout.selector_bytes, layout.operand_bytes) =
            (bytes.len(), width(0), width(1));
        for [selector, operand] in &encoded {
            bytes.extend(&selector.to_be_bytes()[8 - layout.selector_bytes..]);
            bytes.extend(&operand.to_be_bytes()[8 - layout.operand_bytes..]);
        }
        layout.sets_at = encoded.iter().any(|test| test[0] & THRESHOLD == 0).then_some(bytes.len());
        bytes.extend(sets);
        // The walker reads four bytes wherever a node's field starts.
        bytes.resize(bytes.len().max(layout.tests_at + 4), 0);
        Some(Self { bytes, layout, features })
    }
}

fn pack_nodes(nodes: &[Node], layout: &mut Table) -> Vec<u8> {
    let answers = nodes
        .iter()
        .flat_map(|node| node.next)
        .map(|next| if let Next::Leaf(answer) = next { answer } else { 0 });
    layout.answer_bits = bits_for(answers.max().unwrap_or(0) as u64);
    layout.link_bits = bits_for(nodes.len() as u64 - 1);
    layout.node_bits = layout.test_bits + 2 + layout.link_bits.max(2 * layout.answer_bits);
    let (mut bytes, mut buffer, mut buffered) = (Vec::new(), 0u128, 0);
    for node in nodes {
        let (leaves, link) = match node.next {
            [Next::Leaf(pass), Next::Leaf(fail)] => {
                (PASS_IS_LEAF | FAIL_IS_LEAF, (fail as u128) << layout.answer_bits | pass as u128)
            }
            [Next::Leaf(pass), Next::Node(_)] => (PASS_IS_LEAF, pass as u128),
            [Next::Node(_), Next::Leaf(fail)] => (FAIL_IS_LEAF, fail as u128),
            [Next::Node(_), Next::Node(fail)] => (0, fail as u128),
        };
        buffer |=
            ((link << layout.test_bits | node.test as u128) << 2 | u128::from(leaves)) << buffered;
        buffered += layout.node_bits;
        while buffered >= 8 {
            bytes.push(buffer as u8);
            (buffer, buffered) = (buffer >> 8, buffered - 8);
        }
    }
    bytes.extend((buffered > 0).then_some(buffer as u8));
    bytes
}
