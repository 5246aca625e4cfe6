//! Reads CSV and its relatives. A line that can be a row is one; any other is counted, or refused.

use std::io::{BufRead, BufReader};

use csv::ByteRecord;
use dtree_model::text::{counted, quoted};
use dtree_model::{Error, Position, Result, message};
use dtree_options::Header;

use super::cells::is_missing_value;
use super::dialect::{self, Head, is_rule};
use super::header::{self, Heading};
use super::input::{Input, decoded, newlines, undecodable};
use super::number::looks_numeric;
use super::records::Records;
use super::request::Request;
use super::sheet::Sheet;
use super::skipped::{Reason, is_footer};
use super::source::unreadable;

pub(super) fn read(Input { file, encoding, head, text }: Input, request: Request) -> Result<Sheet> {
    // Skipped lines never reach the parser, which a stray quote in them would upset.
    let (declared, mut text) = (dialect::declared(&head), BufReader::new(text));
    let top = 1 + request.given.skip.unwrap_or(0).max(declared.is_some().into());
    for _ in 1..top {
        text.skip_until(b'\n').map_err(|error| unreadable(&file, error))?;
    }
    let head: String = head.split_inclusive('\n').skip(top - 1).collect();
    let (head, heading) = heading(&file, &head, top, declared, &request)?;
    let mut records = Records::new(&file, Box::new(text), head.dialect, top);
    let Some(heading) = heading else {
        while records.advance()? {}
        return Err(Error::new(format!("{file} is empty; it needs a header and at least one row")));
    };
    let mut body = Body::new(&file, &head, heading, request)?;
    loop {
        let is_read = records.advance()?;
        if records.empty_lines.start < records.line {
            records.empty_lines.clone().try_for_each(|line| body.take(line, &ByteRecord::new()))?;
        }
        if !is_read {
            return body.finish();
        }
        if records.line >= body.heading.lines.start
            && decoded(records.cells.as_slice(), encoding).is_err()
        {
            return Err(undecodable(&file, records.line, encoding));
        }
        body.take(records.line, &records.cells)?;
    }
}

fn heading(
    file: &str,
    text: &str,
    top: usize,
    declared: Option<u8>,
    request: &Request,
) -> Result<(Head, Option<Heading>)> {
    let (given, saved) =
        (request.given, request.either(|options| options.delimiter).map(|mark| mark as u8));
    let mut heads = match given.delimiter.map(|mark| mark as u8).or(declared) {
        Some(delimiter) => vec![Head::new(text, top, delimiter)],
        None => Head::candidates(text, top, saved),
    };
    let is_open = given.delimiter.is_none() && declared.is_none();
    let (mut heading, names_columns) =
        (None, matches!(&given.header, Some(Header::Absent(names)) if !names.is_empty()));
    if let Some(expected) = request.expected.filter(|_| !names_columns) {
        let named = heads
            .iter()
            .enumerate()
            .rev()
            .filter_map(|(at, head)| Some((at, header::by_names(head, expected)?)));
        let named = named
            .max_by_key(|(_, (count, _))| *count)
            .filter(|_| !matches!(given.header, Some(Header::Absent(_))));
        match (
            named,
            given
                .header
                .as_ref()
                .filter(|header| **header == Header::Present)
                .or(expected.saved.header.as_ref()),
        ) {
            (Some((at, (_, found))), _) => {
                heads.swap(0, at);
                // With one column, a space or a decimal comma parts nothing.
                if found.names.len() == 1 && is_open {
                    let usual = if request.either(|options| options.decimal) == Some(',') {
                        b';'
                    } else {
                        b','
                    };
                    heads[0] =
                        Head::new(text, top, saved.filter(|&mark| mark != b' ').unwrap_or(usual));
                }
                heading = Some(found);
            }
            (None, Some(Header::Absent(names))) => {
                if let Some(saved) = saved.filter(|_| is_open && heads[0].dialect.delimiter == b' ')
                {
                    heads[0] = Head::new(text, top, saved);
                }
                heading = header::by_position(
                    file,
                    &heads[0],
                    top,
                    names,
                    expected,
                    given.skip.is_some(),
                )?;
            }
            _ => {}
        }
    }
    let head = heads.swap_remove(0);
    if heading.is_none() {
        heading = header::by_place(file, &head, top, given.header.as_ref())?;
    }
    Ok((head, heading))
}

