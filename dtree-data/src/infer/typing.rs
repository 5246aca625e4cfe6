//! Infers a column's type.

use dtree_model::schema::{FieldType, NumberType};
use dtree_model::text::quoted;
use dtree_model::{Diagnostic, DiagnosticKind, Result, message};

use super::cardinality::different_numbers;
use super::lints;
use super::words::Words;
use crate::origin::retyping;
use crate::read::{Cells, Declared, Sheet};

/// As many different numbers as a scale such as 1, 2, 3, `4+` may have.
const SCALE_STEPS: usize = 10;

/// A column's type, without a category's labels.
pub(super) struct Inferred {
    pub ty: FieldType,
    /// The warning to give if the column is used, where its cells allow another type.
    pub doubt: Option<Diagnostic>,
}

/// The type of a column, or `None` if every cell is missing.
pub(super) fn infer(sheet: &Sheet, column: usize, words: &Words) -> Result<Option<Inferred>> {
    let cells = &sheet.columns[column];
    let (name, text) = (quoted(&cells.name), || FieldType::Category(Vec::new()));
    let sure = |ty| Ok(Some(Inferred { ty, doubt: None }));
    let doubtful = |ty, cause, fix| {
        let doubt =
            Diagnostic::warning(DiagnosticKind::AmbiguousColumns, format!("{name} {cause}"));
        Ok(Some(Inferred { ty, doubt: Some(doubt.with_fix(fix)) }))
    };
    let as_text = retyping(&cells.name, "category");
    let strays = words.stray_cells();
    if words.numbers == 0 && words.labels().next().is_none() {
        return Ok(None);
    }
    match &cells.declared {
        Some(Declared::Exactly(ty)) => return sure(ty.clone()),
        Some(_) => return sure(FieldType::Number(number_type(cells))),
        None => {}
    }
    if words.numbers == 0 {
        let others = || words.strays().filter(|word| !word.is_true_or_false());
        match others().min_by_key(|word| word.first_row) {
            None if strays > 0 => return sure(FieldType::Bool),
            Some(other)
                if 10 * (others().map(|word| word.count).sum::<usize>() + words.unlisted)
                    <= strays =>
            {
                let cause = format!(
                    "has {} among its true and false, so it was read as text",
                    quoted(&other.text)
                );
                return doubtful(
                    text(),
                    cause,
                    message!("correct it, or accept that with ", as_text),
                );
            }
            _ => {}
        }
        lints::dressed_numbers(sheet, column, words)?;
        return sure(text());
    }
    let is_whole = !cells.notation.decimal;
    if is_whole && (cells.notation.huge || cells.notation.padded && strays > words.numbers) {
        return sure(text());
    }
    if is_whole && cells.notation.padded {
        let ty = number_type(cells);
        let fix = message!(
            "say ",
            as_text,
            " for codes, or ",
            retyping(&cells.name, ty.name()),
            " for amounts"
        );
        // Codes that hardly repeat could teach nothing.
        let different = different_numbers(cells, usize::MAX);
        return match strays == 0
            && (cells.notation.negative || different >= 10 && 2 * different > words.numbers)
        {
            true => doubtful(
                FieldType::Number(ty),
                "has leading zeros, but was read as numbers".into(),
                fix,
            ),
            false => doubtful(text(), "has leading zeros, so it was read as text".into(), fix),
        };
    }
    let Some(stray) = words.strays().min_by_key(|word| word.first_row) else {
        return sure(FieldType::Number(number_type(cells)));
    };
    lints::dressed_numbers(sheet, column, words)?;
    let steps = different_numbers(cells, SCALE_STEPS + 1);
    let is_scale = steps <= SCALE_STEPS && is_whole;
    let words_are_common =
        strays >= 3 && 20 * strays >= words.numbers && words.numbers >= 2 * steps;
    let is_mostly_words = strays > words.numbers && words.strays().count() > 3;
    match () {
        () if words.strays().any(lints::is_broken_number) => {
            Err(lints::stray(sheet, column, stray))
        }
        () if is_mostly_words => sure(text()),
        () if is_scale && (strays > words.numbers || words_are_common) => {
            let cause =
                format!("has {} among its numbers, so it was read as text", quoted(&stray.text));
            let other = match steps <= 2 && words.strays().all(|word| word.truth().is_some()) {
                true => {
                    message!("read it all as true and false with ", retyping(&cells.name, "bool"))
                }
                false => message!("keep the numbers with ", missing = [&stray.text]),
            };
            let fix = message!("accept that with ", as_text, ", or ", other);
            doubtful(text(), cause, fix)
        }
        () if is_whole
            && words.strays().count() > 3
            && 2 * (different_numbers(cells, usize::MAX) + words.strays().count())
                > sheet.rows() =>
        {
            let why = message!(
                quoted(&stray.text),
                " is not a number, and most cells of the column differ; if they are codes, leave it out with ",
                ignore = [&cells.name],
                ", and otherwise correct them"
            );
            Err(sheet.error(column, stray.first_row, why))
        }
        () => Err(lints::stray(sheet, column, stray)),
    }
}

/// The note for a column whose numbers are too long for the `f32` that an earlier model has.
pub(super) fn rounding(cells: &Cells, ty: &FieldType) -> Option<Diagnostic> {
    let is_rounded = *ty == FieldType::Number(NumberType::F32)
        && if cells.holds_floats() {
            number_type(cells) == NumberType::F64
        } else {
            !cells.is_exact_in_f32()
        };
    is_rounded.then(|| {
        let cause = format!(
            "{} has more digits than its field's `f32` holds, and was rounded",
            quoted(&cells.name)
        );
        let fix = message!("to keep them, use ", retyping(&cells.name, "f64"));
        Diagnostic::note(DiagnosticKind::AmbiguousColumns, cause).with_fix(fix)
    })
}

/// The first of `i32`, `i64`, `u64`, `f32` and `f64` that loses none of the numbers.
fn number_type(cells: &Cells) -> NumberType {
    let (numbers, mut row) = (cells.numbers.as_slice(), 0);
    if !cells.holds_floats() {
        while row < numbers.len() && numbers[row] as i64 == numbers[row] as i32 as i64 {
            row += 1;
        }
        return match (cells.notation.above_i64, row < numbers.len()) {
            (true, _) => NumberType::U64,
            (_, true) => NumberType::I64,
            _ => NumberType::I32,
        };
    }
    let values = || numbers.iter().map(|&bits| f64::from_bits(bits));
    let is_exact = |value: f64| f64::from(value as f32) == value;
    // Where two spellings of an `f32` are as short and as near, Rust prints one and most tools the other.
    let prints_back = |value: f64| {
        zmij::Buffer::new().format(value as f32).parse() == Ok(value)
            || (value as f32).to_string().parse() == Ok(value)
    };
    // Either rule alone keeps different numbers apart. A mix would merge 0.1 with `0.1f32 as f64`.
    let survives = !cells.notation.long || values().all(is_exact) || values().all(prints_back);
    if survives { NumberType::F32 } else { NumberType::F64 }
}
