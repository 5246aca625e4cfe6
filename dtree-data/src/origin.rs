//! What a table is made from: a file's cells, or columns in memory.

use dtree_model::report::Message;
use dtree_model::schema::{Field, FieldType, Fractions, Key, Number, NumberType};
use dtree_model::text::quoted;
use dtree_model::{Column, Diagnostic, Error, Position, Result, message};
use dtree_options::{Reading, TypeChoice};

/// A tree can route an infinity, or a fraction in a whole column, but cannot be trained on either.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Training,
    Prediction(Fractions),
}

impl Purpose {
    #[inline]
    pub(crate) fn key(self, ty: NumberType, number: Number) -> Option<Key> {
        match self {
            Self::Training => ty.key(number),
            Self::Prediction(fractions) => ty.key_to_route(number, fractions),
        }
    }
}

/// The part that the options give each column.
pub(crate) struct Roles {
    pub target: usize,
    pub weight: Option<usize>,
    pub group: Option<usize>,
    pub order_by: Option<usize>,
    /// The columns that may be features, in order.
    pub features: Vec<usize>,
    /// By column: its field name.
    pub names: Vec<String>,
    /// By column: the type that `types` gives it by name, or the `schema` with its labels.
    pub types: Vec<Option<TypeChoice>>,
}

/// A column as keys of some type.
pub(crate) struct Converted {
    pub column: Column,
    /// Each label that the type lacks, with its rows. They count as missing.
    pub unseen: Vec<(String, usize)>,
}

pub(crate) trait Origin {
    /// What messages call it.
    fn name(&self) -> &str;
    fn headers(&self) -> Vec<&str>;
    fn rows(&self) -> usize;
    fn position(&self, column: usize, row: usize) -> Position;
    /// The column to predict if none is named, which is not one of the `taken` ones.
    fn default_target(&self, taken: &[usize]) -> Result<usize>;
    /// By row: whether the column has a value. The labels of a `known` field always are values.
    fn present(&self, column: usize, known: Option<&Field>) -> Vec<bool>;
    /// Deletes the rows that are not marked.
    fn retain(&mut self, keep: &[bool]);
    /// The column's numbers as they were given, with NaN for a missing one.
    fn amounts(&self, column: usize) -> Result<Vec<f64>>;
    /// Each of the column's values as text, which is empty for a missing one.
    fn texts(&self, column: usize) -> Vec<String>;
    /// The column's different labels, sorted, less those that stand for one of the `known` ones.
    fn labels(&self, column: usize, known: &[String]) -> Vec<String>;
    /// Each feature that can be learned from, and last the target, with its type.
    fn types(
        &mut self,
        roles: &Roles,
        reading: &Reading,
        report: &mut Vec<Diagnostic>,
    ) -> Result<Vec<(usize, TypeChoice)>>;
    /// Takes out a column.
    fn convert(&mut self, column: usize, ty: &FieldType, purpose: Purpose) -> Result<Converted>;

    /// Refuses a column whose values were not all read.
    fn check_usable(&self, _column: usize) -> Result<()> {
        Ok(())
    }

    /// Whether it declares a column to hold amounts, and not just numbers.
    fn declares_amounts(&self, _column: usize) -> bool {
        false
    }

    /// By row: the name of its file, if it has one.
    fn files(&self) -> Vec<&str> {
        vec![self.name(); self.rows()]
    }

    /// An error about one cell.
    fn error(&self, column: usize, row: usize, message: Message) -> Error {
        Error::new(message).at(self.position(column, row))
    }
}

/// The `types` setting that gives one column a type.
pub(crate) fn retyping(column: &str, ty: &str) -> Message {
    message!(types = (column, dtree_options::Value::Bare(ty.into())))
}

pub(crate) fn too_many_labels(name: &str) -> Error {
    let most = dtree_model::limits::LABELS;
    Error::limit(format!(
        "{name} has more than the limit of {most} classes or categories; leave it out, or choose another `target`"
    ))
}

/// For a value that a field cannot hold.
pub(crate) fn misfit(value: impl std::fmt::Display, column: &str, ty: &FieldType) -> Message {
    let is_short =
        matches!(ty, FieldType::Number(ty) if ty.bytes() <= 2) && value.to_string().len() <= 7;
    let (value, ty) = (quoted(&value.to_string()), ty.name());
    let fix = message!(
        "correct it, or train with ",
        retyping(column, if is_short { "f32" } else { "f64" }),
        " or another type that holds it"
    );
    message!("{value} does not fit the field's type, `{ty}`; ", fix, ", or without the column")
}
