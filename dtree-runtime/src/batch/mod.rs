//! The kernels of `predict_batch`.
//!
//! Nested `if`s lose most of their time to wrongly guessed branches. These kernels have no branch
//! that depends on a value. They turn a block of rows into keys, and walk many rows side by side:
//! the top levels in vector registers where the processor has AVX-512, and the rest in `portable`.
//!
//! Every test has one form, `(key - low) & mask > span` in wrapping arithmetic, and picks one of
//! two adjacent nodes. A range can include or leave out the keys of missing values, and a category
//! has a one-bit key for `mask` to test. A leaf leads to itself and keeps its answer in `low`.

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx512;
mod portable;

use core::ops::BitAnd;

/// Whether the processor guesses branches, and pays dearly for a wrong guess.
const SPECULATES: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
/// Rows turned into keys at once.
const BLOCK: usize = 64;
/// The arrays of nodes are padded to a multiple of this, which is two vectors.
pub const CHUNK: usize = 32;

/// A tree as arrays of little-endian keys, with an element for each node, level by level.
#[derive(Debug)]
pub struct Kernel {
    /// What is taken from the row's key.
    pub lows: &'static [u8],
    /// What the result must exceed to go to the second child.
    pub spans: &'static [u8],
    /// The slot of the row's key, and in the upper half the first child.
    pub links: &'static [u8],
    /// Empty if no test needs one.
    pub masks: &'static [u8],
    /// The levels that vectors walk, each as its first and last chunk. They need 32-bit keys.
    pub vector_levels: &'static [(usize, usize)],
    /// The levels that all rows walk after those, before finished ones are dropped.
    pub levels_after_vectors: u32,
    /// After this many levels every row is at its leaf.
    pub depth: u32,
    /// Without vectors: the levels to walk before finished rows are first dropped, or 0 if the
    /// branches of `predict` are faster.
    pub portable_levels: u32,
}

/// `u32` or `u64`.
pub trait Key: Copy + Default + Ord + BitAnd<Output = Self> {
    /// An element of an array of keys.
    fn at(bytes: &[u8], index: usize) -> Option<Self>;
    /// An element of an array of links.
    fn link_at(bytes: &[u8], index: usize) -> Option<(usize, u32)>;
    /// Wrapping subtraction.
    fn less(self, other: Self) -> Self;
    /// The key as an index.
    fn index(self) -> usize;
    /// The keys, if they have 32 bits.
    fn narrow(keys: &[Self]) -> Option<&[u32]>;
}

macro_rules! key {
    ($key:ty, $half:ty, $bit:ident, |$keys:ident| $narrow:expr) => {
        impl Key for $key {
            #[inline(always)]
            fn at(bytes: &[u8], index: usize) -> Option<Self> {
                Some(Self::from_le_bytes(*bytes.as_chunks().0.get(index)?))
            }

            #[inline(always)]
            fn link_at(bytes: &[u8], index: usize) -> Option<(usize, u32)> {
                let [slot, child] = *bytes.as_chunks().0.as_chunks().0.get(index)?;
                Some((<$half>::from_le_bytes(slot) as usize, <$half>::from_le_bytes(child) as u32))
            }

            #[inline(always)]
            fn less(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }

            #[inline(always)]
            fn index(self) -> usize {
                self as usize
            }

            #[inline(always)]
            fn narrow($keys: &[Self]) -> Option<&[u32]> {
                $narrow
            }
        }

        /// A category's key in one word of its bits.
        #[inline(always)]
        pub const fn $bit(category: u32, word: u32) -> $key {
            ((category / <$key>::BITS == word) as $key) << (category % <$key>::BITS)
        }
    };
}
key!(u32, u16, bit32, |keys| Some(keys));
key!(u64, u32, bit64, |_keys| None);

/// Calls `predict` for each row.
#[inline]
pub fn each<F, O>(rows: &[F], answers: &mut [O], predict: impl Fn(&F) -> O) {
    assert!(rows.len() == answers.len(), "predict_batch needs one answer for each row");
    for (row, answer) in rows.iter().zip(answers) {
        *answer = predict(row);
    }
}

/// A generated module's kernel. As a type, it gives each tree its own code with constant bounds.
pub trait Batch<K: Key, const SLOTS: usize> {
    /// The module's `Features`.
    type Row;
    /// What `predict` returns.
    type Output: Copy + 'static;
    /// The tree.
    const KERNEL: Kernel;
    /// The answer of each leaf's number.
    const OUTPUTS: &'static [Self::Output];

    /// The keys that nodes name by their slot.
    fn keys(row: &Self::Row) -> [K; SLOTS];
}

/// Gives `predict`'s answer for each row.
#[inline]
pub fn predict_all<B: Batch<K, SLOTS>, K: Key, const SLOTS: usize>(
    rows: &[B::Row],
    answers: &mut [B::Output],
    predict: impl Fn(&B::Row) -> B::Output,
) {
    let is_worthwhile = SPECULATES && rows.len() >= BLOCK && rows.len() == answers.len();
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    if is_worthwhile
        && !B::KERNEL.vector_levels.is_empty()
        && avx512::predict::<B, K, SLOTS>(rows, answers)
    {
        return;
    }
    if is_worthwhile && B::KERNEL.portable_levels > 0 {
        portable::predict::<B, K, SLOTS>(rows, answers);
    } else {
        each(rows, answers, predict);
    }
}

/// Answers for the rows a block at a time. `walk` finds the leaf of each row of a block.
#[inline(always)]
fn in_blocks<B: Batch<K, SLOTS>, K: Key, const SLOTS: usize>(
    rows: &[B::Row],
    answers: &mut [B::Output],
    walk: impl Fn(&[[K; SLOTS]; BLOCK], &mut [u32; BLOCK]),
) {
    let (mut block, mut places) = ([[K::default(); SLOTS]; BLOCK], [0; BLOCK]);
    for (rows, answers) in rows.chunks(BLOCK).zip(answers.chunks_mut(BLOCK)) {
        for (slots, row) in block.iter_mut().zip(rows) {
            *slots = B::keys(row);
            // Or the compiler would vectorise across rows, with gathers, at twice the time.
            core::hint::black_box(());
        }
        walk(&block, &mut places);
        for (answer, &place) in answers.iter_mut().zip(&places) {
            if let Some(output) = K::at(B::KERNEL.lows, place as usize)
                .and_then(|number| B::OUTPUTS.get(number.index()))
            {
                *answer = *output;
            }
            core::hint::black_box(());
        }
    }
}
