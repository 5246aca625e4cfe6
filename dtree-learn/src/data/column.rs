use crate::schema::Key;

/// One field's values, as keys.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    /// A missing value's key is 0.
    pub(crate) keys: Keys,
    /// Empty where no value is missing.
    pub(crate) missing: Vec<bool>,
}

#[derive(Clone, Debug)]
pub(crate) enum Keys {
    Narrow(Vec<u32>),
    Wide(Vec<u64>),
}

impl Column {
    /// The key in this row, unless the value is missing.
    #[inline(always)]
    pub(crate) fn get(&self, row: usize) -> Option<Key> {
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
    pub(crate) fn number_values(&self, rows: usize, most: usize) -> Option<(Vec<Key>, Vec<u16>)> {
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
