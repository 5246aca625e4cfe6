//! Columns from which a tree could only learn the training rows by heart.
//!
//! The values must show it. A name only confirms what they suggest, since whole numbers that never
//! repeat may as well be prices, and numbers that keep rising a running total.

use std::collections::HashMap;

use dtree_model::limits;
use dtree_model::schema::FieldType;
use dtree_model::schema::names::{self, Case};

use super::cardinality::different_numbers;
use super::moments::{self, Certainty};
use super::words::{Word, Words};
use crate::extremes::extremes;
use crate::read::{Cells, Sheet};

/// With fewer rows, a column may rise or never repeat by chance.
pub(super) const TELLING_ROWS: usize = 10;

/// A cycle ends at this share of its greatest value or above, which allows for February and for gaps.
const NEAR_THE_TOP: f64 = 0.75;
/// How many values the cycles of a calendar, a clock and a compass have.
const USUAL_PERIODS: [f64; 16] = [
    7.0, 12.0, 24.0, 30.0, 31.0, 48.0, 52.0, 53.0, 60.0, 96.0, 144.0, 168.0, 288.0, 360.0, 365.0,
    366.0,
];
/// Any other period needs this many restarts, or it may be the length of a few joined files.
const LEAST_RESTARTS: usize = 20;
/// A day's last hour, counted from 0 or from 1.
const LAST_HOURS: [f64; 2] = [23.0, 24.0];

/// Why a column is left out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    RowNames,
    Identifier,
    /// Identifiers that each stand in a few rows.
    Subjects,
    Moments,
    Prose,
    ManyLabels,
}

impl Content {
    pub(super) fn describe(self) -> String {
        match self {
            Self::RowNames => "row names".into(),
            Self::Identifier => "an identifier".into(),
            Self::Subjects => "an identifier that each few rows share".into(),
            Self::Moments => "dates or times".into(),
            Self::Prose => "free text".into(),
            Self::ManyLabels => format!("over {} different values", limits::LABELS_BY_DEFAULT),
        }
    }
}

/// What a column's name suggests.
#[derive(Clone, Copy, PartialEq)]
enum Hint {
    Unnamed,
    Identifier,
    /// As `customer_no` does. `X` is what R calls row numbers that it reads back.
    Serial,
    /// An ordinary word that may also head row numbers.
    Counter,
    Clock(Certainty),
    /// A name with a word such as `date` in it.
    Dated,
    None,
}

fn hint(cells: &Cells) -> Hint {
    let name = names::name(&cells.name, Case::Snake);
    let among = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let last = name.rsplit('_').next().unwrap_or_default();
    match name.as_str() {
        name if cells.unnamed || name.starts_with("unnamed_") => Hint::Unnamed,
        name if among("id uuid guid", last)
            || among("rowid rownames row_names row_number level_0 pk 序号 编号", name) =>
        {
            Hint::Identifier
        }
        name if among("no nr row obs sample record line case key day", name) => Hint::Counter,
        name if cells.name == "X"
            || name.ends_with("id")
            || among("index idx n1 seq counter sno no nr num number key", last) =>
        {
            Hint::Serial
        }
        name if among("timestamp datetime millis micros uptime", name) || last == "timestamp" => {
            Hint::Clock(Certainty::Sure)
        }
        name if among(
            "date ts time ms us t_ms t_s time_ms time_us time_s tick ticks epoch",
            name,
        ) =>
        {
            Hint::Clock(Certainty::Likely)
        }
        name if last == "at"
            || name
                .split('_')
                .any(|word| among("timestamp datetime date time ts millis", word)) =>
        {
            Hint::Dated
        }
        _ => Hint::None,
    }
}

/// What the column holds, if that is a reason to leave it out, and how sure that is.
pub(super) fn content(
    sheet: &Sheet,
    column: usize,
    words: &Words,
    ty: &FieldType,
    target: Option<usize>,
) -> Option<(Content, Certainty)> {
    let cells = &sheet.columns[column];
    match ty {
        FieldType::Bool => None,
        FieldType::Number(_) => of_numbers(cells, words.numbers, column == 0, target.is_some()),
        FieldType::Category(_) => {
            of_text(cells, words, target.map(|target| &sheet.columns[target]))
        }
    }
}

fn values(cells: &Cells) -> impl Iterator<Item = f64> {
    cells.each_number().map(|(_, number)| number.to_f64())
}

/// Whether all but one step in twenty are such, which allows for restarts and deleted rows.
fn mostly_steps(cells: &Cells, is_such: fn(f64) -> bool) -> bool {
    let odd =
        values(cells).zip(values(cells).skip(1)).enumerate().filter(|(_, (a, b))| !is_such(b - a));
    // It gives up early on any other column.
    let allowed = 2.min(cells.numbers.len() / TELLING_ROWS);
    cells.numbers.len() > 2
        && odd.enumerate().all(|(earlier, (step, _))| earlier < allowed + step / 20)
}

pub(super) fn rises(cells: &Cells) -> bool {
    mostly_steps(cells, |step| step > 0.0)
}

/// The greatest value, if whole numbers run up to about that again and again, as the hours of a day
/// do. Row numbers start again only where files were joined, each at its own length.
pub(super) fn top_of_cycle(cells: &Cells) -> Option<f64> {
    if values(cells).any(|value| value.fract() != 0.0) {
        return None;
    }
    let (bottom, top) = extremes(values(cells));
    let mut restarts = 0;
    for (before, after) in values(cells).zip(values(cells).skip(1)) {
        if after < before {
            if before < NEAR_THE_TOP * top {
                return None;
            }
            restarts += 1;
        }
    }
    let period = top - bottom + 1.0;
    let needed = if USUAL_PERIODS.contains(&period) { 1 } else { LEAST_RESTARTS };
    (restarts >= needed).then_some(top)
}

