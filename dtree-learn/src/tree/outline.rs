//! The tree in reading order, for everything that shows or explains it.

use super::{Condition, NodeId, Tree};
use crate::schema::Schema;

/// The root, or a branch of a split.
#[derive(Clone, Debug)]
pub struct Branch {
    /// The node that it leads to.
    pub node: NodeId,
    /// The index of the branch above it.
    pub parent: Option<usize>,
    /// The tests on the way to it.
    pub depth: usize,
    /// What a row must meet to take it. The root has no condition.
    pub condition: Option<Condition>,
    /// It is for categories that the split never saw, and `node` is the split's own.
    pub is_fallback: bool,
    /// Rows end here.
    pub is_leaf: bool,
}

impl Tree {
    /// Every branch in preorder.
    pub fn outline(&self, schema: &Schema) -> Vec<Branch> {
        let branch = |node: NodeId, parent, depth, condition, is_fallback| Branch {
            node,
            parent,
            depth,
            condition,
            is_fallback,
            is_leaf: is_fallback || self[node].split.is_none(),
        };
        let mut pending = vec![branch(NodeId::ROOT, None, 0, None, false)];
        let mut outline = Vec::with_capacity(self.nodes.len());
        while let Some(next) = pending.pop() {
            let (parent, depth) = (Some(outline.len()), next.depth + 1);
            if let (Some(split), false) = (&self[next.node].split, next.is_leaf) {
                if split.has_fallback(schema) {
                    pending.push(branch(
                        next.node,
                        parent,
                        depth,
                        Some(Condition::of(split, None)),
                        true,
                    ));
                }
                for index in (0..split.branches()).rev() {
                    pending.push(branch(
                        split.child(index),
                        parent,
                        depth,
                        Some(Condition::of(split, Some(index))),
                        false,
                    ));
                }
            }
            outline.push(next);
        }
        outline
    }
}
