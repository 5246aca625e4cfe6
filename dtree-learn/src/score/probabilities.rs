//! The metrics of probabilities: how well they rank the rows, and how true they are.

use dtree_model::Metric;
use dtree_model::tree::Prediction;

use super::{Floor, sum};

const CALIBRATION_BINS: usize = 10;
/// A curve keeps a point where it has moved this far.
const CURVE_STEP: f64 = 0.001;

/// The rows of one class that got one prediction.
pub(super) struct Cell<'a> {
    pub prediction: &'a Prediction,
    /// The shares of the classes that it does not list, unless those are 0.
    pub floor: Option<&'a Floor>,
    pub answer: usize,
    pub actual: usize,
    pub weight: f64,
}

impl Cell<'_> {
    fn probability(&self, class: usize) -> f64 {
        match (self.prediction.score(class), self.floor) {
            (0.0, Some(floor)) => floor.share(class),
            (listed, _) => listed,
        }
    }

    fn squared_error(&self) -> f64 {
        let square = |share: f64| share * share;
        let others = self.prediction.shares().filter(|(class, _)| *class != self.actual);
        let mut error = square(1.0 - self.probability(self.actual));
        for (_, share) in others.clone() {
            error += square(share.into());
        }
        if let Some(floor) = self.floor {
            let listed = others.map(|(class, _)| class).chain([self.actual]);
            error += floor.squares - listed.map(|class| square(floor.share(class))).sum::<f64>();
        }
        error
    }
}

/// How good some probabilities were.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Probabilities {
    /// The mean of −ln of the right class's probability, which counts as at least 2⁻⁵².
    pub log_loss: f64,
    /// The mean squared error, summed over the classes, and halved if they are two.
    pub brier: f64,
    /// The ranking of the positive class, or else of each class against the rest. A class that
    /// has no rows, or all of them, has none.
    pub curves: Vec<Roc>,
    /// The rows by their probability for the positive class, or else for the likeliest.
    pub calibration: Vec<CalibrationBin>,
}

/// How well one class's probability ranks its rows above the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Roc {
    /// The class's index.
    pub class: usize,
    /// The area under the curve.
    pub auc: f64,
    /// The precision at each threshold, weighted by the recall that it adds.
    pub average_precision: f64,
    /// The shares of the other rows and of its own that pass each threshold, from the highest.
    pub points: Vec<[f64; 2]>,
}

/// The rows whose probability lies in one tenth of the range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CalibrationBin {
    /// The start and the end of that tenth. It includes its end.
    pub range: [f64; 2],
    /// Their weight.
    pub rows: f64,
    /// Their mean probability.
    pub predicted: f64,
    /// The share of them for which it came true.
    pub observed: f64,
}

pub(super) fn log_loss(cells: &[Cell]) -> f64 {
    let surprise = |cell: &Cell| {
        -libm::log(cell.probability(cell.actual).clamp(f64::EPSILON, 1.0 - f64::EPSILON))
    };
    mean(cells, surprise)
}

fn mean(cells: &[Cell], term: impl Fn(&Cell) -> f64) -> f64 {
    sum(cells.iter().map(|cell| cell.weight * term(cell)))
        / cells.iter().map(|cell| cell.weight).sum::<f64>()
}

impl Probabilities {
    pub(super) fn of(cells: &[Cell], classes: usize, positive: Option<usize>) -> Self {
        let curves = rankings(cells, classes, positive)
            .into_iter()
            .enumerate()
            .filter_map(|(class, steps)| Roc::of(class, &steps));
        Self {
            log_loss: log_loss(cells),
            brier: mean(cells, |cell| cell.squared_error()) / if classes == 2 { 2.0 } else { 1.0 },
            curves: curves.collect(),
            calibration: calibration(cells, positive),
        }
    }

    pub(super) fn get(&self, metric: Metric) -> Option<f64> {
        let mean = |score: fn(&Roc) -> f64| {
            (!self.curves.is_empty())
                .then(|| self.curves.iter().map(score).sum::<f64>() / self.curves.len() as f64)
        };
        match metric {
            Metric::LogLoss => Some(self.log_loss),
            Metric::Brier => Some(self.brier),
            Metric::Auc => mean(|curve| curve.auc),
            Metric::AveragePrecision => mean(|curve| curve.average_precision),
            _ => None,
        }
    }
}

/// The rows that have at least some probability for a class.
#[derive(Clone, Copy, Default)]
struct Step {
    probability: f32,
    own: f64,
    others: f64,
}

