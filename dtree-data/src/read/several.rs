//! Reads several files as one table, whose columns are matched by name.

use std::collections::HashMap;

use dtree_model::schema::{FieldType, NumberType};
use dtree_model::text::{printable, quoted};
use dtree_model::{Error, Result, message};

use super::cells::{Cells, Declared};
use super::request::{Request, is_called};
use super::sheet::Sheet;
use super::source::Source;

/// Each file's name, with as many of its folders as it takes to tell them apart.
fn names(sources: &[Source]) -> Result<Vec<String>> {
    let name = |source: &Source, parts: usize| match source {
        Source::File(path) => {
            let whole = path.canonicalize().unwrap_or_else(|_| path.into());
            let own = if parts > 1 { &whole } else { *path };
            let tail: Vec<_> = own
                .iter()
                .rev()
                .take(parts)
                .map(|part| printable(&part.to_string_lossy()).into_owned())
                .collect();
            Vec::from_iter(tail.into_iter().rev()).join("/")
        }
        other => other.name(),
    };
    let repeated = |names: &[String]| {
        let mut seen = std::collections::HashSet::new();
        names.iter().position(|name| !seen.insert(name))
    };
    let all = |parts| Vec::from_iter(sources.iter().map(|source| name(source, parts)));
    if let Some(index) = repeated(&all(usize::MAX)) {
        return Err(Error::new(format!("{} is given twice; keep one", sources[index].name())));
    }
    Ok((1..).map(all).find(|names| repeated(names).is_none()).expect("whole paths differ"))
}

pub(crate) fn read_all(sources: &[Source], request: Request) -> Result<Sheet> {
    let names = names(sources)?;
    let mut sheets = sources
        .iter()
        .zip(&names)
        .map(|(&source, name)| super::read_as(source, name, Request { batches: None, ..request }));
    let mut all = sheets.next().expect("there is a file")?;
    for sheet in sheets {
        let mut sheet = sheet?;
        for (lacking, other) in [(&sheet, &all), (&all, &sheet)] {
            check_columns(lacking, other, &request)?;
        }
        let mut columns: HashMap<_, _> =
            sheet.columns.drain(..).map(|cells| (cells.name.clone(), cells)).collect();
        let first = all.rows();
        all.columns.iter_mut().try_for_each(|own| {
            let Some(more) = columns.remove(&own.name) else {
                (first..first + sheet.rows()).for_each(|row| own.push(row, b"", 0, 0));
                return Ok(());
            };
            own.declared = common_type(own, &more).ok_or_else(|| {
                Error::new(format!(
                    "{} holds another kind of value in {} than in {}; export them alike",
                    quoted(&own.name),
                    sheet.file,
                    all.file
                ))
            })?;
            own.append(first, &more, sheet.rows());
            Ok::<_, Error>(())
        })?;
        all.append_rows(sheet)?;
    }
    if let [first, _, ..] = &names[..] {
        all.file = format!("{first} and {} more", names.len() - 1);
    }
    Ok(all)
}

/// Refuses a column that one file has and another lacks, unless nothing will use it.
fn check_columns(lacking: &Sheet, other: &Sheet, request: &Request) -> Result<()> {
    let (given, own) = (
        request.given,
        lacking
            .columns
            .iter()
            .map(|cells| cells.name.as_str())
            .collect::<std::collections::HashSet<_>>(),
    );
    let is_unused = |cells: &Cells| {
        let is_in = |names: &Option<Vec<String>>| {
            names.iter().flatten().any(|name| is_called(&cells.name, name))
        };
        let has_role = [&given.target, &given.weight, &given.group, &given.order_by]
            .into_iter()
            .flatten()
            .any(|name| is_called(&cells.name, name));
        let is_unlisted =
            given.features.is_some() && given.target.is_some() && !is_in(&given.features);
        !cells.is_wanted()
            || !has_role && (is_in(&given.ignore) || is_unlisted)
            || cells.declared == Some(Declared::Unusable("row names"))
    };
    match other.columns.iter().find(|cells| !own.contains(cells.name.as_str()) && !is_unused(cells))
    {
        Some(cells) => Err(Error::new(message!(
            format!(
                "{} has no column {}, which {} has; add it, or leave it out with ",
                lacking.file,
                quoted(&cells.name),
                other.file
            ),
            ignore = [&cells.name]
        ))),
        None => Ok(()),
    }
}

/// What two files declare of a column together, unless they disagree.
fn common_type(own: &Cells, more: &Cells) -> Option<Option<Declared>> {
    use Declared::{Exactly, Numbers};
    Some(match (&own.declared, &more.declared) {
        (a, b) if a == b => a.clone(),
        (other, _) if more.is_blank() => other.clone(),
        (_, other) if own.is_blank() => other.clone(),
        // pandas writes whole numbers as floats in a file where they have gaps.
        (Some(Exactly(FieldType::Number(a))), Some(Exactly(FieldType::Number(b))))
            if a.is_float() || b.is_float() =>
        {
            Some(Exactly(FieldType::Number(NumberType::F64)))
        }
        (a, b)
            if [a, b]
                .into_iter()
                .flatten()
                .all(|each| matches!(each, Numbers | Exactly(FieldType::Number(_)))) =>
        {
            None
        }
        (Some(only), None) | (None, Some(only)) => Some(only.clone()),
        _ => return None,
    })
}
