//! From a model to a plain program. Every choice about generated code is made here, once, and
//! a back end only prints the result.
//!
//! A tree first becomes a decision `graph`. That becomes nested `branches` or a `packed` table,
//! and for batches a `kernel` with a `schedule`. `paths` holds what is known of each branch.
//! An `ensemble` becomes flat arrays, and small trees a `sweep` too.

mod branches;
mod ensemble;
mod graph;
mod kernel;
mod packed;
mod paths;
mod schedule;
mod sweep;

pub use branches::{Comparison, Expression};
pub use ensemble::Flat;
use graph::Graph;
pub use graph::Set;
pub use kernel::{Encoding, Slot};
pub use packed::Packed;
pub use paths::{Paths, Predictions, Shares};
pub use schedule::{BatchPlan, MOST_KEY_BYTES};

use crate::estimator::Estimator;

use crate::schema::{FieldType, Key, Schema};
use crate::tree::NodeId;
use crate::{Error, Result, message};

/// Larger trees take the table unless branches are asked for: they would slow the user's build.
const LEAVES_IN_BRANCHES: usize = 4_096;
const MOST_LEAVES_IN_BRANCHES: usize = 100_000;
/// A table's fields have at most 25 bits, and a multiway split's fallback may double its leaves.
const MOST_LEAVES: usize = 500_000;
/// A larger tree finds a row's branch by table, so that rustc does not get all its tests twice.
const LEAVES_TO_REPEAT: usize = 256;

/// The most stack that an ensemble's generated `predict_batch` takes for a block of rows.
pub const MOST_BLOCK_BYTES: usize = 384 << 10;
/// Each build of the crate takes some 20 MB of memory for each megabyte of an ensemble's arrays.
const MOST_ENSEMBLE_BYTES: usize = 64 << 20;

crate::words! {
    /// The form of the generated `predict`.
    Layout {
        /// Nested `if` and `match`.
        Branches = "branches",
        /// A loop over a packed table.
        Table = "table",
    }
}

/// What generated code does.
pub enum Lowered {
    /// For a single tree.
    Tree(Box<Program>),
    /// For an ensemble, with its head.
    Ensemble(Box<Flat>),
}

impl Lowered {
    /// The bytes of constant data that `predict` reads as a table.
    pub fn table_bytes(&self) -> usize {
        match self {
            Self::Tree(program) => program.table_bytes,
            Self::Ensemble(flat) => flat.bytes(),
        }
    }

    pub(crate) fn of(
        estimator: &Estimator,
        schema: &Schema,
        asked: Option<Layout>,
    ) -> Result<Self> {
        let Some(ensemble) = &estimator.ensemble else {
            return Ok(Self::Tree(Program::of(estimator, schema, asked)?.into()));
        };
        if asked == Some(Layout::Branches) {
            return Err(Error::of(
                "layout",
                "`layout` must be \"table\" for an ensemble, whose trees are walked side by side; remove it",
            ));
        }
        let flat = Flat::of(&estimator.trees, ensemble, schema, asked.is_some());
        let size = flat
            .as_ref()
            .map_or(String::new(), |flat| format!(" and takes {} MiB", flat.bytes() >> 20));
        flat.filter(|flat| flat.bytes() <= MOST_ENSEMBLE_BYTES).map(|flat| Self::Ensemble(flat.into())).ok_or_else(|| {
            let (trees, leaves, most) = (estimator.trees.len(), estimator.leaves(), MOST_ENSEMBLE_BYTES >> 20);
            Error::limit(format!(
                "the model has {trees} trees with {leaves} leaves{size}, over the limit of {most} MiB for generated code; \
                 shrink it with `trees`, `max_leaves`, `min_leaf` or `max_bytes`, or load it at run time with dtree-learn"
            ))
        })
    }
}

/// The training rows of each node of a single tree. Without counts, every leaf is taken to be as likely.
fn weights(estimator: &Estimator) -> Vec<f64> {
    if let Some(stats) = &estimator.stats {
        return stats.nodes.iter().map(|node| node.value.weight).collect();
    }
    let (tree, mut leaves) = (&estimator.trees[0], vec![0.0; estimator.trees[0].nodes.len()]);
    for id in tree.ids().rev() {
        leaves[id.0] = tree[id].children().map(|child| leaves[child.0]).sum::<f64>().max(1.0);
    }
    leaves
}

/// The graph of a single tree's `predict`, and the keys of the answers that it numbers.
pub(crate) fn answer_graph(estimator: &Estimator, schema: &Schema) -> (Graph, Vec<Key>) {
    let (tree, threshold) = (&estimator.trees[0], estimator.threshold());
    Graph::of_answers(tree, schema, &weights(estimator), |id: NodeId| {
        tree[id].value.answer(schema, threshold)
    })
}

