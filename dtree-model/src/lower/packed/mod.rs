//! Packs graphs into the table that `dtree_runtime::table` describes and walks.

pub(super) mod bits;
mod nodes;
mod questions;

use dtree_runtime::table::{FAIL_IS_LEAF, Leaf, PASS_IS_LEAF, Table, WINDOW_BITS};

pub use questions::Run;

use super::graph::Graph;
use crate::schema::Schema;
use bits::{Bits, bits_for, count_bits};
use nodes::{Next, Node, Nodes};
use questions::Questions;

/// A table, and what generated code must know to walk it.
pub struct Packed {
    /// The stream.
    pub bytes: Vec<u8>,
    /// Its widths and positions, without the bytes.
    pub layout: Table<'static>,
    /// The features that its slots stand for.
    pub runs: Vec<Run>,
}

/// What the answers of some graphs are in a table.
pub(super) enum Leaves {
    /// Themselves, in so many bits.
    Numbers(u32),
    /// Indices of lists of so many counts. A list holds the place and value of each that is not 0.
    Counts(u32, Vec<Vec<(u32, u32)>>),
}

impl Leaves {
    pub(super) fn kind(&self) -> Leaf {
        match *self {
            Self::Numbers(width) => Leaf::Bits(width),
            Self::Counts(counts, _) => Leaf::Counts(counts),
        }
    }

    fn bits(&self, answer: usize) -> u64 {
        match self {
            Self::Numbers(width) => u64::from(*width),
            Self::Counts(counts, lists) => lists[answer]
                .iter()
                .fold(u64::from(*counts), |bits, entry| bits + count_bits(entry.1) - 1),
        }
    }

    pub(super) fn write(&self, answer: usize, bits: &mut Bits) {
        match self {
            Self::Numbers(width) => bits.push(answer as u64, *width),
            Self::Counts(counts, lists) => {
                let mut listed = lists[answer].iter().peekable();
                (0..*counts).for_each(|place| {
                    bits.push_count(
                        listed.next_if(|entry| entry.0 == place).map_or(0, |entry| entry.1),
                    )
                });
            }
        }
    }
}

/// A subtree's size, before the width of a link is known.
#[derive(Clone, Copy, Default)]
struct Size {
    other_bits: u64,
    links: u64,
}

impl Size {
    fn with_links_of(self, bits: u32) -> u64 {
        self.other_bits + self.links * u64::from(bits)
    }
}

/// A table whose size is known, but that is not yet written.
pub(super) struct Packer<'a> {
    nodes: Nodes<'a>,
    questions: Questions,
    leaves: &'a Leaves,
    pub layout: Table<'static>,
    /// An ensemble's trees each start with their length.
    is_ensemble: bool,
    /// By node: that of its subtree.
    sizes: Vec<Size>,
    /// The length of the three sections.
    pub bits: u64,
}

impl<'a> Packer<'a> {
    pub(super) fn new(
        graphs: &'a [Graph],
        leaves: &'a Leaves,
        schema: &Schema,
        is_ensemble: bool,
    ) -> Self {
        let (nodes, mut layout) = (Nodes::of(graphs), Table::of(leaves.kind()));
        let questions = Questions::of(&nodes.tests, schema, &mut layout);
        let [count, tests, test_bits] =
            [nodes.all.len() as u64, nodes.tests.len() as u64, layout.test_bits().into()];
        let shared_bits = |width: u32| count * u64::from(width) + tests * test_bits;
        layout.index_bits = Some(bits_for(tests - 1))
            .filter(|&width| width + 2 <= WINDOW_BITS && shared_bits(width) < count * test_bits);
        let (own, mut sizes) = (
            2 + layout.index_bits.map_or(test_bits, u64::from),
            vec![Size::default(); nodes.all.len()],
        );
        for (index, node) in nodes.all.iter().enumerate().rev() {
            let mut size = Size { other_bits: own, links: first_of_two(node).is_some().into() };
            for next in node.next {
                match next {
                    Next::Leaf(answer) => size.other_bits += leaves.bits(answer),
                    Next::Node(child) => {
                        size.other_bits += sizes[child].other_bits;
                        size.links += sizes[child].links;
                    }
                }
            }
            sizes[index] = size;
        }
        let roots = nodes.roots.iter().copied();
        let linked: Vec<_> = nodes
            .all
            .iter()
            .filter_map(first_of_two)
            .chain(roots.clone().filter(|_| is_ensemble))
            .collect();
        let size = |node: usize, link_bits| sizes[node].with_links_of(link_bits);
        while let needed =
            bits_for(linked.iter().map(|&node| size(node, layout.link_bits)).max().unwrap_or(0))
            && needed > layout.link_bits
        {
            layout.link_bits = needed;
        }
        let length = if is_ensemble { layout.link_bits.into() } else { 0 };
        let tests_at: u64 = roots.map(|root| length + size(root, layout.link_bits)).sum();
        let sets_at = tests_at + layout.index_bits.map_or(0, |_| tests * test_bits);
        (layout.tests_at, layout.sets_at) = (tests_at as u32, sets_at as u32);
        Self {
            bits: sets_at + questions.sets.len(),
            nodes,
            questions,
            leaves,
            layout,
            is_ensemble,
            sizes,
        }
    }

    pub(super) fn runs(&self) -> &[Run] {
        &self.questions.runs
    }

    /// The table, with `more` after it.
    pub(super) fn pack(self, more: &Bits) -> Packed {
        let (layout, mut bits) = (self.layout, Bits::default());
        let link = |node: usize, bits: &mut Bits| {
            bits.push(self.sizes[node].with_links_of(layout.link_bits), layout.link_bits)
        };
        for &root in &self.nodes.roots {
            if self.is_ensemble {
                link(root, &mut bits);
            }
            let mut pending = vec![Next::Node(root)];
            while let Some(next) = pending.pop() {
                let node = match next {
                    Next::Node(node) => &self.nodes.all[node],
                    Next::Leaf(answer) => {
                        self.leaves.write(answer, &mut bits);
                        continue;
                    }
                };
                let [pass, fail] = node.next;
                let flag = |next, flag| if matches!(next, Next::Leaf(_)) { flag } else { 0 };
                let leaves = flag(pass, PASS_IS_LEAF) | flag(fail, FAIL_IS_LEAF);
                bits.push(leaves.into(), 2);
                match layout.index_bits {
                    Some(width) => bits.push(node.test as u64, width),
                    None => self.questions.write(node.test, &layout, &mut bits),
                }
                first_of_two(node).into_iter().for_each(|first| link(first, &mut bits));
                pending.extend(if leaves == FAIL_IS_LEAF { [pass, fail] } else { [fail, pass] });
            }
        }
        for test in (0..self.nodes.tests.len()).filter(|_| layout.index_bits.is_some()) {
            self.questions.write(test, &layout, &mut bits);
        }
        bits.append(&self.questions.sets);
        bits.append(more);
        Packed { bytes: bits.into_bytes(), layout, runs: self.questions.runs }
    }
}

/// The child that a link passes over, if both are nodes.
fn first_of_two(node: &Node) -> Option<usize> {
    if let [Next::Node(first), Next::Node(_)] = node.next { Some(first) } else { None }
}
