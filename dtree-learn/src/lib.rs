//! Exact ID3, C4.5 and CART decision trees: the learner behind `dtree!`, and a library for
//! training at run time.
//!
//! ```
//! use dtree_learn::{Datum, Model, Options, Table};
//!
//! let csv = "outlook,humidity,play\nsunny,85,no\nsunny,70,yes\nrainy,90,yes\nrainy,80,yes\n";
//! let options = Options::new().prune("none");
//! let table = Table::parse(csv, &options)?;
//! let model = dtree_learn::train(&table, &options)?.model;
//!
//! let model = Model::from_json(&model.to_json())?;
//! let answer = model.predict([("outlook", "sunny".into()), ("humidity", 88.into())])?;
//! assert_eq!(answer, Datum::Text("no"));
//! # Ok::<(), dtree_learn::Error>(())
//! ```
//!
//! For a file, [`Model::train`] reads and trains in one call. [`Model::save`] and [`Model::load`]
//! keep a model, [`Model::predict_file`] answers for a whole file, and [`evaluate`] scores a recipe.

// Data flows down this list.
mod data;
pub mod evaluate;
mod fit;
mod grow;
mod model;
pub mod options;
#[doc(hidden)]
pub mod pack;
mod prune;
mod read;
mod search;

// What the stages share.
mod error;
mod limits;
mod parallel;
mod random;
pub mod schema;
mod sort;
pub mod text;
pub mod tree;
mod write;

pub use data::{Oddities, Rows, Table};
pub use dtree_runtime::{Metric, ScoredOn};
pub use error::{Error, Result};
pub use fit::{Candidate, PruningStep};
pub use grow::{FeatureTrace, NodeTrace};
pub use model::{Facts, Model, Score, Training, train, train_with_progress};
pub use options::{Algo, Alpha, Criterion, Layout, Options, Prune, SplitShape, Task};
pub use parallel::Progress;
pub use read::Source;
pub use schema::Datum;
#[doc(hidden)]
pub use write::write_atomically;

/// The size of the largest data file that is read.
pub const MOST_FILE_BYTES: u64 = limits::FILE_BYTES;
