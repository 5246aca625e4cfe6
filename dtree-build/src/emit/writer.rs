//! Collects lines of Rust, and indents them by their brackets.

use std::collections::BTreeSet;

const WIDTH: usize = 100;

pub(super) struct Writer {
    text: String,
    depth: usize,
    /// The functions of the runtime's `branch` module that the lines call.
    pub helpers: BTreeSet<&'static str>,
}

/// Writes formatted lines.
macro_rules! code {
    ($out:expr, $($format:tt)*) => { $out.lines(&format!($($format)*)) };
}
pub(super) use code;

impl Writer {
    pub(super) fn at_depth(depth: usize) -> Self {
        Self { text: String::new(), depth, helpers: BTreeSet::new() }
    }

    pub(super) fn finish(self) -> String {
        self.text
    }

    /// A line that starts with a closing bracket steps out, and one that ends with an opening
    /// bracket steps in. The indents that the lines come with are dropped.
    pub(super) fn lines(&mut self, lines: &str) {
        for line in lines.split('\n') {
            let line = line.trim_ascii_start();
            self.depth -= usize::from(matches!(line.as_bytes(), [b'}' | b')' | b']', ..]));
            self.verbatim(line);
            self.depth += usize::from(
                matches!(line.as_bytes(), [first, .., b'{' | b'(' | b'['] if *first != b'/'),
            );
        }
    }

    fn verbatim(&mut self, line: &str) {
        if !line.is_empty() {
            self.text.push_str(&"    ".repeat(self.depth));
        }
        self.text.push_str(line);
        self.text.push('\n');
    }

    /// Adds to the last line.
    pub(super) fn append(&mut self, text: &str) {
        self.text.insert_str(self.text.len() - 1, text);
    }

    /// Items with commas between them, on as few lines as they fit.
    pub(super) fn list(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = impl AsRef<str>>,
        close: &str,
    ) {
        let room = WIDTH.saturating_sub(4 * self.depth + 4);
        let mut rows = vec![String::new()];
        for item in items {
            match rows.last_mut() {
                Some(row) if row.is_empty() => row.push_str(item.as_ref()),
                Some(row) if row.len() + item.as_ref().len() + 3 <= room => {
                    row.extend([", ", item.as_ref()])
                }
                _ => rows.push(item.as_ref().into()),
            }
        }
        match &rows[..] {
            [row] if open.len() + row.len() + close.len() <= room => {
                self.verbatim(&format!("{open}{row}{close}"))
            }
            _ => {
                self.verbatim(open);
                rows.iter().for_each(|row| self.verbatim(&format!("    {row},")));
                self.verbatim(close);
            }
        }
    }

    /// A struct's field that holds a byte string.
    pub(super) fn bytes(&mut self, field: &str, bytes: &[u8]) {
        const DIGITS: &[u8; 16] = b"0123456789abcdef";
        let indent = "    ".repeat(self.depth + 1);
        let mut literal = Vec::with_capacity(bytes.len() * 5);
        for row in bytes.chunks(24) {
            literal.extend_from_slice(b"\\\n");
            literal.extend_from_slice(indent.as_bytes());
            let (mut escapes, mut length, mut index) = ([b'\\'; 96], 0, 0);
            while index < row.len() {
                let byte = row[index] as usize;
                if byte == 0 {
                    escapes[length + 1] = b'0';
                    length += 2;
                } else {
                    (escapes[length + 1], escapes[length + 2], escapes[length + 3]) =
                        (b'x', DIGITS[byte >> 4], DIGITS[byte & 15]);
                    length += 4;
                }
                index += 1;
            }
            literal.extend_from_slice(&escapes[..length]);
        }
        self.verbatim(&format!(
            "{field}: b\"{}\",",
            str::from_utf8(&literal).expect("escapes are ASCII")
        ));
    }

    /// A struct's field that holds the pieces as one string, a piece a line. None may start
    /// with a space, which Rust would skip as an indent.
    pub(super) fn string(&mut self, field: &str, pieces: &[String]) {
        let indent = "    ".repeat(self.depth + 1);
        let line = |piece: &String| {
            let literal = format!("{piece:?}");
            format!("\\\n{indent}{}", &literal[1..literal.len() - 1])
        };
        self.verbatim(&format!("{field}: \"{}\",", pieces.iter().map(line).collect::<String>()));
    }
}
