//! Brings a tree's statistics up to date after other rows have come to it.

use std::ops::Range;

use crate::grow::Summarizer;
use crate::sort;
use crate::tree::{Node, NodeId, Test, Tree};
use crate::{Criterion, Table};

pub(crate) struct Recounter<'a> {
    pub table: &'a Table,
    criterion: Criterion,
    summarizer: Summarizer,
}

impl<'a> Recounter<'a> {
    pub(crate) fn new(table: &'a Table, criterion: Criterion) -> Self {
        Self { table, criterion, summarizer: Summarizer::default() }
    }

    /// Recounts every node. Each must still get a row.
    pub(crate) fn tree(&mut self, mut tree: Tree, rows: &mut [u32]) -> Tree {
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
        tree: &mut Tree,
        id: NodeId,
        rows: &mut [u32],
        range: Range<usize>,
    ) -> Vec<(NodeId, Range<usize>)> {
        let rows = &mut rows[range.clone()];
        tree[id] = Node {
            split: tree[id].split.take(),
            ..self.summarizer.node(self.table, self.criterion, rows)
        };
        self.add_branches(tree, id, rows);
        let Some(split) = &tree[id].split else { return Vec::new() };
        let column = &self.table.rows.columns[split.feature];
        let mut groups = vec![Vec::new(); split.branches()];
        for &row in rows.iter() {
            groups[split.branch(column.get(row as usize)).unwrap_or(0)].push(row);
        }
        let mut end = 0;
        let place = |(child, group): (NodeId, Vec<u32>)| {
            rows[end..][..group.len()].copy_from_slice(&group);
            end += group.len();
            (child, range.start + end - group.len()..range.start + end)
        };
        tree[id].children().zip(groups).map(place).collect()
    }

    /// Gives a multiway split a leaf for each category that is new to it.
    fn add_branches(&self, tree: &mut Tree, id: NodeId, rows: &[u32]) {
        let Some(mut split) = tree[id].split.clone() else { return };
        let Test::Each(seen) = &split.test else { return };
        let keys = rows.iter().filter_map(|&row| self.table.key(row, split.feature));
        let mut all: Vec<_> = keys.filter(|key| seen.binary_search(key).is_err()).collect();
        if all.is_empty() {
            return;
        }
        all.extend(seen);
        let all = sort::distinct(all);
        let first_child = NodeId(tree.nodes.len());
        let own_branch = (split.missing == seen.len()).then_some(Some(split.missing));
        for old in all.iter().map(|key| seen.binary_search(key).ok()).chain(own_branch) {
            let child = old.map_or(Node::EMPTY, |branch| {
                std::mem::replace(&mut tree[split.child(branch)], Node::EMPTY)
            });
            tree.nodes.push(child);
        }
        split.missing = seen
            .get(split.missing)
            .map_or(all.len(), |key| all.partition_point(|other| other < key));
        (split.test, split.first_child) = (Test::Each(all), first_child);
        tree[id].split = Some(split);
    }
}
