//! A function as a loop over a packed table.

use dtree_model::lower::{Packed, Run};
use dtree_model::schema::{Field, FieldType, NumberType};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::literals::{ident, number, option, tokens};
use super::names::Names;
use super::tree::Signature;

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
    let answer = match signature.answers {
        // A compiler often makes arithmetic of this, and needs no array.
        Some([others @ .., last]) if signature.is_matched() => {
            let numbers = (0..others.len()).map(number);
            quote!(match TABLE.answer(leaf) { #(#numbers => #others,)* _ => #last, })
        }
        Some(_) => quote!(rt::table::element(ANSWERS, TABLE.answer(leaf))),
        None => quote!(TABLE.answer(leaf)),
    };
    let (table, walk) = (constant(names, packed), walk(names, &packed.runs, &answer));
    quote! {
        #public const fn #name(features: &Features) -> #output {
            #table
            let mut node = 0;
            #walk
        }
    }
}

/// Declares `TABLE`. Its bytes are a `static`, or each use of it could be a copy.
pub(super) fn constant(names: &Names, packed: &Packed) -> TokenStream {
    let table = &packed.layout;
    let [link_bits, slot_bits, kind_bits, missing_bits, operand_bits, shift, tests_at, sets_at] = [
        table.link_bits,
        table.slot_bits,
        table.kind_bits,
        table.missing_bits,
        table.operand_bits,
        table.shift,
        table.tests_at,
        table.sets_at,
    ]
    .map(number);
    let (index_bits, leaf) =
        (option(table.index_bits.map(number)), tokens(&format!("{:?}", table.leaf)));
    let (base, length, bytes) =
        (number(table.base), number(packed.bytes.len()), names.bytes(&packed.bytes));
    quote! {
        static STREAM: [u8; #length] = *#bytes;
        const TABLE: rt::table::Table<'static> = rt::table::Table {
            bytes: &STREAM,
            index_bits: #index_bits,
            link_bits: #link_bits,
            leaf: rt::table::Leaf::#leaf,
            slot_bits: #slot_bits,
            kind_bits: #kind_bits,
            missing_bits: #missing_bits,
            operand_bits: #operand_bits,
            base: #base,
            shift: #shift,
            tests_at: #tests_at,
            sets_at: #sets_at,
        };
    }
}

/// Takes `features` from `node` to its `leaf`, and returns the answer.
pub(super) fn walk(names: &Names, runs: &[Run], answer: &TokenStream) -> TokenStream {
    let key = match runs {
        [run] => key_in(names, run),
        _ => {
            let pattern =
                |run: &Run| match [run.slot, run.slot + run.features.len() - 1].map(number) {
                    [only, _] if run.features.len() == 1 => only,
                    [first, last] => quote!(#first..=#last),
                };
            let patterns = runs[..runs.len() - 1].iter().map(pattern).chain([quote!(_)]);
            let keys = runs.iter().map(|run| key_in(names, run));
            quote!(match question.slot { #(#patterns => #keys,)* })
        }
    };
    quote! {
        loop {
            let question = TABLE.question(node);
            let key = #key;
            match TABLE.follow(question, key) {
                rt::table::Place::Node(next) => node = next,
                rt::table::Place::Leaf(leaf) => return #answer,
            }
        }
    }
}

/// The key of the run's feature that `question` asks about.
fn key_in(names: &Names, run: &Run) -> TokenStream {
    let fields: Vec<&Ident> = run.features.clone().map(|feature| names.field(feature)).collect();
    let (first, ty) =
        (&names.schema.features[run.features.start], names.type_of(run.features.start));
    if let [only] = fields[..] {
        return key(first, &quote!(features.#only));
    }
    let before = (run.slot > 0).then(|| number(run.slot)).into_iter();
    let key = key(first, &quote!(value));
    quote!({
        let value = rt::field!(features, question.slot #(- #before)*, Features, #ty, [#(#fields),*]);
        #key
    })
}
