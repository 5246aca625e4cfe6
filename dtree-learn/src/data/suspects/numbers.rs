//! Numbers with separators, units or typing mistakes.

use super::{as_category, is_totals_word};
use crate::data::words::{Word, Words};
use crate::options::Settings;
use crate::read::{Mark, NUMBER, Sheet, looks_numeric, ungrouped};
use crate::text::quoted;
use crate::{Error, Result};

const CURRENCIES: &str = "$€£¥₹₩₽";

/// A word that only a column of numbers would hold.
pub(crate) fn is_broken_number(word: &Word) -> bool {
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

/// The error for a word among numbers.
pub(crate) fn stray(sheet: &Sheet, column: usize, word: &Word) -> Error {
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
pub(crate) fn dressed_numbers(sheet: &Sheet, column: usize, words: &Words) -> Result<()> {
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

/// Refuses `1,234` where nothing shows whether it is above a thousand, and a mix of marks.
pub(crate) fn decimal_marks(sheet: &Sheet, columns: &[usize], settings: &Settings) -> Result<()> {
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
