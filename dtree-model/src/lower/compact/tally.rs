//! Decides whether integers alone can give a classifier's answers, and how.

use dtree_runtime::ensemble::{Head, Tally, Worth};
use dtree_runtime::key;

use super::values::Values;
use crate::lower::packed::bits::{Bits, bits_for};

/// Sums of `f32`s of such sizes are zero or normal.
const SAFE_SIZES: std::ops::RangeInclusive<f64> = 1e-30..=1e30;
/// Sums of so many units fit a `u32`, and with a unit of 22 bits are exact in an `f64`.
const MOST_SUM: f64 = (1u32 << 30) as f64;

/// Its starts are added to `shared`, and their position counts from the start of that.
pub(super) fn of(head: &Head, trees: usize, values: &Values, shared: &mut Bits) -> Option<Tally> {
    let mut firsts = head.base.to_vec();
    head.start(&mut firsts);
    let is_sum = head
        .divisor_and_factor
        .is_none_or(|pair| pair == [1.0; 2] && head.base.iter().all(|&base| base == 0.0));
    let is_highest = is_sum && head.threshold.is_none() && head.precedence.is_empty();
    (head.cut.is_some() || is_highest).then_some(())?;
    let (starts, cut) = match values.worth {
        Worth::Whole { least, unit } => whole(head, &firsts, trees, least, unit, values)?,
        Worth::Narrow(_) | Worth::Share(_) => narrow(head, &firsts, values)?,
        Worth::Wide(_) => return None,
    };
    // Code that reads zeros is smaller than the `memset` that a compiler would link to write them.
    let (starts_at, start_bits) =
        (shared.len() as u32, bits_for(starts.iter().copied().fold(1, u32::max).into()));
    starts.iter().for_each(|&start| shared.push(start.into(), start_bits));
    Some(Tally { starts_at, start_bits, cut })
}

type Starts = (Vec<u32>, Option<(usize, u32)>);

fn whole(
    head: &Head,
    firsts: &[f64],
    trees: usize,
    least: i32,
    unit: f64,
    values: &Values,
) -> Option<Starts> {
    let largest = values.all.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let is_exact = |first: &f64| {
        first % unit == 0.0 && (first.abs() + 2.0 * largest * trees as f64) / unit < MOST_SUM
    };
    (unit.is_normal() && unit.to_bits().trailing_zeros() >= 31 && firsts.iter().all(is_exact))
        .then_some(())?;
    let turns = |score: usize| (trees + firsts.len() - 1 - score) / firsts.len();
    let units: Vec<_> = firsts
        .iter()
        .enumerate()
        .map(|(score, first)| first / unit + f64::from(least) * turns(score) as f64)
        .collect();
    let lowest = units.iter().copied().reduce(f64::min)?;
    let cut = cut(head, [0, MOST_SUM as u32], |sum| (lowest + f64::from(sum)) * unit);
    Some((units.iter().map(|units| (units - lowest) as u32).collect(), cut))
}

fn narrow(head: &Head, firsts: &[f64], values: &Values) -> Option<Starts> {
    let is_safe = |&value: &f64| {
        f64::from(value as f32) == value && (value == 0.0 || SAFE_SIZES.contains(&value.abs()))
    };
    // Neighbouring floats are too close to trust that a probability only rises with them.
    (head.is_narrow && head.threshold.is_none() && firsts.iter().chain(&values.all).all(is_safe))
        .then_some(())?;
    let cut = cut(head, [f32::MIN, f32::MAX].map(key::f32), |sum| key::to_f32(sum).into());
    Some((firsts.iter().map(|&first| (first as f32).to_bits()).collect(), cut))
}

/// For one score: the answer at the highest of some keys, and the first key that has that answer.
fn cut(
    head: &Head,
    [mut low, mut high]: [u32; 2],
    sum: impl Fn(u32) -> f64,
) -> Option<(usize, u32)> {
    let class = |key: u32| {
        let mut raw = [sum(key)];
        head.finish(&mut raw);
        head.class(&raw, &mut [0.0; 2])
    };
    let top = head.cut.map(|_| class(high))?;
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if class(middle) == top { (low, middle) } else { (middle + 1, high) };
    }
    Some((top, low))
}
