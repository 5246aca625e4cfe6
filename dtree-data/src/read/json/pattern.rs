//! Reads a record that differs from the one before only in plain values, as most in a file do.
//! Unoptimised in the macro, the parser takes six times as long over the same keys again.

/// Where a value starts and ends in the text.
pub(super) type Span = (usize, usize);

/// What stands around the values of a record that the parser has accepted.
#[derive(Default)]
pub(super) struct Pattern<'a> {
    /// The text before each value, and after the last.
    gaps: Vec<&'a [u8]>,
}

impl<'a> Pattern<'a> {
    pub(super) fn of(text: &'a [u8], record: Span, values: &[Span]) -> Self {
        let starts = [record.0].into_iter().chain(values.iter().map(|value| value.1));
        let ends = values.iter().map(|value| value.0).chain([record.1]);
        Self { gaps: starts.zip(ends).map(|(start, end)| &text[start..end]).collect() }
    }

    /// The end of the record that starts `at` a byte, if it has this pattern. It then fills in the `values`.
    pub(super) fn matches(&self, text: &[u8], mut at: usize, values: &mut [Span]) -> Option<usize> {
        let (gaps, mut index) = (self.gaps.as_slice(), 0);
        while index < gaps.len() && !values.is_empty() {
            let end = at + gaps[index].len();
            if end > text.len() || text[at..end] != *gaps[index] {
                return None;
            }
            if index == values.len() {
                return Some(end);
            }
            at = plain_value(text, end);
            if at == end {
                return None;
            }
            (values[index], index) = ((end, at), index + 1);
        }
        None
    }
}

/// The end of a number, a constant or a string without escapes, or else its `start`.
fn plain_value(text: &[u8], start: usize) -> usize {
    let mut at = start;
    macro_rules! take {
        ($bytes:pat) => {{
            let is_next = at < text.len() && matches!(text[at], $bytes);
            at += is_next as usize;
            is_next
        }};
    }
    macro_rules! digits {
        () => {{
            let first = at;
            while take!(b'0'..=b'9') {}
            at > first
        }};
    }
    let is_plain = if take!(b'"') {
        while take!(b' ' | b'!' | b'#'..=b'[' | b']'..) {}
        take!(b'"')
    } else if take!(b'n' | b't' | b'f') {
        while take!(b'a'..=b'z') {}
        matches!(&text[start..at], b"null" | b"true" | b"false")
    } else {
        take!(b'-');
        (take!(b'0') || digits!())
            && (!take!(b'.') || digits!())
            && (!take!(b'e' | b'E') || (take!(b'+' | b'-'), digits!()).1)
    };
    if is_plain { at } else { start }
}

#[test]
fn a_plain_value_is_one_to_the_parser_too() {
    let (mut random, mut plain) = (fastrand::Rng::with_seed(5), 0);
    let pieces =
        ["0", "17", "-", "+", ".", "e", "E", "\"", "\"", "é", "\t", "null", "true", "fals", "!"];
    for _ in 0..50_000 {
        let text: String =
            (0..random.usize(1..6)).map(|_| random.choice(pieces).unwrap()).collect();
        let is_whole = plain_value(text.as_bytes(), 0) == text.len();
        let is_json =
            serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok() && text.trim() == text;
        assert_eq!(is_whole, is_json, "{text}");
        plain += usize::from(is_whole);
    }
    assert!(plain > 1000);
}
