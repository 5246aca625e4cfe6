//! From keys to the bytes that steps test.

use core::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u64x8};

use crate::bytes::word;
use crate::ensemble::ranks::slots;
use crate::ensemble::sweep::{BITS, FAN, Sweep};
use crate::ensemble::{BLOCK, Cells, GROUP};
use crate::simd::level;

type Node = [[u8; 8]; FAN];

/// One entry of [`Sweep::features`].
struct Feature<'a> {
    /// Its search tree, from the top level on.
    nodes: &'a [Node],
    thresholds: usize,
    lower_levels: usize,
    missing: u32,
}

impl Feature<'_> {
    /// The keys in the level that has so many below it.
    #[inline(always)]
    fn keys(&self, levels_below: usize) -> usize {
        self.thresholds >> (FAN.ilog2() as usize * levels_below)
    }
}

impl Sweep<'_> {
    #[inline(always)]
    fn feature(&self, words: &[u8; 16]) -> Feature<'_> {
        let nodes = &self.searches.as_chunks().0.as_chunks().0[word(words, 0)..];
        Feature {
            nodes,
            thresholds: word(words, 1),
            lower_levels: word(words, 2),
            missing: word(words, 3) as u32,
        }
    }

    /// Each window's slot, its first rank, and whether it holds bits.
    #[inline(always)]
    fn each_window(&self) -> impl Iterator<Item = (usize, u16, bool)> {
        self.windows.as_chunks().0.as_chunks().0.iter().map(|&[slot, first, is_bits]| {
            (u16::from_le_bytes(slot).into(), u16::from_le_bytes(first), is_bits != [0; 2])
        })
    }
}

/// How many of a node's keys are below this one.
#[inline(always)]
fn below<S: Simd>(simd: S, node: &Node, key: u64) -> usize {
    let keys = u64x8::from_fn(
        simd,
        #[inline(always)]
        |place| u64::from_le_bytes(node[place]),
    );
    keys.simd_lt(key).to_bitmask().count_ones() as usize
}

/// A window's byte for the rank in its slot.
#[inline(always)]
fn byte(rank: u16, first: u16, is_bits: bool) -> u8 {
    match is_bits {
        true => (1u32 << rank.wrapping_sub(first).min(BITS as u16)) as u8 & 0x7f,
        false => rank.saturating_sub(first).min(0xff) as u8 ^ 0x80,
    }
}

/// Writes each window's bytes for a group of rows.
pub(in crate::ensemble) fn bytes_of_group(
    sweep: &Sweep,
    cells: &[Cells],
    group: usize,
    columns: &mut [[[u8; GROUP]; BLOCK / GROUP]],
) {
    /// The thresholds below each key. The top level is the same for all, so there the rows are the lanes.
    #[inline(always)]
    fn search<S: Simd>(simd: S, feature: &Feature, keys: &[u64; GROUP]) -> [u64; GROUP] {
        let (mut places, mut first) = ([0; GROUP], 0);
        for (places, keys) in
            places.as_chunks_mut::<16>().0.iter_mut().zip(keys.as_chunks::<16>().0)
        {
            let keys = [u64x8::from_slice(simd, &keys[..8]), u64x8::from_slice(simd, &keys[8..])];
            let mut counts = [u64x8::splat(simd, 0); 2];
            for &threshold in &feature.nodes.as_flattened()[..feature.keys(feature.lower_levels)] {
                for (count, keys) in counts.iter_mut().zip(keys) {
                    *count = keys.simd_gt(u64::from_le_bytes(threshold)).select(*count + 1, *count);
                }
            }
            counts[0].store_slice(&mut places[..8]);
            counts[1].store_slice(&mut places[8..]);
        }
        for level in (0..feature.lower_levels).rev() {
            first += feature.keys(level + 2) + 1;
            for (place, &key) in places.iter_mut().zip(keys) {
                *place = FAN as u64 * *place
                    + below(simd, &feature.nodes[first + *place as usize], key) as u64;
            }
        }
        places
    }
    #[inline(always)]
    fn write<S: Simd>(
        simd: S,
        sweep: &Sweep,
        cells: &[Cells],
        group: usize,
        columns: &mut [[[u8; GROUP]; BLOCK / GROUP]],
    ) {
        let mut windows = sweep.each_window().zip(columns).peekable();
        for (index, (words, cells)) in sweep.features.as_chunks().0.iter().zip(cells).enumerate() {
            let (feature, mut ranks) = (sweep.feature(words), [0; GROUP]);
            let (values, least) = if feature.missing == 0 {
                (search(simd, &feature, &cells.keys), 1)
            } else {
                (cells.keys, 0)
            };
            for row in 0..GROUP {
                ranks[row] = values[row] as u16 + least;
            }
            while let Some(((slot, first, is_bits), column)) =
                windows.next_if(|(window, _)| window.0 / 2 == index)
            {
                let (absent, mut bytes) =
                    (slots(None, feature.missing, |_| 0)[slot % 2] as u16, [0; GROUP]);
                for row in 0..GROUP {
                    bytes[row] = byte(
                        select_unpredictable(cells.missing[row], absent, ranks[row]),
                        first,
                        is_bits,
                    );
                }
                column[group] = bytes;
            }
        }
    }
    dispatch!(level(), simd => write(simd, sweep, cells, group, columns));
}

/// Writes each window's byte for one row. `ranks` is scratch space.
pub(in crate::ensemble) fn bytes_of_row(
    sweep: &Sweep,
    keys: &[Option<u64>],
    ranks: &mut [[u32; 2]],
    bytes: &mut [u8; 256],
) {
    #[inline(always)]
    fn search<S: Simd>(simd: S, feature: &Feature, key: u64) -> usize {
        let (mut place, mut first) = (0, feature.keys(feature.lower_levels + 1) + 1);
        for node in &feature.nodes[..first] {
            place += below(simd, node, key);
        }
        for level in (0..feature.lower_levels).rev() {
            (place, first) = (
                FAN * place + below(simd, &feature.nodes[first + place], key),
                first + feature.keys(level + 1) + 1,
            );
        }
        place
    }
    // Nothing that waits for a search comes between two, so they overlap.
    dispatch!(level(), simd => for ((words, &key), ranks) in sweep.features.as_chunks().0.iter().zip(keys).zip(&mut *ranks) {
        let feature = sweep.feature(words);
        *ranks = slots(key, feature.missing, #[inline(always)] |key| search(simd, &feature, key));
    });
    for (to, (slot, first, is_bits)) in bytes.iter_mut().zip(sweep.each_window()) {
        *to = byte(ranks.as_flattened()[slot] as u16, first, is_bits);
    }
}
