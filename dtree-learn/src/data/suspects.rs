//! Cells that would be read, but perhaps not as their author meant. Each is an error with its fix.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::words::{Word, Words};
use crate::options::Settings;
use crate::read::{Cells, Mark, NUMBER, Sheet, looks_numeric, ungrouped};
use crate::sort;
use crate::text::{counted, quoted};
use crate::{Error, Result};

const CURRENCIES: &str = "$€£¥₹₩₽";

fn as_category(cells: &Cells) -> String {
    format!("`types = {{ {:?}: category }}`", cells.name)
}

/// A word that only a column of numbers would hold.
pub(super) fn is_broken_number(word: &Word) -> bool {
    let is_formula_error =
        word.text.starts_with('#') && word.text.ends_with(['!', '?']) || word.text == "#N/A";
    is_formula_error || word.infinity().is_some() || grouping_mark(&word.text).is_some()
}

/// The decimal mark under which the text is a number with thousands separators.
fn grouping_mark(text: &str) -> Option<char> {
    ['.', ','].into_iter().find(|&mark| ungrouped(text, mark).is_some())
}

/// What stands around the number in `12 kg`, `5%` or `$3.50`.
fn unit(text: &str) -> Option<String> {
    let start = text.find(|c: char| c.is_ascii_digit())?;
    let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
    let (before, number, after) =
        (text[..start].replace(['-', '+', ' '], ""), &text[start..end], text[end..].trim());
    let is_number = looks_numeric(number) || grouping_mark(number).is_some();
    // A letter right before the digits makes a code, as in `v1.2`.
    let is_prefix = before
        .chars()
        .any(|c| CURRENCIES.contains(c) || "('=".contains(c) && !before.contains(['<', '>']))
        || before.len() == 3
            && before.bytes().all(|byte| byte.is_ascii_uppercase())
            && text[..start].ends_with(' ')
            && number.contains(['.', ',']);
    let fits = (before.is_empty() || is_prefix && before.chars().count() <= 3)
        && after.chars().count() <= 8
        && !after.starts_with(['.', ',']);
    Some(before + after).filter(|unit| is_number && fits && !unit.is_empty())
}

fn is_totals_word(text: &str) -> bool {
    let text = text.trim_end_matches([':', '：']).to_lowercase();
    [
        "total",
        "totals",
        "grand total",
        "subtotal",
        "sum",
        "average",
        "mean",
        "all",
        "gesamtergebnis",
        "summe",
        "gesamt",
        "合计",
        "总计",
    ]
    .contains(&text.as_str())
}

/// The error for a word among numbers.
pub(super) fn stray(sheet: &Sheet, column: usize, word: &Word) -> Error {
    let (row, text) = (word.first_row, &word.text);
    let as_missing = format!("`missing = [{text:?}]`");
    let fix = if let Some(mark) = grouping_mark(text) {
        format!("it has thousands separators; `decimal = \"{mark}\"` reads it")
    } else if looks_numeric(text) {
        "its decimal mark is not the one that `decimal` names, here or when the model was trained"
            .into()
    } else if word.infinity().is_some() {
        format!(
            "training needs finite numbers; correct it, or treat it as missing with {as_missing}"
        )
    } else if let Some(unit) = unit(text) {
        format!(
            "if {} is a unit, move it to the header; or keep the column as text with {}",
            quoted(&unit),
            as_category(&sheet.columns[column])
        )
    } else if is_totals_word(text) {
        "if this is a row of totals, delete it".into()
    } else if row == 0
        && word.count == 1
        && !sheet.columns[column].numbers.is_empty()
        && sheet.columns.iter().all(|cells| cells.numbers.is_empty() || cells.code(0) != NUMBER)
    {
        "if this is a row of units or a second header, delete it".into()
    } else {
        format!(
            "correct it, treat it as missing with {as_missing}, or keep the column as text with {}",
            as_category(&sheet.columns[column])
        )
    };
    sheet.error(column, row, format!("{} is not a number; {fix}", quoted(text)))
}

