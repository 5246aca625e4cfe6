//! A finished model, and the interpreter that generated code must agree with.

mod batch;
mod describe;
mod facts;
mod row;
mod rows;

pub use batch::Answers;
pub use facts::{Facts, SavedOption, Score};
pub use row::Row;
pub use rows::{Column, Keys, Rows};

use dtree_runtime::shares::Threshold;

use crate::Result;
use crate::lower::{self, Layout, Program, Subject};
use crate::schema::{Datum, Schema};
use crate::tree::{Node, NodeId, Prediction, Stats, Tree};

/// A tree, with the names and types of what it takes and gives. It holds no training rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) schema: Schema,
    pub(crate) tree: Tree,
    /// The same tree with what training counted, if that is known.
    pub(crate) stats: Option<Tree<Stats>>,
    pub(crate) threshold: Option<Threshold>,
    pub(crate) facts: Facts,
    /// By feature: whether any node tests it.
    tested: Vec<bool>,
    plan: batch::Plan,
}

impl Model {
    #[doc(hidden)]
    pub fn new(
        schema: Schema,
        tree: Tree,
        stats: Option<Tree<Stats>>,
        threshold: Option<Threshold>,
        facts: Facts,
    ) -> Self {
        let mut tested = vec![false; schema.features.len()];
        tree.splits().for_each(|split| tested[split.feature] = true);
        Self { schema, tree, stats, threshold, facts, tested, plan: batch::Plan::default() }
    }

    /// The names and types of its features and target.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Its tree.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The training rows that reached a node of [`Self::tree`], if the model has counted them.
    pub fn stats(&self, node: NodeId) -> Option<&Stats> {
        Some(&self.stats.as_ref()?[node].value)
    }

    /// How it was trained.
    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    /// Whether any answer depends on the feature with this index.
    pub fn tests(&self, feature: usize) -> bool {
        self.tested[feature]
    }

    /// The index of the class that two-class scores speak of.
    pub fn positive(&self) -> Option<usize> {
        None
    }

    /// What a node predicts.
    pub fn answer(&self, node: &Node) -> Datum<'_> {
        self.answer_of(&node.value)
    }

    pub(crate) fn answer_of(&self, prediction: &Prediction) -> Datum<'_> {
        self.schema.target.ty.datum(prediction.answer(&self.schema, self.threshold))
    }

    /// A node's probability for each of the schema's classes.
    pub fn shares(&self, node: &Node) -> Vec<f32> {
        node.value.all_shares(self.schema.classes.len())
    }

    /// The node that answers for one of some rows, which must have this model's schema.
    #[inline]
    pub fn route(&self, rows: &Rows, row: usize) -> NodeId {
        self.tree.route(|feature| rows.key(row, feature))
    }

    /// Each tested feature's index with its share of the impurity that the splits remove, largest first.
    pub fn importances(&self) -> Vec<(usize, f64)> {
        let mut decreases = vec![0.0; self.tested.len()];
        self.stats.iter().for_each(|tree| tree.add_decreases(&mut decreases));
        let total = decreases.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let shares = decreases.iter().map(|decrease| decrease / total).enumerate();
        let mut shares: Vec<_> = shares.filter(|share| self.tested[share.0]).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }

    /// The tests that a training row meets, on average; at most the depth.
    pub fn mean_tests(&self) -> f64 {
        let depth = self.tree.depth() as f64;
        self.stats.as_ref().map_or(depth, |tree| tree.mean_tests().min(depth))
    }

    /// The bytes of constant data that `predict` reads with `layout = "table"`.
    pub fn table_bytes(&self) -> usize {
        let (graph, answers) = self.subject().answer_graph();
        lower::table_bytes(&graph, &answers, &self.schema)
    }

    fn subject(&self) -> Subject<'_> {
        let Self { schema, tree, stats, threshold, .. } = self;
        Subject { schema, tree, stats: stats.as_ref(), threshold: *threshold }
    }

    /// The program that a back end prints.
    #[doc(hidden)]
    pub fn lower(&self, layout: Option<Layout>) -> Result<Program> {
        Program::of(self.subject(), layout.or(self.facts.max_bytes.map(|_| Layout::Table)))
    }
}
