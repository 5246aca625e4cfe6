//! The tree, from left to right. Each end has a row and each depth a column as wide as its text,
//! so nothing overlaps, and a large tree grows down the page, the way that people scroll.

use dtree_learn::tree::{Branch, NodeId};
use dtree_model::Model;
use dtree_model::text::{counted, printable};

use super::{Canvas, width, wrapped};
use crate::views::palette::{Colour, Palette};
use crate::views::{end_detail, inner_detail};

const MARGIN: f64 = 20.0;
const BOX_HEIGHT: f64 = 48.0;
const ROW: f64 = 58.0;
const LINE: f64 = 14.0;
/// From a box to the upright line that joins its children.
const STEM: f64 = 16.0;
const PADDING: f64 = 9.0;
const MOST_TEXT: f64 = 220.0;
const LEGEND_CLASSES: usize = 42;

/// A branch that is drawn.
struct Item<'a> {
    branch: &'a Branch,
    is_end: bool,
    title: String,
    detail: String,
    /// The lines on its edge.
    label: Vec<String>,
    /// The middle of its box.
    y: f64,
}

fn shortened(text: &str) -> String {
    wrapped(text, MOST_TEXT, 1).concat()
}

fn item<'a>(model: &Model, branch: &'a Branch, depth: usize) -> Item<'a> {
    let (schema, is_end) = (model.schema(), branch.is_leaf || branch.depth == depth);
    let (title, detail) = match &model.tree()[branch.node].split {
        Some(split) if !is_end => {
            (schema.features[split.feature].name.clone(), inner_detail(model, branch))
        }
        _ => (model.verdict(branch.node), end_detail(model, branch)),
    };
    let label = branch.condition.as_ref().map(|condition| {
        let wording = condition.wording(schema);
        let relation = if wording.relation == "=" { "" } else { wording.relation };
        // The values may be cut short, but never what is said of a missing one.
        let mut lines =
            wrapped(format!("{relation} {}", wording.values).trim_start(), MOST_TEXT, 3);
        lines.last_mut().into_iter().for_each(|last| last.push_str(wording.ending()));
        lines
    });
    Item {
        branch,
        is_end,
        title: shortened(&title),
        detail,
        label: label.unwrap_or_default(),
        y: 0.0,
    }
}

pub(crate) fn draw(model: &Model, depth: usize) -> String {
    let outline = model.tree().narrowed_outline(model.schema());
    let mut items: Vec<_> = outline
        .iter()
        .map(|branch| (branch.depth <= depth).then(|| item(model, branch, depth)))
        .collect();
    // For each depth: the width of its edge labels and of its boxes.
    let mut widths = vec![[0.0_f64; 2]; depth.min(model.tree().depth()) + 1];
    for item in items.iter().flatten() {
        let [label, body] = &mut widths[item.branch.depth];
        *label =
            item.label.iter().map(|line| width(line, 12.0) + 2.0 * PADDING).fold(*label, f64::max);
        *body = body.max(width(&item.title, 13.5).max(width(&item.detail, 11.0)) + 2.0 * PADDING);
    }
    let mut right = MARGIN - STEM;
    let place = |[label, body]: &[f64; 2]| {
        right += STEM + label + body;
        right - body
    };
    let lefts: Vec<_> = widths.iter().map(place).collect();
    let (mut canvas, palette) = (Canvas::default(), Palette::of(model));
    let (top, page_width) = heading(&mut canvas, model, &palette, depth, right + MARGIN);
    let bottom = place_rows(&mut items, top + 2.0 * LINE);
    let share = |id| Some(model.stats(id)?.weight / model.stats(NodeId::ROOT)?.weight);
    for item in items.iter().flatten() {
        let level = item.branch.depth;
        if let Some(parent) = item.branch.parent.and_then(|parent| items[parent].as_ref()) {
            let start = lefts[level - 1] + widths[level - 1][1];
            let thickness = 1.0
                + if item.branch.is_fallback {
                    0.0
                } else {
                    5.0 * share(item.branch.node).unwrap_or(0.1).min(1.0)
                };
            canvas.path(
                &format!("M{start:.1} {:.1}h{STEM}V{:.1}H{:.1}", parent.y, item.y, lefts[level]),
                "#b6bec7",
                thickness,
            );
            for (above, line) in item.label.iter().rev().enumerate() {
                canvas.text((start + STEM + PADDING, item.y - 7.0 - LINE * above as f64), "", line);
            }
        }
        let condition = item
            .branch
            .condition
            .as_ref()
            .map(|condition| condition.describe(model.schema()) + ": ");
        let tooltip = condition.unwrap_or_default() + &model.conclusion(item.branch);
        canvas.titled(&tooltip, |canvas| {
            node_box(canvas, model, &palette, item, lefts[level], widths[level][1])
        });
    }
    canvas.finish(page_width, bottom + MARGIN)
}

