//! A table's tests and sets, in the fewest bits.

use std::collections::HashMap;
use std::ops::Range;

use dtree_runtime::table::{LIST, MASK, THRESHOLD, Table};

use super::bits::{Bits, bits_for};
use super::nodes::{Passes, Question};
use crate::schema::{Field, Key, Schema, distinct_keys};

/// Neighbouring features of one type, which code can reach by an index.
#[derive(Clone, Debug)]
pub struct Run {
    /// The slot of the first.
    pub slot: usize,
    /// The first and the last are tested.
    pub features: Range<usize>,
}

fn runs(tests: &[Question], fields: &[Field]) -> Vec<Run> {
    let mut runs = Vec::<Run>::new();
    for feature in distinct_keys(tests.iter().map(|test| test.feature as Key)) {
        let (feature, own) = (feature as usize, &fields[feature as usize]);
        // Each text column has a type of its own.
        let is_alike = |other: &Field| {
            other.ty.categories().is_none() && other.ty == own.ty && other.optional == own.optional
        };
        let slot = runs.last().map_or(0, |last| last.slot + last.features.len());
        match runs.last_mut() {
            Some(last) if fields[last.features.end - 1..feature].iter().all(is_alike) => {
                last.features.end = feature + 1
            }
            _ => runs.push(Run { slot, features: feature..feature + 1 }),
        }
    }
    runs
}

pub(super) struct Questions {
    pub runs: Vec<Run>,
    /// Each test's slot, kind, whether a missing value passes, and operand.
    fields: Vec<[u64; 4]>,
    pub sets: Bits,
}

impl Questions {
    /// Also sets the table's widths for them.
    pub(super) fn of(tests: &[Question], schema: &Schema, table: &mut Table) -> Self {
        let categories = |test: &Question| schema.features[test.feature].ty.categories();
        let keys = tests.iter().flat_map(|test| match &test.passes {
            Passes::UpTo(key) => std::slice::from_ref(key),
            Passes::Among(keys) if categories(test).is_none() => keys,
            Passes::Among(_) => &[],
        });
        table.base = keys.clone().min().copied().unwrap_or(0);
        let spread = keys.fold(0, |bits, key| bits | (key - table.base));
        table.shift = spread.trailing_zeros() % u64::BITS;
        table.operand_bits = bits_for(spread >> table.shift);
        let runs = runs(tests, &schema.features);
        // A list's keys are as wide as the operands that find the lists.
        loop {
            let (mut sets, mut places) = (Bits::default(), HashMap::new());
            let operand = |key: Key| (key - table.base) >> table.shift;
            let mut encode = |test: &Question<'_>| {
                let (kind, operand) = match (test.passes, categories(test)) {
                    (Passes::UpTo(key), _) => (THRESHOLD, operand(key)),
                    (Passes::Among(keys), count) => {
                        let place = *places.entry((keys.to_vec(), count)).or_insert(sets.len());
                        if place == sets.len() {
                            (0..count.unwrap_or(0) as Key).for_each(|key| {
                                sets.push(keys.binary_search(&key).is_ok().into(), 1)
                            });
                            for &key in keys.iter().filter(|_| count.is_none()) {
                                sets.push(1, 1);
                                sets.push(operand(key), table.operand_bits);
                            }
                            sets.push(0, count.is_none().into());
                        }
                        (if count.is_some() { MASK } else { LIST }, place)
                    }
                };
                let run = &runs[runs.partition_point(|run| run.features.end <= test.feature)];
                [
                    (run.slot + test.feature - run.features.start) as u64,
                    kind.into(),
                    test.missing_passes.into(),
                    operand,
                ]
            };
            let fields: Vec<_> = tests.iter().map(&mut encode).collect();
            let [slot, kind, missing, operand] = [0, 1, 2, 3]
                .map(|part| bits_for(fields.iter().fold(0, |bits, test| bits | test[part])));
            (table.slot_bits, table.kind_bits, table.missing_bits) = (slot, kind, missing);
            if operand <= table.operand_bits {
                return Self { runs, fields, sets };
            }
            table.operand_bits = operand;
        }
    }

    pub(super) fn write(&self, test: usize, table: &Table, bits: &mut Bits) {
        let widths = [table.slot_bits, table.kind_bits, table.missing_bits, table.operand_bits];
        self.fields[test]
            .into_iter()
            .zip(widths)
            .for_each(|(field, width)| bits.push(field, width));
    }
}
