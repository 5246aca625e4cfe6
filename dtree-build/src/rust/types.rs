//! `Features`, and an enum for each text column.

use dtree_model::schema::FieldType;
use dtree_model::text::printable;
use proc_macro2::TokenStream;
use quote::quote;

use super::docs::{line, span};
use super::literals::number;
use super::names::{Enum, Names};
use super::serde;

/// A derived `PartialEq` is one expression, as deep as the fields are many. Thousands crash rustc.
const MOST_FIELDS_TO_DERIVE: usize = 200;

pub(super) fn all(names: &Names, with_serde: bool) -> TokenStream {
    let enums = (0..=names.target()).filter_map(|column| category(names, column, with_serde));
    let features = features(names, with_serde);
    quote!(#features #(#enums)*)
}

fn features(names: &Names, with_serde: bool) -> TokenStream {
    let (fields, columns) = (&names.schema.features, 0..names.target());
    let docs = fields.iter().map(|field| line(&format!("The column {}.", span(&field.column))));
    let serialised = with_serde.then(serde::derive);
    let attributes = columns.clone().map(|column| with_serde.then(|| serde::field(names, column)));
    let idents: Vec<_> = columns.clone().map(|column| names.field(column)).collect();
    let types = columns.clone().map(|column| names.type_of(column));
    let (derived, written) = match fields.len() <= MOST_FIELDS_TO_DERIVE {
        true => (quote!(, PartialEq), quote!()),
        false => (
            quote!(),
            quote! {
                impl ::core::cmp::PartialEq for Features {
                    #[inline]
                    fn eq(&self, other: &Self) -> bool {
                        let mut same = true;
                        #(same &= self.#idents == other.#idents;)*
                        same
                    }
                }
            },
        ),
    };
    let is_array = fields.iter().all(|field| {
        field.ty.categories().is_none() && field.ty == fields[0].ty && !field.optional
    });
    let from_array = is_array.then(|| {
        let (element, count, indices) =
            (names.type_of(0), number(fields.len()), columns.map(number));
        quote! {
            impl ::core::convert::From<[#element; #count]> for Features {
                #[inline]
                fn from(values: [#element; #count]) -> Self {
                    Self { #(#idents: values[#indices]),* }
                }
            }
        }
    });
    quote! {
        /// One row to predict.
        #[derive(Clone, Copy, Debug #derived)]
        #serialised
        pub struct Features { #(#docs #attributes pub #idents: #types,)* }
        #written
        #from_array
    }
}

fn category(names: &Names, column: usize, with_serde: bool) -> Option<TokenStream> {
    let (field, Enum { name, variants }, option) =
        (names.schema.field(column), names.enum_of(column)?, &names.option);
    let FieldType::Category(labels) = &field.ty else { return None };
    let about = line(&format!("The values of the column {}.", span(field.title())));
    let (docs, count) = (labels.iter().map(|label| line(&span(label))), number(variants.len()));
    let (column, serialised) =
        (printable(field.title()), with_serde.then(|| serde::category(name, labels)));
    let (order, search) = match labels.is_sorted() {
        true => (
            " Every variant, sorted by label.",
            quote!(binary_search_by_key(&label, |each| each.label()).ok()),
        ),
        false => (
            " Every variant, in the order of the `schema`.",
            quote!(iter().position(|each| each.label() == label)),
        ),
    };
    Some(quote! {
        #about
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum #name { #(#docs #variants,)* }

        impl #name {
            #[doc = #order]
            pub const ALL: [Self; #count] = [#(Self::#variants),*];

            /// The text that stands for this variant in the data file.
            #[must_use]
            #[inline]
            pub const fn label(self) -> &'static str {
                match self { #(Self::#variants => #labels,)* }
            }

            /// The variant with exactly this label.
            #[must_use]
            #[inline]
            pub fn from_label(label: &str) -> #option<Self> {
                let index = Self::ALL.#search;
                Self::ALL.get(index?).copied()
            }
        }

        impl ::core::fmt::Display for #name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(self.label())
            }
        }

        impl ::core::str::FromStr for #name {
            type Err = rt::UnknownLabel;

            fn from_str(label: &str) -> ::core::result::Result<Self, rt::UnknownLabel> {
                let column = #column;
                Self::from_label(label).ok_or(rt::UnknownLabel { column })
            }
        }

        impl rt::Category for #name {
            const ALL: &'static [Self] = &Self::ALL;

            fn label(self) -> &'static str { self.label() }

            fn from_label(label: &str) -> #option<Self> { Self::from_label(label) }
        }
        #serialised
    })
}
