//! The model as indented text.

use std::fmt;

use super::Model;
use crate::estimator::Estimator;
use crate::schema::{FieldType, NumberType};
use crate::text::{counted, printable, rounded};
use crate::tree::{Branch, NodeId, Prediction};

/// Deeper lines are indented no further, so that the text grows with the nodes alone.
const MOST_INDENT: usize = 40;

impl Model {
    /// One of an ensemble's trees as a model of its own, only to be shown.
    #[doc(hidden)]
    pub fn member(&self, index: usize) -> Option<Self> {
        let (tree, mut schema) = (self.trees().get(index)?.clone(), self.schema.clone());
        if let (Some(ensemble), Prediction::Amount(_)) =
            (&self.estimator.ensemble, &tree[NodeId::ROOT].value)
        {
            let class = ensemble.cut.map_or(ensemble.scores[index], |cut| cut.0);
            let of_class =
                schema.classes.get(class).map(|_| format!(", for {}", schema.class(class)));
            schema.target.column = format!("tree {index}{}", of_class.unwrap_or_default());
            (schema.target.name, schema.target.ty) =
                ("score".into(), FieldType::Number(NumberType::F64));
            schema.classes.clear();
        }
        let (stats, positive) =
            (self.estimator.stats.clone(), self.positive().filter(|_| !schema.classes.is_empty()));
        let threshold = self.threshold().filter(|_| !self.is_ensemble());
        Some(Self::new(
            schema,
            Estimator { trees: vec![tree], ensemble: None, stats, positive, threshold },
            self.facts.clone(),
        ))
    }

    /// Its size in words: `100 trees, 3100 leaves`.
    #[doc(hidden)]
    pub fn extent(&self) -> String {
        let trees = self.is_ensemble().then(|| counted(self.trees().len(), "tree", "trees") + ", ");
        trees.unwrap_or_default() + &counted(self.estimator.leaves(), "leaf", "leaves")
    }

    /// What a node predicts, for people to read: a mean is rounded, and a label is safe to print.
    #[doc(hidden)]
    pub fn verdict(&self, id: NodeId) -> String {
        let node = &self.tree()[id];
        // A mean that is large beside the spread needs all its digits to be told from the others.
        let spread = self.stats(NodeId::ROOT).map_or(f64::INFINITY, |root| root.impurity.sqrt());
        match node.value {
            Prediction::Amount(mean) if mean.abs() <= 100.0 * spread => rounded(mean),
            _ => printable(&self.answer(node).to_string()).into(),
        }
    }

    /// The index of the class that a node answers, unless it gives an amount.
    #[doc(hidden)]
    pub fn class_at(&self, id: NodeId) -> Option<usize> {
        let value = &self.tree()[id].value;
        matches!(value, Prediction::Shares(_)).then(|| value.class(self.estimator.threshold()))
    }

    /// How many training rows took a branch: `50 rows`.
    #[doc(hidden)]
    pub fn size(&self, branch: &Branch) -> Option<String> {
        Some(match self.stats(branch.node)?.weight {
            _ if branch.is_fallback => "no rows".into(),
            1.0 => "1 row".into(),
            weight => format!("{} rows", rounded(weight)),
        })
    }

    /// The training rows behind a branch's answer: `50 rows, 1 wrong` or `50 rows, ±2.5`.
    #[doc(hidden)]
    pub fn support(&self, branch: &Branch) -> Option<String> {
        let (stats, rows) = (self.stats(branch.node)?, self.size(branch)?);
        let loss = stats.loss_of(&self.tree()[branch.node].value, self.estimator.threshold());
        Some(match stats.classes() {
            _ if branch.is_fallback || loss == 0.0 => rows,
            [] => format!("{rows}, ±{}", rounded(stats.impurity.sqrt())),
            _ => format!("{rows}, {} wrong", rounded(loss)),
        })
    }

    /// A branch's answer with its support: `setosa (50 rows)`.
    #[doc(hidden)]
    pub fn conclusion(&self, branch: &Branch) -> String {
        self.verdict(branch.node) + &bracketed(self.support(branch))
    }

    /// The tree as text, a line for each branch, down to a depth.
    pub fn lines(&self, max_depth: usize) -> impl Iterator<Item = String> {
        let shown = move |branch: &Branch| {
            branch.depth <= max_depth && (branch.depth > 0 || branch.is_leaf || max_depth == 0)
        };
        // A subset's rest would otherwise list categories that no row can have there.
        let (outline, narrowed) =
            (self.tree().outline(&self.schema), self.tree().narrowed_outline(&self.schema));
        let parents: Vec<_> =
            outline.iter().map(|branch| branch.parent.map(|parent| outline[parent].node)).collect();
        let is_subset = |node: NodeId| {
            self.tree()[node].split.as_ref().is_some_and(
                |split| matches!(&split.test, crate::tree::Test::Among(set) if !set.is_empty()),
            )
        };
        let branches =
            outline.into_iter().zip(narrowed).zip(parents).map(move |((own, narrowed), parent)| {
                if parent.is_some_and(is_subset) { narrowed } else { own }
            });
        branches.filter(shown).map(move |branch| {
            let levels = branch.depth.saturating_sub(1);
            let mut line = "│   ".repeat(levels.min(MOST_INDENT));
            if levels > MOST_INDENT {
                line += &format!("[depth {}] ", branch.depth);
            }
            line += &branch
                .condition
                .as_ref()
                .map_or("always".into(), |condition| condition.describe(&self.schema));
            if branch.is_leaf {
                line += &format!(": {}", self.conclusion(&branch));
            } else if branch.depth == max_depth {
                line += &format!(" …{}", bracketed(self.size(&branch)));
            }
            line
        })
    }
}

fn bracketed(text: Option<String>) -> String {
    text.map(|text| format!(" ({text})")).unwrap_or_default()
}

/// The whole tree as indented text, or each of an ensemble's in turn.
impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_ensemble() {
            true => (0..)
                .map_while(|index| self.member(index))
                .enumerate()
                .try_for_each(|(index, tree)| write!(f, "tree {index}\n{tree}")),
            false => self.lines(usize::MAX).try_for_each(|line| writeln!(f, "{line}")),
        }
    }
}
