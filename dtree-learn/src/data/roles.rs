//! Finds the columns that the options name.

use super::words::Words;
use crate::options::{Settings, TypeChoice};
use crate::read::Sheet;
use crate::schema::names::{self, Case};
use crate::text::{normalized, quoted, suggestion};
use crate::{Error, Result};

pub(super) struct Roles {
    pub target: usize,
    pub weight: Option<usize>,
    /// The columns that may be features, in the file's order.
    pub features: Vec<usize>,
    /// By column: its field name.
    pub names: Vec<String>,
    /// By column: the type that `types` gives it by name.
    pub types: Vec<Option<TypeChoice>>,
}

pub(super) fn assign(sheet: &Sheet, words: &[Words], settings: &Settings) -> Result<Roles> {
    let headers: Vec<_> = sheet.columns.iter().map(|cells| cells.name.as_str()).collect();
    let mut names = names::distinct(headers.iter().copied(), Case::Snake, &[]);
    let find = |names: &[String], option: &str, name: &str| {
        let name = normalized(name);
        let column = headers
            .iter()
            .position(|header| *header == name)
            .or_else(|| names.iter().position(|field| *field == name));
        column.ok_or_else(|| {
            Error::of(
                option,
                format!(
                    "no column {} in {}; {}",
                    quoted(&name),
                    sheet.file,
                    suggestion(&name, headers.iter().copied())
                ),
            )
        })
    };
    let renamed = settings
        .rename
        .iter()
        .flatten()
        .map(|(column, name)| Ok((find(&names, "rename", column)?, name)));
    for (column, name) in renamed.collect::<Result<Vec<_>>>()? {
        if !names::is_identifier(name) || name.contains(char::is_uppercase) {
            let why = format!(
                "{} is not a snake_case Rust name; try `{}`",
                quoted(name),
                names::name(name, Case::Snake)
            );
            return Err(Error::of("rename", why));
        }
        names[column].clone_from(name);
    }
    if let Some((_, name)) = settings
        .rename
        .iter()
        .flatten()
        .find(|(_, name)| names.iter().filter(|other| *other == name).count() > 1)
    {
        return Err(Error::of("rename", format!("two fields would be named {}", quoted(name))));
    }
    let find = |option: &str, name: &str| find(&names, option, name);
    let weight = settings.weight.as_ref().map(|name| find("weight", name)).transpose()?;
    let target = match &settings.target {
        Some(name) => find("target", name)?,
        None => last_column(sheet, words, weight)?,
    };
    if weight == Some(target) {
        return Err(Error::of(
            "weight",
            format!("{} cannot be both the weight and the target", quoted(headers[target])),
        ));
    }
    let mut used = vec![settings.features.is_none(); headers.len()];
    for (option, list) in [("features", &settings.features), ("ignore", &settings.ignore)] {
        for name in list.iter().flatten() {
            let column = find(option, name)?;
            if column == target || weight == Some(column) {
                let role = if column == target {
                    "the target; choose another with `target`"
                } else {
                    "the weight"
                };
                return Err(Error::of(
                    option,
                    format!("`{option}` names {}, which is {role}", quoted(name)),
                ));
            }
            used[column] = option == "features";
        }
    }
    let features = (0..headers.len())
        .filter(|&column| used[column] && column != target && weight != Some(column))
        .collect();
    let mut types = vec![None; headers.len()];
    for (name, ty) in settings.types.iter().flat_map(|types| &types.columns) {
        types[find("types", name)?] = Some(ty.clone());
    }
    Ok(Roles { target, weight, features, names, types })
}

/// The default target: the last column that holds anything and is not the weight.
fn last_column(sheet: &Sheet, words: &[Words], weight: Option<usize>) -> Result<usize> {
    let file = &sheet.file;
    if !sheet.has_last_column {
        return Err(Error::new(format!(
            "the records of {file} do not all end with the same key; name the one to predict with `target`"
        )));
    }
    let is_filled = |column: usize| {
        words[column].numbers > 0 || words[column].list.iter().any(|word| !word.text.is_empty())
    };
    let last = (0..words.len()).rfind(|&column| is_filled(column) && weight != Some(column));
    last.ok_or_else(|| Error::new(format!("{file} has no column to predict")))
}
