//! Seeded chance. It is fixed here because a library's next release could change every tree.

/// Scrambles 64 bits (the SplitMix64 finaliser).
#[inline(always)]
pub(crate) fn mix(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

pub(crate) struct Random(pub u64);

impl Random {
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0 = mix(self.0);
        (self.0 % bound as u64) as usize
    }

    /// Moves one of the items from `place` on to that place.
    pub(crate) fn draw<T>(&mut self, items: &mut [T], place: usize) {
        self.0 = mix(self.0);
        items.swap(place, place + (((self.0 >> 32) * (items.len() - place) as u64) >> 32) as usize);
    }

    /// A number from 0 up to 1.
    pub(crate) fn share(&mut self) -> f64 {
        const STEPS: usize = 1 << 30;
        self.below(STEPS) as f64 / STEPS as f64
    }
}
