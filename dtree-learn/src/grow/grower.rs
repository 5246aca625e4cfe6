//! The order in which nodes are split: depth first, or best first under `max_leaves`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::finder::Finder;
use super::summary::Summarizer;
use super::{LARGE_NODE_CELLS, Part, Partitioner, Prepared, Rules, Sample};
use crate::threads::{Threads, map_with};
use dtree_model::tree::{NodeId, Split, Stats, Tree};

use dtree_model::limits;

/// A leaf that may yet be split.
struct Open {
    id: NodeId,
    range: Range<usize>,
    depth: usize,
}

/// It stops one test past the limit on depth, which pruning may yet undo.
pub(crate) fn grow(
    data: &Prepared,
    mut sample: Sample,
    rules: &Rules,
    threads: Threads,
) -> Tree<Stats> {
    let mut grower = Grower::new(data, rules, threads.count);
    match rules.max_leaves {
        Some(_) => grower.best_first(&mut sample.part(), None),
        None => grower.in_parallel(sample.part(), threads),
    }
}

/// One thread's tools for growing trees.
pub(crate) struct Grower<'a> {
    pub finder: Finder<'a>,
    pub partitioner: Partitioner<'a>,
    summarizer: Summarizer,
}

impl<'a> Grower<'a> {
    pub(crate) fn new(data: &'a Prepared, rules: &Rules, threads: usize) -> Self {
        let (finder, partitioner) =
            (Finder::new(data, rules, threads), Partitioner::of(data, threads));
        Self { finder, partitioner, summarizer: Summarizer::default() }
    }

    pub(crate) fn summarize(&mut self, rows: &[u32]) -> Stats {
        self.summarizer.stats(self.finder.data.table, self.finder.rules.criterion, rows)
    }

    fn root(&mut self, part: &Part, depth: usize) -> (Tree<Stats>, Vec<Open>) {
        let root = self.summarize(part.rows);
        let rules = &self.finder.rules;
        let open = (depth < rules.max_depth && rules.may_split(&root)).then_some(Open {
            id: NodeId::ROOT,
            range: 0..part.rows.len(),
            depth,
        });
        (Tree::leaf(root), Vec::from_iter(open))
    }

    /// Splits a leaf, and adds those of its children that may be split in turn to `opens`.
    fn split(
        &mut self,
        tree: &mut Tree<Stats>,
        part: &mut Part,
        open: Open,
        split: Split,
        opens: &mut Vec<Open>,
    ) {
        let Self { finder: Finder { data, rules, .. }, partitioner, summarizer } = self;
        let ranges = partitioner.divide_rows(part, open.range, &split);
        let (first_child, before, depth) = (NodeId(tree.nodes.len()), opens.len(), open.depth + 1);
        summarizer.add_children(data.table, rules.criterion, tree, open.id, part.rows, ranges);
        for (range, id) in ranges.iter().zip((first_child.0..).map(NodeId)) {
            if depth <= limits::DEPTH && depth < rules.max_depth && rules.may_split(&tree[id].value)
            {
                opens.push(Open { id, range: range.clone(), depth });
            }
        }
        tree[open.id].split = Some(Split { first_child, ..split });
        if opens.len() > before && !part.sorted.is_empty() {
            partitioner.divide_columns(part);
        }
    }

    /// Splits every node of more than `rows` rows, and returns the open ones that are smaller.
    fn depth_first(
        &mut self,
        tree: &mut Tree<Stats>,
        part: &mut Part,
        mut opens: Vec<Open>,
        rows: usize,
    ) -> Vec<Open> {
        let mut smaller = Vec::new();
        while let Some(open) = opens.pop() {
            if open.range.len() <= rows {
                smaller.push(open);
            } else {
                self.try_split(tree, part, open, &mut opens);
            }
        }
        smaller
    }

    /// A forest's tree by this seed. If it `may_fit` within `max_leaves` anyway, it is first grown
    /// depth first, which keeps a subtree's rows in the cache.
    pub(crate) fn member(&mut self, rows: &mut [u32], seed: u64, may_fit: bool) -> Tree<Stats> {
        let (most, mut part) = (self.finder.rules.max_leaves.unwrap_or(usize::MAX), Part::of(rows));
        self.finder.reseed(seed);
        if may_fit {
            let (mut tree, mut opens) = self.root(&part, 0);
            while tree.nodes.len() / 2 < most {
                let Some(open) = opens.pop() else { return tree };
                self.try_split(&mut tree, &mut part, open, &mut opens);
            }
        }
        self.best_first(&mut part, None)
    }

