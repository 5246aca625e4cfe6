//! The limits on a file's text. A dictionary lets a few kilobytes stand for terabytes of it.

use dtree_model::{Error, Position, Result, limits};
use parquet::column::reader::ColumnReader;
use parquet::file::reader::FileReader;

use super::STRETCH;
use super::guard::guarded;
use super::values::Values;

pub(super) fn too_large(file: &str) -> Error {
    let most = limits::FILE_BYTES >> 30;
    Error::limit(format!(
        "unpacked, {file} is larger than the limit of {most} GiB; use a part of it"
    ))
}

/// Counts the text of a file as it is decoded.
pub(super) struct Volume<'a> {
    file: &'a str,
    reader: &'a dyn FileReader,
    /// The leaves of the schema that are read.
    leaves: Vec<usize>,
    bytes: u64,
    is_measured: bool,
}

impl<'a> Volume<'a> {
    pub(super) fn new(file: &'a str, reader: &'a dyn FileReader, leaves: Vec<usize>) -> Self {
        Self { file, reader, leaves, bytes: 0, is_measured: false }
    }

    /// Checks a stretch of so many rows, which follows `done` others.
    pub(super) fn add(
        &mut self,
        columns: &[Option<Values>],
        done: usize,
        rows: usize,
    ) -> Result<()> {
        let columns = columns.iter().flatten();
        let bytes: usize = columns.clone().map(Values::text_bytes).sum();
        self.bytes += bytes as u64;
        if self.bytes > limits::FILE_BYTES {
            return Err(too_large(self.file));
        }
        if bytes <= limits::RECORD_BYTES {
            return Ok(());
        }

        let row_bytes =
            |place| columns.clone().map(|values| values.text_bytes_at(place)).sum::<usize>();
        if let Some(place) = (0..rows).find(|&place| row_bytes(place) > limits::RECORD_BYTES) {
            let most = limits::RECORD_BYTES >> 20;
            let position = Position { is_row: true, ..Position::line(self.file, done + place + 1) };
            return Err(Error::limit(format!("the row is longer than the limit of {most} MiB"))
                .at(position));
        }
        // Such long cells would take minutes to reach the limit, and their lengths take an instant.
        if !std::mem::replace(&mut self.is_measured, true)
            && guarded(self.file, || self.is_past_limit())?
        {
            return Err(too_large(self.file));
        }
        Ok(())
    }

    fn is_past_limit(&self) -> parquet::errors::Result<bool> {
        let mut bytes = 0;
        for group in 0..self.reader.num_row_groups() {
            let group = self.reader.get_row_group(group)?;
            for &leaf in &self.leaves {
                if let ColumnReader::ByteArrayColumnReader(mut column) =
                    group.get_column_reader(leaf)?
                {
                    let (mut levels, mut texts) = (Vec::new(), Vec::new());
                    while bytes <= limits::FILE_BYTES
                        && column.read_records(STRETCH, Some(&mut levels), None, &mut texts)?.0 > 0
                    {
                        bytes += texts.drain(..).map(|text| text.len() as u64).sum::<u64>();
                        levels.clear();
                    }
                }
            }
        }
        Ok(bytes > limits::FILE_BYTES)
    }
}
