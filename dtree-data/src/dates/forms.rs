//! The forms in which one cell may hold a date, a time of day, or both.

use std::sync::LazyLock;

use chrono::format::{Item, Parsed, StrftimeItems, parse_and_remainder};
use chrono::{Datelike, NaiveDate, NaiveTime, Timelike};

const SECONDS_A_DAY: f64 = 86_400.0;
/// chrono takes any digits for a year, so a lower one was not written in four.
pub(super) const LEAST_FULL_YEAR: i32 = 1_000;

/// How a column writes the dates that do not show the order of their parts.
#[derive(Clone, Copy, PartialEq)]
#[expect(clippy::enum_variant_names, reason = "these are the orders' usual names")]
pub(super) enum Order {
    DayFirst,
    MonthFirst,
    YearFirst,
}

impl Order {
    pub(super) const ALL: [Self; 3] = [Self::DayFirst, Self::MonthFirst, Self::YearFirst];
}

/// Dates that start with a year of four digits. `%B` also takes a month's short name.
const FULL_YEAR_DATES: [&str; 8] =
    ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y_%m_%d", "%Y年%m月%d日", "%Y-%B-%d", "%Y-%m", "%Y/%m"];
pub(super) const FULL_YEAR_DIGITS: usize = 4;
/// The other dates that can be read in only one way. A space takes any spaces or none.
const PLAIN_DATES: [&str; 10] = [
    "%d.%m.%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d/%B/%Y",
    "%d-%B-%y",
    "%d %B %y",
    "%B %d %H:%M:%S %Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%B-%d-%Y",
];
const DAY_FIRST_DATES: [&str; 5] = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y", "%d.%m.%y"];
const MONTH_FIRST_DATES: [&str; 4] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"];
const YEAR_FIRST_DATES: [&str; 3] = ["%y/%m/%d", "%y-%m-%d", "%y.%m.%d"];
const CLOCKS: [&str; 7] =
    ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S:%3f", "%H:%M:%S,%3f", "%H:%M:%S%.f", "%H:%M", "%I %p"];
/// These pass for a time only after a date.
const CLOCKS_AFTER_A_DATE: [&str; 5] = ["%H-%M-%S", "%H.%M.%S%.f", "%H%M%S%.f", "%H%M", "%H"];
const PACKED_DATE: &str = "%Y%m%d";
const PACKED_DATE_DIGITS: usize = 8;

type Pattern = Vec<Item<'static>>;

/// Those patterns, compiled once.
struct Patterns {
    full_year: Vec<Pattern>,
    plain: Vec<Pattern>,
    /// By [`Order`].
    ordered: [Vec<Pattern>; 3],
    clocks: Vec<Pattern>,
    clocks_after_a_date: Vec<Pattern>,
    packed_date: Pattern,
    weekday: Pattern,
    offset: Pattern,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let compiled = |pattern: &'static str| StrftimeItems::new(pattern).collect();
    let all = |patterns: &[&'static str]| patterns.iter().copied().map(compiled).collect();
    Patterns {
        full_year: all(&FULL_YEAR_DATES),
        plain: all(&PLAIN_DATES),
        ordered: [all(&DAY_FIRST_DATES), all(&MONTH_FIRST_DATES), all(&YEAR_FIRST_DATES)],
        clocks: all(&CLOCKS),
        clocks_after_a_date: all(&CLOCKS_AFTER_A_DATE),
        packed_date: compiled(PACKED_DATE),
        weekday: compiled("%A"),
        offset: compiled(" %#z"),
    }
});

/// What a cell holds.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    /// Since 1970 in UTC, or since midnight if it has no date.
    pub seconds: f64,
    pub has_date: bool,
    /// Whether another [`Order`] could read it otherwise.
    pub depends_on_order: bool,
    pub has_short_year: bool,
}

/// Whether a table's dates are likely to have this year.
pub(super) fn is_recent(year: i32) -> bool {
    (1900..2100).contains(&year)
}

/// Reads a whole cell.
pub(super) fn moment(text: &str, order: Order) -> Option<Moment> {
    let Some(Date { moment, rest }) = date(text, order) else {
        let (seconds, zone) = time_of_day(text, &PATTERNS.clocks)?;
        let seconds = seconds - offset(zone)?;
        return Some(Moment {
            seconds,
            has_date: false,
            depends_on_order: false,
            has_short_year: false,
        });
    };
    if rest.is_empty() {
        return Some(moment);
    }
    let (seconds, zone) = time_after_date(rest)?;
    Some(Moment { seconds: moment.seconds + seconds - offset(zone)?, ..moment })
}

/// What a pattern finds at the start of a text, and the rest of that.
fn start<'t>(text: &'t str, pattern: &Pattern) -> Option<(Parsed, &'t str)> {
    let mut parsed = Parsed::new();
    let rest = parse_and_remainder(&mut parsed, text, pattern.iter()).ok()?;
    Some((parsed, rest))
}

