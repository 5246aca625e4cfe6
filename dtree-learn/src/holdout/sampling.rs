//! Draws rows by what they hold, so that a sample does not depend on their order in the file.

use super::Holdout;
use super::order::{self, target_key};
use crate::grow::Sample;
use crate::random::mix;

pub(crate) struct Sampler {
    /// By row: a hash that it shares with the rows that are drawn together with it.
    identities: Vec<u64>,
}

impl Holdout<'_> {
    /// A sampler that draws whole groups, or else each row together with its copies.
    pub(crate) fn bootstrap(self, sample: &Sample) -> Sampler {
        match &self.data.table.groups {
            Some(groups) => Sampler {
                identities: groups.of_rows.iter().map(|&group| mix(group.into())).collect(),
            },
            None => self.row_sampler(sample),
        }
    }

    /// The same for a round of boosting, which would unlearn any class whose groups it did not draw.
    pub(crate) fn round_sampler(self, sample: &Sample) -> Sampler {
        let lacks_groups = self.data.table.groups.is_some()
            && !self.unjudged_classes(&self.strict(sample), &sample.rows).is_empty();
        if lacks_groups { self.row_sampler(sample) } else { self.bootstrap(sample) }
    }

    /// A sampler that draws each row together with its copies, whatever its group.
    pub(crate) fn row_sampler(self, sample: &Sample) -> Sampler {
        let table = self.data.table;
        let mut hashes = self.data.fingerprints(sample);
        for &row in &sample.rows {
            let rest = mix(target_key(&table.targets, row) ^ mix(table.weight(row).to_bits()));
            hashes[row as usize] = mix(hashes[row as usize] ^ rest);
        }
        let hash = |row: u32| hashes.as_slice()[row as usize];
        // Rows that share their bins share a hash, so their own values must order them.
        let rows = order::sorted(
            &sample.rows,
            |row| (hash(row) >> 32) as u32,
            |a, b| hash(a).cmp(&hash(b)).then_with(|| order::by_content(table, a, b)),
        );
        let (firsts, copies) = self.firsts_and_copies(rows);

        let mut identities = vec![0; hashes.len()];
        for alike in firsts.chunk_by(|&a, &b| hash(a) == hash(b)) {
            for (&row, place) in alike.iter().zip(0..) {
                identities[row as usize] = mix(hash(row) ^ mix(place));
            }
        }
        for (copy, first) in copies {
            identities[copy as usize] = identities[first as usize];
        }
        Sampler { identities }
    }
}

impl Sampler {
    /// A number from 0 up to 1 that depends only on the seed, and on what the row holds.
    pub(crate) fn luck(&self, row: u32, seed: u64) -> f64 {
        mix(self.identities[row as usize] ^ seed) as f64 / u64::MAX as f64
    }

    /// The rows drawn, and the others. With a `share`, each is drawn by that chance. Without, each
    /// is drawn as often as in a bootstrap, whose counts are Poisson's with a mean of 1.
    pub(crate) fn draw(&self, rows: &[u32], share: Option<f64>, seed: u64) -> (Vec<u32>, Vec<u32>) {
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
