//! A function as nested `if` and `match`.

use dtree_model::lower::{Comparison, Expression, Set};
use dtree_model::schema::{FieldType, Key, NumberType};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::literals::{ident, number};
use super::names::Names;
use super::tree::Signature;

pub(super) fn functions(
    names: &Names,
    signature: &Signature,
    bodies: &[Expression],
) -> TokenStream {
    let (printer, output) = (Printer { names, signature }, signature.output);
    let (name, public) = (ident(signature.name), signature.answers.map(|_| quote!(pub)));
    let row =
        ident(if matches!(bodies[0], Expression::Answer(_)) { "_features" } else { "features" });
    let body = printer.expression(&bodies[0]);
    let helpers = bodies.iter().enumerate().skip(1).map(|(number, body)| {
        let (name, body) = (format_ident!("{name}_{number}"), printer.expression(body));
        quote! {
            #[inline(never)]
            const fn #name(features: &Features) -> #output { #body }
        }
    });
    quote! {
        #[inline]
        #public const fn #name(#row: &Features) -> #output { #body }
        #(#helpers)*
    }
}

struct Printer<'a> {
    names: &'a Names<'a>,
    signature: &'a Signature<'a>,
}

impl Printer<'_> {
    fn expression(&self, expression: &Expression) -> TokenStream {
        match expression {
            Expression::Answer(answer) => self
                .signature
                .answers
                .map_or_else(|| number(answer), |answers| answers[*answer].clone()),
            Expression::Call(helper) => {
                let name = format_ident!("{}_{helper}", self.signature.name);
                quote!(#name(features))
            }
            Expression::If(feature, comparison, sides) => {
                let (test, [yes, no]) = (
                    self.test(*feature, comparison),
                    sides.each_ref().map(|side| self.expression(side)),
                );
                match sides[1] {
                    Expression::If(..) => quote!(if #test { #yes } else #no),
                    _ => quote!(if #test { #yes } else { #no }),
                }
            }
            Expression::Select(feature, comparison, sides) => {
                let (test, [yes, no]) = (
                    self.test(*feature, comparison),
                    sides.each_ref().map(|side| self.expression(side)),
                );
                quote!(rt::select!(#test, #yes, #no))
            }
            Expression::Match(feature, arms, otherwise) => {
                let arms = arms
                    .iter()
                    .map(|(set, next)| (self.pattern(*feature, set), next))
                    .chain([(quote!(_), &**otherwise)]);
                let arms = arms.map(|(pattern, next)| match (next, self.expression(next)) {
                    (Expression::Answer(_) | Expression::Call(_), next) => {
                        quote!(#pattern => #next,)
                    }
                    (_, next) => quote!(#pattern => { #next }),
                });
                let field = self.names.field(*feature);
                quote!(match features.#field { #(#arms)* })
            }
        }
    }

    fn test(&self, feature: usize, comparison: &Comparison) -> TokenStream {
        match comparison {
            Comparison::AtMost(key) => self.threshold(feature, *key, false),
            Comparison::Above(key) => self.threshold(feature, *key, true),
            Comparison::In(set) => self.membership(feature, set),
        }
    }

    fn threshold(&self, feature: usize, key: Key, above: bool) -> TokenStream {
        let (field, name) = (&self.names.schema.features[feature], self.names.field(feature));
        let value = if field.optional { quote!(x) } else { quote!(features.#name) };
        let threshold = self.names.value(feature, key);
        let call = |helper| {
            let helper = self.names.helper(helper);
            quote!(#helper(#value, #threshold))
        };
        let test = match (&field.ty, above) {
            (FieldType::Number(NumberType::F32), _) => {
                call(if above { "above" } else { "at_most" })
            }
            (FieldType::Number(NumberType::F64), _) => {
                call(if above { "above64" } else { "at_most64" })
            }
            (_, true) => quote!(#value > #threshold),
            // Nothing is below a type's least value, and lints say so.
            _ if key == 0 => quote!(#value == #threshold),
            _ => quote!(#value <= #threshold),
        };
        if field.optional {
            quote!(::core::matches!(features.#name, Some(x) if #test))
        } else {
            test
        }
    }

    fn membership(&self, feature: usize, set: &Set) -> TokenStream {
        let (field, name) = (&self.names.schema.features[feature], self.names.field(feature));
        match (&field.ty, field.optional, &set.categories[..]) {
            (.., []) => is_missing(self.names, feature),
            (FieldType::Bool, false, [0]) => quote!(!features.#name),
            (FieldType::Bool, false, [1]) => quote!(features.#name),
            _ => {
                let pattern = self.pattern(feature, set);
                quote!(::core::matches!(features.#name, #pattern))
            }
        }
    }

    fn pattern(&self, feature: usize, set: &Set) -> TokenStream {
        let values = set.categories.iter().map(|&key| self.names.value(feature, key));
        match (self.names.schema.features[feature].optional, set.categories.is_empty(), set.missing)
        {
            (false, ..) => quote!(#(#values)|*),
            (true, true, _) => quote!(None),
            (true, false, true) => quote!(Some(#(#values)|*) | None),
            (true, false, false) => quote!(Some(#(#values)|*)),
        }
    }
}

/// Whether a float or an `Option` in `features` is missing.
pub(super) fn is_missing(names: &Names, feature: usize) -> TokenStream {
    let (field, name) = (&names.schema.features[feature], names.field(feature));
    if !field.is_float() {
        return quote!(features.#name.is_none());
    }
    let is_nan = names.helper(if field.ty == FieldType::Number(NumberType::F32) {
        "is_nan"
    } else {
        "is_nan64"
    });
    match field.optional {
        true => quote!(!::core::matches!(features.#name, Some(x) if !#is_nan(x))),
        false => quote!(#is_nan(features.#name)),
    }
}
