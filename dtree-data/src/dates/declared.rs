//! A format that a file declares for its dates, in the letters of Java's `SimpleDateFormat`.

use chrono::format::{Parsed, StrftimeItems, parse};

pub(crate) struct DeclaredFormat {
    /// In chrono's letters.
    pattern: String,
}

impl DeclaredFormat {
    /// There is none if the pattern has a letter for something else than a date's or a time's parts.
    pub(crate) fn from_java(java: &str) -> Option<Self> {
        let letters: Vec<_> = java.chars().collect();
        let mut pattern = String::new();
        let mut is_quoted = false;
        for run in letters.chunk_by(|a, b| a == b && a.is_ascii_alphabetic()) {
            match run[0] {
                '\'' => is_quoted = !is_quoted,
                '%' => pattern += "%%",
                letter if is_quoted || !letter.is_ascii_alphabetic() => pattern.extend(run),
                letter => pattern += specifier(letter, run.len())?,
            }
        }
        Some(Self { pattern })
    }

    /// The text in ISO 8601 and UTC, if it has this format.
    pub(crate) fn to_iso(&self, text: &str) -> Option<String> {
        let mut parsed = Parsed::new();
        parse(&mut parsed, text, StrftimeItems::new(&self.pattern)).ok()?;
        // A setter refuses, and changes nothing, where the text has given that part.
        let has_time = parsed.hour_mod_12().is_some();
        _ = parsed.set_minute(0);
        if parsed.year().or(parsed.year_mod_100()).is_none() {
            return parsed.month().is_none().then_some(parsed.to_naive_time().ok()?.to_string());
        }
        if parsed.ordinal().is_none() {
            _ = parsed.set_month(1);
            _ = parsed.set_day(1);
        }
        if !has_time {
            return Some(parsed.to_naive_date().ok()?.to_string());
        }
        _ = parsed.set_offset(0);
        Some(parsed.to_datetime().ok()?.naive_utc().to_string())
    }
}

fn specifier(letter: char, count: usize) -> Option<&'static str> {
    Some(match (letter, count) {
        ('y', 2) => "%y",
        ('y', _) => "%Y",
        ('M', 1 | 2) => "%m",
        ('M', _) => "%B",
        ('d', _) => "%d",
        ('D', _) => "%j",
        ('E', _) => "%A",
        ('H', _) => "%H",
        ('h', _) => "%I",
        ('a', _) => "%p",
        ('m', _) => "%M",
        ('s', _) => "%S",
        ('S', 3) => "%3f",
        ('Z' | 'X', _) => "%#z",
        _ => return None,
    })
}

#[test]
fn declared_formats_give_iso_text() {
    let cases = [
        ("ddMMyyyy", "03022020", "2020-02-03"),
        ("MM/yy", "02/20", "2020-02-01"),
        ("yyyy-MM-dd'T'HH:mm:ssZ", "2020-02-03T01:00:00+0200", "2020-02-02 23:00:00"),
        ("h:mm a", "2:30 PM", "14:30:00"),
    ];
    for (java, text, iso) in cases {
        assert_eq!(DeclaredFormat::from_java(java).unwrap().to_iso(text).as_deref(), Some(iso));
    }
}
