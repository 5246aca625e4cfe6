//! From a column's cells to keys of a known type.

use std::cell::LazyCell;
use std::collections::HashMap;

use dtree_model::schema::{FieldType, Key, Number, NumberType, find_label};
use dtree_model::text::quoted;
use dtree_model::{Column, Keys, Result};
use dtree_runtime::key;

use super::lints;
use super::words::{Word, Words};
use crate::origin::{Converted, Purpose, misfit};
use crate::read::{Cells, NUMBER, Sheet, TOO_MANY};

/// What a label has in common with its other spellings: `1.0` and `01` with `1`, `1e-05` with
/// `0.00001`, `'a'` with `a`, and `True` with `true`.
fn essence(label: &str) -> String {
    let label = label.trim_matches('\'');
    if let Ok(truth) = label.to_ascii_lowercase().parse::<bool>() {
        return truth.to_string();
    }
    let whole =
        label.split_once(['.', ',']).filter(|parts| parts.1.bytes().all(|digit| digit == b'0'));
    whole
        .map_or(label, |parts| parts.0)
        .parse::<i128>()
        .map(|number| number.to_string())
        .unwrap_or_else(|_| {
            label
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite() && number.fract() != 0.0)
                .map_or(label.into(), |number| number.to_string())
        })
}

/// Finds a column's word among some labels: as it is, or else as the only one with its essence.
/// Text that a file declares to be text has no other spellings.
pub(super) fn label_finder<'a>(
    cells: &Cells,
    labels: &'a [String],
) -> impl Fn(&String) -> Option<usize> + use<'a> {
    let respelled = if cells.is_text() { &[] } else { labels };
    let by_essence = LazyCell::new(|| {
        let mut found = HashMap::new();
        for (index, label) in respelled.iter().enumerate() {
            found.entry(essence(label)).and_modify(|only| *only = None).or_insert(Some(index));
        }
        found
    });
    move |word| find_label(labels, word).or_else(|| *by_essence.get(&essence(word))?)
}

/// Takes the cells out of the sheet. A label that the type lacks becomes a missing value.
pub(super) fn convert(
    sheet: &mut Sheet,
    column: usize,
    words: &Words,
    ty: &FieldType,
    purpose: Purpose,
) -> Result<Converted> {
    super::check_usable(sheet, column)?;
    let find = label_finder(
        &sheet.columns[column],
        if let FieldType::Category(labels) = ty { labels } else { &[] },
    );
    let meaning = |word: &Word| match ty {
        _ if word.count == 0 || word.is_listed => Ok(None),
        FieldType::Category(_) => Ok(find(&word.text).map(|index| index as Key)),
        _ if word.missing_value => Ok(None),
        FieldType::Bool => word.truth().map(|truth| Some(truth.into())).ok_or_else(|| {
            sheet.error(
                column,
                word.first_row,
                format!("{} is neither true nor false", quoted(&word.text)),
            )
        }),
        FieldType::Number(ty) => {
            // Other libraries take a column of truth values as the numbers 1 and 0.
            let truth = || word.text.to_lowercase().parse::<bool>().ok().map(f64::from);
            let number = word.infinity().filter(|_| purpose != Purpose::Training).or_else(truth);
            number
                .and_then(|value| ty.key(Number::F64(value)))
                .map(Some)
                .ok_or_else(|| lints::stray(sheet, column, word))
        }
    };
    let meanings = words.list.iter().map(meaning).collect::<Result<Vec<_>>>()?;
    let is_unseen = |(word, meaning): &(&Word, &Option<Key>)| {
        matches!(ty, FieldType::Category(_))
            && meaning.is_none()
            && word.count > 0
            && !word.missing_label
    };
    let unseen = words
        .list
        .iter()
        .zip(&meanings)
        .filter(is_unseen)
        .map(|(word, _)| (word.text.clone(), word.count));
    let unseen = unseen.chain((words.unlisted > 0).then(|| ("…".into(), words.unlisted))).collect();
    number_keys(sheet, column, ty, purpose)?;
    let rows = sheet.rows();
    let cells = &mut sheet.columns[column];
    let (mut keys, codes) = (std::mem::take(&mut cells.numbers), std::mem::take(&mut cells.codes));
    keys.resize(rows, 0);
    let mut missing = Vec::new();
    let (mut row, slots, codes, meanings) =
        (0, keys.as_mut_slice(), codes.as_slice(), meanings.as_slice());
    while row < codes.len() {
        if codes[row] != NUMBER {
            match if codes[row] == TOO_MANY { None } else { meanings[codes[row] as usize] } {
                Some(key) => slots[row] = key,
                None => {
                    missing.resize(rows, false);
                    (missing[row], slots[row]) = (true, 0);
                }
            }
        }
        row += 1;
    }
    if matches!(ty, FieldType::Number(ty) if ty.bytes() == 8) {
        keys.shrink_to_fit();
        return Ok(Converted { column: Column { keys: Keys::Wide(keys), missing }, unseen });
    }
    let mut narrow = vec![0; rows];
    let (mut row, target) = (0, narrow.as_mut_slice());
    while row < rows {
        target[row] = slots[row] as u32;
        row += 1;
    }
    Ok(Converted { column: Column { keys: Keys::Narrow(narrow), missing }, unseen })
}

/// Replaces each number by its key.
fn number_keys(sheet: &mut Sheet, column: usize, ty: &FieldType, purpose: Purpose) -> Result<()> {
    let cells = &mut sheet.columns[column];
    let (floats, small) = (cells.holds_floats(), !cells.notation.above_i64);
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
            FieldType::Number(ty) => purpose.key(*ty, number),
            _ => NumberType::U8.key(number).filter(|&key| key <= 1),
        };
        let Some(key) = key else {
            let why = misfit(number, &cells.name, ty);
            return Err(sheet.error(column, row, why));
        };
        cells.numbers[row] = key;
    }
    Ok(())
}
