//! A tree's `predict_proba`, `explain` and `contributions`, which start from the branch at which
//! a row ends.

use dtree_model::Model;
use dtree_model::lower::{Paths, Predictions, Program};
use proc_macro2::TokenStream;
use quote::quote;

use super::branches::is_missing;
use super::literals::{self, number};
use super::names::Names;
use super::signatures;

pub(super) fn all(names: &Names, model: &Model, program: &Program) -> TokenStream {
    let (explain, contributions) =
        (explain(names, model, &program.paths), contributions(names, model, &program.predictions));
    let branches = names.bytes(&program.paths.branches);
    let probabilities = match &program.predictions {
        Predictions::Shares { ends, .. } => {
            Some(predict_proba(names, &names.shares(&ends.table())))
        }
        Predictions::Amounts(_) => None,
    };
    quote! {
        #probabilities
        #explain
        #contributions
        const BRANCHES: &[u8] = #branches;
    }
}

fn predict_proba(names: &Names, shares: &TokenStream) -> TokenStream {
    let count = number(names.schema.classes.len());
    let batch = signatures::predict_proba_batch(
        names,
        quote!(rt::batch::each(rows, answers, predict_proba);),
    );
    quote! {
        /// The probability of each of the [`CLASSES`] in this row's leaf.
        #[must_use]
        #[inline]
        pub const fn predict_proba(features: &Features) -> [f32; #count] { SHARES.of(branch(features)) }
        #batch
        static SHARES: rt::shares::Shares<'static> = #shares;
    }
}

fn explain(names: &Names, model: &Model, paths: &Paths) -> TokenStream {
    let (fields, wording) = (&names.schema.features, names.joined(&paths.wordings));
    // An `Option`'s wording says where a missing value goes.
    let may_be_nan = |feature: usize| {
        model.tests(feature) && fields[feature].is_float() && !fields[feature].optional
    };
    let count = (0..fields.len()).rposition(may_be_nan).map_or(0, |last| last + 1);
    let is_nan = (0..count).map(|feature| {
        if may_be_nan(feature) { is_missing(names, feature) } else { quote!(false) }
    });
    quote! {
        /// The tests on this row's path, from the root down.
        #[must_use]
        #[inline]
        pub const fn explain(features: &Features) -> rt::Explanation {
            static PATHS: rt::Paths = rt::Paths { features: FIELDS, wording: #wording, branches: BRANCHES };
            PATHS.to(branch(features), &[#(#is_nan),*])
        }
    }
}

fn contributions(names: &Names, model: &Model, predictions: &Predictions) -> TokenStream {
    let (before, score) = match predictions {
        Predictions::Amounts(amounts) => {
            let amounts = names.bytes(amounts);
            (
                quote!(const AMOUNTS: &[u8] = #amounts; let leaf = branch(features);),
                quote!(rt::bytes::f64_at(AMOUNTS, at)),
            )
        }
        Predictions::Shares { inner, .. } => {
            let (inner, threshold) =
                (names.shares(&inner.table()), literals::threshold(model.estimator().threshold()));
            let class = match (model.positive(), names.schema.classes.len()) {
                (Some(class), 2) => number(class),
                _ => quote!(rt::shares::choose(SHARES.entries(leaf), #threshold)),
            };
            let before = quote! {
                static INNER: rt::shares::Shares<'static> = #inner;
                let leaf = branch(features);
                let class = #class;
            };
            (before, quote!(f64::from(SHARES.get(at, class).max(INNER.get(at, class)))))
        }
    };
    signatures::contributions(
        names,
        model,
        quote!(#before rt::Paths::contributions(BRANCHES, leaf, FIELDS, |at| #score)),
    )
}
