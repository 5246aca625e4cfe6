//! Walks an ensemble's trees without a branch that depends on a value.
//!
//! A number first becomes its rank among its feature's thresholds, from 1, which is exact for every
//! type. A feature has two slots for that, in which a missing value ranks lowest and highest. A
//! category's slots hold its index, and a missing one follows the last.

use super::{BLOCK, Head};
use crate::bytes::{f64_at, u32_at, u64_at};
use crate::shares::Shares;

/// A node is a `u64`. Its low bits are its first child, or for a leaf itself. Then comes its slot.
pub const SLOT_SHIFT: u32 = 24;
/// Set if the operand is the first word of a set of categories that go to the second child.
pub const IS_SET: u64 = 1 << 40;
/// Otherwise the operand is the greatest rank that goes to the first child.
pub const OPERAND_SHIFT: u32 = 41;
/// The rank of a missing value in its second slot, and the operand of a leaf.
pub const LAST_RANK: u32 = (u64::MAX >> OPERAND_SHIFT) as u32;
/// As many walks as overlap in the processor.
const ABREAST: usize = 8;

/// What each node would add, if it were a leaf.
#[derive(Debug)]
pub enum Values<'a> {
    /// An `f32`, to its tree's score.
    Narrow(&'a [u8]),
    /// An `f64`, to its tree's score.
    Wide(&'a [u8]),
    /// Something to each of several scores.
    Shares(Shares<'a>),
}

/// An ensemble's trees, as arrays of little-endian numbers.
#[derive(Debug)]
pub struct Trees<'a> {
    /// Three words for each tested feature: its first threshold, how many it has, and for a
    /// category the index of a missing value, or else 0.
    pub features: &'a [u8],
    /// The keys of each feature's thresholds, ascending, as `u64`s.
    pub thresholds: &'a [u8],
    /// Two words for each tree: its root, and the score that it adds to.
    pub roots: &'a [u8],
    /// The nodes. Siblings are adjacent.
    pub nodes: &'a [u8],
    /// A bit for each category of each set, in words.
    pub sets: &'a [u8],
    /// By node.
    pub values: Values<'a>,
}

impl Trees<'_> {
    /// Fills the slots of each tested feature from its key.
    #[inline]
    pub fn rank(&self, keys: impl Iterator<Item = Option<u64>>, ranks: &mut [[u32; 2]]) {
        for ((key, slots), feature) in keys.zip(ranks).zip(self.features.as_chunks::<12>().0) {
            let [first, count, missing] = [0, 4, 8].map(|at| u32_at(feature, at));
            let thresholds = self
                .thresholds
                .as_chunks()
                .0
                .get(first as usize..(first + count) as usize)
                .unwrap_or_default();
            *slots = match (key, missing) {
                (Some(key), 0) => {
                    [thresholds.partition_point(|&threshold| u64::from_le_bytes(threshold) < key)
                        as u32
                        + 1; 2]
                }
                (None, 0) => [0, LAST_RANK],
                _ => [key.map_or(missing, |key| key as u32); 2],
            };
        }
    }

    /// The child that a row goes to, or the node itself if it is a leaf.
    #[inline(always)]
    fn step(&self, node: u32, ranks: &[u32]) -> u32 {
        let node = u64_at(self.nodes, node as usize);
        let (rank, operand) = (
            ranks.get((node >> SLOT_SHIFT) as u16 as usize).copied().unwrap_or(0),
            (node >> OPERAND_SHIFT) as u32,
        );
        let mut second = rank > operand;
        if !self.sets.is_empty() {
            let is_set = node & IS_SET != 0;
            let word = u32_at(self.sets, 4 * ((operand + rank / 32) * u32::from(is_set)) as usize);
            second = core::hint::select_unpredictable(is_set, word >> (rank % 32) & 1 == 1, second);
        }
        node as u32 % (1 << SLOT_SHIFT) + u32::from(second)
    }

    /// Walks from several nodes to their leaves. `ranks` gives each walk its row.
    #[inline(always)]
    fn descend<'r>(
        &self,
        mut nodes: [u32; ABREAST],
        ranks: impl Fn(usize) -> &'r [u32],
    ) -> [u32; ABREAST] {
        loop {
            let mut moved = 0;
            for (walk, node) in nodes.iter_mut().enumerate() {
                let next = self.step(*node, ranks(walk));
                (moved, *node) = (moved | (next ^ *node), next);
            }
            if moved == 0 {
                return nodes;
            }
        }
    }

    #[inline(always)]
    fn add(&self, head: &Head, node: u32, own: usize, scores: &mut [f64]) {
        let mut add = |score: usize, value: f64| {
            scores.get_mut(score).into_iter().for_each(|score| head.add(score, value))
        };
        match &self.values {
            Values::Shares(shares) => {
                shares.entries(node as usize).for_each(|(score, share)| add(score, share.into()))
            }
            _ => add(own, self.value(node, own)),
        }
    }

    #[inline(always)]
    fn value(&self, node: u32, score: usize) -> f64 {
        match &self.values {
            Values::Narrow(values) => f32::from_bits(u32_at(values, 4 * node as usize)).into(),
            Values::Wide(values) => f64_at(values, node as usize),
            Values::Shares(shares) => shares.get(node as usize, score).into(),
        }
    }

    /// One row's raw scores.
    #[inline]
    pub fn score_row(&self, head: &Head, ranks: &[u32], scores: &mut [f64]) {
        head.start(scores);
        for trees in self.roots.as_chunks::<8>().0.chunks(ABREAST) {
            let roots = core::array::from_fn(|walk| {
                trees.get(walk).or(trees.first()).map_or(0, |tree| u32_at(tree, 0))
            });
            for (leaf, tree) in self.descend(roots, |_| ranks).into_iter().zip(trees) {
                self.add(head, leaf, u32_at(tree, 4) as usize, scores);
            }
        }
        head.finish(scores);
    }

    /// The raw scores of a [`BLOCK`] of rows, whose ranks and scores lie one row after another.
    #[inline]
    pub fn score_block(&self, head: &Head, ranks: &[u32], scores: &mut [f64]) {
        let (slots, width) = (ranks.len() / BLOCK, head.base.len().max(1));
        scores.chunks_mut(width).for_each(|scores| head.start(scores));
        for tree in self.roots.as_chunks::<8>().0 {
            for (group, scores) in scores.chunks_mut(width * ABREAST).enumerate() {
                let row =
                    |walk: usize| ranks.get((group * ABREAST + walk) * slots..).unwrap_or_default();
                for (leaf, scores) in self
                    .descend([u32_at(tree, 0); ABREAST], row)
                    .into_iter()
                    .zip(scores.chunks_mut(width))
                {
                    self.add(head, leaf, u32_at(tree, 4) as usize, scores);
                }
            }
        }
        scores.chunks_mut(width).for_each(|scores| head.finish(scores));
    }

    /// Hands over each step's part of one raw score, with its tested feature. Returns the base.
    pub fn contribute(
        &self,
        head: &Head,
        ranks: &[u32],
        score: usize,
        mut credit: impl FnMut(usize, f64),
    ) -> f64 {
        let adds_to_all = matches!(self.values, Values::Shares(_));
        let mut base = head.base.get(score).copied().unwrap_or(0.0);
        for tree in self
            .roots
            .as_chunks::<8>()
            .0
            .iter()
            .filter(|tree| adds_to_all || u32_at(*tree, 4) as usize == score)
        {
            let mut node = u32_at(tree, 0);
            base += head.scaled(self.value(node, score));
            while let next = self.step(node, ranks)
                && next != node
            {
                let slot = (u64_at(self.nodes, node as usize) >> SLOT_SHIFT) as u16;
                credit(
                    usize::from(slot / 2),
                    head.scaled(self.value(next, score) - self.value(node, score)),
                );
                node = next;
            }
        }
        base
    }
}
