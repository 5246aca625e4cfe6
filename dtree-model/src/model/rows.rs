//! Features by column.

use super::Provenance;
use crate::schema::{FieldType, Key};

/// The features of some rows, in the order of a schema's fields.
#[derive(Clone, Debug)]
pub struct Rows {
    #[doc(hidden)]
    pub columns: Vec<Column>,
    #[doc(hidden)]
    pub count: usize,
    #[doc(hidden)]
    pub provenance: Provenance,
}

impl Rows {
    /// How many rows there are.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// One cell's key, unless the value is missing.
    #[inline(always)]
    pub fn key(&self, row: usize, feature: usize) -> Option<Key> {
        self.columns.as_slice()[feature].get(row)
    }
}

/// One field's values, as keys.
#[derive(Clone, Debug)]
pub struct Column {
    /// By row. A missing value's key is 0.
    pub keys: Keys,
    /// By row, or empty if no value is missing.
    pub missing: Vec<bool>,
}

/// Keys in the least room that their type allows.
#[derive(Clone, Debug)]
pub enum Keys {
    /// For types of up to 32 bits.
    Narrow(Vec<u32>),
    /// For the others.
    Wide(Vec<u64>),
}

impl Column {
    /// A column of these keys of a type, where `None` is missing.
    pub fn new(ty: &FieldType, keys: &[Option<Key>]) -> Self {
        let plain = keys.iter().map(|key| key.unwrap_or(0));
        let has_gaps = keys.contains(&None);
        Self {
            keys: match ty {
                FieldType::Number(ty) if ty.bytes() == 8 => Keys::Wide(plain.collect()),
                _ => Keys::Narrow(plain.map(|key| key as u32).collect()),
            },
            missing: if has_gaps { keys.iter().map(Option::is_none).collect() } else { Vec::new() },
        }
    }

    /// A column in which every value is missing.
    pub fn absent(rows: usize) -> Self {
        Self { keys: Keys::Narrow(vec![0; rows]), missing: vec![true; rows] }
    }

    /// The column of these rows, in this order.
    pub fn select(&self, rows: &[u32]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
            rows.iter().filter_map(|&row| values.get(row as usize).copied()).collect()
        }
        let keys = match &self.keys {
            Keys::Narrow(keys) => Keys::Narrow(pick(keys, rows)),
            Keys::Wide(keys) => Keys::Wide(pick(keys, rows)),
        };
        let missing = Some(pick(&self.missing, rows)).filter(|missing| missing.contains(&true));
        Self { keys, missing: missing.unwrap_or_default() }
    }

    /// Its rows and then another column's. All are missing if all of the other's are.
    pub fn followed_by(&self, other: &Self) -> Self {
        let count = self.len() + other.len();
        let is_absent = !other.missing.is_empty() && !other.missing.contains(&false);
        let keys = match (&self.keys, &other.keys) {
            (Keys::Narrow(own), Keys::Narrow(others)) if !is_absent => {
                Keys::Narrow([own.as_slice(), others].concat())
            }
            (Keys::Wide(own), Keys::Wide(others)) if !is_absent => {
                Keys::Wide([own.as_slice(), others].concat())
            }
            _ => return Self::absent(count),
        };
        let mut missing = self.missing.clone();
        if !missing.is_empty() || !other.missing.is_empty() {
            missing.resize(self.len(), false);
            missing.extend(&other.missing);
            missing.resize(count, false);
        }
        Self { keys, missing }
    }

    fn len(&self) -> usize {
        match &self.keys {
            Keys::Narrow(keys) => keys.len(),
            Keys::Wide(keys) => keys.len(),
        }
    }

    /// The key in this row, unless the value is missing.
    #[inline(always)]
    pub fn get(&self, row: usize) -> Option<Key> {
        if !self.missing.is_empty() && self.missing.as_slice()[row] {
            return None;
        }
        Some(match &self.keys {
            Keys::Narrow(keys) => keys.as_slice()[row] as Key,
            Keys::Wide(keys) => keys.as_slice()[row],
        })
    }

    /// The different keys in order of appearance and each row's code, if there are at most `most`.
    /// Codes count from 1, and a missing value has 0.
    pub fn dictionary(&self, rows: usize, most: usize) -> Option<(Vec<Key>, Vec<u16>)> {
        const MISSING: u16 = 0;
        let bits = (4 * most).ilog2() + 1;
        let mut table = vec![(0, MISSING); 1 << bits];
        let (mut keys, mut all_codes) = (Vec::new(), vec![MISSING; rows]);
        let (slots, codes, mut row) = (table.as_mut_slice(), all_codes.as_mut_slice(), 0);
        while row < rows {
            if let Some(key) = self.get(row) {
                let mut slot =
                    ((key as u128 * 0x9e37_79b9_7f4a_7c15) as u64 >> (64 - bits)) as usize;
                while slots[slot].0 != key || slots[slot].1 == MISSING {
                    if slots[slot].1 != MISSING {
                        slot = (slot + 1) & (slots.len() - 1);
                    } else if keys.len() == most {
                        return None;
                    } else {
                        keys.push(key);
                        slots[slot] = (key, keys.len() as u16);
                    }
                }
                codes[row] = slots[slot].1;
            }
            row += 1;
        }
        Some((keys, all_codes))
    }
}
