//! Adds up the leaves that a sweep finds.

use core::ops::Add;

use super::{LANES, MOST_LEAVES, Steps, Sweep, vectors};
use crate::bytes::word;
use crate::ensemble::{BLOCK, Cells, Head};

/// Trees that are added in one pass over a block's sums.
const PASS: usize = 4;

/// What scores are added in.
trait Sum: Copy + Add<Output = Self> + Into<f64> {
    type Bytes: Copy;
    fn all(values: &[u8]) -> &[Self::Bytes];
    fn read(bytes: Self::Bytes) -> Self;
    fn of(score: f64) -> Self;
}

macro_rules! sums {
    ($($float:ty),*) => {$(
        impl Sum for $float {
            type Bytes = [u8; size_of::<$float>()];

            #[inline(always)]
            fn all(values: &[u8]) -> &[Self::Bytes] {
                values.as_chunks().0
            }

            #[inline(always)]
            fn read(bytes: Self::Bytes) -> Self {
                Self::from_le_bytes(bytes)
            }

            #[inline(always)]
            fn of(score: f64) -> Self {
                score as Self
            }
        }
    )*};
}
sums!(f32, f64);

/// One entry of [`Sweep::trees`].
struct Tree {
    first_step: usize,
    steps: usize,
    score: usize,
    end_of_score: usize,
}

impl Sweep<'_> {
    #[inline(always)]
    fn tree(&self, index: usize) -> Option<Tree> {
        let words = self.trees.as_chunks::<16>().0.get(index)?;
        Some(Tree {
            first_step: word(words, 0),
            steps: word(words, 1),
            score: word(words, 2),
            end_of_score: word(words, 3),
        })
    }

    #[inline(always)]
    fn all_steps(&self) -> &[Steps] {
        self.steps.as_chunks().0.as_chunks().0
    }

    /// Writes each window's bytes for a group of rows.
    pub(in crate::ensemble) fn store(&self, cells: &[Cells], group: usize, columns: &mut [u8]) {
        vectors::bytes_of_group(self, cells, group, columns.as_chunks_mut().0.as_chunks_mut().0);
    }

    /// Adds every tree to each row's sums.
    pub(in crate::ensemble) fn add_to_block(
        &self,
        head: &Head,
        columns: &[u8],
        sums: &mut [[f64; BLOCK]],
    ) {
        let (mut first, mut leaves) = (0, [[0; BLOCK]; PASS]);
        while let Some(Tree { score, end_of_score, .. }) = self.tree(first) {
            let count = PASS.min(end_of_score - first);
            for (index, leaves) in (first..first + count).zip(&mut leaves) {
                let steps = self
                    .tree(index)
                    .map_or(&[][..], |tree| &self.all_steps()[tree.first_step..][..tree.steps]);
                vectors::across_rows(
                    steps,
                    index % LANES,
                    self.has_masks,
                    columns.as_chunks().0,
                    leaves,
                );
            }
            match head.is_narrow {
                true => self.add_pass::<f32>(first, &leaves[..count], &mut sums[score]),
                false => self.add_pass::<f64>(first, &leaves[..count], &mut sums[score]),
            }
            first += count;
        }
    }

    /// Adds the trees from `first` on, whose leaves these are.
    fn add_pass<S: Sum>(&self, first: usize, leaves: &[[u8; BLOCK]], sums: &mut [f64; BLOCK]) {
        match leaves.first_chunk::<PASS>() {
            Some(leaves) => self.add::<S, PASS>(first, leaves, sums),
            None => (first..)
                .zip(leaves.as_chunks().0)
                .for_each(|(tree, leaves)| self.add::<S, 1>(tree, leaves, sums)),
        }
    }

    #[inline(always)]
    fn add<S: Sum, const N: usize>(
        &self,
        first: usize,
        leaves: &[[u8; BLOCK]; N],
        sums: &mut [f64; BLOCK],
    ) {
        // Any byte is an index into these.
        let values: [&[S::Bytes; MOST_LEAVES]; N] = core::array::from_fn(|tree| {
            S::all(self.values)[(first + tree) * self.most_leaves..]
                .first_chunk()
                .expect("zeros pad the values")
        });
        for (row, sum) in sums.iter_mut().enumerate() {
            let value = |tree: usize| S::read(values[tree][usize::from(leaves[tree][row])]);
            *sum = (0..N).fold(S::of(*sum), |sum, tree| sum + value(tree)).into();
        }
    }

    /// Adds every tree to one row's scores.
    pub(in crate::ensemble) fn add_to_row(
        &self,
        head: &Head,
        keys: &[Option<u64>],
        ranks: &mut [[u32; 2]],
        scores: &mut [f64],
    ) {
        let (mut bytes, mut leaves, mut first) = ([0; 256], [0; LANES], 0);
        vectors::bytes_of_row(self, keys, ranks, &mut bytes);
        while let Some(Tree { first_step, score, end_of_score, .. }) = self.tree(first) {
            let (lane, count) = (first % LANES, (end_of_score - first).min(LANES - first % LANES));
            if lane == 0 {
                let end =
                    self.tree(first + LANES).map_or(self.all_steps().len(), |next| next.first_step);
                vectors::across_trees(
                    &self.all_steps()[first_step..end],
                    self.has_masks,
                    &bytes,
                    self.window_count(),
                    &mut leaves,
                );
            }
            match head.is_narrow {
                true => self.add_run::<f32>(first, &leaves[lane..lane + count], &mut scores[score]),
                false => {
                    self.add_run::<f64>(first, &leaves[lane..lane + count], &mut scores[score])
                }
            }
            first += count;
        }
    }

    /// Adds one row's leaves of the trees from `first` on.
    #[inline(always)]
    fn add_run<S: Sum>(&self, first: usize, leaves: &[u8], score: &mut f64) {
        let (values, mut at, mut sum) =
            (S::all(self.values), first * self.most_leaves, S::of(*score));
        for &leaf in leaves {
            (sum, at) = (sum + S::read(values[at + usize::from(leaf)]), at + self.most_leaves);
        }
        *score = sum.into();
    }
}
