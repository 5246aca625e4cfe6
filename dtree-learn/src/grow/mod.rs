//! The one grower behind ID3, C4.5, CART and the ensembles.
//!
//! A table is prepared once. A column with few values becomes small codes, which each node counts
//! (`bins`). Any other is sorted (`presort`), and stays sorted as nodes divide it (`partition`).
//! Either way every distinct value is tried. Sums are integers, so they are the same in any order.
//! For an ensemble every column is counted, and one with many values is cut into `quantiles` first.
//!
//! At each node the `finder` has a `scan` propose each feature's best split, and `ranking` picks
//! one. The `grower` decides which node is next, or for boosting `gradient` does, over `shards`.
//!
//! The innermost loops are `while` loops over slices. The macro runs unoptimised, and there an
//! iterator chain takes several times as long.

mod bins;
mod categories;
mod finder;
mod gradient;
mod grower;
mod histogram;
mod impurity;
mod partition;
mod presort;
mod quantiles;
mod ranking;
mod rules;
mod scan;
mod shards;
mod skip;
mod summary;
mod targets;
mod thresholds;
mod trace;

pub(crate) use bins::BinLimits;
pub(crate) use gradient::{GradientGrower, Pair, Units};
pub(crate) use grower::{Grower, grow};
pub(crate) use partition::{Part, Partitioner};
pub(crate) use presort::{Prepared, Sample};
pub(crate) use rules::Rules;
pub(crate) use summary::{Summarizer, scale_for};
pub(crate) use trace::trace;
pub use trace::{FeatureTrace, NodeTrace, Stop};

/// Nodes with this many cells are worth the threads that it takes to share them.
const LARGE_NODE_CELLS: usize = 100_000;
