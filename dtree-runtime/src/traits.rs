use core::fmt;

use crate::{Explanation, Info};

/// A compiled tree or ensemble. Each generated module's `Model` implements it.
pub trait Predictor {
    /// The module's `Features`.
    type Features;
    /// The target's enum, or a `bool`, integer or float.
    type Output: Copy;

    /// The model's answer for one row.
    fn predict(&self, features: &Self::Features) -> Self::Output;

    /// The same answers for many rows.
    ///
    /// # Panics
    /// If the slices differ in length.
    fn predict_batch(&self, rows: &[Self::Features], answers: &mut [Self::Output]);

    /// The tests on this row's path, from the root down. An ensemble has no one path, and gives none.
    fn explain(&self, features: &Self::Features) -> Explanation;

    /// Facts about the model and its training.
    fn info(&self) -> Info;
}

/// A compiled model that chooses among classes.
pub trait Classifier: Predictor {
    /// `[f32; K]` for K classes.
    type Shares: AsRef<[f32]>;

    /// The classes, in the order of the shares.
    fn classes(&self) -> &'static [Self::Output];

    /// Each class's probability for one row.
    fn predict_proba(&self, features: &Self::Features) -> Self::Shares;

    /// The same probabilities for many rows.
    ///
    /// # Panics
    /// If the slices differ in length.
    fn predict_proba_batch(&self, rows: &[Self::Features], answers: &mut [Self::Shares]) {
        crate::batch::each(rows, answers, |row| self.predict_proba(row));
    }
}

/// The enum generated for a text column.
pub trait Category: Copy + 'static {
    /// Every variant, sorted by label; but any that were added to a `schema` come last.
    const ALL: &'static [Self];

    /// The text that stands for this variant in the data file.
    fn label(self) -> &'static str;

    /// The variant with exactly this label.
    fn from_label(label: &str) -> Option<Self>;
}

/// The error from parsing a label that the training data did not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownLabel {
    /// The column whose labels were searched.
    pub column: &'static str,
}

impl fmt::Display for UnknownLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "not a label of the column `{}`", self.column)
    }
}

impl core::error::Error for UnknownLabel {}
