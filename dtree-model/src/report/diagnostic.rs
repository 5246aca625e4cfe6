use std::fmt;

use super::Message;

crate::words! {
    /// What a diagnostic is about. `allow` takes these.
    #[non_exhaustive]
    DiagnosticKind {
        /// Lines of a file were no rows, or rows had weight 0.
        SkippedLines = "skipped_lines",
        /// Rows without a target were skipped.
        UnlabelledRows = "unlabelled_rows",
        /// A column was left out.
        LeftOutColumns = "left_out_columns",
        /// A column could be read in another way.
        AmbiguousColumns = "ambiguous_columns",
        /// A feature may give the target away.
        Leak = "leak",
        /// Cells counted as missing, though the model did not expect that.
        MissingValues = "missing_values",
        /// The data has labels or classes that the `schema` lacks.
        NewLabels = "new_labels",
        /// The model gives one answer for every row.
        SingleLeaf = "single_leaf",
        /// Shuffled folds part rows that are alike, which flatters the score.
        AlikeRows = "alike_rows",
        /// A constant answer would pass `min_score` and `max_score`.
        WeakGate = "weak_gate",
        /// Rows are copies of others, so they were held out together, or not scored.
        CopiedRows = "copied_rows",
        /// No fold can both train on some class and score it.
        WeakFolds = "weak_folds",
        /// One target outweighs all the others in a squared error.
        Outliers = "outliers",
        /// Boosting was still gaining at its last round.
        StillGaining = "still_gaining",
        /// How another library's model was read.
        Imported = "imported",
        /// Such a model gives raw scores, and not probabilities. It is refused unless this is allowed.
        RawScores = "raw_scores",
    }
}

/// Something that dtree did or saw, which did not stop it.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// What it is about.
    pub kind: DiagnosticKind,
    /// Whether the user has something to decide. If not, it is a note.
    pub is_warning: bool,
    /// The lines, rows or cells that it counts, or 0.
    pub count: usize,
    /// What happened, and where.
    pub cause: String,
    fix: Option<Message>,
}

impl Diagnostic {
    #[doc(hidden)]
    pub fn note(kind: DiagnosticKind, cause: String) -> Self {
        Self { kind, is_warning: false, count: 0, cause, fix: None }
    }

    /// A warning that `allow` settles, unless it gets a fix of its own.
    #[doc(hidden)]
    pub fn warning(kind: DiagnosticKind, cause: String) -> Self {
        let fix = crate::message!(allow = [kind], " accepts that");
        Self { is_warning: true, ..Self::note(kind, cause) }.with_fix(fix)
    }

    #[doc(hidden)]
    pub fn with_fix(self, fix: Message) -> Self {
        Self { fix: Some(fix), ..self }
    }

    /// Says first where it applies.
    #[doc(hidden)]
    pub fn about(self, place: &str) -> Self {
        Self { cause: format!("{place}: {}", self.cause), ..self }
    }

    #[doc(hidden)]
    pub fn counting(self, count: usize) -> Self {
        Self { count, ..self }
    }

    #[doc(hidden)]
    pub fn message(&self) -> Message {
        let cause = Message::from(self.cause.as_str());
        self.fix.iter().fold(cause, |message, fix| message.then("; ").then(fix.clone()))
    }
}

/// The cause and the fix.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}
