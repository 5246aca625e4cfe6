//! The format options that a model remembers of its training file.

use std::collections::BTreeMap;

use dtree_model::{Error, ErrorKind, Result, SavedOption};

use crate::{Group, Header, Options, Reading};

impl Reading {
    /// The format options that were given, in one form however they were given.
    pub fn saved(&self) -> BTreeMap<String, SavedOption> {
        fn text(value: Option<impl ToString>) -> Option<SavedOption> {
            value.map(|value| SavedOption::Text(value.to_string()))
        }
        let header = match &self.header {
            Some(Header::Absent(names)) => Some(SavedOption::List(names.clone())),
            present => text(present.as_ref().map(|_| true)),
        };
        let entries = [
            ("header", header),
            ("skip", text(self.skip)),
            ("delimiter", text(self.delimiter)),
            ("decimal", text(self.decimal)),
            ("missing", self.missing.clone().map(SavedOption::List)),
            ("encoding", text(self.encoding.map(|encoding| encoding.name()))),
        ];
        entries.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect()
    }

    /// The options that a model has saved, less `skip_ragged`, which would cost another file rows.
    pub fn from_saved(saved: &BTreeMap<String, SavedOption>) -> Result<Self> {
        let options = saved.iter().fold(Options::new(), |options, (name, value)| match value {
            SavedOption::Text(text) => options.with(name, text),
            SavedOption::List(texts) => options.with(name, texts.clone()),
        });
        let damaged = |error| {
            Error::of_kind(ErrorKind::Model, format!("the model's `reading` is damaged: {error}"))
        };
        Ok(options.only(&[Group::Format]).without("skip_ragged").check().map_err(damaged)?.reading)
    }
}
