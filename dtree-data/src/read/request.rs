//! What a caller asks of the reader.

use dtree_model::schema::names::{self, Case};
use dtree_model::schema::{ColumnIndex, Field, FieldType, Fractions, Schema};

use dtree_options::Reading;

use super::cells::Mode;
use super::sheet::{Sheet, Taker};

/// How to read one file.
pub(crate) struct Request<'a> {
    /// The options given for this file.
    pub given: &'a Reading,
    /// What a model knows of the file, unless it is one to train on.
    pub expected: Option<&'a Expected<'a>>,
    /// What to keep of the column with this name.
    pub mode: &'a dyn Fn(&str) -> Mode,
    /// Columns whose text is copied as well.
    pub copied: &'a [String],
    /// Takes the rows some thousands at a time. Without it, the sheet keeps them all.
    pub batches: Option<Taker<'a>>,
    /// Whether other files are read into the same table.
    #[cfg_attr(
        not(feature = "parquet"),
        expect(dead_code, reason = "only Parquet has partitions")
    )]
    pub is_one_of_several: bool,
}

/// A file that a trained model is to answer for.
pub(crate) struct Expected<'a> {
    pub schema: &'a Schema,
    pub index: ColumnIndex<'a>,
    /// By field, the target last: whether the file must have it.
    pub needed: Vec<bool>,
    /// Whether the other fields are read too, where the file has them.
    pub reads_all: bool,
    /// By feature.
    pub fractions: Vec<Fractions>,
    /// How the training file was written. This file may differ, so these only settle doubts.
    pub saved: Reading,
    /// Whether another library trained it, so that nothing is known of the training file.
    pub is_imported: bool,
}

impl Expected<'_> {
    /// The field that a header names, if it is read.
    pub(crate) fn field(&self, header: &str) -> Option<&Field> {
        let field = self.index.find(header)?;
        (self.reads_all || self.needed[field]).then(|| self.schema.field(field))
    }

    pub(crate) fn is_needed(&self, header: &str) -> bool {
        self.index.find(header).is_some_and(|field| self.needed[field])
    }

    pub(crate) fn is_numeric(&self, header: &str) -> bool {
        let field = self.index.find(header).map(|field| self.schema.field(field));
        field.is_some_and(|field| matches!(field.ty, FieldType::Number(_)))
    }
}

/// Whether an option names the column that has this header.
pub(crate) fn is_called(header: &str, name: &str) -> bool {
    name == header || name == names::name(header, Case::Snake)
}

impl<'a> Request<'a> {
    /// For a whole file, of which nothing is expected.
    pub(crate) fn of(given: &'a Reading, mode: &'a dyn Fn(&str) -> Mode) -> Self {
        Self { given, expected: None, mode, copied: &[], batches: None, is_one_of_several: false }
    }

    /// A format option as it was given, or else as it was saved.
    pub(super) fn either<T>(&self, option: impl Fn(&Reading) -> Option<T>) -> Option<T> {
        option(self.given).or_else(|| option(&self.expected?.saved))
    }

    /// An empty sheet. The numbers in its `first_cells` show whether a saved `decimal` still holds.
    pub(super) fn sheet<'c>(
        &self,
        file: &str,
        delimiter: Option<u8>,
        first_cells: impl Iterator<Item = &'c str> + Clone,
    ) -> Sheet {
        let saved = self.expected.and_then(|expected| expected.saved.decimal);
        let still_holds = |&mark: &char| {
            let shows =
                |mark| first_cells.clone().any(|cell| super::number::needs_mark(cell, mark));
            let (other, usual_delimiter) = if mark == ',' { ('.', b';') } else { (',', b',') };
            shows(mark) || delimiter == Some(usual_delimiter) && !shows(other)
        };
        let mut sheet = Sheet::new(file, delimiter);
        sheet.missing = self.either(|options| options.missing.clone());
        sheet.decimal = self.given.decimal.or(saved.filter(still_holds));
        (sheet.likely_decimal, sheet.copied) = (saved, self.copied.into());
        sheet
    }
}
