//! Finds the header among a file's first lines: by the names that a model expects, or else by its
//! place below any title.

use std::collections::HashSet;

use dtree_model::report::Message;
use dtree_model::{Error, Position, Result, message};
use dtree_options::Header;

use super::dialect::{Head, Line};
use super::number::looks_numeric;
use super::request::Expected;

pub(super) struct Heading {
    /// A name for each column, empty where the file gives none.
    pub names: Vec<String>,
    /// The lines that hold the names. If the file has none, the empty range at the first row.
    pub lines: std::ops::Range<usize>,
    /// The header lacks a cell for the first column, as R writes row names.
    pub row_names: bool,
}

impl Heading {
    fn of(head: &Head, header: &Line, mut names: Vec<String>) -> Self {
        let body: Vec<_> = head.table().filter(|line| line.number > header.number).collect();
        let row_names = has_row_names(head, names.len(), &body);
        names.splice(..0, row_names.then(String::new));
        Self { names, lines: header.number..header.last + 1, row_names }
    }

    fn absent(names: &[String], width: usize, line: usize) -> Self {
        let name =
            |index| names.get(index).cloned().unwrap_or_else(|| format!("column_{}", index + 1));
        Self { names: (0..width).map(name).collect(), lines: line..line, row_names: false }
    }
}

fn refusal(file: &str, line: &Line, why: Message) -> Error {
    Error::new(why).at(Position::line(file, line.number))
}

/// The heading of a file that nothing is known of. Its first line is `top`.
pub(super) fn by_place(
    file: &str,
    head: &Head,
    top: usize,
    given: Option<&Header>,
) -> Result<Option<Heading>> {
    let table: Vec<_> = head.table().collect();
    if table.is_empty() {
        return Ok(None);
    }
    let start = table_start(head, &table, matches!(given, Some(Header::Absent(_))));
    let (first, width) = (table[start], table[start].cells.len());
    match given {
        Some(Header::Absent(names)) if names.len() > width => {
            let why = format!("`header` has {} names, but the row has {width} cells", names.len());
            Err(refusal(file, first, why.into()).blame("header"))
        }
        Some(Header::Absent(names)) => {
            Ok(Some(Heading::absent(names, width, if start > 0 { first.number } else { top })))
        }
        None if is_data(first, &table[start + 1..]) => {
            let above = head.lines.iter().rfind(|line| line.number < first.number);
            let named = above.and_then(|line| {
                Some((line, commented_names(line).filter(|names| names.len() == width)?))
            });
            let why = message!(
                "the first row looks like data, not column names; add a header row, or say ",
                header = false,
                " if it is data, or ",
                header = true,
                " if it is not"
            );
            named
                .map(|(line, names)| Some(Heading::of(head, line, names)))
                .ok_or_else(|| refusal(file, first, why))
        }
        _ => Ok(Some(Heading::of(head, first, first.cells.clone()))),
    }
}

/// The first of the lines that name the most of a model's fields, and how many that is.
pub(super) fn by_names(head: &Head, expected: &Expected) -> Option<(usize, Heading)> {
    let readings = head.lines.iter().rev().flat_map(|line| {
        commented_names(line)
            .into_iter()
            .chain([line.cells.clone()])
            .map(move |names| (line, names))
    });
    let known = |names: &[String]| {
        names.iter().filter_map(|name| expected.index.find(name)).collect::<HashSet<_>>().len()
    };
    // A comment may list the names too, and a row may hold one by chance.
    let (line, names) = readings.max_by_key(|(line, names)| (known(names), !line.is_aside))?;
    let count = known(&names);
    let has_needed = names.iter().filter(|name| expected.is_needed(name)).count()
        >= expected.needed.iter().filter(|&&needed| needed).count();
    (count > 0 && has_needed).then(|| (count, Heading::of(head, line, names)))
}

