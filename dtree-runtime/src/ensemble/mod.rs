//! What an ensemble's module calls. The interpreter shares the [`Head`], so the two agree to the bit.
//!
//! A row's keys become ranks, the [`Trees`] add up its scores, and the head makes those an answer.

mod head;
mod trees;

pub use head::{Head, Link};
pub use trees::{IS_SET, LAST_RANK, OPERAND_SHIFT, SLOT_SHIFT, Trees, Values};

use crate::Contributions;
use crate::batch::SPECULATES;

/// Rows that walk each tree together, so that it stays in the cache.
pub const BLOCK: usize = 64;
/// A block with more ranks and scores to a row than this would crowd the stack.
const MOST_WORDS: usize = 512;

/// A generated module's ensemble, which tests `USED` features and adds up `SCORES` scores.
pub trait Ensemble<const USED: usize, const SCORES: usize> {
    /// The module's `Features`.
    type Row;

    /// The trees. They are a `static`, or each use of them would be a copy.
    fn trees() -> &'static Trees<'static>;
    /// How their values are added, and what the sums mean.
    const HEAD: Head<'static>;

    /// The key of each tested feature, unless its value is missing.
    fn keys(row: &Self::Row) -> [Option<u64>; USED];

    /// The row's ranks.
    #[inline]
    fn ranks(row: &Self::Row) -> [[u32; 2]; USED] {
        let mut ranks = [[0; 2]; USED];
        Self::trees().rank(Self::keys(row).into_iter(), &mut ranks);
        ranks
    }

    /// The row's scores before the link.
    #[inline]
    fn raw(row: &Self::Row) -> [f64; SCORES] {
        let mut scores = [0.0; SCORES];
        Self::trees().score_row(&Self::HEAD, Self::ranks(row).as_flattened(), &mut scores);
        scores
    }

    /// Gives each row the `answer` for its scores.
    #[inline]
    fn each<O>(rows: &[Self::Row], answers: &mut [O], answer: impl Fn(&[f64; SCORES]) -> O) {
        if !SPECULATES
            || 2 * (USED + SCORES) > MOST_WORDS
            || rows.len() < BLOCK / 4
            || rows.len() != answers.len()
        {
            return crate::batch::each(rows, answers, |row| answer(&Self::raw(row)));
        }
        in_blocks::<Self, O, USED, SCORES>(rows, answers, answer);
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
        let base =
            Self::trees().contribute(&Self::HEAD, Self::ranks(row).as_flattened(), score, credit);
        Contributions { base, values, features }
    }
}

/// Apart from its caller, whose stack would otherwise hold a block even where none is used.
#[inline(never)]
fn in_blocks<E: Ensemble<USED, SCORES> + ?Sized, O, const USED: usize, const SCORES: usize>(
    rows: &[E::Row],
    answers: &mut [O],
    answer: impl Fn(&[f64; SCORES]) -> O,
) {
    let (mut ranks, mut scores) = ([[[0; 2]; USED]; BLOCK], [[0.0; SCORES]; BLOCK]);
    for (rows, answers) in rows.chunks(BLOCK).zip(answers.chunks_mut(BLOCK)) {
        ranks.iter_mut().zip(rows).for_each(|(ranks, row)| *ranks = E::ranks(row));
        E::trees().score_block(
            &E::HEAD,
            ranks.as_flattened().as_flattened(),
            scores.as_flattened_mut(),
        );
        answers.iter_mut().zip(&scores).for_each(|(slot, scores)| *slot = answer(scores));
    }
}
