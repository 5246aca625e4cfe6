//! The one grower behind ID3, C4.5 and CART.
//!
//! A table is prepared once. A column with few values becomes small codes, which each node counts
//! (`bins`). Any other is sorted (`presort`), and stays sorted as nodes divide it (`partition`).
//! Either way every distinct value is tried. Sums are integers, so they are the same in any order.
//!
//! The innermost loops are `while` loops over slices. The macro runs unoptimised, and there an
//! iterator chain takes several times as long.

mod bins;
mod categories;
mod choose;
mod histogram;
mod impurity;
mod order;
mod partition;
mod presort;
mod radix;
mod scan;
mod skip;
mod split;
mod summary;
mod targets;
mod thresholds;
mod trace;

use std::ops::Range;

pub(crate) use order::grow;
pub(crate) use partition::Part;
pub(crate) use presort::{Prepared, Sample};
pub(crate) use summary::Summarizer;
pub(crate) use trace::trace;
pub use trace::{FeatureTrace, NodeTrace};

use crate::tree::{Node, NodeId};
use crate::{Criterion, SplitShape};

/// How to split, and when to stop. Limits on rows count weight.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub criterion: Criterion,
    pub shape: SplitShape,
    /// Whether C4.5's safeguards apply.
    pub quinlan: bool,
    /// The least gain, or gain ratio, that is worth a split.
    pub epsilon: f64,
    pub min_impurity: f64,
    pub min_split: f64,
    pub min_leaf: f64,
    pub max_depth: usize,
    pub max_leaves: Option<usize>,
}

/// The rules, and one thread's scratch space for following them.
pub(crate) struct Grower<'a> {
    pub data: &'a Prepared<'a>,
    pub rules: Rules,
    summarizer: Summarizer,
    targets: targets::NodeTargets,
    /// One for each thread that may search a large node's columns.
    tallies: Vec<scan::Tallies>,
    /// The best split of each feature at the node last searched.
    proposals: Vec<Option<scan::Proposal>>,
    divider: partition::Divider,
}

impl<'a> Grower<'a> {
    pub(crate) fn new(data: &'a Prepared, rules: &Rules, threads: usize) -> Self {
        Self {
            data,
            rules: rules.clone(),
            summarizer: Summarizer::default(),
            targets: targets::NodeTargets::default(),
            tallies: (0..threads).map(|_| scan::Tallies::default()).collect(),
            proposals: Vec::new(),
            divider: partition::Divider::new(threads),
        }
    }

    /// Adds a leaf for each of a parent's ranges of the rows to the nodes, which hold the parent.
    pub(crate) fn summarize_children(
        &mut self,
        nodes: &mut Vec<Node>,
        parent: NodeId,
        rows: &[u32],
        ranges: &[Range<usize>],
    ) {
        let first = nodes.len();
        let has_classes = !nodes[parent.0].classes().is_empty();
        let largest =
            (0..ranges.len()).max_by_key(|&branch| ranges[branch].len()).filter(|_| has_classes);
        for (branch, range) in ranges.iter().enumerate() {
            nodes.push(if largest == Some(branch) {
                Node::EMPTY
            } else {
                self.summarize(&rows[range.clone()])
            });
        }
        if let Some(branch) = largest {
            nodes[first + branch] =
                summary::remainder(&nodes[parent.0], &nodes[first..], self.rules.criterion);
        }
    }

    /// A leaf that holds these rows.
    pub(crate) fn summarize(&mut self, rows: &[u32]) -> Node {
        self.summarizer.node(self.data.table, self.rules.criterion, rows)
    }
}

/// Nodes with this many cells are worth the threads that it takes to share them.
const LARGE_NODE_CELLS: usize = 100_000;
