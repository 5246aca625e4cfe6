//! Finds the delimiter from a file's first lines.

use super::decode::HEAD_LINES;
use super::records::{Record, Records};
use crate::options::Settings;
use crate::text::normalized;

/// One of the first records that are not blank.
pub(super) struct Line {
    pub number: usize,
    pub cells: Vec<String>,
    pub is_comment: bool,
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
}

/// The delimiter, and the first lines as it cuts them.
pub(super) fn detect(head: &str, settings: &Settings) -> (u8, Vec<Line>) {
    let texts: Vec<_> = head.split_inclusive('\n').take(HEAD_LINES).collect();
    let declared = match head.lines().next().unwrap_or_default().trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, ..] if delimiter.is_ascii() => {
            Some(*delimiter)
        }
        _ => None,
    };
    let cut = |delimiter: u8| {
        let mut lines = lines(&texts, delimiter);
        lines
            .retain(|line| line.number > settings.skip.unwrap_or(0).max(declared.is_some().into()));
        (delimiter, lines)
    };
    if let Some(delimiter) = settings.delimiter.map(|delimiter| delimiter as u8).or(declared) {
        return cut(delimiter);
    }
    // Commas also stand in numbers, so they lose ties. Spaces stand anywhere, so they must win clearly.
    let occurs = |delimiter: &u8| texts.iter().any(|text| text.as_bytes().contains(delimiter));
    let candidates = b",|;\t".iter().copied().filter(occurs).map(cut);
    let best = candidates.max_by_key(|(_, lines)| regularity(lines)).unwrap_or_else(|| cut(b','));
    let regular = regularity(&best.1);
    if 2 * regular >= best.1.len() {
        return best;
    }
    let spaced = cut(b' ');
    if regularity(&spaced.1) > 2 * regular { spaced } else { best }
}

/// The longest run of lines that have the same number of cells, two or more.
fn regularity(lines: &[Line]) -> usize {
    let widths: Vec<_> =
        lines.iter().filter(|line| !line.is_comment).map(|line| line.cells.len()).collect();
    widths.chunk_by(usize::eq).filter(|run| run[0] > 1).map(<[_]>::len).max().unwrap_or(0)
}

fn lines(texts: &[&str], delimiter: u8) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut keep = |record: Record| {
        if !record.is_blank() && !record.is_ornament() {
            let cell = |index| {
                normalized(super::cells::unquoted(&String::from_utf8_lossy(record.cell(index))))
            };
            lines.push(Line {
                number: record.line,
                cells: (0..record.ends.len()).map(cell).collect(),
                // `#ff0000,1` is data, and `#,name` a header.
                is_comment: record.starts_with_hash()
                    && (record.ends.len() == 1
                        || delimiter == b' '
                        || record.cell(0).starts_with(b"# ")),
                starts_quoted: texts.get(record.line - 1).is_some_and(|text| text.starts_with('"')),
            });
        }
        Ok(())
    };
    // The real reading meets any error again, and reports it.
    let _ = Records::new("", delimiter).feed(&(texts.concat() + "\n"), &mut keep);
    lines
}
