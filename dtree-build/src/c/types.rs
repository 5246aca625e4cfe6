//! The struct of features, the enums, and the classes' labels.

use std::collections::BTreeSet;

use dtree_model::text::quoted;
use dtree_model::{Error, Result};

use super::literals::escaped;
use super::names::{Enum, Names};
use super::template::{fill, indented};

/// C99 promises no longer string.
const MOST_LABEL_BYTES: usize = 4_095;

pub(super) fn all(names: &Names) -> String {
    let features = 0..names.fields.len();
    let enums = names.enums.iter().enumerate().filter_map(|(column, named)| {
        Some(enumeration(names.schema.field(column).title(), named.as_ref()?))
    });
    let wrapped: BTreeSet<_> = features
        .clone()
        .filter(|&feature| names.is_wrapped(feature))
        .map(|feature| (names.type_of(feature), names.inner_type(feature)))
        .collect();
    let wrappers = wrapped.iter().map(|(name, inner)| fill!("optional", name, inner));
    let field = |feature: usize| {
        let own = &names.schema.features[feature];
        let gap = if own.optional && own.is_float() { ", or NaN if missing" } else { "" };
        format!(
            "{} {}; /* \"{}\"{gap} */",
            names.type_of(feature),
            names.fields[feature],
            escaped(&own.column)
        )
    };
    enums.chain(wrappers).collect::<String>()
        + &fill!("features", fields = indented(1, features.map(field)))
}

fn enumeration(column: &str, Enum { name, constants, missing }: &Enum) -> String {
    // Missing comes before the labels, so that it keeps its number when they gain one.
    let missing = missing.iter().map(|constant| format!("{constant} = -1,"));
    let line = |(number, (constant, label)): (usize, &(String, String))| {
        format!(
            "{constant} = {number}{} /* \"{}\" */",
            if number + 1 < constants.len() { "," } else { "" },
            escaped(label)
        )
    };
    let lines = missing.chain(constants.iter().enumerate().map(line));
    fill!("enum", name, column = escaped(column), constants = indented(1, lines))
}

pub(super) fn label(classes: &Enum) -> Result<String> {
    if let Some((_, label)) = classes
        .constants
        .iter()
        .find(|(_, label)| label.len() > MOST_LABEL_BYTES || label.contains('\0'))
    {
        return Err(Error::limit(format!(
            "a C string cannot hold the label {}, which has a NUL or over {MOST_LABEL_BYTES} bytes",
            quoted(label)
        )));
    }
    let cases = classes
        .constants
        .iter()
        .map(|(constant, label)| format!("case {constant}: return \"{}\";", escaped(label)));
    Ok(fill!("label", cases = indented(1, cases)))
}
