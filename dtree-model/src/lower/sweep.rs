//! Small trees as the arrays that `dtree_runtime::ensemble::sweep` describes.

use std::collections::BTreeSet;
use std::sync::Arc;

use dtree_runtime::ensemble::CACHE_LINE;
use dtree_runtime::ensemble::sweep::{BITS, FAN, LANES, MOST_LEAVES, Steps, Sweep};

use super::ensemble::RankTest;
use super::paths::words;
use crate::estimator::Ensemble;
use crate::schema::Key;
use crate::tree::{NodeId, Prediction, Tree};

/// The thresholds in a window of 256 ranks.
const THRESHOLDS: usize = 255;
/// Fewer keys than this cost less to compare one by one than another level does.
const TOP_KEYS: usize = 32;
/// Sets of many categories take many steps. Past this many to a tree, a walk is faster.
const MOST_STEPS: usize = 512;
/// One row's bytes are looked up by a byte.
const WINDOWS_OF_ONE_ROW: usize = 256;
/// Trees are padded to the size of the largest, so a few large ones among very many would waste room.
const MOST_PADDED_BYTES: usize = 32 << 20;

/// What a runtime's [`Sweep`] borrows.
#[derive(Clone, Debug)]
pub(super) struct Swept {
    features: Vec<u8>,
    searches: Lines,
    windows: Vec<u8>,
    trees: Vec<u8>,
    steps: Lines,
    values: Vec<u8>,
    most_leaves: usize,
    has_masks: bool,
    serves_one_row: bool,
}

/// Bytes that start a line of the cache. Clones share them, so they never move.
#[derive(Clone, Debug)]
struct Lines(Arc<Vec<u8>>, usize);

impl Lines {
    fn of(bytes: &[u8]) -> Self {
        let mut padded = Vec::<u8>::with_capacity(CACHE_LINE + bytes.len());
        let start = padded.as_ptr().align_offset(CACHE_LINE) % CACHE_LINE;
        padded.resize(start, 0);
        padded.extend_from_slice(bytes);
        Self(padded.into(), start)
    }

