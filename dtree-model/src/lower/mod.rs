//! From a tree to a plain [`Program`]. Every choice about generated code is made here, once, and
//! a back end only prints the result.
//!
//! A tree first becomes a decision `graph`. That becomes nested `branches` or a `packed` table,
//! and for batches a `kernel` with a `schedule`. `paths` holds what is known of each branch.

mod branches;
mod graph;
mod kernel;
mod packed;
mod paths;
mod schedule;

pub use branches::{Comparison, Expression};
pub use graph::{Graph, Set};
pub use kernel::{Encoding, Slot};
pub use packed::Packed;
pub use paths::{Paths, Shares};
pub use schedule::{BatchPlan, MOST_KEY_BYTES};

use dtree_runtime::shares::Threshold;

use crate::schema::{FieldType, Key, Schema};
use crate::tree::{NodeId, Stats, Tree};
use crate::{Error, Result, message};

/// Larger trees take the table unless branches are asked for: they would slow the user's build.
const LEAVES_IN_BRANCHES: usize = 4_096;
const MOST_LEAVES_IN_BRANCHES: usize = 100_000;
/// A table's fields have at most 25 bits, and a multiway split's fallback may double its leaves.
const MOST_LEAVES: usize = 500_000;
/// A larger tree finds a row's branch by table, so that rustc does not get all its tests twice.
const LEAVES_TO_REPEAT: usize = 256;

crate::words! {
    /// The form of the generated `predict`.
    Layout {
        /// Nested `if` and `match`.
        Branches = "branches",
        /// A loop over a packed table.
        Table = "table",
    }
}

/// The parts of a model that decide its code.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub schema: &'a Schema,
    pub tree: &'a Tree,
    pub stats: Option<&'a Tree<Stats>>,
    pub threshold: Option<Threshold>,
}

impl Subject<'_> {
    fn weights(self) -> Vec<f64> {
        if let Some(stats) = self.stats {
            return stats.nodes.iter().map(|node| node.value.weight).collect();
        }
        // Without counts, every leaf is taken to be as likely.
        let mut leaves = vec![0.0; self.tree.nodes.len()];
        for id in self.tree.ids().rev() {
            leaves[id.0] =
                self.tree[id].children().map(|child| leaves[child.0]).sum::<f64>().max(1.0);
        }
        leaves
    }

    pub(crate) fn answer_graph(self) -> (Graph, Vec<Key>) {
        let answer = |id: NodeId| self.tree[id].value.answer(self.schema, self.threshold);
        Graph::of_answers(self.tree, self.schema, &self.weights(), answer)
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
    /// The probabilities at each branch where rows end. A regression has none.
    pub shares: Option<Shares>,
    /// The bytes of constant data that `predict` reads as a table.
    pub table_bytes: usize,
}

impl Program {
    pub(crate) fn of(subject: Subject, asked: Option<Layout>) -> Result<Self> {
        let Subject { schema, tree, .. } = subject;
        let layout = layout(tree.leaves(), asked)?;
        let (graph, answers) = subject.answer_graph();
        let rival = match layout {
            Layout::Branches => branches::cost(&graph),
            Layout::Table => f64::INFINITY,
        };
        let outline = tree.outline(schema);
        let mut ends = vec![0; tree.nodes.len()];
        for (index, branch) in outline.iter().enumerate().filter(|(_, branch)| branch.is_leaf) {
            ends[branch.node.0] = index;
        }
        let to_branch = Graph::new(tree, schema, &subject.weights(), |node| ends[node.0]);
        let repeats = tree.leaves() <= LEAVES_TO_REPEAT;
        Ok(Self {
            predict: Function::of(&graph, schema, layout),
            is_oversized: layout == Layout::Table && asked.is_none(),
            batch: BatchPlan::of(&graph, schema, rival),
            branch: Function::of(&to_branch, schema, if repeats { layout } else { Layout::Table }),
            paths: Paths::of(schema, &outline),
            shares: (!schema.classes.is_empty()).then(|| Shares::of(tree, &outline)),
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
pub fn table_bytes(graph: &Graph, answers: &[Key], schema: &Schema) -> usize {
    let answer_bytes = match (&schema.target.ty, schema.target.ty.categories()) {
        (FieldType::Number(ty), _) => ty.bytes(),
        (_, Some(257..)) => 2,
        _ => 1,
    };
    Packed::of(graph, schema).map_or(0, |packed| packed.bytes.len() + answers.len() * answer_bytes)
}
