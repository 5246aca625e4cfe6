//! Plans a batch: how many levels all rows walk together, and whether that beats a loop.

use std::ops::Range;

use dtree_runtime::batch::{CHUNK, Kernel};

use super::graph::Graph;
use super::kernel::{Level, Nodes, Slot};
use crate::schema::Schema;

/// A row's keys take no more, so that a block of rows fits the stack and the first cache.
pub const MOST_KEY_BYTES: usize = 512;
const MOST_LEVELS: usize = 32;
/// Branches are costed in tests, which take less than a cycle, and a kernel should win clearly.
const RIVAL_SHARE: f64 = 0.7;
/// A kernel's costs for a row, in cycles.
const ROW_COST: f64 = 4.0;
const SLOT_COST: f64 = 0.4;
const LEVEL_COST: f64 = 2.2;
/// For finding which rows have finished.
const DROP_COST: f64 = 2.0;
/// For two more levels of a row that has not.
const ROUND_COST: f64 = 7.0;
const VECTOR_COST: f64 = 0.2;
const VECTOR_CHUNK_COST: f64 = 0.15;
const VECTOR_SLOT_COST: f64 = 0.035;

/// What a [`Kernel`] borrows, and the keys that it expects of a row.
#[derive(Clone, Debug)]
pub struct BatchPlan {
    /// Bits in a key.
    pub bits: u32,
    /// The keys.
    pub slots: Vec<Slot>,
    arrays: [Vec<u8>; 4],
    vector_levels: Vec<(usize, usize)>,
    levels_after_vectors: u32,
    portable_levels: u32,
    depth: u32,
}

impl BatchPlan {
    /// The cheapest plan, if one clearly beats a `rival` that costs the training rows so many tests.
    pub(crate) fn of(graph: &Graph, schema: &Schema, rival: f64) -> Option<Self> {
        let nodes = Nodes::of(graph, schema)?;
        let key_bytes = nodes.slots.len() * nodes.bits as usize / 8;
        let portable = Schedule::best(&nodes, 0..1, rival);
        let vectors =
            Schedule::best(&nodes, 1..if nodes.bits == 32 { MOST_LEVELS } else { 0 }, rival);
        let chunks = |level: &Level| (level.first / CHUNK, level.last / CHUNK);
        let wins = portable.in_scalars + vectors.in_vectors > 0;
        (wins && (1..=MOST_KEY_BYTES).contains(&key_bytes)).then(|| Self {
            bits: nodes.bits as u32,
            arrays: nodes.arrays(),
            vector_levels: nodes.levels[..vectors.in_vectors].iter().map(chunks).collect(),
            levels_after_vectors: vectors.in_scalars as u32,
            portable_levels: portable.in_scalars as u32,
            depth: if nodes.has_copies { u32::MAX } else { nodes.levels.len() as u32 - 1 },
            slots: nodes.slots,
        })
    }

    /// The kernel.
    pub fn kernel(&self) -> Kernel<'_> {
        let Self { levels_after_vectors, portable_levels, depth, .. } = *self;
        let ([lows, spans, links, masks], vector_levels) = (&self.arrays, &self.vector_levels);
        Kernel {
            lows,
            spans,
            links,
            masks,
            vector_levels,
            levels_after_vectors,
            depth,
            portable_levels,
        }
    }
}

/// The levels that all rows walk together.
#[derive(Clone, Copy, Default)]
struct Schedule {
    in_vectors: usize,
    in_scalars: usize,
}

impl Schedule {
    fn cost(self, nodes: &Nodes) -> f64 {
        let (slots, together) = (nodes.slots.len() as f64, self.in_vectors + self.in_scalars);
        let chunks = |level: &Level| (level.last / CHUNK - level.first / CHUNK + 1) as f64;
        let of_vectors = |level: &Level| {
            VECTOR_COST + VECTOR_CHUNK_COST * chunks(level) + VECTOR_SLOT_COST * slots
        };
        let vectors: f64 = nodes.levels[..self.in_vectors].iter().map(of_vectors).sum();
        let shared = ROW_COST + SLOT_COST * slots + vectors + LEVEL_COST * self.in_scalars as f64;
        let rest = |depth: usize| match together + 1 < nodes.levels.len() {
            true => DROP_COST + ROUND_COST * depth.saturating_sub(together).div_ceil(2) as f64,
            false => 0.0,
        };
        let levels = nodes.levels.iter().enumerate();
        levels.map(|(depth, level)| level.ending * (shared + rest(depth))).sum()
    }

    /// The cheapest with such levels in vectors; or none, if it is not clearly cheaper than `rival`.
    fn best(nodes: &Nodes, in_vectors: Range<usize>, rival: f64) -> Self {
        let depth = MOST_LEVELS.min(nodes.levels.len() - 1);
        let all = in_vectors.flat_map(|in_vectors| {
            (in_vectors.max(1)..=depth)
                .map(move |together| Self { in_vectors, in_scalars: together - in_vectors })
        });
        let cheapest =
            all.map(|schedule| (schedule.cost(nodes), schedule)).min_by(|a, b| a.0.total_cmp(&b.0));
        cheapest.filter(|best| best.0 < rival * RIVAL_SHARE).map(|best| best.1).unwrap_or_default()
    }
}
