//! What an ensemble's module calls. The interpreter shares the [`Head`], so the two agree to the bit.
//!
//! A row's keys become `ranks`, its leaves add up to its scores, and the head makes those an
//! answer. A `sweep` finds the leaves of small trees in vectors. Otherwise one row walks the
//! `trees`, and a block of rows takes the `descent`. For the least flash, the trees are `compact`.

mod compact;
mod descent;
mod elementary;
mod float_bits;
mod head;
mod ranks;
mod scorer;
pub mod sweep;
mod trees;

pub use compact::{Compact, Tally, Worth};
pub use elementary::LN_2_PARTS;
pub use float_bits::ratio;
pub use head::{Head, Link};
pub use ranks::{Cells, GROUP, Thresholds};
pub use scorer::{Aligned, BLOCK, CACHE_LINE, LEAST_BLOCK, Room, Scorer};
pub use sweep::Sweep;
pub use trees::{IS_SET, LAST_RANK, OPERAND_SHIFT, SLOT_SHIFT, Trees, Values};

use crate::Contributions;
use crate::simd::HAS_VECTORS;

/// A generated module's ensemble, which tests `USED` features and adds up `SCORES` scores. A batch
/// takes a [`Room`] for so many `BLOCKS` of `COLUMNS`; with none, rows are scored one at a time.
pub trait Ensemble<
    const USED: usize,
    const SCORES: usize,
    const BLOCKS: usize,
    const COLUMNS: usize,
>
{
    /// The module's `Features`.
    type Row;

    /// The trees. They are a `static`, or each use of them would be a copy.
    fn trees() -> &'static Trees<'static>;
    /// The same for a sweep, if they are small.
    #[inline]
    fn sweep() -> Option<&'static Sweep<'static>> {
        None
    }
    /// How their values are added, and what the sums mean.
    const HEAD: Head<'static>;

    /// Hands over each tested feature's index with its key, unless its value is missing.
    fn each_key(row: &Self::Row, take: impl FnMut(usize, Option<u64>));

    /// Those keys.
    #[inline(always)]
    fn keys(row: &Self::Row) -> [Option<u64>; USED] {
        let mut keys = [None; USED];
        Self::each_key(
            row,
            #[inline(always)]
            |feature, key| keys.get_mut(feature).into_iter().for_each(|slot| *slot = key),
        );
        keys
    }

    /// The three together.
    #[inline(always)]
    fn scorer() -> Scorer<'static> {
        Scorer { head: const { &Self::HEAD }, trees: Self::trees(), sweep: Self::sweep() }
    }

    /// The row's scores before the link.
    #[inline]
    fn raw(row: &Self::Row) -> [f64; SCORES] {
        let mut scores = [0.0; SCORES];
        Self::scorer().row(&Self::keys(row), &mut [[0; 2]; USED], &mut scores);
        scores
    }

    /// Gives each row the `answer` for its scores.
    #[inline]
    fn each<O>(rows: &[Self::Row], answers: &mut [O], answer: impl Fn(&[f64; SCORES]) -> O) {
        let mut done = 0;
        if HAS_VECTORS && BLOCKS > 0 && rows.len() >= LEAST_BLOCK && rows.len() == answers.len() {
            done = in_blocks::<Self, O, USED, SCORES, BLOCKS, COLUMNS>(rows, answers, &answer);
        }
        if let (Some(rows), Some(answers)) = (rows.get(done..), answers.get_mut(done..)) {
            crate::batch::each(rows, answers, |row| answer(&Self::raw(row)));
        }
    }

    /// Each field's part of the row's raw score, for the class that it explains. `fields` has
    /// each tested feature's place among the `features`.
    fn contributions<const N: usize, const CLASSES: usize>(
        row: &Self::Row,
        fields: &[usize; USED],
        features: &'static [&'static str; N],
    ) -> Contributions<N> {
        let score =
            if SCORES == 1 { 0 } else { Self::HEAD.class(&Self::raw(row), &mut [0.0; CLASSES]) };
        let mut values = [0.0; N];
        let credit = |used: usize, part: f64| {
            fields
                .get(used)
                .and_then(|&field| values.get_mut(field))
                .into_iter()
                .for_each(|value| *value += part);
        };
        let mut ranks = [[0; 2]; USED];
        Self::trees().thresholds.rank(&Self::keys(row), &mut ranks);
        let base = Self::trees().contribute(&Self::HEAD, ranks.as_flattened(), score, credit);
        Contributions { base, values, features }
    }
}

/// Returns how many rows it has answered. It is apart from its caller, whose stack would otherwise
/// hold a block even where none is used.
#[inline(never)]
fn in_blocks<
    E: Ensemble<USED, SCORES, BLOCKS, COLUMNS> + ?Sized,
    O,
    const USED: usize,
    const SCORES: usize,
    const BLOCKS: usize,
    const COLUMNS: usize,
>(
    rows: &[E::Row],
    answers: &mut [O],
    answer: impl Fn(&[f64; SCORES]) -> O,
) -> usize {
    // Unoptimised, an element that is not a constant would be made on the stack first, and copied.
    let mut columns = [const { [[0; BLOCK]; COLUMNS] }; BLOCKS];
    let mut sums = [const { [[0.0; BLOCK]; SCORES] }; BLOCKS];
    let room = &mut Room {
        cells: &mut [Cells::ZERO; USED],
        columns: columns.as_flattened_mut(),
        sums: sums.as_flattened_mut(),
    };
    let (mut done, mut scores) = (0, [0.0; SCORES]);
    while rows.len() - done >= LEAST_BLOCK {
        let mut load = |first: usize, cells: &mut [Cells]| {
            let Some(cells) = cells.first_chunk_mut::<USED>() else { return };
            for (place, row) in (0..GROUP).zip(&rows[done + first..]) {
                E::each_key(
                    row,
                    #[inline(always)]
                    |feature, key| {
                        (cells[feature].keys[place], cells[feature].missing[place]) =
                            (key.unwrap_or(0), key.is_none());
                    },
                );
            }
        };
        let count = E::scorer().blocks(rows.len() - done, &mut load, room);
        for (row, slot) in answers[done..done + count].iter_mut().enumerate() {
            E::scorer().raw(room, row, &mut scores);
            *slot = answer(&scores);
        }
        done += count;
    }
    done
}
