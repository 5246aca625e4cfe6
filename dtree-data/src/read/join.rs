//! Makes one column of those that several files have, so that each cell means what it did alone.

use std::collections::HashSet;

use dtree_model::schema::{FieldType, NumberType};
use dtree_model::text::quoted;
use dtree_model::{Error, Result};

use super::cells::{Cells, Declared, is_missing_value};

/// One file's share of a column.
pub(super) struct Piece<'a> {
    pub file: &'a str,
    pub rows: usize,
    /// The file may lack it.
    pub cells: Option<&'a mut Cells>,
}

/// Moves the pieces' cells to `joined`. A file that lacks the column leaves it empty there.
pub(super) fn join(joined: &mut Cells, mut pieces: Vec<Piece>) -> Result<()> {
    joined.declared = common_type(&pieces)?;
    if joined.is_text() {
        joined.undeclared_gaps = undeclared_gaps(&pieces);
    }
    // An `f32` of 0.1 must meet another file's 0.1, unless that has been an `f32` too.
    if present(&pieces).any(is_f32)
        && present(&pieces).any(|cells| !is_f32(cells) && !cells.is_exact_in_f32())
    {
        let all = pieces.iter_mut().filter_map(|piece| piece.cells.as_deref_mut());
        all.filter(|cells| is_f32(cells)).for_each(Cells::shorten_f32s);
    }
    // pandas writes whole numbers as floats in a file where they have gaps.
    let has_wholes = present(&pieces).any(|cells| cells.labels.are_whole(b""));
    let mut first = 0;
    for Piece { file, rows, cells } in pieces {
        match cells {
            Some(cells) => {
                let is_padded = has_wholes && !cells.is_text() && cells.labels.are_whole(b".0");
                joined.append(first, cells, rows, if is_padded { b".0" } else { b"" });
            }
            None => {
                (first..first + rows).for_each(|row| joined.push(row, b"", 0, 0));
                joined.absent_from.get_or_insert_with(|| file.into());
            }
        }
        first += rows;
    }
    Ok(())
}

fn present<'a>(pieces: &'a [Piece]) -> impl Iterator<Item = &'a Cells> {
    pieces.iter().filter_map(|piece| piece.cells.as_deref())
}

fn is_f32(cells: &Cells) -> bool {
    cells.declared == Some(Declared::Exactly(FieldType::Number(NumberType::F32)))
}

/// The words such as `NA` that no file declares to be text.
fn undeclared_gaps(pieces: &[Piece]) -> Vec<String> {
    let gaps = |is_declared: bool| -> HashSet<_> {
        let own = present(pieces).filter(|cells| cells.is_text() == is_declared);
        own.flat_map(|cells| cells.labels.texts()).filter(|text| is_missing_value(text)).collect()
    };
    gaps(false).difference(&gaps(true)).cloned().collect()
}

/// What the files declare together. One whose cells are all empty has no say, unless all are so.
fn common_type(pieces: &[Piece]) -> Result<Option<Declared>> {
    if let Some(what) = present(pieces).find_map(Cells::unusable) {
        return Ok(Some(Declared::Unusable(what)));
    }
    let mut filled = pieces.iter().filter_map(|piece| {
        Some((piece.file, piece.cells.as_deref().filter(|cells| !cells.is_blank())?))
    });
    let Some((first, own)) = filled.next() else {
        return Ok(present(pieces).find_map(|cells| cells.declared.clone()));
    };
    filled.try_fold(own.declared.clone(), |so_far, (file, cells)| {
        either(&so_far, &cells.declared).ok_or_else(|| {
            let name = quoted(&cells.name);
            Error::new(format!(
                "{name} holds another kind of value in {file} than in {first}; export them alike"
            ))
        })
    })
}

/// What two declare together, unless they disagree.
fn either(a: &Option<Declared>, b: &Option<Declared>) -> Option<Option<Declared>> {
    use Declared::{Exactly, Numbers};
    let is_numeric = |each: &Declared| matches!(each, Numbers | Exactly(FieldType::Number(_)));
    Some(match (a, b) {
        _ if a == b => a.clone(),
        (Some(Exactly(FieldType::Number(a))), Some(Exactly(FieldType::Number(b))))
            if a.is_float() || b.is_float() =>
        {
            Some(Exactly(FieldType::Number(NumberType::F64)))
        }
        _ if a.iter().chain(b).all(is_numeric) => None,
        (Some(only), None) | (None, Some(only)) => Some(only.clone()),
        _ => return None,
    })
}
