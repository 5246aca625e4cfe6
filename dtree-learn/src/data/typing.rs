//! Infers a column's type.

use std::collections::HashSet;

use super::suspects;
use super::words::Words;
use crate::Result;
use crate::read::{Cells, Sheet};
use crate::schema::{FieldType, NumberType};

/// As many different numbers as a scale such as 1, 2, 3, `4+` may have.
const SCALE_STEPS: usize = 10;

/// The type of a column, without a category's labels, or `None` if every cell is missing.
pub(super) fn infer(sheet: &Sheet, column: usize, words: &Words) -> Result<Option<FieldType>> {
    let cells = &sheet.columns[column];
    let text = Ok(Some(FieldType::Category(Vec::new())));
    let strays = words.strays().map(|word| word.count).sum::<usize>() + words.unlisted;
    if words.numbers == 0 {
        if words.labels().next().is_none() {
            return Ok(None);
        }
        if strays > 0 && words.strays().all(|word| word.is_true_or_false()) {
            return Ok(Some(FieldType::Bool));
        }
        suspects::dressed_numbers(sheet, column, words)?;
        return text;
    }
    if !cells.form.decimal && (cells.form.padded || cells.form.huge) {
        return text;
    }
    let Some(stray) = words.strays().min_by_key(|word| word.first_row) else {
        return Ok(Some(FieldType::Number(number_type(cells))));
    };
    suspects::dressed_numbers(sheet, column, words)?;
    let mut steps = HashSet::new();
    let is_scale = cells.each_number().all(|(_, number)| {
        steps.insert(number.to_f64().to_bits());
        steps.len() <= SCALE_STEPS
    }) && !cells.form.decimal;
    let repeats = words.numbers >= 2 * steps.len();
    let words_are_common = strays >= 3 && 20 * strays >= words.numbers;
    let mostly_words = strays > words.numbers && (is_scale || words.strays().count() > 3);
    if (mostly_words || is_scale && repeats && words_are_common)
        && !words.strays().any(suspects::is_broken_number)
    {
        return text;
    }
    Err(suspects::stray(sheet, column, stray))
}

/// The first of `i32`, `i64`, `u64`, `f32` and `f64` that loses none of the numbers.
fn number_type(cells: &Cells) -> NumberType {
    let (numbers, mut row) = (cells.numbers.as_slice(), 0);
    if !cells.holds_floats() {
        while row < numbers.len() && numbers[row] as i64 == numbers[row] as i32 as i64 {
            row += 1;
        }
        return match (cells.form.above_i64, row < numbers.len()) {
            (true, _) => NumberType::U64,
            (_, true) => NumberType::I64,
            _ => NumberType::I32,
        };
    }
    let values = || numbers.iter().map(|&bits| f64::from_bits(bits));
    let is_exact = |value: f64| f64::from(value as f32) == value;
    let prints_back = |value: f64| zmij::Buffer::new().format(value as f32).parse() == Ok(value);
    // Either rule alone keeps different numbers apart. A mix would merge 0.1 with `0.1f32 as f64`.
    let survives = !cells.form.long || values().all(is_exact) || values().all(prints_back);
    if survives { NumberType::F32 } else { NumberType::F64 }
}
