//! Reads an array of records, or a record a line, in one pass. Each value's text goes to the same
//! cells as a CSV's, so both formats follow one set of typing rules and give the same bits.

mod pattern;

use std::fmt;
use std::io::Read;

use dtree_model::schema::names::{self, Case};
use dtree_model::text::{normalized, printable, quoted};
use dtree_model::{Error, Position, Result, limits};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use self::pattern::{Pattern, Span};
use crate::read::cells::Mode;
use crate::read::input::{Input, decoded, newlines, undecodable};
use crate::read::request::Request;
use crate::read::sheet::Sheet;
use crate::read::source::unreadable;

const MANY_KEYS: usize = 1_000;

/// A CSV may start with `[id],[name]` or `{x}`, but not as these do.
pub(super) fn starts(text: &str) -> bool {
    let mut marks = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'['), None | Some(b'{' | b'[' | b']' | b'"' | b'0'..=b'9'))
            | (Some(b'{'), None | Some(b'"' | b'\'' | b'}'))
    )
}

pub(super) fn read(Input { file, encoding, text, .. }: Input, request: Request) -> Result<Sheet> {
    let mut bytes = Vec::new();
    text.take(limits::JSON_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| unreadable(&file, error))?;
    if bytes.len() > limits::JSON_BYTES {
        let limit = limits::JSON_BYTES >> 30;
        return Err(Error::limit(format!(
            "{file} is larger than the limit of {limit} GiB for JSON; use CSV"
        )));
    }
    let text = decoded(&bytes, encoding)
        .map_err(|at| undecodable(&file, 1 + newlines(&bytes[..at]), encoding))?
        .trim_end();
    let sheet = request.sheet(&file, None, std::iter::empty());
    let mut json = Json::new(text, sheet, request);
    if let Some(expected) = json.request.expected {
        // A key may first appear after a batch has gone.
        for field in (0..expected.schema.features.len()).filter(|&field| expected.needed[field]) {
            json.column(&expected.schema.features[field].column, &[])?;
        }
    }
    json.read()?;
    json.finish()
}

struct Json<'a, 'r> {
    text: &'a str,
    sheet: Sheet,
    request: Request<'r>,
    /// The current record's line, and the byte up to which that was counted.
    line: (usize, usize),
    /// The last record's keys as written, with their columns. Most records repeat them.
    keys: Vec<(&'a str, usize)>,
    /// Where its values are, and what stands around them.
    values: Vec<Span>,
    pattern: Pattern<'a>,
    /// The columns, each placed after the key that preceded it when it first appeared.
    order: Vec<usize>,
    /// By column: the records that end with it, or `None` if one has a key after it.
    endings: Vec<Option<usize>>,
    is_census: bool,
}

impl<'a, 'r> Json<'a, 'r> {
    fn new(text: &'a str, sheet: Sheet, request: Request<'r>) -> Self {
        let (keys, values, pattern, order, endings) = Default::default();
        Self {
            text,
            sheet,
            request,
            line: (1, 0),
            keys,
            values,
            pattern,
            order,
            endings,
            is_census: false,
        }
    }

    fn read(&mut self) -> Result<()> {
        let (bytes, mut at) = (self.text.as_bytes(), 0);
        let next_mark = |mut at: usize| {
            while at < bytes.len() && matches!(bytes[at], b' ' | b'\t' | b'\n' | b'\r') {
                at += 1;
            }
            at
        };
        at = next_mark(at);
        if bytes.get(at) != Some(&b'[') {
            while at < bytes.len() {
                at = next_mark(self.read_record(at)?);
            }
            return Ok(());
        }
        while bytes.get(next_mark(at + 1)).is_some_and(|&mark| mark != b']') {
            at = next_mark(self.read_record(next_mark(at + 1))?);
            match &bytes[at..] {
                b"]" => return Ok(()),
                [b',', ..] => {}
                _ => break,
            }
        }
        // The array is empty, or else the parser says what is wrong between its records.
        serde_json::from_str(self.text)
            .map(|IgnoredAny| ())
            .map_err(|error| self.invalid(&error, 0))
    }

