//! The attributes and items of `serde = true`.

use dtree_model::schema::FieldType;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::names::Names;

/// A format that guesses types would turn a label such as `007` or `true` into another value, so
/// it is asked for one only if every such label is a plain whole number.
fn takes_numbers(labels: &[String]) -> bool {
    let is_plain =
        |label: &String| label.parse::<i64>().is_ok_and(|number| number.to_string() == *label);
    let is_text = |label: &String| label.parse::<f64>().is_err() && label.parse::<bool>().is_err();
    labels.iter().any(is_plain) && labels.iter().all(|label| is_plain(label) || is_text(label))
}

/// What stands before `Features`.
pub(super) fn derive() -> TokenStream {
    quote! {
        #[derive(rt::serde::Serialize, rt::serde::Deserialize)]
        #[serde(crate = "rt::serde")]
    }
}

/// What stands before one of its fields. A plain float has NaN for a missing value.
pub(super) fn field(names: &Names, feature: usize) -> TokenStream {
    let field = &names.schema.features[feature];
    let column = &field.column;
    match &field.ty {
        FieldType::Category(labels) if field.optional => {
            let path = format!("rt::serde::optional_category::<{}, _, _>", takes_numbers(labels));
            quote!(#[serde(rename = #column, default, deserialize_with = #path)])
        }
        _ if field.is_float() && !field.optional => {
            quote!(#[serde(rename = #column, deserialize_with = "rt::serde::float")])
        }
        _ => quote!(#[serde(rename = #column)]),
    }
}

pub(super) fn category(name: &Ident, labels: &[String]) -> TokenStream {
    let takes_numbers = takes_numbers(labels);
    quote! {
        impl rt::serde::Serialize for #name {
            fn serialize<To: rt::serde::Serializer>(&self, to: To) -> ::core::result::Result<To::Ok, To::Error> {
                to.serialize_str(self.label())
            }
        }

        impl<'de> rt::serde::Deserialize<'de> for #name {
            fn deserialize<Source: rt::serde::Deserializer<'de>>(from: Source) -> ::core::result::Result<Self, Source::Error> {
                rt::serde::category(from, #takes_numbers)
            }
        }
    }
}
