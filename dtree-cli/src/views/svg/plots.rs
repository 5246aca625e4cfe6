//! Scores as pictures: by size, by round, and by threshold.

use dtree_learn::evaluate::{Confusion, Size};
use dtree_learn::{LearningCurve, Metric};
use dtree_model::text::{printable, rounded};

use super::chart::{Axis, Chart};
use super::{Canvas, wrapped};
use crate::views::palette::Colour;
use crate::views::{reports, scores};

const DIAGONAL: &str = "#8c959f";
const MOST_CURVES: usize = 30;

/// Budgets double, so equal steps make a logarithmic axis.
pub(crate) fn sizes(sizes: &[Size], budget: &str) -> String {
    let (mut canvas, score, colour) =
        (Canvas::default(), sizes[0].evaluation.score, Colour::of_class(0));
    // An R² far below 0 would flatten the rest.
    let points = || {
        sizes
            .iter()
            .zip(0..)
            .map(|(size, index)| [f64::from(index), size.evaluation.score.value.max(-1.0)])
    };
    let (x, y) = (
        Axis { range: [-0.5, sizes.len() as f64 - 0.5], ticks: Vec::new() },
        Axis::around(points().map(|point| point[1])),
    );
    let chart = Chart {
        corner: (110.0, 76.0),
        size: ((68.0 * sizes.len() as f64).max(440.0), 260.0),
        x,
        y,
    };
    canvas.text((20.0, 30.0), "title", "Held-out score by size");
    chart.frame(&mut canvas, ["", &score.metric.to_string()]);
    chart.line(&mut canvas, points(), colour, 2.0);
    let row = |row: usize| chart.bottom() + 24.0 + 18.0 * row as f64;
    for (index, name) in [budget, "mean leaves", "table bytes"].into_iter().enumerate() {
        canvas.text((chart.corner.0 - 8.0, row(index)), "faint end", name);
    }
    for (Size { budget, evaluation }, point) in sizes.iter().zip(points()) {
        let (x, y) = chart.place(point);
        chart.dot(&mut canvas, point, 4.0, colour);
        // The label keeps to the side that the line leaves free.
        let (shift, class) =
            if score.metric.is_loss() { (4.0, "faint") } else { (-4.0, "faint end") };
        canvas.text((x + shift, y - 8.0), class, &rounded(evaluation.score.value));
        let figures = [
            budget.to_string(),
            rounded(evaluation.leaves),
            format!("{:.0}", evaluation.table_bytes),
        ];
        figures
            .iter()
            .enumerate()
            .for_each(|(line, figure)| canvas.text((x, row(line)), "middle", figure));
    }
    canvas.finish(chart.corner.0 + chart.size.0 + 24.0, row(3))
}

pub(crate) fn learning(curve: &LearningCurve) -> String {
    let (mut canvas, [unit, held_out]) = (Canvas::default(), reports::curve_words(curve));
    let floor = if curve.metric == Metric::RSquared { -1.0 } else { 0.0 };
    let point = |&(count, score): &(usize, f64)| [(count as f64).ln(), score.max(floor)];
    let all = || curve.training.iter().chain(&curve.held_out);
    let most = all().map(|point| point.0).max().unwrap_or(1).max(2);
    let counts = (0..=most.ilog10())
        .flat_map(|power| [1, 2, 5].map(|times| times * 10usize.pow(power)))
        .filter(|&count| count <= most);
    let x = Axis {
        range: [0.0, (most as f64).ln()],
        ticks: counts.map(|count| ((count as f64).ln(), count.to_string())).collect(),
    };
    let chart = Chart {
        corner: (76.0, 76.0),
        size: (480.0, 260.0),
        x,
        y: Axis::around(all().map(|each| point(each)[1])),
    };
    canvas.text((20.0, 30.0), "title", "Learning curve");
    chart.frame(&mut canvas, [unit, &curve.metric.to_string()]);
    let series = [
        (Colour::of_class(1), "training", &curve.training),
        (Colour::of_class(0), held_out, &curve.held_out),
    ];
    for (colour, _, points) in series {
        chart.line(&mut canvas, points.iter().map(point), colour, 2.0);
    }
    if let Some(chosen) = curve.held_out.iter().find(|point| point.0 == curve.chosen) {
        let (x, y) = chart.place(point(chosen));
        chart.dot(&mut canvas, point(chosen), 4.0, Colour::of_class(0));
        canvas.text((x + 16.0, y - 12.0), "end", &format!("{} at {}", rounded(chosen.1), chosen.0));
    }
    let height = chart.legend(
        &mut canvas,
        series
            .into_iter()
            .filter(|each| !each.2.is_empty())
            .map(|(colour, name, _)| (colour, name.into())),
    );
    canvas.finish(chart.corner.0 + chart.size.0 + 30.0, height)
}

/// The ROC curves beside the calibration curve.
pub(crate) fn probabilities(confusion: &Confusion) -> String {
    let (mut canvas, found) = (Canvas::default(), &confusion.probabilities);
    let mut square = |left: f64, title: &str, names: [&str; 2]| {
        let unit = || Axis::around([0.0, 1.0].into_iter());
        let chart = Chart { corner: (left, 76.0), size: (300.0, 300.0), x: unit(), y: unit() };
        canvas.text((left - 36.0, 30.0), "title", title);
        chart.frame(&mut canvas, names);
        chart.line(&mut canvas, [[0.0; 2], [1.0; 2]].into_iter(), DIAGONAL, 1.0);
        chart
    };
    let roc = square(56.0, "ROC", ["false positive rate", "true positive rate"]);
    let calibration = square(
        440.0,
        "Calibration",
        [&wrapped(&scores::calibrated(confusion), 290.0, 1).concat(), "observed share"],
    );
    let mut curves: Vec<_> = found.curves.iter().collect();
    curves.sort_by(|a, b| a.auc.total_cmp(&b.auc));
    curves.truncate(MOST_CURVES);
    curves.iter().for_each(|curve| {
        roc.line(&mut canvas, curve.points.iter().copied(), Colour::of_class(curve.class), 2.0)
    });
    let name = |class: usize| wrapped(&printable(&confusion.labels[class]), 180.0, 1).concat();
    let height = roc.legend(
        &mut canvas,
        curves.iter().map(|curve| {
            (Colour::of_class(curve.class), format!("{}: AUC {:.3}", name(curve.class), curve.auc))
        }),
    );
    if curves.len() < found.curves.len() {
        canvas.text(
            (roc.corner.0 + 300.0, 30.0),
            "faint end",
            &format!("the worst {MOST_CURVES} of {} classes", found.curves.len()),
        );
    }
    let (colour, most) = (
        Colour::of_class(confusion.positive.unwrap_or(0)),
        found.calibration.iter().map(|bin| bin.rows).fold(0.0, f64::max),
    );
    calibration.line(
        &mut canvas,
        found.calibration.iter().map(|bin| [bin.predicted, bin.observed]),
        colour,
        1.5,
    );
    for bin in &found.calibration {
        let radius = 2.0 + 6.0 * (bin.rows / most).sqrt();
        canvas.titled(&format!("{} rows", rounded(bin.rows)), |canvas| {
            calibration.dot(canvas, [bin.predicted, bin.observed], radius, colour)
        });
    }
    canvas.text(
        (calibration.corner.0, calibration.bottom() + 62.0),
        "faint",
        "A larger dot stands for more rows.",
    );
    canvas.finish(770.0, height)
}
