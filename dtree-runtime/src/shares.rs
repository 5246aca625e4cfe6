//! The class shares of each leaf. Most leaves hold few classes, so only those are stored.

use crate::bytes::word;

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