/// Sorts a file's records into rows, and lines that are none.
struct Body<'a> {
    request: Request<'a>,
    heading: Heading,
    sheet: Sheet,
    /// The columns up to the last that has a name.
    named: usize,
    /// The columns that hold numbers, as the model or else the first rows say.
    numeric: Vec<usize>,
    /// Whether dashes just below the header would be the only ones, in a table drawn for people.
    may_be_ruled: bool,
    /// The header's cells, joined as a record's are.
    header: Option<Vec<u8>>,
    /// Lines with no cell filled, in a file to predict. They are rows if a row follows them.
    unfilled: Vec<usize>,
}

impl<'a> Body<'a> {
    fn new(file: &str, head: &Head, heading: Heading, request: Request<'a>) -> Result<Self> {
        let (names, delimiter) = (&heading.names, head.dialect.delimiter);
        let rows = head.table().filter(|line| line.number >= heading.lines.end);
        let holds_numbers = |&column: &usize| match request.expected {
            Some(expected) => expected.is_numeric(&names[column]),
            None => {
                let cells = rows
                    .clone()
                    .filter_map(|line| line.cells.get(column))
                    .filter(|cell| !is_missing_value(cell) && **cell != names[column]);
                2 * cells.clone().filter(|cell| looks_numeric(cell)).count() > cells.count()
            }
        };
        let numeric: Vec<_> = (0..names.len()).filter(holds_numbers).collect();
        let numbers = rows
            .clone()
            .flat_map(|line| numeric.iter().filter_map(|&column| line.cells.get(column)));
        let mut sheet = request.sheet(file, Some(delimiter), numbers.map(String::as_str));
        sheet.has_header = !heading.lines.is_empty();
        for name in names {
            sheet.add_column(name, heading.lines.start, request.mode)?;
        }
        let later = head
            .lines
            .iter()
            .filter(|line| line.number > heading.lines.end && line.cells.len() == names.len());
        let has_dashes = later.flat_map(|line| &line.cells).any(|cell| is_rule(cell.as_bytes()));
        sheet.skipped.add(Reason::Title, 1..heading.lines.start);
        Ok(Self {
            named: names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1),
            may_be_ruled: b"| ".contains(&delimiter) && !has_dashes,
            request,
            heading,
            sheet,
            numeric,
            header: None,
            unfilled: Vec::new(),
        })
    }

    fn take(&mut self, line: usize, record: &ByteRecord) -> Result<()> {
        let (bytes, width) = (record.as_slice(), self.sheet.columns.len());
        if line < self.heading.lines.end {
            if line == self.heading.lines.start {
                self.header = Some(bytes.to_vec());
            }
            return Ok(());
        }
        let cells = record.len();
        let fits = cells == width
            || cells >= self.named
                && record.iter().skip(width).all(|cell| cell.trim_ascii().is_empty());
        if !matches!(bytes, [b'!'..=u8::MAX, ..]) && bytes.iter().all(|&byte| byte <= b' ') {
            match (fits || width == 1, self.request.batches.is_some()) {
                (true, true) => self.unfilled.push(line),
                (true, false) if width > 1 => self.sheet.skipped.add(Reason::Empty, line..line + 1),
                _ => self.sheet.skipped.add(Reason::Blank, line..line + 1),
            }
            return Ok(());
        }
        if let Some(reason) = self.reason_to_skip(line, record, fits)? {
            self.sheet.skipped.add(reason, line..line + 1 + newlines(bytes));
            return Ok(());
        }
        if !self.unfilled.is_empty() {
            self.push_unfilled()?;
        }
        self.push(line, record)
    }

    fn push(&mut self, line: usize, record: &ByteRecord) -> Result<()> {
        let (row, bytes, columns) =
            (self.sheet.rows(), record.as_slice(), self.sheet.columns.as_mut_slice());
        let mut column = 0;
        while column < columns.len() {
            match record.range(column) {
                Some(cell) => columns[column].push(row, bytes, cell.start, cell.end),
                None => columns[column].push(row, bytes, 0, 0),
            }
            column += 1;
        }
        self.sheet.end_row(line, &mut self.request.batches)
    }

    fn push_unfilled(&mut self) -> Result<()> {
        std::mem::take(&mut self.unfilled)
            .into_iter()
            .try_for_each(|line| self.push(line, &ByteRecord::new()))
    }

    /// Empty rows at the end are a spreadsheet's padding, unless training saw gaps in every feature.
    fn finish(mut self) -> Result<Sheet> {
        if self
            .request
            .expected
            .is_some_and(|expected| expected.schema.features.iter().all(|field| field.optional))
        {
            self.push_unfilled()?;
        }
        self.unfilled
            .iter()
            .for_each(|&line| self.sheet.skipped.add(Reason::Empty, line..line + 1));
        Ok(self.sheet)
    }

    fn reason_to_skip(
        &self,
        line: usize,
        record: &ByteRecord,
        fits: bool,
    ) -> Result<Option<Reason>> {
        let bytes = record.as_slice();
        // A logger that restarts prints its header again, and so do files that are joined.
        let repeats = match (bytes, &self.header) {
            ([0xef, 0xbb, 0xbf, rest @ ..], Some(header)) => {
                rest.iter().filter(|&&byte| byte != b'"').eq(header)
            }
            (_, Some(header)) => bytes.len() == header.len() && bytes == header,
            _ => false,
        };
        if fits
            && !repeats
            && !matches!(
                bytes,
                [b'#' | b' ' | b'\t' | b'(' | b'+' | b':' | b'=', ..] | [b'-', b'-', ..]
            )
        {
            return Ok(None);
        }
        let cell = |column: usize| {
            String::from_utf8_lossy(record.get(column).unwrap_or_default().trim_ascii())
        };
        let is_word = |text: &str| {
            !looks_numeric(text)
                && !is_missing_value(text)
                && !self.sheet.missing.iter().flatten().any(|word| word == text)
        };
        let can_be_row = fits && !self.numeric.iter().any(|&column| is_word(&cell(column)));
        // A spreadsheet's `#DIV/0!` or `####`, and `#7,2.5,a`, are rows with a cell to correct.
        let first = cell(0);
        let is_remark = first.starts_with("# ")
            || first == "#" && record.len() > 1
            || !first.ends_with(['!', '?', '#'])
                && !(0..record.len()).any(|column| looks_numeric(&cell(column)));
        let is_first = line == self.heading.lines.end && self.sheet.has_header;
        Ok(Some(match () {
            () if repeats && !can_be_row => Reason::Header,
            () if repeats
                && self.numeric.is_empty()
                && self.request.expected.is_none()
                && self.request.given.header.is_none() =>
            {
                let why = message!(
                    "this row repeats the header; delete it, or say ",
                    header = true,
                    " if it is data"
                );
                return Err(Error::new(why).at(Position::line(&self.sheet.file, line)));
            }
            () if is_rule(bytes)
                && (is_first && self.may_be_ruled
                    || !can_be_row && (is_first || self.named > 1)) =>
            {
                Reason::Rule
            }
            () if can_be_row => return Ok(None),
            () if is_footer(bytes) && record.len() <= 3 => Reason::Rule,
            () if first.starts_with('#') && (is_remark || !fits && record.len() == 1) => {
                Reason::Comment
            }
            () if fits => return Ok(None),
            () if self.request.either(|options| options.skip_ragged) == Some(true)
                && !bytes.contains(&b'\n') =>
            {
                Reason::Ragged
            }
            () => return Err(self.ragged(line, record)),
        }))
    }

    fn ragged(&self, line: usize, record: &ByteRecord) -> Error {
        let (cells, names) = (record.len(), self.named - usize::from(self.heading.row_names));
        let (header, skip) = (
            self.heading.lines.start,
            message!(", or leave out such rows with ", skip_ragged = true),
        );
        let delimiter = char::from(self.sheet.delimiter.unwrap_or(b','));
        let fix = if record.as_slice().contains(&b'\n') {
            "a quote on this line closes only on a later one".into()
        } else if self.sheet.rows() == 0 && self.sheet.has_header && cells == names + 1 {
            message!(
                "put quotes around any cell that contains {delimiter:?}; or, if the first cells are row names, start the header with {delimiter:?}; or pass over a title with ",
                skip = header
            )
        } else if self.sheet.rows() == 0 && self.sheet.has_header {
            message!(
                "if line {header} is not the header, pass over it with ",
                skip = header,
                "; else correct the row, or set `delimiter`"
            )
        } else if cells < names {
            message!(
                "it starts with ",
                quoted(&String::from_utf8_lossy(&record[0])),
                "; complete it",
                skip
            )
        } else {
            message!("put quotes around any cell that contains {delimiter:?}", skip)
        };
        let why = message!(
            "the row has ",
            counted(cells, "cell", "cells"),
            ", but the header has {names}; ",
            fix
        );
        Error::new(why).at(Position::line(&self.sheet.file, line))
    }
}
