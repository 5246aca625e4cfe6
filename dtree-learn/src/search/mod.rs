//! `optimize = true`: a local search for the most accurate tree within a budget.
//!
//! Several trees start from different roots. A *sweep* goes down a tree and tries at each node a
//! subtree grown afresh from another split (`regrow`), with every split then refitted (`refit`).
//! It ends by moving leaves to where they gain most. After each round the worse half of the trees
//! drop out. Effort is counted in sweeps, and each tree has its own seed, so the result is the same
//! on any machine and any number of threads.

mod refit;
mod regrow;

use crate::grow::{Grower, Prepared, Rules, Sample};
use crate::random::{Random, mix};
use crate::threads::Threads;
use dtree_data::Table;
use dtree_model::tree::{Stats, Tree};
use dtree_options::Criterion;

/// Trees in the first round, at an effort of 1.
const STARTS: f64 = 8.0;
/// The weight of the Brier score beside the count of errors. Errors alone are flat and noisy: they
/// cannot tell a clean leaf from a barely right one.
const BRIER_WEIGHT: f64 = 0.1;

/// One tree's search.
struct Searcher<'a> {
    table: &'a Table,
    grower: Grower<'a>,
    random: Random,
    max_depth: usize,
    /// By row, for `refit` and `regrow` to fill as they need.
    preferences: Vec<f64>,
    marks: Vec<bool>,
}

/// What a node costs as a leaf.
fn leaf_cost(node: &Stats) -> f64 {
    let squares: f64 = node.classes().iter().map(|class| class.1 * class.1).sum();
    node.loss()
        + if squares > 0.0 { BRIER_WEIGHT * (node.weight - squares / node.weight) } else { 0.0 }
}

fn cost(tree: &Tree<Stats>) -> f64 {
    tree.nodes.iter().filter(|node| node.split.is_none()).map(|node| leaf_cost(&node.value)).sum()
}

/// Whether the rival costs less by more than rounding.
fn is_better(rival: &Tree<Stats>, own: &Tree<Stats>) -> bool {
    cost(rival) < cost(own) * (1.0 - 1e-9)
}

/// The best tree that the search finds with so many leaves, within the rules' depth.
pub(crate) fn optimize(
    data: &Prepared,
    sample: &Sample,
    rules: &Rules,
    leaves: usize,
    effort: f64,
    seed: u64,
    threads: Threads,
) -> Tree<Stats> {
    let starts = (STARTS * effort).ceil() as u64;
    let start = |start| {
        let mut searcher = Searcher::new(data, rules, Random(mix(seed) ^ start));
        let tree = searcher.regrow(sample, leaves, 0, start == 0);
        searcher.sweeps(tree, sample, leaves, 1)
    };
    let (mut contenders, mut sweeps) = (threads.map((0..starts).collect(), start), 1);
    loop {
        contenders.sort_by(|(a, _), (b, _)| {
            cost(a).total_cmp(&cost(b)).then(a.leaves().cmp(&b.leaves()))
        });
        if contenders.len() <= 2 {
            break;
        }
        contenders.truncate(contenders.len().div_ceil(2));
        sweeps *= 2;
        contenders = threads.map(contenders, |(tree, random)| {
            Searcher::new(data, rules, random).sweeps(tree, sample, leaves, sweeps)
        });
    }
    let (tree, _) = contenders.swap_remove(0);
    // Subtrees were grown by either criterion, and the model's impurities must be of one.
    crate::prune::recount::Recounter::new(data.table, rules.criterion)
        .tree(tree, &mut sample.rows.clone())
}

impl<'a> Searcher<'a> {
    fn new(data: &'a Prepared, rules: &Rules, random: Random) -> Self {
        let rows = data.table.rows.len();
        Self {
            table: data.table,
            grower: Grower::new(data, rules, 1),
            random,
            max_depth: rules.max_depth,
            preferences: vec![0.0; rows],
            marks: vec![false; rows],
        }
    }

    /// The tree after so many sweeps, and where the next round's chance starts.
    fn sweeps(
        mut self,
        mut tree: Tree<Stats>,
        sample: &Sample,
        leaves: usize,
        sweeps: usize,
    ) -> (Tree<Stats>, Random) {
        for _ in 0..sweeps {
            if cost(&tree) > 0.0 {
                tree = self.sweep(tree, sample, leaves);
            }
        }
        (tree, self.random)
    }

    /// Sets the rules for growing so many leaves below a node at this depth.
    fn allow(&mut self, leaves: usize, depth: usize) {
        let rules = &mut self.grower.finder.rules;
        (rules.max_leaves, rules.max_depth) =
            (Some(leaves), self.max_depth.min(dtree_model::limits::DEPTH) - depth);
        if rules.criterion != Criterion::SquaredError {
            rules.criterion = [Criterion::Entropy, Criterion::Gini][self.random.below(2)];
        }
    }
}
