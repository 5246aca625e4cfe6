//! Answers for many rows, by the kernels that generated code uses.

use std::sync::OnceLock;

use dtree_runtime::batch::{self, BLOCK, Job, Kernel, LANES, Word};

use super::{Column, Keys, Model, Rows};

use crate::lower::{BatchPlan, Encoding, Flat, MOST_KEY_BYTES, answer_graph};
use crate::schema::{Datum, FieldType, Key};

/// The answers for some rows.
#[derive(Clone, Debug)]
pub struct Answers<'a> {
    ty: &'a FieldType,
    keys: Vec<Key>,
}

impl<'a> Answers<'a> {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// The answer for one row.
    pub fn get(&self, row: usize) -> Option<Datum<'a>> {
        Some(self.ty.datum(*self.keys.get(row)?))
    }

    /// Each answer in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Datum<'a>> {
        self.keys.iter().map(|&key| self.ty.datum(key))
    }
}

#[derive(Clone, Debug)]
pub(super) enum Plan {
    /// With the keys of the answers that it numbers.
    Tree(BatchPlan, Vec<Key>),
    Ensemble(Flat),
}

/// The plan, made on first use. It follows from the trees, so all are equal.
#[derive(Clone, Debug, Default)]
pub(super) struct Cache(OnceLock<Option<Plan>>);

impl PartialEq for Cache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Model {
    pub(super) fn plan(&self) -> Option<&Plan> {
        let make = || {
            if let Some(ensemble) = &self.estimator.ensemble {
                return Flat::of(self.trees(), ensemble, &self.schema, false).map(Plan::Ensemble);
            }
            // Here any value can be missing, whatever the type of its field.
            let mut schema = self.schema.clone();
            schema.features.iter_mut().for_each(|field| field.optional = true);
            let (graph, answers) = answer_graph(&self.estimator, &schema);
            Some(Plan::Tree(BatchPlan::of(&graph, &schema, f64::INFINITY)?, answers))
        };
        self.plan.0.get_or_init(make).as_ref()
    }

    /// The answer for each of some rows.
    ///
    /// # Panics
    /// If [`Self::check_rows`] fails.
    pub fn predict_batch(&self, rows: &Rows) -> Answers<'_> {
        self.assert_rows(rows);
        let (schema, mut keys) = (&self.schema, Vec::with_capacity(rows.len()));
        if let Some(Plan::Tree(plan, answers)) = self.plan() {
            let mut job =
                ColumnJob { kernel: &plan.kernel(), plan, answers, rows, keys: &mut keys };
            match plan.bits {
                32 => batch::run::<u32, { MOST_KEY_BYTES / 4 }>(&mut job),
                _ => batch::run::<u64, { MOST_KEY_BYTES / 8 }>(&mut job),
            };
        }
        if let Some(head) = self.estimator.head() {
            let mut shares = Vec::new();
            self.each_raw(rows, |raw| keys.push(self.key_of_raw(&head, raw, &mut shares)));
        }
        let answer = |row| {
            self.tree()[self.route(rows, row)].value.answer(schema, self.estimator.threshold())
        };
        keys.extend((keys.len()..rows.len()).map(answer));
        Answers { ty: &schema.target.ty, keys }
    }

    /// The probability of each of the schema's classes for such rows, one row after another.
    ///
    /// # Panics
    /// If [`Self::check_rows`] fails.
    pub fn predict_proba_batch(&self, rows: &Rows) -> Vec<f32> {
        self.assert_rows(rows);
        let (classes, mut shares) = (self.schema.classes.len(), Vec::new());
        match self.estimator.head() {
            Some(head) => self.each_raw(rows, |raw| {
                let first = shares.len();
                shares.resize(first + classes, 0.0);
                head.probabilities(raw, &mut shares[first..]);
            }),
            None => (0..rows.len())
                .for_each(|row| shares.extend(self.shares(&self.tree()[self.route(rows, row)]))),
        }
        shares
    }
}

/// Converts as many values as there are, or as there is room for.
#[inline(always)]
pub(super) fn fill<T, K: Copy, const N: usize>(
    room: &mut [T; N],
    values: &[K],
    convert: impl Fn(K) -> T,
) {
    // A full room has a known length, so its loop becomes a few vector instructions.
    match values.first_chunk::<N>() {
        Some(values) => room.iter_mut().zip(values).for_each(|(to, &value)| *to = convert(value)),
        None => room.iter_mut().zip(values).for_each(|(to, &value)| *to = convert(value)),
    }
}

struct ColumnJob<'a> {
    kernel: &'a Kernel<'a>,
    plan: &'a BatchPlan,
    answers: &'a [Key],
    rows: &'a Rows,
    keys: &'a mut Vec<Key>,
}

impl<'a, W: Word, const SLOTS: usize> Job<'a, W, SLOTS> for ColumnJob<'a> {
    const BY_COLUMN: bool = true;

    #[inline(always)]
    fn kernel(&self) -> &'a Kernel<'a> {
        self.kernel
    }

    #[inline(always)]
    fn size(&self) -> (usize, usize) {
        (self.rows.len(), self.plan.slots.len())
    }

    #[inline(always)]
    fn load(&self, first: usize, block: &mut [[W; SLOTS]; BLOCK]) {
        let vectors = block.as_flattened_mut().as_chunks_mut::<LANES>().0;
        let mut words = [W::default(); BLOCK];
        for (index, slot) in self.plan.slots.iter().enumerate() {
            encode(&self.rows.columns[slot.feature], first, slot.encoding, &mut words);
            for (vector, words) in words.as_chunks().0.iter().enumerate() {
                vectors[vector * SLOTS + index] = *words;
            }
        }
    }

    #[inline(always)]
    fn store(&mut self, first: usize, places: &[u32; BLOCK]) {
        let (lows, answers) = (self.kernel.lows, self.answers);
        let answer = |&place: &u32| answers[W::at(lows, place as usize).map_or(0, W::index)];
        self.keys.extend(places[..BLOCK.min(self.rows.len() - first)].iter().map(answer));
    }
}

/// Fills `words` from the column's rows, starting at `first`.
#[inline(always)]
fn encode<W: Word>(column: &Column, first: usize, encoding: Encoding, words: &mut [W; BLOCK]) {
    let (bits, all) = (8 * size_of::<W>() as u32, W::truncate(Key::MAX));
    let bit =
        |key: u32, word: u32| if key / bits == word { W::bit(key % bits) } else { W::default() };
    let (greatest, absent) = match encoding {
        Encoding::Key => (all, all),
        Encoding::KeyOrLast => (W::truncate(Key::MAX - 1), all),
        Encoding::Bit { word, missing } => (all, bit(missing, word)),
    };
    match (&column.keys, encoding) {
        (Keys::Narrow(keys), Encoding::Bit { word, .. }) => {
            fill(words, &keys[first..], |key| bit(key, word))
        }
        (Keys::Narrow(keys), _) => {
            fill(words, &keys[first..], |key| W::truncate(key.into()).min(greatest))
        }
        (Keys::Wide(keys), _) => fill(words, &keys[first..], |key| W::truncate(key).min(greatest)),
    }
    for (word, &missing) in words.iter_mut().zip(column.missing.get(first..).unwrap_or_default()) {
        *word = if missing { absent } else { *word };
    }
}
