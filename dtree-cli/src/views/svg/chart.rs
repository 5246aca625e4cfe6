//! Axes, lines and legends, which every plot shares.

use dtree_model::text::rounded;

use super::{Canvas, width, wrapped};
use crate::views::palette::Colour;

const GRID: &str = "#d8dee4";

/// A range, and the labels along it.
pub(super) struct Axis {
    pub range: [f64; 2],
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// Round steps that take in all the values.
    pub(super) fn around(values: impl Iterator<Item = f64> + Clone) -> Self {
        let (least, greatest) =
            (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
        let span = (greatest - least).max(greatest.abs() / 100.0).max(1e-12);
        let unit = 10f64.powi((span / 6.0).log10().floor() as i32);
        let step = unit
            * [1.0, 2.0, 5.0].into_iter().find(|times| span <= 6.0 * times * unit).unwrap_or(10.0);
        let low = (least / step).floor() as i64;
        let high = ((greatest / step).ceil() as i64).max(low + 1);
        let ticks = (low..=high)
            .map(|steps| steps as f64 * step)
            .map(|tick| (tick, rounded(tick)))
            .collect();
        Self { range: [low as f64 * step, high as f64 * step], ticks }
    }

    fn share(&self, value: f64) -> f64 {
        ((value - self.range[0]) / (self.range[1] - self.range[0])).clamp(0.0, 1.0)
    }
}

/// A rectangle of the canvas with two axes.
pub(super) struct Chart {
    pub corner: (f64, f64),
    pub size: (f64, f64),
    pub x: Axis,
    pub y: Axis,
}

impl Chart {
    pub(super) fn place(&self, [x, y]: [f64; 2]) -> (f64, f64) {
        (
            self.corner.0 + self.size.0 * self.x.share(x),
            self.corner.1 + self.size.1 * (1.0 - self.y.share(y)),
        )
    }

    pub(super) fn bottom(&self) -> f64 {
        self.corner.1 + self.size.1
    }

    /// The grid, with the name of each axis.
    pub(super) fn frame(&self, canvas: &mut Canvas, [x_name, y_name]: [&str; 2]) {
        let (left, top) = self.corner;
        for (tick, label) in &self.y.ticks {
            let y = self.place([0.0, *tick]).1;
            canvas.path(&format!("M{left} {y:.1}h{}", self.size.0), GRID, 1.0);
            canvas.text((left - 8.0, y + 4.0), "faint end", label);
        }
        for (tick, label) in &self.x.ticks {
            let x = self.place([*tick, 0.0]).0;
            canvas.path(&format!("M{x:.1} {top}v{}", self.size.1), GRID, 1.0);
            canvas.text((x, self.bottom() + 16.0), "faint middle", label);
        }
        canvas.text((left + self.size.0 / 2.0, self.bottom() + 36.0), "middle", x_name);
        canvas.text((left, top - 12.0), "", y_name);
    }

    /// Points that fall within a pixel of the last one drawn are passed over.
    pub(super) fn line(
        &self,
        canvas: &mut Canvas,
        points: impl Iterator<Item = [f64; 2]>,
        colour: impl std::fmt::Display,
        thickness: f64,
    ) {
        let mut places: Vec<_> = points.map(|point| self.place(point)).collect();
        places.dedup_by(|next, last| (next.0 - last.0).hypot(next.1 - last.1) < 1.0);
        let corners: Vec<_> = places.iter().map(|(x, y)| format!("{x:.1} {y:.1}")).collect();
        if !corners.is_empty() {
            canvas.path(&format!("M{}", corners.join("L")), colour, thickness);
        }
    }

    pub(super) fn dot(&self, canvas: &mut Canvas, point: [f64; 2], radius: f64, colour: Colour) {
        let (x, y) = self.place(point);
        canvas.rect(
            (x - radius, y - radius),
            (2.0 * radius, 2.0 * radius),
            colour,
            &format!(" rx=\"{radius:.1}\""),
        );
    }

    /// Names the colours below the chart, and returns where that ends.
    pub(super) fn legend(
        &self,
        canvas: &mut Canvas,
        entries: impl Iterator<Item = (Colour, String)>,
    ) -> f64 {
        let (mut x, mut y) = (0.0, self.bottom() + 62.0);
        for (colour, name) in entries {
            let name = wrapped(&name, self.size.0 - 20.0, 1).concat();
            if x > 0.0 && x + 16.0 + width(&name, 12.0) > self.size.0 {
                (x, y) = (0.0, y + 18.0);
            }
            canvas.rect((self.corner.0 + x, y - 6.0), (12.0, 4.0), colour, "");
            canvas.text((self.corner.0 + x + 16.0, y), "", &name);
            x += 30.0 + width(&name, 12.0);
        }
        y + 16.0
    }
}
