//! Shows users' text safely, and words the parts that messages share.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// The text with line breaks, terminal escapes and direction overrides spelled out, as in `\n`.
pub fn printable(text: &str) -> Cow<'_, str> {
    let hidden = |c: char| {
        c.is_control()
            || matches!(
                c,
                '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            )
            || matches!(c, '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(hidden) {
        return text.into();
    }
    let spell = |c: char| if hidden(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(spell).collect()
}

/// A count and its noun: "1 row", "2 rows".
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// A number for people to read, to about four significant digits.
pub fn rounded(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        1e3..1e15 => format!("{number:.0}"),
        1e-4..1e3 => format!("{number:.3e}").parse().unwrap_or(number).to_string(),
        _ => format!("{number:.3e}"),
    }
}

/// The shortest number from `alpha` up that is below `next`, so that it gives the same tree. It
/// serves for leaf costs too.
pub fn alpha_within(alpha: f64, next: f64) -> String {
    let rounded_up = |digits: usize| {
        let read = |value: f64| format!("{value:.digits$e}").parse().unwrap_or(value);
        let nearest: f64 = read(alpha);
        if nearest >= alpha { nearest } else { read(alpha * (1.0 + 10f64.powi(-(digits as i32)))) }
    };
    let shown = (3..15)
        .map(rounded_up)
        .find(|shown| (alpha..next * (1.0 - 1e-9)).contains(shown))
        .unwrap_or(alpha);
    format!("{shown:?}")
}

/// The form in which names and labels are compared: trimmed, with accents composed.
pub fn normalized(text: &str) -> String {
    let text =
        text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'));
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// The text in backticks, cut short if it is long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("`{}…`", printable(&text[..end])),
        None => format!("`{}`", printable(text)),
    }
}

/// The nearest of the choices as a question, or else the first few of them.
pub fn suggestion<'a>(given: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 12;
    let choices: Vec<_> = choices.into_iter().collect();
    let start = |text: &str| text.chars().take(80).collect::<String>().to_lowercase();
    let likeness =
        |choice: &str| strsim::normalized_damerau_levenshtein(&start(given), &start(choice));
    let nearest = choices.iter().map(|c| (likeness(c), c)).rev().max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((0.55.., choice)) => format!("did you mean {}?", quoted(choice)),
        _ => {
            let listed: Vec<_> = choices.iter().take(LISTED).map(|choice| quoted(choice)).collect();
            let more = if choices.len() > LISTED { ", …" } else { "" };
            format!("the choices are {}{more}", listed.join(", "))
        }
    }
}
