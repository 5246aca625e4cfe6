//! Columns that name a part of a `group`, as a recording is a part of a person's data.
//!
//! Every row of a new group has a value there that training never saw, so a test of such a column
//! can only mislead.

use std::collections::HashMap;

use dtree_model::Column;
use dtree_model::schema::{FieldType, Key, NumberType};

use super::{Groups, Targets};

/// With fewer groups, a real feature may differ between all of them by chance.
const LEAST_GROUPS: usize = 3;
/// A name stands in at least this many rows, on average, where a measurement may never repeat.
const LEAST_ROWS_A_VALUE: usize = 5;
/// Numbers count off the groups if they span less than this many times their count.
const DENSE_SPAN: f64 = 1.5;

/// Whether the column names the groups, or parts of them.
pub(super) fn is_nested(
    ty: &FieldType,
    column: &Column,
    groups: &Groups,
    targets: &Targets,
) -> bool {
    if groups.names.len() < LEAST_GROUPS {
        return false;
    }
    let Some(values) = values_within_groups(column, groups) else { return false };
    if values.len() < groups.names.len() || values.len() * LEAST_ROWS_A_VALUE > groups.of_rows.len()
    {
        return false;
    }
    match ty {
        FieldType::Bool => false,
        FieldType::Category(_) => true,
        FieldType::Number(ty) => {
            are_names(*ty, &values, groups) && !is_a_group_per_class(groups, targets)
        }
    }
}

/// The column's different values, unless one of them occurs in two groups.
fn values_within_groups(column: &Column, groups: &Groups) -> Option<Vec<Key>> {
    let mut group_of_value = HashMap::new();
    for (row, &group) in groups.of_rows.iter().enumerate() {
        if let Some(key) = column.get(row)
            && *group_of_value.entry(key).or_insert(group) != group
        {
            return None;
        }
    }
    Some(group_of_value.into_keys().collect())
}

/// One number for each group may be a fact about it, such as a person's height, unless the numbers
/// count off the groups.
fn are_names(ty: NumberType, values: &[Key], groups: &Groups) -> bool {
    let numbers: Vec<_> = values.iter().map(|&key| ty.number(key).to_f64()).collect();
    let least = numbers.iter().copied().fold(f64::MAX, f64::min);
    let greatest = numbers.iter().copied().fold(f64::MIN, f64::max);
    let count_off = greatest - least < DENSE_SPAN * numbers.len() as f64;
    numbers.iter().all(|number| number.fract() == 0.0)
        && (numbers.len() > groups.names.len() || count_off)
}

/// If so, a number that differs between the groups may do so because their classes differ.
fn is_a_group_per_class(groups: &Groups, targets: &Targets) -> bool {
    let Targets::Classes { classes, .. } = targets else { return false };
    let mut group_of_class = HashMap::new();
    let mut rows = classes.iter().zip(&groups.of_rows);
    rows.all(|(class, group)| *group_of_class.entry(class).or_insert(group) == group)
}
