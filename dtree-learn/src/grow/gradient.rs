//! Grows one tree of a boosted model, best split first.
//!
//! A side with gradients that sum to −G and hessians that sum to H has the value G / (H + λ), and
//! scores G² / (H + λ) (Chen and Guestrin, 2016). Only the smaller child of a split is counted;
//! the other's histogram is its parent's less that one.

use dtree_model::tree::{Node, NodeId, Split, Tree};

use super::impurity::{Measure, Newton};
use super::ranking::{Choice, Ranking};
use super::scan::{Lead, Proposal, Scan};
use super::shards::{self, Shards};
use super::targets::NodeTargets;
use super::{Prepared, Rules};
use crate::random::Random;

/// Open leaves keep their histograms while those take fewer bins than this in all.
const MOST_KEPT_BINS: usize = 1 << 24;

/// A hessian with a count of rows in its low bits, and a negated gradient, both in fixed point.
pub(crate) type Pair = [i64; 2];

/// What [`Pair`]s mean.
#[derive(Clone, Copy)]
pub(crate) struct Units {
    /// The bits that hold a count.
    pub count_bits: u32,
    /// The weight of a count of 1.
    pub count: f64,
    /// No row counts for more weight than this.
    pub most_counted: f64,
    /// What a hessian of 1 and a gradient of 1 become.
    pub hessian: f64,
    pub gradient: f64,
}

impl Units {
    #[inline(always)]
    pub(crate) fn count_of(self, weight: f64) -> i64 {
        let counted = if weight < self.most_counted { weight } else { self.most_counted };
        (counted / self.count) as i64
    }
}

/// A node's Newton step, and the loss that its split removes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Step {
    pub value: f64,
    pub gain: f64,
}

struct Open {
    id: NodeId,
    depth: usize,
    sums: Pair,
    histogram: Vec<Pair>,
    choice: Choice,
}

/// The scratch space for growing such trees.
pub(crate) struct GradientGrower<'a> {
    data: &'a Prepared<'a>,
    rules: &'a Rules,
    pub shards: Shards<'a>,
    /// By group: its first bin in a histogram.
    starts: Vec<usize>,
    /// Every feature. Each node draws the first few anew.
    features: Vec<usize>,
    targets: NodeTargets,
    proposals: Vec<Option<Proposal>>,
    filled: Vec<usize>,
}

impl<'a> GradientGrower<'a> {
    /// Every feature of the data must have bins.
    pub(crate) fn new(data: &'a Prepared, rules: &'a Rules, threads: usize) -> Self {
        let starts = data
            .groups
            .iter()
            .scan(0, |start, group| Some(std::mem::replace(start, *start + group.bins)))
            .collect();
        let (shards, proposals) = (Shards::new(data, threads), vec![None; data.places.len()]);
        let (features, targets, filled) = Default::default();
        Self { data, rules, shards, starts, features, targets, proposals, filled }
    }

