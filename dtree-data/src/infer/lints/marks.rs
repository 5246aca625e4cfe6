//! Points and commas that could be decimal marks or could group thousands. Each file shows its own.

use dtree_model::{Diagnostic, DiagnosticKind, Result, message};

use crate::infer::cardinality::different_numbers;
use crate::origin::retyping;
use crate::read::{Mark, Sheet};

const EITHER: &str = "could be a decimal mark or a thousands separator";
/// As many different values as a column of short lists, such as `1,2`, may have.
const LISTS: usize = 20;

/// The marks of one file's numeric columns.
struct Marks<'a> {
    sheet: &'a Sheet,
    delimiter: Option<u8>,
    /// Each column of the sheet, with its point and its comma.
    columns: Vec<(usize, [Mark; 2])>,
    /// Whether it is known to have decimal points, and decimal commas.
    points: bool,
    commas: bool,
}

/// Refuses `1,234` where nothing shows whether it is above a thousand, and a mix of marks. Where
/// one reading is far likelier than the other, it only warns.
pub(crate) fn decimal_marks(
    sheet: &Sheet,
    columns: &[usize],
    is_typed: &dyn Fn(usize) -> bool,
) -> Result<Option<Diagnostic>> {
    let mut warning = None;
    for (file, rows) in
        sheet.files().filter(|(file, rows)| file.decimal.is_none() && !rows.is_empty())
    {
        let marks = Marks::of(sheet, file, rows.start, columns);
        marks.refuse()?;
        warning = warning.or_else(|| marks.warning(is_typed));
    }
    Ok(warning)
}

impl<'a> Marks<'a> {
    fn of(sheet: &'a Sheet, file: &Sheet, first_row: usize, columns: &[usize]) -> Self {
        let placed =
            |mark: Mark| Mark { first_row: mark.first_row.map(|row| first_row + row), ..mark };
        let marks = |&column: &usize| {
            let notation = &file.columns[file.find(&sheet.columns[column].name)?].notation;
            Some((column, [notation.point, notation.comma].map(placed)))
        };
        let columns = Vec::from_iter(columns.iter().filter_map(marks));
        let [points, commas] =
            [0, 1].map(|mark| columns.iter().any(|(_, marks)| marks[mark].surely_decimal));
        let is_likely = |mark| !points && !commas && file.likely_decimal == Some(mark);
        Self {
            sheet,
            delimiter: file.delimiter,
            columns,
            points: points || is_likely('.'),
            commas: commas || is_likely(','),
        }
    }

    fn refuse(&self) -> Result<()> {
        let Self { points, commas, .. } = *self;
        let doubtful = |mark: Mark, is_settled: bool| {
            mark.first_row.filter(|_| !mark.surely_decimal && !is_settled)
        };
        // Files with semicolons mostly come from countries where a point groups thousands.
        let point_is_usual = !commas && (points || self.delimiter != Some(b';'));
        for &(column, [point, comma]) in &self.columns {
            let (row, why) = if let (Some(point), Some(comma)) = (point.first_row, comma.first_row)
            {
                (
                    point.max(comma),
                    "the column has numbers with a point and numbers with a comma".into(),
                )
            } else if let Some(row) = doubtful(comma, commas && !points) {
                (row, format!("the comma {EITHER}"))
            } else if let Some(row) = doubtful(point, point_is_usual) {
                (row, format!("the point {EITHER}"))
            } else {
                continue;
            };
            let why = message!(
                why,
                "; name the decimal mark with ",
                decimal = '.',
                " or ",
                decimal = ','
            );
            return Err(self.sheet.error(column, row, why));
        }
        Ok(())
    }

    fn warning(&self, is_typed: &dyn Fn(usize) -> bool) -> Option<Diagnostic> {
        let having = |mark: usize| {
            self.columns
                .iter()
                .filter_map(move |(column, marks)| Some((*column, marks[mark].first_row?)))
        };
        let is_few = |(column, _): (usize, usize)| {
            different_numbers(&self.sheet.columns[column], LISTS) < LISTS
        };
        let ((column, row), cause, fix) = match self.delimiter {
            Some(b'\t') if !self.points => (
                having(0).next()?,
                "the point was read as a decimal mark, but could group thousands",
                message!(
                    "accept that with ",
                    decimal = '.',
                    ", or read thousands with ",
                    decimal = ','
                ),
            ),
            Some(b',') if self.points || having(1).all(is_few) => {
                let cell = having(1).find(|cell| !is_typed(cell.0))?;
                let name = &self.sheet.columns[cell.0].name;
                let fix = message!(
                    "accept that with ",
                    retyping(name, "f64"),
                    ", or keep the text with ",
                    retyping(name, "category")
                );
                (cell, "the comma was read as a decimal mark, but could part a list", fix)
            }
            _ => return None,
        };
        let cause = format!("{}: {cause}", self.sheet.position(column, row));
        Some(Diagnostic::warning(DiagnosticKind::AmbiguousColumns, cause).with_fix(fix))
    }
}
