//! Walks blocks of rows down trees that are too large to sweep. Every few levels it drops the rows
//! that have reached a leaf, so one deep row holds up no other.

use core::hint::select_unpredictable;

use super::ranks::{Cells, GROUP};
use super::trees::{ABREAST, IS_SET, LAST_RANK, OPERAND_SHIFT, SLOT_SHIFT, Trees, Values};
use super::{BLOCK, Head};
use crate::bytes::{u32_at, word};

/// Between two looks at which rows have finished.
const LEVELS: usize = 3;

/// Writes the slots of a group of rows. A block's lie row after row, in two bytes each.
pub(super) fn store(trees: &Trees, cells: &[Cells], group: usize, columns: &mut [u8]) {
    let rows = &mut columns.as_chunks_mut().0.as_chunks_mut().0[group * GROUP * cells.len()..];
    for (feature, own) in cells.iter().enumerate() {
        let (rank, places) =
            (trees.thresholds.ranker(feature), rows[feature..].iter_mut().step_by(cells.len()));
        for ((&key, &missing), slots) in own.keys.iter().zip(&own.missing).zip(places) {
            *slots = rank((!missing).then_some(key)).map(|rank| (rank as u16).to_ne_bytes());
        }
    }
}

/// Adds every tree to the sums of each block's rows. A tree serves every block before the next is
/// fetched, as fetching it takes longer than walking one.
pub(super) fn add(
    trees: &Trees,
    head: &Head,
    slots: usize,
    blocks: &[u8],
    stride: usize,
    sums: &mut [[f64; BLOCK]],
) {
    let (mut leaves, mut together) = ([0; BLOCK], LEVELS);
    for tree in trees.roots.as_chunks::<8>().0 {
        for (ranks, sums) in blocks.chunks(stride).zip(sums.chunks_mut(head.base.len())) {
            let walk = if trees.sets.is_empty() { descend::<false> } else { descend::<true> };
            // The first look should find about a third of the rows finished.
            match walk(trees, u32_at(tree, 0), together, ranks.as_chunks().0, slots, &mut leaves) {
                Some(remaining) if 4 * remaining > 3 * BLOCK => together += 1,
                Some(remaining) if 2 * remaining < BLOCK && together > 1 => together -= 1,
                _ => {}
            }
            add_leaves(trees, head, &leaves, word(tree, 1), sums);
        }
    }
}

fn add_leaves(
    trees: &Trees,
    head: &Head,
    leaves: &[u32; BLOCK],
    own: usize,
    sums: &mut [[f64; BLOCK]],
) {
    if let Values::Shares(shares) = &trees.values {
        for (row, &leaf) in leaves.iter().enumerate() {
            trees.each_share(shares, leaf, |score, share| head.add(&mut sums[score][row], share));
        }
        return;
    }
    sums[own].iter_mut().zip(leaves).for_each(|(sum, &leaf)| head.add(sum, trees.value(leaf, own)));
}

/// Finds each row's leaf. Returns how many rows had not reached theirs after the first `together`
/// levels; only malformed trees give `None`.
#[inline(never)]
fn descend<const HAS_SETS: bool>(
    trees: &Trees,
    root: u32,
    together: usize,
    ranks: &[[u8; 2]],
    slots: usize,
    leaves: &mut [u32; BLOCK],
) -> Option<usize> {
    let (all, sets) = (trees.nodes.as_chunks::<8>().0, trees.sets.as_chunks().0);
    let step = |node: usize, start: usize| {
        let node = u64::from_le_bytes(*all.get(node)?);
        let rank = u64::from(u16::from_ne_bytes(
            *ranks.get(start + usize::from((node >> SLOT_SHIFT) as u16))?,
        ));
        let mut is_second = rank << OPERAND_SHIFT > node;
        if HAS_SETS {
            let is_set = node & IS_SET != 0;
            let bits =
                sets.get(
                    select_unpredictable(is_set, (node >> OPERAND_SHIFT) + rank / 32, 0) as usize
                )?;
            is_second = select_unpredictable(
                is_set,
                u32::from_le_bytes(*bits) >> (rank % 32) & 1 == 1,
                is_second,
            );
        }
        Some((node % (1 << SLOT_SHIFT)) as usize + usize::from(is_second))
    };
    // Each walk's node, and the start of its row's ranks above the row's place in the block.
    let (mut nodes, mut rows) = (
        [root as usize; BLOCK],
        core::array::from_fn::<_, BLOCK, _>(|row| row * slots * BLOCK + row),
    );
    let (mut remaining, mut levels, mut first_remaining) = (BLOCK, together, None);
    while remaining > 0 {
        let groups =
            nodes.as_chunks_mut::<ABREAST>().0.iter_mut().zip(rows.as_chunks::<ABREAST>().0);
        for (nodes, rows) in groups.take(remaining.div_ceil(ABREAST)) {
            let (mut at, starts) =
                (*nodes, core::array::from_fn::<_, ABREAST, _>(|walk| rows[walk] / BLOCK));
            for _ in 0..levels {
                for walk in 0..ABREAST {
                    at[walk] = step(at[walk], starts[walk])?;
                }
            }
            *nodes = at;
        }
        let mut kept = 0;
        for place in 0..remaining.min(BLOCK) {
            let (node, row) = (nodes[place], rows[place]);
            (leaves[row % BLOCK], nodes[kept % BLOCK], rows[kept % BLOCK]) =
                (node as u32, node, row);
            kept += usize::from(
                u64::from_le_bytes(*all.get(node)?) < u64::from(LAST_RANK) << OPERAND_SHIFT,
            );
        }
        (remaining, levels) = (kept, LEVELS);
        first_remaining.get_or_insert(kept);
    }
    first_remaining
}
