//! Other tables from a table's rows, for holding some of them out.

use dtree_model::{Column, Diagnostic, Rows};

use super::structure::{EACH_ROW, group_column};
use super::{Groups, Table, Targets, weights};

fn pick<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| values[row as usize]).collect()
}

#[doc(hidden)]
impl Table {
    /// By row: its weight, if the weights could be counts of rows.
    pub fn counts(&self) -> Option<&[f64]> {
        if self.reading.group.as_deref() == Some(EACH_ROW) {
            return None;
        }
        let weights = self.row_weights.as_deref()?;
        weights.iter().all(|weight| weight.fract() == 0.0).then_some(weights)
    }

    /// Its groups, if a column names them.
    pub fn named_groups(&self) -> Option<&Groups> {
        group_column(&self.reading).and(self.groups.as_ref())
    }

    /// These rows, in this order.
    pub fn select(&self, rows: &[u32]) -> Self {
        let columns = self.rows.columns.iter().map(|column| column.select(rows)).collect();
        let targets = match &self.targets {
            Targets::Classes { classes, labels } => {
                Targets::Classes { classes: pick(classes, rows), labels: labels.clone() }
            }
            Targets::Values(values) => Targets::Values(pick(values, rows)),
        };
        let groups = self.groups.as_ref().map(|groups| Groups {
            names: groups.names.clone(),
            of_rows: pick(&groups.of_rows, rows),
        });
        Self {
            weights: self.weights.as_ref().map(|weights| pick(weights, rows)),
            row_weights: self.row_weights.as_ref().map(|weights| pick(weights, rows)),
            groups,
            times: self.times.as_ref().map(|times| pick(times, rows)),
            lines: self.lines.as_ref().map(|lines| pick(lines, rows)),
            ..self.with_only(columns, rows.len(), targets)
        }
    }

    /// The same rows with other weights, where each stands for so many `lines` of the file.
    pub fn reweighted(self, row_weights: Vec<f64>, lines: Vec<u32>) -> Self {
        let is_weighted = row_weights.iter().any(|&weight| weight != 1.0);
        let row_weights = is_weighted.then(|| weights::exactly_summable(row_weights));
        let factors = self.class_factors.clone();
        Self { row_weights, lines: Some(lines), ..self }.with_class_factors(factors)
    }

    /// By class: what `class_weight` multiplies its rows by. Empty without that option.
    pub fn class_factors(&self) -> &[f64] {
        &self.class_factors
    }

    /// The same rows under other such factors.
    pub fn with_class_factors(self, class_factors: Vec<f64>) -> Self {
        let weights = match &self.targets {
            Targets::Classes { classes, .. } if !class_factors.is_empty() => {
                let given = self.row_weights.clone().unwrap_or_else(|| vec![1.0; classes.len()]);
                Some(weights::scaled(given, classes, &class_factors))
            }
            _ => self.row_weights.clone(),
        };
        Self { weights, class_factors, ..self }
    }

    /// Its rows and then those of a file of held-out ones, only to compare them. A column that the
    /// file lacks is empty in both.
    pub fn followed_by(&self, held_out: &Self) -> Self {
        let count = self.rows.len() + held_out.rows.len();
        let pairs = self.rows.columns.iter().zip(&held_out.rows.columns);
        let columns = pairs.map(|(first, second)| first.followed_by(second)).collect();
        let mut targets = held_out.targets.clone();
        match (&self.targets, &mut targets) {
            (Targets::Classes { classes: first, .. }, Targets::Classes { classes, .. }) => {
                *classes = [first.as_slice(), classes].concat();
            }
            (Targets::Values(first), Targets::Values(values)) => {
                *values = [first.as_slice(), values].concat();
            }
            _ => unreachable!("held-out rows are read for the table's own task"),
        }
        let mut joined = self.with_only(columns, count, targets);
        if self.row_weights.is_some() || held_out.row_weights.is_some() {
            let weights = [self, held_out].map(|table| {
                table.row_weights.clone().unwrap_or_else(|| vec![1.0; table.rows.len()])
            });
            joined.row_weights = Some(weights.concat());
        }
        joined
    }

    /// Adds to what the reader noticed.
    pub fn noting(mut self, diagnostic: Diagnostic) -> Self {
        self.diagnostics.push(diagnostic);
        self
    }

    /// A table that is read as this one was, and has nothing by row but these.
    fn with_only(&self, columns: Vec<Column>, count: usize, targets: Targets) -> Self {
        Self {
            schema: self.schema.clone(),
            rows: Rows { columns, count, provenance: self.rows.provenance.clone() },
            targets,
            weights: None,
            row_weights: None,
            groups: None,
            times: None,
            kept_positive: self.kept_positive,
            lines: None,
            usual_targets: self.usual_targets,
            class_factors: self.class_factors.clone(),
            diagnostics: self.diagnostics.clone(),
            reading: self.reading.clone(),
            format: self.format.clone(),
        }
    }
}
