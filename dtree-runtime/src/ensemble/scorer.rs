//! Chooses the kernel for a row or for many. Generated code and a loaded model share it.

use super::{Cells, GROUP, Head, Sweep, Trees, descent};
use crate::simd::HAS_VECTORS;

/// Rows that meet each tree together.
pub const BLOCK: usize = 256;
/// Fewer rows than this are faster one at a time.
pub const LEAST_BLOCK: usize = BLOCK / 4;
/// A vector that straddles two lines of the cache takes twice as long to load.
pub const CACHE_LINE: usize = 64;

/// Bytes that start a line of the cache.
#[derive(Debug)]
#[repr(align(64))]
pub struct Aligned<T: ?Sized>(pub T);

/// An ensemble, ready to score rows.
#[derive(Clone, Copy, Debug)]
pub struct Scorer<'a> {
    /// How the values are added.
    pub head: &'a Head<'a>,
    /// The trees.
    pub trees: &'a Trees<'a>,
    /// The same trees, if they are small.
    pub sweep: Option<&'a Sweep<'a>>,
}

/// The scratch space of some blocks of rows.
#[derive(Debug)]
pub struct Room<'a> {
    /// One for each tested feature.
    pub cells: &'a mut [Cells],
    /// For each block: one for each of a sweep's windows, or without a sweep four for each tested
    /// feature; and one more.
    pub columns: &'a mut [[u8; BLOCK]],
    /// By block, by score, and then by row: what the trees add up to.
    pub sums: &'a mut [[f64; BLOCK]],
}

impl Scorer<'_> {
    /// The raw scores of the row whose tested features have these keys. `ranks` is scratch space
    /// with as many elements.
    #[inline]
    pub fn row(&self, keys: &[Option<u64>], ranks: &mut [[u32; 2]], scores: &mut [f64]) {
        self.head.start(scores);
        match self.sweep {
            Some(sweep) if HAS_VECTORS && sweep.serves_one_row => {
                sweep.add_to_row(self.head, keys, ranks, scores)
            }
            _ => {
                self.trees.thresholds.rank(keys, ranks);
                self.trees.add_to_row(self.head, ranks.as_flattened(), scores);
            }
        }
        self.head.finish(scores);
    }

    /// Adds up the trees for so many rows, or for as many as there is room for, and returns how
    /// many that is. `load` fills the cells of the group that starts at a row.
    pub fn blocks(
        &self,
        rows: usize,
        load: &mut dyn FnMut(usize, &mut [Cells]),
        room: &mut Room,
    ) -> usize {
        let (scores, blocks) = (self.head.base.len(), room.sums.len() / self.head.base.len());
        let (rows, stride) = (rows.min(blocks * BLOCK), room.columns.len() / blocks * BLOCK);
        let (columns, sums) =
            (room.columns.as_flattened_mut(), &mut room.sums[..rows.div_ceil(BLOCK) * scores]);
        let start = columns.as_ptr().align_offset(CACHE_LINE) % CACHE_LINE;
        for first in (0..rows).step_by(GROUP) {
            load(first, room.cells);
            let (columns, group) =
                (&mut columns[start + first / BLOCK * stride..], first % BLOCK / GROUP);
            match self.sweep {
                Some(sweep) => sweep.store(room.cells, group, columns),
                None => descent::store(self.trees, room.cells, group, columns),
            }
        }
        for sums in sums.chunks_mut(scores) {
            sums.iter_mut().zip(self.head.starts()).for_each(|(sums, start)| sums.fill(start));
        }
        match self.sweep {
            Some(sweep) => columns[start..]
                .chunks(stride)
                .zip(sums.chunks_mut(scores))
                .for_each(|(columns, sums)| sweep.add_to_block(self.head, columns, sums)),
            None => descent::add(
                self.trees,
                self.head,
                2 * room.cells.len(),
                &columns[start..],
                stride,
                sums,
            ),
        }
        rows
    }

    /// The raw scores of one of those rows.
    #[inline(always)]
    pub fn raw(&self, room: &Room, row: usize, scores: &mut [f64]) {
        let sums = &room.sums[row / BLOCK * scores.len()..];
        scores.iter_mut().zip(sums).for_each(|(score, sums)| *score = sums[row % BLOCK]);
        self.head.finish(scores);
    }
}
