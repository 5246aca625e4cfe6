//! From text to records of cells, each with its line.

use std::io::{self, Read};

use csv::{ByteRecord, Reader, ReaderBuilder, Terminator};
use dtree_model::{Error, Position, Result, limits};

use super::input::{CHUNK_BYTES, newlines};
use super::source::unreadable;

/// How cells are told apart.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Dialect {
    /// A space stands for any run of spaces and tabs.
    pub delimiter: u8,
    pub quote: u8,
    /// Whether spaces may stand before a cell's opening quote.
    pub is_padded: bool,
}

pub(super) struct Records<'a> {
    file: &'a str,
    reader: Reader<Feed<'a>>,
    /// The cells of the last record read.
    pub cells: ByteRecord,
    /// The line on which it starts.
    pub line: usize,
    /// The empty lines before it, or after the last one.
    pub empty_lines: std::ops::Range<usize>,
    next_line: usize,
}

impl<'a> Records<'a> {
    /// The records of a text whose first line has this number.
    pub(super) fn new(
        file: &'a str,
        text: Box<dyn Read + 'a>,
        dialect: Dialect,
        line: usize,
    ) -> Self {
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(CHUNK_BYTES)
            .terminator(Terminator::Any(b'\n'))
            .delimiter(dialect.delimiter)
            .quote(dialect.quote)
            .escape((dialect.quote == b'\'').then_some(b'\\'))
            .from_reader(Feed {
                text,
                dialect,
                place: Place::LineStart,
                unclaimed: 0,
                has_ended: false,
            });
        Self {
            file,
            reader,
            cells: ByteRecord::new(),
            line: line - 1,
            empty_lines: 0..0,
            next_line: line,
        }
    }

    /// Reads the next record, if there is one.
    pub(super) fn advance(&mut self) -> Result<bool> {
        let before = self.reader.position().line();
        let read = self.reader.read_byte_record(&mut self.cells);
        let (first, lines) = (self.next_line, (self.reader.position().line() - before) as usize);
        let feed = self.reader.get_mut();
        let is_open = feed.has_ended && matches!(read, Ok(true));
        if feed.unclaimed > limits::RECORD_BYTES + CHUNK_BYTES
            || self.cells.as_slice().len() > limits::RECORD_BYTES
        {
            let why = format!(
                "this row is longer than the limit of {} MiB; is a quote left open?",
                limits::RECORD_BYTES >> 20
            );
            return Err(Error::limit(why).at(Position::line(self.file, first)));
        }
        (feed.unclaimed, self.next_line) = (0, first + lines);
        let is_read = read.map_err(|error| unreadable(self.file, error))?;
        if is_open {
            // The parser closes it without a word.
            let cell = self.cells.len();
            let why = format!(
                "the quote that opens cell {cell} never closes; close it, or double it inside quotes"
            );
            return Err(Error::new(why)
                .at(Position::line(self.file, self.next_line - newlines(&self.cells[cell - 1]))));
        }
        let own_lines = if is_read && lines > 1 {
            1 + newlines(self.cells.as_slice())
        } else {
            is_read as usize
        };
        self.line = self.next_line - own_lines;
        self.empty_lines = first..self.line;
        Ok(is_read)
    }
}

/// What the parser reads. It drops the spaces that the parser would take for part of a cell, and
/// stops a record that has no end.
struct Feed<'a> {
    text: Box<dyn Read + 'a>,
    dialect: Dialect,
    place: Place,
    /// Bytes handed over since the last record ended.
    unclaimed: usize,
    has_ended: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    LineStart,
    CellStart,
    Bare,
    Quoted,
    AfterQuote,
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if self.unclaimed > limits::RECORD_BYTES + CHUNK_BYTES {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            // One byte of room, for a space that was held back at the end of the last chunk.
            let count = self.text.read(&mut buffer[self.dialect.is_padded as usize..])?;
            (self.unclaimed, self.has_ended) = (self.unclaimed + count, count == 0);
            let kept =
                if self.dialect.is_padded { self.unpad(&mut buffer[..=count]) } else { count };
            if kept > 0 || self.has_ended {
                return Ok(kept);
            }
        }
    }
}

impl Feed<'_> {
    /// Moves all but the first byte to the front, less the spaces that start a cell.
    fn unpad(&mut self, bytes: &mut [u8]) -> usize {
        let (Dialect { delimiter, quote, .. }, mut index, mut kept) = (self.dialect, 1, 0);
        while index < bytes.len() {
            let byte = bytes[index];
            index += 1;
            let is_space = byte == b' ' || byte == b'\t' && delimiter != b'\t';
            match self.place {
                Place::Quoted => {}
                Place::LineStart | Place::CellStart if is_space => continue,
                // A run of spaces parts two cells only if a second one follows.
                _ if is_space && delimiter == b' ' => {
                    self.place = Place::CellStart;
                    continue;
                }
                Place::CellStart if delimiter == b' ' && byte != b'\n' => {
                    (bytes[kept], kept) = (b' ', kept + 1)
                }
                _ => {}
            }
            self.place = match self.place {
                Place::Quoted if byte == quote => Place::AfterQuote,
                Place::Quoted => Place::Quoted,
                _ if byte == b'\n' => Place::LineStart,
                _ if byte == delimiter => Place::CellStart,
                Place::Bare => Place::Bare,
                _ if byte == quote => Place::Quoted,
                _ => Place::Bare,
            };
            (bytes[kept], kept) = (byte, kept + 1);
        }
        kept
    }
}
