//! Makes trees reuse their tests. A table then holds each once, and a node only its short index.

use std::collections::HashMap;

use dtree_data::Table;
use dtree_model::estimator::Estimator;
use dtree_model::schema::Key;
use dtree_model::tree::{NodeId, Test};

use crate::fit::Fitter;
use crate::grow::{Partitioner, Sample};

/// A threshold stands in for none that is further from it than this share of a feature's bins.
const REACH: f64 = 0.3;
/// The most of the budget that shared tests take.
const SHARE_OF_BUDGET: f64 = 0.3;

/// A threshold that some splits have.
#[derive(Clone, Copy)]
struct Wish {
    key: Key,
    /// The share of its feature's bins below it.
    place: f64,
    /// How much those splits matter.
    weight: f64,
    /// How far the nearest kept threshold is.
    distance: f64,
}

/// By feature: the thresholds that stand in best for the pilot's. There are none if thresholds
/// are so short that sharing them would save little.
pub(super) fn worth_sharing(
    fitter: Fitter,
    sample: &Sample,
    pilot: &Estimator,
    bytes: usize,
) -> Option<Vec<Vec<Key>>> {
    let mut wishes = wishes(fitter, sample, pilot);
    let keys = || wishes.iter().flatten().map(|wish| wish.key);
    let least = keys().min()?;
    let spread = keys().fold(0, |bits, key| bits | (key - least));
    // A test holds the bits in which thresholds differ, its feature, and a flag.
    let test_bits =
        (spread >> (spread.trailing_zeros() % Key::BITS)).max(1).ilog2() + 2 + wishes.len().ilog2();
    // An index has whole bits, so the count is a power of two.
    let index_bits =
        ((bytes as f64 * 8.0 * SHARE_OF_BUDGET / f64::from(test_bits)) as usize).max(2).ilog2();
    // Sharing is not worth it if an index saves three bits or fewer, or most indices would be idle.
    if test_bits <= index_bits + 3 || keys().count() <= 1 << index_bits.min(30) >> 2 {
        return None;
    }
    let mut kept = vec![Vec::new(); wishes.len()];
    let mut bests: Vec<_> = wishes.iter().map(|wishes| best(wishes)).collect();
    let sets = pilot
        .trees
        .iter()
        .flat_map(|tree| tree.splits())
        .filter(|split| !matches!(split.test, Test::AtMost(_)))
        .count();
    // Tests of categories need indices too, but leave at least half to the thresholds.
    for _ in 0..(1usize << index_bits).saturating_sub(sets).max(1 << index_bits >> 1) {
        let (feature, &(gain, index)) =
            bests.iter().enumerate().max_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
        if gain <= 0.0 {
            break;
        }
        let (own, Wish { key, place, .. }) = (&mut kept[feature], wishes[feature][index]);
        own.insert(own.partition_point(|&other| other < key), key);
        wishes[feature]
            .iter_mut()
            .for_each(|wish| wish.distance = wish.distance.min((wish.place - place).abs()));
        bests[feature] = best(&wishes[feature]);
    }
    Some(kept)
}

/// Which of a feature's thresholds would bring the others the most, and how much.
fn best(wishes: &[Wish]) -> (f64, usize) {
    let gain = |own: &Wish| {
        wishes
            .iter()
            .map(|wish| wish.weight * (wish.distance - (wish.place - own.place).abs()).max(0.0))
            .sum::<f64>()
    };
    wishes.iter().map(gain).zip(0..).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
}

/// By feature. A split matters by the rows that it moves, and how far it moves their scores.
fn wishes(fitter: Fitter, sample: &Sample, pilot: &Estimator) -> Vec<Vec<Wish>> {
    let mut weights = vec![
        std::collections::BTreeMap::<Key, f64>::new();
        fitter.data.table.schema.features.len()
    ];
    let (mut partitioner, classes) =
        (Partitioner::of(fitter.data, 1), fitter.data.table.schema.classes.len().max(1));
    for tree in &pilot.trees {
        let mut rows = vec![0.0; tree.nodes.len()];
        partitioner
            .descend(tree, NodeId::ROOT, &sample.rows, |leaf, own| rows[leaf.0] = own.len() as f64);
        for id in tree.ids().rev() {
            let Some(split) = &tree[id].split else { continue };
            let [low, high] = [0, 1].map(|branch| split.child(branch));
            rows[id.0] = rows[low.0] + rows[high.0];
            if let Test::AtMost(key) = split.test {
                let distance: f64 = (0..classes)
                    .map(|class| {
                        (tree[low].value.score(class) - tree[high].value.score(class)).abs()
                    })
                    .sum();
                *weights[split.feature].entry(key).or_default() +=
                    distance * (rows[low.0] * rows[high.0] / rows[id.0].max(1.0)).sqrt();
            }
        }
    }
    let wish = |feature, (key, weight)| Wish {
        key,
        place: fitter.data.share_below(feature, key),
        weight,
        distance: REACH,
    };
    weights
        .into_iter()
        .enumerate()
        .map(|(feature, weights)| weights.into_iter().map(|entry| wish(feature, entry)).collect())
        .collect()
}

/// Where training saw no missing value, each threshold sends one the way that its first split does.
pub(super) fn route_gaps_alike(estimator: &mut Estimator, table: &Table) {
    let mut ways = HashMap::new();
    let has_gaps: Vec<_> =
        table.rows.columns.iter().map(|column| column.missing.contains(&true)).collect();
    for split in estimator
        .trees
        .iter_mut()
        .flat_map(|tree| &mut tree.nodes)
        .filter_map(|node| node.split.as_mut())
    {
        if let (Test::AtMost(key), false) = (&split.test, has_gaps[split.feature]) {
            split.missing = *ways.entry((split.feature, *key)).or_insert(split.missing);
        }
    }
}
