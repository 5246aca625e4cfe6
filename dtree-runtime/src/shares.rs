//! The probabilities at a tree's nodes, and the class that they choose.

use crate::bytes::{u32_at, word};

/// The probability from which a model answers one class, however likely the others are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    /// The class's index.
    pub class: usize,
    /// The probability.
    pub from: f32,
}

/// The class to answer, given the share of each that has one. Without a threshold it is the
/// likeliest, and of equals the first.
#[inline]
pub fn choose(shares: impl Iterator<Item = (usize, f32)>, threshold: Option<Threshold>) -> usize {
    // Where only the threshold's class has a share and that is too small, another must stand.
    let mut best = (usize::from(threshold.is_some_and(|threshold| threshold.class == 0)), 0.0_f32);
    for (class, share) in shares {
        // Shares are not negative, so their bits sort as they do, and need no floating-point unit.
        match threshold.filter(|threshold| threshold.class == class) {
            Some(threshold) if share.to_bits() >= threshold.from.to_bits() => return class,
            None if share.to_bits() > best.1.to_bits() => best = (class, share),
            _ => {}
        }
    }
    best.0
}

/// The shares at each of some nodes.
#[derive(Debug)]
pub struct Shares<'a> {
    /// A word a node, and one more: the node's first entry.
    pub starts: &'a [u8],
    /// The bits of a share, after a word for its class unless the entries are dense.
    pub entries: &'a [u8],
    /// Whether a node that has entries has one for every class.
    pub is_dense: bool,
}

impl Shares<'_> {
    #[inline(always)]
    const fn entry(&self, first: usize, entry: usize) -> (usize, f32) {
        let (class, at) = if self.is_dense {
            (entry - first, entry)
        } else {
            (word(self.entries, 2 * entry), 2 * entry + 1)
        };
        (class, f32::from_bits(u32_at(self.entries, at.wrapping_mul(4))))
    }

    /// The share of each of the `K` classes at a node.
    #[inline]
    pub const fn of<const K: usize>(&self, node: usize) -> [f32; K] {
        let (mut shares, first) = ([0.0; K], word(self.starts, node));
        let mut entry = first;
        while entry < word(self.starts, node + 1) {
            let (class, share) = self.entry(first, entry);
            if class < K {
                shares[class] = share;
            }
            entry += 1;
        }
        shares
    }

    /// Each class that has an entry at a node, with its share.
    #[inline]
    pub fn entries(&self, node: usize) -> impl Iterator<Item = (usize, f32)> {
        let first = word(self.starts, node);
        (first..word(self.starts, node + 1)).map(move |entry| self.entry(first, entry))
    }

    /// One class's share at a node.
    #[inline]
    pub fn get(&self, node: usize, class: usize) -> f32 {
        self.entries(node).find(|entry| entry.0 == class).map_or(0.0, |entry| entry.1)
    }
}
