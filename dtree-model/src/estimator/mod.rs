//! The part of a model that answers: one tree or an ensemble, and the rule that picks a class.

mod ensemble;

use dtree_runtime::ensemble::Head;
use dtree_runtime::shares::Threshold;

pub use dtree_runtime::ensemble::Link;
pub use ensemble::Ensemble;

use crate::schema::{Key, Schema};
use crate::tree::{NodeId, Prediction, Stats, Tree};

/// Trees, and how they give an answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimator {
    /// At least one.
    pub trees: Vec<Tree>,
    /// How they combine. Without it there is one tree, whose nodes hold the answers.
    pub ensemble: Option<Ensemble>,
    /// That one tree with what training counted, if that is known.
    pub stats: Option<Tree<Stats>>,
    /// The class that two-class scores and the threshold speak of.
    pub positive: Option<usize>,
    /// The probability from which that class is the answer.
    pub threshold: Option<f32>,
}

impl Estimator {
    /// The threshold with its class.
    pub fn threshold(&self) -> Option<Threshold> {
        Some(Threshold { class: self.positive?, from: self.threshold? })
    }

    /// An ensemble's head.
    pub fn head(&self) -> Option<Head<'_>> {
        Some(self.ensemble.as_ref()?.head(self.threshold()))
    }

    /// The leaves of all the trees.
    pub fn leaves(&self) -> usize {
        self.trees.iter().map(Tree::leaves).sum()
    }

    /// The tests on the longest path of any tree.
    pub fn depth(&self) -> usize {
        self.trees.iter().map(Tree::depth).max().unwrap_or(0)
    }

    /// The scores before the link, for the row whose features have these keys. A single tree's
    /// are its probabilities, or its amount.
    pub fn raw(&self, classes: usize, key: impl Fn(usize) -> Option<Key>) -> Vec<f64> {
        let (Some(ensemble), Some(head)) = (&self.ensemble, self.head()) else {
            let value = &self.trees[0][self.trees[0].route(key)].value;
            return match self.positive.filter(|_| classes == 2) {
                Some(class) => vec![value.score(class)],
                None => (0..classes.max(1)).map(|class| value.score(class)).collect(),
            };
        };
        let mut scores = vec![0.0; ensemble.base.len()];
        head.start(&mut scores);
        for (tree, &own) in self.trees.iter().zip(&ensemble.scores) {
            Ensemble::add(&head, &tree[tree.route(&key)].value, own, &mut scores);
        }
        head.finish(&mut scores);
        scores
    }

    /// What it predicts for such a row.
    pub fn predict(&self, classes: usize, key: impl Fn(usize) -> Option<Key>) -> Prediction {
        match self.head() {
            Some(head) => Ensemble::prediction(&head, &self.raw(classes, key), classes),
            None => self.trees[0][self.trees[0].route(key)].value.clone(),
        }
    }

    /// The key of its answer for such a row.
    pub fn answer(&self, schema: &Schema, key: impl Fn(usize) -> Option<Key>) -> Key {
        self.predict(schema.classes.len(), key).answer(schema, self.threshold())
    }

    /// Adds each feature's part of such a row's raw score to `parts`, and returns the base. Among
    /// several scores, it explains that of the class which is answered.
    pub fn contribute(
        &self,
        classes: usize,
        key: impl Fn(usize) -> Option<Key>,
        parts: &mut [f64],
    ) -> f64 {
        let class = match (&self.ensemble, self.positive) {
            (Some(ensemble), _) if ensemble.base.len() == 1 => 0,
            (None, Some(class)) if classes == 2 => class,
            _ => self.predict(classes, &key).class(self.threshold()),
        };
        let head = self.head();
        let scaled = |change| head.map_or(change, |head| head.scaled(change));
        let mut base = head.map_or(0.0, |head| head.base[class]);
        for (index, tree) in self.trees.iter().enumerate() {
            let is_amount = matches!(tree[NodeId::ROOT].value, Prediction::Amount(_));
            if is_amount
                && self.ensemble.as_ref().is_some_and(|ensemble| ensemble.scores[index] != class)
            {
                continue;
            }
            base += scaled(tree[NodeId::ROOT].value.score(class));
            for (parent, child) in tree.path(&key).zip(tree.path(&key).skip(1)) {
                let change = tree[child].value.score(class) - tree[parent].value.score(class);
                tree[parent].split.iter().for_each(|split| parts[split.feature] += scaled(change));
            }
        }
        base
    }
}
