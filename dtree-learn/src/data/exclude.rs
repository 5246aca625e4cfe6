//! Columns that cannot be features: a tree could only learn the training rows by heart from them.

use super::words::{Word, Words};
use crate::read::Cells;
use crate::schema::FieldType;
use crate::schema::names::{self, Case};
use crate::{limits, sort};

const IDENTIFIER: &str = "an identifier";
const MOMENT: &str = "dates or times";
const MONTHS: &str = "jan feb mar apr may jun jul aug sep oct nov dec";
/// Names of a column that identifies rows, if its values differ.
const IDENTIFIERS: &str = "id index idx row rowid rownames row_names row_number level_0 no nr hash uuid guid pk 序号 编号";
/// Names, and ends of names, that do so only if its numbers also lie close together. `n1` is `...1`.
const COUNTERS: &str = "n1 obs sample seq counter record line case key day s_no sno sl_no";
const COUNTER_ENDS: &str = "id _no _nr _num _number _key";
/// Words that name a point in time.
const CLOCKS: &str = "timestamp datetime date millis micros uptime";
/// Names that could also be a duration, which is a fine feature.
const TIMES: &str = "ts time ms us t_ms t_s time_ms time_us time_s tick ticks epoch";
/// With fewer rows, a column may rise or never repeat by chance.
const TELLING_ROWS: usize = 10;

fn among(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

/// What the column holds, if that is a reason to leave it out.
pub(super) fn reason(
    cells: &Cells,
    words: &Words,
    ty: &FieldType,
    is_only_feature: bool,
) -> Option<String> {
    let name = names::name(&cells.name, Case::Snake);
    if cells.unnamed && name == "column_1" || name.starts_with("unnamed_0") {
        return Some("row names".into());
    }
    let names_rows = among(IDENTIFIERS, &name) || name.ends_with("_id");
    match ty {
        FieldType::Bool => None,
        FieldType::Number(_) => {
            numeric_reason(cells, &name, names_rows, is_only_feature).map(String::from)
        }
        FieldType::Category(_) => text_reason(words, names_rows, is_only_feature),
    }
}

fn values(cells: &Cells) -> impl Iterator<Item = f64> {
    cells.each_number().map(|(_, number)| number.to_f64())
}

/// Whether the numbers rise in all but one step of twenty, which allows for a logger's restarts.
pub(super) fn seems_to_count(cells: &Cells) -> bool {
    let stalls = values(cells).zip(values(cells).skip(1)).enumerate().filter(|(_, (a, b))| a >= b);
    // It gives up early on any other column.
    let is_steady = stalls.enumerate().all(|(earlier, (step, _))| earlier < 2 + step / 20);
    cells.codes.is_empty() && cells.numbers.len() >= 2 * TELLING_ROWS && is_steady
}

fn numeric_reason(
    cells: &Cells,
    name: &str,
    names_rows: bool,
    is_only_feature: bool,
) -> Option<&'static str> {
    // R calls its row numbers `X` when it reads them back.
    let names_count = cells.name == "X"
        || cells.unnamed
        || among(COUNTERS, name)
        || COUNTER_ENDS.split(' ').any(|end| name.ends_with(end));
    let names_clock = name.split('_').any(|word| among(CLOCKS, word)) || name.ends_with("_at");
    let may_guess = !is_only_feature && cells.numbers.len() >= TELLING_ROWS;
    if may_guess && among(TIMES, name) && seems_to_count(cells) {
        return Some(MOMENT);
    }
    if !names_rows && !(may_guess && (names_count || names_clock)) {
        return None;
    }
    let bits: Vec<_> = cells.each_number().map(|(row, _)| cells.numbers[row]).collect();
    let (count, different) = (bits.len(), sort::distinct(bits).len());
    let (least, greatest) = values(cells)
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
            (low.min(value), high.max(value))
        });
    let identifies = count > 1
        && 20 * different >= 19 * count
        && values(cells).all(|value| value.fract() == 0.0);
    if identifies && (names_rows || names_count && greatest - least < 1.5 * count as f64) {
        return Some(IDENTIFIER);
    }
    (names_clock && (2 * different > count || least > 1e7)).then_some(MOMENT)
}

fn text_reason(words: &Words, names_rows: bool, is_only_feature: bool) -> Option<String> {
    let labels = words.labels().count();
    let cells: usize = words.labels().map(|word| word.count).sum();
    let mostly = |test: fn(&str) -> bool| {
        10 * words.labels().filter(|word| test(&word.text)).count() >= 9 * labels
    };
    let is_prose = |word: &Word| word.text.split_whitespace().count() >= 4;
    if mostly(is_moment) {
        Some(MOMENT.into())
    } else if labels >= 5
        && 2 * labels > cells
        && 2 * words.labels().filter(|word| is_prose(word)).count() > labels
        && !is_only_feature
    {
        Some("free text".into())
    } else if names_rows && 20 * labels >= 19 * cells && labels > 1
        || labels >= 10 && 10 * labels >= 9 * cells && !is_only_feature
    {
        Some(IDENTIFIER.into())
    } else {
        (labels > limits::LABELS_BY_DEFAULT)
            .then(|| format!("over {} different values", limits::LABELS_BY_DEFAULT))
    }
}

/// `2024-01-31`, `31/1/24`, `2024-01`, `Jan 31, 2024`, `12:30`, and any of those with more after it.
fn is_moment(text: &str) -> bool {
    let text = text.to_lowercase();
    let numbers: Vec<_> = text
        .split(|c: char| !c.is_ascii_digit())
        .filter(|run| !run.is_empty())
        .map(str::len)
        .collect();
    let mut letters = text.split(|c: char| !c.is_alphabetic()).filter(|run| !run.is_empty());
    let has_month = letters
        .clone()
        .any(|word| word.len() <= 9 && MONTHS.split(' ').any(|month| word.starts_with(month)));
    let only_marks =
        letters.all(|word| ["t", "z", "am", "pm", "utc", "gmt", "年", "月", "日"].contains(&word));
    match numbers[..] {
        [1 | 2, 2 | 4, ..] | [4, 1 | 2, ..] if has_month => true,
        _ if !only_marks => false,
        [4, 1 | 2, 1 | 2, ..] | [1 | 2, 1 | 2, 2 | 4, ..] | [8, 6, ..] => true,
        [4, 2] => text.starts_with("19") || text.starts_with("20"),
        [1 | 2, 2] => text.contains(':'),
        _ => false,
    }
}
