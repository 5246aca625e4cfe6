//! Reads rows whose columns and types a model has already settled.

use dtree_model::schema::{FieldType, Fractions, Schema, Task};
use dtree_model::text::{counted, quoted, suggestion};
use dtree_model::{Column, Diagnostic, DiagnosticKind, Error, Model, Provenance, Result, Rows};
use dtree_options::{Group, Options, Reading};

use super::outliers::UsualTargets;
use super::roles::{Finder, field_names};
use super::training::keep_usable_rows;
use super::{Table, Targets, structure, target};
use crate::infer::File;
use crate::memory::{Columns, Memory};
use crate::origin::{Origin, Purpose};
use crate::read::{Expected, Mode, Request, Sheet, Source, read, read_all, with_files};

/// Turns an origin's columns into a schema's, and counts the cells that the model did not expect.
struct Matcher<'a> {
    expected: &'a Expected<'a>,
    /// How many there are, and the first.
    unseen: Option<(usize, String)>,
    gaps: Option<(usize, String)>,
}

impl<'a> Matcher<'a> {
    fn new(expected: &'a Expected) -> Self {
        Self { expected, unseen: None, gaps: None }
    }

    /// By field, the target last: its column, if it is needed.
    fn columns(&self, origin: &dyn Origin) -> Result<Vec<Option<usize>>> {
        let (Expected { schema, index, needed, reads_all, .. }, headers) =
            (self.expected, origin.headers());
        let mut columns: Vec<_> = index
            .places(&headers, schema)
            .into_iter()
            .zip(needed)
            .map(|(place, needed)| place.filter(|_| *needed || *reads_all))
            .collect();
        let target = schema.features.len();
        if needed[target] && columns[target].is_none() && schema.target.column.is_empty() {
            columns[target] =
                headers.len().checked_sub(1).filter(|&last| index.find(headers[last]).is_none());
        }
        let Some(absent) =
            (0..needed.len()).find(|&field| needed[field] && columns[field].is_none())
        else {
            return Ok(columns);
        };
        let name = schema.field(absent).title();
        Err(Error::new(format!(
            "{} has no column {}, which the model needs; {}",
            origin.name(),
            quoted(name),
            suggestion(name, headers)
        )))
    }

    fn rows(&mut self, origin: &mut dyn Origin, places: &[Option<usize>]) -> Result<Rows> {
        let fields = &self.expected.schema.features;
        let provenance = Provenance::new(fields, |feature| places[feature].is_some());
        let mut rows = Rows { columns: Vec::new(), count: origin.rows(), provenance };
        for (feature, (field, place)) in fields.iter().zip(places).enumerate() {
            let Some(place) = *place else {
                rows.columns.push(Column::absent(rows.count));
                continue;
            };
            let purpose = Purpose::Prediction(self.expected.fractions[feature]);
            let converted = origin.convert(place, &field.ty, purpose)?;
            let unseen = converted.unseen.iter().map(|label| label.1).sum::<usize>();
            if let Some((label, _)) = converted.unseen.first() {
                self.unseen
                    .get_or_insert((0, format!("{} in {}", quoted(label), quoted(&field.column))))
                    .0 += unseen;
            }
            let gaps = converted.column.missing.iter().filter(|&&missing| missing).count() - unseen;
            if gaps > 0 && !field.optional && !self.expected.is_imported {
                self.gaps.get_or_insert((0, format!("in {}", quoted(&field.column)))).0 += gaps;
            }
            rows.columns.push(converted.column);
        }
        Ok(rows)
    }

    fn diagnostics(self) -> impl Iterator<Item = Diagnostic> {
        let unseen = self.unseen.map(|cells| {
            (cells, "held a category that training never saw, and counted as missing")
        });
        let gaps = self.gaps.map(|cells| (cells, "had no value, where training always had one"));
        unseen.into_iter().chain(gaps).map(|((count, first), what)| {
            let cause = format!("{} {what}, such as {first}", counted(count, "cell", "cells"));
            Diagnostic::note(DiagnosticKind::MissingValues, cause).counting(count)
        })
    }
}

fn expected<'a>(model: &'a Model, with_target: bool) -> Result<Expected<'a>> {
    let schema = model.schema();
    let needed = (0..schema.features.len())
        .map(|feature| model.tests(feature))
        .chain([with_target])
        .collect();
    Ok(Expected {
        schema,
        index: schema.index(),
        needed,
        reads_all: false,
        fractions: (0..schema.features.len()).map(|feature| model.fractions(feature)).collect(),
        saved: Reading::from_saved(&model.facts().reading)?,
        is_imported: model.facts().is_imported(),
    })
}

