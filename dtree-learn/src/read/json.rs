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

/// A record's unparsed keys and values, in the file's order.
struct Record<'a>(Vec<&'a RawValue>, Vec<&'a RawValue>);

impl<'de> Deserialize<'de> for Record<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new(), Vec::new()))
    }
}

impl<'de> Visitor<'de> for Record<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a record such as {\"x\": 1, \"y\": \"a\"}")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry()? {
            self.0.push(key);
            self.1.push(value);
            if self.0.len() > limits::COLUMNS {
                return Err(serde_core::de::Error::custom(too_many_columns()));
            }
        }
        Ok(self)
    }
}

/// Whether the keys differ from the `last` record's, which they then replace. Most records repeat
/// them, and need no key looked up.
fn are_new<'a>(keys: Vec<&'a RawValue>, last: &mut Vec<&'a RawValue>) -> bool {
    let mut index = 0;
    while index < keys.len() && index < last.len() && keys[index].get() == last[index].get() {
        index += 1;
    }
    let are_new = index < keys.len().max(last.len());
    *last = keys;
    are_new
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
    // By column: the position of its value in the record.
    let (mut keys, mut positions) = (Vec::new(), vec![None; names.len()]);
    let (mut bytes, mut ends) = (String::new(), Vec::new());
    for record in records {
        line += text[counted..json.offset(record)].matches('\n').count();
        counted = json.offset(record);
        let Record(own_keys, values) = json.parse(record)?;
        if are_new(own_keys, &mut keys) {
            positions.fill(None);
            for (position, name) in json.names(&keys)?.iter().enumerate() {
                if positions[columns[name]].replace(position).is_some() {
                    return Err(json.error(
                        keys[position],
                        format!("the key {} stands twice in one record", quoted(name)),
                    ));
                }
            }
        }
        bytes.clear();
        ends.clear();
        for (name, position) in names.iter().zip(&positions) {
            if let Some(position) = *position {
                match values[position].get().as_bytes()[0] {
                    b'n' => {}
                    b'"' => bytes.push_str(&json.parse::<String>(values[position])?),
                    b'[' | b'{' => return Err(json.nested(name, values[position])),
                    _ => bytes.push_str(values[position].get()),
                }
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

    fn parse<T: Deserialize<'a>>(&self, value: &'a RawValue) -> Result<T> {
        serde_json::from_str(value.get()).map_err(|error| self.error(value, cause(&error)))
    }

    fn names(&self, keys: &[&'a RawValue]) -> Result<Vec<String>> {
        keys.iter().map(|key| Ok(normalized(&self.parse::<String>(key)?))).collect()
    }

    fn nested(&self, name: &str, value: &RawValue) -> Error {
        let fix = "the file must be an array of flat records, or one such record a line, as pandas writes with orient=\"records\"";
        self.error(value, format!("{} holds a nested value; {fix}", quoted(name)))
    }

    /// Every key, each new one placed after the key that precedes it in its record, and the
    /// last key of the first record, if most records end with it and none has a key after it.
    fn columns(&self, records: &[&'a RawValue]) -> Result<(Vec<String>, Option<String>)> {
        let (mut names, mut known) = (Vec::<String>::new(), std::collections::HashSet::new());
        let (mut last_key, mut endings) = (None, 0);
        let (mut raw_keys, mut keys) = (Vec::new(), Vec::new());
        for &record in records {
            if are_new(self.parse::<Record>(record)?.0, &mut raw_keys) {
                keys = self.names(&raw_keys)?;
                if names.is_empty() {
                    last_key = keys.last().cloned();
                }
                last_key.take_if(|last| keys.iter().rev().skip(1).any(|key| key == last));
                for (index, key) in
                    keys.iter().enumerate().filter(|(_, key)| known.insert((*key).clone()))
                {
                    let before = index
                        .checked_sub(1)
                        .and_then(|before| names.iter().rposition(|name| *name == keys[before]));
                    names.insert(before.map_or(0, |before| before + 1), key.clone());
                }
            }
            endings += usize::from(keys.last() == last_key.as_ref());
            if names.len() > limits::COLUMNS {
                return Err(self.error(record, too_many_columns()));
            }
        }
        Ok((names, last_key.filter(|_| 2 * endings >= records.len())))
    }
}
