//! Fits a finished ensemble's leaves again, all together, as small multiples of one unit.
//!
//! Each leaf adds one value to one score. Tree by tree, it takes a Newton step on the loss of the
//! whole ensemble, held back toward the value that it grew with (Ren and others, 2015). The last
//! pass rounds, so that later trees make up for what earlier ones lost.

use std::collections::BTreeMap;

use dtree_data::{Table, Targets};
use dtree_model::estimator::{Ensemble, Estimator, Link};
use dtree_model::tree::{NodeId, Prediction, Tree};

use crate::fit::Fitter;
use crate::grow::Partitioner;

const PASSES: usize = 3;
/// The leaves' rows are kept between passes, up to so many in all.
const MOST_KEPT_ROWS: usize = 1 << 25;

/// A score, what is added to it, and the value that it grew with.
#[derive(Clone, Copy, Default)]
struct Leaf {
    score: usize,
    value: f64,
    grown: f64,
    rows: usize,
}

/// The multiples of a unit that a leaf can hold.
#[derive(Clone, Copy)]
struct Grid {
    unit: f64,
    least: f64,
    most: f64,
}

impl Grid {
    /// The one of so many bits that spans the values.
    fn spanning(values: impl Iterator<Item = f64>, bits: f64) -> Self {
        let (low, high) =
            values.fold((0.0, 0.0), |(low, high), value| (value.min(low), value.max(high)));
        let steps = bits.exp2() - 1.0;
        // The unit keeps 7 of its 53 bits, so that every sum of its multiples is exact.
        let unit = Some(f64::from_bits(((high - low) / steps).to_bits() >> 46 << 46))
            .filter(|unit| unit.is_normal())
            .unwrap_or(1.0);
        let least = (low / unit).round().max(-steps);
        Self { unit, least, most: least + steps }
    }

    fn nearest(self, value: f64) -> f64 {
        (value / self.unit).round().clamp(self.least, self.most) * self.unit + 0.0
    }
}

/// The training rows' scores: amounts as they are, and for classes e to their power.
struct Scores<'a> {
    table: &'a Table,
    /// The class that a single score speaks for.
    positive: Option<usize>,
    /// By score, and then by row.
    all: Vec<Vec<f64>>,
    /// By row, for classes: the sum of those.
    totals: Vec<f64>,
}

impl<'a> Scores<'a> {
    fn new(table: &'a Table, ensemble: &Ensemble) -> Self {
        let (rows, positive) = (table.rows.len(), ensemble.cut.map(|cut| cut.0));
        let is_amount = table.schema.classes.is_empty();
        let first: Vec<_> = ensemble
            .base
            .iter()
            .map(|&base| if is_amount { base } else { libm::exp(base) })
            .collect();
        let total = first.iter().sum::<f64>() + f64::from(positive.is_some());
        Self {
            table,
            positive,
            all: first.iter().map(|&first| vec![first; rows]).collect(),
            totals: vec![total; rows],
        }
    }

    fn add(&mut self, mut rows: &[u32], score: usize, change: f64) {
        let (is_amount, factor) = (self.table.schema.classes.is_empty(), libm::exp(change));
        let (all, totals) = (self.all[score].as_mut_slice(), self.totals.as_mut_slice());
        while let [row, others @ ..] = rows {
            let own = &mut all[*row as usize];
            let before = *own;
            *own = if is_amount { before + change } else { before * factor };
            (totals[*row as usize], rows) = (totals[*row as usize] - before + *own, others);
        }
    }

