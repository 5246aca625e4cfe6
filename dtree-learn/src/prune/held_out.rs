//! What each node would cost as a leaf on rows that it never saw, and reduced-error pruning.

use std::ops::{Add, AddAssign, Sub};

use dtree_data::Table;
use dtree_data::Targets;
use dtree_model::tree::{NodeId, Outcome, Stats, Tree};

/// The weighted sum of some rows' losses, and of their squares for a standard error. A row's loss
/// is 1 for a wrong class, or its squared error.
#[derive(Clone, Copy, Default)]
pub(crate) struct Loss {
    pub sum: f64,
    pub squares: f64,
}

impl Add for Loss {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, squares: self.squares + other.squares }
    }
}

impl Sub for Loss {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { sum: self.sum - other.sum, squares: self.squares - other.squares }
    }
}

impl AddAssign for Loss {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Each node's prediction as a number: its class's index, or its mean.
pub(crate) fn predictions(tree: &Tree<Stats>) -> Vec<f64> {
    let prediction = |node: &Stats| match node.outcome {
        Outcome::Mean(mean) => mean,
        Outcome::Classes(_) => node.majority().map_or(0.0, |(class, _)| class as f64),
    };
    tree.nodes.iter().map(|node| prediction(&node.value)).collect()
}

/// One row's loss under one of those predictions, without its weight.
#[inline(always)]
pub(crate) fn row_loss(table: &Table, row: u32, prediction: f64) -> f64 {
    match &table.targets {
        Targets::Classes { classes, .. } => {
            (classes.as_slice()[row as usize] as f64 != prediction) as u8 as f64
        }
        Targets::Values(values) => {
            let error = values.as_slice()[row as usize] - prediction;
            error * error
        }
    }
}

/// By node: how much more the rows that reach it lose if it is a leaf than if its children are.
/// Also their loss if the root is a leaf.
pub(crate) fn savings(tree: &Tree<Stats>, table: &Table, rows: &[u32]) -> (Vec<Loss>, Loss) {
    let predictions = predictions(tree);
    let (mut savings, mut root) = (vec![Loss::default(); tree.nodes.len()], Loss::default());
    for &row in rows {
        let weight = table.weight(row);
        let loss_at = |id: NodeId| {
            let loss = row_loss(table, row, predictions[id.0]);
            Loss { sum: weight * loss, squares: weight * loss * loss }
        };
        let (mut id, mut loss) = (NodeId::ROOT, loss_at(NodeId::ROOT));
        root += loss;
        while let Some(split) = &tree[id].split
            && let Some(branch) = split.branch(table.key(row, split.feature))
        {
            let below = loss_at(split.child(branch));
            savings[id.0] += loss - below;
            (id, loss) = (split.child(branch), below);
        }
    }
    (savings, root)
}

/// The smallest subtree with the least loss on the rows (Quinlan, 1987).
pub(crate) fn reduced_error(tree: Tree<Stats>, table: &Table, rows: &[u32]) -> Tree<Stats> {
    let (savings, root) = savings(&tree, table, rows);
    let mut saved = vec![0.0; savings.len()];
    for id in tree.ids().rev() {
        let sum = tree[id].children().fold(savings[id.0].sum, |sum, child| sum + saved[child.0]);
        saved[id.0] = if sum > root.sum * 1e-13 { sum } else { 0.0 };
    }
    tree.cut(|id| saved[id.0] > 0.0)
}