/// For each class, or `only` for one: a step for each different probability, from the highest.
fn rankings(cells: &[Cell], classes: usize, only: Option<usize>) -> Vec<Vec<Step>> {
    let (mut entries, mut supports) = (vec![Vec::new(); classes], vec![0.0; classes]);
    for cell in cells {
        supports[cell.actual] += cell.weight;
        for (class, share) in cell
            .prediction
            .shares()
            .filter(|share| share.1 > 0.0 && only.is_none_or(|only| only == share.0))
        {
            entries[class].push((share, cell.actual == class, cell.weight));
        }
    }
    for same in
        cells.chunk_by(|a, b| a.floor.map(std::ptr::from_ref) == b.floor.map(std::ptr::from_ref))
    {
        add_unlisted(same, only, &mut entries);
    }
    let total: f64 = supports.iter().sum();
    let steps = |(class, mut entries): (usize, Vec<(f32, bool, f64)>)| {
        entries.sort_unstable_by_key(|entry| std::cmp::Reverse(entry.0.to_bits()));
        let (mut steps, mut step) = (Vec::new(), Step::default());
        for tied in entries.chunk_by(|a, b| a.0 == b.0) {
            tied.iter().for_each(|entry| {
                *(if entry.1 { &mut step.own } else { &mut step.others }) += entry.2
            });
            steps.push(Step { probability: tied[0].0, ..step });
        }
        let all = Step { probability: 0.0, own: supports[class], others: total - supports[class] };
        steps.extend(
            (step.own + step.others < total && only.is_none_or(|only| only == class))
                .then_some(all),
        );
        steps
    };
    entries.into_iter().enumerate().map(steps).collect()
}

/// Adds to each class's entries the rows, of cells with one floor, that do not list it.
fn add_unlisted(cells: &[Cell], only: Option<usize>, entries: &mut [Vec<(f32, bool, f64)>]) {
    let Some(floor) = cells[0].floor else { return };
    let total: f64 = cells.iter().map(|cell| cell.weight).sum();
    // By class: the weight of the rows that do not list it, and of its own rows among those.
    let mut unlisted = vec![total; entries.len()];
    let mut own = vec![0.0; entries.len()];
    for cell in cells {
        own[cell.actual] += cell.weight;
        for (class, _) in cell.prediction.shares().filter(|(class, _)| *class < entries.len()) {
            unlisted[class] -= cell.weight;
            own[class] -= if class == cell.actual { cell.weight } else { 0.0 };
        }
    }
    for (class, entries) in entries.iter_mut().enumerate() {
        let share = floor.share(class) as f32;
        if share > 0.0 && unlisted[class] > 0.0 && only.is_none_or(|only| only == class) {
            entries
                .extend([(share, true, own[class]), (share, false, unlisted[class] - own[class])]);
        }
    }
}

impl Roc {
    fn of(class: usize, steps: &[Step]) -> Option<Self> {
        let all = steps.last().filter(|all| all.own > 0.0 && all.others > 0.0)?;
        let mut curve = Self { class, auc: 0.0, average_precision: 0.0, points: vec![[0.0; 2]] };
        for (before, step) in [Step::default()].iter().chain(steps).zip(steps) {
            curve.auc += (step.others - before.others) * step.own.midpoint(before.own);
            curve.average_precision +=
                (step.own - before.own) * step.own / (step.own + step.others);
            let (point, last) = (
                [step.others / all.others, step.own / all.own],
                curve.points[curve.points.len() - 1],
            );
            curve.points.extend(
                (point[0] + point[1] - last[0] - last[1] >= CURVE_STEP || point == [1.0; 2])
                    .then_some(point),
            );
        }
        Some(Self {
            auc: curve.auc / (all.own * all.others),
            average_precision: curve.average_precision / all.own,
            ..curve
        })
    }
}

fn calibration(cells: &[Cell], positive: Option<usize>) -> Vec<CalibrationBin> {
    let mut bins = vec![Vec::new(); CALIBRATION_BINS];
    for cell in cells {
        let class = positive.unwrap_or_else(|| cell.prediction.class(None));
        let probability = cell.probability(class);
        let bin = (1..CALIBRATION_BINS)
            .filter(|&edge| probability as f32 > edge as f32 / CALIBRATION_BINS as f32)
            .count();
        bins[bin].push([
            cell.weight,
            cell.weight * probability,
            if cell.actual == class { cell.weight } else { 0.0 },
        ]);
    }
    let summarize = |(bin, terms): (usize, &Vec<[f64; 3]>)| {
        let [rows, predicted, observed] =
            [0, 1, 2].map(|part| sum(terms.iter().map(|term| term[part])));
        let range = [bin, bin + 1].map(|edge| edge as f64 / CALIBRATION_BINS as f64);
        CalibrationBin { range, rows, predicted: predicted / rows, observed: observed / rows }
    };
    bins.iter().enumerate().filter(|(_, terms)| !terms.is_empty()).map(summarize).collect()
}

/// It lies halfway to the next lower probability, since a new model's will differ a little.
pub(super) fn threshold_reaching(
    cells: &[Cell],
    class: usize,
    metric: Metric,
    least: f64,
) -> Option<f32> {
    let classes = 1 + cells.iter().map(|cell| cell.actual).fold(class, usize::max);
    let steps = rankings(cells, classes, Some(class)).swap_remove(class);
    let support = steps.last()?.own;
    // No threshold takes in a probability of 0.
    let steps = &steps[..steps.partition_point(|step| step.probability >= f32::MIN_POSITIVE)];
    let at = match metric {
        Metric::Recall => steps.iter().position(|step| step.own >= least * support),
        _ => steps.iter().rposition(|step| step.own >= least * (step.own + step.others)),
    }?;
    let (own, next) =
        (steps[at].probability, steps.get(at + 1).map_or(0.0, |next| next.probability));
    (support > 0.0).then(|| own.midpoint(next).max(next.next_up()).max(f32::MIN_POSITIVE))
}
