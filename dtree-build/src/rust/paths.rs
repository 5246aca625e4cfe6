//! `predict_proba` and `explain`, which start from the branch at which a row ends.

use dtree_model::lower::{Paths, Program, Shares};
use proc_macro2::TokenStream;
use quote::quote;

use super::literals::{joined, number};
use super::names::Names;

pub(super) fn all(names: &Names, program: &Program) -> TokenStream {
    let (shares, explain) = (
        program.shares.as_ref().map(|shares| predict_proba(names, shares)),
        explain(names, &program.paths),
    );
    quote!(#shares #explain)
}

pub(super) fn classes(names: &Names) -> TokenStream {
    let (classes, output) = (&names.schema.classes, names.type_of(names.target()));
    let values = classes.iter().map(|&key| names.value(names.target(), key));
    let list = if names.enum_of(names.target()).is_some() {
        quote!(#output::ALL)
    } else {
        quote!([#(#values),*])
    };
    let count = number(classes.len());
    quote! {
        /// The answers that training saw, in the order of [`predict_proba`].
        pub const CLASSES: [#output; #count] = #list;
    }
}

fn predict_proba(names: &Names, shares: &Shares) -> TokenStream {
    let (classes, count) = (classes(names), number(names.schema.classes.len()));
    let (starts, entries) = (names.bytes(&shares.starts), names.bytes(&shares.entries));
    quote! {
        #classes

        /// The probability of each of the [`CLASSES`] in this row's leaf.
        #[must_use]
        #[inline]
        pub const fn predict_proba(features: &Features) -> [f32; #count] {
            static SHARES: rt::shares::Shares = rt::shares::Shares { starts: #starts, entries: #entries };
            SHARES.of(branch(features))
        }
    }
}

fn explain(names: &Names, paths: &Paths) -> TokenStream {
    let features = paths.features.iter().map(|&feature| &names.schema.features[feature].name);
    let (wording, branches) = (joined(&paths.wordings), names.bytes(&paths.branches));
    quote! {
        /// The tests on this row's path, from the root down.
        #[must_use]
        #[inline]
        pub const fn explain(features: &Features) -> rt::Explanation {
            static PATHS: rt::Paths = rt::Paths { features: &[#(#features),*], wording: #wording, branches: #branches };
            PATHS.to(branch(features))
        }
    }
}
