//! Reads CSV and its relatives.

use super::decode::Text;
use super::header::Heading;
use super::records::{Record, Records};
use super::{Request, Sheet, delimiter, error_at, header, looks_numeric};
use crate::text::{counted, quoted};
use crate::{Error, Result};

/// Sorts the records below a header into rows, and lines that are none.
struct Body<'a> {
    request: Request<'a>,
    heading: Heading,
    sheet: Sheet,
    delimiter: u8,
    /// The columns up to the last that has a name.
    named: usize,
    /// The header's cells, joined as a record's are.
    header_row: Option<Vec<u8>>,
}

pub(super) fn read(file: &str, head: String, mut text: Text, request: Request) -> Result<Sheet> {
    let (delimiter, lines) = delimiter::detect(&head, request.settings);
    let mut records = Records::new(file, delimiter);
    let Some(heading) = header::find(file, &lines, request.settings.header.as_ref())? else {
        records.feed(&head, &mut |_| Ok(()))?;
        records.finish(&mut |_| Ok(()))?;
        return Err(Error::new(format!("{file} is empty; it needs a header and at least one row")));
    };
    let mut sheet = Sheet::new(file, heading.last_line, &heading.names, &request)?;
    sheet.delimiter = Some(delimiter);
    sheet
        .remarks
        .extend(heading.title.map(|line| format!("{file} starts at line {line}, below a title")));
    let named = heading.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    let mut body = Body { request, heading, sheet, delimiter, named, header_row: None };
    let mut each = |record: Record| body.take(record);
    records.feed(&head, &mut each)?;
    while let Some(chunk) = text.next(|| records.line())? {
        records.feed(&chunk, &mut each)?;
    }
    records.finish(&mut each)?;
    let mut sheet = body.sheet;
    if sheet.ragged > 0 {
        sheet.notes.push(format!(
            "{} skipped",
            counted(sheet.ragged, "ragged row was", "ragged rows were")
        ));
    }
    Ok(sheet)
}

impl Body<'_> {
    fn take(&mut self, record: Record) -> Result<()> {
        let (cells, width, settings) =
            (record.ends.len(), self.sheet.columns.len(), self.request.settings);
        if record.line <= self.heading.last_line {
            if record.line == self.heading.last_line && !record.is_blank() {
                self.header_row = Some(record.bytes.to_vec());
            }
            return Ok(());
        }
        if record.is_blank() {
            self.sheet.blank += usize::from(cells == width);
            return Ok(());
        }
        let fits = cells == width
            || cells >= self.named && (width..cells).all(|extra| record.cell(extra).is_empty());
        if record.is_ornament() || record.starts_with_hash() && (!fits || self.is_comment(record)) {
            return Ok(());
        }
        // A logger that restarts prints its header again, and so do files that are joined.
        if matches!(&self.header_row, Some(header) if record.repeats(header)) {
            if self.heading.has_numbers || !fits {
                return Ok(());
            }
            if settings.header.is_none() {
                let why =
                    "this row repeats the header; delete it, or say `header = true` if it is data";
                return Err(error_at(&self.sheet.file, record.line, why));
            }
        }
        if fits {
            return self.sheet.push_row(
                record.line,
                record.bytes,
                record.ends,
                &mut self.request.batches,
            );
        }
        self.sheet.ragged += 1;
        if settings.skip_ragged == Some(true) && !record.bytes.contains(&b'\n') {
            Ok(())
        } else {
            Err(self.ragged(record))
        }
    }

    /// For a `#` row of the right width. `#7,2.5,a` is data, and in a table of text so is any such row.
    fn is_comment(&self, record: Record) -> bool {
        let is_number = |cell: &[u8]| looks_numeric(&String::from_utf8_lossy(cell));
        let is_commented_out = record.cell(0).strip_prefix(b"# ").is_some_and(is_number);
        is_commented_out
            || self.heading.has_numbers
                && !(0..record.ends.len()).any(|cell| is_number(record.cell(cell)))
    }

    fn ragged(&self, record: Record) -> Error {
        let (cells, names) =
            (record.ends.len(), self.named.saturating_sub(self.heading.row_names.into()));
        let fix = if record.bytes.contains(&b'\n') {
            "a quote on this line closes only on a later one".into()
        } else if self.sheet.rows() == 0 && self.heading.last_line > 0 {
            format!(
                "if line {} is not the header, pass over it with `skip = {0}`; else correct the row, or set `delimiter`",
                self.heading.last_line
            )
        } else if cells < names {
            let start = quoted(&String::from_utf8_lossy(record.cell(0)));
            format!(
                "it starts with {start}; complete it, or leave out such rows with `skip_ragged = true`"
            )
        } else {
            format!(
                "put quotes around any cell that contains {:?}, or leave out such rows with `skip_ragged = true`",
                char::from(self.delimiter)
            )
        };
        let why = format!(
            "the row has {}, but the header has {names}; {fix}",
            counted(cells, "cell", "cells")
        );
        error_at(&self.sheet.file, record.line, why)
    }
}
