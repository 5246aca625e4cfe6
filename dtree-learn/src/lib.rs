//! Exact decision trees, forests and boosting: the learner behind `dtree!`, and a library for
//! training at run time.
//!
//! ```
//! use dtree_learn::{Columns, Datum, Model, Options, Table};
//!
//! let columns = Columns::new()
//!     .with("outlook", ["sunny", "sunny", "rainy", "rainy"])
//!     .with("humidity", [85, 70, 90, 80])
//!     .with("play", ["no", "yes", "yes", "yes"]);
//! let options = Options::new().prune("none");
//! let model = dtree_learn::train(&Table::from_columns(columns, &options)?, &options)?.model;
//!
//! let model = Model::from_json(&model.to_json())?;
//! let answer = model.predict([("outlook", "sunny".into()), ("humidity", 88.into())])?;
//! assert_eq!(answer, Datum::Text("no"));
//! # Ok::<(), dtree_learn::Error>(())
//! ```
//!
//! For a file, [`Model::train`] reads and trains in one call. [`Model::save`] and [`Model::load`]
//! keep a model, [`Model::predict_file`] answers for a whole file, and [`evaluate`] scores a recipe.

// Each module uses only those above it.
mod radix;
mod random;

mod threads;

mod goal;

mod score;

mod monotone;

mod grow;

mod holdout;

mod prune;

mod search;

mod fit;

mod ensemble;

mod learner;

pub mod evaluate;

mod model;

mod train;

#[cfg(feature = "parquet")]
pub use dtree_data::is_catching_panics;
pub use dtree_data::{Columns, Source, Table, Values};
pub use dtree_model::schema::Datum;
pub use dtree_model::{
    Answers, Contributions, Diagnostic, DiagnosticKind, Error, ErrorKind, Facts, Metric, Position,
    Result, Row, Rows, Score, ScoredOn,
};
pub use dtree_options::{Algo, Alpha, Criterion, Layout, Options, Prune, SplitShape, Task};
pub use ensemble::LearningCurve;
pub use fit::{Candidate, PruningStep};
pub use grow::{FeatureTrace, NodeTrace, Stop};
pub use model::{Import, Model};
pub use prune::cost_complexity::WeakestLink;
pub use threads::Progress;
pub use train::{Training, train, train_with_progress};

/// What an option's setter takes.
pub mod options {
    pub use dtree_options::Value;
}

/// The names and types of a model's columns.
pub mod schema {
    pub use dtree_model::schema::{Field, FieldType, Key, Number, NumberType, Schema};
}

/// A model's tree, for walking it.
pub mod tree {
    pub use dtree_model::tree::{
        Branch, Condition, Node, NodeId, Outcome, Prediction, Split, Stats, Test, Tree,
    };
}
