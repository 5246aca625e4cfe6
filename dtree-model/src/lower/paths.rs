//! What is known of each branch, as the tables that the runtime's `Paths` and `Shares` read.

use std::collections::HashMap;

use crate::schema::Schema;
use crate::tree::{Branch, Prediction, Tree};

pub(super) fn words(words: impl IntoIterator<Item = usize>) -> Vec<u8> {
    let mut bytes = Vec::new();
    words.into_iter().for_each(|word| bytes.extend_from_slice(&(word as u32).to_le_bytes()));
    bytes
}

/// The test that leads to each branch.
pub struct Paths {
    /// Each different wording. `branches` has positions in all of them joined.
    pub wordings: Vec<String>,
    /// A record for each branch, in preorder.
    pub branches: Vec<u8>,
}

impl Paths {
    pub(super) fn of(schema: &Schema, outline: &[Branch]) -> Self {
        let mut ends: Vec<_> = (1..=outline.len()).collect();
        for (index, branch) in outline.iter().enumerate().rev() {
            branch
                .parent
                .into_iter()
                .for_each(|parent| ends[parent] = ends[parent].max(ends[index]));
        }

        let (mut wordings, mut places, mut length) = (Vec::new(), HashMap::new(), 0);
        let record = |(branch, end): (&Branch, usize)| {
            let Some(condition) = &branch.condition else { return [end, 0, 0, 0] };

            let wording = condition.wording(schema).to_string();
            let (from, to) = *places.entry(wording).or_insert_with_key(|wording| {
                wordings.push(wording.clone());
                length += wording.len();
                (length - wording.len(), length)
            });
            [end, condition.feature, from, to]
        };
        let branches = words(outline.iter().zip(ends).flat_map(record));
        Self { wordings, branches }
    }
}

/// What each branch predicts.
pub enum Predictions {
    /// An `f64` for each.
    Amounts(Vec<u8>),
    /// The probabilities, in two tables, since only contributions need the second.
    Shares {
        /// Where rows end.
        ends: Shares,
        /// Elsewhere.
        inner: Shares,
    },
}

impl Predictions {
    pub(super) fn of(tree: &Tree, outline: &[Branch], classes: usize) -> Self {
        let values = || outline.iter().map(|branch| (branch.is_leaf, &tree[branch.node].value));
        let shares = |at_ends| {
            Shares::of(
                values().map(move |(is_leaf, value)| (is_leaf == at_ends).then_some(value)),
                classes,
            )
        };
        match classes {
            0 => Self::Amounts(
                values().flat_map(|(_, value)| value.score(0).to_le_bytes()).collect(),
            ),
            _ => Self::Shares { ends: shares(true), inner: shares(false) },
        }
    }
}

/// What a runtime's table of shares borrows.
#[derive(Clone, Debug)]
pub struct Shares {
    starts: Vec<u8>,
    entries: Vec<u8>,
    is_dense: bool,
}

impl Shares {
    /// In whichever form is smaller.
    pub(super) fn of<'a>(
        nodes: impl Iterator<Item = Option<&'a Prediction>> + Clone,
        classes: usize,
    ) -> Self {
        let listed: usize = nodes.clone().flatten().map(|value| value.shares().count()).sum();
        let is_dense = nodes.clone().flatten().count() * classes <= 2 * listed;
        let (mut starts, mut entries) = (vec![0], Vec::new());
        for value in nodes {
            match value {
                Some(value) if is_dense => entries.extend(
                    value.all_shares(classes).into_iter().map(|share| share.to_bits() as usize),
                ),
                Some(value) => value
                    .shares()
                    .for_each(|(class, share)| entries.extend([class, share.to_bits() as usize])),
                None => {}
            }
            starts.push(entries.len() / if is_dense { 1 } else { 2 });
        }
        Self { starts: words(starts), entries: words(entries), is_dense }
    }

    /// The table.
    pub fn table(&self) -> dtree_runtime::shares::Shares<'_> {
        dtree_runtime::shares::Shares {
            starts: &self.starts,
            entries: &self.entries,
            is_dense: self.is_dense,
        }
    }
}
