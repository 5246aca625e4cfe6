use super::NodeId;
use crate::schema::{FieldType, Key, Number, Schema};

/// The training rows that reached one place in a tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// How many there were, or their total weight.
    pub weight: f64,
    /// Their entropy, Gini impurity or mean squared error.
    pub impurity: f64,
    /// Their targets.
    pub outcome: Outcome,
    /// How they were divided, unless this is a leaf.
    pub split: Option<Split>,
}

/// The targets of a node's rows.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The weight of each class that occurs, by ascending index.
    Classes(Vec<(u32, f64)>),
    /// The mean.
    Mean(f64),
}

/// A test and its routes.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    /// The feature's index in the schema.
    pub feature: usize,
    /// What decides the branch of a value.
    pub test: Test,
    /// The branch of a missing value.
    pub missing: usize,
    /// The node of branch 0.
    pub first_child: NodeId,
}

/// What decides a value's branch.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// Branch 0 for keys up to this one, and branch 1 above it.
    AtMost(Key),
    /// Branch 0 for these ascending categories, and branch 1 for any other value. With none listed,
    /// it tests any field for a missing value.
    Among(Vec<Key>),
    /// A branch for each of these ascending categories, and one more if missing values have their
    /// own. Any other category gets the answer of the node itself.
    Each(Vec<Key>),
}

impl Split {
    /// How many children there are.
    pub fn branches(&self) -> usize {
        match &self.test {
            Test::Each(categories) => categories.len().max(self.missing + 1),
            _ => 2,
        }
    }

    /// Whether some category has no branch, and gets the answer of the node itself.
    pub fn has_fallback(&self, schema: &Schema) -> bool {
        matches!(&self.test, Test::Each(seen) if Some(seen.len()) < schema.features[self.feature].ty.categories())
    }

    /// The node of a branch.
    #[inline(always)]
    pub fn child(&self, branch: usize) -> NodeId {
        NodeId(self.first_child.0 + branch)
    }

    /// The branch of a value, unless it is a category that has none.
    #[inline(always)]
    pub fn branch(&self, key: Option<Key>) -> Option<usize> {
        match (key, &self.test) {
            (None, _) => Some(self.missing),
            (Some(key), Test::AtMost(threshold)) => Some((key > *threshold) as usize),
            (Some(key), Test::Among(categories)) => {
                Some(categories.binary_search(&key).is_err() as usize)
            }
            (Some(key), Test::Each(categories)) => categories.binary_search(&key).ok(),
        }
    }
}

impl Node {
    /// Stands in for a node that is moved out, or not yet counted.
    pub(crate) const EMPTY: Self =
        Self { weight: 0.0, impurity: 0.0, outcome: Outcome::Mean(0.0), split: None };

    /// The nodes below this one.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone + use<> {
        let ids = self
            .split
            .as_ref()
            .map_or(0..0, |split| split.first_child.0..split.first_child.0 + split.branches());
        ids.map(NodeId)
    }

    /// The weight of each class that occurs. Regression has none.
    pub fn classes(&self) -> &[(u32, f64)] {
        match &self.outcome {
            Outcome::Classes(classes) => classes,
            Outcome::Mean(_) => &[],
        }
    }

    /// The index and share of each class that occurs.
    pub fn shares(&self) -> impl Iterator<Item = (usize, f32)> {
        self.classes()
            .iter()
            .map(|&(class, weight)| (class as usize, (weight / self.weight) as f32))
    }

    /// The heaviest class and its weight; of equals, the first.
    pub fn majority(&self) -> Option<(usize, f64)> {
        let heaviest =
            self.classes().iter().reduce(|best, class| if class.1 > best.1 { class } else { best });
        heaviest.map(|&(class, weight)| (class as usize, weight))
    }

    /// What the node predicts, as a key of the target's type.
    pub fn answer(&self, schema: &Schema) -> Key {
        match (&self.outcome, &schema.target.ty) {
            (Outcome::Mean(mean), FieldType::Number(ty)) => {
                ty.key(Number::F64(*mean)).unwrap_or_default()
            }
            _ => schema.classes[self.majority().map_or(0, |(class, _)| class)],
        }
    }

    /// The weight of the rows that it gets wrong as a leaf, or their squared error.
    pub(crate) fn loss(&self) -> f64 {
        self.majority().map_or(self.risk(), |(_, right)| self.weight - right)
    }

    /// Its term in the cost that `alpha` trades against leaves.
    pub(crate) fn risk(&self) -> f64 {
        self.weight * self.impurity
    }

    pub(crate) fn is_pure(&self) -> bool {
        self.impurity == 0.0
    }
}