    fn get(&self) -> &[u8] {
        &self.0[self.1..]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Window {
    slot: usize,
    first: usize,
    is_bits: bool,
}

struct Step {
    window: Window,
    mask: u8,
    threshold: u8,
    low: u8,
    middle: u8,
}

impl Swept {
    pub(super) fn is_small(tree: &Tree) -> bool {
        tree.nodes.len() < 2 * MOST_LEAVES
    }

    /// The arrays, if a sweep can serve these small trees. `tests` has each tree's, by node.
    /// Each tested feature comes with its thresholds, and the index of a missing category or else 0.
    pub(super) fn of(
        trees: &[Tree],
        tests: &[Vec<Option<RankTest>>],
        features: &[(&[Key], usize)],
        ensemble: &Ensemble,
    ) -> Option<Self> {
        // Only then is a sum of `f32`s the same as one that is rounded at each step.
        let fits = |value: f64| !ensemble.is_narrow || f64::from(value as f32) == value;
        let is_plain = |tree: &Tree| {
            tree.nodes
                .iter()
                .all(|node| matches!(node.value, Prediction::Amount(value) if fits(value)))
        };
        if !trees.iter().all(is_plain) || !ensemble.base.iter().all(|&base| fits(base)) {
            return None;
        }
        let mut order: Vec<_> = (0..trees.len()).collect();
        order.sort_by_key(|&tree| ensemble.scores[tree]);
        let swept: Vec<_> =
            order.iter().map(|&tree| steps_and_values(&trees[tree], &tests[tree])).collect();
        let all = || swept.iter().flat_map(|tree| &tree.0);
        let windows = Vec::from_iter(all().fold(BTreeSet::new(), |mut windows, step| {
            windows.insert(step.window);
            windows
        }));
        let most_leaves = swept.iter().map(|tree| tree.1.len()).max().unwrap_or(1);
        let longest =
            swept.chunks(LANES).flat_map(|lanes| lanes.iter().map(|tree| tree.0.len()).max());
        let padded = longest.sum::<usize>() * size_of::<Steps>() + 8 * most_leaves * trees.len();
        if all().count() > MOST_STEPS * trees.len()
            || windows.len() > u16::MAX.into()
            || padded > MOST_PADDED_BYTES
        {
            return None;
        }
        let (mut places, mut planes, mut first) = (Vec::new(), Vec::<Steps>::new(), 0);
        for (index, (steps, _)) in swept.iter().enumerate() {
            let (lane, score) = (index % LANES, ensemble.scores[order[index]]);
            first = if lane == 0 { planes.len() } else { first };
            planes.resize(planes.len().max(first + steps.len()), [[0; LANES]; 6]);
            for (step, planes) in steps.iter().zip(&mut planes[first..]) {
                let window = windows.partition_point(|window| *window < step.window);
                [planes[0][lane], planes[1][lane]] = (window as u16).to_le_bytes();
                (planes[2][lane], planes[3][lane], planes[4][lane], planes[5][lane]) =
                    (step.mask, step.threshold, step.low, step.middle);
            }
            places.extend([
                first,
                steps.len(),
                score,
                order.partition_point(|&tree| ensemble.scores[tree] <= score),
            ]);
        }
        let (mut values, width) = (Vec::new(), if ensemble.is_narrow { 4 } else { 8 });
        for (index, (_, leaves)) in swept.iter().enumerate() {
            values.resize(index * most_leaves * width, 0);
            leaves.iter().for_each(|&value| match ensemble.is_narrow {
                true => values.extend_from_slice(&(value as f32).to_le_bytes()),
                false => values.extend_from_slice(&value.to_le_bytes()),
            });
        }
        values.resize(values.len() + MOST_LEAVES * width, 0);
        let (mut described, mut searches) = (Vec::new(), Vec::new());
        for &(thresholds, missing) in features {
            described.extend([
                searches.len() / (8 * FAN),
                thresholds.len(),
                search_tree(thresholds, &mut searches),
                missing,
            ]);
        }
        // In cycles: a step of every lane takes one more for each 16 windows, and a level of a walk 4.
        let walk: usize = trees.iter().map(|tree| 4 * (1 + tree.depth())).sum();
        let describe =
            |&Window { slot, first, is_bits }: &Window| [slot as u16, first as u16, is_bits.into()];
        Some(Self {
            features: words(described),
            searches: Lines::of(&searches),
            windows: windows.iter().flat_map(describe).flat_map(u16::to_le_bytes).collect(),
            trees: words(places),
            steps: Lines::of(planes.as_flattened().as_flattened()),
            values,
            most_leaves,
            has_masks: windows.iter().any(|window| window.is_bits),
            serves_one_row: windows.len() <= WINDOWS_OF_ONE_ROW
                && planes.len() * (6 + windows.len() / 16) < walk,
        })
    }

    pub(super) fn sweep(&self) -> Sweep<'_> {
        let Self { most_leaves, has_masks, serves_one_row, .. } = *self;
        let Self { features, windows, trees, values, .. } = self;
        Sweep {
            features,
            searches: self.searches.get(),
            windows,
            trees,
            steps: self.steps.get(),
            values,
            most_leaves,
            has_masks,
            serves_one_row,
        }
    }
}

/// Appends the search tree of these thresholds, and returns its levels below the top one.
fn search_tree(thresholds: &[Key], bytes: &mut Vec<u8>) -> usize {
    let lower_levels = (thresholds.len() / TOP_KEYS).checked_ilog(FAN).map_or(0, |log| log + 1);
    for span in (0..=lower_levels).rev().map(|level| FAN.pow(level)) {
        for place in 1..=(thresholds.len() / span + 1).next_multiple_of(FAN) {
            bytes.extend_from_slice(
                &thresholds.get(place * span - 1).unwrap_or(&Key::MAX).to_le_bytes(),
            );
        }
    }
    lower_levels as usize
}

/// A tree's steps, and its leaves' values from the left.
fn steps_and_values(tree: &Tree, tests: &[Option<RankTest>]) -> (Vec<Step>, Vec<f64>) {
    let mut leaves = vec![1; tree.nodes.len()];
    for id in tree.ids().rev() {
        if let Some(split) = &tree[id].split {
            leaves[id.0] = leaves[split.child(0).0] + leaves[split.child(1).0];
        }
    }
    let (mut steps, mut values, mut pending) = (Vec::new(), Vec::new(), vec![NodeId::ROOT]);
    while let Some(id) = pending.pop() {
        let (Some(split), Some(test)) = (&tree[id].split, &tests[id.0]) else {
            values.push(tree[id].value.score(0));
            continue;
        };
        let (low, mut right) = (values.len(), 1);
        let mut push = |window, mask, threshold, right: usize| {
            let middle = (low + leaves[split.child(1 - right).0]) as u8;
            steps.push(Step { window, mask, threshold, low: low as u8, middle });
        };
        match *test {
            RankTest::Above { slot, rank } => {
                let window = Window { slot, first: rank - rank % THRESHOLDS, is_bits: false };
                push(window, 0xff, (rank % THRESHOLDS) as u8 ^ 0x80, right);
            }
            RankTest::Outside { slot, ref listed, ranks } => {
                let mut masks = vec![0u8; ranks.div_ceil(BITS)];
                listed.iter().for_each(|rank| masks[rank / BITS] |= 1 << (rank % BITS));
                let all = |window: usize| (1 << (ranks - window * BITS).min(BITS)) - 1;
                let others: Vec<u8> =
                    masks.iter().enumerate().map(|(window, mask)| !mask & all(window)).collect();
                // Whichever child's ranks take fewer steps goes on the right.
                let count = |masks: &[u8]| masks.iter().filter(|&&mask| mask != 0).count();
                right = usize::from(count(&others) < count(&masks));
                for (window, &mask) in
                    [masks, others][right].iter().enumerate().filter(|mask| *mask.1 != 0)
                {
                    push(Window { slot, first: window * BITS, is_bits: true }, mask, 0, right);
                }
            }
        }
        pending.extend([split.child(right), split.child(1 - right)]);
    }
    (steps, values)
}
