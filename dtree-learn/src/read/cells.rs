use super::labels::Labels;
use super::number::{Mark, Marks, SHORT, Scanned, scan, scan_slowly};
use crate::limits;
use crate::options::Settings;
use crate::schema::Number;

/// The code of a cell that holds a number.
pub(crate) const NUMBER: u32 = u32::MAX;
/// The code of a word that came after more different words than any column may have.
pub(crate) const TOO_MANY: u32 = u32::MAX - 1;

/// Control-Z, which DOS and some serial terminals write after the last row.
const END_OF_FILE: u8 = 0x1a;

/// What to keep of a column.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// Numbers as numbers, and the rest as words.
    Mixed,
    /// Every cell as a word.
    Words,
    Skip,
}

/// How a column's numbers are written.
#[derive(Clone, Default)]
pub(crate) struct Form {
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
    mode: Mode,
    marks: Marks,
    /// Numbers that stand for a missing value.
    sentinels: Vec<f64>,
    /// For each row up to the last number, the bits of an `f64`, or else of an `i64` or `u64`.
    pub numbers: Vec<u64>,
    pub form: Form,
    /// For each row up to the last word, its index in `labels`. The empty cell is a word.
    pub codes: Vec<u32>,
    pub labels: Labels,
}

impl Cells {
    pub(super) fn new(name: String, unnamed: bool, mode: Mode, settings: &Settings) -> Self {
        Self {
            name,
            unnamed,
            mode,
            marks: Marks::new(settings.decimal),
            sentinels: settings
                .missing
                .iter()
                .flatten()
                .filter_map(|word| word.parse().ok())
                .collect(),
            numbers: Vec::new(),
            form: Form::default(),
            codes: Vec::new(),
            // Room for every label of a category, and for many spellings of each.
            labels: Labels::new(limits::LABELS * 20),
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
        match self.mode {
            Mode::Skip => return,
            Mode::Mixed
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

    #[inline(always)]
    fn push_number(&mut self, row: usize, number: Scanned) {
        let bits = match number {
            Scanned::Whole { magnitude, negative, padded } => {
                self.form.padded |= padded;
                self.form.long |= magnitude >= SHORT;
                if negative || magnitude > i64::MAX as u64 {
                    self.widen(negative, magnitude);
                }
                if self.form.decimal || self.form.huge {
                    number.value().to_bits()
                } else if negative {
                    magnitude.wrapping_neg()
                } else {
                    magnitude
                }
            }
            Scanned::Huge(value) => {
                self.store_floats();
                (self.form.huge, self.form.long) = (true, true);
                value.to_bits()
            }
            Scanned::Decimal { value, mark, is_short, could_group } => {
                if !self.form.decimal {
                    self.store_floats();
                    self.form.decimal = true;
                }
                self.form.long |= !is_short;
                match mark {
                    b'.' => self.form.point.note(row, could_group),
                    b',' => self.form.comma.note(row, could_group),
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
            !self.form.above_i64 && magnitude <= 1 << 63
        } else {
            !self.form.negative
        };
        if !fits {
            self.store_floats();
            self.form.huge = true;
        }
        self.form.negative |= negative;
        self.form.above_i64 |= !negative;
    }

    fn store_floats(&mut self) {
        if !self.holds_floats() {
            for row in 0..self.numbers.len() {
                self.numbers[row] = self.number(row).to_f64().to_bits();
            }
        }
    }

    pub(crate) fn holds_floats(&self) -> bool {
        self.form.decimal || self.form.huge
    }

    #[inline(always)]
    pub(crate) fn code(&self, row: usize) -> u32 {
        if row < self.codes.len() { self.codes[row] } else { NUMBER }
    }

    /// The number in a row whose code is [`NUMBER`].
    pub(crate) fn number(&self, row: usize) -> Number {
        match self.numbers[row] {
            bits if self.holds_floats() => Number::F64(f64::from_bits(bits)),
            bits if self.form.negative => Number::Whole((bits as i64).into()),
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
        self.form = Form {
            point: forget(self.form.point),
            comma: forget(self.form.comma),
            ..Form::default()
        };
        self.numbers.clear();
        self.codes.clear();
        self.labels.clear();
    }

    pub(super) fn retain(&mut self, keep: &[bool]) {
        retain(&mut self.numbers, keep);
        retain(&mut self.codes, keep);
        let last = keep.iter().filter(|&&kept| kept).count().saturating_sub(1);
        for row in
            [&mut self.form.point.first_row, &mut self.form.comma.first_row].into_iter().flatten()
        {
            *row = last.min(keep[..*row].iter().filter(|&&kept| kept).count());
        }
    }
}

pub(super) fn retain<T>(values: &mut Vec<T>, keep: &[bool]) {
    let mut keep = keep.iter();
    values.retain(|_| keep.next() == Some(&true));
}

/// A quote that follows a space is not a quote to the parser, though people mean it as one.
pub(super) fn unquoted(text: &str) -> &str {
    text.strip_prefix('"')
        .and_then(|text| text.strip_suffix('"'))
        .filter(|text| !text.contains('"'))
        .unwrap_or(text)
}
