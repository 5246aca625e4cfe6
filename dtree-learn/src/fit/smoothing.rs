//! Hierarchical shrinkage (Agarwal et al., 2022). Each step from a parent's shares to a child's is
//! divided by 1 + λ / the parent's rows. A node's shares are then a mix of its own and its
//! ancestors', in which no class of the table has 0.

use dtree_data::{Table, Targets};
use dtree_model::tree::{NodeId, Prediction, Stats, Tree};

/// Smoothed shares take a number for each node and class. A larger tree keeps its raw ones.
pub(super) const MOST_SHARES: usize = 1 << 23;
/// The values of λ to choose among, in rows of average weight.
const CHOICES: [f64; 16] = [
    0.125, 0.25, 0.5, 1.0, 2.0, 3.0, 5.0, 8.0, 12.0, 20.0, 32.0, 50.0, 100.0, 200.0, 500.0, 2000.0,
];

/// The part of a step from this parent that is kept.
#[inline(always)]
fn kept(parent_weight: f64, smoothing: f64) -> f64 {
    parent_weight / (parent_weight + smoothing)
}

/// By node.
pub(super) fn smoothed(
    tree: &Tree<Stats>,
    classes: usize,
    smoothing: f64,
    keeps_answers: bool,
) -> Vec<Prediction> {
    let mut predictions = vec![Prediction::default(); tree.nodes.len()];
    // A node, its ancestors' part of its shares, and how much is left for its own.
    let mut pending = vec![(NodeId::ROOT, vec![0.0; classes], 1.0)];
    while let Some((id, inherited, own)) = pending.pop() {
        let stats = &tree[id].value;
        let mixed = |part: f64| {
            let mut shares = inherited.clone();
            stats
                .classes()
                .iter()
                .for_each(|class| shares[class.0 as usize] += part * class.1 / stats.weight);
            shares
        };
        let (mut shares, passed_on) = (mixed(own), kept(stats.weight, smoothing).min(own));
        let likeliest = || (0..classes).rev().max_by(|&a, &b| shares[a].total_cmp(&shares[b]));
        let leader = stats
            .majority()
            .map(|majority| majority.0)
            .filter(|_| keeps_answers)
            .or_else(likeliest)
            .unwrap_or(0);
        level_with_rivals(&mut shares, leader);
        predictions[id.0] = Prediction::led_by(leader, (0..).zip(shares));
        pending.extend(tree[id].children().map(|child| (child, mixed(own - passed_on), passed_on)));
    }
    predictions
}

/// The least change after which no class is above the leader: it shares evenly with those that are.
fn level_with_rivals(shares: &mut [f64], leader: usize) {
    let mut rivals: Vec<_> =
        shares.iter().copied().filter(|&share| share > shares[leader]).collect();
    rivals.sort_by(|a, b| b.total_cmp(a));
    let (mut level, mut count) = (shares[leader], 1.0);
    for rival in rivals {
        if rival > level {
            (level, count) = ((level * count + rival) / (count + 1.0), count + 1.0);
        }
    }
    shares.iter_mut().for_each(|share| *share = share.min(level));
    shares[leader] = level;
}

/// The λ that gives the least log-loss, over some trees with the rows that each was grown without.
/// Also that loss, summed.
pub(super) fn best<'a>(
    table: &Table,
    trials: impl IntoIterator<Item = (&'a Tree<Stats>, &'a [u32])>,
) -> (f64, f64) {
    let Targets::Classes { classes, .. } = &table.targets else { return (0.0, 0.0) };
    let unit = table
        .weights
        .as_ref()
        .map_or(1.0, |weights| weights.iter().sum::<f64>() / weights.len() as f64);
    let mut losses = [0.0; CHOICES.len()];
    for (tree, rows) in trials {
        let end = |&row: &u32| {
            (
                (tree.route(|feature| table.key(row, feature)).0 as u64) << 32
                    | u64::from(classes[row as usize]),
                row,
            )
        };
        let mut ends: Vec<_> = rows.iter().map(end).collect();
        ends.sort_unstable_by_key(|end| end.0);
        for same in ends.chunk_by(|a, b| a.0 == b.0) {
            let (row, weight) =
                (same[0].1, same.iter().map(|end| table.weight(end.1)).sum::<f64>());
            let share = |stats: &Stats| {
                stats
                    .classes()
                    .iter()
                    .find(|class| class.0 == classes[row as usize])
                    .map_or(0.0, |class| class.1 / stats.weight)
            };
            let path: Vec<_> = tree
                .path(|feature| table.key(row, feature))
                .map(|id| (tree[id].value.weight, share(&tree[id].value)))
                .collect();
            for (loss, choice) in losses.iter_mut().zip(CHOICES) {
                let (mut probability, mut rest) = (path[0].1, path.as_slice());
                while let [parent, child, ..] = rest {
                    (probability, rest) = (
                        probability + (child.1 - parent.1) * kept(parent.0, choice * unit),
                        &rest[1..],
                    );
                }
                *loss -= weight * libm::log(probability.max(f64::EPSILON));
            }
        }
    }
    // With nothing held out, one row's worth.
    let best = (0..CHOICES.len())
        .min_by(|&a, &b| losses[a].total_cmp(&losses[b]))
        .filter(|&best| losses[best] > 0.0);
    best.map_or((unit, 0.0), |best| (unit * CHOICES[best], losses[best]))
}
