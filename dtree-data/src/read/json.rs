//! Reads an array of records, or a record a line, in one pass. Each value's text goes to the same
//! cells as a CSV's, so both formats follow one set of typing rules and give the same bits.

use std::fmt;
use std::io::Read;

use dtree_model::schema::names::{self, Case};
use dtree_model::text::{normalized, printable, quoted};
use dtree_model::{Error, Position, Result, limits};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::cells::Mode;
use super::input::{Input, decoded, newlines, undecodable, unreadable};
use super::request::Request;
use super::sheet::Sheet;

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
    let given = request.given;
    let unused = [
        ("header", given.header.is_some()),
        ("skip", given.skip.is_some()),
        ("skip_ragged", given.skip_ragged.is_some()),
        ("delimiter", given.delimiter.is_some()),
    ];
    if let Some((option, _)) = unused.into_iter().find(|option| option.1) {
        return Err(Error::of(
            option,
            format!("`{option}` is for delimited text, and {file} is JSON; remove it"),
        ));
    }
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
    /// The columns, each placed after the key that preceded it when it first appeared.
    order: Vec<usize>,
    /// By column: the records that end with it, or `None` if one has a key after it.
    endings: Vec<Option<usize>>,
    /// What stopped the parser, if not the syntax.
    failure: Option<Error>,
    is_census: bool,
}

impl<'a, 'r> Json<'a, 'r> {
    fn new(text: &'a str, sheet: Sheet, request: Request<'r>) -> Self {
        let (keys, order, endings) = Default::default();
        Self {
            text,
            sheet,
            request,
            line: (1, 0),
            keys,
            order,
            endings,
            failure: None,
            is_census: false,
        }
    }

    fn read(&mut self) -> Result<()> {
        self.parse().map_err(|error| self.failure.take().unwrap_or_else(|| self.invalid(&error)))
    }

    /// Reads only the keys. Records that keep bringing new ones would otherwise fill the memory
    /// with empty cells before they reached a limit.
    fn census(&self) -> Result<()> {
        let request = Request {
            given: self.request.given,
            expected: None,
            mode: &|_| Mode::Skip,
            batches: None,
        };
        Json {
            is_census: true,
            ..Json::new(self.text, Sheet::new(&self.sheet.file, None), request)
        }
        .read()
    }

    fn parse(&mut self) -> serde_json::Result<()> {
        let mut parser = serde_json::Deserializer::from_str(self.text);
        if self.text.trim_start().starts_with('[') {
            return parser.deserialize_seq(&mut *self).and_then(|()| parser.end());
        }
        while parser.end().is_err() {
            self.deserialize(&mut parser)?;
        }
        Ok(())
    }

    fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn position(&self) -> Position {
        Position::line(&self.sheet.file, self.line.0)
    }

    fn invalid(&self, error: &serde_json::Error) -> Error {
        let (message, line) =
            (error.to_string(), self.text.lines().nth(error.line().saturating_sub(1)));
        let cause =
            printable(message.rsplit_once(" at line ").map_or(&message, |(cause, _)| cause));
        let hint = if line.is_some_and(|line| line.contains("NaN")) {
            "; JSON has no NaN, so write null"
        } else {
            ""
        };
        let problem = if error.is_data() { "not a record" } else { "not valid JSON" };
        let why = format!("{problem} at column {}: {cause:.200}{hint}", error.column());
        Error::new(why).at(Position::line(&self.sheet.file, error.line()))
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
        let absent = (0..needed).filter(|column| !seen.contains(column));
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

    fn add_record(&mut self, entries: &[(&'a str, &'a str)]) -> Result<()> {
        if let (Some((first, _)), Some((_, last))) = (entries.first(), entries.last()) {
            let start = self.offset(first);
            self.line = (self.line.0 + self.text[self.line.1..start].matches('\n').count(), start);
            if self.offset(last) + last.len() - start > limits::RECORD_BYTES {
                let why = format!(
                    "this record is longer than the limit of {} MiB",
                    limits::RECORD_BYTES >> 20
                );
                return Err(Error::limit(why).at(self.position()));
            }
        }
        let mut same = 0;
        while same < entries.len()
            && same < self.keys.len()
            && entries[same].0 == self.keys.as_slice()[same].0
        {
            same += 1;
        }
        if same == 0 || same < entries.len().max(self.keys.len()) {
            self.look_up(entries)?;
        }
        let (row, mut index) = (self.sheet.rows(), 0);
        while index < entries.len() {
            self.add_value(row, self.keys.as_slice()[index].1, entries[index].1)?;
            index += 1;
        }
        if entries.len() < self.endings.len() && !self.is_census {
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

    fn add_value(&mut self, row: usize, column: usize, literal: &str) -> Result<()> {
        let (bytes, cells) = (literal.as_bytes(), &mut self.sheet.columns.as_mut_slice()[column]);
        match bytes[0] {
            b'n' => cells.push(row, bytes, 0, 0),
            b't' | b'f' => cells.push(row, bytes, 0, bytes.len()),
            b'"' if !bytes.contains(&b'\\') => cells.push(row, bytes, 1, bytes.len() - 1),
            b'"' => {
                let text = self.string(literal)?;
                self.sheet.columns[column].push(row, text.as_bytes(), 0, text.len());
            }
            b'[' | b'{' if cells.is_skipped() => {}
            b'[' | b'{' => {
                let fix = "the file must be an array of flat records, or one such record a line, as pandas writes with orient=\"records\"";
                return Err(Error::new(format!(
                    "{} holds a nested value; {fix}",
                    quoted(&cells.name)
                ))
                .at(self.position()));
            }
            _ => cells.push_literal(row, bytes),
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
            let mut columns: Vec<_> = self.sheet.columns.drain(..).map(Some).collect();
            self.sheet.columns =
                self.order.iter().filter_map(|&column| columns[column].take()).collect();
        }
        Ok(self.sheet)
    }
}

/// As a seed, it reads one record.
impl<'a> DeserializeSeed<'a> for &mut Json<'a, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'a> Visitor<'a> for &mut Json<'a, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a record such as {\"x\": 1, \"y\": \"a\"}")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut records: A) -> Result<(), A::Error> {
        while records.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(self, mut record: A) -> Result<(), A::Error> {
        let mut entries = Vec::with_capacity(self.keys.len());
        while entries.len() <= limits::COLUMNS
            && let Some((key, value)) = record.next_entry::<&RawValue, &RawValue>()?
        {
            entries.push((key.get(), value.get()));
        }
        self.failure = self.add_record(&entries).err();
        self.failure.as_ref().map_or(Ok(()), |_| Err(de::Error::custom("")))
    }
}
