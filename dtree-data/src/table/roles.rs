//! Finds the columns that the options name.

use dtree_model::schema::ColumnIndex;
use dtree_model::schema::names::{self, Case};
use dtree_model::text::{normalized, quoted, suggestion};
use dtree_model::{Error, Result};
use dtree_options::Reading;

use super::structure::group_column;
use crate::origin::{Origin, Roles};

/// Finds an origin's columns by their headers, or by these field names.
pub(super) struct Finder<'a> {
    origin: &'a dyn Origin,
    index: ColumnIndex<'a>,
}

impl<'a> Finder<'a> {
    pub(super) fn new(origin: &'a dyn Origin, names: &'a [String]) -> Self {
        Self {
            origin,
            index: ColumnIndex::new(
                origin.headers().into_iter().zip(names.iter().map(String::as_str)),
            ),
        }
    }

    pub(super) fn find(&self, option: &str, name: &str) -> Result<usize> {
        let name = normalized(name);
        self.index.find(&name).ok_or_else(|| {
            let hint = suggestion(&name, self.origin.headers());
            Error::of(
                option,
                format!("no column {} in {}; {hint}", quoted(&name), self.origin.name()),
            )
        })
    }
}

pub(super) fn field_names(origin: &dyn Origin) -> Vec<String> {
    names::distinct(origin.headers(), Case::Snake, &[])
}

fn renamed(origin: &dyn Origin, renames: &[(String, String)]) -> Result<Vec<String>> {
    let usual = field_names(origin);
    let (finder, mut names) = (Finder::new(origin, &usual), usual.clone());
    for (column, name) in renames {
        if !names::is_identifier(name) || name.contains(char::is_uppercase) {
            let why = format!(
                "{} is not a snake_case Rust name; try `{}`",
                quoted(name),
                names::name(name, Case::Snake)
            );
            return Err(Error::of("rename", why));
        }
        names[finder.find("rename", column)?].clone_from(name);
    }
    let mut seen = std::collections::HashSet::new();
    match names.iter().find(|name| !seen.insert(*name)) {
        Some(name) => {
            Err(Error::of("rename", format!("two fields would be named {}", quoted(name))))
        }
        None => Ok(names),
    }
}

pub(super) fn assign(origin: &dyn Origin, reading: &Reading) -> Result<Roles> {
    let names = renamed(origin, reading.rename.as_deref().unwrap_or_default())?;
    let (finder, headers) = (Finder::new(origin, &names), origin.headers());
    let find = |option, name: &Option<String>| {
        name.as_ref().map(|name| finder.find(option, name)).transpose()
    };
    let weight = find("weight", &reading.weight)?;
    let group = find("group", &group_column(reading))?;
    let order_by = find("order_by", &reading.order_by)?;
    let mut taken: Vec<_> = [weight, group, order_by].into_iter().flatten().collect();
    let target =
        find("target", &reading.target)?.map_or_else(|| origin.default_target(&taken), Ok)?;
    let role = |column| {
        [("weight", weight), ("group", group), ("order_by", order_by)]
            .into_iter()
            .find(|role| role.1 == Some(column))
    };
    if let Some((option, _)) = role(target) {
        return Err(Error::of(
            option,
            format!(
                "{} cannot be both the `{option}` column and the target",
                quoted(headers[target])
            ),
        ));
    }
    taken.push(target);
    let mut used = vec![reading.features.is_none(); headers.len()];
    for (option, list) in [("features", &reading.features), ("ignore", &reading.ignore)] {
        for name in list.iter().flatten() {
            let column = finder.find(option, name)?;
            if column == target
                || weight == Some(column)
                || option == "features" && taken.contains(&column)
            {
                let role = role(column)
                    .map_or("the target; choose another with `target`".into(), |role| {
                        format!("the `{}` column", role.0)
                    });
                return Err(Error::of(
                    option,
                    format!("`{option}` names {}, which is {role}", quoted(name)),
                ));
            }
            used[column] = option == "features";
        }
    }
    taken.iter().for_each(|&column| used[column] = column == target);
    let mut types = vec![None; headers.len()];
    for (name, ty) in reading.types.iter().flat_map(|types| &types.columns) {
        let column = finder.find("types", name)?;
        if !used[column] {
            return Err(Error::of(
                "types",
                format!("`types` names {}, which is not a feature; remove it", quoted(name)),
            ));
        }
        types[column] = Some(ty.clone());
    }
    let features = (0..headers.len()).filter(|&column| used[column] && column != target).collect();
    Ok(Roles { target, weight, group, order_by, features, names, types })
}
