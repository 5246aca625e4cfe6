//! The words of a column, and which of them mean "missing".

use crate::read::{NUMBER, Sheet, TOO_MANY, is_missing_value};

/// Missing in any column. `None` and `Na` may well be labels.
const MISSING: [&str; 11] =
    ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "?", "<NA>", "\\N"];

pub(crate) struct Word {
    pub text: String,
    pub count: usize,
    pub first_row: usize,
    /// Whether the `missing` option lists it, which holds even for a label that a model knows.
    pub is_listed: bool,
    /// Missing, if the column is text.
    pub missing_label: bool,
    /// Missing, if the column holds numbers or truth values.
    pub missing_value: bool,
}

/// A column's words by code, and how many of its cells are something else.
pub(crate) struct Words {
    pub list: Vec<Word>,
    pub numbers: usize,
    /// Cells whose words were too many to keep.
    pub unlisted: usize,
}

impl Words {
    pub(super) fn of(sheet: &Sheet, column: usize) -> Self {
        let (cells, rows) = (&sheet.columns[column], sheet.rows());
        let word = |text: String| {
            let given =
                sheet.missing.as_ref().map(|words| words.iter().any(|word| word.trim() == text));
            let missing_label = text.is_empty()
                || given.unwrap_or_else(|| {
                    MISSING.contains(&text.as_str())
                        && (!cells.is_text() || cells.undeclared_gaps.contains(&text))
                });
            let missing_value = missing_label || is_missing_value(&text);
            Word {
                text,
                count: 0,
                first_row: 0,
                is_listed: given == Some(true),
                missing_label,
                missing_value,
            }
        };
        let mut list: Vec<_> = cells.labels.texts().into_iter().map(word).collect();
        let (codes, words) = (cells.codes.as_slice(), list.as_mut_slice());
        let (mut row, mut numbers, mut unlisted) = (codes.len(), rows - codes.len(), 0);
        while row > 0 {
            row -= 1;
            match codes[row] {
                NUMBER => numbers += 1,
                TOO_MANY => unlisted += 1,
                code => {
                    words[code as usize].count += 1;
                    words[code as usize].first_row = row;
                }
            }
        }
        let mut words = Self { list, numbers, unlisted };
        // Among codes such as `EU`, it is North America or Namibia.
        let is_code = |word: &Word| {
            word.text.len() == 2 && word.text.bytes().all(|byte| byte.is_ascii_uppercase())
        };
        let is_region = |word: &Word| ["EMEA", "APAC", "LATAM"].contains(&word.text.as_str());
        let has_codes = words.labels().next().is_some() && words.labels().all(is_code);
        if sheet.missing.is_none() && (has_codes || words.labels().any(is_region)) {
            words
                .list
                .iter_mut()
                .filter(|word| word.text == "NA")
                .for_each(|word| word.missing_label = false);
        }
        words
    }

    /// The words that are labels, if the column is text.
    pub(super) fn labels(&self) -> impl Iterator<Item = &Word> + Clone {
        self.list.iter().filter(|word| word.count > 0 && !word.missing_label)
    }

    /// The words that do not belong, if the column holds numbers.
    pub(super) fn strays(&self) -> impl Iterator<Item = &Word> + Clone {
        self.list.iter().filter(|word| word.count > 0 && !word.missing_value)
    }

    /// The cells that hold a stray word.
    pub(super) fn stray_cells(&self) -> usize {
        self.strays().map(|word| word.count).sum::<usize>() + self.unlisted
    }

    /// The different labels, sorted.
    pub(super) fn sorted_labels(&self) -> Vec<String> {
        let mut labels: Vec<_> = self.labels().map(|word| word.text.clone()).collect();
        labels.sort_unstable();
        labels.dedup();
        labels
    }
}

impl Word {
    pub(super) fn is_true_or_false(&self) -> bool {
        ["true", "false"].iter().any(|truth| truth.eq_ignore_ascii_case(&self.text))
    }

    /// The word's meaning in a column that is known to hold truth values.
    pub(super) fn truth(&self) -> Option<bool> {
        match self.text.to_ascii_lowercase().as_str() {
            "true" | "t" | "yes" | "y" | "on" => Some(true),
            "false" | "f" | "no" | "n" | "off" => Some(false),
            _ => None,
        }
    }

    pub(super) fn infinity(&self) -> Option<f64> {
        self.text.parse().ok().filter(|number: &f64| number.is_infinite())
    }
}
