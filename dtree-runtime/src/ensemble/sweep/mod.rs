//! Finds the leaves of small trees by making every test, a vector at a time, without a branch or
//! a gather.
//!
//! A tree's leaves are numbered from the left, and a row starts at 0. The splits come in preorder.
//! Each knows its leftmost leaf, `low`, and its right child's, `middle`. Where the row is at `low`
//! and `byte & mask > threshold`, it moves to `middle`. That is one *step*.
//!
//! A row's *bytes* are windows onto its ranks: 256 ranks in order, or 7 with a bit each. A set of
//! categories takes a step for each window that it has a bit in.

mod scores;
#[cfg_attr(
    not(any(
        all(target_arch = "x86_64", target_feature = "sse2"),
        all(target_arch = "aarch64", target_feature = "neon")
    )),
    path = "absent.rs"
)]
mod vectors;

/// Trees whose steps lie side by side.
pub const LANES: usize = 128;
/// The ranks in a window of bits. Bytes compare as signed, so the eighth bit is of no use.
pub const BITS: usize = 7;
/// The keys in a node of a search tree.
pub const FAN: usize = 8;
/// A leaf's number is a byte.
pub const MOST_LEAVES: usize = 256;

/// One step of each of [`LANES`] trees: the low byte of its window's index, the high byte, its
/// mask, its threshold, `low` and `middle`.
pub type Steps = [[u8; LANES]; 6];

/// Small trees, as arrays of little-endian numbers. They are in the order of their scores.
#[derive(Debug)]
pub struct Sweep<'a> {
    /// Four words for each tested feature: its search tree's first node, its thresholds, the levels
    /// below the top one, and the index of a missing category or else 0.
    pub features: &'a [u8],
    /// Each search tree, level by level, in nodes of [`FAN`] keys. The last level has the
    /// thresholds, and each other the greatest key of each full node below. A level ends with the
    /// first node that has room, which `u64::MAX` pads.
    pub searches: &'a [u8],
    /// Three `u16`s for each window, by slot: the slot, its first rank, and 1 if it holds bits.
    pub windows: &'a [u8],
    /// Four words for each tree: its first [`Steps`], how many it takes, its score, and the first
    /// tree of a later score.
    pub trees: &'a [u8],
    /// The [`Steps`] of each [`LANES`] trees in turn. Zeros pad the shorter trees, and move no row.
    pub steps: &'a [u8],
    /// So many values for each tree, as wide as the sum is, and then [`MOST_LEAVES`] zeros.
    pub values: &'a [u8],
    /// The leaves of the largest tree.
    pub most_leaves: usize,
    /// Whether any step needs its mask.
    pub has_masks: bool,
    /// Whether it beats a walk for one row too.
    pub serves_one_row: bool,
}

impl Sweep<'_> {
    /// How many windows there are.
    #[inline]
    pub fn window_count(&self) -> usize {
        self.windows.len() / 6
    }
}
