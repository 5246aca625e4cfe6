//! Brings a tree's statistics up to date after other rows have come to it.

use std::ops::Range;

use crate::grow::{Part, Partitioner, Summarizer};
use dtree_data::Table;
use dtree_model::schema::distinct_keys;
use dtree_model::tree::{Node, NodeId, Stats, Test, Tree};
use dtree_options::Criterion;

pub(crate) struct Recounter<'a> {
    pub table: &'a Table,
    criterion: Criterion,
    summarizer: Summarizer,
    partitioner: Partitioner<'a>,
}

impl<'a> Recounter<'a> {
    pub(crate) fn new(table: &'a Table, criterion: Criterion) -> Self {
        Self {
            table,
            criterion,
            summarizer: Summarizer::default(),
            partitioner: Partitioner::new(table, 1),
        }
    }

    /// Recounts every node. Each must still get a row.
    pub(crate) fn tree(&mut self, mut tree: Tree<Stats>, rows: &mut [u32]) -> Tree<Stats> {
        let mut pending = vec![(NodeId::ROOT, 0..rows.len())];
        while let Some((id, range)) = pending.pop() {
            pending.extend(self.node(&mut tree, id, rows, range));
        }
        tree.tidy()
    }

    /// Recounts one node from its range of the rows, orders them by branch, and returns each child
    /// with its range.
    pub(crate) fn node(
        &mut self,
        tree: &mut Tree<Stats>,
        id: NodeId,
        rows: &mut [u32],
        range: Range<usize>,
    ) -> Vec<(NodeId, Range<usize>)> {
        tree[id].value = self.summarizer.stats(self.table, self.criterion, &rows[range.clone()]);
        self.add_branches(tree, id, &rows[range.clone()]);
        let Some(split) = &tree[id].split else { return Vec::new() };
        tree[id]
            .children()
            .zip(self.partitioner.divide_rows(&mut Part::of(rows), range, split).iter().cloned())
            .collect()
    }

    /// Gives a multiway split a leaf for each category that is new to it.
    fn add_branches(&self, tree: &mut Tree<Stats>, id: NodeId, rows: &[u32]) {
        let Some(mut split) = tree[id].split.clone() else { return };
        let Test::Each(seen) = &split.test else { return };
        let keys = rows.iter().filter_map(|&row| self.table.key(row, split.feature));
        let mut all: Vec<_> = keys.filter(|key| seen.binary_search(key).is_err()).collect();
        if all.is_empty() {
            return;
        }
        all.extend(seen);
        let all = distinct_keys(all);
        let first_child = NodeId(tree.nodes.len());
        let own_branch = (split.missing == seen.len()).then_some(Some(split.missing));
        for old in all.iter().map(|key| seen.binary_search(key).ok()).chain(own_branch) {
            let child = old
                .map_or(Node::default(), |branch| std::mem::take(&mut tree[split.child(branch)]));
            tree.nodes.push(child);
        }
        split.missing = seen
            .get(split.missing)
            .map_or(all.len(), |key| all.partition_point(|other| other < key));
        (split.test, split.first_child) = (Test::Each(all), first_child);
        tree[id].split = Some(split);
    }
}
