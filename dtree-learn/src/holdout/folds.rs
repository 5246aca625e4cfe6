//! Deals rows to seeded folds, by what they hold and not by their order in the file.

use std::cmp::Reverse;
use std::collections::HashSet;

use dtree_data::{Groups, Table, Targets};
use dtree_model::Result;

use super::Holdout;
use super::order::{self, target_key};
use crate::grow::{Prepared, Sample};
use crate::random::{Random, mix};
use crate::threads::Threads;

#[derive(Clone, Default)]
pub(crate) struct Fold {
    pub held_out: Vec<u32>,
    /// Those held-out rows whose group is trained on too, or that are earlier than training rows.
    /// They may guide a choice, but not be reported as a score.
    pub stale: Vec<u32>,
    /// Rows that are neither trained on nor scored, such as later ones.
    pub(super) unused: Vec<u32>,
}

impl Fold {
    fn holding(held_out: Vec<u32>) -> Self {
        Self { held_out, ..Self::default() }
    }

    /// By row of the table: whether the fold may train on it.
    fn trainable(&self, table: &Table) -> Vec<bool> {
        let mut marked = vec![true; table.rows.len()];
        for &row in self.held_out.iter().chain(&self.unused) {
            marked[row as usize] = false;
        }
        marked
    }

    fn training_rows(&self, table: &Table, rows: &[u32]) -> Vec<u32> {
        let marked = self.trainable(table);
        rows.iter().copied().filter(|&row| marked[row as usize]).collect()
    }

    /// The rest of the sample.
    pub(crate) fn training(&self, data: &Prepared, sample: &Sample) -> Sample {
        sample.filter(&self.trainable(data.table))
    }

    /// Whether it has rows to score, and leaves some of so many to train on.
    fn is_usable(&self, rows: usize) -> bool {
        !self.held_out.is_empty() && self.held_out.len() + self.unused.len() < rows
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
    let mut held_out = 0;
    for (count, fold) in folds.iter().enumerate() {
        if held_out >= rows {
            return count;
        }
        held_out += fold.held_out.len();
    }
    folds.len()
}

impl Holdout<'_> {
    /// Folds whose held-out rows are all fresh. There are none if the sample cannot be split so.
    pub(super) fn strict(self, sample: &Sample) -> Vec<Fold> {
        let table = self.data.table;
        let mut folds = match (&table.times, &table.groups) {
            (Some(times), groups) => self.by_time(times, groups.as_ref(), &sample.rows),
            (None, Some(groups)) => self.by_group(groups, &sample.rows),
            (None, None) => self.stratified(sample, &sample.rows),
        };
        // A copy may lie in another group, or at another time.
        if table.is_structured() && !self.families.is_empty() {
            for fold in &mut folds {
                let training = fold.training_rows(table, &sample.rows);
                let (_, copies) = self.part_by_copies(&training, &fold.held_out);
                fold.unused.extend(copies);
            }
        }
        folds.retain(|fold| fold.is_usable(sample.rows.len()));
        folds
    }

    /// Folds to make a choice by. They are the strict ones, changed where those cannot judge.
    pub(super) fn lenient(self, sample: &Sample) -> Vec<Fold> {
        let mut folds = self.strict(sample);
        if self.data.table.is_structured() {
            let unjudged = self.unjudged_rows(&folds, &sample.rows);
            self.shuffle_in(&mut folds, sample, &unjudged);
        }
        self.set_outliers_aside(&mut folds, &sample.rows);
        folds.retain(|fold| fold.is_usable(sample.rows.len()));
        folds
    }

    /// The classes among these rows that no fold both trains on and scores.
    pub(super) fn unjudged_classes(self, folds: &[Fold], rows: &[u32]) -> Vec<usize> {
        let table = self.data.table;
        let Targets::Classes { classes, labels } = &table.targets else { return Vec::new() };
        let present = |rows: &[u32]| {
            let mut is_present = vec![false; labels.len()];
            for &row in rows {
                is_present[classes[row as usize] as usize] = true;
            }
            is_present
        };

        let mut unjudged = Vec::from_iter(0..labels.len());
        let is_in_sample = present(rows);
        unjudged.retain(|&class| is_in_sample[class]);
        for fold in folds {
            if unjudged.is_empty() {
                break;
            }
            let is_trained = present(&fold.training_rows(table, rows));
            let is_scored = present(&fold.held_out);
            unjudged.retain(|&class| !(is_trained[class] && is_scored[class]));
        }
        unjudged
    }

    /// The rows of those classes; or all of them, if there is no fold.
    fn unjudged_rows(self, folds: &[Fold], rows: &[u32]) -> Vec<u32> {
        if folds.is_empty() {
            return rows.into();
        }
        let classes = self.unjudged_classes(folds, rows);
        if classes.is_empty() {
            return Vec::new();
        }
        let class = |row: u32| target_key(&self.data.table.targets, row) as usize;
        rows.iter().copied().filter(|&row| classes.binary_search(&class(row)).is_ok()).collect()
    }

