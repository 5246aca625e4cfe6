//! A model together with the ways of bringing data to it.

use std::fmt;
use std::ops::Deref;
use std::path::Path;

use dtree_data::{Columns, Source, Table};
use dtree_model::schema::Datum;
use dtree_model::{Diagnostic, Result, Rows};
use dtree_options::Options;

use crate::evaluate::{self, Scores};

/// A trained model. It holds no training rows.
///
/// The methods that need no file or table, such as `predict`, come from the model that it wraps.
#[derive(Clone, Debug, PartialEq)]
pub struct Model(pub(crate) dtree_model::Model);

impl Deref for Model {
    type Target = dtree_model::Model;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// The whole tree as indented text.
impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A model from a file, and what the user should hear if another library trained it.
#[derive(Clone, Debug)]
pub struct Import {
    /// The model.
    pub model: Model,
    /// The notes and warnings, less those that `allow` accepts. Their causes are also in the
    /// `notes` of the model's facts.
    pub diagnostics: Vec<Diagnostic>,
}

impl Import {
    /// The same as [`Model::import`], with the diagnostics.
    pub fn from_file(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        dtree_import::load(path.as_ref(), for_import(options)?).map(Self::of)
    }

    /// The same for a file's content.
    pub fn from_bytes(bytes: &[u8], options: &Options) -> Result<Self> {
        dtree_import::from_bytes(bytes, "the model", for_import(options)?).map(Self::of)
    }

    fn of(loaded: dtree_import::Loaded) -> Self {
        Self { model: Model(loaded.model), diagnostics: loaded.diagnostics }
    }
}

fn for_import(options: &Options) -> Result<&Options> {
    options.permit(&[], &dtree_options::BESIDE_IMPORTS, "does not apply to an import")?;
    Ok(options)
}

impl Model {
    /// Reads a file that [`Self::save`] wrote, or imports a model of XGBoost, LightGBM, CatBoost or ONNX.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::import(path, &Options::new())
    }

    /// The same, with the `features`, `classes`, `types`, `target` and `missing` that another library's file lacks.
    pub fn import(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Ok(Import::from_file(path, options)?.model)
    }

    /// The same for a file's content.
    pub fn from_bytes(bytes: &[u8], options: &Options) -> Result<Self> {
        Ok(Import::from_bytes(bytes, options)?.model)
    }

    /// Reads the text of a saved model.
    pub fn from_json(text: &str) -> Result<Self> {
        dtree_model::Model::from_json(text).map(Self)
    }

    /// Writes the model as JSON. The file is never left half written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.0.save(path)
    }

    /// Reads a file's rows some thousands at a time, for `predict_batch` or `route`. Columns are
    /// matched by name. The `options` say how the file is written, where that is not plain to see.
    /// It returns what was skipped, or counted as missing.
    pub fn read_rows(
        &self,
        source: Source,
        options: &Options,
        mut each: impl FnMut(&Rows) -> Result<()>,
    ) -> Result<Vec<Diagnostic>> {
        dtree_data::read_rows(self, source, options, &[], &mut |(rows, _)| each(rows))
    }

    /// The same, and also hands over the text of some columns, each by row.
    pub fn read_rows_keeping(
        &self,
        source: Source,
        options: &Options,
        kept: &[String],
        mut each: impl FnMut(&Rows, &[Vec<String>]) -> Result<()>,
    ) -> Result<Vec<Diagnostic>> {
        dtree_data::read_rows(self, source, options, kept, &mut |(rows, texts)| each(rows, texts))
    }

    /// Matches columns in memory by name, for `predict_batch`. It also returns what counted as missing.
    pub fn rows(&self, columns: Columns) -> Result<(Rows, Vec<Diagnostic>)> {
        dtree_data::rows_of(self, columns)
    }

    /// The answer for each row of a file. [`Self::read_rows`] also says which lines were no rows.
    pub fn predict_file(&self, path: impl AsRef<Path>) -> Result<Vec<Datum<'_>>> {
        let mut answers = Vec::new();
        self.read_rows(Source::File(path.as_ref()), &Options::new(), |rows| {
            answers.extend(self.predict_batch(rows).iter());
            Ok(())
        })?;
        Ok(answers)
    }

    /// Reads labelled rows to [`score`](Self::score) the model on.
    pub fn read_labelled(&self, source: Source, options: &Options) -> Result<Table> {
        Table::for_model(self, &[source], options)
    }

    /// Takes labelled columns in memory to [`score`](Self::score) the model on.
    pub fn labelled(&self, columns: Columns, options: &Options) -> Result<Table> {
        Table::columns_for_model(self, columns, options)
    }

    /// The scores on a table that has this model's schema.
    pub fn score(&self, table: &Table) -> Result<Scores> {
        Ok(evaluate::on_table(self, table, &Options::new())?.scores)
    }
}
