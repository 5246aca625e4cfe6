use super::NodeId;
use crate::schema::{Key, Schema};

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
