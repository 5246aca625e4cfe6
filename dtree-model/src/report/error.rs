use std::fmt;

use super::Message;
use super::text::quoted;

/// A mistake in the options, the data or a saved model, with its fix where one is known.
#[derive(Clone, PartialEq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq)]
struct Details {
    kind: ErrorKind,
    option: Option<String>,
    position: Option<Position>,
    message: Message,
}

// A message holds no float that could differ from itself.
impl Eq for Error {}

/// The result of anything that reads a user's input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option is unknown, out of range or in conflict, or does not fit the data.
    Option,
    /// A file could not be read or written.
    Io,
    /// The data is malformed or ambiguous, or does not fit the model.
    Data,
    /// A saved model is damaged, or is none.
    Model,
    /// The input is past a stated limit.
    Limit,
    /// The model does not reach the score that it must.
    Score,
}

/// Where in the data a mistake is. Lines, rows and columns count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// The file's name, unless the columns are in memory.
    pub file: Option<String>,
    /// The line of the file, or the row of the columns.
    pub line: usize,
    /// Whether that is a row of a file that has no lines, such as Parquet.
    pub is_row: bool,
    /// The column's number and name, if the mistake is in one cell.
    pub column: Option<(usize, String)>,
}

impl Position {
    /// A whole line of a file.
    pub fn line(file: &str, line: usize) -> Self {
        Self { file: Some(file.into()), line, is_row: false, column: None }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => {
                write!(f, "{file}, {} {}", if self.is_row { "row" } else { "line" }, self.line)
            }
            None => write!(f, "row {}", self.line),
        }?;
        self.column.iter().try_for_each(|(at, name)| write!(f, ", column {at} ({})", quoted(name)))
    }
}

impl Error {
    /// An error in the data, such as a callback may return.
    pub fn new(message: impl Into<Message>) -> Self {
        Self::of_kind(ErrorKind::Data, message)
    }

    #[doc(hidden)]
    pub fn of_kind(kind: ErrorKind, message: impl Into<Message>) -> Self {
        Self(Box::new(Details { kind, option: None, position: None, message: message.into() }))
    }

    /// An error in this option.
    #[doc(hidden)]
    pub fn of(option: &str, message: impl Into<Message>) -> Self {
        Self::of_kind(ErrorKind::Option, message).blame(option)
    }

    #[doc(hidden)]
    pub fn limit(message: impl Into<Message>) -> Self {
        Self::of_kind(ErrorKind::Limit, message)
    }

    /// Names the option at fault, unless one is named already.
    #[doc(hidden)]
    pub fn blame(mut self, option: &str) -> Self {
        self.0.option.get_or_insert_with(|| option.to_owned());
        self
    }

    #[doc(hidden)]
    pub fn at(mut self, position: Position) -> Self {
        self.0.position = Some(position);
        self
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where in the data, if in one place.
    pub fn position(&self) -> Option<&Position> {
        self.0.position.as_ref()
    }

    /// The name of the option at fault, or of the one that names the file at fault.
    pub fn option(&self) -> Option<&str> {
        self.0.option.as_deref()
    }

    #[doc(hidden)]
    pub fn message(&self) -> Message {
        let place = self.position().map(|position| format!("{position}: "));
        Message::from(place.unwrap_or_default()).then(self.0.message.clone())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

/// Reads as the message does, since `main` and `unwrap` print errors this way.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
