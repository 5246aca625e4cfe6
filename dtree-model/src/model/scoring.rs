//! An ensemble's raw scores, by the kernels that generated code uses.

use dtree_runtime::ensemble::{BLOCK, Cells, Head, LEAST_BLOCK, Room, Scorer};
use dtree_runtime::simd::HAS_VECTORS;

use super::batch::{Plan, fill};
use super::{Column, Keys, Model, Rows};
use crate::lower::Flat;
use crate::schema::{Datum, Key};
use crate::tree::Prediction;

/// Enough for a block of the widest table.
const MOST_ROOM_BYTES: usize = 64 << 20;

impl Model {
    /// The key of an ensemble's answer. `shares` is scratch space.
    #[inline]
    pub(super) fn key_of_raw(&self, head: &Head, raw: &[f64], shares: &mut Vec<f32>) -> Key {
        let classes = &self.schema.classes;
        if classes.is_empty() {
            return Prediction::Amount(head.amount(raw[0])).answer(&self.schema, None);
        }
        shares.resize(if head.threshold.is_some() { classes.len() } else { 0 }, 0.0);
        classes[head.class(raw, shares)]
    }

    /// Hands over an ensemble's answer for each of some rows, with its raw scores and, if they are
    /// wanted, its probabilities.
    #[doc(hidden)]
    pub fn each_answer<'a>(
        &'a self,
        rows: &Rows,
        with_shares: bool,
        mut take: impl FnMut(Datum<'a>, &[f64], &[f32]),
    ) {
        let Some(head) = self.estimator.head() else { return };
        let (mut scratch, mut shares) =
            (Vec::new(), vec![0.0; if with_shares { self.schema.classes.len() } else { 0 }]);
        self.each_raw(rows, |raw| {
            if with_shares {
                head.probabilities(raw, &mut shares);
            }
            take(
                self.schema.target.ty.datum(self.key_of_raw(&head, raw, &mut scratch)),
                raw,
                &shares,
            );
        });
    }

    /// Runs a job with an ensemble's scorer, if it has one.
    fn with_scorer<R>(&self, job: impl FnOnce(Scorer, &Flat) -> R) -> Option<R> {
        let (head, Plan::Ensemble(flat)) = (&self.estimator.head()?, self.plan()?) else {
            return None;
        };
        let sweep = flat.sweep().filter(|_| HAS_VECTORS);
        Some(job(Scorer { head, trees: &flat.trees(), sweep: sweep.as_ref() }, flat))
    }

    /// The raw scores of the row whose features have these keys.
    pub(super) fn raw(&self, key: impl Fn(usize) -> Option<Key>) -> Vec<f64> {
        let scored = self.with_scorer(|scorer, flat| {
            let (mut ranks, mut scores) =
                (vec![[0; 2]; flat.used.len()], vec![0.0; scorer.head.base.len()]);
            scorer.row(
                &Vec::from_iter(flat.used.iter().map(|&feature| key(feature))),
                &mut ranks,
                &mut scores,
            );
            scores
        });
        scored.unwrap_or_else(|| self.estimator.raw(self.schema.classes.len(), key))
    }

    /// Hands over the raw scores of each of some rows.
    #[doc(hidden)]
    pub fn each_raw(&self, rows: &Rows, mut take: impl FnMut(&[f64])) {
        let done = self.with_scorer(|scorer, flat| in_blocks(scorer, flat, rows, &mut take));
        (done.unwrap_or(0)..rows.len())
            .for_each(|row| take(&self.raw(|feature| rows.key(row, feature))));
    }
}

/// Returns how many rows it has scored.
fn in_blocks(scorer: Scorer, flat: &Flat, rows: &Rows, mut take: impl FnMut(&[f64])) -> usize {
    let (mut scores, mut done) = (scorer.head.base.to_vec(), 0);
    let (blocks, columns) = flat.room(scores.len(), MOST_ROOM_BYTES);
    let blocks = blocks.min(rows.len().div_ceil(BLOCK));
    if !HAS_VECTORS || blocks == 0 || rows.len() < LEAST_BLOCK {
        return 0;
    }
    let room = &mut Room {
        cells: &mut vec![Cells::ZERO; flat.used.len()],
        columns: &mut vec![[0; BLOCK]; blocks * columns],
        sums: &mut vec![[0.0; BLOCK]; blocks * scores.len()],
    };
    while rows.len() - done >= LEAST_BLOCK {
        let mut load = |first: usize, cells: &mut [Cells]| {
            for (cells, &feature) in cells.iter_mut().zip(&flat.used) {
                let (Column { keys, missing }, first) = (&rows.columns[feature], done + first);
                match keys {
                    Keys::Narrow(keys) => fill(&mut cells.keys, &keys[first..], u64::from),
                    Keys::Wide(keys) => fill(&mut cells.keys, &keys[first..], |key| key),
                }
                fill(&mut cells.missing, missing.get(first..).unwrap_or_default(), |missing| {
                    missing
                });
            }
        };
        let count = scorer.blocks(rows.len() - done, &mut load, room);
        for row in 0..count {
            scorer.raw(room, row, &mut scores);
            take(&scores);
        }
        done += count;
    }
    done
}