pub(super) fn steps_by_one(cells: &Cells) -> bool {
    mostly_steps(cells, |step| step == 1.0)
}

/// `has_others` says whether any other column could be learned from.
fn of_numbers(
    cells: &Cells,
    count: usize,
    is_first: bool,
    has_others: bool,
) -> Option<(Content, Certainty)> {
    let (hint, is_telling) = (hint(cells), has_others && count >= TELLING_ROWS);
    let numbers_rows = || {
        values(cells).next().is_some_and(|first| first == 0.0 || first == 1.0)
            && steps_by_one(cells)
            && (matches!(hint, Hint::Unnamed | Hint::Identifier | Hint::Serial)
                || top_of_cycle(cells).is_none())
    };
    let is_clock = |certainty| match certainty {
        _ if !has_others => false,
        Certainty::Sure => rises(cells) || count == 2 && values(cells).is_sorted(),
        // A clock that starts with each recording cycles too, but not through the hours of a day.
        Certainty::Likely => {
            count >= 2 * TELLING_ROWS
                && rises(cells)
                && !top_of_cycle(cells).is_some_and(|top| LAST_HOURS.contains(&top))
        }
    };
    match hint {
        Hint::Clock(_) | Hint::Dated
            if has_others && values(cells).all(moments::is_number_of_moment) =>
        {
            return Some((Content::Moments, Certainty::Sure));
        }
        Hint::Clock(certainty) if is_clock(certainty) => {
            return Some((Content::Moments, certainty));
        }
        Hint::Unnamed | Hint::Identifier | Hint::Serial | Hint::Counter => {}
        _ => {
            return (is_first && is_telling && numbers_rows())
                .then_some((Content::RowNames, Certainty::Likely));
        }
    }
    if count < 2 || values(cells).any(|value| value.fract() != 0.0) {
        return None;
    }
    let different = different_numbers(cells, usize::MAX);
    let span = values(cells).fold(f64::NEG_INFINITY, f64::max)
        - values(cells).fold(f64::INFINITY, f64::min);
    let is_distinct = 20 * different >= 19 * count;
    let is_dense = is_distinct && span < 1.5 * count as f64;
    match hint {
        Hint::Unnamed if is_dense || numbers_rows() => Some((Content::RowNames, Certainty::Sure)),
        Hint::Unnamed if is_first && (is_distinct || 2 * different >= count) => {
            Some((Content::RowNames, Certainty::Likely))
        }
        Hint::Identifier if is_distinct => Some((Content::Identifier, Certainty::Sure)),
        Hint::Identifier if has_others && has_few_rows_each(different, count) => {
            Some((Content::Subjects, Certainty::Likely))
        }
        Hint::Serial | Hint::Counter
            if has_others
                && is_dense
                && (is_telling && (hint == Hint::Serial || rises(cells)) || numbers_rows()) =>
        {
            Some((Content::Identifier, Certainty::Likely))
        }
        _ => (is_first && is_telling && numbers_rows())
            .then_some((Content::RowNames, Certainty::Likely)),
    }
}

fn has_few_rows_each(different: usize, rows: usize) -> bool {
    different >= TELLING_ROWS && rows <= 10 * different
}

/// There is a `target` if any other column could be learned from.
fn of_text(cells: &Cells, words: &Words, target: Option<&Cells>) -> Option<(Content, Certainty)> {
    let (labels, hint) = (words.labels().count(), hint(cells));
    let rows = words.labels().map(|word| word.count).sum::<usize>();
    let is_distinct = 10 * labels >= 9 * rows && labels > 1;
    let is_mostly = |least: Certainty| {
        let others = words.labels().filter(|word| moments::certainty(&word.text) < Some(least));
        others.take(labels / 10 + 1).count() <= labels / 10
    };
    let is_prose = |word: &&Word| word.text.split_whitespace().count() >= 4;
    let has_one_target_each = |target: &Cells| {
        let mut targets = HashMap::new();
        (0..cells.codes.len()).all(|row| {
            *targets.entry(cells.code(row)).or_insert(target.identity(row)) == target.identity(row)
        })
    };
    Some(match target {
        _ if is_mostly(Certainty::Sure) => (Content::Moments, Certainty::Sure),
        _ if (is_distinct && labels >= 5 || labels > 24) && is_mostly(Certainty::Likely) => {
            (Content::Moments, Certainty::Likely)
        }
        Some(_)
            if labels >= 5
                && 2 * labels > rows
                && 2 * words.labels().filter(is_prose).count() > labels =>
        {
            (Content::Prose, Certainty::Sure)
        }
        _ if is_distinct && hint == Hint::Unnamed => (Content::RowNames, Certainty::Sure),
        _ if is_distinct
            && (hint == Hint::Identifier || labels >= TELLING_ROWS && target.is_some()) =>
        {
            (Content::Identifier, Certainty::Sure)
        }
        _ if labels > limits::LABELS_BY_DEFAULT => (Content::ManyLabels, Certainty::Likely),
        Some(target)
            if has_few_rows_each(labels, rows)
                && (hint == Hint::Identifier
                    || labels >= 2 * TELLING_ROWS
                        && rows <= 4 * labels
                        && has_one_target_each(target)) =>
        {
            (Content::Subjects, Certainty::Likely)
        }
        _ => return None,
    })
}
