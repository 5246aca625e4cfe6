//! Divides a node's rows among its children, keeping each sorted column sorted.

use std::ops::Range;

use super::LARGE_NODE_CELLS;
use super::bins::Codes;
use super::presort::{Entry, Prepared, ROW_MASK};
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
    /// An ensemble's data, whose codes are likelier to be in the cache than the keys are.
    coded: Option<&'a Prepared<'a>>,
    /// By row: its branch. Two-way splits use bytes, which stay in the cache for larger tables.
    sides: Vec<u8>,
    branches: Vec<u16>,
    /// By category, or by bin: whether the split at hand lists it. All false between splits.
    listed: Vec<bool>,
    /// Of the last split's children.
    ranges: Vec<Range<usize>>,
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

/// Moves the items of side 0 to the front, in order, without a branch, and gives how many they
/// are. It is no function, as an unoptimised closure would cost more than the move.
macro_rules! in_two {
    ($items:ident, $spare:expr, |$item:ident| $side:expr) => {{
        if $spare.len() < $items.len() {
            $spare = vec![0; $items.len()];
        }
        let (spare, count, mut index, mut right) =
            (&mut $spare[..$items.len()], $items.len(), 0, 0);
        while index < count {
            let $item = $items[index];
            $items[index - right] = $item;
            spare[right] = $item;
            right += $side;
            index += 1;
        }
        $items[count - right..].copy_from_slice(&spare[..right]);
        count - right
    }};
}

impl<'a> Partitioner<'a> {
    pub(crate) fn new(table: &'a Table, threads: usize) -> Self {
        Self {
            table,
            coded: None,
            sides: Vec::new(),
            branches: Vec::new(),
            listed: Vec::new(),
            ranges: Vec::new(),
            spare_rows: Vec::new(),
            spare_entries: vec![Vec::new(); threads],
        }
    }

    /// The same for the splits that a grower finds in this data.
    pub(crate) fn of(data: &'a Prepared, threads: usize) -> Self {
        Self {
            coded: Some(data).filter(|data| !data.places.is_empty()),
            ..Self::new(data.table, threads)
        }
    }

    /// Reorders a node's rows by branch, and returns each child's range.
    pub(crate) fn divide_rows(
        &mut self,
        part: &mut Part,
        range: Range<usize>,
        split: &Split,
    ) -> &[Range<usize>] {
        let table = self.table;
        let (column, rows) = (&table.rows.columns[split.feature], &mut part.rows[range.clone()]);
        self.ranges.clear();
        if split.branches() == 2 {
            let middle = range.start + self.in_two(column, split, rows, !part.sorted.is_empty());
            self.ranges.push(range.start..middle);
            self.ranges.push(middle..range.end);
            return &self.ranges;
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
        self.ranges.extend(sizes.into_iter().map(next_range));
        in_many(rows, &self.branches, &self.ranges, &mut self.spare_rows);
        &self.ranges
    }

    /// Moves the first branch's rows to the front, and returns how many they are. If it `notes`,
    /// each row's side is kept for the sorted columns.
    fn in_two(&mut self, column: &Column, split: &Split, rows: &mut [u32], notes: bool) -> usize {
        if let Some(data) = self.coded {
            return self.by_codes(data.codes(split.feature, rows.len()), split, rows);
        }
        if notes && self.sides.is_empty() {
            self.sides = vec![0; self.table.rows.len()];
        }
        let (missing, sides, has_gaps) =
            (&*column.missing, &mut *self.sides, !column.missing.is_empty());
        macro_rules! divide {
            (|$row:ident| $is_second:expr) => {
                in_two!(rows, self.spare_rows, |item| {
                    let $row = item as usize;
                    let mut side = $is_second as usize;
                    if has_gaps {
                        side ^= (side ^ split.missing) & missing[$row] as usize;
                    }
                    if notes {
                        sides[$row] = side as u8;
                    }
                    side
                })
            };
        }
        match (&split.test, &column.keys, self.table.schema.features[split.feature].ty.categories())
        {
            (&Test::AtMost(threshold), Keys::Narrow(keys), _) => {
                let keys = keys.as_slice();
                divide!(|row| (keys[row] as u64 > threshold))
            }
            (&Test::AtMost(threshold), Keys::Wide(keys), _) => {
                let keys = keys.as_slice();
                divide!(|row| (keys[row] > threshold))
            }
            (Test::Among(set), Keys::Narrow(keys), Some(count)) => {
                self.listed.resize(self.listed.len().max(count), false);
                let (keys, listed) = (keys.as_slice(), &mut *self.listed);
                set.iter().for_each(|&key| listed[key as usize] = true);
                let count = divide!(|row| !listed[keys[row] as usize]);
                set.iter().for_each(|&key| listed[key as usize] = false);
                count
            }
            _ => divide!(|row| (split.branch(column.get(row)) == Some(1))),
        }
    }

    /// The same for a split that lies between bins.
    fn by_codes(
        &mut self,
        Codes { member, codes, stride }: Codes,
        split: &Split,
        rows: &mut [u32],
    ) -> usize {
        let missing_first = (split.missing == 0).then_some(member.keys.len());
        match &split.test {
            Test::AtMost(threshold) => {
                let (least, end) = (
                    member.keys.partition_point(|key| key <= threshold),
                    missing_first.unwrap_or(usize::MAX),
                );
                in_two!(rows, self.spare_rows, |row| {
                    let bin = codes[row as usize * stride] as usize;
                    ((bin >= least) & (bin < end)) as usize
                })
            }
            Test::Among(set) | Test::Each(set) => {
                self.listed.resize(self.listed.len().max(member.keys.len() + 1), false);
                let (listed, bins) = (
                    &mut *self.listed,
                    set.iter().flat_map(|key| member.keys.binary_search(key)).chain(missing_first),
                );
                bins.clone().for_each(|bin| listed[bin] = true);
                let count = in_two!(rows, self.spare_rows, |row| {
                    let bin = codes[row as usize * stride] as usize;
                    !listed[bin] as usize
                });
                bins.for_each(|bin| listed[bin] = false);
                count
            }
        }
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
                Some(split) => pending.extend(
                    tree[id]
                        .children()
                        .zip(self.divide_rows(&mut part, range, split).iter().cloned()),
                ),
                None => each(id, &part.rows[range]),
            }
        }
    }

    /// Reorders the sorted columns as the last [`Self::divide_rows`] did the rows. Only children
    /// that will be searched need it.
    pub(crate) fn divide_columns(&mut self, part: &mut Part) {
        let Self { sides, branches, ranges, spare_entries, .. } = self;
        let sides = sides.as_slice();
        let range = ranges[0].start..ranges[ranges.len() - 1].end;
        let divide = |spare: &mut Vec<Entry>, entries: &mut [Entry]| match ranges.len() {
            2 => _ = in_two!(entries, *spare, |entry| sides[(entry & ROW_MASK) as usize] as usize),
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
