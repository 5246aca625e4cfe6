//! Finds the delimiter and the quote from a file's first lines.

use dtree_model::text::normalized;

use super::labels::unquoted;
use super::number::looks_numeric;
use super::records::{Dialect, Records};

/// One of the first records that have anything in them.
pub(super) struct Line {
    pub number: usize,
    /// The line on which it ends.
    pub last: usize,
    pub cells: Vec<String>,
    /// Whether it may be a comment or a rule, and so says nothing about the table.
    pub is_aside: bool,
    pub starts_quoted: bool,
}

impl Line {
    pub(super) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// Cells up to the last one that is not empty.
    pub(super) fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn has_numbers(&self) -> bool {
        self.cells.iter().any(|cell| looks_numeric(cell))
    }
}

/// The first lines as one dialect cuts them.
pub(super) struct Head {
    pub dialect: Dialect,
    pub lines: Vec<Line>,
}

/// The delimiter that Excel's `sep=;` line declares.
pub(super) fn declared(text: &str) -> Option<u8> {
    match text.lines().next()?.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, ..] if delimiter.is_ascii() => {
            Some(*delimiter)
        }
        _ => None,
    }
}

/// What databases and Markdown print under a header: `---+---`.
pub(super) fn is_rule(text: &[u8]) -> bool {
    text.iter().all(|byte| b"-+:=| ".contains(byte))
        && text.windows(3).any(|run| run == b"---" || run == b"===")
}

impl Head {
    /// The head under each delimiter that it could have, the likeliest first. `text` starts at `line`.
    pub(super) fn candidates(text: &str, line: usize, saved: Option<u8>) -> Vec<Self> {
        // Commas also stand in numbers, so they lose ties.
        let delimiters =
            saved.into_iter().chain(*b"\t;|,").filter(|&mark| text.contains(char::from(mark)));
        let mut heads: Vec<_> =
            delimiters.map(|delimiter| Self::new(text, line, delimiter)).collect();
        heads.sort_by_key(|head| std::cmp::Reverse(head.regularity()));
        if heads.is_empty() {
            heads.push(Self::new(text, line, b','));
        }
        // Spaces stand anywhere, so they must win clearly.
        let (best, spaced) = (heads[0].regularity(), Self::new(text, line, b' '));
        let wins = 2 * best < heads[0].lines.len() && spaced.regularity() > 2 * best;
        heads.insert(if wins { 0 } else { heads.len() }, spaced);
        heads
    }

    pub(super) fn new(text: &str, line: usize, delimiter: u8) -> Self {
        let is_padded = delimiter == b' ' || text.contains(&format!("{} ", char::from(delimiter)));
        let cut = |quote| Self::cut(text, line, Dialect { delimiter, quote, is_padded });
        let head = cut(b'"');
        // Weka and SQL use single quotes. An apostrophe that only starts or ends a cell is no quote.
        let count = |line: &Line, test: fn(&str) -> bool| {
            line.cells.iter().filter(|cell| test(cell)).count()
        };
        let opens = |line: &Line| count(line, |cell| cell.starts_with('\''));
        let is_paired =
            |line: &Line| opens(line) == count(line, |cell| cell.len() > 1 && cell.ends_with('\''));
        let is_single = !text.contains('"')
            && head.table().any(|line| opens(line) > 0)
            && head.table().all(is_paired);
        is_single
            .then(|| cut(b'\''))
            .filter(|single| single.regularity() >= head.regularity())
            .unwrap_or(head)
    }

    fn cut(text: &str, first: usize, dialect: Dialect) -> Self {
        let (texts, mut lines) = (text.lines().collect::<Vec<_>>(), Vec::new());
        let mut records = Records::new("", Box::new(text.as_bytes()), dialect, first);
        // The real reading meets any error again, and reports it.
        while let Ok(true) = records.advance() {
            let cell = |cell| normalized(unquoted(&String::from_utf8_lossy(cell)));
            let (cells, number): (Vec<_>, _) =
                (records.cells.iter().map(cell).collect(), records.line);
            // `#ff0000,1` is data, and `#,name` a header.
            let is_comment = cells[0].starts_with("# ")
                || cells[0].starts_with('#') && (cells.len() == 1 || dialect.delimiter == b' ');
            let is_footer = cells.len() <= 2 && super::skipped::is_footer(records.cells.as_slice());
            if cells.iter().any(|cell| !cell.is_empty()) {
                lines.push(Line {
                    number,
                    last: number + super::input::newlines(records.cells.as_slice()),
                    is_aside: is_comment || is_footer || is_rule(records.cells.as_slice()),
                    starts_quoted: texts
                        .get(number - first)
                        .is_some_and(|text| text.starts_with('"')),
                    cells,
                });
            }
        }
        Self { dialect, lines }
    }

    /// The lines that are surely part of the table, or of a title.
    pub(super) fn table(&self) -> impl Iterator<Item = &Line> + Clone {
        self.lines.iter().filter(|line| !line.is_aside)
    }

    /// The longest run of lines that have the same number of cells, two or more.
    fn regularity(&self) -> usize {
        let widths: Vec<_> = self.table().map(|line| line.cells.len()).collect();
        widths.chunk_by(usize::eq).filter(|run| run[0] > 1).map(<[_]>::len).max().unwrap_or(0)
    }
}
