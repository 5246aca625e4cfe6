//! Messages on standard error, and exit codes.

use std::io::{self, Write};
use std::process::ExitCode;

use dtree_learn::{Diagnostic, Error, ErrorKind};
use dtree_model::report::Message;
use dtree_options::Value;

pub(crate) enum Failure {
    /// The flags are wrong whatever the data.
    Usage(Error),
    Input(Error),
    Output(io::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl Failure {
    pub(crate) fn usage(why: impl Into<Message>) -> Self {
        Self::Usage(Error::of_kind(ErrorKind::Option, why))
    }

    pub(crate) fn report(self) -> ExitCode {
        let (message, code) = match self {
            // The reader has all it wants, as `head` has.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Output(error) => (format!("cannot write the output: {error}").into(), 1),
            Self::Usage(error) => (error.message(), 2),
            Self::Input(error) => {
                (error.message(), if error.kind() == ErrorKind::Score { 3 } else { 1 })
            }
        };
        say("error", &message);
        code.into()
    }
}

pub(crate) fn mention<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    for diagnostic in diagnostics {
        say(if diagnostic.is_warning { "warning" } else { "note" }, &diagnostic.message());
    }
}

pub(crate) fn note(notes: &[String]) {
    notes.iter().for_each(|note| say("note", &note.clone().into()));
}

/// Writes to standard error, which may be closed too.
fn say(level: &str, message: &Message) {
    let _ = writeln!(io::stderr(), "{level}: {}", message.worded(as_flag));
}

/// An option as it is typed in a shell: `--max-depth 3`.
fn as_flag(option: &str, value: &Value) -> String {
    fn plain(value: &Value, in_list: bool) -> String {
        let item = |text: String| {
            if in_list && text.contains([',', '"']) {
                format!("\"{}\"", text.replace('"', "\"\""))
            } else {
                text
            }
        };
        match value {
            Value::Bare(text) | Value::Text(text) => item(text.clone()),
            Value::List(items) => {
                items.iter().map(|item| plain(item, true)).collect::<Vec<_>>().join(",")
            }
            Value::Map(pairs) => {
                let pairs = pairs.iter().map(|(name, value)| {
                    plain(&format!("{name}={}", plain(value, false)).into(), true)
                });
                pairs.collect::<Vec<_>>().join(",")
            }
        }
    }
    let (flag, text) = (format!("--{}", option.replace('_', "-")), plain(value, false));
    let text = dtree_model::text::printable(&text);
    let space = if text.starts_with("--") { '=' } else { ' ' };
    match text.chars().all(|c| c.is_alphanumeric() || "=_-.,/@".contains(c)) {
        true if text == "true" && option != "header" => flag,
        true if !text.is_empty() => format!("{flag}{space}{text}"),
        _ => format!("{flag}{space}'{}'", text.replace('\'', "'\\''")),
    }
}
