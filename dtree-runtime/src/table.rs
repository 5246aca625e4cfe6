//! The walker of `layout = "table"`.
//!
//! A table is one stream of bits, the lowest of each byte first, in three sections:
//!
//! - **Nodes.** Each has two bits that say which children are leaves, then its test or that test's
//!   index, then its children: a leaf before a node, and otherwise the passing side first. Two
//!   nodes have a link before them, which is the length of the first.
//! - **Tests**, if nodes share them. A test is a feature's slot, a kind, whether a missing value
//!   passes, and an operand: a threshold, or the position of a set.
//! - **Sets.** A mask has a bit for each category. A list has a 1 before each key, and ends with a 0.
//!
//! Every field is as narrow as the model allows, and many have no bits at all.

use crate::bytes::u32_at;

/// In a node: the child for rows that pass is a leaf.
pub const PASS_IS_LEAF: u32 = 1;
/// In a node: the child for rows that fail is a leaf.
pub const FAIL_IS_LEAF: u32 = 2;
/// A kind of test: keys up to the operand pass.
pub const THRESHOLD: u32 = 0;
/// A kind of test: the categories of a mask pass.
pub const MASK: u32 = 1;
/// A kind of test: the keys of a list pass.
pub const LIST: u32 = 2;
/// Any four bytes hold at least so many bits from a position in the first.
pub const WINDOW_BITS: u32 = 25;

/// Packed trees. Generated code makes it a constant, so the widths fold into the walker.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    /// The stream, and four bytes from any position in it.
    pub bytes: &'a [u8],
    /// Bits in a test's index, if nodes share tests.
    pub index_bits: Option<u32>,
    /// Bits in a link.
    pub link_bits: u32,
    /// What a leaf is.
    pub leaf: Leaf,
    /// Bits in a slot.
    pub slot_bits: u32,
    /// Bits in a kind.
    pub kind_bits: u32,
    /// 1, if a missing value passes any test.
    pub missing_bits: u32,
    /// Bits in an operand, and in a list's key.
    pub operand_bits: u32,
    /// An operand stands for the key `base + (operand << shift)`.
    pub base: u64,
    /// See `base`.
    pub shift: u32,
    /// Where the nodes end and the tests start.
    pub tests_at: u32,
    /// Where the sets start.
    pub sets_at: u32,
}

/// What a table's leaves are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf {
    /// A number of so many bits.
    Bits(u32),
    /// So many counts, as [`Table::count`] reads them.
    Counts(u32),
}

impl Leaf {
    /// How many bits or counts it has.
    #[inline(always)]
    pub const fn size(self) -> u32 {
        let (Self::Bits(size) | Self::Counts(size)) = self;
        size
    }
}

/// Where a row stands in a [`Table`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// At the node that starts at this bit.
    Node(u32),
    /// At the leaf that starts at this bit.
    Leaf(u32),
}

/// A node's test, waiting for the key of its feature.
#[derive(Clone, Copy, Debug)]
pub struct Question {
    /// Which feature it asks about.
    pub slot: usize,
    leaves: u32,
    kind: u32,
    missing_passes: bool,
    operand: u64,
    children: u32,
}

#[inline(always)]
const fn low(bits: u32, width: u32) -> u32 {
    bits & ((1 << width) - 1)
}

/// The bits from a position on. A microcontroller has room for one copy of this.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
const fn window(bytes: &[u8], at: u32) -> u32 {
    u32_at(bytes, (at / 8) as usize) >> (at % 8)
}

