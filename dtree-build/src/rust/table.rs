//! A function as a loop over a packed table.

use dtree_model::lower::Packed;
use dtree_model::schema::{Field, FieldType, NumberType};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::literals::{ident, number};
use super::names::Names;
use super::tree::Signature;

const MOST_COPIED_FIELDS: usize = 64;

/// The key of a number, as an expression of the unsigned type of its width.
pub(super) fn number_key(ty: NumberType, value: &TokenStream) -> TokenStream {
    let function = ident(ty.name());
    if ty.name().starts_with('u') { value.clone() } else { quote!(rt::key::#function(#value)) }
}

/// The key of a field's value, as an expression of type `Option<u64>`.
pub(super) fn key(field: &Field, subject: &TokenStream) -> TokenStream {
    let value = if field.optional { &quote!(x) } else { subject };
    let key = match field.ty {
        FieldType::Number(ty) if ty.is_float() => {
            let checked = format_ident!("checked_{}", ty.name());
            quote!(rt::key::#checked(#value))
        }
        FieldType::Number(ty) => match (number_key(ty, value), ty.bytes()) {
            (key, 8) => quote!(Some(#key)),
            (key, _) => quote!(Some(#key as u64)),
        },
        _ => quote!(Some(#value as u64)),
    };
    if field.optional { quote!(if let Some(x) = #subject { #key } else { None }) } else { key }
}

pub(super) fn function(names: &Names, signature: &Signature, packed: &Packed) -> TokenStream {
    let (name, output, public) =
        (ident(signature.name), signature.output, signature.answers.map(|_| quote!(pub)));
    let table = &packed.layout;
    let [node_bits, test_bits, link_bits, answer_bits] =
        [table.node_bits, table.test_bits, table.link_bits, table.answer_bits].map(number);
    let [tests_at, selector_bytes, operand_bytes] =
        [table.tests_at, table.selector_bytes, table.operand_bytes].map(number);
    let sets_at = super::literals::option(table.sets_at.map(number));
    let (base, bytes) = (number(table.base), names.bytes(&packed.bytes));
    let (before, key) = look_up(names, &packed.features);
    let answer = if signature.answers.is_some() {
        quote!(rt::table::element(ANSWERS, number))
    } else {
        quote!(number)
    };
    quote! {
        #public const fn #name(features: &Features) -> #output {
            const TABLE: rt::table::Table<'static> = rt::table::Table {
                node_bits: #node_bits,
                test_bits: #test_bits,
                link_bits: #link_bits,
                answer_bits: #answer_bits,
                tests_at: #tests_at,
                selector_bytes: #selector_bytes,
                operand_bytes: #operand_bytes,
                base: #base,
                sets_at: #sets_at,
                bytes: #bytes,
            };
            #before
            let mut node = 0;
            loop {
                let question = TABLE.question(node);
                #key
                match TABLE.follow(question, key) {
                    rt::table::Place::Node(next) => node = next,
                    rt::table::Place::Leaf(number) => return #answer,
                }
            }
        }
    }
}

/// The statements before the loop, and those within it that find the `key` for a `question`.
fn look_up(names: &Names, features: &[usize]) -> (TokenStream, TokenStream) {
    let fields = &names.schema.features;
    let places =
        features.iter().map(|&feature| names.field(feature)).map(|name| quote!(features.#name));
    let is_alike = |&feature: &usize| {
        names.inner_type(feature) == names.inner_type(features[0])
            && fields[feature].optional == fields[features[0]].optional
    };
    // An array takes less flash than an arm for each field, and no branch.
    if features.len() <= MOST_COPIED_FIELDS && features.iter().all(is_alike) {
        let key = key(&fields[features[0]], &quote!(value));
        let within = quote! {
            let value = rt::table::element(&values, question.feature());
            let key = #key;
        };
        return (quote!(let values = [#(#places),*];), within);
    }
    let patterns = (0..features.len() - 1).map(number).chain([quote!(_)]);
    let keys = features.iter().zip(places).map(|(&feature, place)| key(&fields[feature], &place));
    (quote!(), quote!(let key = match question.feature() { #(#patterns => #keys,)* };))
}
