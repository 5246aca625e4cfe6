//! From bytes to a [`Sheet`]: named columns of numbers and words, not yet typed.

mod arff;
mod cells;
mod delimited;
mod dialect;
mod folder;
mod format;
mod header;
mod input;
mod join;
mod json;
mod labels;
mod number;
#[cfg(feature = "parquet")]
mod parquet;
mod records;
mod request;
mod several;
mod sheet;
mod skipped;
mod source;
mod sparse;

pub(crate) use cells::{Cells, Declared, Mode, NUMBER, is_missing_value};
pub(crate) use folder::with_files;
pub(crate) use labels::TOO_MANY;
pub(crate) use number::{Mark, looks_numeric, ungrouped};
#[cfg(feature = "parquet")]
pub use parquet::is_catching_panics;
pub(crate) use request::{Expected, Request, is_called};
pub(crate) use several::read_all;
pub(crate) use sheet::Sheet;
pub use source::Source;

use dtree_model::Result;

use format::Format;
use input::Input;
use source::Opened;

pub(crate) fn read(source: Source, request: Request) -> Result<Sheet> {
    let file = &source.name();
    read_as(
        source,
        file,
        &|format| format::refuse_unused(request.given, &[(file, format)]),
        request,
    )
}

/// Messages call it `file`. It is read only if its format passes the `check`.
fn read_as(
    source: Source,
    file: &str,
    check: &dyn Fn(Format) -> Result<()>,
    request: Request,
) -> Result<Sheet> {
    let opened = Opened::new(source, file)?;
    // A column may be named `PAR1`, but no page of Parquet starts with a printable character.
    if matches!(opened.start[..], [b'P', b'A', b'R', b'1', 0x15..0x20, ..])
        || opened.extension == "parquet"
    {
        check(Format::Parquet)?;
        #[cfg(feature = "parquet")]
        return parquet::read(opened, request);
        #[cfg(not(feature = "parquet"))]
        return Err(dtree_model::Error::new(format!(
            "{file} is Parquet, which needs the feature `parquet` of dtree-ml, dtree-build or dtree-learn; turn it on"
        )));
    }
    let (extension, input) = (opened.extension.clone(), Input::open(opened, &request)?);
    if extension.contains("json") && !input.head.trim().is_empty() || json::starts(&input.head) {
        check(Format::Json)?;
        json::read(input, request).map(|sheet| sheet.of_format(Format::Json))
    } else if extension == "arff" || arff::starts(&input.head) {
        check(Format::Arff)?;
        arff::read(input, request).map(|sheet| sheet.of_format(Format::Arff))
    } else {
        sparse::refuse(&input, request.given)?;
        delimited::read(input, request)
    }
}
