//! Writes the stream that `dtree_runtime::table` reads.

/// The bits that a number takes.
pub(crate) fn bits_for(greatest: u64) -> u32 {
    u64::BITS - greatest.leading_zeros()
}

/// The bits that [`Bits::push_count`] takes.
pub(crate) fn count_bits(count: u32) -> u64 {
    u64::from(2 * (count + 1).ilog2() + 1)
}

#[derive(Clone, Default)]
pub(crate) struct Bits {
    bytes: Vec<u8>,
    length: u64,
}

impl Bits {
    pub(crate) fn len(&self) -> u64 {
        self.length
    }

    /// The number must fit the width.
    pub(crate) fn push(&mut self, number: u64, width: u32) {
        let used = self.length % 8;
        let last = if used > 0 { self.bytes.pop().unwrap_or(0) } else { 0 };
        let bits = u128::from(number) << used | u128::from(last);
        self.bytes.extend_from_slice(
            &bits.to_le_bytes()[..(used + u64::from(width)).div_ceil(8) as usize],
        );
        self.length += u64::from(width);
    }

    pub(crate) fn push_count(&mut self, count: u32) {
        let width = (count + 1).ilog2();
        self.push(u64::from((count + 1 - (1 << width)) << 1 | 1) << width, 2 * width + 1);
    }

    pub(crate) fn append(&mut self, other: &Self) {
        for (at, &byte) in (0..).step_by(8).zip(&other.bytes) {
            self.push(byte.into(), (other.length - at).min(8) as u32);
        }
    }

    /// The bytes of a stream of so many bits. The walker reads four wherever a field starts.
    pub(crate) fn padded_len(bits: u64) -> usize {
        bits as usize / 8 + 4
    }

    pub(crate) fn into_bytes(mut self) -> Vec<u8> {
        self.bytes.resize(Self::padded_len(self.length), 0);
        self.bytes
    }
}
