//! The kernels of `predict_batch`.
//!
//! Nested `if`s lose most of their time to mispredicted branches. These kernels have no branch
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

/// Whether the processor predicts branches, and pays dearly for a miss.
pub(crate) const SPECULATES: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
/// Rows turned into keys at once.
pub const BLOCK: usize = 64;
/// Rows in a vector.
pub const LANES: usize = 16;
/// The arrays of nodes are padded to a multiple of this, which is two vectors.
pub const CHUNK: usize = 32;

/// A tree as arrays of little-endian keys, with an element for each node, level by level.
#[derive(Debug)]
pub struct Kernel<'a> {
    /// What is taken from the row's key.
    pub lows: &'a [u8],
    /// What the result must exceed to go to the second child.
    pub spans: &'a [u8],
    /// The slot of the row's key, and in the upper half the first child.
    pub links: &'a [u8],
    /// Empty if no test needs one.
    pub masks: &'a [u8],
    /// The levels that vectors walk, each as its first and last chunk. They need 32-bit keys.
    pub vector_levels: &'a [(usize, usize)],
    /// The levels that all rows walk after those, before finished ones are dropped.
    pub levels_after_vectors: u32,
    /// After this many levels every row is at its leaf.
    pub depth: u32,
    /// Without vectors: the levels to walk before finished rows are first dropped, or 0 if the
    /// branches of `predict` are faster.
    pub portable_levels: u32,
}

/// What holds a key: `u32` or `u64`.
pub trait Word: Copy + Default + Ord + BitAnd<Output = Self> {
    /// An element of an array of keys.
    fn at(bytes: &[u8], index: usize) -> Option<Self>;
    /// An element of an array of links.
    fn link_at(bytes: &[u8], index: usize) -> Option<(usize, u32)>;
    /// The lower bits of a key.
    fn truncate(key: u64) -> Self;
    /// Only this bit.
    fn bit(place: u32) -> Self;
    /// Wrapping subtraction.
    fn less(self, other: Self) -> Self;
    /// The key as an index.
    fn index(self) -> usize;
    /// The keys, if they have 32 bits.
    fn narrow(keys: &[Self]) -> Option<&[u32]>;
}

macro_rules! key {
    ($key:ty, $half:ty, $bit:ident, |$keys:ident| $narrow:expr) => {
        impl Word for $key {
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
            fn truncate(key: u64) -> Self {
                key as Self
            }

            #[inline(always)]
            fn bit(place: u32) -> Self {
                1 << place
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
    assert!(rows.len() == answers.len(), "a batch needs one answer for each row");
    for (row, answer) in rows.iter().zip(answers) {
        *answer = predict(row);
    }
}

/// A generated module's kernel. As a type, it gives each tree its own code with constant bounds.
pub trait Batch<W: Word, const SLOTS: usize> {
    /// The module's `Features`.
    type Row;
    /// What `predict` returns.
    type Output: Copy + 'static;
    /// The tree.
    const KERNEL: Kernel<'static>;
    /// The answer of each leaf's number.
    const OUTPUTS: &'static [Self::Output];

    /// The keys that nodes name by their slot.
    fn keys(row: &Self::Row) -> [W; SLOTS];
}

/// Gives `predict`'s answer for each row.
#[inline]
pub fn predict_all<B: Batch<W, SLOTS>, W: Word, const SLOTS: usize>(
    rows: &[B::Row],
    answers: &mut [B::Output],
    predict: impl Fn(&B::Row) -> B::Output,
) {
    let is_worthwhile = rows.len() >= BLOCK && rows.len() == answers.len();
    if !is_worthwhile || !run::<W, SLOTS>(&mut RowJob::<B, W, SLOTS> { rows, answers }) {
        each(rows, answers, predict);
    }
}

/// Rows to walk, a block at a time.
pub trait Job<'a, W: Word, const SLOTS: usize> {
    /// Whether a block holds, for each [`LANES`] rows, one slot after another. If not, it holds
    /// one row after another.
    const BY_COLUMN: bool;

    /// The tree.
    fn kernel(&self) -> &'a Kernel<'a>;
    /// How many rows there are, and how many of the slots are used.
    fn size(&self) -> (usize, usize);
    /// Writes the keys of the rows from `first` on.
    fn load(&self, first: usize, block: &mut [[W; SLOTS]; BLOCK]);
    /// Takes the leaves at which those rows ended.
    fn store(&mut self, first: usize, places: &[u32; BLOCK]);
}

/// Does the job, unless its kernel would not pay on this processor.
#[inline]
pub fn run<'a, W: Word, const SLOTS: usize>(job: &mut impl Job<'a, W, SLOTS>) -> bool {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    if !job.kernel().vector_levels.is_empty() && avx512::run(job) {
        return true;
    }
    let pays = SPECULATES && job.kernel().portable_levels > 0;
    if pays {
        portable::run(job);
    }
    pays
}

struct RowJob<'a, B: Batch<W, SLOTS>, W: Word, const SLOTS: usize> {
    rows: &'a [B::Row],
    answers: &'a mut [B::Output],
}

