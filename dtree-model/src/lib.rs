//! What a dtree model is, apart from how it was made: its schema and trees, the interpreter, the
//! saved format, and the lowering that back ends print.
//!
//! This crate serves dtree's other crates, and changes with them. Programs use `dtree-learn`.

// Each module uses only those above it.
pub mod limits;

pub mod report;

pub mod word;

pub mod files;

pub mod schema;

pub mod tree;

pub mod estimator;

pub mod lower;

mod model;

mod saved;

pub use dtree_runtime::{Metric, ScoredOn};
pub use model::*;
pub use report::{Diagnostic, DiagnosticKind, Error, ErrorKind, Position, Result, text};
