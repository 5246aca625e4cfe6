//! From keys to ranks, which are exact for every type and far narrower.
//!
//! A number becomes its rank among its feature's thresholds, from 1. A feature has two slots for
//! that, in which a missing value ranks lowest and highest. A category's slots hold its index, and
//! a missing one follows the last.

use super::LAST_RANK;
use crate::bytes::u32_at;

/// Rows that are ranked at once.
pub const GROUP: usize = 32;

/// One feature of a [`GROUP`] of rows.
#[derive(Clone, Copy, Debug)]
pub struct Cells {
    /// By row.
    pub keys: [u64; GROUP],
    /// By row: whether it has no key.
    pub missing: [bool; GROUP],
}

impl Cells {
    /// Keys of 0.
    pub const ZERO: Self = Self { keys: [0; GROUP], missing: [false; GROUP] };
}

/// The thresholds of the tested features.
#[derive(Debug)]
pub struct Thresholds<'a> {
    /// Three words for each feature: its first threshold, how many it has, and for a category the
    /// index of a missing value, or else 0.
    pub features: &'a [u8],
    /// The keys of each feature's thresholds, ascending, as `u64`s.
    pub keys: &'a [u8],
}

/// A feature's two slots. `missing` is the index of a missing category, or else 0.
#[inline(always)]
pub(super) fn slots(key: Option<u64>, missing: u32, below: impl FnOnce(u64) -> usize) -> [u32; 2] {
    match (key, missing) {
        (Some(key), 0) => [below(key) as u32 + 1; 2],
        (None, 0) => [0, LAST_RANK],
        _ => [key.map_or(missing, |key| key as u32); 2],
    }
}

impl Thresholds<'_> {
    /// Fills the slots of each tested feature from its key.
    #[inline]
    pub fn rank(&self, keys: &[Option<u64>], ranks: &mut [[u32; 2]]) {
        for (feature, (&key, ranks)) in keys.iter().zip(ranks).enumerate() {
            *ranks = self.ranker(feature)(key);
        }
    }

    /// What gives one feature's slots.
    #[inline(always)]
    pub(super) fn ranker(&self, feature: usize) -> impl Fn(Option<u64>) -> [u32; 2] {
        let [first, count, missing] = [0, 4, 8].map(|at| u32_at(self.features, 12 * feature + at));
        let thresholds = self
            .keys
            .as_chunks()
            .0
            .get(first as usize..(first + count) as usize)
            .unwrap_or_default();
        move |key| {
            slots(key, missing, |key| {
                thresholds.partition_point(|&threshold| u64::from_le_bytes(threshold) < key)
            })
        }
    }
}
