//! The rows of a boosted tree, shared among threads. Each keeps one stretch of the table, divides
//! and counts its own rows of every node, and so needs nothing from another's cache.

use std::ops::Range;

use dtree_model::tree::{NodeId, Split, Tree};
use dtree_runtime::simd::vectorized;

use super::histogram::count_pairs;
use super::{LARGE_NODE_CELLS, Pair, Part, Partitioner, Prepared};
use crate::threads::map_with;

/// Waking a thread takes as long as counting this many cells.
const CELLS_TO_SHARE: usize = LARGE_NODE_CELLS / 4;

struct Shard<'a> {
    partitioner: Partitioner<'a>,
    rows: Vec<u32>,
    /// By node.
    ranges: Vec<Range<usize>>,
    histogram: Vec<Pair>,
}

pub(crate) struct Shards<'a> {
    data: &'a Prepared<'a>,
    shards: Vec<Shard<'a>>,
    /// The rows of the table that each covers.
    pub stretch: usize,
    /// Of a histogram, which has every group's in turn.
    pub(super) bins: usize,
    spare: Vec<Vec<Pair>>,
}

impl<'a> Shards<'a> {
    pub(super) fn new(data: &'a Prepared, threads: usize) -> Self {
        let (table, bins) = (data.table, data.groups.iter().map(|group| group.bins).sum());
        let count = (table.rows.len() * table.schema.features.len() / (2 * CELLS_TO_SHARE))
            .clamp(1, threads);
        let shard = |_| Shard {
            partitioner: Partitioner::of(data, 1),
            rows: Vec::new(),
            ranges: Vec::new(),
            histogram: Vec::new(),
        };
        Self {
            data,
            shards: (0..count).map(shard).collect(),
            stretch: table.rows.len().div_ceil(count),
            bins,
            spare: Vec::new(),
        }
    }

    /// How many threads they can keep busy.
    pub(crate) fn threads(&self) -> usize {
        self.shards.len()
    }

    /// Makes these ascending rows the root, and returns its histogram.
    pub(super) fn root(&mut self, mut rows: &[u32], pairs: &[Pair]) -> Vec<Pair> {
        for (index, shard) in self.shards.iter_mut().enumerate() {
            let own;
            (own, rows) = rows
                .split_at(rows.partition_point(|&row| (row as usize) < (index + 1) * self.stretch));
            own.clone_into(&mut shard.rows);
            shard.ranges.clear();
            shard.ranges.push(0..own.len());
        }
        self.count(NodeId::ROOT, pairs)
    }

    /// The histogram of a node.
    pub(super) fn count(&mut self, node: NodeId, pairs: &[Pair]) -> Vec<Pair> {
        self.count_after(node, node, pairs, |_| ())
    }

    /// Gives a node's rows to the next two nodes, and returns the histogram of the `counted` one.
    pub(super) fn divide(
        &mut self,
        node: NodeId,
        split: &Split,
        counted: NodeId,
        pairs: &[Pair],
    ) -> Vec<Pair> {
        self.count_after(node, counted, pairs, |shard| {
            let range = shard.ranges[node.0].clone();
            shard.ranges.extend_from_slice(shard.partitioner.divide_rows(
                &mut Part::of(&mut shard.rows),
                range,
                split,
            ));
        })
    }

    fn count_after(
        &mut self,
        parent: NodeId,
        node: NodeId,
        pairs: &[Pair],
        prepare: impl Fn(&mut Shard) + Sync,
    ) -> Vec<Pair> {
        let Self { data, bins, .. } = *self;
        let job = |shard: &mut Shard| {
            prepare(shard);
            shard.histogram.clear();
            shard.histogram.resize(bins, [0; 2]);
            let (rows, mut rest) =
                (&shard.rows[shard.ranges[node.0].clone()], &mut *shard.histogram);
            for group in &data.groups {
                count_pairs(
                    group,
                    rows,
                    pairs,
                    rest.split_off_mut(..group.bins).expect("the groups' bins add up"),
                );
            }
        };
        let rows: usize = self.shards.iter().map(|shard| shard.ranges[parent.0].len()).sum();
        match self.shards.len() {
            count @ 2.. if rows * data.table.schema.features.len() >= CELLS_TO_SHARE => {
                map_with(&mut vec![(); count], self.shards.iter_mut().collect(), |(), shard| {
                    job(shard)
                });
            }
            _ => self.shards.iter_mut().for_each(job),
        }
        let mut histogram =
            std::mem::replace(&mut self.shards[0].histogram, self.spare.pop().unwrap_or_default());
        self.shards[1..].iter().for_each(|shard| add(&mut histogram, &shard.histogram, 1));
        histogram
    }

    /// Takes back a histogram that is no longer needed.
    pub(super) fn recycle(&mut self, histogram: Vec<Pair>) {
        self.spare.extend(Some(histogram).filter(|histogram| !histogram.is_empty()));
    }

    /// Hands over each leaf of the last tree with some of its rows, and with the stretch of
    /// `by_row` that they lie in and that stretch's first row.
    pub(crate) fn each_leaf<T: Sync>(
        &self,
        tree: &Tree<T>,
        by_row: &mut [f64],
        each: impl Fn(NodeId, &[u32], &mut [f64], usize) + Sync,
    ) {
        let stretches = self.shards.iter().zip(by_row.chunks_mut(self.stretch)).enumerate();
        map_with(
            &mut vec![(); self.shards.len()],
            stretches.collect(),
            |(), (index, (shard, by_row))| {
                for id in tree.ids().filter(|&id| tree[id].split.is_none()) {
                    each(id, &shard.rows[shard.ranges[id.0].clone()], by_row, index * self.stretch);
                }
            },
        );
    }
}

/// Adds another histogram, or with a `sign` of -1 takes it away.
#[inline(always)]
pub(super) fn add(to: &mut [Pair], other: &[Pair], sign: i64) {
    let other = &other[..to.len()];
    vectorized(
        #[inline(always)]
        move || {
            let mut bin = 0;
            while bin < to.len() {
                let ([weight, sum], own) = (other[bin], &mut to[bin]);
                (*own, bin) = ([own[0] + sign * weight, own[1] + sign * sum], bin + 1);
            }
        },
    );
}
