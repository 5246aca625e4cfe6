//! Cells that would be read, but perhaps not as their author meant. Each lint names its fix.

mod labels;
mod leaks;
mod marks;
mod numbers;
mod rows;

pub(super) use labels::{cut_short, misspelled};
pub(super) use leaks::leak;
pub(super) use marks::decimal_marks;
pub(super) use numbers::{dressed_numbers, is_broken_number, stray};
pub(super) use rows::{second_header, swallowed_rows, totals_row};

use dtree_model::report::Message;

use crate::read::Cells;

fn as_category(cells: &Cells) -> Message {
    crate::origin::retyping(&cells.name, "category")
}

fn is_totals_word(text: &str) -> bool {
    let text = text.trim_end_matches([':', '：']).to_lowercase();
    [
        "total",
        "totals",
        "grand total",
        "subtotal",
        "sum",
        "average",
        "mean",
        "all",
        "gesamtergebnis",
        "summe",
        "gesamt",
        "合计",
        "总计",
    ]
    .contains(&text.as_str())
}
