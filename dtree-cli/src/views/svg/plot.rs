//! The score against the size of the tree.

use dtree_model::text::rounded;

use super::Canvas;
use crate::views::palette::Colour;

const LEFT: f64 = 110.0;
const TOP: f64 = 60.0;
const HEIGHT: f64 = 260.0;
const STEP: f64 = 64.0;

/// The mean tree of a cross-validation under one budget.
pub(crate) struct Point {
    pub max_leaves: usize,
    pub leaves: f64,
    pub bytes: f64,
    pub score: f64,
}

/// Budgets double, so equal steps make a logarithmic axis.
pub(crate) fn draw(points: &[Point], metric: &str) -> String {
    let mut canvas = Canvas::default();
    let scores = || points.iter().map(|point| point.score.max(-1.0));
    let (least, greatest) = (scores().fold(1.0, f64::min), scores().fold(-1.0, f64::max));
    let tick = [0.01, 0.02, 0.05, 0.1, 0.2]
        .into_iter()
        .find(|tick| greatest - least <= 6.0 * tick)
        .unwrap_or(0.5);
    let (low, high) = (((least / tick).ceil() - 1.0) as i32, (greatest / tick).ceil() as i32);
    let y = |score: f64| {
        TOP + HEIGHT * (f64::from(high) - score.max(-1.0) / tick) / f64::from(high - low)
    };
    let x = |index: usize| LEFT + STEP * (index as f64 + 0.5);
    let right = x(points.len()).max(480.0) - STEP / 2.0;
    canvas.text((20.0, 30.0), "title", &format!("Cross-validated {metric} by size"));
    for score in (low..=high).map(|step| f64::from(step) * tick) {
        canvas.path(&format!("M{LEFT} {:.1}H{right:.1}", y(score)), "#d8dee4", 1.0);
        canvas.text((LEFT - 8.0, y(score) + 4.0), "faint end", &format!("{score:.2}"));
    }
    let corners: Vec<_> = points
        .iter()
        .enumerate()
        .map(|(index, point)| format!("{:.1} {:.1}", x(index), y(point.score)))
        .collect();
    canvas.path(&format!("M{}", corners.join("L")), Colour::of_class(0), 2.0);
    let row = |row: usize| TOP + HEIGHT + 24.0 + 18.0 * row as f64;
    for (index, name) in ["max_leaves", "mean leaves", "table bytes"].into_iter().enumerate() {
        canvas.text((LEFT - 8.0, row(index)), "faint end", name);
    }
    for (index, point) in points.iter().enumerate() {
        canvas.rect(
            (x(index) - 4.0, y(point.score) - 4.0),
            (8.0, 8.0),
            Colour::of_class(0),
            " rx=\"4\"",
        );
        canvas.text((x(index) - 4.0, y(point.score) - 10.0), "end", &format!("{:.3}", point.score));
        let sizes =
            [point.max_leaves.to_string(), rounded(point.leaves), format!("{:.0}", point.bytes)];
        sizes
            .iter()
            .enumerate()
            .for_each(|(line, size)| canvas.text((x(index), row(line)), "middle", size));
    }
    canvas.finish(right + 20.0, row(3))
}
