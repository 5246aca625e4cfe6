//! From a sheet of cells to a [`Table`] of typed columns. Types are inferred over whole columns,
//! and what is ambiguous is an error, never a guess.

mod column;
mod convert;
mod exclude;
mod held_out;
mod load;
mod roles;
mod rows;
mod suspects;
mod target;
mod typing;
mod weights;
mod words;

pub(crate) use column::{Column, Keys};
pub(crate) use rows::read_rows;
pub use rows::{Oddities, Rows};

use crate::read::Source;
use crate::schema::{Key, Schema};
use crate::{Error, Options, Result};

/// Typed columns with a target: what a tree is trained or scored on.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) schema: Schema,
    pub(crate) rows: Rows,
    pub(crate) targets: Targets,
    /// Multiples of one power of two, so that any sum of them is exact in any order.
    pub(crate) weights: Option<Vec<f64>>,
    /// The weights before `class_weight`, which steers training but not scores.
    pub(crate) row_weights: Option<Vec<f64>>,
    pub(crate) unlabelled: usize,
    pub(crate) notes: Vec<String>,
    pub(crate) remarks: Vec<String>,
}

/// The target of each row.
#[derive(Clone, Debug)]
pub(crate) enum Targets {
    /// Indices into the schema's classes. In held-out rows, `labels` names classes beyond those.
    Classes {
        classes: Vec<u32>,
        labels: Vec<String>,
    },
    Values(Vec<f64>),
}

impl Table {
    /// Reads the `file` of the options.
    pub fn read(options: &Options) -> Result<Self> {
        let settings = options.check()?;
        let file = settings
            .file
            .as_ref()
            .ok_or_else(|| Error::new("no data file; add `file = \"data.csv\"`"))?;
        load::load(Source::File(file), &settings).map_err(|error| error.blame("file"))
    }

    /// Reads what would be a data file's contents.
    pub fn parse(contents: impl AsRef<[u8]>, options: &Options) -> Result<Self> {
        load::load(Source::Bytes(contents.as_ref()), &options.check()?)
    }

    /// The names and types of the columns.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The features of each row.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// How many rows of the file had no target, and were skipped.
    pub fn unlabelled(&self) -> usize {
        self.unlabelled
    }

    /// What was left out of the file, and why.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// What else the reader noticed: a title, or a feature that may only count the rows.
    pub fn remarks(&self) -> &[String] {
        &self.remarks
    }

    #[inline]
    pub(crate) fn weight(&self, row: u32) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row as usize])
    }

    #[inline]
    pub(crate) fn key(&self, row: u32, feature: usize) -> Option<Key> {
        self.rows.key(row as usize, feature)
    }

    pub(crate) fn all_rows(&self) -> Vec<u32> {
        (0..self.rows.len() as u32).collect()
    }
}
