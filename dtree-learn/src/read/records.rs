//! From text to records of cells.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder, Terminator};

use super::error_at;
use crate::{Result, limits};

/// The cells of one row, without their quotes.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub line: usize,
    pub bytes: &'a [u8],
    /// Where each cell ends in `bytes`.
    pub ends: &'a [usize],
}

impl<'a> Record<'a> {
    pub(super) fn cell(self, index: usize) -> &'a [u8] {
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        self.bytes[start..self.ends[index]].trim_ascii()
    }

    #[inline]
    pub(super) fn is_blank(self) -> bool {
        !matches!(self.bytes, [b'!'..=u8::MAX, ..]) && self.bytes.iter().all(|&byte| byte <= b' ')
    }

    #[inline]
    pub(super) fn starts_with_hash(self) -> bool {
        matches!(self.bytes, [b'#' | b' ' | b'\t', ..]) && self.cell(0).starts_with(b"#")
    }

    /// What databases and Markdown print around rows: a rule of dashes, or `(200 rows)`.
    #[inline]
    pub(super) fn is_ornament(self) -> bool {
        match self.bytes {
            [b'(', b'0'..=b'9', .., b')'] => {
                self.ends.len() <= 3 && self.bytes.windows(3).any(|word| word == b"row")
            }
            [b'-' | b'+' | b':' | b'=' | b' ', b'-' | b':' | b'=', ..] => {
                self.bytes.len() >= 2 * self.ends.len().max(2)
                    && self.bytes.iter().all(|byte| b"-+:=| ".contains(byte))
                    && self.bytes.windows(3).any(|run| run == b"---" || run == b"===")
                    && (0..self.ends.len()).all(|cell| self.cell(cell).len() != 1)
            }
            _ => false,
        }
    }

    /// Whether its cells are these, perhaps after a second file's byte-order mark.
    #[inline]
    pub(super) fn repeats(self, header: &[u8]) -> bool {
        match self.bytes {
            [0xef, 0xbb, 0xbf, rest @ ..] => rest.iter().filter(|&&byte| byte != b'"').eq(header),
            bytes => bytes.len() == header.len() && bytes == header,
        }
    }
}

pub(super) struct Records<'a> {
    file: &'a str,
    reader: Reader,
    /// Cells are parted by runs of spaces.
    aligned: bool,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// How much of `bytes` and `ends` the unfinished record fills.
    filled: (usize, usize),
    last_line: usize,
}

impl<'a> Records<'a> {
    pub(super) fn new(file: &'a str, delimiter: u8) -> Self {
        let reader =
            ReaderBuilder::new().delimiter(delimiter).terminator(Terminator::Any(b'\n')).build();
        let aligned = delimiter == b' ';
        Self {
            file,
            reader,
            aligned,
            bytes: vec![0; 1024],
            ends: vec![0; 64],
            filled: (0, 0),
            last_line: 0,
        }
    }

    pub(super) fn line(&self) -> usize {
        self.reader.line() as usize
    }

    /// Hands over each record that ends in this chunk.
    pub(super) fn feed(
        &mut self,
        chunk: &str,
        each: &mut dyn FnMut(Record) -> Result<()>,
    ) -> Result<()> {
        let spaced = self.aligned.then(|| chunk.replace('\t', " "));
        let mut input = spaced.as_deref().unwrap_or(chunk).as_bytes();
        while !input.is_empty() {
            let (bytes, ends) = self.filled;
            let (result, read, more_bytes, more_ends) =
                self.reader.read_record(input, &mut self.bytes[bytes..], &mut self.ends[ends..]);
            input = &input[read..];
            self.filled = (bytes + more_bytes, ends + more_ends);
            match result {
                ReadRecordResult::Record => each(self.take())?,
                ReadRecordResult::InputEmpty | ReadRecordResult::End => {}
                _ if self.filled.0.max(self.filled.1 * 8) >= limits::RECORD_BYTES => {
                    let limit = limits::RECORD_BYTES >> 20;
                    let why = format!(
                        "this row is longer than the limit of {limit} MiB; is a quote left open?"
                    );
                    return Err(error_at(self.file, self.first_line(self.line(), 0), why));
                }
                ReadRecordResult::OutputFull => self.bytes.resize(self.bytes.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
            }
        }
        Ok(())
    }

    /// Hands over the last record. The parser would close an open quote without a word.
    pub(super) fn finish(&mut self, each: &mut dyn FnMut(Record) -> Result<()>) -> Result<()> {
        self.feed("\n", each)?;
        let (bytes, cells) = self.filled;
        if bytes == 0 {
            return Ok(());
        }
        let start = cells.checked_sub(1).map_or(0, |cell| self.ends[cell]);
        let why = format!(
            "the quote that opens cell {} never closes; close it, or double it inside quotes",
            cells + 1
        );
        Err(error_at(self.file, self.first_line(self.line(), start), why))
    }

    /// The line on which this byte of the record stands, given the line of its last byte.
    fn first_line(&self, last_line: usize, byte: usize) -> usize {
        last_line - self.bytes[byte..self.filled.0].iter().filter(|&&byte| byte == b'\n').count()
    }

    fn take(&mut self) -> Record<'_> {
        let last_line = self.line() - 1;
        let line =
            if last_line == self.last_line + 1 { last_line } else { self.first_line(last_line, 0) };
        self.last_line = last_line;
        let (bytes, mut cells) = std::mem::take(&mut self.filled);
        if self.aligned {
            let mut kept = 0;
            for cell in 0..cells {
                if self.ends[cell] > if kept == 0 { 0 } else { self.ends[kept - 1] } {
                    self.ends[kept] = self.ends[cell];
                    kept += 1;
                }
            }
            cells = kept;
        }
        Record { line, bytes: &self.bytes[..bytes], ends: &self.ends[..cells] }
    }
}
