//! Draws rows by what they hold, so that a sample does not depend on their order in the file.

use crate::folds::target_key;
use crate::grow::{Prepared, Sample};
use crate::random::mix;

pub(super) struct Sampler {
    /// By row: a hash of its group, or else of the row and of which of its equals it is.
    identities: Vec<u64>,
}

impl Sampler {
    pub(super) fn new(data: &Prepared, sample: &Sample) -> Self {
        match &data.table.groups {
            Some(groups) => {
                Self { identities: groups.of_rows.iter().map(|&group| mix(group.into())).collect() }
            }
            None => Self::of_rows(data, sample),
        }
    }

    /// One that draws single rows, whatever their groups.
    pub(super) fn of_rows(data: &Prepared, sample: &Sample) -> Self {
        let (table, mut identities) = (data.table, data.fingerprints(sample));
        // Rows that share their bins but not their values are alike to every tree.
        let hash = |&row: &u32| {
            (
                mix(identities[row as usize]
                    ^ mix(target_key(&table.targets, row) ^ mix(table.weight(row).to_bits()))),
                row,
            )
        };
        let mut order: Vec<_> = sample.rows.iter().map(hash).collect();
        order.sort_unstable_by_key(|entry| entry.0);
        for equals in order.chunk_by(|a, b| a.0 == b.0) {
            equals
                .iter()
                .zip(0..)
                .for_each(|(&(hash, row), copy)| identities[row as usize] = mix(hash ^ mix(copy)));
        }
        Self { identities }
    }

    /// The rows drawn, and the others. With a `share`, each is drawn by that chance. Without, each
    /// is drawn as often as in a bootstrap, whose counts are Poisson's with a mean of 1.
    pub(super) fn draw(&self, rows: &[u32], share: Option<f64>, seed: u64) -> (Vec<u32>, Vec<u32>) {
        // The chances of at most 0, 1, 2, … draws.
        const POISSON: [f64; 7] =
            [0.367_879, 0.735_759, 0.919_699, 0.981_012, 0.996_340, 0.999_406, 0.999_917];
        let chances = share.map_or(POISSON.into(), |share| vec![1.0 - share]);
        let edges: Vec<_> =
            chances.iter().map(|chance| (chance * u64::MAX as f64) as u64).collect();
        let (mut drawn, mut others, edges, seed) =
            (Vec::with_capacity(rows.len()), Vec::new(), edges.as_slice(), mix(seed));
        for &row in rows {
            let (luck, mut count) = (mix(self.identities.as_slice()[row as usize] ^ seed), 0);
            while count < edges.len() && luck >= edges[count] {
                drawn.push(row);
                count += 1;
            }
            if count == 0 {
                others.push(row);
            }
        }
        if !drawn.is_empty() {
            return (drawn, others);
        }
        // A tree needs a row, so it gets the one that came nearest to being drawn.
        let luck = |row: &u32| mix(self.identities[*row as usize] ^ seed);
        let best = rows.iter().map(luck).max();
        rows.iter().partition(|row| Some(luck(row)) == best)
    }
}
