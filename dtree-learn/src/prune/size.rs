//! Cuts a tree to a size: by the strength of its splits, or exactly, by dynamic programming.

use dtree_model::tree::{NodeId, Stats, Tree};

use super::cost_complexity::Collapses;

/// The splits that lower a cost, in the reverse of the order in which weakest-link pruning takes them.
pub(crate) struct Ranked<'a> {
    tree: &'a Tree<Stats>,
    /// By node: its place in that order.
    places: Vec<usize>,
    count: usize,
}

impl<'a> Ranked<'a> {
    pub(crate) fn of(tree: &'a Tree<Stats>, cost: impl Fn(&Stats) -> f64) -> Self {
        let decrease = |id: NodeId| {
            tree[id]
                .children()
                .fold(cost(&tree[id].value), |rest, child| rest - cost(&tree[child].value))
                .max(0.0)
        };
        let (alphas, mut places) =
            (Collapses::by(tree, decrease).0, vec![usize::MAX; tree.nodes.len()]);
        // Among equals, a parent stays before its children, and one subtree before the next.
        let mut order: Vec<_> = tree.preorder().filter(|id| alphas[id.0] > 0.0).collect();
        order.sort_by(|a, b| alphas[b.0].total_cmp(&alphas[a.0]));
        order.iter().enumerate().for_each(|(place, id)| places[id.0] = place);
        Self { tree, places, count: order.len() }
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    /// The subtree with so many of them.
    pub(crate) fn first(&self, splits: usize) -> Tree<Stats> {
        self.tree.top(|id| self.places[id.0] < splits)
    }
}

/// By node: the least cost of its subtree with at most 1, 2, 3, … leaves.
pub(crate) struct Sizes<'a> {
    tree: &'a Tree<Stats>,
    costs: Vec<Vec<f64>>,
    most: usize,
}

impl<'a> Sizes<'a> {
    pub(crate) fn up_to(most: usize, tree: &'a Tree<Stats>, cost: impl Fn(&Stats) -> f64) -> Self {
        let mut sizes = Self { tree, costs: vec![Vec::new(); tree.nodes.len()], most };
        for id in tree.ids().rev() {
            let branches = tree[id].children().count();
            let mut costs = vec![cost(&tree[id].value); branches.saturating_sub(1).clamp(1, most)];
            if branches > 0 {
                let as_leaf = costs[0];
                let split = sizes.partial_sums(id).pop().unwrap_or_default();
                costs.extend(split.into_iter().map(|cost| cost.min(as_leaf)));
                costs.truncate(most);
            }
            sizes.costs[id.0] = costs;
        }
        sizes
    }

    /// For the first 1, 2, … children: their least cost by the leaves they have beyond one each.
    fn partial_sums(&self, id: NodeId) -> Vec<Vec<f64>> {
        let mut sums: Vec<Vec<f64>> = Vec::new();
        for child in self.tree[id].children() {
            let (before, own) =
                (sums.last().map_or(&[0.0][..], Vec::as_slice), &self.costs[child.0]);
            let mut next = vec![f64::INFINITY; self.most.min(before.len() + own.len() - 1)];
            for (spent, earlier) in before.iter().enumerate() {
                for (best, cost) in next.iter_mut().skip(spent).zip(own) {
                    *best = best.min(earlier + cost);
                }
            }
            sums.push(next);
        }
        sums
    }

    /// The most leaves that [`Self::cut`] can use.
    pub(crate) fn largest(&self) -> usize {
        self.costs[0].len()
    }

    /// The smallest subtree of least cost with at most so many leaves.
    pub(crate) fn cut(&self, leaves: usize) -> Tree<Stats> {
        let mut keeps_split = vec![false; self.costs.len()];
        let mut pending = vec![(NodeId::ROOT, leaves.min(self.largest()))];
        while let Some((id, leaves)) = pending.pop() {
            let costs = &self.costs[id.0];
            let leaves = 1 + costs.iter().take_while(|&&cost| cost > costs[leaves - 1]).count();
            if leaves == 1 {
                continue;
            }
            keeps_split[id.0] = true;
            let mut sums = self.partial_sums(id);
            let mut spare = leaves - sums.len();
            for child in self.tree[id].children().rev() {
                sums.pop();
                let (before, own) =
                    (sums.last().map_or(&[0.0][..], Vec::as_slice), &self.costs[child.0]);
                let total = |&spent: &usize| {
                    before.get(spare - spent).map_or(f64::INFINITY, |earlier| earlier + own[spent])
                };
                let spent = (0..own.len().min(spare + 1))
                    .min_by(|a, b| total(a).total_cmp(&total(b)))
                    .unwrap_or(0);
                pending.push((child, spent + 1));
                spare -= spent;
            }
        }
        self.tree.top(|id| keeps_split[id.0])
    }
}