    /// A tree for these ascending rows.
    pub(crate) fn grow(
        &mut self,
        rows: &[u32],
        pairs: &[Pair],
        units: Units,
        l2: f64,
        random: &mut Random,
    ) -> Tree<Step> {
        let measure = Newton { l2: l2 * units.hessian, count_mask: (1 << units.count_bits) - 1 };
        let least = ((self.rules.min_leaf / units.count).ceil() as i64).max(1);
        let needed = ((self.rules.min_split / units.count).ceil() as i64).max(2 * least);
        let step = |[hessian, gradient]: Pair| {
            let value = measure.mean(gradient, hessian & !measure.count_mask) * units.hessian
                / units.gradient;
            Step { value: if value.is_finite() { value } else { 0.0 }, gain: 0.0 }
        };
        let most = self.rules.max_leaves.unwrap_or(usize::MAX);
        let may_split = |depth: usize, sums: Pair| {
            depth < self.rules.max_depth.min(dtree_model::limits::DEPTH)
                && measure.rows(sums[0]) >= needed
        };
        self.features = (0..self.proposals.len()).collect();
        let first = self.data.groups[0].members[0].missing_bin();
        let total = |histogram: &[Pair]| {
            histogram[..=first].iter().fold([0; 2], |sum, bin| [sum[0] + bin[0], sum[1] + bin[1]])
        };
        let histogram = self.shards.root(rows, pairs);
        let (mut tree, mut opens) = (Tree::leaf(step(total(&histogram))), Vec::<Open>::new());
        let mut fresh = vec![(NodeId::ROOT, 0, total(&histogram), histogram)];
        for _ in 1..most {
            for (id, depth, sums, mut histogram) in fresh.drain(..) {
                let choice = may_split(depth, sums)
                    .then(|| self.choose(&histogram, sums, measure, least, random))
                    .flatten();
                if choice.is_none() || (opens.len() + 1) * self.shards.bins > MOST_KEPT_BINS {
                    self.shards.recycle(std::mem::take(&mut histogram));
                }
                opens.extend(choice.map(|choice| Open { id, depth, sums, histogram, choice }));
            }
            let Some(best) = (0..opens.len())
                .rev()
                .max_by(|&a, &b| opens[a].choice.gain.total_cmp(&opens[b].choice.gain))
            else {
                break;
            };
            let Open { id, depth, sums, histogram: mut larger, choice } = opens.remove(best);
            let split = Split { first_child: NodeId(tree.nodes.len()), ..choice.split };
            let small = usize::from(2 * measure.rows(choice.left) > measure.rows(sums[0]));
            let smaller = self.shards.divide(id, &split, split.child(small), pairs);
            match larger.is_empty() {
                true => larger = self.shards.count(split.child(1 - small), pairs),
                false => shards::add(&mut larger, &smaller, -1),
            }
            let own = total(&smaller);
            let mut children = [(own, smaller), ([sums[0] - own[0], sums[1] - own[1]], larger)];
            children.rotate_left(small);
            tree[id].value.gain = choice.gain * units.hessian / units.gradient / units.gradient;
            tree[id].split = Some(split);
            for (sums, histogram) in children {
                fresh.push((NodeId(tree.nodes.len()), depth + 1, sums, histogram));
                tree.nodes.push(Node::leaf(step(sums)));
            }
        }
        let kept = opens
            .into_iter()
            .map(|open| open.histogram)
            .chain(fresh.into_iter().map(|leaf| leaf.3));
        kept.for_each(|histogram| self.shards.recycle(histogram));
        tree
    }

    /// The best split among some features drawn at random, if one gains anything.
    fn choose(
        &mut self,
        histogram: &[Pair],
        [weight, sum]: Pair,
        measure: Newton,
        least: i64,
        random: &mut Random,
    ) -> Option<Choice> {
        let (node, unsplit) = (&mut self.targets, measure.score(sum, weight));
        node.set_totals([weight, sum]);
        (node.unsplit, node.per_gain, node.perfect, node.tolerance) =
            (unsplit, 1.0, f64::INFINITY, unsplit * 1e-9);
        let scan = Scan {
            measure,
            data: self.data,
            rules: self.rules,
            node,
            sum,
            min_side: least,
            min_numeric_side: least,
        };
        let count = self.rules.max_features.unwrap_or(usize::MAX).min(self.features.len());
        if count < self.features.len() {
            (0..count).for_each(|drawn| random.draw(&mut self.features, drawn));
        }
        let mut lead = Lead::above(unsplit + node.tolerance);
        for (turn, &feature) in self.features[..count].iter().enumerate() {
            let (member, bins) =
                (self.data.member(feature), &histogram[self.starts[self.data.places[feature].0]..]);
            self.filled.resize(member.keys.len() + 2, 0);
            let (filled, mut bin, mut found, end) =
                (self.filled.as_mut_slice(), member.first, 0, member.missing_bin());
            while bin <= end {
                filled[found] = bin;
                (found, bin) = (found + (bins[bin][0] != 0) as usize, bin + 1);
            }
            self.proposals[feature] = lead.try_feature(turn, node, |floor| {
                scan.member(member, bins.as_flattened(), &filled[..found], &mut [0; 2], floor)
            });
        }
        let ranking = Ranking {
            data: self.data,
            rules: self.rules,
            targets: node,
            proposals: &self.proposals,
            features: &self.features[..count],
        };
        ranking.choice(ranking.best_by_score()?.0).filter(|choice| choice.gain > 0.0)
    }
}