/// A date at the start of a text.
struct Date<'t> {
    moment: Moment,
    rest: &'t str,
}

fn date(text: &str, order: Order) -> Option<Date<'_>> {
    let text = match start(text, &PATTERNS.weekday) {
        Some((_, rest)) => rest.trim_start_matches([',', ' ']),
        None => text,
    };
    let first_of = |patterns: &[Pattern]| patterns.iter().find_map(|each| date_by(text, each));
    match text.bytes().take_while(u8::is_ascii_digit).count() {
        FULL_YEAR_DIGITS => first_of(&PATTERNS.full_year),
        // With no time after it, `20240131` is a number.
        PACKED_DATE_DIGITS if text.len() > PACKED_DATE_DIGITS => {
            date_by(text, &PATTERNS.packed_date)
        }
        _ => {
            let Some(mut date) = first_of(&PATTERNS.ordered[order as usize]) else {
                return first_of(&PATTERNS.plain);
            };
            date.moment.depends_on_order = true;
            Some(date)
        }
    }
}

fn date_by<'t>(text: &'t str, pattern: &Pattern) -> Option<Date<'t>> {
    let (mut parsed, rest) = start(text, pattern)?;
    let has_short_year = parsed.year().is_none();
    let ends_here = if parsed.day().is_none() {
        parsed.set_day(1).ok()?;
        rest.is_empty()
    } else {
        rest.is_empty() || rest.starts_with(BEFORE_A_TIME)
    };
    let day = parsed.to_naive_date().ok()?;
    if !ends_here || day.year() < LEAST_FULL_YEAR {
        return None;
    }
    let time = parsed.to_naive_time().map_or(0.0, since_midnight);
    let moment = Moment {
        seconds: midnight(day) + time,
        has_date: true,
        depends_on_order: false,
        has_short_year,
    };
    Some(Date { moment, rest })
}

/// In seconds since 1970.
pub(super) fn midnight(day: NaiveDate) -> f64 {
    day.and_time(NaiveTime::MIN).and_utc().timestamp() as f64
}

fn since_midnight(time: NaiveTime) -> f64 {
    f64::from(time.num_seconds_from_midnight()) + f64::from(time.nanosecond()) / 1e9
}

const BEFORE_A_TIME: [char; 7] = [' ', 'T', 't', ',', '_', '-', ':'];

fn time_after_date(text: &str) -> Option<(f64, &str)> {
    let text = text.trim_start_matches(BEFORE_A_TIME);
    // ISO 8601 and meter readings write the end of a day as 24:00, which chrono refuses.
    if let Some(zone) = text.strip_prefix("24:00") {
        return Some((SECONDS_A_DAY, zone.strip_prefix(":00").unwrap_or(zone)));
    }
    time_of_day(text, &PATTERNS.clocks).or_else(|| time_of_day(text, &PATTERNS.clocks_after_a_date))
}

/// The seconds since midnight at the start of a text, and the rest of that.
fn time_of_day<'t>(text: &'t str, patterns: &[Pattern]) -> Option<(f64, &'t str)> {
    patterns.iter().find_map(|pattern| {
        let (mut parsed, rest) = start(text, pattern)?;
        if parsed.minute().is_none() {
            parsed.set_minute(0).ok()?;
        }
        Some((since_midnight(parsed.to_naive_time().ok()?), rest))
    })
}

/// The seconds by which a zone is ahead of UTC.
fn offset(zone: &str) -> Option<f64> {
    let zone = zone.trim_start();
    let zone = zone.strip_prefix("UTC").or(zone.strip_prefix("GMT")).unwrap_or(zone);
    if zone.is_empty() {
        return Some(0.0);
    }
    let (parsed, rest) = start(zone, &PATTERNS.offset)?;
    if rest.is_empty() { parsed.offset().map(f64::from) } else { None }
}

#[test]
fn each_form_of_one_moment_gives_its_seconds() {
    let forms = [
        "2024-02-29T14:30:00",
        "2024-02-29 15:30:00.000+01:00",
        "2024-02-29T09:30-05",
        "2024-02-29 14:30:00 UTC",
        "20240229T143000Z",
        "29.2.2024 14:30",
        "29/02/24 2:30 pm",
        "Thu, 29 Feb 2024 14:30:00 GMT",
        "Thu Feb 29 14:30:00 2024",
        "February 29, 2024 2:30 PM",
        "29/Feb/2024:15:30:00 +0100",
        "2024年2月29日 14:30",
    ];
    for text in forms {
        let seconds = moment(text, Order::DayFirst).map(|moment| moment.seconds);
        assert_eq!(seconds, Some(1_709_217_000.0), "{text}");
        assert!(super::form_of(text) == Some(super::Form::Plain), "{text}");
    }
    for text in ["2023-02-29", "10.0.12.5", "May", "1234", "M-20417", "2024-02-29 noon"] {
        assert!(moment(text, Order::DayFirst).is_none(), "{text}");
    }
}
