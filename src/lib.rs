//! A decision-tree compiler. [`dtree!`] trains a tree from a data file while your crate builds,
//! and defines a module of plain `if` and `match` that needs neither `std` nor an allocator.
//!
//! The traits here let generic code take any generated module's `Model`. A crate that trains in
//! `build.rs` with `dtree-build` needs only them, and can turn off the default feature, `macros`.
#![no_std]

#[doc(hidden)]
pub use dtree_runtime as runtime;
pub use dtree_runtime::{
    Category, Classifier, Contributions, Explanation, Info, Metric, Predictor, ScoredOn, Step,
    UnknownLabel,
};

#[cfg(feature = "saved-models")]
#[doc(hidden)]
pub use dtree_macros::expand as __expand;

/// Trains a tree on a data file, and defines a module named after the file's stem.
///
/// ```
/// dtree::dtree!(file = "data/iris.csv", algo = "c45", alpha = 0.05);
///
/// let flower = iris::Features::from([5.1, 3.5, 1.4, 0.2]);
/// assert_eq!(iris::predict(&flower), iris::Species::Setosa);
/// ```
///
/// Only `file` is required. Paths are relative to the package's `Cargo.toml`. A value is a literal,
/// a list such as `ignore = ["id", "name"]`, or a map such as `types = { age: u8 }`.
///
/// | group | options |
/// |---|---|
/// | data | `file`, `target`, `features`, `ignore`, `types`, `optional`, `schema`, `rename`, `weight`, `class_weight`, `group`, `order_by` |
/// | format | `header`, `skip`, `skip_ragged`, `delimiter`, `decimal`, `missing`, `encoding` |
/// | growth | `algo`, `task`, `criterion`, `split`, `epsilon`, `min_impurity`, `min_split`, `min_leaf`, `max_depth`, `max_leaves`, `monotone` |
/// | pruning | `alpha`, `leaf_cost`, `confidence`, `prune`, `folds`, `one_se`, `validation`, `seed` |
/// | search | `optimize`, `effort`, `max_bytes` |
/// | ensembles | `trees`, `max_features`, `subsample`, `bins`, `learning_rate`, `l2`, `early_stopping` |
/// | scores | `metric`, `min_score`, `max_score`, `positive`, `threshold`, `smoothing` |
/// | training | `allow`, `threads` |
/// | output | `model`, `classes`, `name`, `vis`, `serde`, `layout` |
///
/// The module has `Features`, an enum for each text column, `predict`, `predict_proba`,
/// `predict_batch`, `explain`, `contributions`, `Model` and `INFO`. `cargo doc` shows them, and the
/// tree. With `algo = "forest"` or `algo = "boost"` it is an ensemble, which has no `explain`.
#[cfg(feature = "saved-models")]
#[macro_export]
macro_rules! dtree {
    ($($arguments:tt)*) => {
        // `$crate` finds the runtime even where the dependency is renamed.
        $crate::__expand! { $crate $($arguments)* }
    };
}

/// The manual's examples are tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/options.md")]
#[doc = include_str!("../docs/generated-code.md")]
#[doc = include_str!("../docs/scores.md")]
#[doc = include_str!("../docs/ensembles.md")]
#[doc = include_str!("../docs/imports.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/firmware.md")]
#[doc = include_str!("../docs/services.md")]
struct Manual;