    /// Reads the record that starts at a byte, and returns its end.
    fn read_record(&mut self, start: usize) -> Result<usize> {
        let bytes = self.text.as_bytes();
        let (end, entries) = match self.pattern.matches(bytes, start, &mut self.values) {
            Some(end) => (end, None),
            None => {
                let mut parser = serde_json::Deserializer::from_str(&self.text[start..]);
                let entries =
                    parser.deserialize_map(Entries).map_err(|error| self.invalid(&error, start))?;
                (start + parser.into_iter::<IgnoredAny>().byte_offset(), Some(entries))
            }
        };
        self.line = (self.line.0 + self.text[self.line.1..start].matches('\n').count(), start);
        if end - start > limits::RECORD_BYTES {
            let why = format!(
                "this record is longer than the limit of {} MiB",
                limits::RECORD_BYTES >> 20
            );
            return Err(Error::limit(why).at(self.position()));
        }
        if let Some(entries) = entries {
            if entries.is_empty()
                || !entries.iter().map(|entry| entry.0).eq(self.keys.iter().map(|key| key.0))
            {
                self.look_up(&entries)?;
            }
            self.values = entries
                .iter()
                .map(|(_, value)| (self.offset(value), self.offset(value) + value.len()))
                .collect();
            self.pattern = Pattern::of(bytes, (start, end), &self.values);
        }
        self.add_values().map(|()| end)
    }

    /// Reads only the keys. Records that keep bringing new ones would otherwise fill the memory
    /// with empty cells before they reached a limit.
    fn census(&self) -> Result<()> {
        let request = Request::of(self.request.given, &|_| Mode::Skip);
        Json {
            is_census: true,
            ..Json::new(self.text, Sheet::new(&self.sheet.file, None), request)
        }
        .read()
    }

    fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn position(&self) -> Position {
        Position::line(&self.sheet.file, self.line.0)
    }

    /// The error of a parser that began at the byte `start`.
    fn invalid(&self, error: &serde_json::Error, start: usize) -> Error {
        let before = &self.text[..start];
        let number = newlines(before.as_bytes()) + error.line();
        let column = error.column()
            + if error.line() > 1 { 0 } else { start - before.rfind('\n').map_or(0, |at| at + 1) };
        let (message, line) = (error.to_string(), self.text.lines().nth(number.saturating_sub(1)));
        let cause =
            printable(message.rsplit_once(" at line ").map_or(&message, |(cause, _)| cause));
        let hint = if line.is_some_and(|line| line.contains("NaN")) {
            "; JSON has no NaN, so write null"
        } else {
            ""
        };
        let problem = if error.is_data() { "not a record" } else { "not valid JSON" };
        let why = format!("{problem} at column {column}: {cause:.200}{hint}");
        Error::new(why).at(Position::line(&self.sheet.file, number))
    }

    fn string(&self, literal: &str) -> Result<String> {
        serde_json::from_str(literal)
            .map_err(|error| Error::new(format!("not valid JSON: {error}")).at(self.position()))
    }

    /// The column of a key that follows the `earlier` ones of its record.
    fn column(&mut self, key: &str, earlier: &[(&str, usize)]) -> Result<usize> {
        let name = self
            .request
            .expected
            .and_then(|expected| expected.field(key))
            .map_or(key, |field| &field.column);
        let name = if name.is_empty() { "column_0" } else { name };
        if let Some(column) = self.sheet.find(name) {
            return Ok(column);
        }
        if self.endings.len() == MANY_KEYS && !self.is_census {
            self.census()?;
        }
        self.sheet.add_column(name, self.line.0, self.request.mode)?;
        let after =
            earlier.last().and_then(|key| self.order.iter().rposition(|&column| column == key.1));
        self.order.insert(after.map_or(0, |after| after + 1), self.endings.len());
        self.endings.push(Some(0));
        Ok(self.endings.len() - 1)
    }

