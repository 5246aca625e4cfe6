//! Row weights: weight k counts as k copies of the row.

use dtree_model::text::{normalized, quoted, suggestion};
use dtree_model::{Error, Result, limits};
use dtree_options::ClassWeight;

use super::Targets;
use crate::origin::Origin;

/// A column's weights, which must be numbers from 0 up.
pub(super) fn read(origin: &dyn Origin, column: usize) -> Result<Vec<f64>> {
    let weights = origin.amounts(column)?;
    match weights.iter().position(|weight| !(0.0..=limits::MAGNITUDE).contains(weight)) {
        Some(row) if weights[row] > 0.0 => {
            let why =
                format!("the weight is beyond the limit of {:e}; rescale it", limits::MAGNITUDE);
            Err(Error::limit(why).at(origin.position(column, row)))
        }
        Some(row) => Err(origin.error(column, row, "a weight must be a number, 0 or more".into())),
        None => Ok(weights),
    }
}

/// The weights to train with, or `None` if all are 1, and what each class's were multiplied by.
pub(super) fn combine(
    mut weights: Option<Vec<f64>>,
    by_class: Option<&ClassWeight>,
    targets: &Targets,
) -> Result<(Option<Vec<f64>>, Vec<f64>)> {
    let mut class_factors = Vec::new();
    if let (Some(by_class), Targets::Classes { classes, labels }) = (by_class, targets) {
        let given = weights.unwrap_or_else(|| vec![1.0; classes.len()]);
        let mut totals = vec![0.0; labels.len()];
        classes.iter().zip(&given).for_each(|(&class, weight)| totals[class as usize] += weight);
        class_factors = factors(by_class, labels, &totals)?;
        weights = Some(scaled(given, classes, &class_factors));
    }
    Ok((weights.filter(|weights| weights.iter().any(|&weight| weight != 1.0)), class_factors))
}

/// The weights times their classes' factors. A class beyond those has 1.
pub(super) fn scaled(weights: Vec<f64>, classes: &[u32], factors: &[f64]) -> Vec<f64> {
    let scale =
        |(&class, weight): (&u32, f64)| weight * factors.get(class as usize).unwrap_or(&1.0);
    exactly_summable(classes.iter().zip(weights).map(scale).collect())
}

fn factors(by_class: &ClassWeight, labels: &[String], totals: &[f64]) -> Result<Vec<f64>> {
    let ClassWeight::ByLabel(given) = by_class else {
        // A class of the `schema` may have no rows.
        let share =
            totals.iter().sum::<f64>() / totals.iter().filter(|&&total| total > 0.0).count() as f64;
        return Ok(totals
            .iter()
            .map(|&total| if total > 0.0 { share / total } else { 1.0 })
            .collect());
    };
    let mut factors = vec![1.0; labels.len()];
    for (label, factor) in given {
        let label = normalized(label);
        let wrong = |why| Error::of("class_weight", why);
        let class = labels.iter().position(|known| *known == label).ok_or_else(|| {
            wrong(format!(
                "the target has no class {}; {}",
                quoted(&label),
                suggestion(&label, labels.iter().map(String::as_str))
            ))
        })?;
        if !(1e-9..=1e9).contains(factor) {
            return Err(wrong(format!(
                "the weight of {} must be from 1e-9 to 1e9",
                quoted(&label)
            )));
        }
        factors[class] = *factor;
    }
    Ok(factors)
}

/// Rounds the weights to multiples of a power of two so fine that their sum just fits an `f64`.
/// Weights that average less than 1 are first scaled up to that, as limits such as `min_leaf`
/// count weight as rows.
pub(super) fn exactly_summable(mut weights: Vec<f64>) -> Vec<f64> {
    // Sorted, so that the sum does not depend on the order of the rows.
    let mut sorted: Vec<_> = weights.iter().map(|weight| weight.to_bits()).collect();
    sorted.sort_unstable();
    let (sum, rows) = (sorted.into_iter().map(f64::from_bits).sum::<f64>(), weights.len() as f64);
    let unit = unit(sum.max(rows));
    for weight in &mut weights {
        let scaled = if sum < rows * (1.0 - 1e-9) { *weight / sum * rows } else { *weight };
        *weight = (scaled / unit).round().max(1.0) * unit;
    }
    weights
}

fn unit(total: f64) -> f64 {
    libm::scalbn(1.0, libm::ilogb(total) - 50)
}
