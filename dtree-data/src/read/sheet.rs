use std::collections::HashMap;

use dtree_model::report::Message;
use dtree_model::text::quoted;
use dtree_model::{Error, Position, Result, limits};

use super::cells::{Cells, Mode, retain};
use super::skipped::Skipped;

const BATCH_CELLS: usize = 1 << 16;

/// The cells of a file, by column.
#[derive(Default)]
pub(crate) struct Sheet {
    pub file: String,
    pub columns: Vec<Cells>,
    by_name: HashMap<String, usize>,
    /// The line of each row.
    lines: Vec<u32>,
    /// JSON has none.
    pub delimiter: Option<u8>,
    pub has_header: bool,
    /// Whether JSON records disagree about which key is last.
    pub lacks_last_column: bool,
    /// The options of these names, as they hold for this file.
    pub missing: Option<Vec<String>>,
    pub decimal: Option<char>,
    /// The training file's decimal mark, which this file has not confirmed.
    pub likely_decimal: Option<char>,
    pub skipped: Skipped,
}

impl Sheet {
    pub(super) fn new(file: &str, delimiter: Option<u8>) -> Self {
        Self { file: file.into(), delimiter, has_header: true, ..Self::default() }
    }

    /// Adds a column, which is empty in the rows so far. `line` is the one that names it.
    pub(super) fn add_column(
        &mut self,
        given: &str,
        line: usize,
        mode: &dyn Fn(&str) -> Mode,
    ) -> Result<()> {
        let (number, position) = (self.columns.len() + 1, Position::line(&self.file, line));
        if number > limits::COLUMNS {
            return Err(Error::limit(format!(
                "there are more columns than the limit of {}",
                limits::COLUMNS
            ))
            .at(position));
        }
        let name = if given.is_empty() { format!("column_{number}") } else { given.into() };
        if self.by_name.insert(name.clone(), number - 1).is_some() {
            let why = format!(
                "column {number} is also named {}; rename one of them in the file",
                quoted(&name)
            );
            return Err(Error::new(why).at(position));
        }
        let mut cells =
            Cells::new(mode(&name), name, given.is_empty(), self.decimal, self.missing.as_deref());
        if !cells.is_skipped() {
            (0..self.rows()).for_each(|row| cells.push(row, b"", 0, 0));
        }
        self.columns.push(cells);
        self.check_size()
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> usize {
        self.lines.len()
    }

    pub(crate) fn line(&self, row: usize) -> usize {
        self.lines[row] as usize
    }

    fn check_size(&self) -> Result<()> {
        if self.rows() <= limits::ROWS && self.rows() * self.columns.len() <= limits::CELLS {
            return Ok(());
        }
        let (file, rows, cells) = (&self.file, limits::ROWS, limits::CELLS);
        Err(Error::limit(format!(
            "{file} is over the limit of {rows} rows or {cells} cells; train on a sample"
        )))
    }

    /// Follows a cell for each column. Once there are enough rows, any `batches` takes them.
    pub(super) fn end_row(&mut self, line: usize, batches: &mut Option<Taker>) -> Result<()> {
        self.lines.push(line as u32);
        match batches {
            Some(take) if self.rows() * self.columns.len() >= BATCH_CELLS => {
                take(self)?;
                self.lines.clear();
                self.columns.iter_mut().for_each(Cells::clear);
                Ok(())
            }
            _ => self.check_size(),
        }
    }

    /// Deletes the rows that are not marked.
    pub(crate) fn retain(&mut self, keep: &[bool]) {
        retain(&mut self.lines, keep);
        self.columns.iter_mut().for_each(|cells| cells.retain(keep));
    }

    pub(crate) fn position(&self, column: usize, row: usize) -> Position {
        let column = Some((column + 1, self.columns[column].name.clone()));
        Position { column, ..Position::line(&self.file, self.line(row)) }
    }

    /// An error about one cell.
    pub(crate) fn error(&self, column: usize, row: usize, message: impl Into<Message>) -> Error {
        Error::new(message).at(self.position(column, row))
    }
}

/// What takes a sheet's rows, each time that there are enough.
pub(crate) type Taker<'a> = &'a mut dyn FnMut(&mut Sheet) -> Result<()>;
