use dtree_model::limits;
use dtree_model::schema::{FieldType, Number};

use super::labels::{Labels, TOO_MANY};
use super::number::{Mark, Marks, SHORT, Scanned, scan, scan_slowly};

/// The code of a cell that holds a number.
pub(crate) const NUMBER: u32 = u32::MAX;

/// Control-Z, which DOS and some serial terminals write after the last row.
const END_OF_FILE: u8 = 0x1a;

/// Whether the text stands for a missing value among numbers or truth values.
pub(crate) fn is_missing_value(text: &str) -> bool {
    const WORDS: [&str; 13] =
        ["", "na", "n/a", "#n/a", "nan", "-nan", "null", "?", "<na>", "\\n", "none", "nil", "."];
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// What to keep of a column.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// Numbers as numbers, and the rest as words.
    Mixed,
    /// Every cell as a word.
    Words,
    /// The same, however many different words there are.
    Identifiers,
    /// Numbers as numbers, and however many different words.
    Times,
    Skip,
}

/// What a file says that a column holds.
#[derive(Clone, PartialEq)]
pub(crate) enum Declared {
    /// Values of this type. A category has no labels yet.
    Exactly(FieldType),
    /// Amounts, of whichever type holds them.
    Numbers,
    /// These, which are not read.
    Unusable(&'static str),
}

/// How a column's numbers are written.
#[derive(Clone, Default)]
pub(crate) struct Notation {
    /// Some number has a mark or an exponent, so all are stored as `f64`.
    pub decimal: bool,
    /// Some number has so many digits that an `f32` may not hold it.
    pub long: bool,
    pub negative: bool,
    pub above_i64: bool,
    /// Whole numbers that no 64-bit type holds, so they are stored as `f64`.
    pub huge: bool,
    /// Some whole number has a leading zero, as codes do.
    pub padded: bool,
    pub point: Mark,
    pub comma: Mark,
}

/// One column as it was read. Its text is gone: a number takes eight bytes and a word four.
pub(crate) struct Cells {
    pub name: String,
    pub unnamed: bool,
    pub declared: Option<Declared>,
    /// The first of several files that has no such column.
    pub absent_from: Option<String>,
    /// Words such as `NA` that may stand for a gap, though another file declares the column to be text.
    pub undeclared_gaps: Vec<String>,
    /// Each row's text, if that is wanted.
    pub copies: Option<Vec<String>>,
    mode: Mode,
    marks: Marks,
    /// Numbers that stand for a missing value.
    sentinels: Vec<f64>,
    /// For each row up to the last number, the bits of an `f64`, or else of an `i64` or `u64`.
    pub numbers: Vec<u64>,
    pub notation: Notation,
    /// For each row up to the last word, its index in `labels`. The empty cell is a word.
    pub codes: Vec<u32>,
    pub labels: Labels,
}

impl Cells {
    pub(super) fn new(
        mode: Mode,
        name: String,
        unnamed: bool,
        decimal: Option<char>,
        missing: Option<&[String]>,
    ) -> Self {
        Self {
            name,
            unnamed,
            declared: None,
            absent_from: None,
            undeclared_gaps: Vec::new(),
            copies: None,
            mode,
            marks: Marks::new(decimal),
            sentinels: missing.into_iter().flatten().filter_map(|word| word.parse().ok()).collect(),
            numbers: Vec::new(),
            notation: Notation::default(),
            codes: Vec::new(),
            // Room for every label of a category, and for many spellings of each.
            labels: Labels::new(if matches!(mode, Mode::Identifiers | Mode::Times) {
                limits::ROWS
            } else {
                limits::LABELS * 20
            }),
        }
    }

    /// Adds `bytes[start..end]`. Indices cost less than slices where the macro runs unoptimised.
    #[inline]
    pub(super) fn push(&mut self, row: usize, bytes: &[u8], mut start: usize, mut end: usize) {
        while start < end && matches!(bytes[start], b' ' | b'\t'..=b'\r') {
            start += 1;
        }
        while start < end && matches!(bytes[end - 1], b' ' | b'\t'..=b'\r' | 0 | END_OF_FILE) {
            end -= 1;
        }
        if let Some(copies) = &mut self.copies
            && copies.len() == row
        {
            copies.push(String::from_utf8_lossy(&bytes[start..end]).into());
        }
        match self.mode {
            Mode::Skip => return,
            Mode::Mixed | Mode::Times
                if start < end && matches!(bytes[start], b'+'..=b'9' | b'"' | 0xc2 | 0xe2) =>
            {
                let mut number = scan(bytes, start, end, self.marks);
                if let Scanned::Other = number {
                    number = scan_slowly(&bytes[start..end], self.marks);
                }
                if !matches!(number, Scanned::Other) {
                    if self.sentinels.is_empty() || !self.sentinels.contains(&number.value()) {
                        return self.push_number(row, number);
                    }
                    end = start;
                }
            }
            _ => {}
        }
        if self.codes.len() < row {
            self.codes.resize(row, NUMBER);
        }
        self.codes.push(self.labels.code(bytes, start, end));
    }

