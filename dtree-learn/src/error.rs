use std::fmt;

/// A mistake in the options, the data or a saved model, with its fix where one is known.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    option: Option<String>,
    message: String,
}

/// The result of anything that reads a user's input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error that no single option caused.
    pub fn new(message: impl Into<String>) -> Self {
        Self { option: None, message: message.into() }
    }

    /// An error caused by this option, or by the file that it names.
    pub fn of(option: &str, message: impl Into<String>) -> Self {
        Self::new(message).blame(option)
    }

    /// Lays the error on this option, unless it already has one.
    pub fn blame(mut self, option: &str) -> Self {
        self.option.get_or_insert_with(|| option.to_owned());
        self
    }

    /// The name of the option at fault.
    pub fn option(&self) -> Option<&str> {
        self.option.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// Reads as the message does, since `main` and `unwrap` print errors this way.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
