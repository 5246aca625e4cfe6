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
}
