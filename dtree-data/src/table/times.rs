//! Puts dates and times in order.

/// A number for each text that rises with it. The error is a text's index, and what is wrong.
pub(super) fn parse(texts: &[String]) -> Result<Vec<f64>, (usize, &'static str)> {
    let number = |text: &String| {
        text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
    };
    if let Some(numbers) = texts.iter().map(number).collect() {
        return Ok(numbers);
    }
    let all = |day_first| {
        let each =
            texts.iter().enumerate().map(|(index, text)| seconds(text, day_first).ok_or(index));
        each.collect::<Result<Vec<_>, _>>()
    };
    match (all(true), all(false)) {
        (Ok(a), Ok(b)) => {
            let mut order: Vec<_> = (0..a.len()).collect();
            order.sort_by(|&x, &y| a[x].total_cmp(&a[y]));
            let disagrees = order.windows(2).find(|pair| b[pair[0]] > b[pair[1]]);
            disagrees.map_or(Ok(a), |pair| Err((pair[0], "could start with its day or its month")))
        }
        (Ok(times), _) | (_, Ok(times)) => Ok(times),
        (Err(a), Err(b)) => Err((a.max(b), "is not a number, a date or a time")),
    }
}

/// Reads `2024-01-31T14:30:05.5+02:00`, any start of that, `1/31/2024 2:30 PM`, and `14:30`.
fn seconds(text: &str, day_first: bool) -> Option<f64> {
    let text = text.to_ascii_uppercase();
    let (date, clock) = match text.split_once(['T', ' ']) {
        Some((date, clock)) if !date.contains(':') => (date, clock),
        _ if text.contains(':') => ("1970-01-01", text.as_str()),
        _ => (text.as_str(), "0:0"),
    };
    let parts = date
        .split(['-', '/', '.'])
        .map(|part| part.parse::<u16>().ok().map(i64::from))
        .collect::<Option<Vec<_>>>()?;
    let (year, month, day) = match parts[..] {
        [year @ 1000..=9999, month] => (year, month, 1),
        [year @ 1000..=9999, month, day] => (year, month, day),
        [day, month, year] if day_first || date.contains('.') => (year, month, day),
        [month, day, year] => (year, month, day),
        _ => return None,
    };
    if !(1..=12).contains(&month) || !(1..=31).contains(&day) {
        return None;
    }
    // A year that starts in March has its leap day last.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
    Some(86_400.0 * (days - 719_469) as f64 + time_of_day(clock)?)
}

fn time_of_day(text: &str) -> Option<f64> {
    let in_seconds = |clock: &str| {
        clock
            .trim()
            .split(':')
            .zip([3600.0, 60.0, 1.0])
            .map(|(part, unit)| Some(unit * part.parse::<f64>().ok()?))
            .sum::<Option<f64>>()
    };
    let (clock, zone) =
        text.split_at(text.find(['+', '-', 'Z', 'U', 'G', 'A', 'P']).unwrap_or(text.len()));
    let seconds = in_seconds(clock).filter(|seconds| seconds.is_finite())?;
    match zone {
        "" | "Z" | "UTC" | "GMT" => Some(seconds),
        "AM" => Some(seconds % 43_200.0),
        "PM" => Some(seconds % 43_200.0 + 43_200.0),
        _ => {
            let offset: i32 = format!("{:0<5}", zone.replace(':', "")).parse().ok()?;
            Some(seconds - f64::from(offset / 100) * 3600.0 - f64::from(offset % 100) * 60.0)
        }
    }
}

#[test]
fn times_sort_across_formats_and_zones() {
    let parsed = |texts: &str| parse(&texts.split('|').map(String::from).collect::<Vec<_>>());
    assert_eq!(
        parsed("1970-01-02|2024-02-29T01:00:00+01:00").unwrap(),
        [86_400.0, 1_709_164_800.0]
    );
    for rising in [
        "9|10|10.5",
        "12/31/2023|1/2/2024 12:30 AM|1/2/2024 1:00 PM",
        "31.1.2024|1.2.2024",
        "9:59|10:00:01",
        "2023-12|2024-01",
    ] {
        assert!(parsed(rising).unwrap().is_sorted_by(|a, b| a < b), "{rising}");
    }
    assert!(parsed("1/2/2024|2/1/2024").is_err() && parsed("soon").is_err());
}
