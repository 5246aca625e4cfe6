//! The kernels of `predict_batch`.
//!
//! Nested `if`s lose most of their time to wrongly guessed branches. These kernels have no branch
//! that depends on a value. They turn a block of rows into keys and walk eight rows side by side.
//! Every few levels they drop the rows that have reached a leaf, so one deep row holds up no other.
//!
//! Every test has one form, `(key - low) & mask > span` in wrapping arithmetic, and picks one of
//! two adjacent nodes. A range can include or leave out the keys of missing values, and a category
//! has a one-bit key for `mask` to test. A leaf leads to itself and keeps its answer in `low`.

use crate::branch::SPECULATES;
use crate::table::answer;

/// Rows walked side by side.
const LANES: usize = 8;
/// Rows turned into keys at once.
const BLOCK: usize = 128;

/// Calls `predict` for each row.
#[inline]
pub fn each<F, O>(rows: &[F], answers: &mut [O], predict: impl Fn(&F) -> O) {
    assert!(rows.len() == answers.len(), "predict_batch needs one answer for each row");
    for (row, answer) in rows.iter().zip(answers) {
        *answer = predict(row);
    }
}

macro_rules! kernel {
    ($(#[$doc:meta])* $name:ident, $bit:ident: $key:ty, $index:ty) => {
        /// A category's key in one word of its bits.
        #[inline(always)]
        pub const fn $bit(category: u32, word: u32) -> $key {
            ((category / <$key>::BITS == word) as $key) << (category % <$key>::BITS)
        }

        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name {
            /// Four keys' width a node: `low`, `span`, `mask`, then a slot and the first child.
            pub nodes: &'static [u8],
            /// Whether any test needs its mask.
            pub masked: bool,
            /// Levels to walk before the first rows are dropped.
            pub first_levels: u32,
            /// Levels to walk between later drops.
            pub later_levels: u32,
        }

        impl $name {
            const KEY: usize = size_of::<$key>();

            #[inline(always)]
            fn node(&self, index: u32) -> Option<([$key; 3], usize, u32)> {
                let (nodes, _) = self.nodes.as_chunks::<{ 4 * Self::KEY }>();
                let node = nodes.get(index as usize)?;
                let (keys, _) = node.as_chunks::<{ Self::KEY }>();
                let (indices, _) = node.as_chunks::<{ Self::KEY / 2 }>();
                let key = |at: usize| <$key>::from_le_bytes(keys[at]);
                let index = |at: usize| <$index>::from_le_bytes(indices[at]);
                Some(([key(0), key(1), key(2)], index(6) as usize, index(7) as u32))
            }

            #[inline(always)]
            fn step<const SLOTS: usize>(&self, index: u32, keys: &[$key; SLOTS]) -> Option<u32> {
                let ([low, span, mask], slot, child) = self.node(index)?;
                let offset = keys.get(slot)?.wrapping_sub(low);
                Some(child + u32::from(if self.masked { offset & mask } else { offset } > span))
            }

            /// Finds the leaf of each of the first `count` rows.
            #[inline(always)]
            fn walk<const SLOTS: usize>(
                &self,
                keys: &[[$key; SLOTS]; BLOCK],
                count: usize,
                places: &mut [u32; BLOCK],
            ) -> Option<()> {
                let mut active = [0u8; BLOCK];
                let mut remaining = 0;
                for group in 0..count.div_ceil(LANES).min(BLOCK / LANES) {
                    let mut at = [0; LANES];
                    for _ in 0..self.first_levels {
                        for lane in 0..LANES {
                            at[lane] = self.step(at[lane], &keys[group * LANES + lane])?;
                        }
                    }
                    for lane in 0..LANES {
                        places[group * LANES + lane] = at[lane];
                        active[remaining % BLOCK] = (group * LANES + lane) as u8;
                        remaining += usize::from(self.node(at[lane])?.2 != at[lane]);
                    }
                }
                while remaining > 0 {
                    let mut kept = 0;
                    for index in 0..remaining {
                        let row = usize::from(active[index % BLOCK]) % BLOCK;
                        let mut at = places[row];
                        for _ in 0..self.later_levels {
                            at = self.step(at, &keys[row])?;
                        }
                        places[row] = at;
                        active[kept % BLOCK] = row as u8;
                        kept += usize::from(self.node(at)?.2 != at);
                    }
                    remaining = kept;
                }
                Some(())
            }

            /// Gives `predict`'s answer for each row. `keys` fills the slots that nodes name, and
            /// `outputs` has the answer of each leaf's number.
            #[inline(always)]
            pub fn predict<F, O: Copy, const SLOTS: usize, const OUTPUTS: usize>(
                &self,
                rows: &[F],
                answers: &mut [O],
                keys: impl Fn(&F) -> [$key; SLOTS],
                outputs: &[O; OUTPUTS],
                predict: impl Fn(&F) -> O,
            ) {
                if !SPECULATES || rows.len() < 4 * LANES || rows.len() != answers.len() {
                    return each(rows, answers, predict);
                }
                let mut block = [[0; SLOTS]; BLOCK];
                let mut places = [0; BLOCK];
                for (rows, answers) in rows.chunks(BLOCK).zip(answers.chunks_mut(BLOCK)) {
                    for (slots, row) in block.iter_mut().zip(rows) {
                        *slots = keys(row);
                    }
                    self.walk(&block, rows.len(), &mut places);
                    for (output, &place) in answers.iter_mut().zip(&places) {
                        *output = answer(outputs, self.node(place).map_or(0, |node| node.0[0] as usize));
                    }
                }
            }
        }
    };
}

kernel! {
    /// A tree of up to 65,536 nodes over 32-bit keys.
    Narrow, bit32: u32, u16
}
kernel! {
    /// A tree over 64-bit keys.
    Wide, bit64: u64, u32
}
