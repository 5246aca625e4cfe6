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

impl<T> Tree<T> {
    /// The [`Self::outline`], with each condition narrowed by those above it on the same feature.
    pub fn narrowed_outline(&self, schema: &Schema) -> Vec<Branch> {
        let mut outline = self.outline(schema);
        // By feature: the branches on the current path that test it.
        let (mut tests, mut path) =
            (vec![Vec::<usize>::new(); schema.features.len()], Vec::<usize>::new());
        for index in 1..outline.len() {
            path.drain(outline[index].depth - 1..).for_each(|feature| _ = tests[feature].pop());
            let (above, own) = outline.split_at_mut(index);
            let Some(condition) = &mut own[0].condition else { continue };
            let earlier =
                tests[condition.feature].last().and_then(|&at| above[at].condition.as_ref());
            earlier.into_iter().for_each(|earlier| condition.narrow(earlier));
            tests[condition.feature].push(index);
            path.push(condition.feature);
        }
        outline
    }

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
