//! From bytes to a [`Sheet`]: named columns of numbers and words, not yet typed.

mod cells;
mod delimited;
mod dialect;
mod header;
mod input;
mod json;
mod labels;
mod number;
mod records;
mod request;
mod sheet;
mod skipped;

pub(crate) use cells::{Cells, Mode, NUMBER, is_missing_value};
pub use input::Source;
pub(crate) use labels::TOO_MANY;
pub(crate) use number::{Mark, looks_numeric, ungrouped};
pub(crate) use request::{Expected, Request};
pub(crate) use sheet::Sheet;

use dtree_model::Result;

pub(crate) fn read(source: Source, request: Request) -> Result<Sheet> {
    let input = input::Input::open(source, &request)?;
    if source.is_named_json() && !input.head.trim().is_empty() || json::starts(&input.head) {
        json::read(input, request)
    } else {
        delimited::read(input, request)
    }
}
