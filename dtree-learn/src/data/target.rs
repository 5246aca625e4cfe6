//! Settles the task, and reads the target for it.

use super::convert::{Purpose, convert};
use super::words::Words;
use super::{Column, Targets};
use crate::options::Settings;
use crate::read::Sheet;
use crate::schema::{Field, FieldType, Key, NumberType};
use crate::text::quoted;
use crate::{Algo, Criterion, Error, Result, Task, limits, sort};

/// The task that the options ask for, and the option that asks.
fn requested(settings: &Settings) -> Result<Option<(Task, &'static str)>> {
    let requests = [
        (settings.task, "task"),
        (
            matches!(settings.algo, Some(Algo::Id3 | Algo::C45)).then_some(Task::Classification),
            "algo",
        ),
        (
            settings.criterion.map(|c| {
                if c == Criterion::SquaredError { Task::Regression } else { Task::Classification }
            }),
            "criterion",
        ),
        (settings.class_weight.as_ref().map(|_| Task::Classification), "class_weight"),
        (settings.confidence.map(|_| Task::Classification), "confidence"),
    ];
    let mut requests = requests.into_iter().filter_map(|(task, option)| Some((task?, option)));
    let Some((task, first)) = requests.next() else { return Ok(None) };
    match requests.find(|(other, _)| *other != task) {
        None => Ok(Some((task, first))),
        Some((other, option)) => {
            let why = format!(
                "this `{option}` is for {}, but `{first}` asks for {}; change one",
                other.word(),
                task.word()
            );
            Err(Error::of(option, why))
        }
    }
}

pub(super) fn task(
    sheet: &Sheet,
    column: usize,
    ty: &FieldType,
    settings: &Settings,
) -> Result<Task> {
    let cells = &sheet.columns[column];
    let name = quoted(&cells.name);
    let mut seen = Vec::new();
    let many = cells.each_number().any(|(_, number)| {
        seen.extend((!seen.contains(&number)).then_some(number));
        seen.len() > 2
    });
    let fractions = || cells.each_number().any(|(_, number)| number.to_f64().fract() != 0.0);
    match (requested(settings)?, ty) {
        (Some((Task::Classification, option)), FieldType::Number(_))
            if option != "task" && many && fractions() =>
        {
            let why = format!(
                "this `{option}` is for classification, but the target {name} has decimals; remove it for regression, or add `task = \"classification\"`"
            );
            Err(Error::of(option, why))
        }
        (Some((task, _)), FieldType::Number(_)) => Ok(task),
        (Some((Task::Regression, option)), _) => Err(Error::of(
            option,
            format!(
                "regression needs a numeric target, and {name} is not one; choose another with `target`"
            ),
        )),
        (None, FieldType::Number(_)) if cells.form.decimal && seen.len() != 2 => {
            Ok(Task::Regression)
        }
        (None, FieldType::Number(_)) if many => {
            let why = format!(
                "the target {name} holds whole numbers, which could be classes or amounts; add `task = \"classification\"` or `task = \"regression\"`"
            );
            Err(Error::new(why))
        }
        _ => Ok(Task::Classification),
    }
}

/// The amounts as they are written, whatever type the prediction has.
pub(super) fn values(sheet: &mut Sheet, column: usize, words: &Words) -> Result<Targets> {
    let keys =
        convert(sheet, column, words, &FieldType::Number(NumberType::F64), Purpose::Training)?;
    let values: Vec<_> = (0..sheet.rows())
        .map(|row| keys.get(row).map_or(0.0, dtree_runtime::key::to_f64))
        .collect();
    match values.iter().position(|value| value.abs() > limits::MAGNITUDE) {
        Some(row) => Err(sheet.error(
            column,
            row,
            format!("the target is beyond the limit of ±{:e}; rescale it", limits::MAGNITUDE),
        )),
        None => Ok(Targets::Values(values)),
    }
}

/// Each row's index among the `known` classes, which gain any that they lack, in ascending order.
pub(super) fn classes(
    keys: &Column,
    rows: usize,
    target: &Field,
    known: &mut Vec<Key>,
) -> Result<Targets> {
    let (present, codes) = keys.number_values(rows, limits::LABELS).ok_or_else(|| {
        let (name, most) = (quoted(&target.column), limits::LABELS);
        let fix = "choose another with `target`, or for amounts use `task = \"regression\"`";
        Error::new(format!("the target {name} has more than the limit of {most} classes; {fix}"))
    })?;
    known.extend(sort::distinct(
        present.iter().copied().filter(|key| !known.contains(key)).collect(),
    ));
    let class = |key: &Key| known.iter().position(|known| known == key).unwrap_or(0) as u32;
    let by_code: Vec<_> = [0].into_iter().chain(present.iter().map(class)).collect();
    let labels = known.iter().map(|&key| target.ty.datum(key).to_string()).collect();
    Ok(Targets::Classes {
        classes: codes.into_iter().map(|code| by_code[usize::from(code)]).collect(),
        labels,
    })
}

/// Marks the rows that have a target.
pub(super) fn labelled(sheet: &Sheet, column: usize, words: &Words) -> Vec<bool> {
    let holds_values = words.strays().all(|word| word.is_true_or_false())
        && (words.numbers > 0 || words.strays().next().is_some());
    let is_missing: Vec<_> = words
        .list
        .iter()
        .map(|word| if holds_values { word.missing_value } else { word.missing_label })
        .collect();
    if !is_missing.contains(&true) {
        return vec![true; sheet.rows()];
    }
    (0..sheet.rows())
        .map(|row| is_missing.get(sheet.columns[column].code(row) as usize) != Some(&true))
        .collect()
}
