//! From bytes to a [`Sheet`]: named columns of numbers and words, not yet typed.

mod cells;
mod decode;
mod delimited;
mod delimiter;
mod header;
mod json;
mod labels;
mod number;
mod records;
mod sheet;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub(crate) use cells::{Cells, Mode, NUMBER, TOO_MANY};
pub(crate) use number::{Mark, looks_numeric, ungrouped};
pub(crate) use sheet::Sheet;

use crate::options::Settings;
use crate::text::printable;
use crate::{Error, Result, limits};

/// Where a table's text comes from.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// A file.
    File(&'a Path),
    /// A file's contents.
    Bytes(&'a [u8]),
}

impl<'a> Source<'a> {
    pub(crate) fn name(self) -> String {
        match self {
            Self::File(path) => {
                printable(&path.file_name().unwrap_or_default().to_string_lossy()).into()
            }
            Self::Bytes(_) => "the data".into(),
        }
    }

    fn extension(self) -> String {
        let Self::File(path) = self else { return String::new() };
        path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub(crate) fn open(self, most_bytes: u64) -> Result<Box<dyn Read + 'a>> {
        let path = match self {
            Self::File(path) => path,
            Self::Bytes(bytes) => return Ok(Box::new(bytes)),
        };
        let refuse = |why: &dyn std::fmt::Display| {
            let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
            Error::new(format!("cannot read {}: {why}", printable(&path.to_string_lossy())))
        };
        if ["xls", "xlsx", "ods", "parquet", "gz", "zip"].contains(&self.extension().as_str()) {
            return Err(refuse(&"it is not a text file; save or unpack it as CSV"));
        }
        let file = File::open(path).map_err(|error| refuse(&error))?;
        let metadata = file.metadata().map_err(|error| refuse(&error))?;
        if metadata.is_dir() {
            return Err(refuse(&"it is a folder"));
        }
        if metadata.len() > most_bytes {
            return Err(refuse(&format!(
                "it is larger than the limit of {} GiB",
                most_bytes >> 30
            )));
        }
        Ok(Box::new(file))
    }
}

/// Takes some rows of a sheet, which then forgets them.
pub(crate) type Batches<'a> = &'a mut dyn FnMut(&mut Sheet) -> Result<()>;

/// How to read one file.
pub(crate) struct Request<'a> {
    pub settings: &'a Settings,
    /// What to keep of the column with this name.
    pub mode: &'a dyn Fn(&str) -> Mode,
    /// Where rows go as they are read. Without it, the sheet keeps them all.
    pub batches: Option<Batches<'a>>,
}

pub(crate) fn read(source: Source, request: Request) -> Result<Sheet> {
    let name = source.name();
    let mut text = decode::Text::new(source.open(limits::FILE_BYTES)?, &name, request.settings)?;
    let head = text.head()?;
    if source.extension().contains("json") && !head.trim().is_empty() || json::starts(&head) {
        json::read(&name, &text.rest(head)?, request)
    } else {
        delimited::read(&name, head, text, request)
    }
}

/// An error about one line of a file.
pub(crate) fn error_at(file: &str, line: usize, message: impl std::fmt::Display) -> Error {
    Error::new(format!("{file}, line {line}: {message}"))
}
