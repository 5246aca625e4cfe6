//! The model as indented text.

use std::fmt;

use super::Model;
use crate::text::{printable, rounded};
use crate::tree::{Branch, Node};

/// Deeper lines are indented no further, so that the text grows with the nodes alone.
const MOST_INDENT: usize = 40;

impl Model {
    /// What a node predicts, for people to read: a mean is rounded, and a label is safe to print.
    pub fn verdict(&self, node: &Node) -> String {
        match self.answer(node).as_f64() {
            Some(mean) if self.schema.classes.is_empty() => {
                // Enough digits to tell apart means that are large beside their spread.
                let spread = self.tree.nodes[0].impurity.sqrt();
                if mean.abs() > 100.0 * spread {
                    self.answer(node).to_string()
                } else {
                    rounded(mean)
                }
            }
            _ => printable(&self.answer(node).to_string()).into(),
        }
    }

    /// The training rows behind a node's answer: `50 rows, 1 wrong` or `50 rows, ±2.5`.
    pub fn support(&self, node: &Node) -> String {
        let rows =
            format!("{} {}", rounded(node.weight), if node.weight == 1.0 { "row" } else { "rows" });
        match node.majority() {
            _ if node.is_pure() => rows,
            Some((_, right)) => format!("{rows}, {} wrong", rounded(node.weight - right)),
            None => format!("{rows}, ±{}", rounded(node.impurity.sqrt())),
        }
    }

    /// The tree as text, a line for each branch, down to a depth.
    pub fn lines(&self, max_depth: usize) -> impl Iterator<Item = String> {
        let shown = move |branch: &Branch| {
            branch.depth <= max_depth && (branch.depth > 0 || branch.is_leaf || max_depth == 0)
        };
        self.tree.outline(&self.schema).into_iter().filter(shown).map(move |branch| {
            let node = &self.tree[branch.node];
            let levels = branch.depth.saturating_sub(1);
            let mut line = "│   ".repeat(levels.min(MOST_INDENT));
            if levels > MOST_INDENT {
                line += &format!("[depth {}] ", branch.depth);
            }
            line += &branch
                .condition
                .map_or("always".into(), |condition| condition.describe(&self.schema));
            if branch.is_fallback {
                line += &format!(": {} (no rows)", self.verdict(node));
            } else if branch.is_leaf {
                line += &format!(": {} ({})", self.verdict(node), self.support(node));
            } else if branch.depth == max_depth {
                line += &format!(" … ({} rows)", rounded(node.weight));
            }
            line
        })
    }
}

/// The whole tree as indented text.
impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines(usize::MAX).try_for_each(|line| writeln!(f, "{line}"))
    }
}
