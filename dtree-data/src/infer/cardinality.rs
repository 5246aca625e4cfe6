use std::collections::HashSet;

use crate::read::Cells;

/// How many different numbers the column has, counting up to `most`.
pub(super) fn different_numbers(cells: &Cells, most: usize) -> usize {
    let mut seen = HashSet::new();
    cells.each_number().any(|(row, _)| seen.insert(cells.numbers[row]) && seen.len() == most);
    seen.len()
}
