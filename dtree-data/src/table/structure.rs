//! Which rows belong together, and which came first: what every split of the rows must respect.

use dtree_model::Result;
use dtree_model::text::quoted;

use dtree_options::Reading;

use super::times;
use crate::origin::Origin;

/// The value of `group` that keeps each weighted row whole.
const EACH_ROW: &str = "@row";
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

/// The column's different texts, sorted, and each row's index among them.
fn texts(origin: &dyn Origin, column: usize, option: &str) -> Result<(Vec<String>, Vec<u32>)> {
    origin.check_usable(column).map_err(|error| error.blame(option))?;
    let cells = origin.texts(column);
    if let Some(row) = cells.iter().position(String::is_empty) {
        return Err(origin
            .error(column, row, format!("`{option}` needs a value in every row").into())
            .blame(option));
    }
    Ok(numbered(&Vec::from_iter(cells.iter().map(String::as_str))))
}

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
    let by_file =
        (reading.group.as_deref() == Some(EACH_FILE)).then(|| Ok(numbered(&origin.files())));
    let found = column.map(|column| texts(origin, column, "group")).or(by_file).transpose()?;
    Ok(found.map(|(names, of_rows)| Groups { names, of_rows }))
}

/// By row: a number that rises with its time.
pub(super) fn times(origin: &dyn Origin, column: usize) -> Result<Vec<f64>> {
    let (texts, of_rows) = texts(origin, column, "order_by")?;
    let times = times::parse(&texts).map_err(|(index, why)| {
        let row = of_rows.iter().position(|&own| own as usize == index).unwrap_or(0);
        origin.error(
            column,
            row,
            format!(
                "{} {why}; write times as numbers, or as in 2024-01-31 14:30",
                quoted(&texts[index])
            )
            .into(),
        )
    });
    let times = times.map_err(|error| error.blame("order_by"))?;
    Ok(of_rows.into_iter().map(|index| times[index as usize]).collect())
}
