//! Walks rows side by side in plain code, which a processor that looks ahead overlaps. Every few
//! levels it drops the rows that have reached a leaf, so one deep row holds up no other.

use super::{BLOCK, Batch, Kernel, Key, in_blocks};

const LANES: usize = 8;

#[inline(always)]
fn step<K: Key, const SLOTS: usize>(kernel: &Kernel, node: u32, keys: &[K; SLOTS]) -> Option<u32> {
    let node = node as usize;
    let (slot, child) = K::link_at(kernel.links, node)?;
    let mut offset = keys.get(slot)?.less(K::at(kernel.lows, node)?);
    if !kernel.masks.is_empty() {
        offset = offset & K::at(kernel.masks, node)?;
    }
    Some(child + u32::from(offset > K::at(kernel.spans, node)?))
}

#[inline(always)]
fn is_split<K: Key>(kernel: &Kernel, node: u32) -> Option<bool> {
    Some(K::link_at(kernel.links, node as usize)?.1 != node)
}

pub(super) fn predict<B: Batch<K, SLOTS>, K: Key, const SLOTS: usize>(
    rows: &[B::Row],
    answers: &mut [B::Output],
) {
    in_blocks::<B, K, SLOTS>(rows, answers, |keys, places| {
        *places = [0; BLOCK];
        together(&B::KERNEL, B::KERNEL.portable_levels, keys, places);
        finish(&B::KERNEL, B::KERNEL.portable_levels, keys, places);
    });
}

/// Walks levels that most rows have to. Only a malformed kernel gives `None`.
#[inline(always)]
pub(super) fn together<K: Key, const SLOTS: usize>(
    kernel: &Kernel,
    levels: u32,
    keys: &[[K; SLOTS]; BLOCK],
    places: &mut [u32; BLOCK],
) -> Option<()> {
    for (keys, places) in keys.as_chunks::<LANES>().0.iter().zip(places.as_chunks_mut::<LANES>().0)
    {
        let mut at = *places;
        for _ in 0..levels {
            for lane in 0..LANES {
                at[lane] = step(kernel, at[lane], &keys[lane])?;
            }
        }
        *places = at;
    }
    Some(())
}

/// Takes each row from its place, after so many levels, to its leaf.
#[inline(always)]
pub(super) fn finish<K: Key, const SLOTS: usize>(
    kernel: &Kernel,
    walked: u32,
    keys: &[[K; SLOTS]; BLOCK],
    places: &mut [u32; BLOCK],
) -> Option<()> {
    let (mut active, mut remaining) = (core::array::from_fn::<_, BLOCK, _>(|row| row as u8), BLOCK);
    while remaining > 0 && walked < kernel.depth {
        let (before, mut kept) = (active, 0);
        for &row in before.get(..remaining)? {
            active[kept % BLOCK] = row;
            kept += usize::from(is_split::<K>(kernel, places[usize::from(row) % BLOCK])?);
        }
        remaining = kept;
        for &row in active.get(..remaining)? {
            let row = usize::from(row) % BLOCK;
            places[row] = step(kernel, step(kernel, places[row], &keys[row])?, &keys[row])?;
        }
    }
    Some(())
}
