//! Divides a node's rows among its children, keeping each sorted column sorted.

use std::ops::Range;

use super::LARGE_NODE_CELLS;
use super::presort::{Entry, ROW_MASK};
use crate::threads::map_with;
use dtree_data::Table;
use dtree_model::Column;
use dtree_model::Keys;
use dtree_model::tree::{NodeId, Split, Test, Tree};

/// A sample, or one subtree's share of it. A node is a range of every one of its slices.
pub(crate) struct Part<'a> {
    pub rows: &'a mut [u32],
    pub(super) sorted: Vec<&'a mut [Entry]>,
}

impl<'a> Part<'a> {
    /// Rows without their sorted columns, which can be divided but not searched.
    pub(crate) fn of(rows: &'a mut [u32]) -> Self {
        Self { rows, sorted: Vec::new() }
    }

    /// Takes off the first `count` rows, for another thread to grow.
    pub(super) fn take_front(&mut self, count: usize) -> Self {
        const WITHIN: &str = "a node lies within its part";
        Self {
            rows: self.rows.split_off_mut(..count).expect(WITHIN),
            sorted: self
                .sorted
                .iter_mut()
                .map(|entries| entries.split_off_mut(..count).expect(WITHIN))
                .collect(),
        }
    }
}

/// The scratch space for dividing rows.
pub(crate) struct Partitioner<'a> {
    table: &'a Table,
    /// By row: its branch. Two-way splits use bytes, which stay in the cache for larger tables.
    sides: Vec<u8>,
    branches: Vec<u16>,
    spare_rows: Vec<u32>,
    /// One for each thread.
    spare_entries: Vec<Vec<Entry>>,
}

trait Item: Copy + Default {
    fn row(self) -> usize;
}

impl Item for u32 {
    #[inline(always)]
    fn row(self) -> usize {
        self as usize
    }
}

impl Item for Entry {
    #[inline(always)]
    fn row(self) -> usize {
        (self & ROW_MASK) as usize
    }
}

impl<'a> Partitioner<'a> {
    pub(crate) fn new(table: &'a Table, threads: usize) -> Self {
        Self {
            table,
            sides: Vec::new(),
            branches: Vec::new(),
            spare_rows: Vec::new(),
            spare_entries: vec![Vec::new(); threads],
        }
    }

    /// Reorders a node's rows by branch, and returns each child's range.
    pub(crate) fn divide_rows(
        &mut self,
        part: &mut Part,
        range: Range<usize>,
        split: &Split,
    ) -> Vec<Range<usize>> {
        let table = self.table;
        let (column, rows) = (&table.rows.columns[split.feature], &mut part.rows[range.clone()]);
        if split.branches() == 2 {
            if self.sides.is_empty() {
                self.sides = vec![0; table.rows.len()];
            }
            mark_sides(column, split, rows, &mut self.sides);
            let middle = range.start + in_two(rows, &self.sides, &mut self.spare_rows);
            return vec![range.start..middle, middle..range.end];
        }
        self.branches.resize(table.rows.len(), 0);
        let mut sizes = vec![0; split.branches()];
        for &row in rows.iter() {
            let branch = split.branch(column.get(row as usize)).unwrap_or(0);
            self.branches[row as usize] = branch as u16;
            sizes[branch] += 1;
        }
        let mut end = range.start;
        let next_range = |size: usize| {
            end += size;
            end - size..end
        };
        let ranges: Vec<_> = sizes.into_iter().map(next_range).collect();
        in_many(rows, &self.branches, &ranges, &mut self.spare_rows);
        ranges
    }

    /// Hands over each leaf below `root` with those of the rows that reach it. A node at a time is
    /// several times faster than a row at a time, whose branches the processor cannot guess.
    pub(crate) fn descend<T>(
        &mut self,
        tree: &Tree<T>,
        root: NodeId,
        rows: &[u32],
        mut each: impl FnMut(NodeId, &[u32]),
    ) {
        let (mut pending, mut rows) = (vec![(root, 0..rows.len())], rows.to_vec());
        let mut part = Part::of(&mut rows);
        while let Some((id, range)) = pending.pop() {
            match &tree[id].split {
                _ if range.is_empty() => {}
                Some(split) => pending
                    .extend(tree[id].children().zip(self.divide_rows(&mut part, range, split))),
                None => each(id, &part.rows[range]),
            }
        }
    }

    /// Reorders the sorted columns as the last [`Self::divide_rows`] did the rows. Only children
    /// that will be searched need it.
    pub(crate) fn divide_columns(&mut self, part: &mut Part, ranges: &[Range<usize>]) {
        let Self { sides, branches, spare_entries, .. } = self;
        let range = ranges[0].start..ranges[ranges.len() - 1].end;
        let divide = |spare: &mut Vec<Entry>, entries: &mut [Entry]| match ranges.len() {
            2 => drop(in_two(entries, sides, spare)),
            _ => in_many(entries, branches, ranges, spare),
        };
        let is_large = range.len() * part.sorted.len() >= LARGE_NODE_CELLS;
        let columns = part.sorted.iter_mut().map(|entries| &mut entries[range.clone()]);
        if is_large {
            map_with(spare_entries, columns.collect(), divide);
        } else {
            columns.for_each(|entries| divide(&mut spare_entries[0], entries));
        }
    }
}

fn mark_sides(column: &Column, split: &Split, rows: &[u32], sides: &mut [u8]) {
    let mut index = 0;
    if let (Test::AtMost(threshold), Keys::Narrow(keys), []) =
        (&split.test, &column.keys, &*column.missing)
    {
        let (keys, threshold) = (keys.as_slice(), *threshold as u32);
        while index < rows.len() {
            sides[rows[index] as usize] = (keys[rows[index] as usize] > threshold) as u8;
            index += 1;
        }
        return;
    }
    // Searching a set for each row would cost more than a list of the first categories' sides.
    const LISTED: u64 = 128;
    let listed = match &split.test {
        Test::Among(set) => {
            Some(set.iter().filter(|&&key| key < LISTED).fold(0u128, |bits, key| bits | 1 << key))
        }
        _ => None,
    };
    while index < rows.len() {
        sides[rows[index] as usize] = match (column.get(rows[index] as usize), listed) {
            (Some(key @ ..LISTED), Some(bits)) => (bits >> key) as u8 & 1 ^ 1,
            (key, _) => matches!(split.branch(key), Some(1)) as u8,
        };
        index += 1;
    }
}

/// Moves the items of side 0 to the front, in order, without a branch. Returns how many they are.
#[inline]
fn in_two<T: Item>(items: &mut [T], sides: &[u8], spare: &mut Vec<T>) -> usize {
    if spare.len() < items.len() {
        *spare = vec![T::default(); items.len()];
    }
    let (spare, mut index, mut right) = (spare.as_mut_slice(), 0, 0);
    while index < items.len() {
        let item = items[index];
        items[index - right] = item;
        spare[right] = item;
        right += sides[item.row()] as usize;
        index += 1;
    }
    items[index - right..].copy_from_slice(&spare[..right]);
    index - right
}

fn in_many<T: Item>(
    items: &mut [T],
    branches: &[u16],
    ranges: &[Range<usize>],
    spare: &mut Vec<T>,
) {
    spare.clear();
    spare.extend_from_slice(items);
    let mut starts: Vec<_> = ranges.iter().map(|range| range.start - ranges[0].start).collect();
    let (from, starts, mut index) = (spare.as_slice(), starts.as_mut_slice(), 0);
    while index < from.len() {
        let next = &mut starts[branches[from[index].row()] as usize];
        items[*next] = from[index];
        *next += 1;
        index += 1;
    }
}
