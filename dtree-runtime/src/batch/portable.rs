//! Walks rows side by side in plain code, which a processor that looks ahead overlaps. Every few
//! levels it drops the rows that have reached a leaf, so one deep row holds up no other.

use super::{BLOCK, Job, Kernel, LANES, Word, in_blocks};

/// As many rows as have their places in registers at once.
const ABREAST: usize = 8;

/// A block's keys, and whether they lie [by column](Job::BY_COLUMN).
pub(super) type Keys<'a, W, const SLOTS: usize> = (&'a [[W; SLOTS]; BLOCK], bool);

#[inline(always)]
fn step<W: Word, const SLOTS: usize>(
    kernel: &Kernel,
    node: u32,
    (keys, by_column): Keys<W, SLOTS>,
    row: usize,
) -> Option<u32> {
    let node = node as usize;
    let (slot, child) = W::link_at(kernel.links, node)?;
    let key = match by_column {
        true => keys.as_flattened().get((row / LANES * SLOTS + slot % SLOTS) * LANES + row % LANES),
        false => keys.get(row)?.get(slot),
    };
    let mut offset = key?.less(W::at(kernel.lows, node)?);
    if !kernel.masks.is_empty() {
        offset = offset & W::at(kernel.masks, node)?;
    }
    Some(child + u32::from(offset > W::at(kernel.spans, node)?))
}

#[inline(always)]
fn is_split<W: Word>(kernel: &Kernel, node: u32) -> Option<bool> {
    Some(W::link_at(kernel.links, node as usize)?.1 != node)
}

pub(super) fn run<'a, J: Job<'a, W, SLOTS>, W: Word, const SLOTS: usize>(job: &mut J) {
    let kernel = job.kernel();
    in_blocks(
        job,
        #[inline(always)]
        |keys, places| {
            *places = [0; BLOCK];
            together(kernel, kernel.portable_levels, (keys, J::BY_COLUMN), places);
            finish(kernel, kernel.portable_levels, (keys, J::BY_COLUMN), places);
        },
    );
}

/// Walks levels that most rows have to. Only a malformed kernel gives `None`.
#[inline(always)]
pub(super) fn together<W: Word, const SLOTS: usize>(
    kernel: &Kernel,
    levels: u32,
    keys: Keys<W, SLOTS>,
    places: &mut [u32; BLOCK],
) -> Option<()> {
    for (group, places) in places.as_chunks_mut::<ABREAST>().0.iter_mut().enumerate() {
        let mut at = *places;
        for _ in 0..levels {
            for (row, place) in at.iter_mut().enumerate() {
                *place = step(kernel, *place, keys, group * ABREAST + row)?;
            }
        }
        *places = at;
    }
    Some(())
}

/// Takes each row from its place, after so many levels, to its leaf.
#[inline(always)]
pub(super) fn finish<W: Word, const SLOTS: usize>(
    kernel: &Kernel,
    walked: u32,
    keys: Keys<W, SLOTS>,
    places: &mut [u32; BLOCK],
) -> Option<()> {
    let (mut active, mut remaining) = (core::array::from_fn::<_, BLOCK, _>(|row| row as u8), BLOCK);
    while remaining > 0 && walked < kernel.depth {
        let (before, mut kept) = (active, 0);
        for &row in before.get(..remaining)? {
            active[kept % BLOCK] = row;
            kept += usize::from(is_split::<W>(kernel, places[usize::from(row) % BLOCK])?);
        }
        remaining = kept;
        for &row in active.get(..remaining)? {
            let row = usize::from(row) % BLOCK;
            places[row] = step(kernel, step(kernel, places[row], keys, row)?, keys, row)?;
        }
    }
    Some(())
}