    /// Finds the columns of a record whose keys are not the last one's.
    fn look_up(&mut self, entries: &[(&'a str, &str)]) -> Result<()> {
        let (mut keys, mut seen) = (Vec::new(), std::collections::HashSet::new());
        for &(literal, _) in entries {
            let key = normalized(&self.string(literal)?);
            let column = self.column(&key, &keys)?;
            if !seen.insert(column) {
                return Err(Error::new(format!(
                    "the key {} stands twice in one record",
                    quoted(&key)
                ))
                .at(self.position()));
            }
            keys.last().into_iter().for_each(|key| self.endings[key.1] = None);
            keys.push((literal, column));
        }
        let needed = if self.request.expected.is_some() { self.endings.len() } else { 0 };
        let is_needed = |column: usize| {
            self.request
                .expected
                .is_some_and(|expected| expected.is_needed(&self.sheet.columns[column].name))
        };
        let absent = (0..needed).filter(|&column| !seen.contains(&column) && is_needed(column));
        for field in absent
            .filter_map(|column| self.request.expected?.field(&self.sheet.columns[column].name))
        {
            let snake = |column: usize| names::name(&self.sheet.columns[column].name, Case::Snake);
            let is_unknown = |column: usize| {
                self.request.expected.is_some_and(|expected| {
                    expected.index.find(&self.sheet.columns[column].name).is_none()
                })
            };
            let fix = match keys.iter().find(|key| is_unknown(key.1) && snake(key.1) == field.name)
            {
                Some((literal, _)) => format!("it has {}, so correct that key", printable(literal)),
                None if field.optional
                    || self
                        .request
                        .expected
                        .is_some_and(|expected| *field == expected.schema.target) =>
                {
                    continue;
                }
                None => "add it, as `null` if its value is missing".into(),
            };
            let why = format!(
                "the record has no key {}, which the model needs; {fix}",
                quoted(&field.column)
            );
            return Err(Error::new(why).at(self.position()));
        }
        self.keys = keys;
        Ok(())
    }

    fn add_values(&mut self) -> Result<()> {
        let (row, count, mut index) = (self.sheet.rows(), self.values.len(), 0);
        while index < count {
            self.add_value(row, self.keys.as_slice()[index].1, self.values.as_slice()[index])?;
            index += 1;
        }
        if count < self.endings.len() && !self.is_census {
            self.sheet
                .columns
                .iter_mut()
                .filter(|cells| cells.len() <= row)
                .for_each(|cells| cells.push(row, b"", 0, 0));
        }
        if let Some(count) = self.keys.last().and_then(|key| self.endings[key.1].as_mut()) {
            *count += 1;
        }
        self.sheet.end_row(self.line.0, &mut self.request.batches)
    }

    fn add_value(&mut self, row: usize, column: usize, (start, end): Span) -> Result<()> {
        let (bytes, cells) = (self.text.as_bytes(), &mut self.sheet.columns.as_mut_slice()[column]);
        let mut escape = start;
        while bytes[start] == b'"' && escape < end && bytes[escape] != b'\\' {
            escape += 1;
        }
        match bytes[start] {
            b'n' => cells.push(row, bytes, 0, 0),
            b't' | b'f' => cells.push(row, bytes, start, end),
            b'"' if escape == end => cells.push(row, bytes, start + 1, end - 1),
            b'"' => {
                let text = self.string(&self.text[start..end])?;
                self.sheet.columns[column].push(row, text.as_bytes(), 0, text.len());
            }
            b'[' | b'{' if !cells.is_wanted() => {}
            b'[' | b'{' => {
                let fix = "the file must be an array of flat records, or one such record a line, as pandas writes with orient=\"records\"";
                return Err(Error::new(format!(
                    "{} holds a nested value; {fix}",
                    quoted(&cells.name)
                ))
                .at(self.position()));
            }
            _ => cells.push_literal(row, bytes, start, end),
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Sheet> {
        let Some(&last) = self.order.last() else {
            return Err(Error::new(format!(
                "{} is empty; it needs at least one record",
                self.sheet.file
            )));
        };
        self.sheet.lacks_last_column =
            self.endings[last].is_none_or(|count| 2 * count < self.sheet.rows());
        if self.request.batches.is_none() {
            self.sheet.reorder(&self.order);
        }
        Ok(self.sheet)
    }
}

/// Reads a record's keys and values as they are written.
struct Entries;

impl<'a> Visitor<'a> for Entries {
    type Value = Vec<(&'a str, &'a str)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a record such as {\"x\": 1, \"y\": \"a\"}")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut record: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while entries.len() <= limits::COLUMNS
            && let Some((key, value)) = record.next_entry::<&RawValue, &RawValue>()?
        {
            entries.push((key.get(), value.get()));
        }
        // The record is past the limit on columns, and its first keys will say so.
        while entries.len() > limits::COLUMNS
            && record.next_entry::<IgnoredAny, IgnoredAny>()?.is_some()
        {}
        Ok(entries)
    }
}
