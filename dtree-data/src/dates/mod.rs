//! The one reader of dates and times, for every format. chrono does the parsing and the calendar.

mod declared;
mod forms;
mod likeness;
mod sequence;

pub(crate) use declared::DeclaredFormat;
pub(crate) use likeness::{Form, form_of};
pub(crate) use sequence::{Unordered, times};
