//! The tree, and the interpreter that generated code must agree with.

mod condition;
mod node;
mod outline;

use std::ops::{Index, IndexMut};

pub use condition::Condition;
pub use node::{Node, Outcome, Split, Test};
pub use outline::Branch;

use crate::schema::Key;

/// A node's place in its tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub usize);

impl NodeId {
    /// The node that every row starts at.
    pub const ROOT: Self = Self(0);
}

/// A flat arena of nodes. Siblings are adjacent, and come after their parent.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    pub(crate) nodes: Vec<Node>,
}

impl Tree {
    pub(crate) fn leaf(root: Node) -> Self {
        Self { nodes: vec![root] }
    }

    /// Every node, by [`NodeId`].
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Every id, parents before their children.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId)
    }

    /// How many leaves it has.
    pub fn leaves(&self) -> usize {
        self.nodes.iter().filter(|node| node.split.is_none()).count()
    }

    /// The weight of the training rows that it gets wrong, or their squared error.
    pub(crate) fn loss(&self) -> f64 {
        self.nodes.iter().filter(|node| node.split.is_none()).map(Node::loss).sum()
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
    pub(crate) fn depths(&self) -> Vec<usize> {
        let mut depths = vec![0; self.nodes.len()];
        for id in self.ids() {
            self[id].children().for_each(|child| depths[child.0] = depths[id.0] + 1);
        }
        depths
    }

    /// The tests that a training row meets, on average.
    pub fn mean_tests(&self) -> f64 {
        let tested = self.nodes.iter().filter(|node| node.split.is_some());
        tested.fold(0.0, |sum, node| sum + node.weight) / self.nodes[0].weight
    }

    /// The node that answers for the row whose features have these keys.
    #[inline]
    pub fn route(&self, key: impl Fn(usize) -> Option<Key>) -> NodeId {
        self.route_from(NodeId::ROOT, key)
    }

    #[inline]
    pub(crate) fn route_from(&self, mut id: NodeId, key: impl Fn(usize) -> Option<Key>) -> NodeId {
        let nodes = self.nodes.as_slice();
        while let Some(split) = &nodes[id.0].split
            && let Some(branch) = split.branch(key(split.feature))
        {
            id = split.child(branch);
        }
        id
    }

    /// The impurity that a node's split removes, in total weight.
    pub(crate) fn decrease(&self, id: NodeId) -> f64 {
        let (node, risk) = (&self[id], self[id].risk());
        let decrease = node.children().fold(risk, |rest, child| rest - self[child].risk());
        // What rounding leaves of a useless split must not count as a gain.
        if node.split.is_some() && decrease > risk * 1e-12 { decrease } else { 0.0 }
    }

    /// The tree that ends where `keeps_split` says no.
    pub(crate) fn cut(mut self, keeps_split: impl Fn(NodeId) -> bool) -> Self {
        Self::collect(NodeId::ROOT, |id| {
            let mut node = std::mem::replace(&mut self[id], Node::EMPTY);
            node.split.take_if(|_| !keeps_split(id));
            node
        })
    }

    /// Numbers the nodes as growing depth first does, so equal trees are equal arenas.
    fn collect(root: NodeId, mut take: impl FnMut(NodeId) -> Node) -> Self {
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
    pub(crate) fn subtree(&self, root: NodeId) -> Self {
        Self::collect(root, |id| self[id].clone())
    }

    /// Renumbers the nodes after edits, and drops those that are cut off.
    pub(crate) fn tidy(self) -> Self {
        self.cut(|_| true)
    }

    /// Puts another tree in a node's place. What was below it is cut off.
    pub(crate) fn graft(&mut self, at: NodeId, mut other: Self) {
        let shift = self.nodes.len() - 1;
        for split in other.nodes.iter_mut().filter_map(|node| node.split.as_mut()) {
            split.first_child.0 += shift;
        }
        let mut nodes = other.nodes.into_iter();
        self[at] = nodes.next().expect("a tree has a root");
        self.nodes.extend(nodes);
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    #[inline(always)]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes.as_slice()[id.0]
    }
}

impl IndexMut<NodeId> for Tree {
    #[inline(always)]
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes.as_mut_slice()[id.0]
    }
}
