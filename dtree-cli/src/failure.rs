//! Messages on standard error, and exit codes.

use std::io::{self, Write};
use std::process::ExitCode;

use dtree_learn::Error;
use dtree_learn::options::SPECS;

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
    pub(crate) fn report(self) -> ExitCode {
        let (message, code) = match self {
            // The reader has all it wants, as `head` has.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Output(error) => (format!("cannot write the output: {error}"), 1),
            Self::Usage(error) => (error.to_string(), 2),
            Self::Input(error) if error.option() == Some("min_score") => (error.to_string(), 3),
            Self::Input(error) => (error.to_string(), 1),
        };
        say("error", &message);
        code.into()
    }
}

/// Writes to standard error, which may be closed too.
pub(crate) fn say(level: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{level}: {}", with_flags(message));
}

/// Rewrites the advice in a message from the macro's `max_depth = 3` to `--max-depth 3`.
fn with_flags(message: &str) -> String {
    let rewrite = |(index, span): (usize, &str)| {
        let advice = span
            .split_once(" = ")
            .filter(|(name, _)| index % 2 == 1 && SPECS.iter().any(|spec| spec.name == *name));
        let Some((name, value)) = advice else { return span.to_owned() };
        let value = value.trim_matches(['[', ']', '{', '}', ' ']).replace("\": ", "\"=");
        if value == "true" && name != "header" {
            return format!("--{}", name.replace('_', "-"));
        }
        let bare = value.replace('"', "");
        let is_plain = bare.chars().all(|c| c.is_alphanumeric() || "=_-.,/".contains(c));
        format!(
            "--{} {}",
            name.replace('_', "-"),
            if is_plain { bare } else { format!("'{}'", bare.replace('\'', "'\\''")) }
        )
    };
    message.split('`').enumerate().map(rewrite).collect::<Vec<_>>().join("`")
}
