//! The names and types of a table's columns, which a model keeps after the rows are gone.

pub mod names;
mod number;

use std::collections::HashMap;
use std::fmt;

pub use number::POWERS_OF_TEN;
pub use number::{Fractions, Number, NumberType};

crate::words! {
    /// What kind of answer a model gives.
    Task {
        /// One of the target's values.
        Classification = "classification",
        /// A mean of the target's values.
        Regression = "regression",
    }
}

/// A value as an unsigned integer that sorts as the field's values do; for a category, its index.
/// Training and prediction compare only keys.
pub type Key = u64;

/// The different keys, ascending.
pub fn distinct_keys(keys: impl IntoIterator<Item = Key>) -> Vec<Key> {
    let mut keys = Vec::from_iter(keys);
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// A label's index. Labels are sorted, but for any that were added to a `schema`.
pub fn find_label(labels: &[String], text: &str) -> Option<usize> {
    let found = labels.binary_search_by(|label| label.as_str().cmp(text));
    found.ok().or_else(|| labels.iter().position(|label| label == text))
}

/// The index of the label that spells a truth value, in whichever case: pandas writes `True`.
pub fn find_truth(labels: &[String], truth: bool) -> Option<usize> {
    labels.iter().position(|label| label.eq_ignore_ascii_case(&truth.to_string()))
}

/// Finds a column by its header or, failing that, by its field name.
pub struct ColumnIndex<'a>(HashMap<&'a str, usize>);

impl<'a> ColumnIndex<'a> {
    /// Takes each column's header and field name.
    pub fn new(columns: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> Self {
        let by_field = columns.clone().map(|column| column.1).zip(0..);
        Self(by_field.chain(columns.map(|column| column.0).zip(0..)).collect())
    }

    /// The index of the column that is called so. LightGBM saves a space as an underscore.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.0.get(name).or_else(|| self.0.get(name.replace(' ', "_").as_str())).copied()
    }

    /// By field of the schema that this indexes, the target last: its place among some headers.
    pub fn places(&self, headers: &[&str], schema: &Schema) -> Vec<Option<usize>> {
        let mut places = vec![None; schema.features.len() + 1];
        for (place, header) in headers.iter().enumerate() {
            if let Some(field) = self.find(header)
                && (places[field].is_none() || schema.field(field).column == *header)
            {
                places[field] = Some(place);
            }
        }
        places
    }
}

/// What a column holds.
#[derive(Clone, Debug, PartialEq)]
pub enum FieldType {
    /// Numbers of this Rust type.
    Number(NumberType),
    /// True or false, with the keys 1 and 0.
    Bool,
    /// One of these labels, which are sorted unless some were added to a `schema`.
    Category(Vec<String>),
}

impl FieldType {
    /// `f32`, `bool`, `category` and so on.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Number(number) => number.name(),
            Self::Bool => "bool",
            Self::Category(_) => "category",
        }
    }

    /// The key of the value that [`Self::datum`] prints as this text.
    pub fn parse(&self, text: &str) -> Option<Key> {
        match self {
            Self::Number(ty) => ty.parse(text),
            Self::Bool => text.parse::<bool>().ok().map(Key::from),
            Self::Category(labels) => find_label(labels, text).map(|index| index as Key),
        }
    }

    /// The type that has this [`Self::name`]. A category has no labels yet.
    pub fn from_name(name: &str) -> Option<Self> {
        let numbers = NumberType::ALL.map(Self::Number);
        numbers
            .into_iter()
            .chain([Self::Bool, Self::Category(Vec::new())])
            .find(|ty| ty.name() == name)
    }

    /// How many values the type has, unless it is a number.
    pub fn categories(&self) -> Option<usize> {
        match self {
            Self::Number(_) => None,
            Self::Bool => Some(2),
            Self::Category(labels) => Some(labels.len()),
        }
    }

    /// The value that has this key.
    ///
    /// # Panics
    /// If a category has no such key.
    #[inline]
    pub fn datum(&self, key: Key) -> Datum<'_> {
        match self {
            Self::Number(number) => Datum::Number(number.number(key)),
            Self::Bool => Datum::Bool(key != 0),
            Self::Category(labels) => Datum::Text(&labels[key as usize]),
        }
    }
}

