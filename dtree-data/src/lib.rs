//! From a file, or from columns in memory, to the [`Table`] that dtree learns from.
//!
//! Every line of a file is a row, or is counted. What is sure is done and said; what is ambiguous
//! is an error or a warning that names the ways out.
//!
//! This crate serves dtree's other crates, and changes with them. Programs use `dtree-learn`.

// Each module uses only those above it.
mod extremes;

mod dates;

mod origin;

mod read;

mod infer;

mod memory;

mod table;

pub use memory::{Columns, Values};
pub use read::Source;
#[cfg(feature = "parquet")]
pub use read::is_catching_panics;
pub use table::{Batch, Groups, Table, Targets, read_rows, rows_of};
