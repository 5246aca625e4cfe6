//! Reads Parquet. Each column keeps the type that the file gives it.

mod annotations;
mod guard;
mod partitions;
mod values;
mod volume;

use std::io::Read;

use dtree_model::text::normalized;
use dtree_model::{Result, files, limits};
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};

use super::cells::Declared;
use super::format::Format;
use super::request::{Request, is_called};
use super::sheet::Sheet;
use super::source::{Opened, unreadable};
use annotations::Annotations;
use guard::guarded;
pub use guard::is_catching_panics;
use partitions::Partition;
use values::{Meaning, Values};
use volume::Volume;

/// Rows that are decoded together.
const STRETCH: usize = 1_024;

fn open(opened: Opened) -> Result<Box<dyn FileReader>> {
    let file = &opened.file.clone();
    if let Some(path) = opened.plain {
        let handle = files::open(path, limits::FILE_BYTES)?;
        return Ok(Box::new(guarded(file, || SerializedFileReader::new(handle))?));
    }
    let mut contents = Vec::new();
    opened.bytes().read_to_end(&mut contents).map_err(|error| unreadable(file, error))?;
    Ok(Box::new(guarded(file, || SerializedFileReader::new(bytes::Bytes::from(contents)))?))
}

/// Adds the file's columns. Returns the leaf of the schema that each is read from, if it can be.
fn declare(
    metadata: &ParquetMetaData,
    sheet: &mut Sheet,
    request: &Request,
) -> Result<Vec<Option<(usize, Meaning)>>> {
    let schema = metadata.file_metadata().schema_descr();
    let annotations = guarded(&sheet.file, || Ok(Annotations::of(metadata)))?;
    let leaves: std::collections::HashMap<_, _> =
        (0..schema.num_columns()).map(|leaf| (schema.get_column_root_idx(leaf), leaf)).collect();
    let mut fields: Vec<_> = schema.root_schema().get_fields().iter().enumerate().collect();
    // pandas writes its index last, where that would pass for the target.
    fields.sort_by_key(|(_, field)| !annotations.is_index(field.name()));
    let declare = |(root, field): (usize, &parquet::schema::types::TypePtr)| {
        let leaf = leaves
            .get(&root)
            .copied()
            .filter(|&leaf| field.is_primitive() && schema.column(leaf).max_rep_level() == 0);
        let meaning = leaf.ok_or("lists or records").and_then(|leaf| {
            Ok((leaf, annotations.meaning(field.name(), Meaning::of(&schema.column(leaf))?)))
        });
        let is_row_name = field.name().starts_with("__index_level_");
        let cells = sheet.add_column(&normalized(field.name()), 1, request.mode)?;
        let meaning =
            meaning.and_then(|meaning| if is_row_name { Err("row names") } else { Ok(meaning) });
        cells.declared = Some(
            meaning.map_or_else(Declared::Unusable, |(_, meaning)| Declared::Exactly(meaning.ty())),
        );
        Ok(meaning.ok().filter(|_| cells.is_wanted()))
    };
    fields.into_iter().map(declare).collect()
}

/// Adds the columns that stand in the folders' names, and returns their values. They come first,
/// where none passes for the target. In one file alone they tell nothing, unless they are asked for.
fn declare_partitions(
    mut partitions: Vec<Partition>,
    metadata: &ParquetMetaData,
    sheet: &mut Sheet,
    request: &Request,
) -> Result<Vec<String>> {
    let fields = metadata.file_metadata().schema().get_fields();
    partitions.retain(|Partition { column, .. }| {
        let is_stored = fields.iter().any(|field| normalized(field.name()) == *column);
        let is_asked_for =
            request.expected.is_some_and(|expected| expected.field(column).is_some())
                || request.copied.iter().any(|name| is_called(column, name));
        !is_stored && (request.is_one_of_several || is_asked_for)
    });
    for partition in &partitions {
        sheet.add_column(&partition.column, 1, request.mode)?;
    }
    Ok(partitions.into_iter().map(|partition| partition.value).collect())
}

pub(super) fn read(opened: Opened, mut request: Request) -> Result<Sheet> {
    let file = &opened.file.clone();
    let partitions = opened.plain.map(partitions::of).unwrap_or_default();
    let reader = open(opened)?;
    let mut sheet = request.sheet(file, None, std::iter::empty()).of_format(Format::Parquet);
    let constants = declare_partitions(partitions, reader.metadata(), &mut sheet, &request)?;
    let leaves = declare(reader.metadata(), &mut sheet, &request)?;
    let groups = reader.metadata().row_groups();
    let total = |size: fn(&parquet::file::metadata::RowGroupMetaData) -> i64| {
        groups.iter().fold(0_u64, |sum, group| sum.saturating_add(size(group) as u64))
    };
    if total(|group| group.total_byte_size()) > limits::FILE_BYTES {
        return Err(volume::too_large(file));
    }
    if request.batches.is_none() {
        sheet.check_size(total(|group| group.num_rows()) as usize)?;
    }
    let read_leaves = leaves.iter().flatten().map(|(leaf, _)| *leaf).collect();
    let mut volume = Volume::new(file, &*reader, read_leaves);
    let mut number = 0;
    for (index, group) in groups.iter().enumerate() {
        let mut columns = guarded(file, || {
            let group = reader.get_row_group(index)?;
            leaves
                .iter()
                .map(|leaf| {
                    leaf.map(|(leaf, meaning)| {
                        Ok(Values::new(group.get_column_reader(leaf)?, meaning))
                    })
                    .transpose()
                })
                .collect::<parquet::errors::Result<Vec<_>>>()
        })?;
        for first in (0..group.num_rows() as usize).step_by(STRETCH) {
            let count = STRETCH.min(group.num_rows() as usize - first);
            guarded(file, || {
                columns.iter_mut().flatten().try_for_each(|values| values.decode(count))
            })?;
            volume.add(&columns, number, count)?;
            for place in 0..count {
                let row = sheet.rows();
                let (partitioned, stored) = sheet.columns.split_at_mut(constants.len());
                for (cells, text) in partitioned.iter_mut().zip(&constants) {
                    cells.push_literal(row, text.as_bytes(), 0, text.len());
                }
                for (cells, values) in stored.iter_mut().zip(&mut columns) {
                    match values {
                        Some(values) => values.push(place, row, cells),
                        None => cells.push(row, b"", 0, 0),
                    }
                }
                number += 1;
                sheet.end_row(number, &mut request.batches)?;
            }
        }
    }
    Ok(sheet)
}
