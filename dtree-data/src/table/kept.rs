//! The option `schema`: an earlier model's fields, types, labels and classes hold for new data.
//! An option that is given beside it wins, which is how a field is changed on purpose.

use std::collections::HashMap;
use std::path::Path;

use dtree_model::schema::names::{Case, distinct};
use dtree_model::schema::{Field, FieldType, Schema};
use dtree_model::text::{counted, quoted, suggestion};
use dtree_model::{Diagnostic, DiagnosticKind, Error, Result, message};
use dtree_options::{Options, Reading, Settings, TypeChoice};

use super::roles;
use crate::origin::{Origin, Roles, retyping};
use crate::read::is_called;

pub(super) struct Kept {
    pub schema: Schema,
    positive: Option<usize>,
    /// By field, the target last: its column, if the data has it.
    columns: Vec<Option<usize>>,
    /// The reverse.
    fields: HashMap<usize, usize>,
}

impl Kept {
    pub(super) fn load(path: &Path, origin: &dyn Origin) -> Result<Self> {
        let model =
            dtree_import::load(path, &Options::new()).map_err(|error| error.blame("schema"))?.model;
        let schema = model.schema().clone();
        let columns = schema.index().places(&origin.headers(), &schema);
        let fields = columns
            .iter()
            .enumerate()
            .filter_map(|(field, column)| Some(((*column)?, field)))
            .collect();
        Ok(Self { schema, positive: model.positive(), columns, fields })
    }

    /// The index of its positive class among a new schema's classes. Were that chosen anew, a class
    /// that had become the rarer would turn `threshold` and `monotone` round.
    pub(super) fn positive_among(&self, new: &Schema) -> Option<usize> {
        let label = self.schema.class(self.positive?).to_string();
        (0..new.classes.len()).find(|&class| new.class(class).to_string() == label)
    }

    /// The settings, with the schema's task.
    pub(super) fn settings(&self, settings: &Settings) -> Result<Settings> {
        let (own, mut settings) = (self.schema.task(), settings.clone());
        if let Some((task, option)) = settings.task()?.filter(|(task, _)| *task != own) {
            return Err(Error::of(
                option,
                format!(
                    "this `{option}` is for {}, and the `schema` is for {}",
                    task.word(),
                    own.word()
                ),
            ));
        }
        settings.training.task = Some(own);
        Ok(settings)
    }

    /// The field that a column is.
    pub(super) fn field(&self, column: usize) -> Option<&Field> {
        self.fields.get(&column).map(|&field| self.schema.field(field))
    }

    pub(super) fn roles(
        &self,
        origin: &dyn Origin,
        given: &Reading,
        report: &mut Vec<Diagnostic>,
    ) -> Result<Roles> {
        let (headers, target) = (origin.headers(), self.schema.features.len());
        let is_listed = |list: &Option<Vec<String>>, field: &Field| {
            list.iter().flatten().any(|name| is_called(&field.column, name) || *name == field.name)
        };
        let is_dropped = |field: &Field| {
            is_listed(&given.ignore, field)
                || given.features.is_some() && !is_listed(&given.features, field)
        };
        let is_needed = |&field: &usize| {
            if field == target {
                !self.schema.target.column.is_empty()
            } else {
                !is_dropped(self.schema.field(field))
            }
        };
        if let Some(field) =
            (0..=target).filter(is_needed).find(|&field| self.columns[field].is_none())
        {
            let name = &self.schema.field(field).column;
            let drop = if field == target {
                message!("")
            } else {
                message!("drop the field with ", ignore = [name], ", or rename the column: ")
            };
            return Err(Error::of(
                "schema",
                message!(
                    origin.name(),
                    " has no column ",
                    quoted(name),
                    ", which the `schema` has; ",
                    drop,
                    suggestion(name, headers)
                ),
            ));
        }
        // `ignore` may name a field whose column is gone, which drops the field and is no mistake.
        let mut reading = given.clone();
        reading.ignore.iter_mut().for_each(|names| {
            names.retain(|name| {
                self.schema.index().find(name).is_none_or(|field| self.columns[field].is_some())
            })
        });
        let renames = (0..headers.len()).filter_map(|column| {
            Some((headers[column].to_string(), self.field(column)?.name.clone()))
        });
        reading.rename = Some(renames.chain(given.rename.iter().flatten().cloned()).collect());
        reading.target =
            given.target.clone().or(self.columns[target].map(|column| headers[column].into()));
        let mut roles = roles::assign(origin, &reading)?;
        if self.columns[target].is_some_and(|column| column != roles.target) {
            return Err(Error::of(
                "target",
                format!(
                    "the `schema` predicts {}; remove `target` or `schema`",
                    quoted(&self.schema.target.column)
                ),
            ));
        }
        let typed = Vec::from_iter(roles.types.iter().map(Option::is_some));
        let is_new = |&column: &usize| {
            self.field(column).is_none() && given.features.is_none() && !typed[column]
        };
        let new = Vec::from_iter(
            roles.features.iter().copied().filter(is_new).map(|column| quoted(headers[column])),
        );
        if !new.is_empty() {
            let cause = format!(
                "the `schema` has no field for {}, which {} left out",
                new.join(", "),
                if new.len() == 1 { "was" } else { "were" }
            );
            report.push(Diagnostic::note(DiagnosticKind::LeftOutColumns, cause));
        }
        roles.features.retain(|column| !is_new(column));
        roles.features.sort_by_key(|column| self.fields.get(column).copied().unwrap_or(usize::MAX));
        let numeric = given.types.as_ref().and_then(|types| types.numeric.as_ref());
        for column in roles.features.iter().copied().chain([roles.target]) {
            let Some(field) = (if column == roles.target {
                Some(&self.schema.target)
            } else {
                self.field(column)
            }) else {
                continue;
            };
            let asked = roles.types[column].take().or(numeric
                .filter(|_| field.ty.categories().is_none() && column != roles.target)
                .cloned());
            let optional = field.optional && given.optional != Some(false)
                || asked.as_ref().is_some_and(|asked| asked.optional);
            let ty = asked
                .map(|asked| asked.ty)
                .filter(|ty| ty.name() != field.ty.name())
                .unwrap_or_else(|| field.ty.clone());
            roles.types[column] = Some(TypeChoice { ty, optional });
        }
        Ok(roles)
    }
}

