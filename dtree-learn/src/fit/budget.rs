//! Cuts a tree to the limits that its recipe sets.

use dtree_data::Table;
use dtree_model::lower;
use dtree_model::tree::{Stats, Tree};

use super::recipe::Recipe;
use super::shape::Shape;
use crate::prune::size::Sizes;

/// The subtree with the least training loss that keeps the limits. Rows that pruning has moved may
/// have given a multiway split more branches, and small ones.
pub(super) fn within(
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
        recipe.max_bytes.is_none_or(|bytes| {
            lower::bytes(&shape.estimator(tree.clone(), table), &table.schema) <= bytes
        })
    };
    if rules.max_leaves.is_none_or(|leaves| tree.leaves() <= leaves) && fits(&tree) {
        return tree;
    }
    // A node of a table takes at least three bits.
    let most = rules
        .max_leaves
        .unwrap_or(usize::MAX)
        .min(recipe.max_bytes.map_or(usize::MAX, |bytes| bytes.saturating_mul(3)));
    let sizes = Sizes::up_to(
        most,
        &tree,
        if shape.goal.needs_probabilities() { Stats::risk } else { Stats::loss },
    );
    let leaves: Vec<_> = (2..=sizes.largest()).collect();
    sizes.cut(1 + leaves.partition_point(|&leaves| fits(&sizes.cut(leaves))))
}