/// A feature or the target.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Its name in Rust.
    pub name: String,
    /// Its name in the data file. An imported model's target may have none, and is then the last column.
    pub column: String,
    /// What it holds.
    pub ty: FieldType,
    /// Whether generated code takes it as an `Option`.
    pub optional: bool,
}

impl Field {
    /// The type as the `types` option spells it, such as `Option<f32>`.
    pub fn type_name(&self) -> String {
        if self.optional { format!("Option<{}>", self.ty.name()) } else { self.ty.name().into() }
    }

    /// What people know it as.
    pub fn title(&self) -> &str {
        if self.column.is_empty() { &self.name } else { &self.column }
    }

    /// Whether it is `f32` or `f64`, and so can hold NaN.
    pub fn is_float(&self) -> bool {
        matches!(self.ty, FieldType::Number(ty) if ty.is_float())
    }
}

/// The columns that a model takes and gives.
#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    /// The inputs, in the file's order.
    pub features: Vec<Field>,
    /// The output.
    pub target: Field,
    /// The keys of the target's values, in the same way ascending. Regression has none.
    pub classes: Vec<Key>,
}

impl Schema {
    /// Whether the target is classified or estimated.
    pub fn task(&self) -> Task {
        if self.classes.is_empty() { Task::Regression } else { Task::Classification }
    }

    /// Finds the features, and after them the target.
    pub fn index(&self) -> ColumnIndex<'_> {
        let fields = self.features.iter().chain([&self.target]);
        ColumnIndex::new(fields.map(|field| (field.column.as_str(), field.name.as_str())))
    }

    /// The feature with this index, or after the last of them the target.
    pub fn field(&self, index: usize) -> &Field {
        self.features.get(index).unwrap_or(&self.target)
    }

    /// Of two classes with these weights: the one that is `true` or 1, or else the rarer.
    pub fn usual_positive(&self, weights: [f64; 2]) -> Option<usize> {
        let is_true = |&class: &usize| {
            ["true", "1", "1.0"].contains(&self.class(class).to_string().to_lowercase().as_str())
        };
        (self.classes.len() == 2)
            .then(|| (0..2).find(is_true).unwrap_or(usize::from(weights[1] <= weights[0])))
    }

    /// The target's value for the class with this index.
    pub fn class(&self, class: usize) -> Datum<'_> {
        self.target.ty.datum(self.classes[class])
    }
}

/// One value, going into a model or coming out of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Datum<'a> {
    /// No value.
    Missing,
    /// A number.
    Number(Number),
    /// True or false.
    Bool(bool),
    /// A label.
    Text(&'a str),
}

impl Datum<'_> {
    /// The value, if it is a number.
    pub fn as_f64(self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number.to_f64()),
            _ => None,
        }
    }
}

/// The value as a cell of a data file.
impl fmt::Display for Datum<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => Ok(()),
            Self::Number(number) => number.fmt(f),
            Self::Bool(truth) => truth.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

macro_rules! conversions {
    ($($type:ty => |$value:ident| $datum:expr;)*) => {$(
        impl<'a> From<$type> for Datum<'a> {
            #[inline]
            fn from($value: $type) -> Self {
                $datum
            }
        }
    )*};
}
conversions! {
    &'a str => |text| Self::Text(text);
    bool => |truth| Self::Bool(truth);
    &'a String => |text| Self::Text(text);
    i8 => |number| Self::Number(Number::Whole(number.into()));
    u8 => |number| Self::Number(Number::Whole(number.into()));
    i16 => |number| Self::Number(Number::Whole(number.into()));
    u16 => |number| Self::Number(Number::Whole(number.into()));
    u32 => |number| Self::Number(Number::Whole(number.into()));
    i32 => |number| Self::Number(Number::Whole(number.into()));
    i64 => |number| Self::Number(Number::Whole(number.into()));
    u64 => |number| Self::Number(Number::Whole(number.into()));
    f32 => |number| Self::Number(Number::F32(number));
    f64 => |number| Self::Number(Number::F64(number));
}

impl<'a, T: Into<Datum<'a>>> From<Option<T>> for Datum<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, T::into)
    }
}
