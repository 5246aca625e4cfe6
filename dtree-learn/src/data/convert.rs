//! From a column's cells to keys of a known type.

use dtree_runtime::key;

use super::words::{Word, Words};
use super::{Column, Keys, suspects};
use crate::Result;
use crate::read::{NUMBER, Sheet, TOO_MANY};
use crate::schema::{FieldType, Key, Number, NumberType};
use crate::text::quoted;

/// A tree can route an infinity, or a fraction in a whole column, but cannot be trained on either.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Training,
    Prediction,
}

/// Takes the cells out of the sheet. A label that the type lacks becomes a missing value.
pub(super) fn convert(
    sheet: &mut Sheet,
    column: usize,
    words: &Words,
    ty: &FieldType,
    purpose: Purpose,
) -> Result<Column> {
    let meaning = |word: &Word| match ty {
        _ if word.count == 0 => Ok(None),
        FieldType::Category(labels) => {
            Ok(labels.binary_search(&word.text).ok().map(|index| index as Key))
        }
        _ if word.missing_value => Ok(None),
        FieldType::Bool => word.truth().map(|truth| Some(truth.into())).ok_or_else(|| {
            sheet.error(
                column,
                word.first_row,
                format!("{} is neither true nor false", quoted(&word.text)),
            )
        }),
        FieldType::Number(ty) => {
            let infinity = word.infinity().filter(|_| purpose == Purpose::Prediction);
            infinity
                .and_then(|value| ty.key(Number::F64(value)))
                .map(Some)
                .ok_or_else(|| suspects::stray(sheet, column, word))
        }
    };
    let meanings = words.list.iter().map(meaning).collect::<Result<Vec<_>>>()?;
    number_keys(sheet, column, ty, purpose)?;
    let rows = sheet.rows();
    let cells = &mut sheet.columns[column];
    let (mut keys, codes) = (std::mem::take(&mut cells.numbers), std::mem::take(&mut cells.codes));
    keys.resize(rows, 0);
    let mut missing = Vec::new();
    let (mut row, slots, codes, meanings) =
        (0, keys.as_mut_slice(), codes.as_slice(), meanings.as_slice());
    while row < codes.len() {
        match codes[row] {
            NUMBER => {}
            code if code != TOO_MANY
                && let Some(key) = meanings[code as usize] =>
            {
                slots[row] = key
            }
            _ => {
                missing.resize(rows, false);
                (missing[row], slots[row]) = (true, 0);
            }
        }
        row += 1;
    }
    if matches!(ty, FieldType::Number(ty) if ty.bytes() == 8) {
        keys.shrink_to_fit();
        return Ok(Column { keys: Keys::Wide(keys), missing });
    }
    let mut narrow = vec![0; rows];
    let (mut row, target) = (0, narrow.as_mut_slice());
    while row < rows {
        target[row] = slots[row] as u32;
        row += 1;
    }
    Ok(Column { keys: Keys::Narrow(narrow), missing })
}

/// Replaces each number by its key.
fn number_keys(sheet: &mut Sheet, column: usize, ty: &FieldType, purpose: Purpose) -> Result<()> {
    let cells = &mut sheet.columns[column];
    let (floats, small) = (cells.holds_floats(), !cells.form.above_i64);
    let (numbers, mut row) = (cells.numbers.as_mut_slice(), 0);
    // The inferred types first, in loops that are fast unoptimised. They stop at a misfit.
    match ty {
        FieldType::Number(NumberType::F32) if floats => {
            while row < numbers.len()
                && let value @ f32::MIN..=f32::MAX = f64::from_bits(numbers[row]) as f32
            {
                numbers[row] = key::f32(value) as Key;
                row += 1;
            }
        }
        FieldType::Number(NumberType::F64) if floats => {
            while row < numbers.len() {
                numbers[row] = key::f64(f64::from_bits(numbers[row]));
                row += 1;
            }
        }
        FieldType::Number(NumberType::I32) if !floats && small => {
            while row < numbers.len() && numbers[row] as i64 == numbers[row] as i32 as i64 {
                numbers[row] = key::i32(numbers[row] as i32) as Key;
                row += 1;
            }
        }
        _ => {}
    }
    for row in row..cells.numbers.len() {
        let cells = &mut sheet.columns[column];
        if cells.code(row) != NUMBER {
            continue;
        }
        let number = cells.number(row);
        let key = match ty {
            FieldType::Number(ty) if purpose == Purpose::Prediction => ty.key_to_route(number),
            FieldType::Number(ty) => ty.key(number),
            _ => NumberType::U8.key(number).filter(|&key| key <= 1),
        };
        let Some(key) = key else {
            let why = format!(
                "{number} does not fit the field's type, `{}`; correct it, or train with `types = {{ {:?}: f64 }}` or another type that holds it, or without the column",
                ty.name(),
                cells.name
            );
            return Err(sheet.error(column, row, why));
        };
        cells.numbers[row] = key;
    }
    Ok(())
}