    /// The sums of some rows' negated gradients and of their hessians.
    fn slopes(&self, mut rows: &[u32], score: usize) -> [f64; 2] {
        let (all, totals, class) = (
            self.all[score].as_slice(),
            self.totals.as_slice(),
            self.positive.unwrap_or(score) as u32,
        );
        let (mut gradient, mut hessian) = (0.0, 0.0);
        while let [row, others @ ..] = rows {
            let (at, weight) = (*row as usize, self.table.weight(*row));
            let own = all[at];
            let (residual, curvature) = match &self.table.targets {
                Targets::Values(values) => (values.as_slice()[at] - own, 1.0),
                Targets::Classes { classes, .. } => {
                    let probability = if own < totals[at] { own / totals[at] } else { 1.0 };
                    (
                        f64::from(classes.as_slice()[at] == class) - probability,
                        probability * (1.0 - probability),
                    )
                }
            };
            (gradient, hessian, rows) =
                (gradient + weight * residual, hessian + weight * curvature, others);
        }
        [gradient, hessian]
    }
}

/// The trees of a forest or of boosting as plain sums, with the head that adds them up.
fn as_sums(
    estimator: &Estimator,
    ensemble: &Ensemble,
    classes: usize,
) -> (Vec<Tree<Leaf>>, Ensemble) {
    let (count, is_forest) = (estimator.trees.len() as f64, ensemble.divisor_and_factor.is_some());
    // What a forest's score is when all its trees are sure.
    let margin = 4.0 + libm::log(classes.max(2) as f64 - 1.0);
    let leaf = |value: &Prediction, own: usize| {
        let (score, value) = match (value, classes) {
            _ if !is_forest => (own, value.score(0)),
            (_, 0) => (0, value.score(0) / count),
            (Prediction::Amount(share), _) => (0, margin * (2.0 * share - 1.0) / count),
            (shares, _) => {
                let (class, even) = (shares.class(None), 1.0 / classes as f64);
                (class, margin * (shares.score(class) - even) / (1.0 - even).max(even) / count)
            }
        };
        Leaf { score, value, grown: value, rows: 0 }
    };
    let trees = estimator
        .trees
        .iter()
        .zip(&ensemble.scores)
        .map(|(tree, &own)| tree.map(|id| leaf(&tree[id].value, own)));
    let head = match is_forest && classes > 0 {
        true => {
            let link = if ensemble.cut.is_some() { Link::Logistic } else { Link::Softmax };
            Ensemble {
                cut: ensemble.cut.map(|cut| (cut.0, 0.0)),
                ..Ensemble::sum(ensemble.scores.clone(), vec![0.0; ensemble.base.len()], link)
            }
        }
        false => Ensemble { divisor_and_factor: None, ..ensemble.clone() },
    };
    (trees.collect(), head)
}