    fn try_split(
        &mut self,
        tree: &mut Tree<Stats>,
        part: &mut Part,
        open: Open,
        opens: &mut Vec<Open>,
    ) {
        if let Some(choice) = self.finder.choose(part, open.range.clone(), &tree[open.id].value) {
            self.split(tree, part, open, choice.split, opens);
        }
    }

    /// Threads share the columns of the large nodes, and then take whole subtrees.
    fn in_parallel(&mut self, mut part: Part, threads: Threads) -> Tree<Stats> {
        let (mut tree, opens) = self.root(&part, 0);
        let cells = part.rows.len() * self.finder.data.table.schema.features.len();
        let is_shared =
            cells >= LARGE_NODE_CELLS && (threads.count > 1 || threads.progress.is_some());
        let subtree_rows = if is_shared { part.rows.len() / (2 * threads.count).max(4) } else { 0 };
        threads.plan(part.rows.len());
        let mut opens = self.depth_first(&mut tree, &mut part, opens, subtree_rows);
        if opens.is_empty() {
            return tree;
        }
        opens.sort_by_key(|open| open.range.start);
        let (mut subtrees, mut taken) = (Vec::new(), 0);
        for open in opens {
            threads.advance(part.take_front(open.range.start - taken).rows.len());
            taken = open.range.end;
            subtrees.push((part.take_front(open.range.len()), open));
        }
        subtrees.sort_by_key(|(part, _)| Reverse(part.rows.len()));
        let mut growers: Vec<_> = (0..threads.count)
            .map(|_| Grower::new(self.finder.data, &self.finder.rules, 1))
            .collect();
        let grown = map_with(&mut growers, subtrees, |grower, (mut part, open)| {
            let (mut subtree, opens) = grower.root(&part, open.depth);
            grower.depth_first(&mut subtree, &mut part, opens, 0);
            threads.advance(part.rows.len());
            (open.id, subtree)
        });
        for (id, subtree) in grown {
            tree.graft(id, subtree);
        }
        tree.tidy()
    }

    /// Makes the split that removes the most impurity next, up to the rules' `max_leaves`. The
    /// root takes `first` if there is one, which must leave no child empty.
    pub(crate) fn best_first(&mut self, part: &mut Part, first: Option<Split>) -> Tree<Stats> {
        let most = self.finder.rules.max_leaves.unwrap_or(usize::MAX);
        let (mut tree, mut opens) = self.root(part, 0);
        let (mut leaves, mut queue, mut waiting) = (1, BinaryHeap::new(), Vec::new());
        if let Some(split) = first
            && let Some(root) = opens.pop()
        {
            leaves = split.branches();
            self.split(&mut tree, part, root, split, &mut opens);
        }
        while leaves < most {
            for open in opens.drain(..) {
                if let Some(choice) =
                    self.finder.choose(part, open.range.clone(), &tree[open.id].value)
                {
                    // Without its last bits, so that rounding does not decide between equal gains.
                    let decrease = ((choice.gain.max(0.0) * tree[open.id].value.weight).to_bits()
                        + (1 << 15))
                        >> 16;
                    queue.push((decrease, Reverse(waiting.len())));
                    waiting.push(Some((open, choice.split)));
                }
            }
            let Some((open, split)) =
                queue.pop().and_then(|(_, Reverse(index))| waiting[index].take())
            else {
                break;
            };
            // A branch for each value may not fit where another feature's split would.
            let fits = |split: &Split| leaves + split.branches() - 1 <= most;
            let split = Some(split).filter(fits).or_else(|| {
                let choices =
                    self.finder.choices(part, open.range.clone(), &tree[open.id].value).into_iter();
                let fitting = choices.filter(|choice| {
                    fits(&choice.split) && choice.gain > self.finder.rules.epsilon
                });
                fitting
                    .reduce(
                        |best, next| {
                            if next.gain > best.gain * (1.0 + 1e-12) { next } else { best }
                        },
                    )
                    .map(|choice| choice.split)
            });
            if let Some(split) = split {
                leaves += split.branches() - 1;
                self.split(&mut tree, part, open, split, &mut opens);
            }
        }
        tree.tidy()
    }
}
