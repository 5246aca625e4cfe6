//! Counts the lines of a file that are no rows.

use std::collections::BTreeMap;
use std::ops::Range;

use dtree_model::text::counted;
use dtree_model::{Diagnostic, DiagnosticKind};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    Title,
    Blank,
    Empty,
    Comment,
    Rule,
    Header,
    Ragged,
}

/// What a database prints under a table: `(200 rows)`.
pub(super) fn is_footer(text: &[u8]) -> bool {
    matches!(text, [b'(', b'0'..=b'9', .., b')']) && text.windows(3).any(|word| word == b"row")
}

/// By reason: how many, and the line of the first.
#[derive(Default)]
pub(crate) struct Skipped(BTreeMap<Reason, (usize, usize)>);

impl Skipped {
    pub(super) fn add(&mut self, reason: Reason, lines: Range<usize>) {
        if !lines.is_empty() {
            self.0.entry(reason).or_insert((0, lines.start)).0 += lines.len();
        }
    }

    pub(crate) fn diagnostic(&self, file: &str) -> Option<Diagnostic> {
        let describe = |(reason, &(count, line)): (&Reason, &(usize, usize))| {
            let (one, many) = match reason {
                Reason::Title => ("line above the table", "lines above the table"),
                Reason::Blank => ("blank line", "blank lines"),
                Reason::Empty => ("row with no cell filled", "rows with no cell filled"),
                Reason::Comment => ("comment", "comments"),
                Reason::Rule => ("rule or footer", "rules or footers"),
                Reason::Header => ("repeat of the header", "repeats of the header"),
                Reason::Ragged => ("ragged row", "ragged rows"),
            };
            format!(
                "{} ({}line {line})",
                counted(count, one, many),
                if count > 1 { "from " } else { "" }
            )
        };
        let parts: Vec<_> = self.0.iter().map(describe).collect();
        let note = Diagnostic::note(
            DiagnosticKind::SkippedLines,
            format!("{file}: skipped {}", parts.join(", ")),
        );
        Some(note.counting(self.0.values().map(|entry| entry.0).sum()))
            .filter(|note| note.count > 0)
    }
}
