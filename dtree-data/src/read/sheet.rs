use std::collections::HashMap;
use std::ops::Range;

use dtree_model::report::Message;
use dtree_model::text::quoted;
use dtree_model::{Diagnostic, Error, Position, Result, limits};

use super::cells::{Cells, Mode, retain};
use super::format::Format;
use super::request::is_called;
use super::skipped::Skipped;

const BATCH_CELLS: usize = 1 << 16;

/// The cells of a file, by column.
#[derive(Default)]
pub(crate) struct Sheet {
    /// What messages call it.
    pub file: String,
    pub format: Format,
    pub columns: Vec<Cells>,
    by_name: HashMap<String, usize>,
    /// The line of each row, or in Parquet its number.
    lines: Vec<u32>,
    /// If it is made of several files: each without its cells, and with its first row here.
    parts: Vec<(usize, Sheet)>,
    /// The names of the columns whose text is copied.
    pub copied: Vec<String>,
    /// Only delimited text has one.
    pub delimiter: Option<u8>,
    pub has_header: bool,
    /// Whether JSON records disagree about which key is last.
    pub lacks_last_column: bool,
    /// The options of these names, as they hold for this file.
    pub missing: Option<Vec<String>>,
    pub decimal: Option<char>,
    /// The training file's decimal mark, which this file has not confirmed.
    pub likely_decimal: Option<char>,
    pub(super) skipped: Skipped,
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
    ) -> Result<&mut Cells> {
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
        cells.copies = self.copied.iter().any(|name| is_called(&cells.name, name)).then(Vec::new);
        if cells.is_wanted() {
            (0..self.rows()).for_each(|row| cells.push(row, b"", 0, 0));
        }
        self.columns.push(cells);
        self.check_size(self.rows()).map(|()| &mut self.columns[number - 1])
    }

    /// Puts the columns in this order, where their names still find them.
    pub(super) fn reorder(&mut self, order: &[usize]) {
        let mut columns: Vec<_> = self.columns.drain(..).map(Some).collect();
        self.columns = order.iter().filter_map(|&column| columns[column].take()).collect();
        self.by_name = self.columns.iter().map(|cells| cells.name.clone()).zip(0..).collect();
    }

    pub(super) fn of_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// Takes the rows of the files whose cells it has joined. How each was laid out stays with it.
    pub(super) fn made_of(mut self, files: Vec<Self>) -> Self {
        for mut file in files {
            let first = self.rows();
            self.lines.extend(std::mem::take(&mut file.lines));
            self.parts.push((first, file));
        }
        self
    }

    /// Each of its files with its rows here. The sheet of one file is that file.
    pub(crate) fn files(&self) -> impl Iterator<Item = (&Self, Range<usize>)> {
        let ends = self.parts.iter().skip(1).map(|part| part.0).chain([self.rows()]);
        let parts = self.parts.iter().zip(ends).map(|((first, file), end)| (file, *first..end));
        parts.chain(self.parts.is_empty().then(|| (self, 0..self.rows())))
    }

    pub(crate) fn first_file(&self) -> &Self {
        self.parts.first().map_or(self, |part| &part.1)
    }

    pub(crate) fn file_of(&self, row: usize) -> &Self {
        let before = &self.parts[..self.parts.partition_point(|part| part.0 <= row)];
        before.last().map_or(self, |part| &part.1)
    }

    /// The notes on each file's lines that were no rows.
    pub(crate) fn diagnostics(&self) -> Vec<Diagnostic> {
        self.files().filter_map(|(file, _)| file.skipped.diagnostic(&file.file)).collect()
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> usize {
        self.lines.len()
    }

    pub(crate) fn line(&self, row: usize) -> usize {
        self.lines[row] as usize
    }

    pub(super) fn check_size(&self, rows: usize) -> Result<()> {
        if rows <= limits::ROWS && rows * self.columns.len() <= limits::CELLS {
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
            _ => self.check_size(self.rows()),
        }
    }

    /// Deletes the rows that are not marked.
    pub(crate) fn retain(&mut self, keep: &[bool]) {
        let (ranges, mut kept) = (Vec::from_iter(self.files().map(|(_, rows)| rows)), 0);
        for ((first, file), rows) in self.parts.iter_mut().zip(ranges) {
            file.retain(&keep[rows.clone()]);
            *first = kept;
            kept += keep[rows].iter().filter(|&&kept| kept).count();
        }
        retain(&mut self.lines, keep);
        self.columns.iter_mut().for_each(|cells| cells.retain(keep));
    }

    pub(crate) fn position(&self, column: usize, row: usize) -> Position {
        let (name, file) = (&self.columns[column].name, self.file_of(row));
        let column = file.find(name).map(|own| (own + 1, name.clone()));
        Position {
            column,
            is_row: file.format == Format::Parquet,
            ..Position::line(&file.file, self.line(row))
        }
    }

    /// An error about one cell.
    pub(crate) fn error(&self, column: usize, row: usize, message: impl Into<Message>) -> Error {
        Error::new(message).at(self.position(column, row))
    }
}

/// What takes a sheet's rows, each time that there are enough.
pub(crate) type Taker<'a> = &'a mut dyn FnMut(&mut Sheet) -> Result<()>;
