//! Cuts a tree to the limits that its recipe sets.

use dtree_data::Table;
use dtree_model::lower;
use dtree_model::tree::{Stats, Tree};

use super::recipe::Recipe;
use super::shape::Shape;
use super::{Fit, Fitter};
use crate::prune::size::{Ranked, Sizes};

/// The exact cut takes time in proportion to its splits times the tree's. A larger one is so
/// nearly a weakest-link subtree that it is taken for one.
const MOST_EXACT_SPLITS: usize = 256;
/// The exact cut chooses among this many of the strongest splits.
const SPLITS_TO_CHOOSE_AMONG: usize = 16 * MOST_EXACT_SPLITS;

/// The fit, with its tree [`within`] the limits.
pub(super) fn fitted(fitter: Fitter, fit: Fit) -> Fit {
    let shape = fitter.shape(&fit.recipe, fit.smoothing);
    Fit { tree: within(fit.tree, &fit.recipe, shape, fitter.data.table), ..fit }
}

/// The subtree with the least training loss that keeps the limits. Rows that pruning has moved may
/// have given a multiway split more branches, and small ones.
pub(crate) fn within(
    mut tree: Tree<Stats>,
    recipe: &Recipe,
    shape: Shape,
    table: &Table,
) -> Tree<Stats> {
    let rules = &recipe.rules;
    if rules.min_leaf > 1.0
        && !rules.quinlan
        && tree.nodes.iter().any(|node| node.value.weight < rules.min_leaf)
    {
        let is_sound =
            |id| tree[id].children().all(|child| tree[child].value.weight >= rules.min_leaf);
        let is_sound: Vec<_> = tree.ids().map(is_sound).collect();
        tree = tree.cut(|id| is_sound[id.0]);
    }
    // Smoothing that changes no answer changes no byte.
    let shape = if shape.keeps_answers && shape.goal.monotone.is_empty() {
        Shape { smoothing: 0.0, ..shape }
    } else {
        shape
    };
    let fits = |tree: &Tree<Stats>| {
        rules.max_leaves.is_none_or(|leaves| tree.leaves() <= leaves)
            && recipe.max_bytes.is_none_or(|bytes| {
                lower::footprint(&shape.estimator(tree.clone(), table), &table.schema).table_bytes
                    <= bytes
            })
    };
    if fits(&tree) {
        return tree;
    }
    let cost = if shape.goal.needs_probabilities() { Stats::risk } else { Stats::loss };
    let ranked = Ranked::of(&tree, cost);
    let splits = most_that(ranked.len(), |splits| fits(&ranked.first(splits)));
    if splits > MOST_EXACT_SPLITS {
        return ranked.first(splits);
    }
    // Branches with one answer merge in a table, so the leaves say only roughly what fits.
    let (strongest, most) =
        (ranked.first(SPLITS_TO_CHOOSE_AMONG), 4 * ranked.first(splits + 1).leaves());
    let sizes = Sizes::up_to(most.min(rules.max_leaves.unwrap_or(most)), &strongest, cost);
    sizes.cut(1 + most_that(sizes.largest() - 1, |more| fits(&sizes.cut(1 + more))))
}

/// The greatest count up to `most` that fits, or 0. It tries none over twice as large.
fn most_that(most: usize, fits: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, most + 1);
    while high - low > 1 {
        let count = low.midpoint(high).min(2 * low + 16);
        (low, high) = if fits(count) { (count, high) } else { (low, count) };
    }
    low
}
