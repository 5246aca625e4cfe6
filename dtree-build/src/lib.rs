//! Trains a decision tree in `build.rs`, and writes the module that `dtree!` would define.
//!
//! ```no_run
//! // build.rs
//! fn main() -> Result<(), dtree_build::Error> {
//!     dtree_build::Builder::new("iris.csv").algo(dtree_build::Algo::C45).alpha(0.05).compile()?;
//!     Ok(())
//! }
//! ```
//!
//! The crate then takes in `mod iris` with `include!(concat!(env!("OUT_DIR"), "/iris.rs"));`. It
//! must depend on `dtree-ml`, whose default features it can turn off.

#[cfg(feature = "saved-models")]
mod builder;
#[cfg(feature = "saved-models")]
mod c;
mod patience;
mod pipeline;
mod rust;

#[cfg(feature = "saved-models")]
pub use builder::Builder;
#[cfg(feature = "saved-models")]
#[doc(hidden)]
pub use c::header;
pub use dtree_model::{Error, ErrorKind};
pub use dtree_options::{Algo, Alpha, Criterion, Layout, Prune, SplitShape, Task};
#[doc(hidden)]
pub use {pipeline::Module, pipeline::module_name, rust::Host};
