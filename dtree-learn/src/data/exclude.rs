//! Columns that cannot be features: a tree could only learn the training rows by heart from them.

use super::words::{Word, Words};
use crate::limits;
use crate::read::Cells;
use crate::schema::FieldType;
use crate::schema::names::{self, Case};

const IDENTIFIER: &str = "an identifier";
const MOMENT: &str = "dates or times";
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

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
    let names_rows = [
        "id",
        "index",
        "idx",
        "row",
        "rowid",
        "rownames",
        "row_names",
        "row_number",
        "no",
        "nr",
        "hash",
        "uuid",
        "guid",
        "序号",
        "编号",
    ]
    .contains(&name.as_str())
        || name.ends_with("_id");
    match ty {
        FieldType::Bool => None,
        FieldType::Number(_) => numeric_reason(cells, &name, names_rows).map(String::from),
        FieldType::Category(_) => text_reason(words, names_rows, is_only_feature),
    }
}

fn numeric_reason(cells: &Cells, name: &str, names_rows: bool) -> Option<&'static str> {
    let values = || cells.each_number().map(|(_, number)| number.to_f64());
    let all_differ = || {
        let mut bits: Vec<_> = cells.each_number().map(|(row, _)| cells.numbers[row]).collect();
        bits.sort_unstable();
        bits.len() > 1 && bits.is_sorted_by(|a, b| a < b)
    };
    if names_rows && values().all(|value| value.fract() == 0.0) && all_differ() {
        return Some(IDENTIFIER);
    }
    // A duration is a fine feature, so the name is not enough: a clock also never runs backwards.
    let names_clock = name.split('_').any(|word| {
        ["time", "timestamp", "ts", "date", "datetime", "epoch", "millis", "micros", "uptime"]
            .contains(&word)
    });
    let runs_forward = || {
        values().is_sorted()
            && 2 * values().zip(values().skip(1)).filter(|(a, b)| a < b).count()
                > cells.numbers.len()
    };
    (names_clock && cells.numbers.len() >= 20 && runs_forward()).then_some(MOMENT)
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
    } else if names_rows && labels == cells && labels > 1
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
        .any(|word| word.len() <= 9 && MONTHS.iter().any(|month| word.starts_with(month)));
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
