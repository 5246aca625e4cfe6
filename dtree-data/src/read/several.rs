//! Reads several files as one table, whose columns are matched by name.

use std::collections::{HashMap, HashSet};

use dtree_model::schema::{FieldType, NumberType};
use dtree_model::text::{printable, quoted};
use dtree_model::{Error, Result};

use super::cells::{Cells, Declared};
use super::request::Request;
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
        let mut seen = HashSet::new();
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
    all.first_columns = Some(all.columns.len());
    sheets.try_for_each(|sheet| append(&mut all, sheet?, &request))?;
    if let [first, _, ..] = &names[..] {
        all.file = format!("{first} and {} more", names.len() - 1);
    }
    Ok(all)
}

/// A column that either lacks is empty there, and is refused only if something uses it.
fn append(all: &mut Sheet, mut more: Sheet, request: &Request) -> Result<()> {
    let known: HashSet<_> = all.columns.iter().map(|cells| cells.name.clone()).collect();
    for cells in more.columns.iter().filter(|cells| !known.contains(&cells.name)) {
        let lacking = Some(all.file.clone());
        let added = all.add_column(&cells.name, 1, request.mode)?;
        (added.unnamed, added.absent_from) = (cells.unnamed, lacking);
    }
    let mut columns: HashMap<_, _> =
        more.columns.drain(..).map(|cells| (cells.name.clone(), cells)).collect();
    let first = all.rows();
    for own in &mut all.columns {
        let Some(cells) = columns.remove(&own.name) else {
            (first..first + more.rows()).for_each(|row| own.push(row, b"", 0, 0));
            own.absent_from.get_or_insert_with(|| more.file.clone());
            continue;
        };
        own.declared = common_type(own, &cells).ok_or_else(|| {
            Error::new(format!(
                "{} holds another kind of value in {} than in {}; export them alike",
                quoted(&own.name),
                more.file,
                all.file
            ))
        })?;
        own.append(first, &cells, more.rows());
    }
    all.append_rows(more)
}

/// What two files declare of a column together, unless they disagree.
fn common_type(own: &Cells, more: &Cells) -> Option<Option<Declared>> {
    use Declared::{Exactly, Numbers};
    Some(match (&own.declared, &more.declared) {
        (a, b) if a == b => a.clone(),
        (None, other) if own.is_blank() => other.clone(),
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
