//! Columns that name a part of a `group`, as a recording is a part of a person's data.
//!
//! Every row of a new group has a value there that training never saw, so a test of such a column
//! can only mislead.

use std::collections::HashMap;

use dtree_model::Column;
use dtree_model::schema::{Field, FieldType, Key, NumberType};

use super::{Groups, Targets};
use crate::extremes::extremes;

/// With fewer groups, a real feature may differ between all of them by chance.
const LEAST_GROUPS: usize = 3;
/// A name stands in at least this many rows, on average, where a measurement may never repeat.
const LEAST_ROWS_A_VALUE: usize = 5;
/// Numbers count something off if they span less than this many times their count.
const DENSE_SPAN: f64 = 1.5;
/// A column whose name ends in one of these words may number things without counting them off.
const NAMING_WORDS: &str = "id no nr num number index idx recording rec session trial take run file segment clip visit episode";

/// Whether the column names the groups, or parts of them.
pub(super) fn is_nested(
    field: &Field,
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
    match &field.ty {
        FieldType::Bool => false,
        FieldType::Category(_) => true,
        FieldType::Number(ty) => {
            are_names(&field.name, *ty, &values, groups) && !is_a_group_per_class(groups, targets)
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

/// Numbers may be facts that differ between people, such as salaries or doses. They are names if they
/// count off several parts of each group, or if their column's `name` confirms it.
fn are_names(name: &str, ty: NumberType, values: &[Key], groups: &Groups) -> bool {
    let numbers: Vec<_> = values.iter().map(|&key| ty.number(key).to_f64()).collect();
    let (least, greatest) = extremes(numbers.iter().copied());
    let count_off_parts = greatest - least < DENSE_SPAN * numbers.len() as f64
        && numbers.len() >= 2 * groups.names.len();
    let last_word = name.rsplit('_').next().unwrap_or_default();
    let is_so_named = NAMING_WORDS.split(' ').any(|word| word == last_word);
    numbers.iter().all(|number| number.fract() == 0.0) && (count_off_parts || is_so_named)
}

/// If so, a number that differs between the groups may do so because their classes differ.
fn is_a_group_per_class(groups: &Groups, targets: &Targets) -> bool {
    let Targets::Classes { classes, .. } = targets else { return false };
    let mut group_of_class = HashMap::new();
    let mut rows = classes.iter().zip(&groups.of_rows);
    rows.all(|(class, group)| *group_of_class.entry(class).or_insert(group) == group)
}
