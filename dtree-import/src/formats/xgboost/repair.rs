//! XGBoost writes some things that are not JSON: a bare `NaN` at each categorical split, a bare
//! `Infinity`, and a name's `\u` without a second backslash.

/// No value is below NaN or −∞, and XGBoost takes none that is below the least `f32`.
const LEAST: &str = "-3.4028235e38";
const BARE_WORDS: [(&str, &str); 3] = [("NaN", LEAST), ("-Infinity", LEAST), ("Infinity", "null")];

/// The text as JSON, if it has any of those. +∞ becomes `null`.
pub(crate) fn repaired(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut json = Vec::with_capacity(rest.len());
    let mut is_in_string = false;
    let mut is_changed = false;
    while let [byte, after @ ..] = rest {
        let bare = || BARE_WORDS.iter().find(|(word, _)| rest.starts_with(word.as_bytes()));
        if is_in_string && *byte == b'\\' {
            if lacks_digits(after) {
                json.push(b'\\');
                is_changed = true;
            }
            let (escape, later) = rest.split_at(rest.len().min(2));
            json.extend(escape);
            rest = later;
        } else if !is_in_string
            && matches!(byte, b'N' | b'I' | b'-')
            && let Some((word, number)) = bare()
        {
            json.extend(number.as_bytes());
            rest = &rest[word.len()..];
            is_changed = true;
        } else {
            is_in_string ^= *byte == b'"';
            json.push(*byte);
            rest = after;
        }
    }
    is_changed.then_some(json)
}

/// Whether what follows a backslash starts as a code point does, and is none.
fn lacks_digits(escape: &[u8]) -> bool {
    let [b'u', digits @ ..] = escape else { return false };
    digits.first_chunk::<4>().is_none_or(|digits| !digits.iter().all(u8::is_ascii_hexdigit))
}
