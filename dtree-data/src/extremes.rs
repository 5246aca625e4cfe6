//! The range of some numbers.

/// The least and the greatest.
pub(crate) fn extremes(numbers: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let mut least = f64::MAX;
    let mut greatest = f64::MIN;
    for number in numbers {
        least = least.min(number);
        greatest = greatest.max(number);
    }
    (least, greatest)
}
