//! Walks an ensemble's trees without a branch that depends on a value.
use super::{Head, Thresholds};
use crate::bytes::{f64_at, u32_at, u64_at};
use crate::shares::Shares;

/// A node is a `u64`. Its low bits are its first child, or for a leaf itself. Then comes its slot.
pub const SLOT_SHIFT: u32 = 24;
/// Set if the operand is the first word of a set of categories that go to the second child.
pub const IS_SET: u64 = 1 << 40;
/// Otherwise the operand is the greatest rank that goes to the first child.
pub const OPERAND_SHIFT: u32 = 41;
/// The rank of a missing value in its second slot, and the operand of a leaf. One whose shares are
/// all one class's adds 1 and that class, which saves looking them up.
pub const LAST_RANK: u32 = (1 << (63 - OPERAND_SHIFT)) - 1;
/// As many walks as overlap in the processor.
pub(super) const ABREAST: usize = 8;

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
    /// What turns a row's keys into the ranks that nodes test.
    pub thresholds: Thresholds<'a>,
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

    /// Walks one row from several nodes to their leaves.
    #[inline(always)]
    fn descend(&self, mut nodes: [u32; ABREAST], ranks: &[u32]) -> [u32; ABREAST] {
        loop {
            let mut moved = 0;
            for node in &mut nodes {
                let next = self.step(*node, ranks);
                (moved, *node) = (moved | (next ^ *node), next);
            }
            if moved == 0 {
                return nodes;
            }
        }
    }

    /// Hands over each class that a leaf gives a share to, with that share.
    #[inline(always)]
    pub(super) fn each_share(&self, shares: &Shares, leaf: u32, mut take: impl FnMut(usize, f64)) {
        match ((u64_at(self.nodes, leaf as usize) >> OPERAND_SHIFT) as u32)
            .checked_sub(LAST_RANK + 1)
        {
            Some(class) => take(class as usize, 1.0),
            None => {
                shares.entries(leaf as usize).for_each(|(class, share)| take(class, share.into()))
            }
        }
    }

    #[inline(always)]
    pub(super) fn value(&self, node: u32, score: usize) -> f64 {
        match &self.values {
            Values::Narrow(values) => f32::from_bits(u32_at(values, 4 * node as usize)).into(),
            Values::Wide(values) => f64_at(values, node as usize),
            Values::Shares(shares) => shares.get(node as usize, score).into(),
        }
    }

    /// Adds every tree to one row's scores.
    #[inline]
    pub(super) fn add_to_row(&self, head: &Head, ranks: &[u32], scores: &mut [f64]) {
        for trees in self.roots.as_chunks::<8>().0.chunks(ABREAST) {
            let roots = core::array::from_fn(|walk| {
                trees.get(walk).or(trees.first()).map_or(0, |tree| u32_at(tree, 0))
            });
            for (leaf, tree) in self.descend(roots, ranks).into_iter().zip(trees) {
                let mut add = |score: usize, value: f64| {
                    scores.get_mut(score).into_iter().for_each(|score| head.add(score, value))
                };
                match (&self.values, u32_at(tree, 4) as usize) {
                    (Values::Shares(shares), _) => self.each_share(shares, leaf, add),
                    (_, own) => add(own, self.value(leaf, own)),
                }
            }
        }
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
