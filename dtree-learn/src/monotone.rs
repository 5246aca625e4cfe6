//! Makes a tree's scores obey its monotone constraints for every input.
//!
//! The grower takes no split whose two sides are out of order, but deeper leaves on opposite sides
//! could still cross. So such a split caps one side and floors the other, halfway between them.
//! A node's score depends only on those above it, and so holds however the tree is cut.

use dtree_model::tree::{Test, Tree};

/// Clamps the scores, which are by node. `directions` is by feature, or empty.
pub(crate) fn enforce<T>(tree: &Tree<T>, directions: &[i8], scores: &mut [f64]) {
    let mut bounds = vec![(f64::NEG_INFINITY, f64::INFINITY); scores.len()];
    for id in tree.ids().filter(|_| !directions.is_empty()) {
        let (low, high) = bounds[id.0];
        scores[id.0] = scores[id.0].clamp(low, high);
        tree[id].children().for_each(|child| bounds[child.0] = (low, high));
        if let Some(split) = &tree[id].split
            && let (Test::AtMost(_), direction @ (1 | -1)) =
                (&split.test, directions[split.feature])
        {
            let [lower, upper] =
                [direction < 0, direction > 0].map(|branch| split.child(branch.into()).0);
            let middle = scores[lower].clamp(low, high).midpoint(scores[upper].clamp(low, high));
            (bounds[lower].1, bounds[upper].0) = (middle, middle);
        }
    }
}
