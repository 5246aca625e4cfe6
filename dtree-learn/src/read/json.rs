//! Reads an array of records, or a record a line. Each value's text goes to the same cells as a
//! CSV's, so both formats follow one set of typing rules and give the same bits.

use std::collections::HashMap;
use std::fmt;

use serde_core::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Request, Sheet, error_at};
use crate::text::{normalized, printable, quoted};
use crate::{Error, Result, limits};

/// A CSV may start with `[id],[name]` or `{x}`, but not as these do.
pub(super) fn starts(text: &str) -> bool {
    let mut marks = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'['), None | Some(b'{' | b'[' | b']' | b'"' | b'0'..=b'9'))
            | (Some(b'{'), None | Some(b'"' | b'\'' | b'}'))
    )
}

/// A record's keys and unparsed values, in the file's order.
struct Record<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Record<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Record<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a record such as {\"x\": 1, \"y\": \"a\"}")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<String, _>()? {
            self.0.push((normalized(&key), value));
            if self.0.len() > limits::COLUMNS {
                return Err(serde_core::de::Error::custom(too_many_columns()));
            }
        }
        Ok(self)
    }
}

fn too_many_columns() -> String {
    format!("more keys than the limit of {} columns", limits::COLUMNS)
}

struct Json<'a> {
    file: &'a str,
    text: &'a str,
}

pub(super) fn read(file: &str, text: &str, mut request: Request) -> Result<Sheet> {
    let json = Json { file, text };
    let records = json.records()?;
    let (names, last_key) = json.columns(&records)?;
    if names.is_empty() {
        return Err(Error::new(format!("{file} is empty; it needs at least one record")));
    }
    let mut sheet = Sheet::new(file, 1, &names, &request)?;
    if request.batches.is_none() {
        sheet.check_size(records.len())?;
    }
    sheet.has_last_column = last_key.as_ref() == names.last();
    let columns: HashMap<_, _> = names.iter().zip(0..).collect();
    let (mut line, mut counted) = (1, 0);
    for record in records {
        line += text[counted..json.offset(record)].matches('\n').count();
        counted = json.offset(record);
        let mut values = vec![None; names.len()];
        for (key, value) in json.fields(record)? {
            if values[columns[&key]].replace(value).is_some() {
                return Err(json
                    .error(value, format!("the key {} stands twice in one record", quoted(&key))));
            }
        }
        let (mut bytes, mut ends) = (String::new(), Vec::with_capacity(names.len()));
        for value in values {
            match value.map(|value| (value, value.get())) {
                None | Some((_, "null")) => {}
                Some((value, text)) if text.starts_with('"') => {
                    let text: String = serde_json::from_str(text)
                        .map_err(|error| json.error(value, cause(&error)))?;
                    bytes.push_str(&text);
                }
                Some((_, text)) => bytes.push_str(text),
            }
            ends.push(bytes.len());
        }
        sheet.push_row(line, bytes.as_bytes(), &ends, &mut request.batches)?;
    }
    Ok(sheet)
}

/// An error's message without its position.
fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    printable(message.rsplit_once(" at line ").map_or(&message, |(cause, _)| cause))
        .chars()
        .take(200)
        .collect()
}

impl<'a> Json<'a> {
    fn offset(&self, value: &RawValue) -> usize {
        value.get().as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn error(&self, value: &RawValue, message: impl fmt::Display) -> Error {
        error_at(self.file, self.text[..self.offset(value)].matches('\n').count() + 1, message)
    }

    fn records(&self) -> Result<Vec<&'a RawValue>> {
        let records = if self.text.trim_start().starts_with('[') {
            serde_json::from_str(self.text)
        } else {
            serde_json::Deserializer::from_str(self.text).into_iter().collect()
        };
        records.map_err(|error| {
            let line = self.text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
            let hint = if line.contains("NaN") { "; JSON has no NaN, so write null" } else { "" };
            error_at(
                self.file,
                error.line(),
                format!("not valid JSON at column {}: {}{hint}", error.column(), cause(&error)),
            )
        })
    }

    fn fields(&self, record: &'a RawValue) -> Result<Vec<(String, &'a RawValue)>> {
        let Record(fields) = serde_json::from_str(record.get())
            .map_err(|error| self.error(record, cause(&error)))?;
        match fields.iter().find(|(_, value)| value.get().starts_with(['[', '{'])) {
            None => Ok(fields),
            Some((key, value)) => {
                let fix = "the file must be an array of flat records, or one such record a line, as pandas writes with orient=\"records\"";
                Err(self.error(value, format!("{} holds a nested value; {fix}", quoted(key))))
            }
        }
    }

    /// Every key, each new one placed after the key that precedes it in its record, and the
    /// last key of the first record, if most records end with it and none has a key after it.
    fn columns(&self, records: &[&'a RawValue]) -> Result<(Vec<String>, Option<String>)> {
        let (mut names, mut known) = (Vec::<String>::new(), std::collections::HashSet::new());
        let (mut last_key, mut endings) = (None, 0);
        for &record in records {
            let fields = self.fields(record)?;
            let keys: Vec<_> = fields.iter().map(|(key, _)| key).collect();
            if names.is_empty() {
                last_key = keys.last().copied().cloned();
            }
            last_key.take_if(|last| keys.iter().rev().skip(1).any(|key| *key == last));
            endings += usize::from(keys.last().copied() == last_key.as_ref());
            for (index, &key) in keys.iter().enumerate() {
                if known.contains(key) {
                    continue;
                }
                let before = index
                    .checked_sub(1)
                    .and_then(|before| names.iter().rposition(|name| name == keys[before]));
                names.insert(before.map_or(0, |before| before + 1), key.clone());
                known.insert(key.clone());
            }
            if names.len() > limits::COLUMNS {
                return Err(self.error(record, too_many_columns()));
            }
        }
        Ok((names, last_key.filter(|_| 2 * endings >= records.len())))
    }
}
