//! Turns the values of an ensemble's leaves into the smallest numbers that give them back exactly.

use std::collections::HashMap;

use dtree_runtime::ensemble::{Worth, ratio};

use crate::estimator::Ensemble;
use crate::lower::packed::Leaves;
use crate::lower::packed::bits::{Bits, bits_for};
use crate::tree::{Prediction, Tree};

/// Values that span more units than this are not worth counting in them.
const MOST_UNITS: f64 = 4_096.0;
/// The search for a leaf's counts tries totals up to this.
const MOST_TOTAL: f64 = 200_000.0;

/// What a leaf adds: each score, with the bits of a value.
type Entries = Vec<(u32, u64)>;

pub(super) struct Values {
    /// By tree, and then by node: a leaf's answer.
    pub answers: Vec<Vec<usize>>,
    pub leaves: Leaves,
    pub score_bits: u32,
    /// Its positions count from the start of `shared`.
    pub worth: Worth,
    pub shared: Bits,
    /// The different values.
    pub all: Vec<f64>,
}

fn entries(value: &Prediction, own: usize) -> Entries {
    match value {
        Prediction::Amount(amount) => vec![(own as u32, amount.to_bits())],
        Prediction::Shares(shares) => {
            shares.iter().map(|share| (share.0, f64::from(share.1).to_bits())).collect()
        }
    }
}

impl Values {
    pub(super) fn of(trees: &[Tree], ensemble: &Ensemble) -> Self {
        let (scores, mut known, mut distinct, mut in_turn) =
            (ensemble.base.len(), HashMap::new(), Vec::<Entries>::new(), true);
        let mut answers = Vec::new();
        for ((index, tree), &own) in trees.iter().enumerate().zip(&ensemble.scores) {
            let mut answer = |value| {
                let entries = entries(value, own);
                in_turn &= entries.iter().all(|entry| entry.0 as usize == index % scores);
                *known.entry(entries).or_insert_with_key(|entries| {
                    distinct.push(entries.clone());
                    distinct.len() - 1
                })
            };
            answers.push(Vec::from_iter(
                tree.nodes
                    .iter()
                    .map(|node| if node.split.is_none() { answer(&node.value) } else { 0 }),
            ));
        }
        let is_single = distinct.iter().all(|entries| entries.len() == 1);
        let all = by_frequency(&distinct, is_single);
        let mut shared = Bits::default();
        let (worth, numbers) = whole(&distinct, &all, &ensemble.base, is_single && in_turn)
            // An `f32` sum rounds, and so cannot be tallied in units.
            .filter(|_| !ensemble.is_narrow)
            .or_else(|| shares(&distinct).filter(|_| !is_single))
            .unwrap_or_else(|| indexed(&distinct, &all, &mut shared));
        if !is_single {
            return Self {
                answers,
                leaves: Leaves::Counts(scores as u32, numbers),
                score_bits: 0,
                worth,
                shared,
                all,
            };
        }
        let score_bits = if in_turn { 0 } else { bits_for(scores as u64 - 1) };
        let code = |&(score, number): &(u32, u32)| {
            (number as usize) << score_bits | if in_turn { 0 } else { score as usize }
        };
        answers.iter_mut().flatten().for_each(|answer| *answer = code(&numbers[*answer][0]));
        let width =
            bits_for(numbers.iter().map(|entries| code(&entries[0])).max().unwrap_or(0) as u64)
                .max(score_bits);
        Self { answers, leaves: Leaves::Numbers(width), score_bits, worth, shared, all }
    }
}

type Numbered = (Worth, Vec<Vec<(u32, u32)>>);

fn numbered(leaves: &[Entries], number: impl Fn(f64) -> u32) -> Vec<Vec<(u32, u32)>> {
    leaves
        .iter()
        .map(|entries| {
            entries.iter().map(|&(score, bits)| (score, number(f64::from_bits(bits)))).collect()
        })
        .collect()
}

