//! Row weights: weight k counts as k copies of the row.

use super::words::Words;
use super::{Targets, suspects};
use crate::options::ClassWeight;
use crate::read::{Cells, Sheet};
use crate::text::{normalized, quoted, suggestion};
use crate::{Error, Result, limits};

/// Unmarks the rows of weight 0, and refuses a weight that is not a number from 0 up.
pub(super) fn drop_weightless(
    sheet: &Sheet,
    column: usize,
    words: &Words,
    keep: &mut [bool],
) -> Result<()> {
    let cells = &sheet.columns[column];
    for (row, keep) in keep.iter_mut().enumerate().filter(|(_, keep)| **keep) {
        let weight = match words.list.get(cells.code(row) as usize) {
            Some(word) if !word.missing_value => return Err(suspects::stray(sheet, column, word)),
            None if row < cells.numbers.len() => cells.number(row).to_f64(),
            _ => f64::NAN,
        };
        if !(0.0..=limits::MAGNITUDE).contains(&weight) {
            return Err(sheet.error(column, row, "a weight must be a number, 0 or more"));
        }
        *keep = weight > 0.0;
    }
    Ok(())
}

pub(super) fn of_rows(cells: &Cells) -> Vec<f64> {
    exactly_summable(cells.each_number().map(|(_, weight)| weight.to_f64()).collect())
}

/// The weights to train with, or `None` if all are 1.
pub(super) fn combine(
    mut weights: Option<Vec<f64>>,
    by_class: Option<&ClassWeight>,
    targets: &Targets,
) -> Result<Option<Vec<f64>>> {
    if let (Some(by_class), Targets::Classes { classes, labels }) = (by_class, targets) {
        let given = weights.unwrap_or_else(|| vec![1.0; classes.len()]);
        let mut totals = vec![0.0; labels.len()];
        classes.iter().zip(&given).for_each(|(&class, weight)| totals[class as usize] += weight);
        let factors = factors(by_class, labels, &totals)?;
        weights = Some(exactly_summable(
            classes
                .iter()
                .zip(given)
                .map(|(&class, weight)| weight * factors[class as usize])
                .collect(),
        ));
    }
    Ok(weights.filter(|weights| weights.iter().any(|&weight| weight != 1.0)))
}

fn factors(by_class: &ClassWeight, labels: &[String], totals: &[f64]) -> Result<Vec<f64>> {
    let ClassWeight::ByLabel(given) = by_class else {
        let share = totals.iter().sum::<f64>() / totals.len() as f64;
        return Ok(totals.iter().map(|total| share / total).collect());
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
fn exactly_summable(mut weights: Vec<f64>) -> Vec<f64> {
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
