//! Tells dates and times by their form.

const MONTHS: &str =
    "january february march april may june july august september october november december";

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Certainty {
    Likely,
    Sure,
}

/// `2024-01-31` and `Jan 31, 2024` are surely moments. `12:30` and `10-26-26` may also be ratios.
pub(super) fn certainty(text: &str) -> Option<Certainty> {
    let text = text.to_lowercase();
    let runs: Vec<_> =
        text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).collect();
    let is_year = |run: &&str| run.len() == 4 && (run.starts_with("19") || run.starts_with("20"));
    let mut letters = text.split(|c: char| !c.is_alphabetic()).filter(|run| !run.is_empty());
    let has_month = letters
        .clone()
        .any(|word| word.len() >= 3 && MONTHS.split(' ').any(|month| month.starts_with(word)));
    let has_only_marks =
        letters.all(|word| ["t", "z", "am", "pm", "utc", "gmt", "年", "月", "日"].contains(&word));
    let sure_if = |is_sure| Some(if is_sure { Certainty::Sure } else { Certainty::Likely });
    match runs.iter().map(|run| run.len()).collect::<Vec<_>>()[..] {
        [1 | 2, 2 | 4, ..] | [4, 1 | 2, ..] if has_month => Some(Certainty::Sure),
        _ if !has_only_marks => None,
        [4, 1 | 2, 1 | 2, ..] | [1 | 2, 1 | 2, 2 | 4, ..] => {
            sure_if(runs.len() > 3 || runs.iter().any(is_year))
        }
        [8, 6, ..] => Some(Certainty::Sure),
        [4, 2] if is_year(&runs[0]) => Some(Certainty::Sure),
        [1 | 2, 2] if text.contains(':') => Some(Certainty::Likely),
        _ => None,
    }
}

/// Whether the number is a Unix time since 1995, in seconds or finer, or a date such as 20240131.
pub(super) fn is_number_of_moment(number: f64) -> bool {
    let is_date = (19_000_101.0..21_000_000.0).contains(&number)
        && number % 100.0 <= 31.0
        && number % 10_000.0 < 1_232.0;
    is_date || [1.0, 1e3, 1e6, 1e9].iter().any(|unit| (8e8..4e9).contains(&(number / unit)))
}