/// The bytes of constant data that `predict` reads as a table.
pub fn bytes(estimator: &Estimator, schema: &Schema) -> usize {
    match &estimator.ensemble {
        Some(ensemble) => Flat::of(&estimator.trees, ensemble, schema, true)
            .map_or(usize::MAX, |flat| flat.bytes()),
        None => {
            let (graph, answers) = answer_graph(estimator, schema);
            table_bytes(&graph, &answers, schema)
        }
    }
}

/// A function from a row to a number.
pub enum Function {
    /// Its body, and then the bodies of the helpers that [`Expression::Call`] numbers from 1.
    Branches(Vec<Expression>),
    /// A loop over a table.
    Table(Packed),
}

impl Function {
    fn of(graph: &Graph, schema: &Schema, layout: Layout) -> Self {
        let packed = (layout == Layout::Table).then(|| Packed::of(graph, schema)).flatten();
        packed.map_or_else(|| Self::Branches(branches::bodies(graph)), Self::Table)
    }
}

/// What the generated code of one tree does.
pub struct Program {
    /// The keys of the answers that `predict` numbers.
    pub answers: Vec<Key>,
    /// Finds a row's answer.
    pub predict: Function,
    /// Whether that is a table only because the tree is too large for branches.
    pub is_oversized: bool,
    /// The kernel for many rows, if it beats a loop over `predict`.
    pub batch: Option<BatchPlan>,
    /// Finds the branch at which a row ends, counted in preorder. `predict` cannot tell, as it
    /// merges branches that have equal answers.
    pub branch: Function,
    /// The tests that lead to each branch.
    pub paths: Paths,
    /// What each branch predicts.
    pub predictions: Predictions,
    /// The bytes of constant data that `predict` reads as a table.
    pub table_bytes: usize,
}

impl Program {
    fn of(estimator: &Estimator, schema: &Schema, asked: Option<Layout>) -> Result<Self> {
        let tree = &estimator.trees[0];
        let layout = layout(tree.leaves(), asked)?;
        let (graph, answers) = answer_graph(estimator, schema);
        let rival = match layout {
            Layout::Branches => branches::cost(&graph),
            Layout::Table => f64::INFINITY,
        };
        let outline = tree.outline(schema);
        let mut ends = vec![0; tree.nodes.len()];
        for (index, branch) in outline.iter().enumerate().filter(|(_, branch)| branch.is_leaf) {
            ends[branch.node.0] = index;
        }
        let to_branch = Graph::new(tree, schema, &weights(estimator), |node| ends[node.0]);
        let repeats = tree.leaves() <= LEAVES_TO_REPEAT;
        Ok(Self {
            predict: Function::of(&graph, schema, layout),
            is_oversized: layout == Layout::Table && asked.is_none(),
            batch: BatchPlan::of(&graph, schema, rival),
            branch: Function::of(&to_branch, schema, if repeats { layout } else { Layout::Table }),
            paths: Paths::of(schema, &outline),
            predictions: Predictions::of(tree, &outline, schema.classes.len()),
            table_bytes: table_bytes(&graph, &answers, schema),
            answers,
        })
    }
}

fn layout(leaves: usize, asked: Option<Layout>) -> Result<Layout> {
    let over = |most| {
        format!("the tree has {leaves} leaves, more than the limit of {most} for generated code; ")
    };
    match asked {
        _ if leaves > MOST_LEAVES => {
            Err(Error::limit(over(MOST_LEAVES) + "prune it, or set `max_leaves`"))
        }
        Some(Layout::Branches) if leaves > MOST_LEAVES_IN_BRANCHES => {
            let why = message!(over(MOST_LEAVES_IN_BRANCHES), "use ", layout = Layout::Table);
            Err(Error::limit(why).blame("layout"))
        }
        Some(layout) => Ok(layout),
        None if leaves > LEAVES_IN_BRANCHES => Ok(Layout::Table),
        None => Ok(Layout::Branches),
    }
}

/// The bytes of a graph's table, and of the answers that it numbers.
fn table_bytes(graph: &Graph, answers: &[Key], schema: &Schema) -> usize {
    let answer_bytes = match (&schema.target.ty, schema.target.ty.categories()) {
        (FieldType::Number(ty), _) => ty.bytes(),
        (_, Some(257..)) => 2,
        _ => 1,
    };
    Packed::of(graph, schema).map_or(0, |packed| packed.bytes.len() + answers.len() * answer_bytes)
}
