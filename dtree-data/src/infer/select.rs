//! Settles which columns of a training file are learned from, and as what.

use std::collections::HashSet;

use dtree_model::schema::FieldType;
use dtree_model::text::quoted;
use dtree_model::{Diagnostic, DiagnosticKind, Error, Result, limits, message};
use dtree_options::{Reading, TypeChoice};

use super::exclude::{self, Content, TELLING_ROWS};
use super::moments::Certainty;
use super::words::Words;
use super::{File, lints, typing};
use crate::origin::{Origin, Roles, retyping};
use crate::read::{Mode, Request, Source, read_all};

struct Candidate {
    column: usize,
    choice: TypeChoice,
    doubt: Option<Diagnostic>,
}

pub(super) fn types(
    file: &mut File,
    roles: &Roles,
    reading: &Reading,
    report: &mut Vec<Diagnostic>,
) -> Result<Vec<(usize, TypeChoice)>> {
    if reading.header.is_none() && !file.sheet.first_file().format.declares_types() {
        lints::second_header(file.sheet, &file.words)?;
    }
    for (_, rows) in file.sheet.files().filter(|(own, _)| !own.format.declares_types()) {
        lints::totals_row(file.sheet, &file.words, rows)?;
    }
    let mut candidates = Vec::new();
    for &column in roles.features.iter().chain([&roles.target]) {
        let cells = &file.sheet.columns[column];
        match candidate(file, column, roles, reading)? {
            Some(candidate) => candidates.push(candidate),
            None if cells.unnamed => {}
            None => {
                let why =
                    cells.unusable().map_or("is empty".into(), |what| format!("holds {what}"));
                report.push(Diagnostic::note(
                    DiagnosticKind::LeftOutColumns,
                    format!("{} was left out: it {why}", quoted(&cells.name)),
                ));
            }
        }
    }
    let numeric = candidates
        .iter()
        .filter(|each| each.choice.ty.categories().is_none())
        .map(|each| each.column);
    let numeric = Vec::from_iter(numeric.chain(roles.weight).chain(roles.order_by));
    report.extend(lints::decimal_marks(file.sheet, &numeric, &|column| {
        roles.types[column].is_some() || roles.order_by == Some(column)
    })?);
    reread_text(file, reading, &candidates)?;
    for (column, words) in file.words.iter().enumerate() {
        lints::swallowed_rows(file.sheet, column, words)?;
    }
    let (has_others, mut types) = (candidates.len() > 2, Vec::new());
    for Candidate { column, mut choice, doubt } in candidates {
        let is_asked_for = reading.features.is_some() || roles.types[column].is_some();
        if column == roles.target {
            reading
                .target
                .as_ref()
                .map_or_else(|| check_default_target(file, column, &choice.ty), |_| Ok(()))?;
        } else if !is_asked_for
            && let Some(left_out) =
                left_out(file, column, &choice.ty, has_others.then_some(roles.target))
        {
            report.push(left_out);
            continue;
        } else if !is_asked_for {
            report.extend(lints::leak(file.sheet, column, roles.target, !has_others));
        }
        if let FieldType::Category(labels) = &mut choice.ty {
            add_labels(file, column, roles, labels)?;
        }
        report.extend(doubt);
        if reading.schema.is_some() {
            report.extend(typing::rounding(&file.sheet.columns[column], &choice.ty));
        }
        types.push((column, choice));
    }
    Ok(types)
}

/// The column's type, unless it holds nothing.
fn candidate(
    file: &File,
    column: usize,
    roles: &Roles,
    reading: &Reading,
) -> Result<Option<Candidate>> {
    if let Some(choice) = &roles.types[column] {
        return Ok(Some(Candidate { column, choice: choice.clone(), doubt: None }));
    }
    let words = &file.words[column];
    let Some(typing::Inferred { ty, doubt }) = typing::infer(file.sheet, column, words)? else {
        return Ok(None);
    };
    // Numbers with leading zeros pass for codes, unless a numeric type is asked for.
    let is_numeric = ty.categories().is_none()
        || file.sheet.columns[column].notation.padded
            && words.stray_cells() == 0
            && !file.sheet.columns[column].is_text();
    Ok(Some(match reading.types.as_ref().and_then(|types| types.numeric.clone()) {
        Some(choice) if is_numeric && column != roles.target => {
            Candidate { column, choice, doubt: None }
        }
        _ => Candidate { column, choice: TypeChoice { ty, optional: false }, doubt },
    }))
}

