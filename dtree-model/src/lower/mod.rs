//! From a model to a plain program. Every choice about generated code is made here, once, and
//! a back end only prints the result.
//!
//! A tree first becomes a decision `graph`. That becomes nested `branches` or a `packed` table,
//! and for batches a `kernel` with a `schedule`. `paths` holds what is known of each branch.
//! An `ensemble` becomes flat arrays, and small trees a `sweep` too; or for the least `flash`,
//! a `compact` table.

mod branches;
mod compact;
mod ensemble;
mod flash;
mod graph;
mod kernel;
mod packed;
mod paths;
mod samples;
mod schedule;
mod sweep;

pub use branches::{Comparison, Expression};
pub use compact::Compact;
pub use ensemble::Flat;
pub use flash::Footprint;
use graph::Graph;
pub use graph::Set;
pub use kernel::{Encoding, Slot};
use packed::bits::{Bits, bits_for};
use packed::{Leaves, Packer};
pub use packed::{Packed, Run};
pub use paths::{Paths, Predictions, Shares};
pub use samples::made_up_rows;
pub use schedule::{BatchPlan, MOST_KEY_BYTES};

use crate::estimator::Estimator;

use crate::schema::{FieldType, Key, Schema};
use crate::tree::NodeId;
use crate::{Error, Result, message};

/// Larger trees take the table unless branches are asked for: they would slow the user's build.
const LEAVES_IN_BRANCHES: usize = 4_096;
const MOST_LEAVES_IN_BRANCHES: usize = 100_000;
/// Every build of the user's crate would lex the tables of a larger tree again.
const MOST_LEAVES: usize = 500_000;
/// A larger tree finds a row's branch by table, so that rustc does not get all its tests twice.
const LEAVES_TO_REPEAT: usize = 256;

/// The most stack that an ensemble's generated `predict_batch` takes for a block of rows. The manual
/// promises 384 KB, and an unoptimised build's frames need the rest.
pub const MOST_BLOCK_BYTES: usize = 320 << 10;
/// Each build of the crate takes some 20 MB of memory for each megabyte of an ensemble's arrays.
const MOST_ENSEMBLE_BYTES: usize = 64 << 20;

crate::words! {
    /// The form of the generated `predict`.
    Layout {
        /// Nested `if` and `match`.
        Branches = "branches",
        /// A loop over a packed table.
        Table = "table",
        /// Whichever takes less flash.
        Smallest = "smallest",
    }
}

/// What generated code does.
pub enum Lowered {
    /// For a single tree.
    Tree(Box<Program>),
    /// For an ensemble, with its head. If it has a table, the arrays serve only `contributions`.
    Ensemble(Box<Flat>, Option<Box<Compact>>),
}

impl Lowered {
    /// The bytes of constant data that `predict` reads as a table.
    pub fn table_bytes(&self) -> usize {
        match self {
            Self::Tree(program) => program.table_bytes,
            Self::Ensemble(_, Some(compact)) => compact.table_bytes,
            Self::Ensemble(flat, None) => flat.bytes(),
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
                "`layout` must be \"table\" for an ensemble in Rust, whose trees are otherwise walked side by side; change or remove it",
            ));
        }
        let flat = Flat::of(&estimator.trees, ensemble, schema, asked.is_some());
        let bytes = flat.as_ref().map(Flat::bytes);
        let flat = flat
            .filter(|_| bytes <= Some(MOST_ENSEMBLE_BYTES))
            .ok_or_else(|| too_large(estimator, bytes))?;
        let compact = asked.map(|_| Compact::of(estimator, ensemble, schema, asked)).transpose()?;
        Ok(Self::Ensemble(flat.into(), compact.map(Box::new)))
    }
}

fn too_large(estimator: &Estimator, bytes: Option<usize>) -> Error {
    let (trees, leaves, most) =
        (estimator.trees.len(), estimator.leaves(), MOST_ENSEMBLE_BYTES >> 20);
    let size = bytes.map_or(String::new(), |bytes| format!(" and takes {} MiB", bytes >> 20));
    Error::limit(format!(
        "the model has {trees} trees with {leaves} leaves{size}, over the limit of {most} MiB for generated code; \
         shrink it with `trees`, `max_leaves`, `min_leaf` or `max_bytes`, or load it at run time with dtree-learn"
    ))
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

/// What an estimator's `predict` takes on a microcontroller.
pub fn footprint(estimator: &Estimator, schema: &Schema) -> Footprint {
    match &estimator.ensemble {
        Some(ensemble) => Compact::footprint(estimator, ensemble, schema),
        None => {
            let (graph, answers) = answer_graph(estimator, schema);
            tree_footprint(&graph, answers.len(), schema)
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
    /// The graph must have fewer than so many answers.
    fn of(graph: &Graph, answers: usize, schema: &Schema, layout: Layout) -> Self {
        let packed = (layout == Layout::Table)
            .then(|| with_packer(graph, answers, schema, |packer| packer.pack(&Bits::default())));
        packed.flatten().map_or_else(|| Self::Branches(branches::bodies(graph)), Self::Table)
    }
}

/// Runs a job with the table of a single tree's graph, unless that has one answer and needs none.
fn with_packer<R>(
    graph: &Graph,
    answers: usize,
    schema: &Schema,
    job: impl FnOnce(Packer) -> R,
) -> Option<R> {
    let leaves = Leaves::Numbers(bits_for(answers as u64 - 1));
    (graph.decisions[graph.root].leaves > 1)
        .then(|| job(Packer::new(std::slice::from_ref(graph), &leaves, schema, false)))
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
        let footprint = tree_footprint(&graph, answers.len(), schema);
        let layout = match layout {
            Layout::Smallest if footprint.least() < footprint.as_table => Layout::Branches,
            Layout::Smallest => Layout::Table,
            layout => layout,
        };
        let rival = if layout == Layout::Branches { branches::cost(&graph) } else { f64::INFINITY };
        let outline = tree.outline(schema);
        let mut ends = vec![0; tree.nodes.len()];
        for (index, branch) in outline.iter().enumerate().filter(|(_, branch)| branch.is_leaf) {
            ends[branch.node.0] = index;
        }
        let to_branch = Graph::new(tree, schema, &weights(estimator), |node| ends[node.0]);
        let repeats = tree.leaves() <= LEAVES_TO_REPEAT;
        Ok(Self {
            predict: Function::of(&graph, answers.len(), schema, layout),
            is_oversized: layout == Layout::Table && asked.is_none(),
            batch: BatchPlan::of(&graph, schema, rival),
            branch: Function::of(
                &to_branch,
                outline.len(),
                schema,
                if repeats { layout } else { Layout::Table },
            ),
            paths: Paths::of(schema, &outline),
            predictions: Predictions::of(tree, &outline, schema.classes.len()),
            table_bytes: footprint.table_bytes,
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

/// The size of an answer in the array that a table's leaves index.
fn answer_bytes(schema: &Schema) -> usize {
    match (&schema.target.ty, schema.target.ty.categories()) {
        (FieldType::Number(ty), _) => ty.bytes(),
        (_, Some(257..)) => 2,
        _ => 1,
    }
}

fn tree_footprint(graph: &Graph, answers: usize, schema: &Schema) -> Footprint {
    let branches = flash::of_branches(graph, schema);
    let (table_bytes, code) = with_packer(graph, answers, schema, |packer| {
        (
            Bits::padded_len(packer.bits) + answers * answer_bytes(schema),
            flash::of_walker(&packer, schema),
        )
    })
    .unwrap_or((0, branches));
    Footprint { table_bytes, as_table: table_bytes + code, as_branches: Some(branches) }
}
