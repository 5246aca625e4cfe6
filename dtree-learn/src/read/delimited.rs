//! Reads CSV and its relatives.

use super::decode::Text;
use super::records::{Record, Records};
use super::{Request, Sheet, delimiter, error_at, header};
use crate::text::counted;
use crate::{Error, Result};

pub(super) fn read(
    file: &str,
    head: String,
    mut text: Text,
    mut request: Request,
) -> Result<Sheet> {
    let (delimiter, lines) = delimiter::detect(&head, request.settings.delimiter);
    let mut records = Records::new(file, delimiter);
    let Some(heading) = header::find(file, &lines, request.settings.header.as_ref())? else {
        records.feed(&head, &mut |_| Ok(()))?;
        records.finish(&mut |_| Ok(()))?;
        return Err(Error::new(format!("{file} is empty; it needs a header and at least one row")));
    };
    let mut sheet = Sheet::new(file, heading.last_line, &heading.names, &request)?;
    sheet.delimiter = Some(delimiter);
    if let Some(line) = heading.title {
        sheet.notes.push(format!("line {line} was read as a title"));
    }
    let named = heading.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    let mut header_row = None;
    let mut each = |record: Record| {
        let cells = record.ends.len();
        let width = sheet.columns.len();
        if record.line <= heading.last_line {
            if !record.is_blank() {
                header_row = Some(record.bytes.to_vec());
            }
            return Ok(());
        }
        // A logger that restarts prints its header again.
        let is_header = matches!(&header_row, Some(row) if row.len() == record.bytes.len() && row == record.bytes);
        let fits = cells == width
            || cells >= named && (width..cells).all(|extra| record.cell(extra).is_empty());
        if is_header || record.is_blank() || record.is_comment(fits) {
            return Ok(());
        }
        if !fits {
            return Err(ragged(file, record, named - usize::from(heading.row_names), delimiter));
        }
        sheet.push_row(record.line, record.bytes, record.ends, &mut request.batches)
    };
    records.feed(&head, &mut each)?;
    while let Some(chunk) = text.next(|| records.line())? {
        records.feed(&chunk, &mut each)?;
    }
    records.finish(&mut each)?;
    Ok(sheet)
}

fn ragged(file: &str, record: Record, names: usize, delimiter: u8) -> Error {
    let cells = record.ends.len();
    let fix = if record.bytes.contains(&b'\n') {
        "a quote on this line closes only on a later one".into()
    } else if cells < names {
        "complete the row, with an empty cell for each missing value, or delete it".into()
    } else {
        format!(
            "put quotes around any cell that contains {:?}, or set `delimiter`",
            char::from(delimiter)
        )
    };
    let why = format!(
        "the row has {}, but the header has {names}; {fix}",
        counted(cells, "cell", "cells")
    );
    error_at(file, record.line, why)
}
