//! Tells a date by its look. It takes forms that cannot be put in order, too: a column of them is
//! still no category.

use chrono::format::{Parsed, StrftimeItems, parse_and_remainder};
use chrono::{Datelike, Month, Weekday};

use super::forms::{self, FULL_YEAR_DIGITS, Order};

/// Words that may stand among a date's numbers.
const MARKS: &str = "t z am pm a p m utc gmt st nd rd th of at 年 月 日 时 時 分 秒 년 월 일";
/// The order of a date's parts, once only spaces are left between them.
const ORDERS: [&str; 13] = [
    "%Y %m %d",
    "%Y %d %m",
    "%d %m %Y",
    "%m %d %Y",
    "%Y %B %d",
    "%d %B %Y",
    "%B %d %Y",
    "%B %d %H %M %S %Y",
    "%d %B %y",
    "%B %d %y",
    "%d %m %y",
    "%m %d %y",
    "%y %m %d",
];
/// A time that comes first has at most this many numbers.
const MOST_CLOCK_PARTS: usize = 3;
/// A year, a month and a day.
const DATE_PARTS: usize = 3;

/// How plainly a text is a date or a time.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// As `2024-01-31` and `Jan 31, 2024` are.
    Plain,
    /// As `12:30` and `10-26-26` are, which may also be ratios or codes.
    Possible,
}

pub(crate) fn form_of(text: &str) -> Option<Form> {
    if !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let parts = parts(text)?;
    let has_clock = text.contains(':');
    let is_year =
        |part: &&str| part.len() == FULL_YEAR_DIGITS && part.parse().is_ok_and(forms::is_recent);
    let is_plain = parts.iter().any(|part| is_year(part) || month(part).is_some())
        || has_clock && parts.len() > MOST_CLOCK_PARTS;

    let starts = if has_clock { 0..=MOST_CLOCK_PARTS } else { 0..=0 };
    let has_date = starts.filter_map(|start| parts.get(start..)).any(starts_with_date)
        || matches!(parts[..], [year, month] if is_year(&year) && is_month_number(month));
    if has_date && is_plain {
        return Some(Form::Plain);
    }
    // That leaves a time of day, a date without marks, and one with a short year.
    match forms::moment(text, Order::DayFirst) {
        Some(moment) if moment.has_date && !moment.has_short_year && parts.len() < DATE_PARTS => {
            let is_packed = parts[0].len() > FULL_YEAR_DIGITS;
            is_packed.then_some(Form::Plain)
        }
        Some(_) => Some(Form::Possible),
        None => (has_date && parts.len() == DATE_PARTS).then_some(Form::Possible),
    }
}

fn is_month_number(part: &str) -> bool {
    part.len() == 2 && part.parse().is_ok_and(|month: u8| Month::try_from(month).is_ok())
}

/// The short name of the month that a word starts to spell.
fn month(word: &str) -> Option<&str> {
    let short = word.get(..3)?;
    let name = short.parse::<Month>().ok()?.name();
    name.get(..word.len())?.eq_ignore_ascii_case(word).then_some(short)
}

/// The text's numbers and months, unless it has a word that no date has.
fn parts(text: &str) -> Option<Vec<&str>> {
    let mut parts = Vec::new();
    let mut rest = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    while let Some(first) = rest.chars().next() {
        let is_alike =
            |c: char| c.is_alphanumeric() && c.is_ascii_digit() == first.is_ascii_digit();
        let (word, after) = rest.split_at(rest.find(|c| !is_alike(c)).unwrap_or(rest.len()));
        if first.is_ascii_digit() {
            parts.push(word);
        } else if let Some(month) = month(word) {
            parts.push(month);
        } else {
            // A zone's name can be nearly anything, and follows a time.
            let follows_time = text[..text.len() - rest.len()].contains(':');
            let is_mark = MARKS.split(' ').any(|mark| mark.eq_ignore_ascii_case(word));
            if !is_mark && !follows_time && word.parse::<Weekday>().is_err() {
                return None;
            }
        }
        rest = after.trim_start_matches(|c: char| !c.is_alphanumeric());
    }
    Some(parts)
}

fn starts_with_date(parts: &[&str]) -> bool {
    ORDERS.iter().any(|order| {
        let Some(own) = parts.get(..order.split(' ').count()) else { return false };
        // chrono would take one digit for a year, and run on from one number into the next.
        let has_digits = |(letter, part): (&str, &&str)| match letter {
            "%Y" => part.len() == FULL_YEAR_DIGITS,
            "%y" => part.len() == 2,
            "%B" => true,
            _ => part.len() <= 2,
        };
        let mut parsed = Parsed::new();
        order.split(' ').zip(own).all(has_digits)
            && parse_and_remainder(&mut parsed, &own.join(" "), StrftimeItems::new(order)).is_ok()
            && parsed.to_naive_date().is_ok_and(|day| day.year() >= forms::LEAST_FULL_YEAR)
    })
}

#[test]
fn dates_are_told_from_codes() {
    let plain = [
        "2024-01-31",
        "2024-01",
        "03.31.2021",
        "Mar 5th, 2021",
        "Sept. 05, 2021",
        "2021年03月",
        "14:30 05/03/2021",
        "Fri Mar  5 14:30:00 CET 2021",
        "Mar 5 14:30:00",
        "20240131_143000",
        "1/31/24 14:30",
    ];
    for text in plain {
        assert!(form_of(text) == Some(Form::Plain), "{text}");
    }
    for text in ["12:30", "10-26-26"] {
        assert!(form_of(text) == Some(Form::Possible), "{text}");
    }
    for text in ["2023-02-29", "10.0.12.5", "May", "1234", "M-20417", "room 1/2/2024"] {
        assert!(form_of(text).is_none(), "{text}");
    }
}
