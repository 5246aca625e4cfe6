//! Reads labelled rows for a tree that is already trained.

use super::convert::{Purpose, convert};
use super::rows::{find, modes, take_rows};
use super::words::Words;
use super::{Table, target, weights};
use crate::options::Settings;
use crate::read::{Mode, Request, Sheet, Source, read};
use crate::schema::names::{self, Case};
use crate::schema::{FieldType, Key, Schema};
use crate::text::quoted;
use crate::{Error, Result, Task};

impl Table {
    pub(crate) fn held_out(source: Source, schema: &Schema, settings: &Settings) -> Result<Self> {
        let modes = modes(schema.features.iter().chain([&schema.target]));
        let mode = |name: &str| modes.get(name).copied().unwrap_or(Mode::Mixed);
        let mut sheet = read(source, Request { settings, mode: &mode, batches: None })?;
        let at = find(&sheet, [&schema.target])?[0];
        let words = |sheet: &Sheet, column: usize| {
            let mut words = Words::of(&sheet.columns[column], sheet.rows(), settings);
            if let (true, FieldType::Category(labels)) = (column == at, &schema.target.ty) {
                words
                    .list
                    .iter_mut()
                    .for_each(|word| word.missing_label &= !labels.contains(&word.text));
            }
            words
        };
        let mut keep = target::labelled(&sheet, at, &words(&sheet, at));
        let unlabelled = keep.iter().filter(|&&kept| !kept).count();
        let is_weight = |name: &String| {
            settings
                .weight
                .iter()
                .any(|weight| weight == name || *weight == names::name(name, Case::Snake))
        };
        let weight = sheet.columns.iter().position(|cells| is_weight(&cells.name));
        if let Some(column) = weight {
            weights::drop_weightless(&sheet, column, &words(&sheet, column), &mut keep)?;
        }
        sheet.retain(&keep);
        if sheet.rows() == 0 {
            return Err(Error::new(format!(
                "no row of {} has a value for the target {}",
                sheet.file,
                quoted(&schema.target.column)
            )));
        }
        let (rows, words) = (take_rows(&mut sheet, schema, settings)?, words(&sheet, at));
        let targets = match schema.task() {
            Task::Regression => target::values(&mut sheet, at, &words)?,
            Task::Classification => {
                // A class that training never saw is a wrong answer, not a missing one.
                let (mut target, mut classes) = (schema.target.clone(), schema.classes.clone());
                if let FieldType::Category(labels) = &mut target.ty {
                    let known = labels.clone();
                    labels.extend(words.sorted_labels());
                    labels.sort_unstable();
                    labels.dedup();
                    classes = known
                        .iter()
                        .map(|label| labels.partition_point(|other| other < label) as Key)
                        .collect();
                }
                let keys = convert(&mut sheet, at, &words, &target.ty, Purpose::Training)?;
                target::classes(&keys, rows.count, &target, &mut classes)?
            }
        };
        let weights = weight.map(|column| weights::of_rows(&sheet.columns[column]));
        Ok(Self {
            schema: schema.clone(),
            rows,
            targets,
            row_weights: weights.clone(),
            weights,
            unlabelled,
            notes: sheet.notes,
            remarks: sheet.remarks,
        })
    }

    /// The rows of the `validation` file, if there is one.
    pub(crate) fn validation(schema: &Schema, settings: &Settings) -> Result<Option<Self>> {
        let read = |path: &std::path::PathBuf| Self::held_out(Source::File(path), schema, settings);
        settings
            .validation
            .as_ref()
            .map(read)
            .transpose()
            .map_err(|error| error.blame("validation"))
    }
}
