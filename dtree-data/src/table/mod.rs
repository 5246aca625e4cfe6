//! From an origin's typed columns to a table: which is the target, and what each row weighs.

mod by_schema;
mod kept;
mod nested;
mod outliers;
mod roles;
mod selection;
mod structure;
mod target;
mod training;
mod weights;

use dtree_model::schema::{Key, Schema};
use dtree_model::{Diagnostic, Error, Result, Rows};
use dtree_options::{Group, Header, Options, Reading, Settings};

pub use by_schema::{Batch, read_rows, rows_of};
pub use structure::Groups;

use crate::infer::File;
use crate::memory::{Columns, Memory};
use crate::origin::Origin;
use crate::read::{Mode, Request, Source, is_called, read_all};
use outliers::UsualTargets;

/// Typed columns with a target: what a model is trained or scored on.
#[derive(Clone, Debug)]
pub struct Table {
    #[doc(hidden)]
    pub schema: Schema,
    #[doc(hidden)]
    pub rows: Rows,
    #[doc(hidden)]
    pub targets: Targets,
    /// Multiples of one power of two, so that any sum of them is exact in any order.
    #[doc(hidden)]
    pub weights: Option<Vec<f64>>,
    /// The weights before `class_weight`, which steers training but not scores.
    #[doc(hidden)]
    pub row_weights: Option<Vec<f64>>,
    #[doc(hidden)]
    pub groups: Option<Groups>,
    /// By row: a number that rises with its `order_by` value.
    #[doc(hidden)]
    pub times: Option<Vec<f64>>,
    /// The positive class of the `schema`'s model.
    #[doc(hidden)]
    pub kept_positive: Option<usize>,
    /// By row: how many of the file's rows it stands for, once copies are merged.
    lines: Option<Vec<u32>>,
    /// Given only if some targets are outliers.
    usual_targets: Option<UsualTargets>,
    /// By class: what `class_weight` multiplies its rows by. Empty without that option.
    class_factors: Vec<f64>,
    diagnostics: Vec<Diagnostic>,
    /// The options that it was read with.
    reading: Reading,
    /// What a model should remember of the file's format.
    format: Reading,
}

/// The target of each row.
#[derive(Clone, Debug)]
pub enum Targets {
    /// For classification.
    Classes {
        /// By row: an index into `labels`.
        classes: Vec<u32>,
        /// The schema's classes, and then any that only held-out rows have.
        labels: Vec<String>,
    },
    /// For regression.
    Values(Vec<f64>),
}

/// What to keep of a column that no model has given a type.
fn mode(reading: &Reading, header: &str) -> Mode {
    let is_named =
        |name: &Option<String>| name.as_ref().is_some_and(|name| is_called(header, name));
    if is_named(&reading.order_by) {
        Mode::Times
    } else if is_named(&reading.group) {
        Mode::Identifiers
    } else {
        Mode::Mixed
    }
}

impl Table {
    /// Reads the `file` of the options.
    pub fn read(options: &Options) -> Result<Self> {
        let settings = options.check()?;
        let missing =
            || Error::of("file", dtree_model::message!("no data file; add ", file = "data.csv"));
        let files = settings.reading.file.as_ref().ok_or_else(missing)?;
        Self::load(&Vec::from_iter(files.iter().map(|path| Source::File(path))), &settings)
            .map_err(|error| error.blame("file"))
    }

    /// Reads what would be a data file's contents.
    pub fn parse(contents: impl AsRef<[u8]>, options: &Options) -> Result<Self> {
        Self::load(&[Source::Bytes(contents.as_ref())], &options.check()?)
    }

    /// Takes columns in memory. The options choose among them as they do for a file.
    pub fn from_columns(columns: Columns, options: &Options) -> Result<Self> {
        options.clone().only(&[Group::Format]).permit(
            &[],
            &[],
            "is for files, and these columns are in memory",
        )?;
        training::table(&mut Memory::new(columns)?, &options.check()?, Vec::new())
    }

    fn load(sources: &[Source], settings: &Settings) -> Result<Self> {
        let mut sheet = read_all(
            sources,
            Request::of(&settings.reading, &|header| mode(&settings.reading, header)),
        )?;
        let report = sheet.diagnostics();
        let mut file = File::new(sources, &mut sheet);
        let mut table = training::table(&mut file, settings, report)?;
        if !file.sheet.first_file().has_header {
            // Only these show where the columns of another such file are.
            table.format.header =
                Some(Header::Absent(file.headers().into_iter().map(String::from).collect()));
            table.format.delimiter = file.sheet.first_file().delimiter.map(char::from);
        }
        Ok(table)
    }

    /// The names and types of the columns.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The features of each row.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// The lines, rows and columns that were left out, and what else the reader noticed.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

#[doc(hidden)]
impl Table {
    /// Refuses options that are for the other task.
    pub fn check_task(&self, settings: &Settings) -> Result<()> {
        match settings.task()?.filter(|(task, _)| *task != self.schema.task()) {
            Some((task, option)) => Err(Error::of(
                option,
                format!(
                    "this `{option}` is for {}, and the model is for {}",
                    task.word(),
                    self.schema.task().word()
                ),
            )),
            None => Ok(()),
        }
    }

    /// Refuses options that would have given another table.
    pub fn check_read_with(&self, settings: &Settings) -> Result<()> {
        let task = settings.task()?.filter(|(task, _)| *task != self.schema.task());
        match task.map(|(_, option)| option).or(settings.reading.first_unlike(&self.reading)) {
            Some(option) => Err(Error::of(
                option,
                format!(
                    "the table was not read with this `{option}`; read it with the options that you train with"
                ),
            )),
            None => Ok(()),
        }
    }

    pub fn format(&self) -> &Reading {
        &self.format
    }

    #[inline(always)]
    pub fn weight(&self, row: u32) -> f64 {
        match &self.weights {
            Some(weights) => weights.as_slice()[row as usize],
            None => 1.0,
        }
    }

    #[inline(always)]
    pub fn key(&self, row: u32, feature: usize) -> Option<Key> {
        self.rows.key(row as usize, feature)
    }

    /// A row's weight in a score.
    #[inline(always)]
    pub fn row_weight(&self, row: u32) -> f64 {
        self.row_weights.as_ref().map_or(1.0, |weights| weights[row as usize])
    }

    /// Whether `group` or `order_by` keeps its rows from being shuffled.
    pub fn is_structured(&self) -> bool {
        self.groups.is_some() || self.times.is_some()
    }

    pub fn has_outliers(&self) -> bool {
        self.usual_targets.is_some()
    }

    /// Whether the row's target alone outweighs all the usual ones in a squared error.
    pub fn is_outlier(&self, row: u32) -> bool {
        match (&self.targets, self.usual_targets) {
            (Targets::Values(values), Some(usual)) => usual.excludes(values[row as usize]),
            _ => false,
        }
    }

    /// How many of the file's rows a row stands for.
    pub fn lines(&self, row: u32) -> usize {
        self.lines.as_ref().map_or(1, |lines| lines[row as usize] as usize)
    }

    pub fn all_rows(&self) -> Vec<u32> {
        (0..self.rows.len() as u32).collect()
    }
}