    /// Adds a cell of a format whose point is a decimal one in every country.
    pub(super) fn push_literal(&mut self, row: usize, bytes: &[u8], start: usize, end: usize) {
        let (marks, point) = (self.marks, self.notation.point);
        self.marks = Marks::POINT;
        self.push(row, bytes, start, end);
        (self.marks, self.notation.point) = (marks, point);
    }

    /// Adds a cell in a plainer form than it was `written` in. A copy keeps the written one.
    pub(super) fn push_rewritten(&mut self, row: usize, written: &str, plain: &str) {
        if let Some(copies) = &mut self.copies {
            copies.push(written.into());
        }
        self.push_literal(row, plain.as_bytes(), 0, plain.len());
    }

    /// Adds a number that was never text.
    #[cfg(feature = "parquet")]
    pub(super) fn push_exactly(&mut self, row: usize, number: Number) {
        let text = || if number.to_f64().is_nan() { String::new() } else { number.to_string() };
        self.copies.iter_mut().for_each(|copies| copies.push(text()));
        // A sentinel is written as an `f32` prints, not as it widens.
        let is_sentinel = || {
            !self.sentinels.is_empty()
                && text().parse().is_ok_and(|value| self.sentinels.contains(&value))
        };
        if matches!(self.mode, Mode::Mixed | Mode::Times)
            && number.to_f64().is_finite()
            && !is_sentinel()
        {
            return self.push_number(row, Scanned::of(number));
        }
        let text = text();
        self.push_literal(row, text.as_bytes(), 0, text.len());
    }

    /// Takes another file's cells, of so many rows, from the row `first` on. Its words lose this
    /// `ending`, and it keeps what it knows of its decimal marks.
    pub(super) fn append(&mut self, first: usize, other: &mut Self, rows: usize, ending: &[u8]) {
        let (codes, long) = (self.labels.codes_for(&other.labels, ending), self.notation.long);
        for row in (0..rows).filter(|_| other.mode != Mode::Skip) {
            match other.code(row) {
                NUMBER if other.notation.huge && !other.notation.decimal => {
                    self.push_number(first + row, Scanned::Huge(other.number(row).to_f64()))
                }
                NUMBER => self.push_number(first + row, Scanned::of(other.number(row))),
                code => {
                    self.codes.resize(first + row, NUMBER);
                    self.codes.push(codes.get(code as usize).copied().unwrap_or(TOO_MANY));
                }
            }
        }
        self.notation.long = long || other.notation.long;
        self.notation.padded |= other.notation.padded;
        (other.numbers, other.codes) = Default::default();
        other.labels.clear();
    }

    /// Whether an `f32` holds each of its numbers.
    pub(crate) fn is_exact_in_f32(&self) -> bool {
        self.each_number().all(|(_, number)| f64::from(number.to_f64() as f32) == number.to_f64())
    }

    /// Replaces each widened `f32` by the shortest decimal that stands for it.
    pub(super) fn shorten_f32s(&mut self) {
        for bits in &mut self.numbers {
            let shortest = zmij::Buffer::new().format(f64::from_bits(*bits) as f32).parse();
            *bits = shortest.map_or(*bits, f64::to_bits);
        }
    }

    /// Whether every cell is empty.
    pub(super) fn is_blank(&self) -> bool {
        self.numbers.is_empty() && self.labels.texts().iter().all(String::is_empty)
    }

    /// Whether the file says that it is text.
    pub(crate) fn is_text(&self) -> bool {
        matches!(self.declared, Some(Declared::Exactly(FieldType::Category(_))))
    }

    /// What the file says that it holds, if that is not read.
    pub(crate) fn unusable(&self) -> Option<&'static str> {
        if let Some(Declared::Unusable(what)) = self.declared { Some(what) } else { None }
    }

