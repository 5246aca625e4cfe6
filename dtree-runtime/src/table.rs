//! The walker of `layout = "table"`.
//!
//! One byte string holds three sections:
//!
//! - **Nodes**, bit-packed, in preorder: a test's index, two bits that say which children are
//!   leaves, and a link. The first child that is a node comes next and needs no link. So the link
//!   is the failing side's node if both children are nodes, and otherwise one or two answers.
//! - **Tests**, shared between nodes: a selector (feature, kind, and whether a missing value
//!   passes) and an operand (a threshold's key less `base`, or the position of a set).
//! - **Sets** of categories, a bit a category.

use crate::bytes::{number_at, u32_at};

/// In a node: the child for rows that pass is a leaf.
pub const PASS_IS_LEAF: u32 = 1;
/// In a node: the child for rows that fail is a leaf.
pub const FAIL_IS_LEAF: u32 = 2;
/// In a selector: a missing value passes.
pub const MISSING_PASSES: u64 = 1;
/// In a selector: keys up to the operand pass.
pub const THRESHOLD: u64 = 2;
/// In a selector: the categories of a set pass. With neither kind, no value passes.
pub const SET: u64 = 4;
/// The feature stands above this many bits of a selector.
pub const SELECTOR_FLAGS: u32 = 3;

/// A packed tree. Generated code makes it a constant, so the widths fold into the walker.
#[derive(Clone, Copy, Debug, Default)]
pub struct Table<'a> {
    /// The three sections.
    pub bytes: &'a [u8],
    /// Bits in a node.
    pub node_bits: u32,
    /// Bits in a test's index.
    pub test_bits: u32,
    /// Bits in a link to a node.
    pub link_bits: u32,
    /// Bits in an answer.
    pub answer_bits: u32,
    /// The byte at which the tests start.
    pub tests_at: usize,
    /// Bytes in a selector.
    pub selector_bytes: usize,
    /// Bytes in an operand.
    pub operand_bytes: usize,
    /// The least threshold.
    pub base: u64,
    /// The byte at which the sets start, if any test is not a threshold.
    pub sets_at: Option<usize>,
}

/// Where a row stands in a [`Table`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// At the node with this index.
    Node(u32),
    /// At a leaf with this answer.
    Leaf(usize),
}

/// A node's test, waiting for the key of its feature.
#[derive(Clone, Copy, Debug)]
pub struct Question {
    node: u32,
    head: u32,
    selector: u64,
    operand: u64,
}

impl Question {
    /// Which of the tested features it asks about.
    #[inline(always)]
    pub const fn feature(&self) -> usize {
        (self.selector >> SELECTOR_FLAGS) as usize
    }
}

/// Fields have at most 25 bits, so that one lies within any four bytes that hold its start.
#[inline]
const fn bits_from(bytes: &[u8], at: u32) -> u32 {
    u32_at(bytes, (at / 8) as usize) >> (at % 8)
}

impl Table<'_> {
    #[inline(always)]
    const fn field(&self, at: u32, width: u32) -> u32 {
        bits_from(self.bytes, at) & ((1 << width) - 1)
    }

    /// The test of a node.
    #[inline(always)]
    pub const fn question(&self, node: u32) -> Question {
        let head = self.field(node.wrapping_mul(self.node_bits), self.test_bits + 2);
        let at = self.tests_at + (head >> 2) as usize * (self.selector_bytes + self.operand_bytes);
        Question {
            node,
            head,
            selector: number_at(self.bytes, at, self.selector_bytes),
            operand: number_at(self.bytes, at + self.selector_bytes, self.operand_bytes),
        }
    }

    /// Where a row goes whose feature has this key, or none if it is missing.
    #[inline(always)]
    pub const fn follow(&self, question: Question, key: Option<u64>) -> Place {
        let Question { node, head, selector, operand } = question;
        let passes = match (key, self.sets_at) {
            (None, _) => selector & MISSING_PASSES != 0,
            (Some(key), Some(sets_at)) if selector & THRESHOLD == 0 => {
                let at = sets_at.wrapping_add(operand.wrapping_add(key / 8) as usize);
                selector & SET != 0 && number_at(self.bytes, at, 1) as u32 >> (key % 8) & 1 != 0
            }
            (Some(key), _) => key <= self.base.wrapping_add(operand),
        };
        let link = node.wrapping_mul(self.node_bits).wrapping_add(self.test_bits + 2);
        let leaves = head & (PASS_IS_LEAF | FAIL_IS_LEAF);
        if leaves & if passes { PASS_IS_LEAF } else { FAIL_IS_LEAF } != 0 {
            let second = !passes && leaves & PASS_IS_LEAF != 0;
            let at = link.wrapping_add(if second { self.answer_bits } else { 0 });
            Place::Leaf(self.field(at, self.answer_bits) as usize)
        } else if passes || leaves != 0 {
            Place::Node(node.wrapping_add(1))
        } else {
            Place::Node(self.field(link, self.link_bits))
        }
    }
}

/// `array[index]`, without the code for a panic that a well-formed table cannot cause.
#[inline(always)]
pub const fn element<T: Copy, const N: usize>(array: &[T; N], index: usize) -> T {
    array[if index < N { index } else { 0 }]
}