/// For a model that was trained on these columns without a header. The file must have them all, or
/// all but the target; any other width could shift a column unseen.
pub(super) fn by_position(
    file: &str,
    head: &Head,
    top: usize,
    names: &[String],
    expected: &Expected,
    is_skipped: bool,
) -> Result<Option<Heading>> {
    let (schema, banner) =
        (expected.schema, expected.saved.skip.filter(|_| !is_skipped).unwrap_or(0));
    let Some(sample) = head
        .table()
        .filter(|line| line.number > banner)
        .max_by_key(|line| line.reach())
        .or(head.table().last())
    else {
        return Ok(None);
    };
    // Format 1 saved only the names that were given.
    let numbered = schema
        .features
        .iter()
        .chain([&schema.target])
        .filter_map(|field| field.column.strip_prefix("column_")?.parse().ok());
    let all = numbered
        .filter(|&number| number <= dtree_model::limits::COLUMNS)
        .fold(names.len(), usize::max);
    let mut names = Heading::absent(names, all, top).names;
    let width = sample.cells.len().min(sample.reach().max(all));
    let target = names.iter().position(|name| *name == schema.target.column);
    match target {
        _ if width == all => {}
        Some(target) if width + 1 == all && (target == width || width == schema.features.len()) => {
            _ = names.remove(target)
        }
        _ => {
            let why = message!(
                "the row has {width} cells, and the model was trained on {all} columns without a header; ",
                "add a header row, or name this file's columns with `header`"
            );
            return Err(refusal(file, sample, why));
        }
    }
    let numeric: Vec<_> = (0..width).filter(|&at| expected.is_numeric(&names[at])).collect();
    let is_word = |cell: &String| {
        cell.contains(char::is_alphabetic)
            && !looks_numeric(cell)
            && !super::cells::is_missing_value(cell)
    };
    let is_row = |line: &Line| {
        line.cells.len() >= width && !numeric.iter().any(|&at| is_word(&line.cells[at]))
    };
    let is_title =
        |line: &Line| !is_row(line) && (line.number <= banner || line.reach() == 1 && width > 1);
    let titles = head.table().take_while(|line| is_title(line));
    let first = titles.last().map_or(top, |title| title.last + 1);
    match head.table().find(|line| (first..=banner).contains(&line.number)) {
        Some(line) if numeric.is_empty() => {
            let why = message!(
                "this line could be a row or a banner; say which with ",
                skip = 0,
                " or ",
                skip = banner
            );
            Err(refusal(file, line, why))
        }
        _ => Ok(Some(Heading::absent(&names, width, first))),
    }
}

/// Passes over lines of one cell, and over longer ones only where a header plainly follows them.
fn table_start(head: &Head, table: &[&Line], headless: bool) -> usize {
    let fullest = table.iter().map(|line| line.filled()).max().unwrap_or(0);
    let is_title =
        |line: &Line| fullest > 1 && line.reach() == 1 && !(headless && line.cells.len() > 1);
    let first = table.iter().position(|line| !is_title(line)).unwrap_or(0);
    if headless || table.iter().all(|line| line.reach() <= table[first].reach()) {
        return first;
    }
    let above = |at: usize| table[..at].iter().map(|line| line.filled()).max().unwrap_or(0);
    let is_full = |&at: &usize| table[at].filled() > above(at) && table[at].filled() + 1 >= fullest;
    let stands_apart = |&at: &usize| {
        let heads_numbers = table.get(at + 1).is_some_and(|next| next.has_numbers());
        let follows_gap = table[at].number > table[at - 1].number + 1;
        // A header that is one short, for R's row names, is no title.
        !table[at].has_numbers()
            && (heads_numbers || follows_gap)
            && !has_row_names(head, table[at - 1].cells.len(), &table[at..])
    };
    (first + 1..table.len()).find(is_full).filter(stands_apart).unwrap_or(first)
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
fn commented_names(line: &Line) -> Option<Vec<String>> {
    let first = line.cells[0].strip_prefix('#')?.trim();
    Some(
        (!first.is_empty())
            .then(|| first.into())
            .into_iter()
            .chain(line.cells[1..].iter().cloned())
            .collect(),
    )
}

/// Whether each row has one cell more than the header, and that first cell is plainly its name.
/// The other cause of such rows is an unquoted decimal comma.
fn has_row_names(head: &Head, names: usize, body: &[&Line]) -> bool {
    let starts: Vec<_> = body.iter().map(|line| line.cells[0].as_str()).collect();
    let is_shaped = body.iter().all(|line| line.cells.len() == names + 1)
        && body.iter().any(|line| line.reach() == names + 1)
        && starts.iter().collect::<HashSet<_>>().len() == starts.len();
    let numbers: Vec<_> = starts.iter().map_while(|start| start.parse::<u64>().ok()).collect();
    let could_be_fraction = |line: &&Line| {
        head.dialect.delimiter == b',' && line.cells[1].bytes().all(|byte| byte.is_ascii_digit())
    };
    let counts = || {
        let is_run = numbers[0] <= 1 && numbers.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        numbers.is_sorted()
            && (numbers.len() >= 10
                || is_run && numbers.len() >= 2 && !body.iter().all(could_be_fraction))
    };
    let are_words =
        || starts.len() > 1 && names > 1 && !starts.iter().any(|start| looks_numeric(start));
    is_shaped
        && (body.iter().all(|line| line.starts_quoted)
            && head.table().all(|line| line.starts_quoted)
            || are_words()
            || numbers.len() == starts.len() && counts())
}
