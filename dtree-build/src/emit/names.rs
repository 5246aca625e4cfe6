//! What a schema's types and values are called in Rust.

use dtree_learn::schema::names::{Case, distinct};
use dtree_learn::schema::{Field, FieldType, Key, Schema};

pub(super) struct Names<'a> {
    pub schema: &'a Schema,
    /// By column, the target last.
    enums: Vec<Option<Enum>>,
    /// The path of `Option`, which a column may shadow.
    pub option: &'static str,
}

pub(super) struct Enum {
    pub name: String,
    pub variants: Vec<String>,
}

impl<'a> Names<'a> {
    pub(super) fn of(schema: &'a Schema) -> Self {
        let fields = || schema.features.iter().chain([&schema.target]);
        let texts = fields().filter(|field| matches!(field.ty, FieldType::Category(_)));
        let names = distinct(
            texts.map(|field| field.name.as_str()),
            Case::Camel,
            &["Features", "Model", "INFO"],
        );
        let option = if names.iter().any(|name| name == "Option") {
            "::core::option::Option"
        } else {
            "Option"
        };
        let mut names = names.into_iter();
        let enum_of = |field: &Field| match &field.ty {
            FieldType::Category(labels) => Some(Enum {
                name: names.next()?,
                variants: distinct(labels.iter().map(String::as_str), Case::Camel, &["ALL"]),
            }),
            _ => None,
        };
        Self { schema, enums: fields().map(enum_of).collect(), option }
    }

    /// The target's column, after the features'.
    pub(super) fn target(&self) -> usize {
        self.schema.features.len()
    }

    pub(super) fn field(&self, column: usize) -> &'a Field {
        self.schema.features.get(column).unwrap_or(&self.schema.target)
    }

    pub(super) fn enum_of(&self, column: usize) -> Option<&Enum> {
        self.enums[column].as_ref()
    }

    /// The column's type, with its `Option`.
    pub(super) fn type_of(&self, column: usize) -> String {
        let field = self.field(column);
        let inner = self.enum_of(column).map_or(field.ty.name(), |named| &named.name);
        if field.optional && column != self.target() {
            format!("{}<{inner}>", self.option)
        } else {
            inner.into()
        }
    }

    /// The value with this key, as an expression or a pattern.
    pub(super) fn value(&self, column: usize, key: Key) -> String {
        match self.enum_of(column) {
            Some(named) => format!("{}::{}", named.name, named.variants[key as usize]),
            None => self.field(column).ty.datum(key).to_string(),
        }
    }
}