/// Gives each end a row, and puts each other box between its children. Returns the bottom.
fn place_rows(items: &mut [Option<Item>], top: f64) -> f64 {
    let mut bottom = top;
    for item in items.iter_mut().flatten().filter(|item| item.is_end) {
        item.y = bottom + BOX_HEIGHT / 2.0;
        bottom += ROW;
    }
    let mut spans = vec![(f64::INFINITY, f64::NEG_INFINITY); items.len()];
    for (index, item) in items.iter_mut().enumerate().rev() {
        let Some(item) = item else { continue };
        if !item.is_end {
            let (first, last) = spans[index];
            // In a tall tree a box stays near its first child, so the root is on the first screen.
            item.y = first.midpoint(last).min(first + 2.0 * ROW);
        }
        item.branch.parent.into_iter().for_each(|parent| {
            spans[parent] = (spans[parent].0.min(item.y), spans[parent].1.max(item.y))
        });
    }
    bottom - (ROW - BOX_HEIGHT)
}

fn node_box(
    canvas: &mut Canvas,
    model: &Model,
    palette: &Palette,
    item: &Item,
    x: f64,
    box_width: f64,
) {
    let (node, y) = (&model.tree()[item.branch.node], item.y - BOX_HEIGHT / 2.0);
    let colour = palette.colour(item.branch.node);
    let (fill, stroke) = if item.is_end {
        (palette.fill(item.branch.node).to_string(), colour.to_string())
    } else {
        ("#fff".into(), "#8c959f".into())
    };
    let dashes = if item.is_end && node.split.is_some() { " stroke-dasharray=\"4 3\"" } else { "" };
    canvas.rect(
        (x, y),
        (box_width, BOX_HEIGHT),
        fill,
        &format!(" rx=\"6\" stroke=\"{stroke}\"{dashes}"),
    );
    canvas.text((x + PADDING, y + 17.0), "strong", &item.title);
    canvas.text((x + PADDING, y + 31.0), "faint", &item.detail);
    let (mut start, length) = (x + PADDING, box_width - 2.0 * PADDING);
    let mut bar = |share: f64, fill: &dyn std::fmt::Display| {
        canvas.rect((start, y + 37.0), (length * share, 6.0), fill, "");
        start += length * share;
    };
    if model.class_at(item.branch.node).is_none() {
        bar(palette.level(item.branch.node), &colour);
        bar(1.0 - palette.level(item.branch.node), &"#d8dee4");
    }
    node.value.shares().for_each(|(class, share)| bar(share.into(), &Colour::of_class(class)));
}

/// Draws the title and the legend. Returns their bottom, and the width that the page needs.
fn heading(
    canvas: &mut Canvas,
    model: &Model,
    palette: &Palette,
    depth: usize,
    tree_width: f64,
) -> (f64, f64) {
    let (schema, tree) = (model.schema(), model.tree());
    let title = shortened(&printable(schema.target.title()));
    let cut = if depth < tree.depth() {
        format!(", shown to depth {depth} of {}", tree.depth())
    } else {
        String::new()
    };
    let subtitle =
        format!("{}{cut}; {}", counted(tree.leaves(), "leaf", "leaves"), model.facts().score);
    let page_width = tree_width.max(width(&title, 17.0).max(width(&subtitle, 11.0)) + 2.0 * MARGIN);
    canvas.text((MARGIN, MARGIN + 10.0), "title", &title);
    canvas.text((MARGIN, MARGIN + 28.0), "faint", &subtitle);
    let class = |class: usize| {
        (Colour::of_class(class), shortened(&printable(&schema.class(class).to_string())))
    };
    let mut entries: Vec<_> = (0..schema.classes.len().min(LEGEND_CLASSES)).map(class).collect();
    if entries.is_empty() {
        let named = palette.extremes.into_iter().zip(["lowest mean", "highest mean"]);
        entries.extend(named.map(|(node, name)| {
            (palette.colour(node), format!("{name}, {}", model.verdict(node)))
        }));
    }
    let (mut x, mut y) = (MARGIN, MARGIN + 40.0);
    for (colour, name) in entries {
        let length = 30.0 + width(&name, 12.0);
        if x > MARGIN && x + length > page_width.min(1000.0) {
            (x, y) = (MARGIN, y + 18.0);
        }
        canvas.rect((x, y), (12.0, 12.0), colour, " rx=\"2\"");
        canvas.text((x + 17.0, y + 10.5), "", &name);
        x += length;
    }
    (y + 12.0, page_width)
}