/// Numbers were kept without their text, so a text column that has some is read again.
fn reread_text(file: &mut File, given: &Reading, candidates: &[Candidate]) -> Result<()> {
    let is_text = |each: &&Candidate| {
        matches!(each.choice.ty, FieldType::Category(_)) && file.words[each.column].numbers > 0
    };
    let columns: Vec<_> = candidates.iter().filter(is_text).map(|each| each.column).collect();
    let Some(&first) = columns.first() else { return Ok(()) };
    let names: HashSet<_> =
        columns.iter().map(|&column| file.sheet.columns[column].name.clone()).collect();
    let mode = |name: &str| if names.contains(name) { Mode::Words } else { Mode::Skip };
    let is_pipe = |source: &Source| {
        matches!(source, Source::StandardInput)
            || matches!(source, Source::File(path) if !path.is_file() && !path.is_dir())
    };
    let again = (!file.sources.iter().any(is_pipe))
        .then(|| read_all(file.sources, Request::of(given, &mode)))
        .transpose()?;
    let size = (file.deletions.first().map_or(file.sheet.rows(), Vec::len), file.words.len());
    let Some(mut again) = again.filter(|again| (again.rows(), again.columns.len()) == size) else {
        let (file, name) = (&file.sheet.file, quoted(&file.sheet.columns[first].name));
        return Err(Error::new(format!(
            "{file} must be read twice for its column {name}, but is a pipe or has changed; train from a copy"
        )));
    };
    file.deletions.iter().for_each(|keep| again.retain(keep));
    for column in columns {
        std::mem::swap(&mut file.sheet.columns[column], &mut again.columns[column]);
        file.words[column] = Words::of(file.sheet, column);
    }
    Ok(())
}

fn left_out(
    file: &File,
    column: usize,
    ty: &FieldType,
    target: Option<usize>,
) -> Option<Diagnostic> {
    let (content, certainty) =
        exclude::content(file.sheet, column, &file.words[column], ty, target)?;
    let name = &file.sheet.columns[column].name;
    let cause = format!("{} was left out: it holds {}", quoted(name), content.describe());
    let accept = match content {
        Content::Subjects => {
            message!("keep each one's rows together with ", group = name, ", accept that with ")
        }
        _ => "accept that with ".into(),
    };
    let fix =
        message!(accept, ignore = [name], ", or learn from it with ", retyping(name, ty.name()));
    Some(match certainty {
        Certainty::Sure => Diagnostic::note(DiagnosticKind::LeftOutColumns, cause),
        Certainty::Likely => {
            Diagnostic::warning(DiagnosticKind::LeftOutColumns, cause).with_fix(fix)
        }
    })
}

/// The last column is no target by default if it could not even be a feature, or is mostly names.
fn check_default_target(file: &File, column: usize, ty: &FieldType) -> Result<()> {
    let words = &file.words[column];
    let labels = if matches!(ty, FieldType::Category(_)) { words.labels().count() } else { 0 };
    let content = match exclude::content(file.sheet, column, words, ty, None) {
        Some((Content::ManyLabels, _)) if labels > limits::LABELS => return Ok(()),
        Some((content, _)) => content.describe(),
        None if labels > 2 * TELLING_ROWS && 2 * labels > file.sheet.rows() => {
            format!("{labels} different texts in {} rows", file.sheet.rows())
        }
        None => return Ok(()),
    };
    let (file, name) = (&file.sheet.file, quoted(&file.sheet.columns[column].name));
    Err(Error::new(format!(
        "the last column of {file}, {name}, holds {content}; name the column to predict with `target`"
    )))
}

/// Adds a column's labels to those of the `schema`.
fn add_labels(file: &File, column: usize, roles: &Roles, labels: &mut Vec<String>) -> Result<()> {
    let (words, name) = (&file.words[column], quoted(&file.sheet.columns[column].name));
    labels.extend(file.labels(column, labels));
    if labels.is_empty() {
        return Err(Error::new(format!(
            "{name} is empty, so it cannot be a category; leave it out"
        )));
    }
    if labels.len() > limits::LABELS || words.unlisted > 0 {
        return Err(crate::origin::too_many_labels(&name));
    }
    if roles.types[column].is_none() && !file.sheet.columns[column].is_text() {
        lints::misspelled(file.sheet, column, words)?;
        lints::cut_short(file.sheet, column, words)?;
    }
    Ok(())
}
