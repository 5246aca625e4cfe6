//! A node's targets, in the form that the scans read.

use super::Prepared;
use dtree_data::Targets;
use dtree_model::tree::Stats;

/// All the copies of one row in a bootstrap sample.
#[derive(Clone, Copy, Default)]
pub(super) struct Draw {
    pub row: u32,
    pub channel: u32,
    /// Their weight, and their residuals.
    pub sums: [i64; 2],
}

/// A histogram has several *channels* for each bin: the weight of each of the node's classes, or
/// else a weight and a sum of residuals.
#[derive(Default)]
pub(super) struct NodeTargets {
    /// By class: its channel. Deep nodes hold few classes, so their bins are short.
    pub channels: Vec<usize>,
    /// By channel: its class.
    pub classes: Vec<usize>,
    /// By row: its weighted distance from the node's mean, in fixed point.
    pub residuals: Vec<i64>,
    /// Where features are kept apart: the node's rows, gathered once for all of them.
    draws: Vec<Draw>,
    draw_count: usize,
    /// By channel: the node's total.
    pub totals: Vec<i64>,
    pub weight: i64,
    /// The score of not splitting, and how much of a score makes a gain of 1.
    pub unsplit: f64,
    pub per_gain: f64,
    /// The score of a split into pure children, which nothing beats.
    pub perfect: f64,
    /// Scores this close are equal but for rounding.
    pub tolerance: f64,
}

impl NodeTargets {
    pub(super) fn set_classes(&mut self, data: &Prepared, rows: &[u32], node: &Stats, weight: i64) {
        self.channels.resize(data.table.schema.classes.len(), 0);
        self.classes.clear();
        self.totals.clear();
        for &(class, weight) in node.classes() {
            self.channels[class as usize] = self.classes.len();
            self.classes.push(class as usize);
            self.totals.push((weight / data.unit) as i64);
        }
        self.weight = weight;
        if let (true, Targets::Classes { classes, .. }) = (data.is_apart, &data.table.targets) {
            let (channels, classes) = (&*self.channels, classes.as_slice());
            self.draw_count = gather(
                &mut self.draws,
                data,
                rows,
                #[inline(always)]
                |row, _| (channels[classes[row] as usize] as u32, 0),
            )
            .0;
        }
    }

    #[inline(always)]
    pub(super) fn draws(&self) -> &[Draw] {
        &self.draws.as_slice()[..self.draw_count]
    }

    #[inline]
    pub(super) fn set_residuals(
        &mut self,
        data: &Prepared,
        rows: &[u32],
        residual: impl Fn(usize) -> f64,
    ) {
        if data.is_apart {
            let sums;
            (self.draw_count, sums) = gather(
                &mut self.draws,
                data,
                rows,
                #[inline(always)]
                |row, weight| (0, (residual(row) * weight as f64) as i64),
            );
            return self.set_totals(sums);
        }
        if self.residuals.is_empty() {
            self.residuals = vec![0; data.table.rows.len()];
        }
        let (residuals, weights) = (self.residuals.as_mut_slice(), data.weights.as_slice());
        let (mut total, mut sum, mut index) = (0, 0, 0);
        while index < rows.len() {
            let row = rows[index] as usize;
            let weight = if weights.is_empty() { 1 } else { weights[row] };
            residuals[row] = (residual(row) * weight as f64) as i64;
            (total, sum, index) = (total + weight, sum + residuals[row], index + 1);
        }
        self.set_totals([total, sum]);
    }

    #[inline(always)]
    pub(super) fn set_totals(&mut self, [weight, sum]: [i64; 2]) {
        self.totals.clear();
        self.totals.push(weight);
        self.totals.push(sum);
        self.weight = weight;
    }
}

/// Fills in the draws of these rows, whose copies are adjacent, and returns how many there are,
/// with their sums. `target` gives a row's channel and residual, given its weight.
#[inline(always)]
fn gather(
    draws: &mut Vec<Draw>,
    data: &Prepared,
    mut rows: &[u32],
    target: impl Fn(usize, i64) -> (u32, i64),
) -> (usize, [i64; 2]) {
    if draws.len() < rows.len() {
        draws.resize(rows.len(), Draw::default());
    }
    let (draws, weights) = (draws.as_mut_slice(), data.weights.as_slice());
    let (mut count, mut last, mut own, mut all) = (0, u32::MAX, [0; 2], [0; 2]);
    while let [row, later @ ..] = rows {
        let weight = if weights.is_empty() { 1 } else { weights[*row as usize] };
        let ((channel, residual), is_copy) = (target(*row as usize, weight), *row == last);
        let kept = -(is_copy as i64);
        (own, all) = (
            [(own[0] & kept) + weight, (own[1] & kept) + residual],
            [all[0] + weight, all[1] + residual],
        );
        (count, last, rows) = (count + !is_copy as usize, *row, later);
        draws[count - 1] = Draw { row: last, channel, sums: own };
    }
    (count, all)
}