fn mode(expected: &Expected, header: &str, otherwise: Mode) -> Mode {
    match expected.field(header).map(|field| &field.ty) {
        Some(FieldType::Category(_)) => Mode::Words,
        Some(_) => Mode::Mixed,
        None => otherwise,
    }
}

/// Some rows to predict, and by row the text of each column that is copied.
pub type Batch<'a> = (&'a Rows, &'a [Vec<String>]);

/// Hands over the rows of a file to predict, some thousands at a time.
pub fn read_rows(
    model: &Model,
    source: Source,
    options: &Options,
    copied: &[String],
    each: &mut dyn FnMut(Batch) -> Result<()>,
) -> Result<Vec<Diagnostic>> {
    let given = &options.check()?.reading;
    let expected = &expected(model, false)?;
    let mode = |header: &str| mode(expected, header, Mode::Skip);
    let mut matcher = Matcher::new(expected);
    let mut report = Vec::new();
    let mut read_file = |source: &Source| {
        let mut batch = |sheet: &mut Sheet| {
            let mut file = File::new(std::slice::from_ref(source), sheet);
            let places = matcher.columns(&file)?;
            file.check(&places.iter().flatten().copied().collect::<Vec<_>>())?;
            let copies = copied.iter().map(|name| file.copies(name)).collect::<Result<Vec<_>>>()?;
            each((&matcher.rows(&mut file, &places)?, &copies))
        };
        let request = Request {
            expected: Some(expected),
            copied,
            batches: Some(&mut batch),
            ..Request::of(given, &mode)
        };
        let mut rest = read(*source, request)?;
        report.extend(rest.diagnostics());
        batch(&mut rest)
    };
    with_files(&[source], |files| files.iter().try_for_each(&mut read_file))?;
    Ok(report.into_iter().chain(matcher.diagnostics()).collect())
}

/// The rows of some columns, as a model takes them.
pub fn rows_of(model: &Model, columns: Columns) -> Result<(Rows, Vec<Diagnostic>)> {
    let (expected, mut memory) = (expected(model, false)?, Memory::new(columns)?);
    let mut matcher = Matcher::new(&expected);
    let places = matcher.columns(&memory)?;
    Ok((matcher.rows(&mut memory, &places)?, matcher.diagnostics().collect()))
}

/// Whether a file must have the `weight` and `group` columns, or may have them as the training file did.
#[derive(Clone, Copy, PartialEq)]
enum Extras {
    Required,
    IfPresent,
}

#[doc(hidden)]
impl Table {
    /// Labelled rows to score a model on.
    pub fn for_model(model: &Model, sources: &[Source], options: &Options) -> Result<Self> {
        let given = options.clone().only(&[Group::Format, Group::Data]).check()?.reading;
        Self::labelled(sources, &expected(model, true)?, &given, Extras::Required)
    }

    /// Labelled rows from a file that is like this table's, to score any of its models on, or only this one.
    pub fn held_out(&self, source: Source, model: Option<&Model>) -> Result<Self> {
        let (schema, own) = (&self.schema, &self.reading);
        let needed = (0..schema.features.len())
            .map(|feature| model.is_none_or(|model| model.tests(feature)))
            .chain([true])
            .collect();
        let expected = Expected {
            schema,
            index: schema.index(),
            needed,
            reads_all: true,
            fractions: vec![Fractions::RoundUp; schema.features.len()],
            saved: self.format.clone(),
            is_imported: false,
        };
        let given =
            Reading { weight: own.weight.clone(), group: own.group.clone(), ..Reading::default() };
        let table = Self::labelled(&[source], &expected, &given, Extras::IfPresent)?;
        Ok(table.with_class_factors(self.class_factors.clone()))
    }

    /// Labelled columns to score a model on.
    pub fn columns_for_model(model: &Model, columns: Columns, options: &Options) -> Result<Self> {
        Self::matched(
            &mut Memory::new(columns)?,
            &expected(model, true)?,
            &options.check()?.reading,
            Extras::Required,
            Vec::new(),
        )
    }