impl<B: Batch<W, SLOTS>, W: Word, const SLOTS: usize> Job<'static, W, SLOTS>
    for RowJob<'_, B, W, SLOTS>
{
    const BY_COLUMN: bool = false;

    #[inline(always)]
    fn kernel(&self) -> &'static Kernel<'static> {
        const { &B::KERNEL }
    }

    #[inline(always)]
    fn size(&self) -> (usize, usize) {
        (self.rows.len(), SLOTS)
    }

    #[inline(always)]
    fn load(&self, first: usize, block: &mut [[W; SLOTS]; BLOCK]) {
        for (slots, row) in block.iter_mut().zip(self.rows.get(first..).unwrap_or_default()) {
            *slots = B::keys(row);
            // Or the compiler would vectorise across rows, with gathers, at twice the time.
            core::hint::black_box(());
        }
    }

    #[inline(always)]
    fn store(&mut self, first: usize, places: &[u32; BLOCK]) {
        for (answer, &place) in
            self.answers.get_mut(first..).unwrap_or_default().iter_mut().zip(places)
        {
            let number = W::at(B::KERNEL.lows, place as usize);
            if let Some(output) = number.and_then(|number| B::OUTPUTS.get(number.index())) {
                *answer = *output;
            }
            core::hint::black_box(());
        }
    }
}

/// Runs a job a block at a time. `walk` finds the leaf of each row of a block.
#[inline(always)]
fn in_blocks<'a, W: Word, const SLOTS: usize>(
    job: &mut impl Job<'a, W, SLOTS>,
    walk: impl Fn(&[[W; SLOTS]; BLOCK], &mut [u32; BLOCK]),
) {
    let (mut block, mut places) = ([[W::default(); SLOTS]; BLOCK], [0; BLOCK]);
    for index in 0..job.size().0.div_ceil(BLOCK) {
        job.load(index * BLOCK, &mut block);
        walk(&block, &mut places);
        job.store(index * BLOCK, &places);
    }
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use super::*;

    /// `key > 9`, in a root and two leaves.
    struct Stump<const IN_VECTORS: bool>;

    const fn nodes(words: [u32; 3]) -> [u8; 4 * CHUNK] {
        let (mut bytes, mut at) = ([0; 4 * CHUNK], 0);
        while at < 12 {
            bytes[at] = words[at / 4].to_le_bytes()[at % 4];
            at += 1;
        }
        bytes
    }

    impl<const IN_VECTORS: bool> Batch<u32, 1> for Stump<IN_VECTORS> {
        type Row = u32;
        type Output = bool;
        const OUTPUTS: &'static [bool] = &[false, true];
        const KERNEL: Kernel<'static> = Kernel {
            lows: &nodes([0, 0, 1]),
            spans: &nodes([9, u32::MAX, u32::MAX]),
            links: &nodes([1 << 16, 1 << 16, 2 << 16]),
            masks: &[],
            vector_levels: if IN_VECTORS { &[(0, 0)] } else { &[] },
            levels_after_vectors: 0,
            depth: 1,
            portable_levels: 1,
        };

        fn keys(row: &u32) -> [u32; 1] {
            [*row]
        }
    }

    #[test]
    fn a_full_block_is_answered_by_a_kernel() {
        let rows = core::array::from_fn::<_, 70, _>(|row| row as u32);
        let [mut portable, mut vectors] = [[false; 70]; 2];
        predict_all::<Stump<false>, u32, 1>(&rows, &mut portable, |_| unreachable!());
        predict_all::<Stump<true>, u32, 1>(&rows, &mut vectors, |_| unreachable!());
        assert_eq!([portable, vectors], [rows.map(|row| row > 9); 2]);
    }
}
