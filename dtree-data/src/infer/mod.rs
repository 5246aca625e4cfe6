//! From a sheet's cells to typed columns. A type is inferred over the whole column.

mod cardinality;
mod convert;
mod exclude;
mod lints;
mod moments;
mod select;
mod typing;
mod words;

use dtree_model::schema::{Field, FieldType};
use dtree_model::text::quoted;
use dtree_model::{Diagnostic, Error, Position, Result};
use dtree_options::{Reading, TypeChoice};

use crate::origin::{Converted, Origin, Purpose, Roles};
use crate::read::{Declared, NUMBER, Sheet, Source};
use words::Words;

/// A sheet as the origin of a table.
pub(crate) struct File<'a> {
    sources: &'a [Source<'a>],
    pub sheet: &'a mut Sheet,
    /// By column.
    words: Vec<Words>,
    /// Each deletion of rows so far, to repeat on a second reading.
    deletions: Vec<Vec<bool>>,
}

fn words_of(sheet: &Sheet) -> Vec<Words> {
    (0..sheet.columns.len()).map(|column| Words::of(sheet, column)).collect()
}

/// Refuses a column whose values were not all read.
pub(crate) fn check_usable(sheet: &Sheet, column: usize) -> Result<()> {
    let cells = &sheet.columns[column];
    match (cells.unusable(), &cells.absent_from) {
        (_, Some(file)) => Err(Error::new(dtree_model::message!(
            format!(
                "{file} has no column {}, which another file has; add or rename it, or leave it out with ",
                quoted(&cells.name)
            ),
            ignore = [&cells.name]
        ))),
        (Some(what), _) => Err(Error::new(format!(
            "{} in {} holds {what}, which dtree does not read; export it as numbers or text",
            quoted(&cells.name),
            sheet.file
        ))),
        _ => Ok(()),
    }
}

impl<'a> File<'a> {
    pub(crate) fn new(sources: &'a [Source<'a>], sheet: &'a mut Sheet) -> Self {
        Self { sources, words: words_of(sheet), sheet, deletions: Vec::new() }
    }

    /// The text of the column that `--keep` names so.
    pub(crate) fn copies(&self, name: &str) -> Result<Vec<String>> {
        let columns = &self.sheet.columns;
        let found = columns
            .iter()
            .position(|cells| cells.name == name)
            .or_else(|| columns.iter().position(|cells| crate::read::is_called(&cells.name, name)));
        let absent = || {
            Error::new(format!(
                "{} has no column {} to keep; {}",
                self.name(),
                quoted(name),
                dtree_model::text::suggestion(name, self.headers())
            ))
        };
        let column = found.ok_or_else(absent)?;
        check_usable(self.sheet, column)
            .map(|()| columns[column].copies.clone().unwrap_or_default())
    }

    /// Lints the columns of a file whose types a model has settled.
    pub(crate) fn check(&self, columns: &[usize]) -> Result<()> {
        lints::decimal_marks(self.sheet, columns, &|_| true)?;
        columns
            .iter()
            .try_for_each(|&column| lints::swallowed_rows(self.sheet, column, &self.words[column]))
    }
}

