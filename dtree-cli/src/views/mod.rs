//! A model or a result, as text or as a picture.

pub(crate) mod dot;
mod palette;
pub(crate) mod reports;
pub(crate) mod rules;
pub(crate) mod svg;
pub(crate) mod trace;

use unicode_width::UnicodeWidthStr;

/// Rows as aligned columns. `alignments` has an `l` or `r` for each, and its last one repeats.
pub(crate) fn columns(alignments: &str, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max()
    };
    let widths: Vec<_> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cell = |(column, cell): (usize, &String)| {
            let padding = " ".repeat(widths[column] - cell.width());
            if alignments.as_bytes()[column.min(alignments.len() - 1)] == b'r' {
                padding + cell
            } else {
                cell.clone() + &padding
            }
        };
        row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
