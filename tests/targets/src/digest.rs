/// Takes in an answer and its probabilities. Any change in the bits of one changes the result.
pub(crate) fn add(digest: u32, answer: u32, shares: &[f32]) -> u32 {
    let words = shares.iter().map(|share| share.to_bits()).chain([answer]);
    words.fold(digest, |digest, word| (digest ^ word).wrapping_mul(0x0100_0193))
}
