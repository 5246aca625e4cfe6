//! The kinds of file, and the options that each has no use for.

use dtree_model::{Error, Result};
use dtree_options::Reading;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Format {
    #[default]
    Delimited,
    Json,
    Arff,
    Parquet,
}

impl Format {
    fn name(self) -> &'static str {
        match self {
            Self::Delimited => "delimited text",
            Self::Json => "JSON",
            Self::Arff => "ARFF",
            Self::Parquet => "Parquet",
        }
    }

    fn ignores(self, option: &str) -> bool {
        match option {
            "header" | "skip" | "skip_ragged" | "delimiter" => self != Self::Delimited,
            "decimal" => self.declares_types(),
            "encoding" => self == Self::Parquet,
            _ => false,
        }
    }

    pub(crate) fn declares_types(self) -> bool {
        matches!(self, Self::Arff | Self::Parquet)
    }
}

/// Refuses an option that none of some files has a use for.
pub(super) fn refuse_unused(given: &Reading, files: &[(&str, Format)]) -> Result<()> {
    let mut options =
        given.saved().into_keys().chain(given.skip_ragged.map(|_| "skip_ragged".into()));
    let unused = options.find(|option| files.iter().all(|(_, format)| format.ignores(option)));
    let (Some(option), [(file, format), ..]) = (unused, files) else { return Ok(()) };
    let why =
        format!("`{option}` is for delimited text, and {file} is {}; remove it", format.name());
    Err(Error::of(&option, why))
}
