//! C4.5's pruning (Quinlan, 1993). A leaf's error rate is estimated by the upper end of a
//! confidence interval. From the bottom up, a node becomes a leaf, or gives way to its largest
//! branch ("subtree raising"), unless that is estimated to cost over a tenth of an error.

use std::ops::Range;

use super::recount::Recounter;
use dtree_data::Table;
use dtree_data::Targets;
use dtree_model::tree::{NodeId, Stats, Tree};
use dtree_options::Criterion;

const MARGIN: f64 = 0.1;

struct Estimator {
    confidence: f64,
    /// The normal deviate that leaves `confidence` in the upper tail.
    z: f64,
}

impl Estimator {
    fn new(confidence: f64) -> Self {
        let (mut low, mut high) = (0.0, 40.0);
        for _ in 0..64 {
            let middle = f64::midpoint(low, high);
            let tail = libm::erfc(middle / std::f64::consts::SQRT_2) / 2.0;
            (low, high) = if tail > confidence { (middle, high) } else { (low, middle) };
        }
        Self { confidence, z: low }
    }

    /// The errors to expect of a leaf that has this weight and makes these on its own rows.
    fn errors(&self, weight: f64, errors: f64) -> f64 {
        if errors < 1.0 {
            // The normal approximation fails near 0, so this runs from the exact bound there.
            let none = weight * (1.0 - libm::pow(self.confidence, 1.0 / weight));
            return if errors == 0.0 {
                none
            } else {
                none + errors * (self.errors(weight, 1.0).max(1.0) - none)
            };
        }
        if errors + 0.5 >= weight {
            return weight;
        }
        let (rate, z2) = ((errors + 0.5) / weight, self.z * self.z);
        let spread = self.z * (rate * (1.0 - rate) / weight + z2 / (4.0 * weight * weight)).sqrt();
        weight * (rate + z2 / (2.0 * weight) + spread) / (1.0 + z2 / weight)
    }

    fn of_leaf(&self, node: &Stats) -> f64 {
        self.errors(node.weight, node.loss())
    }
}

enum Visit {
    Down(NodeId, Range<usize>),
    Up(NodeId, Vec<(NodeId, Range<usize>)>),
}

pub(crate) fn prune(
    tree: Tree<Stats>,
    table: &Table,
    rows: &mut [u32],
    criterion: Criterion,
    confidence: f64,
) -> Tree<Stats> {
    let mut tree = without_idle_splits(tree);
    let (estimator, mut recounter) = (Estimator::new(confidence), Recounter::new(table, criterion));
    // By node: its subtree's estimate, and the rows that it was last pruned with.
    let (mut estimates, mut sizes) = (Vec::new(), Vec::new());
    let mut pending = vec![Visit::Down(NodeId::ROOT, 0..rows.len())];
    while let Some(visit) = pending.pop() {
        let (id, children) = match visit {
            Visit::Up(id, children) => (id, children),
            // Raising only adds rows, and a subtree that gets none stays as it is.
            Visit::Down(id, range) if sizes.get(id.0) == Some(&range.len()) => continue,
            Visit::Down(id, range) => {
                sizes.resize(tree.nodes.len(), 0);
                sizes[id.0] = range.len();
                let children = recounter.node(&mut tree, id, rows, range);
                pending.push(Visit::Up(id, children.clone()));
                pending
                    .extend(children.into_iter().map(|(child, range)| Visit::Down(child, range)));
                continue;
            }
        };
        estimates.resize(tree.nodes.len(), 0.0);
        let as_leaf = estimator.of_leaf(&tree[id].value);
        estimates[id.0] = as_leaf;
        let Some((largest, own)) = children
            .iter()
            .max_by(|a, b| tree[a.0].value.weight.total_cmp(&tree[b.0].value.weight))
        else {
            continue;
        };
        let range = children[0].1.start..children[children.len() - 1].1.end;
        let as_is: f64 = children.iter().map(|(child, _)| estimates[child.0]).sum();
        let raised = match tree[*largest].split {
            None => as_leaf,
            Some(_) => {
                let others = rows[range.start..own.start].iter().chain(&rows[own.end..range.end]);
                estimates[largest.0] + added_errors(&tree, *largest, table, others, &estimator)
            }
        };
        if as_leaf <= as_is.min(raised) + MARGIN {
            tree[id].split = None;
        } else if raised <= as_is + MARGIN {
            (tree[id].split, sizes[id.0]) = (tree[*largest].split.take(), 0);
            pending.push(Visit::Down(id, range));
        } else {
            estimates[id.0] = as_is;
        }
    }
    tree.tidy()
}

/// Removes the subtrees that get no more training rows right than a leaf would.
fn without_idle_splits(tree: Tree<Stats>) -> Tree<Stats> {
    let mut errors: Vec<_> = tree.nodes.iter().map(|node| node.value.loss()).collect();
    let mut helps = vec![false; errors.len()];
    for id in tree.ids().rev().filter(|&id| tree[id].split.is_some()) {
        let below: f64 = tree[id].children().map(|child| errors[child.0]).sum();
        helps[id.0] = below < errors[id.0] - 1e-3;
        errors[id.0] = below;
    }
    tree.cut(|id| helps[id.0])
}

/// How much a subtree's estimate rises if these rows join its own.
fn added_errors<'a>(
    tree: &Tree<Stats>,
    root: NodeId,
    table: &Table,
    rows: impl Iterator<Item = &'a u32>,
    estimator: &Estimator,
) -> f64 {
    let Targets::Classes { classes, .. } = &table.targets else { return 0.0 };
    // A category that a multiway split never saw would get a new leaf there.
    let arrival = |&row: &u32| {
        let id = tree.route_from(root, |feature| table.key(row, feature));
        let category = tree[id].split.as_ref().and_then(|split| table.key(row, split.feature));
        ((id.0 as u64) << 32 | category.unwrap_or(0) << 16 | u64::from(classes[row as usize]), row)
    };
    let mut arrivals: Vec<_> = rows.map(arrival).collect();
    arrivals.sort_unstable_by_key(|arrival| arrival.0);
    let rise = |group: &[(u64, u32)]| {
        let leaf = Some(&tree[NodeId((group[0].0 >> 32) as usize)])
            .filter(|node| node.split.is_none())
            .map(|node| &node.value);
        let (mut weight, mut right) =
            leaf.map_or((0.0, 0.0), |leaf| (leaf.weight, leaf.weight - leaf.loss()));
        for same in group.chunk_by(|a, b| a.0 == b.0) {
            let added: f64 = same.iter().map(|&(_, row)| table.weight(row)).sum();
            let own = leaf.and_then(|leaf| {
                leaf.classes().iter().find(|class| class.0 == classes[same[0].1 as usize])
            });
            (weight, right) = (weight + added, right.max(added + own.map_or(0.0, |class| class.1)));
        }
        estimator.errors(weight, weight - right) - leaf.map_or(0.0, |leaf| estimator.of_leaf(leaf))
    };
    arrivals.chunk_by(|a, b| a.0 >> 16 == b.0 >> 16).map(rise).sum()
}
