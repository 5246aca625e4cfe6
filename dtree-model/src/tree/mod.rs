//! A tree of tests, with a value at each node.

mod condition;
mod outline;
mod prediction;
mod split;
mod stats;

use std::ops::{Index, IndexMut};

pub use condition::{Condition, Wording};
pub use outline::Branch;
pub use prediction::Prediction;
pub use split::{Split, Test};
pub use stats::{Criterion, Outcome, Stats};

use crate::schema::Key;

/// A node's place in its tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub usize);

impl NodeId {
    /// The node that every row starts at.
    pub const ROOT: Self = Self(0);
}

/// One place in a tree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node<T = Prediction> {
    /// What it predicts or, while a tree grows, the [`Stats`] of its rows.
    pub value: T,
    /// How it divides rows, unless it is a leaf.
    pub split: Option<Split>,
}

impl<T> Node<T> {
    /// A node without a split.
    #[inline(always)]
    pub fn leaf(value: T) -> Self {
        Self { value, split: None }
    }

    /// The nodes below this one.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone + use<T> {
        let ids = |split: &Split| split.first_child.0..split.first_child.0 + split.branches();
        self.split.as_ref().map_or(0..0, ids).map(NodeId)
    }
}

/// A flat arena of nodes. Siblings are adjacent, and come after their parent.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree<T = Prediction> {
    #[doc(hidden)]
    pub nodes: Vec<Node<T>>,
}

impl<T> Tree<T> {
    /// Every node, by [`NodeId`].
    pub fn nodes(&self) -> &[Node<T>] {
        &self.nodes
    }

    /// Every split.
    pub fn splits(&self) -> impl Iterator<Item = &Split> {
        self.nodes.iter().filter_map(|node| node.split.as_ref())
    }

    /// Every id, each followed by those below it.
    pub fn preorder(&self) -> impl Iterator<Item = NodeId> {
        let mut pending = vec![NodeId::ROOT];
        std::iter::from_fn(move || {
            pending.pop().inspect(|&id| pending.extend(self[id].children().rev()))
        })
    }

    /// The same tests with another value at each node.
    pub fn map<U>(&self, mut value: impl FnMut(NodeId) -> U) -> Tree<U> {
        let node = |id| Node { value: value(id), split: self[id].split.clone() };
        Tree { nodes: self.ids().map(node).collect() }
    }

    /// Every id, parents before their children.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<T> {
        (0..self.nodes.len()).map(NodeId)
    }

    /// How many leaves it has.
    pub fn leaves(&self) -> usize {
        self.nodes.iter().filter(|node| node.split.is_none()).count()
    }

    /// The tests on its longest path.
    pub fn depth(&self) -> usize {
        self.depths().into_iter().max().unwrap_or(0)
    }

    /// The greatest depth, 1 at least, to which it can be shown with at most so many ends.
    pub fn depth_within(&self, ends: usize) -> usize {
        let depths = self.depths();
        let mut added = vec![0; self.depth()];
        for (node, depth) in self.nodes.iter().zip(depths) {
            node.split.iter().for_each(|split| added[depth] += split.branches() - 1);
        }
        let mut shown = 1;
        let fitting = added.into_iter().take_while(|more| {
            shown += more;
            shown <= ends
        });
        fitting.count().max(1)
    }

    /// The tests above each node.
    pub fn depths(&self) -> Vec<usize> {
        let mut depths = vec![0; self.nodes.len()];
        for id in self.ids() {
            self[id].children().for_each(|child| depths[child.0] = depths[id.0] + 1);
        }
        depths
    }

    /// The nodes that such a row as [`Self::route`] takes passes, from the root down.
    pub fn path(&self, key: impl Fn(usize) -> Option<Key>) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(NodeId::ROOT), move |&id| {
            let split = self[id].split.as_ref()?;
            Some(split.child(split.branch(key(split.feature))?))
        })
    }

    /// The node that answers for the row whose features have these keys.
    #[inline]
    pub fn route(&self, key: impl Fn(usize) -> Option<Key>) -> NodeId {
        self.route_from(NodeId::ROOT, key)
    }

    /// The same as [`Self::route`], from any node.
    #[inline]
    pub fn route_from(&self, mut id: NodeId, key: impl Fn(usize) -> Option<Key>) -> NodeId {
        let nodes = self.nodes.as_slice();
        while let Some(split) = &nodes[id.0].split
            && let Some(branch) = split.branch(key(split.feature))
        {
            id = split.child(branch);
        }
        id
    }
}

/// Edits, for the learner.
#[doc(hidden)]
impl<T: Clone + Default> Tree<T> {
    pub fn leaf(value: T) -> Self {
        Self { nodes: vec![Node::leaf(value)] }
    }

    /// The tree that ends where `keeps_split` says no.
    pub fn cut(mut self, keeps_split: impl Fn(NodeId) -> bool) -> Self {
        Self::collect(NodeId::ROOT, |id| {
            let mut node = std::mem::take(&mut self[id]);
            node.split.take_if(|_| !keeps_split(id));
            node
        })
    }

    /// The same as a copy, in a time that depends only on what is kept.
    pub fn top(&self, keeps_split: impl Fn(NodeId) -> bool) -> Self {
        Self::collect(NodeId::ROOT, |id| Node {
            value: self[id].value.clone(),
            split: self[id].split.clone().filter(|_| keeps_split(id)),
        })
    }

    /// Numbers the nodes as growing depth first does, so equal trees are equal arenas.
    fn collect(root: NodeId, mut take: impl FnMut(NodeId) -> Node<T>) -> Self {
        let (mut nodes, mut pending) = (vec![take(root)], vec![0]);
        while let Some(parent) = pending.pop() {
            let (children, first) = (nodes[parent].children(), nodes.len());
            let Some(split) = &mut nodes[parent].split else { continue };
            split.first_child = NodeId(first);
            nodes.extend(children.map(&mut take));
            pending.extend(first..nodes.len());
        }
        Self { nodes }
    }

    /// A copy of the part below `root`.
    pub fn subtree(&self, root: NodeId) -> Self {
        Self::collect(root, |id| self[id].clone())
    }

    /// Renumbers the nodes after edits, and drops those that are cut off.
    pub fn tidy(self) -> Self {
        self.cut(|_| true)
    }

    /// Puts another tree in a node's place. What was below it is cut off.
    pub fn graft(&mut self, at: NodeId, mut other: Self) {
        let shift = self.nodes.len() - 1;
        for split in other.nodes.iter_mut().filter_map(|node| node.split.as_mut()) {
            split.first_child.0 += shift;
        }
        let mut nodes = other.nodes.into_iter();
        self[at] = nodes.next().expect("a tree has a root");
        self.nodes.extend(nodes);
    }
}

impl<T> Index<NodeId> for Tree<T> {
    type Output = Node<T>;

    #[inline(always)]
    fn index(&self, id: NodeId) -> &Node<T> {
        &self.nodes.as_slice()[id.0]
    }
}

impl<T> IndexMut<NodeId> for Tree<T> {
    #[inline(always)]
    fn index_mut(&mut self, id: NodeId) -> &mut Node<T> {
        &mut self.nodes.as_mut_slice()[id.0]
    }
}
