//! An ensemble in a [`Table`], for the least flash.
//!
//! Each tree follows a link, which is its length. A leaf is a score's index and a number, or a
//! number for every score. After the sets come the values that leaves share, and a tally's starts.

use super::Head;
use super::float_bits;
use crate::key;
use crate::table::{Leaf, Table};

/// What a leaf's number adds to a score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Worth {
    /// `(least + number) * unit`.
    Whole {
        /// What 0 stands for.
        least: i32,
        /// What 1 more is worth.
        unit: f64,
    },
    /// The `f32` with that index, among those from this bit on.
    Narrow(u32),
    /// The same for `f64`.
    Wide(u32),
    /// The `f32` nearest to its share of the leaf's total, over this divisor.
    Share(u32),
}

/// How to find the class in integers alone. It is the one that the [`Head`] gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tally {
    /// Where the sums' starts are: whole numbers for [`Worth::Whole`], and else the bits of `f32`s.
    pub starts_at: u32,
    /// Bits in a start.
    pub start_bits: u32,
    /// For one sum: a class, and the key from which that is the answer. Otherwise the first of the
    /// highest sums wins.
    pub cut: Option<(usize, u32)>,
}

/// The trees, and what their leaves mean. Its methods take `leaf`, which walks a row from a root.
#[derive(Clone, Copy, Debug)]
pub struct Compact<'a> {
    /// The trees.
    pub table: Table<'a>,
    /// The low bits of a [`Leaf::Bits`] that name its score. Without any, trees take the scores in turn.
    pub score_bits: u32,
    /// What the rest is worth.
    pub worth: Worth,
}

impl Compact<'_> {
    /// Hands over each sum with the number that a tree has for it, and the total of that leaf.
    #[inline(always)]
    fn each<T>(&self, sums: &mut [T], leaf: impl Fn(u32) -> u32, add: impl Fn(&mut T, u32, u32)) {
        let (table, mut tree, mut turn) = (&self.table, 0, 0);
        while tree < table.tests_at {
            let root = tree + table.link_bits;
            tree = root + table.number(tree, table.link_bits) as u32;
            let mut at = leaf(root);
            if let Leaf::Bits(width) = table.leaf {
                let bits = table.number(at, width);
                let own = (bits % (1 << self.score_bits)) as usize;
                if let Some(sum) = sums.get_mut(if self.score_bits > 0 { own } else { turn }) {
                    add(sum, (bits >> self.score_bits) as u32, 0);
                }
                turn = if turn + 1 < sums.len() { turn + 1 } else { 0 };
                continue;
            }
            let mut again = at;
            let total = (0..sums.len())
                .fold(0_u32, |total, _| total.wrapping_add(Table::count(table.bytes, &mut at)));
            for sum in &mut *sums {
                add(sum, Table::count(table.bytes, &mut again), total);
            }
        }
    }

    /// The bits of what a number is worth, if that is an `f32`.
    #[inline(always)]
    fn narrow(&self, number: u32, total: u32) -> u32 {
        match self.worth {
            Worth::Narrow(at) => self.table.number(at + 32 * number, 32) as u32,
            Worth::Share(divisor) => float_bits::ratio(number, total * divisor),
            _ => 0,
        }
    }

    /// A row's raw scores.
    #[inline(always)]
    pub fn raw<const SCORES: usize>(
        &self,
        head: &Head,
        leaf: impl Fn(u32) -> u32,
    ) -> [f64; SCORES] {
        let mut scores = [0.0; SCORES];
        head.start(&mut scores);
        self.each(&mut scores, leaf, |score, number, total| {
            let value = match self.worth {
                Worth::Whole { least, unit } => f64::from(least + number as i32) * unit,
                Worth::Wide(at) => f64::from_bits(self.table.number(at + 64 * number, 64)),
                _ => f32::from_bits(self.narrow(number, total)).into(),
            };
            head.add(score, value);
        });
        head.finish(&mut scores);
        scores
    }

    /// The index of a row's class.
    #[inline(always)]
    pub fn class<const SCORES: usize>(&self, tally: Tally, leaf: impl Fn(u32) -> u32) -> usize {
        let Tally { starts_at, start_bits, cut } = tally;
        let is_whole = matches!(self.worth, Worth::Whole { .. });
        let start = |score| self.table.number(starts_at + score as u32 * start_bits, start_bits);
        // Filled with zeros, or made elsewhere and moved, the array would link a routine for that.
        let mut sums = [start(0) as u32; SCORES];
        (1..SCORES).for_each(|score| sums[score] = start(score) as u32);
        self.each(&mut sums, leaf, |sum, number, total| {
            *sum = if is_whole {
                *sum + number
            } else {
                float_bits::add(*sum, self.narrow(number, total))
            };
        });
        let (mut best, mut highest) = (0, 0);
        for (score, &sum) in sums.iter().enumerate() {
            let key = if is_whole { sum } else { key::f32(f32::from_bits(sum)) };
            if key > highest {
                (best, highest) = (score, key);
            }
        }
        cut.map_or(best, |(class, from)| class ^ usize::from(highest < from))
    }
}
