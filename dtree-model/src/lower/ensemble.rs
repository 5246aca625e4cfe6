//! An ensemble as the arrays that `dtree_runtime::ensemble` describes and walks.

use std::collections::HashMap;

use dtree_runtime::ensemble::{
    BLOCK, Cells, IS_SET, LAST_RANK, OPERAND_SHIFT, SLOT_SHIFT, Sweep, Thresholds, Trees, Values,
};

use super::paths::{Shares, words};
use super::sweep::Swept;
use crate::estimator::Ensemble;
use crate::schema::{Key, Schema, distinct_keys};
use crate::tree::{Prediction, Split, Test, Tree};

const NODE_BYTES_FOR_A_BLOCK: usize = 128 << 10;
const MOST_BLOCKS: usize = 16;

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
    swept: Option<Swept>,
    /// Whether every rank fits the 16 bits that a block of rows has for it.
    has_short_ranks: bool,
}

/// A test on ranks, which says when a row goes to the second child.
pub(super) enum RankTest {
    Above {
        slot: usize,
        rank: usize,
    },
    /// Of so many ranks, those that are not listed.
    Outside {
        slot: usize,
        listed: Vec<usize>,
        ranks: usize,
    },
}

#[derive(Clone, Debug)]
enum FlatValues {
    Narrow(Vec<u8>),
    Wide(Vec<u8>),
    Shares(Shares),
}

impl Flat {
    /// The arrays, unless there are more nodes, thresholds or sets than a node can number. Every
    /// split must be two-way. Unless they must be `least`, small trees get a sweep as well.
    pub fn of(trees: &[Tree], ensemble: &Ensemble, schema: &Schema, least: bool) -> Option<Self> {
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
        let (mut roots, mut nodes, mut tests) = (Vec::new(), Vec::new(), Vec::new());
        let most_ranks = |(&feature, cuts): (&usize, &Vec<Key>)| {
            schema.features[feature].ty.categories().unwrap_or(cuts.len() + 1)
        };
        let has_short_ranks =
            used.iter().zip(&cuts).map(most_ranks).all(|rank| rank < u16::MAX.into());
        let may_sweep = !least && has_short_ranks && trees.iter().all(Swept::is_small);
        for (tree, &score) in trees.iter().zip(&ensemble.scores) {
            let (root, mut own) = (nodes.len() / 8, Vec::new());
            roots.extend([root, score]);
            for (id, node) in tree.nodes.iter().enumerate() {
                let test = node.split.as_ref().map(|split| encoder.test(split));
                let word = match (&node.split, &test) {
                    (Some(split), Some(test)) => {
                        encoder.word(test) | (root + split.first_child.0) as u64
                    }
                    _ => {
                        u64::from(LAST_RANK + sole_class(&node.value).map_or(0, |class| 1 + class))
                            << OPERAND_SHIFT
                            | (root + id) as u64
                    }
                };
                nodes.extend_from_slice(&word.to_le_bytes());
                if may_sweep {
                    own.push(test);
                }
            }
            tests.push(own);
        }
        let missing = |&feature: &usize| schema.features[feature].ty.categories().unwrap_or(0);
        let ranked: Vec<_> = cuts.iter().map(Vec::as_slice).zip(used.iter().map(missing)).collect();
        let swept = may_sweep.then(|| Swept::of(trees, &tests, &ranked, ensemble)).flatten();
        let (sets, mut first) = (encoder.sets, 0);
        let describe = |&(cuts, missing): &(&[Key], usize)| {
            first += cuts.len();
            [first - cuts.len(), cuts.len(), missing]
        };
        let features = words(ranked.iter().flat_map(describe));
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
            swept,
            has_short_ranks,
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
        Trees { thresholds: Thresholds { features, keys: thresholds }, roots, nodes, sets, values }
    }

    /// Their sweep, if they have one.
    pub fn sweep(&self) -> Option<Sweep<'_>> {
        self.swept.as_ref().map(Swept::sweep)
    }

    /// How many blocks of rows to score at once within `most_bytes`, if there are so many scores,
    /// and the columns that each needs. With no block, rows must be scored one at a time.
    pub fn room(&self, scores: usize, most_bytes: usize) -> (usize, usize) {
        let columns = 1 + self.sweep().map_or(4 * self.used.len(), |sweep| sweep.window_count());
        let fitting = most_bytes.saturating_sub(self.used.len() * size_of::<Cells>())
            / ((columns + 8 * scores) * BLOCK);
        // Only trees that leave the cache between two blocks gain by more.
        let wanted = if self.swept.is_some() {
            1
        } else {
            self.nodes.len().div_ceil(NODE_BYTES_FOR_A_BLOCK).min(MOST_BLOCKS)
        };
        (if self.has_short_ranks { wanted.min(fitting) } else { 0 }, columns)
    }

    /// The size of the trees' arrays, which are all that a microcontroller gets.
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

fn sole_class(prediction: &Prediction) -> Option<u32> {
    match prediction {
        Prediction::Shares(shares) if shares.len() == 1 && shares[0].1 == 1.0 => Some(shares[0].0),
        _ => None,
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
    fn test(&self, split: &Split) -> RankTest {
        let used = self.used.partition_point(|&feature| feature < split.feature);
        let (cuts, is_second) = (&self.cuts[used], split.missing == 1);
        let rank = |key: &Key| 1 + cuts.partition_point(|cut| cut < key);
        // A missing number ranks 0 in the first of its slots, and a missing category follows the last.
        let (slot, either) = (2 * used, 2 * used + usize::from(is_second));
        match (&split.test, self.schema.features[split.feature].ty.categories()) {
            (Test::AtMost(key), _) => RankTest::Above { slot: either, rank: rank(key) },
            (Test::Among(keys) | Test::Each(keys), Some(count)) => {
                let listed =
                    keys.iter().map(|&key| key as usize).chain((!is_second).then_some(count));
                RankTest::Outside { slot, listed: listed.collect(), ranks: count + 1 }
            }
            (Test::Among(keys) | Test::Each(keys), None) if keys.is_empty() => {
                RankTest::Above { slot: either, rank: 0 }
            }
            (Test::Among(keys) | Test::Each(keys), None) => {
                let listed = keys.iter().map(rank).chain((!is_second).then_some(0));
                RankTest::Outside { slot, listed: listed.collect(), ranks: cuts.len() + 2 }
            }
        }
    }

    /// A node without its child.
    fn word(&mut self, test: &RankTest) -> u64 {
        let (slot, operand, kind) = match *test {
            RankTest::Above { slot, rank } => (slot, rank, 0),
            RankTest::Outside { slot, ref listed, ranks } => {
                (slot, self.set(listed, ranks), IS_SET)
            }
        };
        (operand as u64) << OPERAND_SHIFT | kind | (slot as u64) << SLOT_SHIFT
    }

    /// The place of the set of so many ranks, less those that take the first branch.
    fn set(&mut self, first_branch: &[usize], ranks: usize) -> usize {
        let mut bits = vec![u8::MAX; 4 * ranks.div_ceil(32)];
        first_branch.iter().for_each(|bit| bits[bit / 8] &= !(1 << (bit % 8)));
        *self.places.entry(bits).or_insert_with_key(|bits| {
            self.sets.extend(bits);
            (self.sets.len() - bits.len()) / 4
        })
    }
}
