//! Counts a node's rows. The result does not depend on their order.

use std::ops::Range;

use super::impurity::impurity;
use dtree_data::Table;
use dtree_data::Targets;
use dtree_model::tree::{Node, NodeId, Outcome, Stats, Tree};
use dtree_options::Criterion;

#[derive(Default)]
pub(crate) struct Summarizer {
    /// By class, and all zero between calls.
    weights: Vec<f64>,
}

impl Summarizer {
    /// There must be at least one row.
    pub(crate) fn stats(&mut self, table: &Table, criterion: Criterion, rows: &[u32]) -> Stats {
        let weights = table.weights.as_deref().unwrap_or_default();
        match &table.targets {
            Targets::Classes { classes, labels } => {
                self.weights.resize(labels.len(), 0.0);
                of_classes(count(&mut self.weights, classes, weights, rows), criterion)
            }
            Targets::Values(values) => average(values, weights, rows),
        }
    }

    /// Adds a leaf for each of a parent's ranges of the rows. The largest gets its classes by subtraction.
    pub(super) fn add_children(
        &mut self,
        table: &Table,
        criterion: Criterion,
        tree: &mut Tree<Stats>,
        parent: NodeId,
        rows: &[u32],
        ranges: &[Range<usize>],
    ) {
        let (first, has_classes) = (tree.nodes.len(), !tree[parent].value.classes().is_empty());
        let largest =
            (0..ranges.len()).max_by_key(|&branch| ranges[branch].len()).filter(|_| has_classes);
        for (branch, range) in ranges.iter().enumerate() {
            let stats = if largest == Some(branch) {
                Stats::default()
            } else {
                self.stats(table, criterion, &rows[range.clone()])
            };
            tree.nodes.push(Node::leaf(stats));
        }
        if let Some(branch) = largest {
            tree.nodes[first + branch].value =
                remainder(&tree[parent].value, &tree.nodes[first..], criterion);
        }
    }
}

fn of_classes(counts: Vec<(u32, f64)>, criterion: Criterion) -> Stats {
    let weights = counts.iter().map(|class| class.1);
    let weight = weights.clone().sum();
    let impurity = if counts.len() == 1 { 0.0 } else { impurity(criterion, weights, weight) };
    Stats { weight, impurity, outcome: Outcome::Classes(counts) }
}

/// The child that holds the parent's classes less its siblings'. Sums of weights are exact.
fn remainder(parent: &Stats, siblings: &[Node<Stats>], criterion: Criterion) -> Stats {
    let mut counts = parent.classes().to_vec();
    for sibling in siblings {
        let (all, mut at) = (counts.as_mut_slice(), 0);
        for &(class, weight) in sibling.value.classes() {
            while all[at].0 != class {
                at += 1;
            }
            all[at].1 -= weight;
        }
    }
    counts.retain(|class| class.1 > 0.0);
    of_classes(counts, criterion)
}

fn count(totals: &mut [f64], classes: &[u32], weights: &[f64], rows: &[u32]) -> Vec<(u32, f64)> {
    let (mut counts, mut index, weighted) = (Vec::new(), 0, !weights.is_empty());
    while index < rows.len() {
        let row = rows[index] as usize;
        let total = &mut totals[classes[row] as usize];
        if *total == 0.0 {
            counts.push((classes[row], 0.0));
        }
        *total += if weighted { weights[row] } else { 1.0 };
        index += 1;
    }
    counts.sort_unstable_by_key(|class| class.0);
    for (class, weight) in &mut counts {
        *weight = std::mem::take(&mut totals[*class as usize]);
    }
    counts
}

/// A power of two that brings a positive `size` just below 2 to the power `bits`.
pub(crate) fn scale_for(size: f64, bits: i32) -> f64 {
    let exponent = (size.to_bits() >> 52) as i32 - 1022;
    f64::from_bits((((bits - exponent).clamp(-1000, 1000) + 1023) as u64) << 52)
}

/// The mean and the mean squared error, from centred sums in fixed point.
fn average(values: &[f64], weights: &[f64], rows: &[u32]) -> Stats {
    let weighted = !weights.is_empty();
    let (mut low, mut high, mut weight, mut index) = (f64::INFINITY, f64::NEG_INFINITY, 0.0, 0);
    while index < rows.len() {
        let value = values[rows[index] as usize];
        low = if value < low { value } else { low };
        high = if value > high { value } else { high };
        weight += if weighted { weights[rows[index] as usize] } else { 1.0 };
        index += 1;
    }
    if low == high {
        return Stats { weight, impurity: 0.0, outcome: Outcome::Mean(low) };
    }
    let units = if weighted { scale_for(weight, 53) } else { 1.0 };
    // The mean of `(value - centre) * scale`, or of its square, each of which is below 2⁶².
    let moment = |centre: f64, scale: f64, squared: bool| {
        let (mut sum, mut index) = (0i128, 0);
        while index < rows.len() {
            let row = rows[index] as usize;
            let distance = (values[row] - centre) * scale;
            let term = (if squared { distance * distance } else { distance }) as i64 as i128;
            sum += if weighted { term * (weights[row] * units) as i64 as i128 } else { term };
            index += 1;
        }
        sum as f64 / (weight * units)
    };
    let (fine, coarse) = (scale_for(high - low, 62), scale_for(high - low, 31));
    // Where it can, it sums the values themselves, so that 1, 2 and 4 average to exactly 7/3.
    let centre = if low <= high - low && high >= low - high { 0.0 } else { low };
    let mean = (centre + moment(centre, fine / 2.0, false) / (fine / 2.0)).clamp(low, high);
    let impurity = (moment(mean, coarse, true) / coarse / coarse).max(f64::MIN_POSITIVE);
    Stats { weight, impurity, outcome: Outcome::Mean(mean) }
}