/// The estimator with its leaves fitted to these rows, and rounded.
pub(super) fn refitted(fitter: Fitter, rows: &[u32], estimator: Estimator) -> Estimator {
    let (table, grown) =
        (fitter.data.table, estimator.ensemble.as_ref().expect("it is an ensemble"));
    let (classes, is_forest) = (table.schema.classes.len(), grown.divisor_and_factor.is_some());
    let (mut trees, mut ensemble) = as_sums(&estimator, grown, classes);
    let (mut scores, mut partitioner) =
        (Scores::new(table, &ensemble), Partitioner::of(fitter.data, 1));
    let mut kept = vec![Vec::new(); trees.len().min(MOST_KEPT_ROWS / rows.len())];
    let mut each_leaf = |trees: &mut [Tree<Leaf>],
                         scores: &mut Scores,
                         change: &dyn Fn(&Scores, &Leaf, &[u32]) -> f64| {
        for (index, tree) in trees.iter_mut().enumerate() {
            let passing = &mut Vec::new();
            let leaves = kept.get_mut(index).unwrap_or(passing);
            if leaves.is_empty() {
                partitioner
                    .descend(tree, NodeId::ROOT, rows, |id, rows| leaves.push((id, rows.to_vec())));
            }
            for (id, rows) in leaves {
                let leaf = &mut tree[*id].value;
                let value = change(scores, leaf, rows);
                // A leaf's value is in the scores once it has counted its rows.
                scores.add(rows, leaf.score, value - if leaf.rows > 0 { leaf.value } else { 0.0 });
                (leaf.value, leaf.rows) = (value, rows.len());
            }
        }
    };
    each_leaf(&mut trees, &mut scores, &|_, leaf, _| leaf.value);
    let values = |trees: &[Tree<Leaf>]| {
        Vec::from_iter(
            trees
                .iter()
                .flat_map(|tree| &tree.nodes)
                .filter(|node| node.split.is_none())
                .map(|node| node.value.value),
        )
    };
    let size = mean_square(values(&trees).into_iter()).max(f64::MIN_POSITIVE);
    let noise = match &table.targets {
        Targets::Values(values) => {
            mean_square(rows.iter().map(|&row| values[row as usize] - scores.all[0][row as usize]))
        }
        Targets::Classes { .. } => 1.0,
    };
    let votes = is_forest && ensemble.base.len() > 1;
    // Boosting has fitted its leaves to one another already, and a forest has not.
    let hold = noise / size
        * match (is_forest, classes) {
            (true, 0) => 0.5,
            (true, _) => 0.2,
            (false, 0) => 8.0,
            (false, _) => 2.0,
        };
    let stepped = |scores: &Scores, leaf: &Leaf, rows: &[u32]| {
        let [gradient, hessian] = scores.slopes(rows, leaf.score);
        let step = (gradient - hold * (leaf.value - leaf.grown)) / (hessian + hold);
        // A step could break `monotone`, and rounding cannot.
        let step = if step.is_finite() && fitter.goal.monotone.is_empty() { step } else { 0.0 };
        let value = leaf.value + if classes > 0 { step.clamp(-1.0, 1.0) } else { step };
        if votes { value.max(0.0) } else { value }
    };
    (1..PASSES).for_each(|_| each_leaf(&mut trees, &mut scores, &stepped));
    let bits = match classes {
        0 => 6.0,
        _ if votes => 3.0,
        _ => 4.0,
    };
    let grid = Grid::spanning(values(&trees).into_iter(), bits);
    each_leaf(&mut trees, &mut scores, &|scores, leaf, rows| {
        grid.nearest(stepped(scores, leaf, rows))
    });
    if classes > 0 {
        ensemble
            .base
            .iter_mut()
            .for_each(|base| *base = (*base / grid.unit).round() * grid.unit + 0.0);
    }
    Estimator {
        trees: trees.into_iter().map(|tree| finished(tree, grid, votes)).collect(),
        ensemble: Some(ensemble),
        ..estimator
    }
}

fn mean_square(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    crate::score::sum(values.map(|value| value * value)) / count
}

/// Drops the splits that no longer matter, and gives the others the mean of their leaves.
fn finished(mut tree: Tree<Leaf>, grid: Grid, votes: bool) -> Tree {
    let mut values = vec![BTreeMap::new(); tree.nodes.len()];
    for id in tree.ids().rev() {
        let Some([low, high]) =
            tree[id].split.as_ref().map(|split| [0, 1].map(|branch| split.child(branch)))
        else {
            let Leaf { score, value, .. } = tree[id].value;
            let value = grid.nearest(value);
            values[id.0].insert(if votes && value == 0.0 { 0 } else { score }, value);
            continue;
        };
        tree[id].value.rows = tree[low].value.rows.max(1) + tree[high].value.rows.max(1);
        if tree[low].split.is_none()
            && tree[high].split.is_none()
            && values[low.0] == values[high.0]
        {
            (tree[id].split, values[id.0]) = (None, values[low.0].clone());
            continue;
        }
        for child in [low, high] {
            let share = tree[child].value.rows.max(1) as f64 / tree[id].value.rows as f64;
            for (score, value) in values[child.0].clone() {
                *values[id.0].entry(score).or_default() += share * value;
            }
        }
    }
    let prediction = |id: NodeId| match votes {
        true => Prediction::Shares(
            values[id.0].iter().map(|(&class, &value)| (class as u32, value as f32)).collect(),
        ),
        false => Prediction::Amount(values[id.0].values().sum::<f64>() + 0.0),
    };
    tree.map(prediction).tidy()
}
