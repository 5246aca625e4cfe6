//! Finds the header among a file's first lines, below any title or comments.

use std::collections::HashSet;

use super::delimiter::Line;
use super::{error_at, looks_numeric};
use crate::Result;
use crate::options::Header;

pub(super) struct Heading {
    /// A name for each column, empty where the file gives none.
    pub names: Vec<String>,
    /// The last line above the data.
    pub last_line: usize,
    /// The line at which the table starts, if a title stands above it.
    pub title: Option<usize>,
    /// The header lacks a cell for the first column, as R writes row names.
    pub row_names: bool,
    /// Whether the first rows hold any numbers.
    pub has_numbers: bool,
}

pub(super) fn find(file: &str, lines: &[Line], given: Option<&Header>) -> Result<Option<Heading>> {
    let table: Vec<_> = lines.iter().filter(|line| !line.is_comment).collect();
    if table.is_empty() {
        return Ok(None);
    }
    let start = table_start(&table, matches!(given, Some(Header::Absent(_))));
    let (first, body) = (table[start], &table[start + 1..]);
    let title = (start > 0).then_some(first.number);
    let has_numbers = body.iter().any(|line| has_numbers(line));
    let headless = |names| {
        Ok(Some(Heading {
            names,
            last_line: first.number - 1,
            title,
            row_names: false,
            has_numbers,
        }))
    };
    match given {
        Some(Header::Absent(names)) if names.len() > first.cells.len() => {
            let why = format!(
                "`header` has {} names, but the row has {} cells",
                names.len(),
                first.cells.len()
            );
            return Err(error_at(file, first.number, why).blame("header"));
        }
        Some(Header::Absent(names)) => {
            let name = |index| {
                names.get(index).cloned().unwrap_or_else(|| format!("column_{}", index + 1))
            };
            return headless((0..first.cells.len()).map(name).collect());
        }
        None if is_data(first, body) => {
            return match lines
                .iter()
                .rfind(|line| line.number < first.number)
                .and_then(|line| commented_names(line, first))
            {
                Some(names) => headless(names),
                None => {
                    let why = "the first row looks like data, not column names; add a header row, \
                        or say `header = false` if it is data, or `header = true` if it is not";
                    Err(error_at(file, first.number, why))
                }
            };
        }
        _ => {}
    }
    let mut names = first.cells.clone();
    let row_names = has_row_names(first, body);
    if row_names {
        names.insert(0, String::new());
    }
    Ok(Some(Heading { names, last_line: first.number, title, row_names, has_numbers }))
}

fn has_numbers(line: &Line) -> bool {
    line.cells.iter().any(|cell| looks_numeric(cell))
}

/// Skips lines of one cell. Longer ones are skipped only where a header plainly follows them.
fn table_start(table: &[&Line], headless: bool) -> usize {
    let fullest = table.iter().map(|line| line.filled()).max().unwrap_or(0);
    let is_title = |line: &Line| {
        let padded = line.cells.len() > 1;
        fullest > 1 && line.reach() == 1 && !(headless && padded)
    };
    let first = table.iter().position(|line| !is_title(line)).unwrap_or(0);
    let heads_numbers = |at: usize| {
        !has_numbers(table[at]) && table.get(at + 1).is_some_and(|next| has_numbers(next))
    };
    let follows_gap =
        |at: usize| !has_numbers(table[at]) && table[at].number > table[at - 1].number + 1;
    let above = |at: usize| table[..at].iter().map(|line| line.filled()).max().unwrap_or(0);
    let is_header = |&at: &usize| {
        table[at].filled() > above(at) && table[at].filled() + 1 >= fullest && above(at) < fullest
    };
    let complete = table[first].reach() >= table.iter().map(|line| line.reach()).max().unwrap_or(0);
    let later =
        (first + 1..table.len()).find(is_header).filter(|&at| heads_numbers(at) || follows_gap(at));
    // A header one short of R's row names is no title, and the rows under it are not a header.
    later
        .filter(|&at| !headless && !complete && !has_row_names(table[at - 1], &table[at..]))
        .unwrap_or(first)
}

/// Whether the line has numbers where the rows below do, or else has the same words.
fn is_data(first: &Line, body: &[&Line]) -> bool {
    let body: Vec<_> = body
        .iter()
        .filter(|line| line.cells != first.cells && line.cells.len() == first.cells.len())
        .collect();
    let (mut numeric, mut numeric_here, mut repeated) = (0, 0, 0);
    for (index, cell) in first.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
        let below = || body.iter().map(|line| &line.cells[index]);
        if 2 * below().filter(|cell| looks_numeric(cell)).count() > body.len() {
            numeric += 1;
            numeric_here += usize::from(looks_numeric(cell));
        } else {
            repeated += usize::from(below().any(|other| other == cell));
        }
    }
    if numeric > 0 { 2 * numeric_here >= numeric } else { 2 * repeated > first.filled() }
}

/// NumPy and many loggers write the header as a comment.
fn commented_names(line: &Line, first: &Line) -> Option<Vec<String>> {
    let mut names = line.cells.clone();
    names[0] = names[0].strip_prefix('#')?.trim().into();
    if names[0].is_empty() && names.len() > first.cells.len() {
        names.remove(0);
    }
    (names.len() == first.cells.len()).then_some(names)
}

fn has_row_names(header: &Line, body: &[&Line]) -> bool {
    let width = header.cells.len() + 1;
    let starts: Vec<_> = body.iter().map(|line| line.cells[0].as_str()).collect();
    let counting = starts
        .iter()
        .map(|start| start.parse::<u64>().ok())
        .is_sorted_by(|a, b| a.is_some() && a < b);
    body.iter().all(|line| line.cells.len() == width)
        && body.iter().any(|line| line.reach() == width)
        && starts.iter().collect::<HashSet<_>>().len() == starts.len()
        && (counting || header.starts_quoted && body.iter().all(|line| line.starts_quoted))
}
