//! A finished model, and the interpreter that generated code must agree with.

mod batch;
mod describe;
mod facts;
mod provenance;
mod row;
mod rows;
mod scoring;

pub use batch::Answers;
pub use facts::{Facts, SavedOption, Score};
pub use provenance::Provenance;
pub use row::{Contributions, Row};
pub use rows::{Column, Keys, Rows};

use crate::Result;
use crate::estimator::Estimator;
use crate::lower::{self, Footprint, Layout, Lowered};
use crate::schema::{Datum, Fractions, Schema};
use crate::tree::{Node, NodeId, Stats, Test, Tree};

/// A tree or an ensemble, with the names and types of what it takes and gives. It holds no
/// training rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    schema: Schema,
    estimator: Estimator,
    facts: Facts,
    /// By feature: whether any node tests it.
    tested: Vec<bool>,
    /// By feature.
    fractions: Vec<Fractions>,
    /// What rows that are read for it have.
    provenance: Provenance,
    plan: batch::Cache,
}

impl Model {
    #[doc(hidden)]
    pub fn new(schema: Schema, estimator: Estimator, facts: Facts) -> Self {
        let mut tested = vec![false; schema.features.len()];
        let mut has_threshold = tested.clone();
        for split in estimator.trees.iter().flat_map(Tree::splits) {
            tested[split.feature] = true;
            has_threshold[split.feature] |= matches!(split.test, Test::AtMost(_));
        }
        // In an import, a number that is never compared with a threshold is a category's code.
        let rule = |has_threshold: bool| {
            let is_code = facts.is_imported() && !has_threshold;
            if is_code { Fractions::Cut } else { Fractions::RoundUp }
        };
        let fractions = has_threshold.into_iter().map(rule).collect();
        let provenance = Provenance::new(&schema.features, |feature| tested[feature]);
        Self {
            schema,
            estimator,
            facts,
            tested,
            fractions,
            provenance,
            plan: batch::Cache::default(),
        }
    }

    /// The names and types of its features and target.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Its tree, or an ensemble's first.
    pub fn tree(&self) -> &Tree {
        &self.estimator.trees[0]
    }

    /// All its trees. An ensemble's nodes hold what they add to its raw scores.
    pub fn trees(&self) -> &[Tree] {
        &self.estimator.trees
    }

    /// Whether it adds up trees. If not, its one tree's nodes hold the answers.
    pub fn is_ensemble(&self) -> bool {
        self.estimator.ensemble.is_some()
    }

    #[doc(hidden)]
    pub fn estimator(&self) -> &Estimator {
        &self.estimator
    }

    /// The training rows that reached a node of a single tree, if the model has counted them.
    pub fn stats(&self, node: NodeId) -> Option<&Stats> {
        Some(&self.estimator.stats.as_ref()?[node].value)
    }

    /// How it was trained.
    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    /// Whether any node tests the feature with this index.
    pub fn tests(&self, feature: usize) -> bool {
        self.tested[feature]
    }

    /// What becomes of a fraction in the feature with this index, if it holds whole numbers.
    #[doc(hidden)]
    pub fn fractions(&self, feature: usize) -> Fractions {
        self.fractions[feature]
    }

    /// The index of the class that two-class scores, the threshold and contributions speak of.
    pub fn positive(&self) -> Option<usize> {
        self.estimator.positive
    }

    /// The index of the class whose score `contributions` explains, unless that is the one answered.
    pub fn explained_class(&self) -> Option<usize> {
        match &self.estimator.ensemble {
            Some(ensemble) => ensemble.cut.map(|cut| cut.0),
            None => self.positive().filter(|_| self.schema.classes.len() == 2),
        }
    }

    /// The probability from which it answers that class, unless it answers the likeliest.
    pub fn threshold(&self) -> Option<f32> {
        self.estimator.threshold
    }

    /// What a node of a single tree predicts.
    pub fn answer(&self, node: &Node) -> Datum<'_> {
        self.schema.target.ty.datum(node.value.answer(&self.schema, self.estimator.threshold()))
    }

    /// Such a node's probability for each of the schema's classes.
    pub fn shares(&self, node: &Node) -> Vec<f32> {
        node.value.all_shares(self.schema.classes.len())
    }

    /// The node of a single tree that answers for one of some rows.
    ///
    /// # Panics
    /// If it is an ensemble, where no one node answers. [`Self::predict_batch`] serves both kinds.
    /// Also if [`Self::check_rows`] fails.
    #[inline]
    pub fn route(&self, rows: &Rows, row: usize) -> NodeId {
        assert!(!self.is_ensemble(), "an ensemble's answers come from `predict_batch` or `row_in`");
        self.assert_rows(rows);
        self.tree().route(|feature| rows.key(row, feature))
    }

    /// Each tested feature's index with its share of what the splits gain, largest first.
    pub fn importances(&self) -> Vec<(usize, f64)> {
        let mut gains = self.facts.gains.clone();
        gains.resize(self.tested.len(), 0.0);
        self.estimator.stats.iter().for_each(|tree| tree.add_decreases(&mut gains));
        let total = gains.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let shares = gains.iter().map(|gain| gain / total).enumerate();
        let mut shares: Vec<_> = shares.filter(|share| self.tested[share.0]).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }

    /// The tests that a prediction makes, on average over the training rows, or over the leaves
    /// where the model has not counted those.
    pub fn mean_tests(&self) -> f64 {
        let over_leaves = |tree: &Tree| {
            let depths =
                tree.depths().into_iter().zip(&tree.nodes).filter(|(_, node)| node.split.is_none());
            depths.map(|(depth, _)| depth as f64).sum::<f64>() / tree.leaves() as f64
        };
        match &self.estimator.stats {
            Some(tree) => tree.mean_tests().min(tree.depth() as f64),
            None => self.trees().iter().map(over_leaves).sum(),
        }
    }

    /// The bytes of constant data that `predict` reads with `layout = "table"`.
    pub fn table_bytes(&self) -> usize {
        self.footprint().table_bytes
    }

    /// That, and about how much flash the whole of `predict` takes.
    pub fn footprint(&self) -> Footprint {
        lower::footprint(&self.estimator, &self.schema)
    }

    /// The program that a back end prints.
    #[doc(hidden)]
    pub fn lower(&self, layout: Option<Layout>) -> Result<Lowered> {
        Lowered::of(
            &self.estimator,
            &self.schema,
            layout.or(self.facts.max_bytes.map(|_| Layout::Table)),
        )
    }
}
