//! Seeded folds that depend on what the rows hold, and not on their order in the file.

use dtree_data::{Groups, Targets};
use dtree_model::Result;

use crate::grow::{Prepared, Sample};
use crate::radix;
use crate::random::{Random, mix};
use crate::threads::Threads;

/// A smaller sample is split into folds several times over, since one split's luck would sway a choice.
const ROWS_FOR_ONE_SPLIT: usize = 3_000;
const MOST_REPEATS: usize = 5;
/// So many held-out rows settle a choice, and further folds would only cost time.
const ROWS_TO_CHOOSE_BY: usize = 20_000;

/// How to make folds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Folding {
    pub count: usize,
    pub seed: u64,
    /// Whether the options ask for that count, so that every fold is used.
    pub is_given: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Fold {
    pub held_out: Vec<u32>,
    /// Rows that are neither trained on nor scored: later ones, and earlier ones of a scored group.
    unused: Vec<u32>,
}

impl Fold {
    /// The rest of the sample.
    pub(crate) fn training(&self, data: &Prepared, sample: &Sample) -> Sample {
        let mut marked = vec![true; data.table.rows.len()];
        self.held_out.iter().chain(&self.unused).for_each(|&row| marked[row as usize] = false);
        sample.filter(&marked)
    }
}

/// Runs `work` on each fold's training sample and held-out rows.
pub(crate) fn run<'f, R: Send>(
    folds: &'f [Fold],
    data: &Prepared,
    sample: &Sample,
    threads: Threads,
    work: impl Fn(usize, Sample, &'f [u32]) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let each =
        |(index, fold): (usize, &'f Fold)| work(index, fold.training(data, sample), &fold.held_out);
    threads.map(folds.iter().enumerate().collect(), each).into_iter().collect()
}

/// How many of the first folds it takes to hold out so many rows.
pub(crate) fn enough(folds: &[Fold], rows: usize) -> usize {
    let held =
        folds.iter().scan(0, |sum, fold| Some(std::mem::replace(sum, *sum + fold.held_out.len())));
    held.take_while(|&before| before < rows).count()
}

impl Folding {
    /// The folds of a sample, as `group` and `order_by` allow. There are none if it cannot be split.
    pub(crate) fn split(self, data: &Prepared, sample: &Sample) -> Vec<Fold> {
        let table = data.table;
        let mut folds = match (&table.times, &table.groups) {
            (Some(times), groups) => return self.by_time(times, groups.as_ref(), &sample.rows),
            (None, Some(groups)) => self.by_group(groups, &table.targets, &sample.rows),
            (None, None) => self.stratified(data, sample),
        };
        folds.retain(|rows| !rows.is_empty() && rows.len() < sample.rows.len());
        folds.into_iter().map(|held_out| Fold { held_out, unused: Vec::new() }).collect()
    }

    /// The same, or for a large sample only the first few. Groups and stretches of time differ
    /// more than rows do, so each of their folds counts.
    pub(crate) fn sufficient(self, data: &Prepared, sample: &Sample) -> Vec<Fold> {
        let mut folds = self.split(data, sample);
        if !self.is_given && data.table.times.is_none() && data.table.groups.is_none() {
            folds.truncate(enough(&folds, ROWS_TO_CHOOSE_BY));
        }
        folds
    }

    /// The folds to make a choice by: those, repeated for a small sample.
    pub(crate) fn repeated(self, data: &Prepared, sample: &Sample) -> Vec<Fold> {
        let most = if data.table.times.is_some() { 1 } else { MOST_REPEATS };
        let repeats = (ROWS_FOR_ONE_SPLIT / sample.rows.len()).clamp(1, most) as u64;
        (0..repeats)
            .flat_map(|round| {
                Self { seed: self.seed ^ round << 32, ..self }.sufficient(data, sample)
            })
            .collect()
    }

    /// Sorts the rows by target, in a seeded order among equals, and gives each fold one in turn.
    fn stratified(self, data: &Prepared, sample: &Sample) -> Vec<Vec<u32>> {
        let (table, hashes) = (data.table, data.fingerprints(sample));
        let place = |&row: &u32| {
            let chance = mix(hashes[row as usize] ^ mix(self.seed));
            (target_key(&table.targets, row), chance, table.weight(row).to_bits(), row)
        };
        let places: Vec<_> = sample.rows.iter().map(place).collect();
        // The radix sort takes 32 bits, so a class shares them with the chance.
        let lead = |&(target, chance, ..): &(u64, u64, u64, u32)| match table.targets {
            Targets::Classes { .. } => target << 20 | chance >> 44,
            Targets::Values(_) => target >> 32,
        };
        let mut order: Vec<_> =
            places.iter().zip(0..).map(|(place, index)| lead(place) << 32 | index).collect();
        radix::sort(&mut order, &mut Vec::new());
        radix::settle_ties(&mut order, |index| places[index]);
        let count = self.count.min(order.len());
        let (mut folds, mut random) = (vec![Vec::new(); count], Random(self.seed));
        let shuffles = matches!(table.targets, Targets::Values(_));
        for turn in order.chunks_mut(count) {
            // Amounts seldom tie, so without this the first fold would always get the lowest.
            for index in (1..turn.len()).filter(|_| shuffles) {
                turn.swap(index, random.below(index + 1));
            }
            folds
                .iter_mut()
                .zip(turn)
                .for_each(|(fold, entry)| fold.push(places[*entry as u32 as usize].3));
        }
        folds
    }

    /// Gives each group to the fold with the fewest rows, a class at a time so that each fold gets some.
    fn by_group(self, groups: &Groups, targets: &Targets, rows: &[u32]) -> Vec<Vec<u32>> {
        let mut members = vec![Vec::new(); groups.names.len()];
        rows.iter().for_each(|&row| members[groups.of_rows[row as usize] as usize].push(row));
        let mut members: Vec<_> =
            members.into_iter().zip(0..).filter(|(rows, _)| !rows.is_empty()).collect();
        members.sort_by_cached_key(|(rows, group): &(Vec<u32>, u64)| {
            let first = target_key(targets, rows[0]);
            let is_of_one_class = matches!(targets, Targets::Classes { .. })
                && rows.iter().all(|&row| target_key(targets, row) == first);
            (
                is_of_one_class.then_some(first),
                std::cmp::Reverse(rows.len().ilog2()),
                mix(group ^ mix(self.seed)),
            )
        });
        let mut folds = vec![Vec::new(); self.count];
        for (rows, _) in members {
            folds
                .iter_mut()
                .min_by_key(|fold| fold.len())
                .into_iter()
                .for_each(|fold| fold.extend(&rows));
        }
        folds
    }

    /// Cuts the rows into one more stretch of time than there are folds. Each fold scores one and
    /// trains on those before it, less the groups that it scores. The latest comes first.
    fn by_time(self, times: &[f64], groups: Option<&Groups>, rows: &[u32]) -> Vec<Fold> {
        let (mut rows, time) = (rows.to_vec(), |row: &u32| times[*row as usize]);
        rows.sort_by(|a, b| time(a).total_cmp(&time(b)));
        // Rows of one time stay together.
        let start = |stretch: usize| {
            let first = rows.get(stretch * rows.len() / (self.count + 1));
            first.map_or(rows.len(), |first| rows.partition_point(|row| time(row) < time(first)))
        };
        let fold = |stretch: usize| {
            let (past, held_out, future) = (
                &rows[..start(stretch)],
                &rows[start(stretch)..start(stretch + 1)],
                &rows[start(stretch + 1)..],
            );
            let group = |row: &u32| groups.map(|groups| groups.of_rows[*row as usize]);
            let scored: std::collections::HashSet<_> = held_out.iter().filter_map(group).collect();
            let related: Vec<_> = past
                .iter()
                .filter(|row| group(row).is_some_and(|group| scored.contains(&group)))
                .copied()
                .collect();
            (!held_out.is_empty() && related.len() < past.len())
                .then(|| Fold { held_out: held_out.into(), unused: [&related, future].concat() })
        };
        (1..=self.count).rev().filter_map(fold).collect()
    }
}

/// A key that sorts as the row's target does.
pub(crate) fn target_key(targets: &Targets, row: u32) -> u64 {
    match targets {
        Targets::Classes { classes, .. } => classes[row as usize].into(),
        Targets::Values(values) => dtree_runtime::key::f64(values[row as usize]),
    }
}