    /// Deals some rows to the folds anew, whatever their groups and times. A class that no fold
    /// can get right would otherwise be pruned away, or end boosting at once.
    fn shuffle_in(self, folds: &mut Vec<Fold>, sample: &Sample, rows: &[u32]) {
        if rows.is_empty() {
            return;
        }
        if folds.len() < 2 && rows.len() == sample.rows.len() {
            *folds = vec![Fold::default(); self.folds];
        }
        let dealt = self.with_folds(folds.len().max(2)).stratified(sample, rows);
        let mut dealt = dealt.into_iter();
        let is_dealt = |row: &u32| rows.binary_search(row).is_ok();
        for fold in folds {
            fold.held_out.retain(|row| !is_dealt(row));
            fold.unused.retain(|row| !is_dealt(row));
            fold.stale = dealt.next().unwrap_or_default().held_out;
            fold.held_out.extend(&fold.stale);
        }
    }

    /// An outlier's error would outweigh every other row's, whether it is scored or trained on.
    fn set_outliers_aside(self, folds: &mut [Fold], rows: &[u32]) {
        let table = self.data.table;
        if !table.has_outliers() {
            return;
        }
        for fold in folds {
            fold.held_out.retain(|&row| !table.is_outlier(row));
            fold.unused.retain(|&row| !table.is_outlier(row));
            fold.unused.extend(rows.iter().filter(|&&row| table.is_outlier(row)));
        }
    }

    /// Sorts some of a sample's rows by target, in a seeded order among equals, and gives each fold
    /// one in turn. A row's copies go where it goes.
    fn stratified(self, sample: &Sample, rows: &[u32]) -> Vec<Fold> {
        let table = self.data.table;
        let mut luck = self.data.fingerprints(sample);
        let seed = mix(self.seed);
        for &row in rows {
            luck[row as usize] = mix(luck[row as usize] ^ seed);
        }
        let (mut firsts, copies) = self.firsts_and_copies(order::by_target(table, rows, &luck));

        let count = self.folds.min(firsts.len());
        let mut folds = vec![Fold::default(); count];
        let mut fold_of_row = vec![0; table.rows.len()];
        let mut random = Random(self.seed);
        for turn in firsts.chunks_mut(count) {
            // Amounts seldom tie, so without this the first fold would always get the lowest.
            if let Targets::Values(_) = table.targets {
                for index in 1..turn.len() {
                    turn.swap(index, random.below(index + 1));
                }
            }
            for (fold, &row) in turn.iter().enumerate() {
                folds[fold].held_out.push(row);
                fold_of_row[row as usize] = fold;
            }
        }
        for (copy, first) in copies {
            folds[fold_of_row[first as usize]].held_out.push(copy);
        }
        folds
    }

    /// The first of each family among these rows, and each other row with its family's first.
    pub(super) fn firsts_and_copies(self, rows: Vec<u32>) -> (Vec<u32>, Vec<(u32, u32)>) {
        if self.families.is_empty() {
            return (rows, Vec::new());
        }
        let mut first_of_family = vec![None; self.families.len()];
        let mut firsts = Vec::new();
        let mut copies = Vec::new();
        for row in rows {
            let family = self.families[row as usize] as usize;
            match *first_of_family[family].get_or_insert(row) {
                first if first == row => firsts.push(row),
                first => copies.push((row, first)),
            }
        }
        (firsts, copies)
    }

    /// Gives each group to the fold with the fewest rows, a class at a time so that each fold gets some.
    fn by_group(self, groups: &Groups, rows: &[u32]) -> Vec<Fold> {
        let targets = &self.data.table.targets;
        let mut members = vec![Vec::new(); groups.names.len()];
        for &row in rows {
            members[groups.of_rows[row as usize] as usize].push(row);
        }
        let mut members: Vec<_> =
            members.into_iter().zip(0..).filter(|(rows, _)| !rows.is_empty()).collect();
        members.sort_by_cached_key(|(rows, group): &(Vec<u32>, u64)| {
            let first = target_key(targets, rows[0]);
            let is_of_one_class = matches!(targets, Targets::Classes { .. })
                && rows.iter().all(|&row| target_key(targets, row) == first);
            let luck = mix(group ^ mix(self.seed));
            (is_of_one_class.then_some(first), Reverse(rows.len().ilog2()), luck)
        });

        let mut folds = vec![Vec::new(); self.folds];
        for (rows, _) in members {
            if let Some(smallest) = folds.iter_mut().min_by_key(|fold| fold.len()) {
                smallest.extend(&rows);
            }
        }
        folds.into_iter().map(Fold::holding).collect()
    }

    /// Cuts the rows into one more stretch of time than there are folds. Each fold scores one and
    /// trains on those before it, less the groups that it scores. The latest comes first.
    fn by_time(self, times: &[f64], groups: Option<&Groups>, rows: &[u32]) -> Vec<Fold> {
        let time = |row: &u32| times[*row as usize];
        let mut rows = rows.to_vec();
        rows.sort_by(|a, b| time(a).total_cmp(&time(b)));
        // Rows of one time stay together.
        let start = |stretch: usize| match rows.get(stretch * rows.len() / (self.folds + 1)) {
            Some(first) => rows.partition_point(|row| time(row) < time(first)),
            None => rows.len(),
        };

        let mut folds = Vec::new();
        for stretch in (1..=self.folds).rev() {
            let (until_end, future) = rows.split_at(start(stretch + 1));
            let (past, held_out) = until_end.split_at(start(stretch));
            let mut unused = future.to_vec();
            if let Some(groups) = groups {
                let group = |row: &u32| groups.of_rows[*row as usize];
                let scored: HashSet<_> = held_out.iter().map(group).collect();
                unused.extend(past.iter().filter(|row| scored.contains(&group(row))));
            }
            folds.push(Fold { unused, ..Fold::holding(held_out.into()) });
        }
        folds
    }
}