/// Reports the labels that a field has gained. One that would change an old variant's name is refused.
pub(super) fn new_labels(
    origin: &dyn Origin,
    column: usize,
    old: &Field,
    ty: &FieldType,
) -> Result<Option<Diagnostic>> {
    let (FieldType::Category(known), FieldType::Category(all)) = (&old.ty, ty) else {
        return Ok(None);
    };
    let (new, names) = (&all[known.len()..], |labels: &[String], case| {
        distinct(labels.iter().map(String::as_str), case, &[])
    });
    for case in [Case::Camel, Case::Ascii].into_iter().filter(|_| !new.is_empty()) {
        let (before, after) = (names(known, case), names(all, case));
        let Some(renamed) = (0..known.len()).find(|&index| before[index] != after[index]) else {
            continue;
        };
        let label = new
            .iter()
            .find(|label| dtree_model::schema::names::name(label, case) == before[renamed])
            .unwrap_or(&new[0]);
        let row = origin.texts(column).iter().position(|text| text == label).unwrap_or(0);
        let why = format!(
            "the new label {} is so like the `schema`'s {} that its variant would be renamed; spell them alike, or further apart",
            quoted(label),
            quoted(&known[renamed])
        );
        return Err(origin.error(column, row, why.into()));
    }
    Ok(added(&old.column, new))
}

pub(super) fn added(column: &str, new: &[String]) -> Option<Diagnostic> {
    let listed = Vec::from_iter(new.iter().take(5).map(|label| quoted(label))).join(", ")
        + if new.len() > 5 { ", …" } else { "" };
    let cause = format!(
        "{} has {} that the `schema` lacks, added after the others: {listed}",
        quoted(column),
        counted(new.len(), "label", "labels")
    );
    (!new.is_empty())
        .then(|| Diagnostic::note(DiagnosticKind::NewLabels, cause).counting(new.len()))
}

/// Reports the gaps of a field that the schema does not make an `Option`.
pub(super) fn gaps(
    origin: &dyn Origin,
    column: usize,
    field: &Field,
    missing: &[bool],
) -> Option<Diagnostic> {
    let (first, count) =
        (missing.iter().position(|&is| is)?, missing.iter().filter(|&&is| is).count());
    let cause = format!(
        "{}: {} empty, and trained as missing; the `schema` keeps the field's type",
        origin.position(column, first),
        counted(count, "cell is", "cells are")
    );
    let fix = message!(
        "to pass gaps too, use ",
        retyping(&field.column, &format!("Option<{}>", field.ty.name()))
    );
    Some(Diagnostic::note(DiagnosticKind::MissingValues, cause).counting(count).with_fix(fix))
}
