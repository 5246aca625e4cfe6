//! A node's targets, in the form that the scans read.

use super::Prepared;
use dtree_model::tree::Stats;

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
    pub(super) fn set_classes(&mut self, data: &Prepared, node: &Stats, weight: i64) {
        self.channels.resize(data.table.schema.classes.len(), 0);
        self.classes.clear();
        self.totals.clear();
        for &(class, weight) in node.classes() {
            self.channels[class as usize] = self.classes.len();
            self.classes.push(class as usize);
            self.totals.push((weight / data.unit) as i64);
        }
        self.weight = weight;
    }

    #[inline]
    pub(super) fn set_residuals(
        &mut self,
        data: &Prepared,
        rows: &[u32],
        residual: impl Fn(usize) -> f64,
    ) {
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
        self.totals.clear();
        self.totals.extend([total, sum]);
        self.weight = total;
    }
}
