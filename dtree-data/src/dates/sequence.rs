//! Puts a whole column of dates in order, or finds that it could be in more than one.

use chrono::{Datelike, NaiveDate};

use super::forms::{self, Moment, Order};
use crate::extremes::extremes;

/// Two-digit years that seem further apart than this may lie on both sides of 1970, where chrono
/// starts their century.
const MOST_SPAN_OF_SHORT_YEARS: f64 = 50.0 * 365.25 * 86_400.0;
/// A reading that spans this many times as long as another has taken the days for years.
const FAR_LONGER: f64 = 2.0;

/// Why a column has no order.
#[derive(Debug, PartialEq)]
pub(crate) struct Unordered {
    /// The index of a text that shows it.
    pub text: usize,
    pub why: &'static str,
}

/// For each of a column's different `texts`, a number that rises with it. `of_rows` has each row's
/// index among them.
pub(crate) fn times(texts: &[String], of_rows: &[u32]) -> Result<Vec<f64>, Unordered> {
    let number = |text: &String| text.parse().ok().filter(|number: &f64| number.is_finite());
    let readings = match texts.iter().map(number).collect::<Option<Vec<_>>>() {
        Some(numbers) => of_numbers(numbers),
        None => of_dates(texts)?,
    };
    let reading = settled(readings, of_rows)?;
    if reading.has_short_years && reading.span() > MOST_SPAN_OF_SHORT_YEARS {
        let latest = reading.ascending().pop().unwrap_or(0);
        return Err(Unordered { text: latest, why: "could be of this century or of the last" });
    }
    Ok(reading.times)
}

/// One way to read every text.
struct Reading {
    times: Vec<f64>,
    has_short_years: bool,
}

impl Reading {
    fn of(times: Vec<f64>) -> Self {
        Self { times, has_short_years: false }
    }

    fn span(&self) -> f64 {
        let (earliest, latest) = extremes(self.times.iter().copied());
        latest - earliest
    }

    /// The texts' indices, from the earliest.
    fn ascending(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.times.len());
        order.sort_by(|&a, &b| self.times[a].total_cmp(&self.times[b]));
        order
    }

    fn sorts_the_file(&self, of_rows: &[u32]) -> bool {
        let times = of_rows.iter().map(|&text| self.times[text as usize]);
        times.clone().is_sorted() || times.rev().is_sorted()
    }
}

/// Numbers are their own order, unless each is a date without marks that ends in its year.
fn of_numbers(numbers: Vec<f64>) -> Vec<Reading> {
    let packed = |pattern: &str| {
        let day = |number: &f64| NaiveDate::parse_from_str(&format!("{number:08}"), pattern).ok();
        let recent = |number| day(number).filter(|day| forms::is_recent(day.year()));
        numbers.iter().map(|number| recent(number).map(forms::midnight)).collect::<Option<Vec<_>>>()
    };
    let year_last: Vec<_> = ["%d%m%Y", "%m%d%Y"].into_iter().filter_map(packed).collect();
    if year_last.is_empty() || packed("%Y%m%d").is_some() {
        return vec![Reading::of(numbers)];
    }
    year_last.into_iter().map(Reading::of).collect()
}

/// A reading for each order of the parts that fits every text. There is at least one.
fn of_dates(texts: &[String]) -> Result<Vec<Reading>, Unordered> {
    let mut readings = Vec::new();
    let mut furthest_misfit = 0;
    for order in Order::ALL {
        let moments: Vec<Moment> =
            texts.iter().map_while(|text| forms::moment(text, order)).collect();
        if moments.len() < texts.len() {
            furthest_misfit = furthest_misfit.max(moments.len());
            continue;
        }
        readings.push(Reading {
            times: moments.iter().map(|moment| moment.seconds).collect(),
            has_short_years: moments.iter().any(|moment| moment.has_short_year),
        });
        if !moments.iter().any(|moment| moment.depends_on_order) {
            break;
        }
    }
    if readings.is_empty() {
        return Err(Unordered { text: furthest_misfit, why: "is not a number, a date or a time" });
    }
    Ok(readings)
}

/// The one reading to go by.
fn settled(mut readings: Vec<Reading>, of_rows: &[u32]) -> Result<Reading, Unordered> {
    readings.sort_by(|a, b| a.span().total_cmp(&b.span()));
    let shortest = readings.remove(0);
    if readings.is_empty() {
        return Ok(shortest);
    }
    // Days that are misread as two-digit years spread a log over decades, so such a reading is dropped.
    // It stays if it puts the file's rows in order, and the shortest one does not.
    if shortest.has_short_years {
        let shortest_sorts = shortest.sorts_the_file(of_rows);
        readings.retain(|other| {
            let is_about_as_long = other.span() < FAR_LONGER * shortest.span();
            is_about_as_long || !shortest_sorts && other.sorts_the_file(of_rows)
        });
    }
    for pair in shortest.ascending().windows(2) {
        if readings.iter().any(|other| other.times[pair[0]] > other.times[pair[1]]) {
            let why = if shortest.has_short_years {
                "could start with its day, its month or its year"
            } else {
                "could start with its day or its month"
            };
            return Err(Unordered { text: pair[0], why });
        }
    }
    Ok(shortest)
}

#[cfg(test)]
fn times_of(column: &str) -> Result<Vec<f64>, Unordered> {
    let texts: Vec<_> = column.split('|').map(String::from).collect();
    times(&texts, &Vec::from_iter(0..texts.len() as u32))
}

#[test]
fn columns_sort_across_forms_and_centuries() {
    let rising = [
        "9|10|10.5",
        "12/31/2023|1/2/2024 12:30 AM|1/2/2024 1:00 PM",
        "31.1.2024|1.2.2024",
        "9:59|10:00:01",
        "2023-12|2024-01",
        "2024-01-31 23:00|2024-01-31 24:00|2024-02-01 01:00",
        "12/25/99|01/01/00",
        "23-01-01|23-01-31|23-02-01",
        "01/01/23|31/01/23|01/02/23",
        "31122019|1012020|2012020",
        "20191231|20200101",
        "31-Dec-99|1-Jan-00",
    ];
    for column in rising {
        assert!(times_of(column).unwrap().is_sorted_by(|a, b| a < b), "{column}");
    }
}

#[test]
fn a_column_with_two_orders_or_none_is_refused() {
    for column in ["1/2/2024|2/1/2024", "12/25/65|12/25/75", "01/02/23|15/01/23|31/03/23", "soon"] {
        assert!(times_of(column).is_err(), "{column}");
    }
}
