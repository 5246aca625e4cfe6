/// Each feature's part of one row's score.
///
/// On the way down a tree, each test moves the score from the parent's to the child's, and that
/// step goes to the tested feature (Saabas's method).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contributions<const N: usize> {
    /// The score before any test.
    pub base: f64,
    /// Each feature's part, in the order of the fields.
    pub values: [f64; N],
    /// The fields' names.
    pub features: &'static [&'static str; N],
}

impl<const N: usize> Contributions<N> {
    /// The base and all the parts, which is the raw score but for rounding.
    pub fn score(&self) -> f64 {
        self.values.iter().fold(self.base, |sum, value| sum + value)
    }

    /// Each field's name with its part.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.features.iter().copied().zip(self.values)
    }

    /// The same, from the largest part to the smallest, whatever its sign.
    pub fn ranked(&self) -> [(&'static str, f64); N] {
        let mut parts: [_; N] =
            core::array::from_fn(|index| (self.features[index], self.values[index]));
        parts.sort_unstable_by(|a, b| b.1.abs().total_cmp(&a.1.abs()).then(a.0.cmp(b.0)));
        parts
    }
}
