//! Walks the top levels 16 rows a vector. A gather would cost as much as 16 loads, so it looks up
//! by permuting instead: a level's nodes, and the rows' keys, pass through registers 32 at a time.
//! That about doubles the speed of the portable kernel.
#![allow(
    unsafe_code,
    reason = "for the run-time choice of instructions, and to view bytes as vectors"
)]

use core::arch::x86_64::*;
use core::mem::transmute;

use super::{BLOCK, CHUNK, Job, LANES, Word, in_blocks, portable};

const VECTORS: usize = BLOCK / LANES;

cpufeatures::new!(has_avx512, "avx512f");

/// Does the job, unless the processor lacks the instructions.
#[inline]
pub(super) fn run<'a, W: Word, const SLOTS: usize>(job: &mut impl Job<'a, W, SLOTS>) -> bool {
    let is_available = cfg!(not(disable_dispatch_avx512)) && has_avx512::get();
    if is_available {
        // SAFETY: the processor and the system support the one feature that the function enables.
        unsafe { with_vectors(job) }
    }
    is_available
}

#[target_feature(enable = "avx512f")]
fn with_vectors<'a, J: Job<'a, W, SLOTS>, W: Word, const SLOTS: usize>(job: &mut J) {
    let (kernel, used) = (job.kernel(), job.size().1);
    in_blocks(job, |keys, places| {
        let mut at = [_mm512_setzero_si512(); VECTORS];
        let narrow = W::narrow(keys.as_flattened()).unwrap_or_default();
        for &(first, last) in kernel.vector_levels {
            // A row at a leaf of an earlier level finds no node, and these defaults keep it there.
            let mut links = at.map(|at| _mm512_slli_epi32::<16>(at));
            let [mut lows, mut spans, mut masks] = [[_mm512_set1_epi32(-1); VECTORS]; 3];
            for chunk in first..last + 1 {
                for vector in 0..VECTORS {
                    let inside = _mm512_cmpeq_epi32_mask(
                        _mm512_srli_epi32::<5>(at[vector]),
                        _mm512_set1_epi32(chunk as i32),
                    );
                    let fetch = |field: &mut __m512i, array: &[u8]| {
                        if let Some(&bytes) = array.as_chunks().0.get(chunk) {
                            // SAFETY: any 128 bytes are two valid vectors.
                            let [a, b] =
                                unsafe { transmute::<[u8; 4 * CHUNK], [__m512i; 2]>(bytes) };
                            *field = _mm512_mask_mov_epi32(
                                *field,
                                inside,
                                _mm512_permutex2var_epi32(a, at[vector], b),
                            );
                        }
                    };
                    fetch(&mut links[vector], kernel.links);
                    fetch(&mut lows[vector], kernel.lows);
                    fetch(&mut spans[vector], kernel.spans);
                    fetch(&mut masks[vector], kernel.masks);
                }
            }
            for (vector, keys) in
                narrow.as_chunks().0.as_chunks::<SLOTS>().0.iter().enumerate().take(VECTORS)
            {
                let slots = _mm512_and_si512(links[vector], _mm512_set1_epi32(0xffff));
                let key = select(keys, slots, used, J::BY_COLUMN);
                let offset = _mm512_and_si512(_mm512_sub_epi32(key, lows[vector]), masks[vector]);
                let child = _mm512_srli_epi32::<16>(links[vector]);
                at[vector] = _mm512_mask_add_epi32(
                    child,
                    _mm512_cmpgt_epu32_mask(offset, spans[vector]),
                    child,
                    _mm512_set1_epi32(1),
                );
            }
        }
        // SAFETY: any vector is 16 valid integers.
        *places = unsafe { transmute::<[__m512i; VECTORS], [u32; BLOCK]>(at) };
        let keys = (keys, J::BY_COLUMN);
        portable::together(kernel, kernel.levels_after_vectors, keys, places);
        portable::finish(
            kernel,
            kernel.vector_levels.len() as u32 + kernel.levels_after_vectors,
            keys,
            places,
        );
    });
}

/// For each of 16 rows, the key in its slot, which is one of the first `used`.
#[inline]
#[target_feature(enable = "avx512f")]
fn select<const SLOTS: usize>(
    keys: &[[u32; LANES]; SLOTS],
    slots: __m512i,
    used: usize,
    by_column: bool,
) -> __m512i {
    // SAFETY: any 16 integers are a valid vector.
    let vector = |integers| unsafe { transmute::<[u32; LANES], __m512i>(integers) };
    let (slot_starts, row_length) =
        if by_column { (_mm512_slli_epi32::<4>(slots), 1) } else { (slots, SLOTS) };
    let row_starts = vector(core::array::from_fn(|row| (row * row_length) as u32));
    let positions = _mm512_add_epi32(slot_starts, row_starts);
    let mut selected = positions;
    for pair in 0..used.min(SLOTS).div_ceil(2) {
        let found = _mm512_permutex2var_epi32(
            vector(keys[2 * pair]),
            positions,
            vector(keys[(2 * pair + 1) % SLOTS]),
        );
        selected = _mm512_mask_mov_epi32(
            selected,
            _mm512_cmpge_epu32_mask(positions, _mm512_set1_epi32((pair * CHUNK) as i32)),
            found,
        );
    }
    selected
}
