//! The one owner of which rows are held out, for every score and every choice.
//!
//! A held-out row must be fresh: no copy of it, no row of its group and no later row may be trained
//! on. `repeats` tells copies from rows that are equal by chance, and `copies` brings weights and
//! repeated lines to one form. `folds` and `sampling` then deal the rows, `purposes` says how many
//! folds each job needs, and `notes` tells the user what the folds cannot show. `validation` keeps a
//! second file fresh.

mod alike;
mod copies;
mod folds;
mod grain;
mod notes;
mod order;
mod purposes;
mod repeats;
mod sampling;
mod validation;

use dtree_options::Training;

pub(crate) use copies::Settled;
pub(crate) use folds::{Fold, enough, run};
pub(crate) use notes::diagnostics;
pub(crate) use sampling::Sampler;
pub(crate) use validation::{fresh_rows, parts};

use crate::grow::Prepared;

const DEFAULT_FOLDS: usize = 10;

/// What decides the folds and samples of one table.
#[derive(Clone, Copy)]
pub(crate) struct Holdout<'a> {
    data: &'a Prepared<'a>,
    /// By row: a number that it shares with its copies. Empty if no row has a copy.
    families: &'a [u32],
    folds: usize,
    /// Whether the options ask for that many folds, so that every one is used.
    uses_every_fold: bool,
    pub seed: u64,
}

impl<'a> Holdout<'a> {
    /// `data` is the settled table, prepared.
    pub(crate) fn new(data: &'a Prepared<'a>, settled: &'a Settled, training: &Training) -> Self {
        Self {
            data,
            families: &settled.families,
            folds: training.folds.unwrap_or(DEFAULT_FOLDS),
            uses_every_fold: training.folds.is_some(),
            seed: training.seed.unwrap_or(0),
        }
    }

    /// How many folds one split has, at most.
    pub(crate) fn folds(self) -> usize {
        self.folds
    }

    fn with_folds(self, folds: usize) -> Self {
        Self { folds, ..self }
    }

    /// The `candidates` that are not, and have no copy, among the `others`, and then those that do.
    fn part_by_copies(self, candidates: &[u32], others: &[u32]) -> (Vec<u32>, Vec<u32>) {
        if self.families.is_empty() {
            return (candidates.into(), Vec::new());
        }
        let family = |row: u32| self.families[row as usize] as usize;
        let mut is_among_others = vec![false; self.families.len()];
        for &row in others {
            is_among_others[family(row)] = true;
        }
        candidates.iter().partition(|&&row| !is_among_others[family(row)])
    }

    /// The rows that a tree did not draw, less any whose copy it drew from another group.
    pub(crate) fn out_of_bag(self, undrawn: Vec<u32>, drawn: &[u32]) -> Vec<u32> {
        if self.data.table.groups.is_none() {
            return undrawn;
        }
        let (fresh, _) = self.part_by_copies(&undrawn, drawn);
        fresh
    }
}
