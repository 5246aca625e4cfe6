//! Answers for many rows, by the kernels that generated code uses.

use std::sync::OnceLock;

use dtree_runtime::batch::{self, BLOCK, Job, Kernel, LANES, Word};

use super::{Column, Keys, Model, Rows};
use crate::estimator::Ensemble;
use crate::lower::{BatchPlan, Encoding, Flat, MOST_KEY_BYTES, answer_graph};
use crate::schema::{Datum, FieldType, Key};
use crate::tree::Prediction;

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
enum Plan {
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
    fn plan(&self) -> Option<&Plan> {
        let make = || {
            if let Some(ensemble) = &self.estimator.ensemble {
                return Flat::of(self.trees(), ensemble, &self.schema).map(Plan::Ensemble);
            }
            // Here any value can be missing, whatever the type of its field.
            let mut schema = self.schema.clone();
            schema.features.iter_mut().for_each(|field| field.optional = true);
            let (graph, answers) = answer_graph(&self.estimator, &schema);
            Some(Plan::Tree(BatchPlan::of(&graph, &schema, f64::INFINITY)?, answers))
        };
        self.plan.0.get_or_init(make).as_ref()
    }

    /// The answer for each of some rows, which must have this model's schema.
    pub fn predict_batch(&self, rows: &Rows) -> Answers<'_> {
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
            let mut shares = vec![0.0; schema.classes.len()];
            self.each_raw(rows, |raw| {
                let amount = || Prediction::Amount(head.amount(raw[0])).answer(schema, None);
                keys.push(if shares.is_empty() {
                    amount()
                } else {
                    schema.classes[head.class(raw, &mut shares)]
                });
            });
        }
        let answer = |row| {
            self.tree()[self.route(rows, row)].value.answer(schema, self.estimator.threshold())
        };
        keys.extend((keys.len()..rows.len()).map(answer));
        Answers { ty: &schema.target.ty, keys }
    }

    /// The probability of each of the schema's classes for such rows, one row after another.
    pub fn predict_proba_batch(&self, rows: &Rows) -> Vec<f32> {
        let (classes, mut shares) = (self.schema.classes.len(), Vec::new());
        match self.estimator.head() {
            Some(head) => self.each_raw(rows, |raw| {
                shares
                    .extend(Ensemble::prediction(&head, raw, classes).shares().map(|share| share.1))
            }),
            None => (0..rows.len())
                .for_each(|row| shares.extend(self.shares(&self.tree()[self.route(rows, row)]))),
        }
        shares
    }

    /// Hands over the raw scores of each of some rows.
    #[doc(hidden)]
    pub fn each_raw(&self, rows: &Rows, mut take: impl FnMut(&[f64])) {
        use dtree_runtime::ensemble::BLOCK;
        let (Some(Plan::Ensemble(flat)), Some(head)) = (self.plan(), self.estimator.head()) else {
            return (0..rows.len()).for_each(|row| {
                take(
                    &self
                        .estimator
                        .raw(self.schema.classes.len(), |feature| rows.key(row, feature)),
                )
            });
        };
        let (trees, used, width) = (flat.trees(), flat.used.len(), head.base.len());
        let (mut ranks, mut scores) = (vec![[0; 2]; BLOCK * used], vec![0.0; BLOCK * width]);
        for first in (0..rows.len()).step_by(BLOCK) {
            for (row, ranks) in (first..rows.len()).zip(ranks.chunks_mut(used.max(1))) {
                trees.rank(flat.used.iter().map(|&feature| rows.key(row, feature)), ranks);
            }
            trees.score_block(&head, ranks.as_flattened(), &mut scores);
            scores.chunks(width).take(rows.len() - first).for_each(&mut take);
        }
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
    fn fill<W, K: Copy>(words: &mut [W; BLOCK], keys: &[K], word: impl Fn(K) -> W) {
        // A whole block has a known length, so its loop becomes a few vector instructions.
        match keys.first_chunk::<BLOCK>() {
            Some(keys) => words.iter_mut().zip(keys).for_each(|(to, &key)| *to = word(key)),
            None => words.iter_mut().zip(keys).for_each(|(to, &key)| *to = word(key)),
        }
    }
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
