//! The `parquet` crate panics on some damaged files. Here that becomes an ordinary error.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use dtree_model::text::printable;
use dtree_model::{Error, Result};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread would become an error, as the Parquet library's do. A program's
/// panic hook can ask, and say nothing of it. That hook is the program's, so dtree leaves it alone.
pub fn is_catching_panics() -> bool {
    IS_GUARDED.get()
}

/// Runs a step of reading this file.
pub(super) fn guarded<T>(
    file: &str,
    step: impl FnOnce() -> parquet::errors::Result<T>,
) -> Result<T> {
    // Where a panic aborts, its message is all that the user gets.
    IS_GUARDED.set(cfg!(panic = "unwind"));
    let outcome = panic::catch_unwind(AssertUnwindSafe(step));
    IS_GUARDED.set(false);
    let why = match outcome {
        Ok(Ok(done)) => return Ok(done),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "its parts do not agree".into(),
    };
    Err(Error::new(format!(
        "{file} is damaged, cut short, or not Parquet ({:.200}); export it again",
        printable(&why)
    )))
}
