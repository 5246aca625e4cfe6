//! Stratified, seeded folds that depend on what the rows hold, and not on their order in the file.

use super::recipe::Recipe;
use crate::grow::{Prepared, Sample};
use crate::random::{Random, mix};
use crate::threads::Threads;
use dtree_data::Targets;
use dtree_model::Result;

const ROWS_FOR_ONE_DEAL: usize = 3_000;
const MOST_DEALS: usize = 5;

/// The rows that each fold holds out. There are at least two, or none for a single row.
pub(crate) struct Folds(pub Vec<Vec<u32>>);

impl Folds {
    /// Sorts the rows by target, in a seeded order among equals, and deals them out.
    pub(crate) fn stratified(data: &Prepared, sample: &Sample, count: usize, seed: u64) -> Self {
        let (table, hashes) = (data.table, data.fingerprints(sample));
        let place = |&row: &u32| {
            let target = match &table.targets {
                Targets::Classes { classes, .. } => classes[row as usize].into(),
                Targets::Values(values) => dtree_runtime::key::f64(values[row as usize]),
            };
            (
                u128::from(target) << 64 | u128::from(mix(hashes[row as usize] ^ mix(seed))),
                table.weight(row).to_bits(),
                row,
            )
        };
        let mut order: Vec<_> = sample.rows.iter().map(place).collect();
        order.sort_unstable();
        let count = count.min(order.len());
        let (mut folds, mut random) = (vec![Vec::new(); count], Random(seed));
        let shuffles = matches!(table.targets, Targets::Values(_));
        for hand in order.chunks_mut(count) {
            // Amounts seldom tie, so without this the first fold would always get the lowest.
            for index in (1..hand.len()).filter(|_| shuffles) {
                hand.swap(index, random.below(index + 1));
            }
            folds.iter_mut().zip(hand).for_each(|(fold, entry)| fold.push(entry.2));
        }
        Self(if count < 2 { Vec::new() } else { folds })
    }

    /// Deals a small sample several times over, since one deal's luck would sway a choice.
    pub(crate) fn for_choosing(data: &Prepared, sample: &Sample, recipe: &Recipe) -> Self {
        let deals = (ROWS_FOR_ONE_DEAL / sample.rows.len()).clamp(1, MOST_DEALS);
        let deal = |round: usize| {
            Self::stratified(data, sample, recipe.folds, recipe.seed ^ (round as u64) << 32).0
        };
        Self((0..deals).flat_map(deal).collect())
    }

    /// Runs `work` on each fold's training sample and held-out rows.
    pub(crate) fn run<R: Send>(
        &self,
        data: &Prepared,
        sample: &Sample,
        threads: Threads,
        work: impl Fn(Sample, &[u32]) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        threads
            .map(self.0.iter().collect(), |held_out| {
                work(without(data, sample, held_out), held_out)
            })
            .into_iter()
            .collect()
    }
}

pub(crate) fn without(data: &Prepared, sample: &Sample, held_out: &[u32]) -> Sample {
    let mut marked = vec![true; data.table.rows.len()];
    held_out.iter().for_each(|&row| marked[row as usize] = false);
    sample.filter(&marked)
}
