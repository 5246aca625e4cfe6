//! Whether some rows were read for a model. A key means something only in its own field's type.

use xxhash_rust::xxh64::Xxh64;

use super::{Model, Rows};
use crate::schema::{Field, FieldType};
use crate::text::quoted;
use crate::{Error, Result};

/// What some rows were read for.
#[derive(Clone, Debug, PartialEq)]
pub struct Provenance {
    /// A hash of the fields' columns, types and labels.
    fields: u64,
    /// The features that were not read, since the model does not test them.
    unread: Vec<usize>,
    /// A hash of those.
    unread_hash: u64,
}

impl Provenance {
    /// For rows with these fields, of which only some are read.
    pub fn new(fields: &[Field], is_read: impl Fn(usize) -> bool) -> Self {
        let mut hash = Xxh64::new(0);
        let mut add = |text: &str| {
            hash.update(&text.len().to_le_bytes());
            hash.update(text.as_bytes());
        };
        for field in fields {
            add(&field.column);
            add(field.ty.name());
            if let FieldType::Category(labels) = &field.ty {
                labels.iter().for_each(|label| add(label));
            }
        }

        let unread: Vec<_> = (0..fields.len()).filter(|&feature| !is_read(feature)).collect();
        let mut unread_hash = Xxh64::new(0);
        unread.iter().for_each(|feature| unread_hash.update(&feature.to_le_bytes()));
        Self { fields: hash.digest(), unread, unread_hash: unread_hash.digest() }
    }
}

impl Model {
    /// Fails unless it can answer for these rows. Those that were read for another model may have
    /// other fields or labels, or lack a column that only this one tests.
    #[inline]
    pub fn check_rows(&self, rows: &Rows) -> Result<()> {
        let (own, theirs) = (&self.provenance, &rows.provenance);
        let why = if theirs.fields != own.fields {
            "have other fields or labels".into()
        } else if theirs.unread_hash != own.unread_hash
            && let Some(&feature) = theirs.unread.iter().find(|&&feature| self.tests(feature))
        {
            format!("lack {}", quoted(&self.schema.features[feature].column))
        } else {
            return Ok(());
        };
        Err(Error::new(format!(
            "these rows were read for another model, and {why}; read them with this one"
        )))
    }

    /// For the methods that return no `Result`. Wrong answers would be worse.
    #[inline]
    #[track_caller]
    pub(super) fn assert_rows(&self, rows: &Rows) {
        if let Err(error) = self.check_rows(rows) {
            panic!("{error}");
        }
    }
}
