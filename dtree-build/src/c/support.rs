//! The helpers that a header calls. It gets only those.

use dtree_runtime::ensemble::LN_2_PARTS;

use super::literals::real;
use super::template::fill;

/// Every piece, each before those that call it.
fn pieces() -> Vec<String> {
    let floats = |name, ty, bits: u32, infinity: u64| {
        fill!("floats", name, ty, bits, sign = bits - 1, limit = format!("{:#x}u", infinity << 1))
    };
    let ([high, low], [log_e, half, limit]) =
        (LN_2_PARTS.map(real), [std::f64::consts::LOG2_E, 0.5, 750.0].map(real));
    vec![
        fill!("bits"),
        fill!("long_bits"),
        fill!("count"),
        fill!("to_float"),
        floats("f32", "float", 32, f32::INFINITY.to_bits().into()),
        floats("f64", "double", 64, f64::INFINITY.to_bits()),
        fill!("float_bits"),
        fill!("reals"),
        fill!("exp", high, low, log_e, half, limit),
        fill!("ln"),
    ]
}

/// The functions and macros that a piece defines.
fn defined(piece: &str) -> impl Iterator<Item = &str> {
    let definitions = piece
        .lines()
        .filter(|line| line.starts_with("static inline") || line.starts_with("#define"));
    definitions.filter_map(|line| line[line.find('$')?..].split(['(', ' ']).next())
}

pub(super) fn needed_by(code: &str) -> String {
    pieces().into_iter().rev().fold(String::new(), |later, piece| {
        let is_used = defined(&piece).any(|name| later.contains(name) || code.contains(name));
        if is_used { piece + &later } else { later }
    })
}