impl Table<'_> {
    /// No bytes yet, and no field with any bits.
    pub const fn of(leaf: Leaf) -> Self {
        Self {
            bytes: &[],
            index_bits: None,
            link_bits: 0,
            leaf,
            slot_bits: 0,
            kind_bits: 0,
            missing_bits: 0,
            operand_bits: 0,
            base: 0,
            shift: 0,
            tests_at: 0,
            sets_at: 0,
        }
    }

    /// The number in so many bits from a position.
    #[inline(always)]
    pub const fn number(&self, at: u32, width: u32) -> u64 {
        const SECOND: u32 = WINDOW_BITS;
        const THIRD: u32 = 2 * WINDOW_BITS;
        let (rest, last) = (width.saturating_sub(SECOND), width.saturating_sub(THIRD));
        self.part(at, width - rest)
            | self.part(at + SECOND, rest - last) << SECOND
            | self.part(at + THIRD, last) << THIRD
    }

    /// The number in a single tree's leaf.
    #[inline(always)]
    pub const fn answer(&self, leaf: u32) -> usize {
        self.number(leaf, self.leaf.size()) as usize
    }

    #[inline(always)]
    const fn part(&self, at: u32, width: u32) -> u64 {
        if width == 0 { 0 } else { low(window(self.bytes, at), width) as u64 }
    }

    /// Reads a count, and moves past it. The count plus 1 is in Elias's gamma code: as many 0s as
    /// it has bits below its highest, a 1, and those bits.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub const fn count(bytes: &[u8], at: &mut u32) -> u32 {
        let (mut bits, mut mask) = (window(bytes, *at) | 1 << WINDOW_BITS, 0);
        let mut lower = *at + 1;
        *at = lower;
        while bits & 1 == 0 {
            (bits, mask, lower, *at) = (bits >> 1, mask << 1 | 1, lower + 1, *at + 2);
        }
        mask + (window(bytes, lower) & mask)
    }

    /// The bits of one test.
    #[inline(always)]
    pub const fn test_bits(&self) -> u32 {
        self.slot_bits + self.kind_bits + self.missing_bits + self.operand_bits
    }

    /// The test of a node.
    #[inline(always)]
    pub const fn question(&self, node: u32) -> Question {
        let head = window(self.bytes, node);
        let (test, first, known, children) = match self.index_bits {
            None => (node + 2, head >> 2, WINDOW_BITS - 2, node + 2 + self.test_bits()),
            Some(width) => {
                let test = self.tests_at + low(head >> 2, width) * self.test_bits();
                (test, window(self.bytes, test), WINDOW_BITS, node + 2 + width)
            }
        };
        let before = self.test_bits() - self.operand_bits;
        Question {
            slot: low(first, self.slot_bits) as usize,
            leaves: low(head, 2),
            kind: low(first >> self.slot_bits, self.kind_bits),
            missing_passes: low(first >> (self.slot_bits + self.kind_bits), self.missing_bits) == 1,
            operand: match self.test_bits() <= known {
                true => low(first >> before, self.operand_bits) as u64,
                false => self.number(test + before, self.operand_bits),
            },
            children,
        }
    }

    #[inline(always)]
    const fn key(&self, operand: u64) -> u64 {
        self.base.wrapping_add(operand << self.shift)
    }

    #[inline(always)]
    const fn passes(&self, Question { kind, operand, .. }: Question, key: u64) -> bool {
        let mut set = self.sets_at.wrapping_add(operand as u32);
        match kind {
            THRESHOLD => key <= self.key(operand),
            MASK => self.number(set + key as u32, 1) == 1,
            _ => {
                while self.number(set, 1) == 1 {
                    if self.key(self.number(set + 1, self.operand_bits)) == key {
                        return true;
                    }
                    set += 1 + self.operand_bits;
                }
                false
            }
        }
    }

    #[inline(always)]
    const fn after_leaf(&self, mut at: u32) -> u32 {
        match self.leaf {
            Leaf::Bits(width) => at + width,
            Leaf::Counts(mut left) => {
                while left > 0 {
                    Self::count(self.bytes, &mut at);
                    left -= 1;
                }
                at
            }
        }
    }

    /// Where a row goes whose feature has this key, or none if it is missing.
    #[inline(always)]
    pub const fn follow(&self, question: Question, key: Option<u64>) -> Place {
        let Question { leaves, children: mut at, .. } = question;
        let passes = match key {
            Some(key) => self.passes(question, key),
            None => question.missing_passes,
        };
        if leaves == 0 {
            let link = if passes { 0 } else { self.number(at, self.link_bits) as u32 };
            return Place::Node(at + self.link_bits + link);
        }
        if passes != (leaves == FAIL_IS_LEAF) {
            return Place::Leaf(at);
        }
        at = self.after_leaf(at);
        if leaves == PASS_IS_LEAF | FAIL_IS_LEAF { Place::Leaf(at) } else { Place::Node(at) }
    }
}

/// `array[index]`, without the code for a panic that a well-formed table cannot cause.
#[inline(always)]
pub const fn element<T: Copy, const N: usize>(array: &[T; N], index: usize) -> T {
    array[if index < N { index } else { 0 }]
}
