//! What a schema's types and values are called in Rust.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use dtree_model::schema::names::{Case, distinct};
use dtree_model::schema::{Datum, Field, FieldType, Key, Schema};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::literals::{self, ident, number};

pub(super) struct Names<'a> {
    pub schema: &'a Schema,
    /// Whether people may read the module.
    pub is_file: bool,
    /// By column, the target last.
    fields: Vec<Ident>,
    enums: Vec<Option<Enum>>,
    /// The path of `Option`, which a column may shadow.
    pub option: TokenStream,
    /// The functions of the runtime's `branch` module that have been called so far.
    called: RefCell<BTreeSet<&'static str>>,
    /// The length of the longest literal so far.
    pub longest: Cell<usize>,
}

pub(super) struct Enum {
    pub name: Ident,
    pub variants: Vec<Ident>,
}

impl<'a> Names<'a> {
    pub(super) fn of(schema: &'a Schema, is_file: bool) -> Self {
        let fields = || schema.features.iter().chain([&schema.target]);
        let texts = fields().filter(|field| matches!(field.ty, FieldType::Category(_)));
        let names = distinct(
            texts.map(|field| field.name.as_str()),
            Case::Camel,
            &["Features", "Model", "INFO"],
        );
        let option = if names.iter().any(|name| name == "Option") {
            quote!(::core::option::Option)
        } else {
            quote!(Option)
        };
        let mut names = names.iter();
        let enum_of = |field: &Field| {
            let FieldType::Category(labels) = &field.ty else { return None };
            let variants = distinct(labels.iter().map(String::as_str), Case::Camel, &["ALL"]);
            Some(Enum {
                name: ident(names.next()?),
                variants: variants.iter().map(|name| ident(name)).collect(),
            })
        };
        let (enums, fields) =
            (fields().map(enum_of).collect(), fields().map(|field| ident(&field.name)).collect());
        Self {
            schema,
            is_file,
            fields,
            enums,
            option,
            called: RefCell::default(),
            longest: Cell::new(0),
        }
    }

    /// The target's column, after the features'.
    pub(super) fn target(&self) -> usize {
        self.schema.features.len()
    }

    pub(super) fn field(&self, column: usize) -> &Ident {
        &self.fields[column]
    }

    pub(super) fn enum_of(&self, column: usize) -> Option<&Enum> {
        self.enums[column].as_ref()
    }

    /// The column's type without its `Option`.
    pub(super) fn inner_type(&self, column: usize) -> Ident {
        self.enum_of(column)
            .map_or_else(|| ident(self.schema.field(column).ty.name()), |named| named.name.clone())
    }

    pub(super) fn type_of(&self, column: usize) -> TokenStream {
        let (inner, option) = (self.inner_type(column), &self.option);
        if self.schema.field(column).optional && column != self.target() {
            quote!(#option<#inner>)
        } else {
            quote!(#inner)
        }
    }

    /// The value with this key, as an expression or a pattern.
    pub(super) fn value(&self, column: usize, key: Key) -> TokenStream {
        match (self.enum_of(column), self.schema.field(column).ty.datum(key)) {
            (Some(Enum { name, variants }), _) => {
                let variant = &variants[key as usize];
                quote!(#name::#variant)
            }
            (_, Datum::Bool(truth)) => quote!(#truth),
            (_, value) => number(value),
        }
    }

    pub(super) fn bytes(&self, bytes: &[u8]) -> TokenStream {
        self.longest.update(|longest| longest.max(bytes.len()));
        literals::bytes(bytes, self.is_file)
    }

    pub(super) fn joined(&self, pieces: &[String]) -> TokenStream {
        self.longest.update(|longest| longest.max(pieces.iter().map(String::len).sum()));
        literals::joined(pieces)
    }

    pub(super) fn shares(&self, shares: &dtree_runtime::shares::Shares) -> TokenStream {
        let (starts, entries, is_dense) =
            (self.bytes(shares.starts), self.bytes(shares.entries), shares.is_dense);
        quote!(rt::shares::Shares { starts: #starts, entries: #entries, is_dense: #is_dense })
    }

    /// A function of the runtime's `branch` module, which [`Self::imports`] then names.
    pub(super) fn helper(&self, name: &'static str) -> Ident {
        self.called.borrow_mut().insert(name);
        ident(name)
    }

    pub(super) fn imports(&self) -> Option<TokenStream> {
        let called: Vec<_> = self.called.borrow().iter().map(|name| ident(name)).collect();
        (!called.is_empty()).then(|| quote!(use self::rt::branch::{#(#called),*};))
    }
}
