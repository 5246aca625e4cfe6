//! Settles the task, and reads the target for it.

use dtree_model::schema::{Field, FieldType, Key, Number, NumberType, Schema, Task, distinct_keys};
use dtree_model::text::quoted;
use dtree_model::{Column, Error, Result, limits, message};
use dtree_options::Settings;

use super::Targets;
use crate::extremes::extremes;
use crate::origin::{Origin, Purpose, Roles};

/// As many whole values as a column of labels written `0.0`, `1.0`, `2.0` may have.
const FEW_CLASSES: usize = 20;

/// Reads the target, and gives the schema its classes or the type of a mean.
pub(super) fn settle(
    origin: &mut dyn Origin,
    roles: &Roles,
    settings: &Settings,
    schema: &mut Schema,
) -> Result<Targets> {
    let (column, target) = (roles.target, &mut schema.target);
    let amounts = match (settings.task()?, &target.ty) {
        (Some((Task::Classification, "task")), _) => None,
        (request, FieldType::Number(ty)) => {
            let amounts = origin.amounts(column)?;
            let are_amounts = origin.declares_amounts(column);
            (task(request, &amounts, ty.is_float(), are_amounts, &quoted(&target.column))?
                == Task::Regression)
                .then_some(amounts)
        }
        (Some((Task::Regression, option)), _) => {
            let why = format!(
                "regression needs a numeric target, and {} is not one; choose another with `target`",
                quoted(&target.column)
            );
            return Err(Error::of(option, why));
        }
        _ => None,
    };
    let Some(amounts) = amounts else {
        let keys = origin.convert(column, &target.ty, Purpose::Training)?.column;
        return classes(&keys, origin.rows(), target, &mut schema.classes);
    };
    let holds = |ty: NumberType| {
        ty.is_float() && amounts.iter().all(|&amount| ty.key(Number::F64(amount)).is_some())
    };
    match target.ty {
        FieldType::Number(ty) if holds(ty) => {}
        _ if roles.types[column].is_none() => target.ty = FieldType::Number(NumberType::F64),
        _ => {
            let why = format!(
                "a regression predicts means, so {} needs a float type that holds its values",
                quoted(&target.column)
            );
            return Err(Error::of("types", why));
        }
    }
    values(origin, column, amounts)
}

/// The task of a numeric target.
fn task(
    request: Option<(Task, &str)>,
    amounts: &[f64],
    has_points: bool,
    are_amounts: bool,
    name: &str,
) -> Result<Task> {
    let mut seen = Vec::new();
    for amount in amounts {
        seen.extend((!seen.contains(amount)).then_some(*amount));
        if seen.len() > FEW_CLASSES {
            break;
        }
    }
    let has_fractions = amounts.iter().any(|amount| amount.fract() != 0.0);
    let (least, greatest) = extremes(seen.iter().copied());
    let span = greatest - least;
    let could_be_classes = seen.len() <= FEW_CLASSES
        && (span < 2.0 * seen.len() as f64 || amounts.len() >= 2 * seen.len());
    match request {
        Some((Task::Classification, option))
            if seen.len() > 2 && (has_fractions || are_amounts) =>
        {
            let holds = if has_fractions { "has decimals" } else { "is declared numeric" };
            let why = message!(
                "this `{option}` is for classification, but the target {name} {holds}; remove it for regression, or add ",
                task = Task::Classification
            );
            Err(Error::of(option, why))
        }
        Some((task, _)) => Ok(task),
        None if seen.len() == 2 || seen.len() == 1 && !has_points => Ok(Task::Classification),
        None if has_fractions
            || are_amounts
            || has_points && (seen.len() == 1 || !could_be_classes) =>
        {
            Ok(Task::Regression)
        }
        None => Err(Error::new(message!(
            "the target {name} holds whole numbers, which could be classes or amounts; add ",
            task = Task::Classification,
            " or ",
            task = Task::Regression
        ))),
    }
}

/// The amounts as they were given, whatever type the prediction has.
pub(super) fn values(origin: &dyn Origin, column: usize, amounts: Vec<f64>) -> Result<Targets> {
    // Their squares would vanish, and any answer would seem perfect.
    let are_tiny = amounts.iter().all(|amount| amount.abs() < limits::LEAST_MAGNITUDE);
    if let Some(row) = amounts.iter().position(|&amount| are_tiny && amount != 0.0) {
        let why = format!(
            "every target is nearer to 0 than the limit of {:.0e}; rescale them",
            limits::LEAST_MAGNITUDE
        );
        return Err(Error::limit(why).at(origin.position(column, row)));
    }
    let Some(row) = amounts.iter().position(|amount| amount.abs() > limits::MAGNITUDE) else {
        return Ok(Targets::Values(amounts));
    };
    let why = format!("the target is beyond the limit of ±{:e}; rescale it", limits::MAGNITUDE);
    Err(Error::limit(why).at(origin.position(column, row)))
}

/// Each row's index among the `known` classes, which gain any that they lack, in ascending order.
pub(super) fn classes(
    keys: &Column,
    rows: usize,
    target: &Field,
    known: &mut Vec<Key>,
) -> Result<Targets> {
    let (present, codes) = keys.dictionary(rows, limits::LABELS).ok_or_else(|| {
        let (name, most) = (quoted(&target.column), limits::LABELS);
        let fix =
            message!("choose another with `target`, or for amounts use ", task = Task::Regression);
        Error::limit(message!("the target {name} has more than the limit of {most} classes; ", fix))
    })?;
    known.extend(distinct_keys(present.iter().copied().filter(|key| !known.contains(key))));
    let class = |key: &Key| known.iter().position(|known| known == key).unwrap_or(0) as u32;
    let by_code: Vec<_> = [0].into_iter().chain(present.iter().map(class)).collect();
    let labels = known.iter().map(|&key| target.ty.datum(key).to_string()).collect();
    Ok(Targets::Classes {
        classes: codes.into_iter().map(|code| by_code[usize::from(code)]).collect(),
        labels,
    })
}
