use std::collections::HashSet;
use std::fmt::Display;

use super::{Batches, Cells, Request, error_at};
use crate::text::quoted;
use crate::{Error, Result, limits};

const BATCH_CELLS: usize = 1 << 16;

/// The cells of a file, by column.
pub(crate) struct Sheet {
    pub file: String,
    pub columns: Vec<Cells>,
    /// The line of each row.
    lines: Vec<u32>,
    pub delimiter: Option<u8>,
    /// False where JSON records disagree about which key is last.
    pub has_last_column: bool,
    /// Rows that were passed over: of nothing but delimiters, and under `skip_ragged`.
    pub blank: usize,
    pub ragged: usize,
    /// What was passed over.
    pub notes: Vec<String>,
    /// What depends on how the file is laid out, and so must stay out of the model.
    pub remarks: Vec<String>,
}

impl Sheet {
    pub(super) fn new(
        file: &str,
        line: usize,
        names: &[String],
        request: &Request,
    ) -> Result<Self> {
        if names.len() > limits::COLUMNS {
            let why =
                format!("{} columns are more than the limit of {}", names.len(), limits::COLUMNS);
            return Err(error_at(file, line, why));
        }
        let mut seen = HashSet::new();
        let mut columns = Vec::new();
        for (index, given) in names.iter().enumerate() {
            let name =
                if given.is_empty() { format!("column_{}", index + 1) } else { given.clone() };
            if !seen.insert(name.clone()) {
                let why = format!(
                    "column {} is also named {}; rename one of them in the file",
                    index + 1,
                    quoted(&name)
                );
                return Err(error_at(file, line, why));
            }
            let mode = (request.mode)(&name);
            columns.push(Cells::new(name, given.is_empty(), mode, request.settings));
        }
        Ok(Self {
            file: file.into(),
            columns,
            lines: Vec::new(),
            delimiter: None,
            has_last_column: true,
            blank: 0,
            ragged: 0,
            notes: Vec::new(),
            remarks: Vec::new(),
        })
    }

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
        Err(Error::new(format!(
            "{file} is over the limit of {rows} rows or {cells} cells; train on a sample"
        )))
    }

    /// Adds the row whose cells end at `ends` in `bytes`. Columns beyond those get empty cells.
    pub(super) fn push_row(
        &mut self,
        line: usize,
        bytes: &[u8],
        ends: &[usize],
        batches: &mut Option<Batches>,
    ) -> Result<()> {
        let (row, width, columns) = (self.lines.len(), self.columns.len(), &mut self.columns[..]);
        let (mut index, mut start, cells) = (0, 0, ends.len());
        while index < width {
            let end = if index < cells { ends[index] } else { start };
            columns[index].push(row, bytes, start, end);
            (index, start) = (index + 1, end);
        }
        self.lines.push(line as u32);
        match batches {
            Some(take) if row * width >= BATCH_CELLS => {
                take(self)?;
                self.lines.clear();
                self.columns.iter_mut().for_each(Cells::clear);
                Ok(())
            }
            _ => self.check_size(row + 1),
        }
    }

    /// Deletes the rows that are not marked.
    pub(crate) fn retain(&mut self, keep: &[bool]) {
        if keep.contains(&false) {
            super::cells::retain(&mut self.lines, keep);
            self.columns.iter_mut().for_each(|cells| cells.retain(keep));
        }
    }

    /// An error about one cell.
    pub(crate) fn error(&self, column: usize, row: usize, message: impl Display) -> Error {
        let (file, line, name) = (&self.file, self.line(row), quoted(&self.columns[column].name));
        Error::new(format!("{file}, line {line}, column {} ({name}): {message}", column + 1))
    }
}
