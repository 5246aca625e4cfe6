//! What is known of each branch, as the tables that the runtime's `Paths` and `Shares` read.

use std::collections::HashMap;

use crate::schema::Schema;
use crate::tree::{Branch, Tree};

fn words(words: impl IntoIterator<Item = usize>) -> Vec<u8> {
    let mut bytes = Vec::new();
    words.into_iter().for_each(|word| bytes.extend_from_slice(&(word as u32).to_le_bytes()));
    bytes
}

/// The test that leads to each branch.
pub struct Paths {
    /// The tested features, by the numbers that `branches` gives them.
    pub features: Vec<usize>,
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
        let (mut features, mut numbers) = (Vec::new(), HashMap::new());
        let (mut wordings, mut places, mut length) = (Vec::new(), HashMap::new(), 0);
        let record = |(branch, end): (&Branch, usize)| {
            let Some(condition) = &branch.condition else { return [end, 0, 0, 0] };
            let feature = *numbers.entry(condition.feature).or_insert_with(|| {
                features.push(condition.feature);
                features.len() - 1
            });
            let wording = condition.wording(schema).to_string();
            let (from, to) = *places.entry(wording).or_insert_with_key(|wording| {
                wordings.push(wording.clone());
                length += wording.len();
                (length - wording.len(), length)
            });
            [end, feature, from, to]
        };
        let branches = words(outline.iter().zip(ends).flat_map(record));
        Self { features, wordings, branches }
    }
}

/// The probabilities at each branch where rows end.
pub struct Shares {
    /// Each branch's first entry.
    pub starts: Vec<u8>,
    /// The entries.
    pub entries: Vec<u8>,
}

impl Shares {
    pub(super) fn of(tree: &Tree, outline: &[Branch]) -> Self {
        let (mut starts, mut entries) = (vec![0], Vec::new());
        for branch in outline {
            let shares = tree[branch.node].value.shares().filter(|_| branch.is_leaf);
            entries.extend(shares.flat_map(|(class, share)| [class, share.to_bits() as usize]));
            starts.push(entries.len() / 2);
        }
        Self { starts: words(starts), entries: words(entries) }
    }
}