impl Origin for File<'_> {
    fn name(&self) -> &str {
        &self.sheet.file
    }

    fn headers(&self) -> Vec<&str> {
        self.sheet.columns.iter().map(|cells| cells.name.as_str()).collect()
    }

    fn rows(&self) -> usize {
        self.sheet.rows()
    }

    fn position(&self, column: usize, row: usize) -> Position {
        self.sheet.position(column, row)
    }

    /// The last column that holds anything.
    fn default_target(&self, taken: &[usize]) -> Result<usize> {
        let (file, fix) = (self.name(), "name the one to predict with `target`");
        if self.sheet.first_file().lacks_last_column {
            return Err(Error::new(format!(
                "the records of {file} do not all end with the same key; {fix}"
            )));
        }
        let unusable = |column: usize| self.sheet.columns[column].unusable();
        let is_filled = |column: usize| {
            let Words { numbers, list, .. } = &self.words[column];
            *numbers > 0
                || list.iter().any(|word| !word.text.is_empty())
                || unusable(column).is_some()
        };
        let last = (0..self.sheet.first_file().columns.len())
            .rfind(|column| is_filled(*column) && !taken.contains(column));
        let last = last.ok_or_else(|| Error::new(format!("{file} has no column to predict")))?;
        let cells = &self.sheet.columns[last];
        if let Some(what) = unusable(last) {
            return Err(Error::new(format!(
                "the last column of {file}, {}, holds {what}; {fix}",
                quoted(&cells.name)
            )));
        }
        if cells.unnamed
            || cells.name.starts_with("Unnamed: ")
            || cells.name.chars().all(|c| ",;|\"' ".contains(c))
        {
            return Err(Error::new(format!(
                "the last column of {file}, {}, has no name of its own; {fix}",
                quoted(&cells.name)
            )));
        }
        Ok(last)
    }

    fn present(&self, column: usize, known: Option<&Field>) -> Vec<bool> {
        let (words, cells) = (&self.words[column], &self.sheet.columns[column]);
        let holds_values = match known {
            Some(field) => !matches!(field.ty, FieldType::Category(_)),
            None if cells.is_text() => false,
            None => {
                words.strays().all(|word| word.is_true_or_false())
                    && words.numbers + words.stray_cells() > 0
            }
        };
        let is_known = |text: &str| known.is_some_and(|field| field.ty.parse(text).is_some());
        let is_missing = |word: &words::Word| {
            if holds_values {
                word.missing_value
            } else {
                word.is_listed || word.missing_label && !is_known(&word.text)
            }
        };
        let is_missing: Vec<_> = words.list.iter().map(is_missing).collect();
        if !is_missing.contains(&true) {
            return vec![true; self.rows()];
        }
        (0..self.rows())
            .map(|row| is_missing.get(cells.code(row) as usize) != Some(&true))
            .collect()
    }

    fn check_usable(&self, column: usize) -> Result<()> {
        check_usable(self.sheet, column)
    }

    fn declares_amounts(&self, column: usize) -> bool {
        self.sheet.columns[column].declared == Some(Declared::Numbers)
    }

    fn files(&self) -> Vec<&str> {
        (0..self.rows()).map(|row| self.sheet.file_of(row).file.as_str()).collect()
    }

    fn retain(&mut self, keep: &[bool]) {
        self.sheet.retain(keep);
        self.words = words_of(self.sheet);
        self.deletions.push(keep.into());
    }

    fn amounts(&self, column: usize) -> Result<Vec<f64>> {
        check_usable(self.sheet, column)?;
        if let Some(word) = self.words[column].strays().min_by_key(|word| word.first_row) {
            return Err(lints::stray(self.sheet, column, word));
        }
        let cells = &self.sheet.columns[column];
        Ok((0..self.rows())
            .map(|row| {
                if cells.code(row) == NUMBER { cells.number(row).to_f64() + 0.0 } else { f64::NAN }
            })
            .collect())
    }

    fn texts(&self, column: usize) -> Vec<String> {
        let (cells, words) = (&self.sheet.columns[column], &self.words[column].list);
        let text = |row| match cells.code(row) {
            NUMBER => cells.number(row).to_string(),
            code => words
                .get(code as usize)
                .filter(|word| !word.missing_label)
                .map(|word| word.text.clone())
                .unwrap_or_default(),
        };
        (0..self.rows()).map(text).collect()
    }

    fn labels(&self, column: usize, known: &[String]) -> Vec<String> {
        let (own, find) = (
            self.words[column].sorted_labels(),
            convert::label_finder(&self.sheet.columns[column], known),
        );
        // Beside a known label's own spelling, another one is another label.
        let is_new = |label: &&String| {
            find(label).is_none_or(|index| {
                known[index] != **label && own.binary_search(&known[index]).is_ok()
            })
        };
        own.iter().filter(is_new).cloned().collect()
    }

    fn types(
        &mut self,
        roles: &Roles,
        reading: &Reading,
        report: &mut Vec<Diagnostic>,
    ) -> Result<Vec<(usize, TypeChoice)>> {
        select::types(self, roles, reading, report)
    }

    fn convert(&mut self, column: usize, ty: &FieldType, purpose: Purpose) -> Result<Converted> {
        convert::convert(self.sheet, column, &self.words[column], ty, purpose)
    }
}
