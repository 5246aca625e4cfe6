//! The class shares of each leaf. Most leaves hold few classes, so only those are stored.

use crate::bytes::word;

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

/// The shares of every leaf of one tree.
#[derive(Debug)]
pub struct Shares {
    /// A word a branch, and one more: the branch's first entry.
    pub starts: &'static [u8],
    /// Two words an entry: a class, and the bits of its share.
    pub entries: &'static [u8],
}

impl Shares {
    /// The share of each of the `K` classes in the branch `leaf`.
    #[inline]
    pub const fn of<const K: usize>(&self, leaf: usize) -> [f32; K] {
        let mut shares = [0.0; K];
        let mut entry = word(self.starts, leaf);
        while entry < word(self.starts, leaf + 1) {
            let class = word(self.entries, 2 * entry);
            if class < K {
                shares[class] = f32::from_bits(word(self.entries, 2 * entry + 1) as u32);
            }
            entry += 1;
        }
        shares
    }
}