/// Refuses a column whose words are all numbers with separators, or with the same unit.
pub(super) fn dressed_numbers(sheet: &Sheet, column: usize, words: &Words) -> Result<()> {
    let Some(first) = words.strays().min_by_key(|word| word.first_row) else { return Ok(()) };
    let grouped = words.strays().all(|word| grouping_mark(&word.text).is_some());
    let measured = unit(&first.text).is_some_and(|shared| {
        // A few codes such as `2D` and `3D` are labels.
        let plain_code = |word: &Word| {
            word.text.chars().all(|c| c.is_ascii_digit() || c.is_ascii_uppercase() || c == '+')
        };
        words.strays().all(|word| unit(&word.text).as_ref() == Some(&shared))
            && (words.strays().count() > 3 || words.numbers == 0 && !words.strays().all(plain_code))
    });
    // `1 day` and `2 days`, or `900 MB` and `2 GB`.
    let mixed = words.strays().count() > 10
        && words.strays().all(|word| word.text.contains(' ') && unit(&word.text).is_some());
    if grouped || measured || mixed { Err(stray(sheet, column, first)) } else { Ok(()) }
}

/// Refuses a rare label that is a common one but for its case, width or a final full stop.
pub(super) fn misspelled(sheet: &Sheet, column: usize, words: &Words) -> Result<()> {
    let mut spellings = HashMap::<_, Vec<_>>::new();
    for word in words.labels() {
        spellings
            .entry(word.text.trim_end_matches('.').nfkc().collect::<String>().to_lowercase())
            .or_default()
            .push(word);
    }
    let groups: Vec<_> = spellings.values().filter(|group| group.len() > 1).collect();
    for group in sort::by_rank(groups, |group| group[0].first_row as u128) {
        let count = |text: &str| {
            group.iter().filter(|word| word.text == text).map(|word| word.count).sum::<usize>()
        };
        let (Some(rare), Some(common)) = (
            group.iter().min_by_key(|word| count(&word.text)),
            group.iter().max_by_key(|word| count(&word.text)),
        ) else {
            continue;
        };
        let (few, many) = (count(&rare.text), count(&common.text));
        if few * 10 <= many || few == 1 && many >= 4 {
            let respect = if rare.text.to_lowercase() == common.text.to_lowercase() {
                "case"
            } else {
                "form"
            };
            let why = format!(
                "{} ({}) differs only in {respect} from {} ({many} rows); correct it, or keep them apart with {}",
                quoted(&rare.text),
                counted(few, "row", "rows"),
                quoted(&common.text),
                as_category(&sheet.columns[column]),
            );
            return Err(sheet.error(column, rare.first_row, why));
        }
    }
    Ok(())
}

/// Refuses a last label that is the start of a common one, as when a log stops in mid-line.
pub(super) fn cut_short(sheet: &Sheet, column: usize, words: &Words) -> Result<()> {
    let is_last_cell =
        |word: &&Word| column + 1 == sheet.columns.len() && word.first_row + 1 == sheet.rows();
    let Some(last) = words.labels().find(is_last_cell) else { return Ok(()) };
    let Some(whole) = words.labels().find(|word| {
        word.count >= 2
            && word
                .text
                .strip_prefix(&last.text)
                .is_some_and(|rest| rest.starts_with(char::is_alphabetic))
    }) else {
        return Ok(());
    };
    let why = format!(
        "{} looks like {} cut short; delete the row, or keep it with {}",
        quoted(&last.text),
        quoted(&whole.text),
        as_category(&sheet.columns[column])
    );
    Err(sheet.error(column, last.first_row, why))
}

/// Refuses a cell that is the rows between two stray quotes.
pub(super) fn swallowed_rows(sheet: &Sheet, column: usize, words: &Words) -> Result<()> {
    let Some(delimiter) = sheet.delimiter.filter(|&delimiter| delimiter != b' ') else {
        return Ok(());
    };
    let gaps = sheet.columns.len() - 1;
    for word in words.labels().filter(|word| word.text.contains('\n')) {
        let counts: Vec<_> =
            word.text.split('\n').map(|line| line.matches(char::from(delimiter)).count()).collect();
        if let [first, middle @ .., last] = &counts[..]
            && (*first, *last) == (gaps - column, column)
            && middle.iter().all(|&count| count == gaps)
        {
            return Err(sheet.error(
                column,
                word.first_row,
                "a quote opens here and closes only in a later row; close it",
            ));
        }
    }
    Ok(())
}

