//! Decision graphs as two-way nodes. Arms become a chain of tests.

use std::collections::HashMap;

use crate::lower::graph::{Action, Graph};
use crate::schema::Key;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Question<'a> {
    pub feature: usize,
    pub missing_passes: bool,
    pub passes: Passes<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Passes<'a> {
    UpTo(Key),
    Among(&'a [Key]),
}

pub(super) struct Node {
    pub test: usize,
    /// For rows that pass, and for rows that fail.
    pub next: [Next; 2],
}

#[derive(Clone, Copy)]
pub(super) enum Next {
    Leaf(usize),
    Node(usize),
}

#[derive(Default)]
pub(super) struct Nodes<'a> {
    /// Each before those below it.
    pub all: Vec<Node>,
    pub roots: Vec<usize>,
    /// The different tests.
    pub tests: Vec<Question<'a>>,
}

impl<'a> Nodes<'a> {
    pub(super) fn of(graphs: &'a [Graph]) -> Self {
        let (mut nodes, mut known) = (Self::default(), HashMap::new());
        graphs.iter().for_each(|graph| nodes.add(graph, &mut known));
        if nodes.tests.is_empty() {
            nodes.tests.push(Question {
                feature: 0,
                missing_passes: false,
                passes: Passes::UpTo(0),
            });
        }
        nodes
    }

    fn add(&mut self, graph: &'a Graph, known: &mut HashMap<Question<'a>, usize>) {
        self.roots.push(self.all.len());
        let mut pending = vec![((graph.root, 0), None::<(usize, usize)>)];
        while let Some(((decision, arm), parent)) = pending.pop() {
            let (question, pass, fail) = match &graph.decisions[decision].action {
                &Action::Answer(answer) => {
                    match parent {
                        Some((node, side)) => self.all[node].next[side] = Next::Leaf(answer),
                        // A root is a node, so any test will do that leads to this leaf either way.
                        None => self.all.push(Node { test: 0, next: [Next::Leaf(answer); 2] }),
                    }
                    continue;
                }
                &Action::Threshold { feature, key, missing_low, low, high } => (
                    Question { feature, missing_passes: missing_low, passes: Passes::UpTo(key) },
                    low,
                    (high, 0),
                ),
                Action::Cases { feature, arms, otherwise } => {
                    let set = &arms[arm].set;
                    let question = Question {
                        feature: *feature,
                        missing_passes: set.missing,
                        passes: Passes::Among(&set.categories),
                    };
                    (
                        question,
                        arms[arm].next,
                        if arm + 1 < arms.len() { (decision, arm + 1) } else { (*otherwise, 0) },
                    )
                }
            };
            let node = self.all.len();
            parent
                .into_iter()
                .for_each(|(parent, side)| self.all[parent].next[side] = Next::Node(node));
            let test = *known.entry(question).or_insert_with(|| {
                self.tests.push(question);
                self.tests.len() - 1
            });
            self.all.push(Node { test, next: [Next::Leaf(0); 2] });
            pending.extend([(fail, Some((node, 1))), ((pass, 0), Some((node, 0)))]);
        }
    }
}
