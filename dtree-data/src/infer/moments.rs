//! Tells dates and times by their form.

use crate::dates::{self, Form};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Certainty {
    Likely,
    Sure,
}

/// How sure it is that a text is a date or a time, if it could be one.
pub(super) fn certainty(text: &str) -> Option<Certainty> {
    dates::form_of(text).map(|form| match form {
        Form::Plain => Certainty::Sure,
        Form::Possible => Certainty::Likely,
    })
}

/// Whether the number is a Unix time since 1995, in seconds or finer, or a date such as 20240131.
pub(super) fn is_number_of_moment(number: f64) -> bool {
    let is_date = (19_000_101.0..21_000_000.0).contains(&number)
        && number % 100.0 <= 31.0
        && number % 10_000.0 < 1_232.0;
    is_date || [1.0, 1e3, 1e6, 1e9].iter().any(|unit| (8e8..4e9).contains(&(number / unit)))
}
