//! Reads a number, and notes how it is written.

use super::labels::unquoted;
use dtree_model::schema::{Number, POWERS_OF_TEN};

/// A number whose digits, without the mark, are less than this survives the trip through `f32`:
/// floats lie closer together there than numbers of so many places do.
pub(super) const SHORT: u64 = 8_000_000;

/// The two bytes that may be a decimal mark. They are the same once `decimal` is given.
#[derive(Clone, Copy)]
pub(super) struct Marks(u8, u8);

impl Marks {
    pub(super) const POINT: Self = Self(b'.', b'.');

    pub(super) fn new(decimal: Option<char>) -> Self {
        decimal.map_or(Self(b'.', b','), |mark| Self(mark as u8, mark as u8))
    }
}

/// What a column shows about the point or the comma.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    pub first_row: Option<usize>,
    /// Somewhere it stands where it cannot group thousands.
    pub surely_decimal: bool,
}

impl Mark {
    #[inline(always)]
    pub(super) fn note(&mut self, row: usize, could_group: bool) {
        self.first_row = match self.first_row {
            None => Some(row),
            earlier => earlier,
        };
        self.surely_decimal |= !could_group;
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scanned {
    Whole {
        magnitude: u64,
        negative: bool,
        padded: bool,
    },
    /// A whole number beyond 64 bits.
    Huge(f64),
    Decimal {
        value: f64,
        mark: u8,
        is_short: bool,
        could_group: bool,
    },
    Other,
}

impl Scanned {
    /// A number whose notation is not known.
    pub(super) fn of(number: Number) -> Self {
        match number {
            Number::Whole(whole) => Self::Whole {
                magnitude: whole.unsigned_abs() as u64,
                negative: whole < 0,
                padded: false,
            },
            _ => Self::Decimal {
                value: number.to_f64(),
                mark: 0,
                is_short: false,
                could_group: false,
            },
        }
    }
    #[inline(always)]
    pub(super) fn value(self) -> f64 {
        match self {
            Self::Whole { magnitude, negative: true, .. } => -(magnitude as f64),
            Self::Whole { magnitude, .. } => magnitude as f64,
            Self::Huge(value) | Self::Decimal { value, .. } => value,
            Self::Other => f64::NAN,
        }
    }
}

/// Reads up to 15 digits with a sign and a mark, which is most cells. The digits and the power of
/// ten are exact in an `f64`, so one division rounds as the standard parser does.
#[inline(always)]
pub(super) fn scan(bytes: &[u8], start: usize, end: usize, marks: Marks) -> Scanned {
    let negative = bytes[start] == b'-';
    let first = start + negative as usize;
    if end - first > 15 || end == first {
        return Scanned::Other;
    }
    let (mut magnitude, mut at, mut mark_at) = (0u64, first, end);
    while at < end {
        let byte = bytes[at];
        if let b'0'..=b'9' = byte {
            magnitude = magnitude * 10 + (byte - b'0') as u64;
        } else if mark_at == end && end - first > 1 && (byte == marks.0 || byte == marks.1) {
            mark_at = at;
        } else {
            return Scanned::Other;
        }
        at += 1;
    }
    let zero_first = bytes[first] == b'0';
    if mark_at == end {
        return Scanned::Whole {
            magnitude,
            negative,
            padded: zero_first && end - first > 1 && !negative,
        };
    }
    static POWERS: [f64; 23] = POWERS_OF_TEN;
    let places = end - mark_at - 1;
    let value = magnitude as f64 / POWERS[places];
    Scanned::Decimal {
        value: if negative { -value } else { value },
        mark: bytes[mark_at],
        is_short: magnitude < SHORT,
        could_group: places == 3 && !zero_first && matches!(mark_at - first, 1..=3),
    }
}

/// Reads every other form of number.
pub(super) fn scan_slowly(cell: &[u8], marks: Marks) -> Scanned {
    let Ok(text) = str::from_utf8(cell) else { return Scanned::Other };
    if let Ok(value) = text.parse::<f64>() {
        match cell.iter().find(|byte| matches!(byte, b'.' | b'e' | b'E')) {
            _ if !value.is_finite() => return Scanned::Other,
            None => return whole(text, value),
            Some(b'.') if marks.0 != b'.' => {}
            Some(&mark) => {
                return Scanned::Decimal {
                    value,
                    mark,
                    is_short: is_short(text, value),
                    could_group: false,
                };
            }
        }
    }
    let tidy = unquoted(text).trim().replace('−', "-");
    let ungrouped = (marks.0 == marks.1).then(|| ungrouped(&tidy, marks.0.into())).flatten();
    match ungrouped.unwrap_or(tidy) {
        tidy if tidy.is_empty() => Scanned::Other,
        tidy if tidy != text => match scan(tidy.as_bytes(), 0, tidy.len(), marks) {
            Scanned::Other => scan_slowly(tidy.as_bytes(), marks),
            number => number,
        },
        tidy if marks.1 == b',' && tidy.contains(',') => {
            match tidy.replacen(',', ".", 1).parse::<f64>() {
                Ok(value) if value.is_finite() => Scanned::Decimal {
                    value,
                    mark: b',',
                    is_short: is_short(text, value),
                    could_group: false,
                },
                _ => Scanned::Other,
            }
        }
        _ => Scanned::Other,
    }
}

/// The same as having digits below [`SHORT`], for a number in any notation.
fn is_short(text: &str, value: f64) -> bool {
    let digits =
        || text.bytes().take_while(|byte| !matches!(byte, b'e' | b'E')).filter(u8::is_ascii_digit);
    text.len() < 16
        && digits().skip_while(|&digit| digit == b'0').count() <= 6
        && (value as f32).is_normal()
}

fn whole(text: &str, value: f64) -> Scanned {
    match text.trim_start_matches(['+', '-']).parse() {
        Ok(magnitude) => Scanned::Whole {
            magnitude,
            negative: text.starts_with('-'),
            padded: text.starts_with('0'),
        },
        Err(_) => Scanned::Huge(value),
    }
}

/// The number without its thousands separators, if it has well-placed ones.
pub(crate) fn ungrouped(text: &str, decimal: char) -> Option<String> {
    let (whole, fraction) = text.split_at(text.find(decimal).unwrap_or(text.len()));
    let digits = whole.strip_prefix(['-', '+']).unwrap_or(whole);
    let separator = digits.chars().find(|c| ",. '’_\u{a0}\u{202f}".contains(*c))?;
    let groups: Vec<_> = digits.split(separator).collect();
    // India groups by two above the first thousand.
    let sized = matches!(&groups[..], [first, middle @ .., last]
        if matches!(first.len(), 1..=3) && last.len() == 3 && middle.iter().all(|group| matches!(group.len(), 2 | 3)));
    let all_digits =
        groups.concat().bytes().chain(fraction.bytes().skip(1)).all(|byte| byte.is_ascii_digit());
    (sized && all_digits && !digits.starts_with('0'))
        .then(|| whole.replace(separator, "") + fraction)
}

/// Whether the text is a number under this decimal mark, and none under the other.
pub(super) fn needs_mark(text: &str, mark: char) -> bool {
    let is_number = |mark| scan_slowly(text.as_bytes(), Marks::new(Some(mark))) != Scanned::Other;
    is_number(mark) && !is_number(if mark == ',' { '.' } else { ',' })
}

/// Whether the text is a number with either decimal mark.
pub(crate) fn looks_numeric(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit() || "+-−.,".contains(c))
        && scan_slowly(text.as_bytes(), Marks::new(None)) != Scanned::Other
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_scan_agrees_with_the_standard_parser() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..50_000 {
            let text: String = (0..random.usize(1..16))
                .map(|_| random.choice("00123456789.-".chars().collect::<Vec<_>>()).unwrap())
                .collect();
            let scanned = scan(text.as_bytes(), 0, text.len(), Marks::new(None));
            let value = (scanned != Scanned::Other).then(|| scanned.value().to_bits());
            assert_eq!(value, text.parse::<f64>().ok().map(f64::to_bits), "{text}");
        }
    }
}
