//! Numbers with separators, units or typing mistakes.

use super::{as_category, is_totals_word};
use crate::infer::words::{Word, Words};

use crate::read::{NUMBER, Sheet, looks_numeric, ungrouped};
use dtree_model::text::quoted;
use dtree_model::{Error, Result, message};

const CURRENCIES: &str = "$€£¥₹₩₽";

/// A word that only a column of numbers would hold.
pub(crate) fn is_broken_number(word: &Word) -> bool {
    let is_formula_error = word.text.starts_with('#') && word.text.ends_with(['!', '?']);
    is_formula_error
        || looks_numeric(&word.text)
        || word.infinity().is_some()
        || grouping_mark(&word.text).is_some()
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
    let (as_missing, as_text) = (message!(missing = [text]), as_category(&sheet.columns[column]));
    let fix = if looks_numeric(text) && sheet.decimal.is_some() {
        let other = if sheet.decimal == Some(',') { '.' } else { ',' };
        message!(
            "its decimal mark is not this file's; read it with ",
            decimal = other,
            ", or keep the column as text with ",
            as_text
        )
    } else if let Some(mark) = grouping_mark(text) {
        message!("it has thousands separators; ", decimal = mark, " reads it")
    } else if word.infinity().is_some() {
        message!(
            "training needs finite numbers; correct it, or treat it as missing with ",
            as_missing
        )
    } else if let Some(unit) = unit(text) {
        message!(
            "if ",
            quoted(&unit),
            " is a unit, move it to the header; or keep the column as text with ",
            as_text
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
        message!(
            "correct it, treat it as missing with ",
            as_missing,
            ", or keep the column as text with ",
            as_text
        )
    };
    sheet.error(column, row, message!(quoted(text), " is not a number; ", fix))
}

/// Refuses a column whose words are all numbers with separators, or with the same unit.
pub(crate) fn dressed_numbers(sheet: &Sheet, column: usize, words: &Words) -> Result<()> {
    let Some(first) = words.strays().min_by_key(|word| word.first_row) else { return Ok(()) };
    let grouped =
        words.strays().all(|word| looks_numeric(&word.text) || grouping_mark(&word.text).is_some());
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
