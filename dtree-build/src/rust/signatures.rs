//! The items that a tree and an ensemble declare alike, so that one can stand for the other.

use dtree_model::Model;
use proc_macro2::TokenStream;
use quote::quote;

use super::docs::{line, span};
use super::literals::number;
use super::names::Names;

pub(super) fn classes(names: &Names) -> Option<TokenStream> {
    let (classes, output) = (&names.schema.classes, names.type_of(names.target()));
    let values = classes.iter().map(|&key| names.value(names.target(), key));
    let list = if names.enum_of(names.target()).is_some() {
        quote!(#output::ALL)
    } else {
        quote!([#(#values),*])
    };
    let count = number(classes.len());
    (!classes.is_empty()).then(|| {
        quote! {
            /// The answers that training saw, in the order of [`predict_proba`].
            pub const CLASSES: [#output; #count] = #list;
        }
    })
}

pub(super) fn predict_batch(names: &Names, body: TokenStream) -> TokenStream {
    let output = names.type_of(names.target());
    quote! {
        /// The answers of [`predict`] for many rows, faster.
        ///
        /// # Panics
        /// If the slices differ in length.
        #[inline]
        pub fn predict_batch(rows: &[Features], answers: &mut [#output]) { #body }
    }
}

pub(super) fn predict_proba_batch(names: &Names, body: TokenStream) -> TokenStream {
    let count = number(names.schema.classes.len());
    quote! {
        /// The answers of [`predict_proba`] for many rows.
        ///
        /// # Panics
        /// If the slices differ in length.
        #[inline]
        pub fn predict_proba_batch(rows: &[Features], answers: &mut [[f32; #count]]) { #body }
    }
}

/// Also declares `FIELDS`, the fields' names.
pub(super) fn contributions(names: &Names, model: &Model, body: TokenStream) -> TokenStream {
    let (schema, fields) = (names.schema, names.schema.features.iter().map(|field| &field.name));
    let class = match model.explained_class() {
        _ if schema.classes.is_empty() => String::new(),
        Some(class) => format!(" for {}", span(&schema.class(class).to_string())),
        None => " for the class that is answered".into(),
    };
    let score = match (model.is_ensemble(), schema.classes.is_empty()) {
        (true, _) => "raw score",
        (false, true) => "answer",
        (false, false) => "probability",
    };
    let (about, count) =
        (line(&format!("Each feature's part of this row's {score}{class}.")), number(fields.len()));
    quote! {
        #about
        #[must_use]
        #[inline]
        pub fn contributions(features: &Features) -> rt::Contributions<#count> { #body }

        const FIELDS: &[&str; #count] = &[#(#fields),*];
    }
}