    /// The rows up to the last one added.
    pub(super) fn len(&self) -> usize {
        self.numbers.len().max(self.codes.len())
    }

    pub(super) fn is_wanted(&self) -> bool {
        self.mode != Mode::Skip || self.copies.is_some()
    }

    /// Equal for two rows exactly if their cells are.
    pub(crate) fn identity(&self, row: usize) -> (u32, u64) {
        (self.code(row), if self.code(row) == NUMBER { self.numbers[row] } else { 0 })
    }

    #[inline(always)]
    fn push_number(&mut self, row: usize, number: Scanned) {
        let bits = match number {
            Scanned::Whole { magnitude, negative, padded } => {
                self.notation.padded |= padded;
                self.notation.long |= magnitude >= SHORT;
                if negative || magnitude > i64::MAX as u64 {
                    self.widen(negative, magnitude);
                }
                if self.notation.decimal || self.notation.huge {
                    number.value().to_bits()
                } else if negative {
                    magnitude.wrapping_neg()
                } else {
                    magnitude
                }
            }
            Scanned::Huge(value) => {
                self.store_floats();
                (self.notation.huge, self.notation.long) = (true, true);
                value.to_bits()
            }
            Scanned::Decimal { value, mark, is_short, could_group } => {
                if !self.notation.decimal {
                    self.store_floats();
                    self.notation.decimal = true;
                }
                self.notation.long |= !is_short;
                match mark {
                    b'.' => self.notation.point.note(row, could_group),
                    b',' => self.notation.comma.note(row, could_group),
                    _ => {}
                }
                value.to_bits()
            }
            Scanned::Other => return,
        };
        if self.numbers.len() < row {
            self.numbers.resize(row, 0);
        }
        self.numbers.push(bits);
    }

    /// Makes room for a whole number outside the range that `i64` and `u64` share.
    #[inline(always)]
    fn widen(&mut self, negative: bool, magnitude: u64) {
        let fits = if negative {
            !self.notation.above_i64 && magnitude <= 1 << 63
        } else {
            !self.notation.negative
        };
        if !fits {
            self.store_floats();
            self.notation.huge = true;
        }
        self.notation.negative |= negative;
        self.notation.above_i64 |= !negative;
    }

    fn store_floats(&mut self) {
        if !self.holds_floats() {
            for row in 0..self.numbers.len() {
                self.numbers[row] = self.number(row).to_f64().to_bits();
            }
        }
    }

    pub(crate) fn holds_floats(&self) -> bool {
        self.notation.decimal || self.notation.huge
    }

    #[inline(always)]
    pub(crate) fn code(&self, row: usize) -> u32 {
        if row < self.codes.len() { self.codes[row] } else { NUMBER }
    }

    /// The number in a row whose code is [`NUMBER`].
    pub(crate) fn number(&self, row: usize) -> Number {
        match self.numbers[row] {
            bits if self.holds_floats() => Number::F64(f64::from_bits(bits)),
            bits if self.notation.negative => Number::Whole((bits as i64).into()),
            bits => Number::Whole(bits.into()),
        }
    }

    /// Each row that holds a number, with that number.
    pub(crate) fn each_number(&self) -> impl DoubleEndedIterator<Item = (usize, Number)> {
        (0..self.numbers.len())
            .filter(|&row| self.code(row) == NUMBER)
            .map(|row| (row, self.number(row)))
    }

    /// Forgets the rows. It remembers which marks were surely decimal ones.
    pub(super) fn clear(&mut self) {
        let forget = |mark: Mark| Mark { first_row: None, ..mark };
        self.notation = Notation {
            point: forget(self.notation.point),
            comma: forget(self.notation.comma),
            ..Notation::default()
        };
        self.numbers.clear();
        self.codes.clear();
        self.labels.clear();
        self.copies.iter_mut().for_each(Vec::clear);
    }

    pub(super) fn retain(&mut self, keep: &[bool]) {
        retain(&mut self.numbers, keep);
        retain(&mut self.codes, keep);
        let last = keep.iter().filter(|&&kept| kept).count().saturating_sub(1);
        for row in [&mut self.notation.point.first_row, &mut self.notation.comma.first_row]
            .into_iter()
            .flatten()
        {
            *row = last.min(keep[..*row].iter().filter(|&&kept| kept).count());
        }
    }
}

pub(super) fn retain<T>(values: &mut Vec<T>, keep: &[bool]) {
    let mut keep = keep.iter();
    values.retain(|_| keep.next() == Some(&true));
}