/// The commonest values get the shortest codes, and a score that a leaf does not list gets 0.
fn by_frequency(leaves: &[Entries], is_single: bool) -> Vec<f64> {
    let mut bits: Vec<_> = leaves
        .iter()
        .flatten()
        .map(|entry| entry.1)
        .filter(|&bits| is_single || bits != 0)
        .collect();
    bits.sort_unstable();
    let mut runs: Vec<_> = bits.chunk_by(u64::eq).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    (!is_single)
        .then_some(0.0)
        .into_iter()
        .chain(runs.iter().map(|run| f64::from_bits(run[0])))
        .collect()
}

/// The greatest unit that some values are all multiples of, unless it is below `least`.
fn common_unit<'a>(mut values: impl Iterator<Item = &'a f64>, least: f64) -> Option<f64> {
    values.try_fold(0.0, |mut unit, value| {
        // Euclid's algorithm is exact for floats.
        let mut rest = value.abs();
        while rest > 0.0 {
            (unit, rest) = (rest, unit % rest);
        }
        (unit == 0.0 || unit >= least).then_some(unit)
    })
}

/// Small multiples of one unit, which for a tally should divide the base too. They may be shifted to
/// start at 0 if the trees take the scores in turn, since each score's total shift is then known.
fn whole(leaves: &[Entries], all: &[f64], base: &[f64], may_shift: bool) -> Option<Numbered> {
    let finest = all.iter().fold(0.0, |largest, value| value.abs().max(largest)) / MOST_UNITS;
    let unit =
        common_unit(all.iter().chain(base), finest).or_else(|| common_unit(all.iter(), finest))?;
    let unit = if unit > 0.0 { unit } else { 1.0 };
    let least = all
        .iter()
        .map(|value| (value / unit) as i32)
        .min()
        .filter(|&least| may_shift || least >= 0)?;
    let least = if may_shift { least } else { 0 };
    Some((
        Worth::Whole { least, unit },
        numbered(leaves, |value| ((value / unit) as i32 - least) as u32),
    ))
}

/// A forest's shares are ratios of small counts, perhaps divided by the number of trees.
fn shares(leaves: &[Entries]) -> Option<Numbered> {
    let values =
        |entries: &Entries| Vec::from_iter(entries.iter().map(|entry| f64::from_bits(entry.1)));
    let divisor = Some((1.0 / values(&leaves[0]).iter().sum::<f64>()).round())
        .filter(|divisor| (1.0..=10_000.0).contains(divisor))?;
    let counts = |entries: &Entries| {
        let values = values(entries);
        let least = values.iter().copied().filter(|&value| value > 0.0).reduce(f64::min)? * divisor;
        let totals = (1..=MOST_TOTAL as u32)
            .map(|count| (f64::from(count) / least).round())
            .take_while(|&total| total <= MOST_TOTAL);
        let count = |value: f64, total: f64| (value * divisor * total).round() as u32;
        let is_exact = |&total: &f64| {
            let gives = |&value: &f64| {
                f64::from(f32::from_bits(ratio(count(value, total), (total * divisor) as u32)))
                    == value
            };
            total >= 1.0
                && values.iter().map(|&value| f64::from(count(value, total))).sum::<f64>() == total
                && values.iter().all(gives)
        };
        let total = totals.into_iter().find(is_exact)?;
        Some(
            entries
                .iter()
                .zip(&values)
                .map(|(entry, &value)| (entry.0, count(value, total)))
                .collect(),
        )
    };
    Some((Worth::Share(divisor as u32), leaves.iter().map(counts).collect::<Option<_>>()?))
}

/// Any values, each written once to `shared`.
fn indexed(leaves: &[Entries], all: &[f64], shared: &mut Bits) -> Numbered {
    let is_narrow = all.iter().all(|&value| f64::from(value as f32) == value);
    for &value in all {
        if is_narrow {
            shared.push((value as f32).to_bits().into(), 32)
        } else {
            shared.push(value.to_bits(), 64)
        }
    }
    let indices: HashMap<_, _> = all.iter().map(|value| value.to_bits()).zip(0..).collect();
    (
        if is_narrow { Worth::Narrow(0) } else { Worth::Wide(0) },
        numbered(leaves, |value| indices[&value.to_bits()]),
    )
}
