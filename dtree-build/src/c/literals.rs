//! Constants, and users' text.

use dtree_model::schema::{Key, Number, NumberType};

use super::template::{fill, indented};

/// Any text as the inside of a string or a comment. It is ASCII, and cannot close either, form a
/// trigraph, or hold the `$` that stands for the model's name.
pub(super) fn escaped(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
        b' '..=b'~' if !b"*$".contains(&byte) => (byte as char).into(),
        _ => format!("\\{byte:03o}"),
    };
    text.bytes().map(escape).collect()
}

pub(super) fn number(ty: NumberType, key: Key) -> String {
    match ty.number(key) {
        Number::F32(_) => format!("{}f", ty.number(key)),
        // A minus is an operator, and this number's opposite has no signed type.
        Number::Whole(least) if key == 0 && least < i16::MIN.into() => {
            format!("({} - 1)", least + 1)
        }
        Number::Whole(whole) if matches!(ty, NumberType::U32 | NumberType::U64) => {
            format!("{whole}u")
        }
        number => number.to_string(),
    }
}

/// The bits of an `f64`, which a `double` may be too narrow for.
pub(super) fn real(value: f64) -> String {
    format!("UINT64_C({:#018x}) /* {value:?} */", value.to_bits())
}

/// Declares an array that stays in flash.
pub(super) fn bytes(name: &str, bytes: &[u8]) -> String {
    let line =
        |bytes: &[u8]| Vec::from_iter(bytes.iter().map(|byte| format!("{byte:#04x},"))).join(" ");
    fill!("bytes", name, lines = indented(1, bytes.chunks(16).map(line)))
}
