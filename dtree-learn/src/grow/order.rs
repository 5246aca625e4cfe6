//! The order in which nodes are split: depth first, or best first under `max_leaves`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::{Grower, LARGE_NODE_CELLS, Part, Prepared, Rules, Sample};
use crate::parallel::{Crew, map_with};
use crate::sort;
use crate::tree::{NodeId, Split, Tree};
use crate::{Error, Result, limits};

/// A leaf that may yet be split.
struct Open {
    id: NodeId,
    range: Range<usize>,
    depth: usize,
}

pub(crate) fn grow(data: &Prepared, mut sample: Sample, rules: &Rules, crew: Crew) -> Result<Tree> {
    let mut grower = Grower::new(data, rules, crew.threads);
    let tree = match rules.max_leaves {
        Some(_) => grower.best_first(&mut sample.part(), None),
        None => grower.in_parallel(sample.part(), crew),
    };
    if tree.nodes.len() > 2 * limits::DEPTH && tree.depth() > limits::DEPTH {
        let why = format!(
            "the tree grows deeper than the limit of {} tests; set `max_depth`",
            limits::DEPTH
        );
        return Err(Error::new(why));
    }
    Ok(tree)
}

impl Grower<'_> {
    fn root(&mut self, part: &Part, depth: usize) -> (Tree, Vec<Open>) {
        let root = self.summarize(part.rows);
        let open = self.may_split(&root, depth).then_some(Open {
            id: NodeId::ROOT,
            range: 0..part.rows.len(),
            depth,
        });
        (Tree::leaf(root), Vec::from_iter(open))
    }

    /// Splits a leaf, and adds those of its children that may be split in turn to `opens`.
    fn split(
        &mut self,
        tree: &mut Tree,
        part: &mut Part,
        open: Open,
        split: Split,
        opens: &mut Vec<Open>,
    ) {
        let ranges = self.divide_rows(part, open.range, &split);
        let (first_child, before, depth) = (NodeId(tree.nodes.len()), opens.len(), open.depth + 1);
        self.summarize_children(&mut tree.nodes, open.id, part.rows, &ranges);
        for (range, id) in ranges.iter().zip((first_child.0..).map(NodeId)) {
            if depth <= limits::DEPTH && self.may_split(&tree[id], depth) {
                opens.push(Open { id, range: range.clone(), depth });
            }
        }
        tree[open.id].split = Some(Split { first_child, ..split });
        if opens.len() > before {
            self.divide_columns(part, &ranges);
        }
    }

    /// Splits every node of more than `rows` rows, and returns the open ones that are smaller.
    fn depth_first(
        &mut self,
        tree: &mut Tree,
        part: &mut Part,
        mut opens: Vec<Open>,
        rows: usize,
    ) -> Vec<Open> {
        let mut smaller = Vec::new();
        while let Some(open) = opens.pop() {
            if open.range.len() <= rows {
                smaller.push(open);
            } else if let Some(choice) = self.choose(part, open.range.clone(), &tree[open.id]) {
                self.split(tree, part, open, choice.split, &mut opens);
            }
        }
        smaller
    }

    /// Threads share the columns of the large nodes, and then take whole subtrees.
    fn in_parallel(&mut self, mut part: Part, crew: Crew) -> Tree {
        let (mut tree, opens) = self.root(&part, 0);
        let cells = part.rows.len() * self.data.table.schema.features.len();
        let is_shared = cells >= LARGE_NODE_CELLS && (crew.threads > 1 || crew.progress.is_some());
        let subtree_rows = if is_shared { part.rows.len() / (2 * crew.threads).max(4) } else { 0 };
        crew.plan(part.rows.len());
        let opens = self.depth_first(&mut tree, &mut part, opens, subtree_rows);
        if opens.is_empty() {
            return tree;
        }
        let opens = sort::by_rank(opens, |open| open.range.start as u128);
        let (mut subtrees, mut taken) = (Vec::new(), 0);
        for open in opens {
            crew.advance(part.take_front(open.range.start - taken).rows.len());
            taken = open.range.end;
            subtrees.push((part.take_front(open.range.len()), open));
        }
        let subtrees = sort::by_rank(subtrees, |(part, _)| !(part.rows.len() as u128));
        let mut growers: Vec<_> =
            (0..crew.threads).map(|_| Grower::new(self.data, &self.rules, 1)).collect();
        let grown = map_with(&mut growers, subtrees, |grower, (mut part, open)| {
            let (mut subtree, opens) = grower.root(&part, open.depth);
            grower.depth_first(&mut subtree, &mut part, opens, 0);
            crew.advance(part.rows.len());
            (open.id, subtree)
        });
        for (id, subtree) in grown {
            tree.graft(id, subtree);
        }
        tree.tidy()
    }

    /// Makes the split that removes the most impurity next, up to the rules' `max_leaves`. The
    /// root takes `first` if there is one, which must leave no child empty.
    pub(crate) fn best_first(&mut self, part: &mut Part, first: Option<Split>) -> Tree {
        let most = self.rules.max_leaves.unwrap_or(usize::MAX);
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
                if let Some(choice) = self.choose(part, open.range.clone(), &tree[open.id]) {
                    // Without its last bits, so that rounding does not decide between equal gains.
                    let decrease =
                        ((choice.gain.max(0.0) * tree[open.id].weight).to_bits() + (1 << 15)) >> 16;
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
                let choices = self.choices(part, open.range.clone(), &tree[open.id]).into_iter();
                let fitting = choices
                    .filter(|choice| fits(&choice.split) && choice.gain > self.rules.epsilon);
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
