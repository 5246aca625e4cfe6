//! Takes the steps, with rows or with trees as the lanes.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use crate::ensemble::BLOCK;
use crate::ensemble::sweep::{LANES, Steps};
use crate::simd::level;

/// Vectors in flight, so that no step waits for the one before.
const ABREAST: usize = 4;

#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8], at: usize) -> S::i8s {
    S::u8s::from_slice(simd, &bytes[at..at + S::u8s::LEN]).bitcast()
}

#[inline(always)]
fn splat<S: Simd>(simd: S, byte: u8) -> S::i8s {
    S::i8s::splat(simd, byte as i8)
}

#[inline(always)]
fn step<S: Simd>(
    leaf: S::i8s,
    byte: S::i8s,
    [mask, threshold, low, middle]: [S::i8s; 4],
    has_masks: bool,
) -> S::i8s {
    let byte = if has_masks { byte & mask } else { byte };
    (byte.simd_gt(threshold) & leaf.simd_eq(low)).select(middle, leaf)
}

/// Each row's leaf in the tree of one lane. `columns` has each window's byte for each row.
pub(in crate::ensemble) fn across_rows(
    steps: &[Steps],
    lane: usize,
    has_masks: bool,
    columns: &[[u8; BLOCK]],
    leaves: &mut [u8; BLOCK],
) {
    #[inline(always)]
    fn sweep<S: Simd>(
        simd: S,
        steps: &[Steps],
        lane: usize,
        has_masks: bool,
        columns: &[[u8; BLOCK]],
        leaves: &mut [u8; BLOCK],
    ) {
        let width = S::u8s::LEN;
        for part in 0..BLOCK / (ABREAST * width) {
            let (mut at, first) = ([splat(simd, 0); ABREAST], part * ABREAST * width);
            for [window, high, mask, threshold, low, middle] in steps {
                let column = &columns[usize::from(u16::from_le_bytes([window[lane], high[lane]]))];
                let test = [
                    splat(simd, mask[lane]),
                    splat(simd, threshold[lane]),
                    splat(simd, low[lane]),
                    splat(simd, middle[lane]),
                ];
                for (vector, leaf) in at.iter_mut().enumerate() {
                    *leaf = step::<S>(
                        *leaf,
                        load(simd, column, first + vector * width),
                        test,
                        has_masks,
                    );
                }
            }
            for (leaf, to) in at.into_iter().zip(leaves[first..].chunks_exact_mut(width)) {
                leaf.to_bytes().store_slice(to);
            }
        }
    }
    dispatch!(level(), simd => match has_masks {
        true => sweep(simd, steps, lane % LANES, true, columns, leaves),
        false => sweep(simd, steps, lane % LANES, false, columns, leaves),
    });
}

/// One row's leaf in each lane's tree. The first `count` of the `bytes` are its windows'.
pub(in crate::ensemble) fn across_trees(
    steps: &[Steps],
    has_masks: bool,
    bytes: &[u8; 256],
    count: usize,
    leaves: &mut [u8; LANES],
) {
    /// `parts` vectors hold the row's bytes.
    #[inline(always)]
    fn sweep<S: Simd>(
        simd: S,
        steps: &[Steps],
        has_masks: bool,
        bytes: &[u8; 256],
        parts: usize,
        leaves: &mut [u8; LANES],
    ) {
        let width = S::u8s::LEN;
        let abreast = ABREAST.min(LANES / width);
        for first in (0..LANES).step_by(abreast * width) {
            let mut leaves_so_far = [splat(simd, 0); ABREAST];
            for [window, _, mask, threshold, low, middle] in steps {
                for (vector, leaf) in leaves_so_far[..abreast].iter_mut().enumerate() {
                    let at = first + vector * width;
                    let index = load(simd, window, at).to_bytes();
                    let mut byte = load(simd, bytes, 0).swizzle_dyn(index);
                    for part in 1..parts {
                        let start = (part * width) as u8;
                        byte = index.simd_ge(start).select(
                            load(simd, bytes, part * width).swizzle_dyn(index - start),
                            byte,
                        );
                    }
                    let test = [
                        load(simd, mask, at),
                        load(simd, threshold, at),
                        load(simd, low, at),
                        load(simd, middle, at),
                    ];
                    *leaf = step::<S>(*leaf, byte, test, has_masks);
                }
            }
            for (leaf, to) in
                leaves_so_far[..abreast].iter().zip(leaves[first..].chunks_exact_mut(width))
            {
                leaf.to_bytes().store_slice(to);
            }
        }
    }
    #[inline(always)]
    fn specialised<S: Simd>(
        simd: S,
        steps: &[Steps],
        has_masks: bool,
        bytes: &[u8; 256],
        count: usize,
        leaves: &mut [u8; LANES],
    ) {
        match (count.div_ceil(S::u8s::LEN), has_masks) {
            (0 | 1, false) => sweep(simd, steps, false, bytes, 1, leaves),
            (1, true) => sweep(simd, steps, true, bytes, 1, leaves),
            (2, _) => sweep(simd, steps, true, bytes, 2, leaves),
            (parts, _) => sweep(simd, steps, true, bytes, parts, leaves),
        }
    }
    dispatch!(level(), simd => specialised(simd, steps, has_masks, bytes, count, leaves));
}