    fn labelled(
        sources: &[Source],
        expected: &Expected,
        given: &Reading,
        extras: Extras,
    ) -> Result<Self> {
        let target = &expected.schema.target;
        let otherwise = |header: &str| match &target.ty {
            // A target without a name may be any column.
            FieldType::Category(_)
                if target.column.is_empty() && given.weight.as_deref() != Some(header) =>
            {
                Mode::Words
            }
            _ if target.column.is_empty() || given.weight.is_some() || given.group.is_some() => {
                super::mode(given, header)
            }
            _ => Mode::Skip,
        };
        let mode = |header: &str| mode(expected, header, otherwise(header));
        let mut sheet =
            read_all(sources, Request { expected: Some(expected), ..Request::of(given, &mode) })?;
        let report = sheet.diagnostics();
        let mut file = File::new(sources, &mut sheet);
        file.check(
            &Matcher::new(expected).columns(&file)?.into_iter().flatten().collect::<Vec<_>>(),
        )?;
        Self::matched(&mut file, expected, given, extras, report)
    }

    fn matched(
        origin: &mut dyn Origin,
        expected: &Expected,
        given: &Reading,
        extras: Extras,
        mut report: Vec<Diagnostic>,
    ) -> Result<Self> {
        let (schema, mut matcher) = (expected.schema, Matcher::new(expected));
        let places = matcher.columns(origin)?;
        let column = places[schema.features.len()].expect("the target is needed");
        let names = field_names(origin);
        let find = |option, name: &Option<String>| match name
            .as_ref()
            .map(|name| Finder::new(origin, &names).find(option, name))
        {
            Some(Err(_)) if extras == Extras::IfPresent => Ok(None),
            found => found.transpose(),
        };
        let (weight, group) =
            (find("weight", &given.weight)?, find("group", &structure::group_column(given))?);
        let weights =
            keep_usable_rows(origin, (column, Some(&schema.target)), weight, &mut report)?;
        let groups = structure::groups(origin, given, group)?;
        let rows = matcher.rows(origin, &places)?;
        let targets = match schema.task() {
            Task::Regression => target::values(origin, column, origin.amounts(column)?)?,
            Task::Classification => known_classes(origin, column, schema)?,
        };
        report.extend(matcher.diagnostics().chain(unknown_classes(&targets, expected)));
        let usual_targets = UsualTargets::of(&targets);
        report.extend(usual_targets.and_then(|usual| usual.warning(&targets, origin, column)));
        Ok(Self {
            schema: schema.clone(),
            rows,
            targets,
            row_weights: weights.clone(),
            weights,
            groups,
            times: None,
            kept_positive: None,
            lines: None,
            usual_targets,
            class_factors: Vec::new(),
            diagnostics: report,
            reading: given.clone(),
            format: given.clone(),
        })
    }
}

fn unknown_classes(targets: &Targets, expected: &Expected) -> Option<Diagnostic> {
    let (Targets::Classes { classes, labels }, known) = (targets, expected.schema.classes.len())
    else {
        return None;
    };
    let (label, count) = (
        quoted(labels.get(known)?),
        classes.iter().filter(|&&class| class as usize >= known).count(),
    );
    let cause = format!(
        "{} a class that the model lacks, such as {label}, and counted as wrong",
        counted(count, "row had", "rows had")
    );
    Some(match expected.is_imported {
        true => Diagnostic::warning(DiagnosticKind::AmbiguousColumns, cause)
            .with_fix("if its classes are these under other names, give them as `classes`".into()),
        false => Diagnostic::note(DiagnosticKind::AmbiguousColumns, cause),
    })
}

/// A class that training never saw is a wrong answer, not a missing one. If no row has a class of
/// the model's, the labels are spelled another way.
fn known_classes(origin: &mut dyn Origin, column: usize, schema: &Schema) -> Result<Targets> {
    let (mut target, mut classes) = (schema.target.clone(), schema.classes.clone());
    if let (FieldType::Category(labels), FieldType::Category(known)) =
        (&mut target.ty, &schema.target.ty)
    {
        labels.extend(origin.labels(column, known));
    }
    let keys = origin.convert(column, &target.ty, Purpose::Training)?.column;
    let targets = target::classes(&keys, origin.rows(), &target, &mut classes)?;
    match &targets {
        Targets::Classes { classes, labels }
            if classes.iter().all(|&class| class as usize >= schema.classes.len()) =>
        {
            let (own, given) = labels.split_at(schema.classes.len());
            let list = |labels: &[String]| {
                labels.iter().take(5).map(|label| quoted(label)).collect::<Vec<_>>().join(", ")
            };
            let (file, own, given) = (origin.name(), list(own), list(given));
            Err(Error::new(format!(
                "no label of {file} is one of the model's: it has {given}, and the model {own}; spell them alike"
            )))
        }
        _ => Ok(targets),
    }
}
