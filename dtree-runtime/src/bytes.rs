//! Reads from the byte strings that hold generated tables. A byte string costs rustc far less
//! than an array of numbers. Reading past the end gives 0, so no panic code is linked.

/// The little-endian `u32` that starts at byte `at`.
#[inline(always)]
pub(crate) const fn u32_at(bytes: &[u8], at: usize) -> u32 {
    match bytes.split_at_checked(at) {
        Some((_, [a, b, c, d, ..])) => u32::from_le_bytes([*a, *b, *c, *d]),
        _ => 0,
    }
}

/// Element `index` of an array of `u32`.
#[inline]
pub(crate) const fn word(bytes: &[u8], index: usize) -> usize {
    u32_at(bytes, index.wrapping_mul(4)) as usize
}

/// Element `index` of an array of `u64`.
#[inline(always)]
pub(crate) fn u64_at(bytes: &[u8], index: usize) -> u64 {
    bytes.as_chunks().0.get(index).map_or(0, |&bytes| u64::from_le_bytes(bytes))
}

/// Element `index` of an array of `f64`.
#[inline(always)]
pub fn f64_at(bytes: &[u8], index: usize) -> f64 {
    f64::from_bits(u64_at(bytes, index))
}

/// A count, or the most that this target's `usize` holds.
pub const fn saturated(count: u32) -> usize {
    if count as u64 > usize::MAX as u64 { usize::MAX } else { count as usize }
}
