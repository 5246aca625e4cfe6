//! Which rows belong together, and which came first: what every split of the rows must respect.

use dtree_model::text::quoted;
use dtree_model::{Error, Result};
use dtree_options::Reading;

use crate::dates::{self, Unordered};
use crate::origin::Origin;

/// The value of `group` that keeps each weighted row whole.
pub(super) const EACH_ROW: &str = "@row";
/// The one that keeps each file's rows together.
const EACH_FILE: &str = "@file";

/// The name of the `group` column, if there is one.
pub(super) fn group_column(reading: &Reading) -> Option<String> {
    reading.group.clone().filter(|name| name != EACH_ROW && name != EACH_FILE)
}

/// The groups of a table's rows.
#[derive(Clone, Debug)]
pub struct Groups {
    /// Sorted.
    pub names: Vec<String>,
    /// By row: an index into those.
    pub of_rows: Vec<u32>,
}

impl Groups {
    /// Refuses groups of which none could be held out.
    pub(super) fn check_several(&self) -> Result<()> {
        let [only] = self.names.as_slice() else { return Ok(()) };
        let why = format!(
            "every row is in the group {}, so none can be held out; correct `group`, or remove it",
            quoted(only)
        );
        Err(Error::of("group", why))
    }
}

/// Each row's text in the column of this option.
fn cells(origin: &dyn Origin, column: usize, option: &str) -> Result<Vec<String>> {
    origin.check_usable(column).map_err(|error| error.blame(option))?;
    let cells = origin.texts(column);
    match cells.iter().position(String::is_empty) {
        Some(row) => {
            let why = format!("`{option}` needs a value in every row");
            Err(origin.error(column, row, why.into()).blame(option))
        }
        None => Ok(cells),
    }
}

/// The different texts, sorted, and each cell's index among them.
fn numbered(cells: &[&str]) -> (Vec<String>, Vec<u32>) {
    let mut names = cells.to_vec();
    names.sort_unstable();
    names.dedup();
    let of_rows =
        cells.iter().map(|cell| names.partition_point(|name| name < cell) as u32).collect();
    (names.into_iter().map(String::from).collect(), of_rows)
}

/// The groups by this column, or by file.
pub(super) fn groups(
    origin: &dyn Origin,
    reading: &Reading,
    column: Option<usize>,
) -> Result<Option<Groups>> {
    match column {
        Some(column) => {
            let cells = cells(origin, column, "group")?;
            let (names, of_rows) =
                numbered(&Vec::from_iter(cells.iter().map(|cell| plainly_spelled(cell))));
            Ok(Some(with_cases_joined(Groups { names, of_rows })))
        }
        None if reading.group.as_deref() == Some(EACH_FILE) => {
            let (names, of_rows) = numbered(&origin.files());
            Ok(Some(Groups { names, of_rows }))
        }
        None => Ok(None),
    }
}

/// A whole number without the zeros that pandas puts after it and a spreadsheet drops before it.
/// Taking two groups for one costs little, where taking one for two flatters every score.
fn plainly_spelled(name: &str) -> &str {
    let (whole, fraction) = name.split_once(['.', ',']).unwrap_or((name, "0"));
    let digits = whole.strip_prefix('-').unwrap_or(whole);
    let is_whole = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    if !is_whole || !matches!(fraction, "0" | "00") {
        return name;
    }
    let trimmed = whole.trim_start_matches('0');
    if trimmed.is_empty() { "0" } else { trimmed }
}

/// Makes one group of `Anna` and `anna`, under the name that sorts first.
fn with_cases_joined(groups: Groups) -> Groups {
    let mut index_by_lowercase = std::collections::HashMap::new();
    let mut names = Vec::new();
    let mut joined = Vec::new();
    for name in groups.names {
        let index = *index_by_lowercase.entry(name.to_lowercase()).or_insert(names.len());
        if index == names.len() {
            names.push(name);
        }
        joined.push(index as u32);
    }
    Groups { names, of_rows: groups.of_rows.iter().map(|&old| joined[old as usize]).collect() }
}

/// By row: a number that rises with its time.
pub(super) fn times(origin: &dyn Origin, column: usize) -> Result<Vec<f64>> {
    let cells = cells(origin, column, "order_by")?;
    let (texts, of_rows) = numbered(&Vec::from_iter(cells.iter().map(String::as_str)));
    let times = dates::times(&texts, &of_rows).map_err(|Unordered { text, why }| {
        let row = of_rows.iter().position(|&own| own as usize == text).unwrap_or(0);
        let text = quoted(&texts[text]);
        let why = format!("{text} {why}; write times as numbers, or as in 2024-01-31 14:30");
        origin.error(column, row, why.into()).blame("order_by")
    })?;
    Ok(of_rows.into_iter().map(|index| times[index as usize]).collect())
}
