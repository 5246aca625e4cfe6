//! The names and types of a table's columns, which a model keeps after the rows are gone.

pub mod names;
mod number;

use std::fmt;

pub(crate) use number::POWERS_OF_TEN;
pub use number::{Number, NumberType};

use crate::Task;

/// A value as an unsigned integer that sorts as the field's values do; for a category, its index.
/// Training and prediction compare only keys.
pub type Key = u64;

/// What a column holds.
#[derive(Clone, Debug, PartialEq)]
pub enum FieldType {
    /// Numbers of this Rust type.
    Number(NumberType),
    /// True or false, with the keys 1 and 0.
    Bool,
    /// One of these labels, which are sorted.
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

    pub(crate) fn from_name(name: &str) -> Option<Self> {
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
    /// Its name in the data file.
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

    /// Whether a header or an option with this text means this field.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.column == name || self.name == name
    }
}

/// The columns that a model takes and gives.
#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    /// The inputs, in the file's order.
    pub features: Vec<Field>,
    /// The output.
    pub target: Field,
    /// The keys of the target's values, ascending. Regression has none.
    pub classes: Vec<Key>,
}

impl Schema {
    /// Whether the target is classified or estimated.
    pub fn task(&self) -> Task {
        if self.classes.is_empty() { Task::Regression } else { Task::Classification }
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
            fn from($value: $type) -> Self {
                $datum
            }
        }
    )*};
}
conversions! {
    &'a str => |text| Self::Text(text);
    bool => |truth| Self::Bool(truth);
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
