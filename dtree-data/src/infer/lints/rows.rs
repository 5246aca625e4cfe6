//! Rows that are not examples.

use std::ops::Range;

use dtree_model::{Result, message};

use super::is_totals_word;
use crate::infer::words::Words;
use crate::read::{Cells, NUMBER, Sheet};

/// Refuses a cell that is the rows between two stray quotes.
pub(crate) fn swallowed_rows(sheet: &Sheet, column: usize, words: &Words) -> Result<()> {
    let Some(delimiter) = sheet
        .first_file()
        .delimiter
        .filter(|&delimiter| delimiter != b' ' && sheet.columns.len() > 1)
    else {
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

/// Refuses a first row of text whose cells are the only ones that never recur.
pub(crate) fn second_header(sheet: &Sheet, words: &[Words]) -> Result<()> {
    let stands_out = |words: &Words| {
        words.numbers == 0
            && words.labels().count() > 1
            && words.labels().any(|word| word.first_row == 0)
            && words.labels().all(|word| (word.count == 1) == (word.first_row == 0))
    };
    if sheet.rows() < 6 || words.len() < 3 || !words.iter().all(stands_out) {
        return Ok(());
    }
    let why = message!(
        "this row looks like the header; say so with ",
        skip = sheet.line(0) - 1,
        ", or ",
        header = true,
        " if it is data"
    );
    Err(sheet.error(0, 0, why))
}

/// Refuses the last of a file's rows, if it adds up the others.
pub(crate) fn totals_row(sheet: &Sheet, words: &[Words], mut others: Range<usize>) -> Result<()> {
    let Some(last) = others.next_back() else { return Ok(()) };
    let is_labelled = |(cells, words): (&Cells, &Words)| {
        let word = words.list.get(cells.code(last) as usize);
        word.is_some_and(|word| word.first_row == last && is_totals_word(&word.text))
    };
    let labelled = sheet.columns.iter().zip(words).position(is_labelled);
    let sums_up = |cells: &Cells, or_averages: bool| {
        let values = || {
            others
                .clone()
                .filter(|&row| cells.code(row) == NUMBER)
                .map(|row| cells.number(row).to_f64())
        };
        let (given, sum) = (cells.number(last).to_f64(), values().sum::<f64>());
        let near =
            |value: f64, within: f64| given != 0.0 && (value - given).abs() <= within * given.abs();
        near(sum, 1e-4) && (or_averages || values().all(|value| value.abs() < given.abs()))
            || or_averages && near(sum / others.len() as f64, 1e-2)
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
                words.numbers <= sheet.files().count()
                    && cells.numbers.len() > last
                    && cells.code(last) == NUMBER
            };
            (numeric().any(|(_, cells)| sums_up(cells, true))
                || sheet.columns.iter().zip(words).any(counts_rows))
            .then_some(column)
        }
        None if others.len() >= 4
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
