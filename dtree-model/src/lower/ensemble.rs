//! An ensemble as the arrays that `dtree_runtime::ensemble` describes and walks.

use std::collections::HashMap;

use dtree_runtime::ensemble::{IS_SET, LAST_RANK, OPERAND_SHIFT, SLOT_SHIFT, Trees, Values};

use super::paths::{Shares, words};
use crate::estimator::Ensemble;
use crate::schema::{Key, Schema, distinct_keys};
use crate::tree::{Prediction, Split, Test, Tree};

/// What a runtime's [`Trees`] borrows.
#[derive(Clone, Debug)]
pub struct Flat {
    /// The tested features, in the order of their slots.
    pub used: Vec<usize>,
    features: Vec<u8>,
    thresholds: Vec<u8>,
    roots: Vec<u8>,
    nodes: Vec<u8>,
    sets: Vec<u8>,
    values: FlatValues,
}

#[derive(Clone, Debug)]
enum FlatValues {
    Narrow(Vec<u8>),
    Wide(Vec<u8>),
    Shares(Shares),
}

impl Flat {
    /// The arrays, unless there are more nodes, thresholds or sets than a node can number. Every
    /// split must be two-way.
    pub fn of(trees: &[Tree], ensemble: &Ensemble, schema: &Schema) -> Option<Self> {
        let mut cuts = vec![None::<Vec<Key>>; schema.features.len()];
        for split in trees.iter().flat_map(Tree::splits) {
            let cuts = cuts[split.feature].get_or_insert_default();
            match (&split.test, schema.features[split.feature].ty.categories()) {
                (Test::AtMost(key), _) => cuts.push(*key),
                // Each listed number gets a rank to itself.
                (Test::Among(keys), None) => {
                    cuts.extend(keys.iter().flat_map(|&key| [key.saturating_sub(1), key]))
                }
                _ => {}
            }
        }
        let used: Vec<_> = (0..cuts.len()).filter(|&feature| cuts[feature].is_some()).collect();
        let cuts: Vec<_> = cuts.into_iter().flatten().map(distinct_keys).collect();
        let mut encoder =
            Encoder { schema, used: &used, cuts: &cuts, sets: Vec::new(), places: HashMap::new() };
        let (mut roots, mut nodes) = (Vec::new(), Vec::new());
        for (tree, &score) in trees.iter().zip(&ensemble.scores) {
            let root = nodes.len() / 8;
            roots.extend([root, score]);
            for (id, node) in tree.nodes.iter().enumerate() {
                let leaf = u64::from(LAST_RANK) << OPERAND_SHIFT | (root + id) as u64;
                let word = node.split.as_ref().map_or(leaf, |split| {
                    encoder.test(split) | (root + split.first_child.0) as u64
                });
                nodes.extend_from_slice(&word.to_le_bytes());
            }
        }
        let (sets, mut first) = (encoder.sets, 0);
        let describe = |(&feature, cuts): (&usize, &Vec<Key>)| {
            first += cuts.len();
            [first - cuts.len(), cuts.len(), schema.features[feature].ty.categories().unwrap_or(0)]
        };
        let features = words(used.iter().zip(&cuts).flat_map(describe));
        let fits = nodes.len() / 8 < 1 << SLOT_SHIFT
            && cuts
                .iter()
                .map(Vec::len)
                .chain([sets.len() / 4])
                .all(|count| count + 1 < LAST_RANK as usize);
        let thresholds = cuts.iter().flatten().flat_map(|key| key.to_le_bytes()).collect();
        fits.then(|| Self {
            used,
            features,
            thresholds,
            roots: words(roots),
            nodes,
            sets,
            values: values(trees, schema),
        })
    }

    /// The trees.
    pub fn trees(&self) -> Trees<'_> {
        let values = match &self.values {
            FlatValues::Narrow(bytes) => Values::Narrow(bytes),
            FlatValues::Wide(bytes) => Values::Wide(bytes),
            FlatValues::Shares(shares) => Values::Shares(shares.table()),
        };
        let Self { features, thresholds, roots, nodes, sets, .. } = self;
        Trees { features, thresholds, roots, nodes, sets, values }
    }

    /// The size of all the arrays.
    pub fn bytes(&self) -> usize {
        let values = match &self.values {
            FlatValues::Narrow(bytes) | FlatValues::Wide(bytes) => bytes.len(),
            FlatValues::Shares(shares) => {
                shares.table().starts.len() + shares.table().entries.len()
            }
        };
        values
            + [&self.features, &self.thresholds, &self.roots, &self.nodes, &self.sets]
                .map(Vec::len)
                .iter()
                .sum::<usize>()
    }
}

fn values(trees: &[Tree], schema: &Schema) -> FlatValues {
    let all = || trees.iter().flat_map(|tree| &tree.nodes).map(|node| &node.value);
    let (amounts, mut bytes) = (|| all().map(|value| value.score(0)), Vec::new());
    if matches!(all().next(), Some(Prediction::Shares(_))) {
        FlatValues::Shares(Shares::of(all().map(Some), schema.classes.len()))
    } else if amounts().all(|amount| f64::from(amount as f32) == amount) {
        amounts().for_each(|amount| bytes.extend_from_slice(&(amount as f32).to_le_bytes()));
        FlatValues::Narrow(bytes)
    } else {
        amounts().for_each(|amount| bytes.extend_from_slice(&amount.to_le_bytes()));
        FlatValues::Wide(bytes)
    }
}

struct Encoder<'a> {
    schema: &'a Schema,
    used: &'a [usize],
    /// By tested feature: its thresholds.
    cuts: &'a [Vec<Key>],
    sets: Vec<u8>,
    /// The first word of each different set.
    places: HashMap<Vec<u8>, usize>,
}

impl Encoder<'_> {
    /// A node without its child.
    fn test(&mut self, split: &Split) -> u64 {
        let used = self.used.partition_point(|&feature| feature < split.feature);
        let (cuts, is_second) = (&self.cuts[used], split.missing == 1);
        let rank = |key: &Key| 1 + cuts.partition_point(|cut| cut < key);
        // A missing number ranks 0 in the first of its slots, and a missing category follows the last.
        let (operand, kind, slot) =
            match (&split.test, self.schema.features[split.feature].ty.categories()) {
                (Test::AtMost(key), _) => (rank(key), 0, is_second),
                (Test::Among(keys) | Test::Each(keys), Some(count)) => {
                    let first =
                        keys.iter().map(|&key| key as usize).chain((!is_second).then_some(count));
                    (self.set(first, count + 1), IS_SET, false)
                }
                (Test::Among(keys) | Test::Each(keys), None) if keys.is_empty() => {
                    (0, 0, is_second)
                }
                (Test::Among(keys) | Test::Each(keys), None) => (
                    self.set(
                        keys.iter().map(rank).chain((!is_second).then_some(0)),
                        cuts.len() + 2,
                    ),
                    IS_SET,
                    false,
                ),
            };
        (operand as u64) << OPERAND_SHIFT | kind | (2 * used as u64 + u64::from(slot)) << SLOT_SHIFT
    }

    /// The place of the set of so many ranks, less those that take the first branch.
    fn set(&mut self, first_branch: impl Iterator<Item = usize>, ranks: usize) -> usize {
        let mut bits = vec![u8::MAX; 4 * ranks.div_ceil(32)];
        first_branch.for_each(|bit| bits[bit / 8] &= !(1 << (bit % 8)));
        *self.places.entry(bits).or_insert_with_key(|bits| {
            self.sets.extend(bits);
            (self.sets.len() - bits.len()) / 4
        })
    }
}
