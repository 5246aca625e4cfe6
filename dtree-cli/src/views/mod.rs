//! A model or a result, as text or as a picture.

pub(crate) mod dot;
mod palette;
pub(crate) mod reports;
pub(crate) mod rules;
pub(crate) mod scores;
pub(crate) mod svg;
pub(crate) mod trace;

use dtree_learn::tree::Branch;
use dtree_model::Model;
use dtree_model::text::{counted, printable};
use unicode_width::UnicodeWidthStr;

/// What a picture says below the feature that a node tests.
fn inner_detail(model: &Model, branch: &Branch) -> String {
    let mean =
        model.schema().classes.is_empty().then(|| format!("mean {}", model.verdict(branch.node)));
    model.size(branch).into_iter().chain(mean).collect::<Vec<_>>().join(", ")
}

/// What a picture says below the answer at a leaf, or where it is cut off.
fn end_detail(model: &Model, branch: &Branch) -> String {
    let (schema, tree) = (model.schema(), model.tree());
    let probability = model.positive().filter(|_| schema.classes.len() == 2).map(|class| {
        let label = svg::wrapped(&printable(&schema.class(class).to_string()), 90.0, 1).concat();
        format!("p({label}) {:.2}", tree[branch.node].value.score(class))
    });
    let hidden = || counted(tree.subtree(branch.node).leaves(), "leaf", "leaves") + " not shown";
    let parts = if branch.is_leaf {
        [model.support(branch), None]
    } else {
        [model.size(branch), Some(hidden())]
    };
    probability.into_iter().chain(parts.into_iter().flatten()).collect::<Vec<_>>().join(", ")
}

/// The same as [`columns`], below a header.
pub(crate) fn table(
    alignments: &str,
    header: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
) -> String {
    columns(
        alignments,
        [header.iter().map(|name| name.to_string()).collect()].into_iter().chain(rows),
    )
}

/// Rows as aligned columns. `alignments` has an `l` or `r` for each, and its last one repeats.
pub(crate) fn columns(alignments: &str, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max()
    };
    let widths: Vec<_> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cell = |(column, cell): (usize, &String)| {
            let padding = " ".repeat(widths[column] - cell.width());
            if alignments.as_bytes()[column.min(alignments.len() - 1)] == b'r' {
                padding + cell
            } else {
                cell.clone() + &padding
            }
        };
        row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