/// Refuses `1,234` where nothing shows whether it is above a thousand, and a mix of marks.
pub(super) fn decimal_marks(sheet: &Sheet, columns: &[usize], settings: &Settings) -> Result<()> {
    if settings.decimal.is_some() {
        return Ok(());
    }
    let forms = || columns.iter().map(|&column| &sheet.columns[column].form);
    let commas = forms().any(|form| form.comma.surely_decimal);
    let points = forms().any(|form| form.point.surely_decimal);
    let doubtful =
        |mark: Mark, settled: bool| mark.first_row.filter(|_| !mark.surely_decimal && !settled);
    for (&column, form) in columns.iter().zip(forms()) {
        // Files with semicolons mostly come from countries where a point groups thousands.
        let point_is_usual = !commas && (points || sheet.delimiter != Some(b';'));
        let (row, why) =
            if let (Some(point), Some(comma)) = (form.point.first_row, form.comma.first_row) {
                (point.max(comma), "the column has numbers with a point and numbers with a comma")
            } else if let Some(row) = doubtful(form.comma, commas && !points) {
                (row, "the comma could be a decimal mark or a thousands separator")
            } else if let Some(row) = doubtful(form.point, point_is_usual) {
                (row, "the point could be a decimal mark or a thousands separator")
            } else {
                continue;
            };
        return Err(sheet.error(
            column,
            row,
            format!("{why}; name the decimal mark with `decimal = \".\"` or `decimal = \",\"`"),
        ));
    }
    Ok(())
}

/// Refuses a first row of text whose cells are the only ones that never recur.
pub(super) fn second_header(sheet: &Sheet, words: &[Words], settings: &Settings) -> Result<()> {
    let stands_out = |words: &Words| {
        words.numbers == 0
            && words.labels().count() > 1
            && words.labels().any(|word| word.first_row == 0)
            && words.labels().all(|word| (word.count == 1) == (word.first_row == 0))
    };
    if settings.header.is_some()
        || sheet.rows() < 6
        || words.len() < 3
        || !words.iter().all(stands_out)
    {
        return Ok(());
    }
    let why = format!(
        "this row looks like the header; say so with `skip = {}`, or `header = true` if it is data",
        sheet.line(0) - 1
    );
    Err(sheet.error(0, 0, why))
}

/// Refuses a last row that adds up the others.
pub(super) fn totals_row(sheet: &Sheet, words: &[Words]) -> Result<()> {
    let last = sheet.rows() - 1;
    let is_labelled = |words: &Words| {
        words.labels().any(|word| word.first_row == last && is_totals_word(&word.text))
    };
    let labelled = words.iter().position(is_labelled);
    let sums_up = |cells: &Cells, or_averages: bool| {
        let given = cells.number(last).to_f64();
        let sum = cells.each_number().map(|(_, number)| number.to_f64()).sum::<f64>() - given;
        let near =
            |value: f64, within: f64| given != 0.0 && (value - given).abs() <= within * given.abs();
        let is_largest = || {
            cells
                .each_number()
                .all(|(row, number)| row == last || number.to_f64().abs() < given.abs())
        };
        near(sum, 1e-4) && (or_averages || is_largest())
            || or_averages && near(sum / last as f64, 1e-2)
    };
    let numeric = || {
        sheet
            .columns
            .iter()
            .enumerate()
            .filter(|(_, cells)| cells.numbers.len() > last && cells.code(last) == NUMBER)
    };
    let column = match labelled {
        Some(column) => {
            // Among words, a count of the rows is a total too.
            let counts_rows = |(cells, words): (&Cells, &Words)| {
                words.numbers == 1 && cells.numbers.len() > last && cells.code(last) == NUMBER
            };
            (numeric().any(|(_, cells)| sums_up(cells, true))
                || sheet.columns.iter().zip(words).any(counts_rows))
            .then_some(column)
        }
        None if last >= 4
            && numeric().count() >= 2
            && numeric().all(|(_, cells)| sums_up(cells, false)) =>
        {
            numeric().next().map(|(column, _)| column)
        }
        None => None,
    };
    column.map_or(Ok(()), |column| {
        Err(sheet.error(column, last, "the last row holds the totals of the others; delete it"))
    })
}
