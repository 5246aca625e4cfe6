//! Fills the pieces of C in `templates`. There, `@name` stands for a value, as does `@name{}` within
//! a word. The lines between `@if name`, `@else` and `@end` are kept or dropped by whether the value
//! is set: an empty one, 0 and `false` are not.

use std::fmt::Display;

/// Takes a template's name, and then `name = value` or a variable for each of its values.
macro_rules! fill {
    ($template:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        $($(let $name = &$value;)?)*
        $crate::c::template::filled(include_str!(concat!("templates/", $template, ".h")), &[$((stringify!($name), &$name)),*])
    }};
}
pub(super) use fill;

pub(super) fn filled(template: &str, values: &[(&str, &dyn Display)]) -> String {
    let value = |name: &str| {
        values
            .iter()
            .find(|value| value.0 == name)
            .expect("a template's values are given")
            .1
            .to_string()
    };
    let (mut text, mut conditions) = (String::new(), Vec::new());
    for line in template.lines() {
        match (line, line.strip_prefix("@if ")) {
            (_, Some(name)) => conditions.push(!["", "0", "false"].contains(&value(name).as_str())),
            ("@else", _) => conditions.last_mut().into_iter().for_each(|last| *last = !*last),
            ("@end", _) => drop(conditions.pop()),
            _ if conditions.contains(&false) => {}
            _ => {
                let mut pieces = line.split('@');
                text.extend(pieces.next());
                for piece in pieces {
                    let end = piece
                        .find(|c: char| !c.is_ascii_lowercase() && c != '_')
                        .unwrap_or(piece.len());
                    text.extend([&value(&piece[..end]), piece[end..].trim_start_matches("{}")]);
                }
                text.push('\n');
            }
        }
    }
    text + "\n"
}

/// Lines at a depth, without a last line break.
pub(super) fn indented(depth: usize, lines: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(lines.into_iter().map(|line| "    ".repeat(depth) + &line)).join("\n")
}
