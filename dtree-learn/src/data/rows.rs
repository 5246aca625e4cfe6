//! Reads a file whose types a trained model has already settled.

use std::collections::HashMap;

use super::convert::{Purpose, convert};
use super::words::Words;
use super::{Column, suspects};
use crate::options::Settings;
use crate::read::{Mode, Request, Sheet, Source, read};
use crate::schema::{Field, FieldType, Key, Schema};
use crate::text::{quoted, suggestion};
use crate::{Error, Result};

/// The features of some rows, in the order of a schema's fields.
#[derive(Clone, Debug)]
pub struct Rows {
    pub(crate) columns: Vec<Column>,
    pub(crate) count: usize,
    pub(crate) oddities: Oddities,
}

/// What a model could not take at face value in some rows.
#[derive(Clone, Debug, Default)]
pub struct Oddities {
    /// Cells with a category that training never saw. They count as missing.
    pub unseen: usize,
    /// The first of those, and its column.
    pub first_unseen: Option<String>,
    /// Rows that were passed over, as they were empty or ragged.
    pub skipped: usize,
}

impl Oddities {
    /// Adds those of some further rows.
    pub fn add(&mut self, other: &Self) {
        self.unseen += other.unseen;
        self.skipped += other.skipped;
        self.first_unseen = self.first_unseen.take().or_else(|| other.first_unseen.clone());
    }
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

    /// What was odd about them.
    pub fn oddities(&self) -> &Oddities {
        &self.oddities
    }

    /// One cell's key, unless the value is missing.
    #[inline]
    pub fn key(&self, row: usize, feature: usize) -> Option<Key> {
        self.columns[feature].get(row)
    }
}

/// Keeps the columns of these fields, and skips the others.
pub(super) fn modes<'a>(fields: impl Iterator<Item = &'a Field>) -> HashMap<&'a str, Mode> {
    let mode = |field: &Field| {
        if matches!(field.ty, FieldType::Category(_)) { Mode::Words } else { Mode::Mixed }
    };
    let fields: Vec<_> = fields.collect();
    let by_name = fields.iter().map(|field| (field.name.as_str(), mode(field)));
    by_name.chain(fields.iter().map(|field| (field.column.as_str(), mode(field)))).collect()
}

pub(super) fn find<'a>(
    sheet: &Sheet,
    fields: impl IntoIterator<Item = &'a Field>,
) -> Result<Vec<usize>> {
    let columns: HashMap<_, _> =
        sheet.columns.iter().map(|cells| cells.name.as_str()).zip(0..).collect();
    let find = |field: &Field| {
        columns.get(field.column.as_str()).or(columns.get(field.name.as_str())).copied().ok_or_else(
            || {
                let hint = suggestion(
                    &field.column,
                    sheet.columns.iter().map(|cells| cells.name.as_str()),
                );
                Error::new(format!(
                    "{} has no column {}, which the model needs; {hint}",
                    sheet.file,
                    quoted(&field.column)
                ))
            },
        )
    };
    fields.into_iter().map(find).collect()
}

pub(super) fn take_rows(sheet: &mut Sheet, schema: &Schema, settings: &Settings) -> Result<Rows> {
    let places = find(sheet, &schema.features)?;
    suspects::decimal_marks(sheet, &places, settings)?;
    let oddities = Oddities {
        skipped: std::mem::take(&mut sheet.blank) + std::mem::take(&mut sheet.ragged),
        ..Oddities::default()
    };
    let mut rows = Rows { columns: Vec::new(), count: sheet.rows(), oddities };
    for (field, column) in schema.features.iter().zip(places) {
        let words = Words::of(&sheet.columns[column], rows.count, settings);
        suspects::swallowed_rows(sheet, column, &words)?;
        if let FieldType::Category(labels) = &field.ty {
            let unseen = words.labels().filter(|word| labels.binary_search(&word.text).is_err());
            rows.oddities.add(&Oddities {
                first_unseen: unseen
                    .clone()
                    .next()
                    .map(|word| format!("{} in {}", quoted(&word.text), quoted(&field.column))),
                unseen: unseen.map(|word| word.count).sum::<usize>() + words.unlisted,
                skipped: 0,
            });
        }
        rows.columns.push(convert(sheet, column, &words, &field.ty, Purpose::Prediction)?);
    }
    Ok(rows)
}

/// Hands over the file's rows, some thousands at a time.
pub(crate) fn read_rows(
    source: Source,
    schema: &Schema,
    settings: &Settings,
    each: &mut dyn FnMut(&Rows) -> Result<()>,
) -> Result<()> {
    let modes = modes(schema.features.iter());
    let mode = |name: &str| modes.get(name).copied().unwrap_or(Mode::Skip);
    let mut batch = |sheet: &mut Sheet| each(&take_rows(sheet, schema, settings)?);
    let mut rest = read(source, Request { settings, mode: &mode, batches: Some(&mut batch) })?;
    batch(&mut rest)
}
