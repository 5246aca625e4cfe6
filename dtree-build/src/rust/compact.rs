//! An ensemble's table, for `layout = "table"`.

use dtree_model::lower::Compact;
use dtree_runtime::ensemble::{Tally, Worth};
use proc_macro2::TokenStream;
use quote::quote;

use super::literals::{float, number, option, tokens};
use super::names::Names;
use super::table;

/// Declares `COMPACT`, and `leaf`, which its methods need.
pub(super) fn items(names: &Names, compact: &Compact) -> TokenStream {
    let (table, walk) = (
        table::constant(names, &compact.packed),
        table::walk(names, &compact.packed.runs, &quote!(leaf)),
    );
    let worth = match compact.worth {
        Worth::Whole { least, unit } => {
            let (least, unit) = (number(least), float(unit));
            quote!(Whole { least: #least, unit: #unit })
        }
        other => tokens(&format!("{other:?}")),
    };
    let score_bits = number(compact.score_bits);
    quote! {
        #table
        const COMPACT: rt::ensemble::Compact<'static> =
            rt::ensemble::Compact { table: TABLE, score_bits: #score_bits, worth: rt::ensemble::Worth::#worth };

        /// The position of a row's leaf, in the tree that has this root.
        #[inline]
        const fn leaf(features: &Features, mut node: u32) -> u32 { #walk }
    }
}

/// The class of `features`, found without floats.
pub(super) fn class(tally: Tally, scores: &TokenStream) -> TokenStream {
    let [starts_at, start_bits] = [tally.starts_at, tally.start_bits].map(number);
    let cut = option(tally.cut.map(|cut| tokens(&format!("{cut:?}"))));
    quote! {
        const TALLY: rt::ensemble::Tally = rt::ensemble::Tally { starts_at: #starts_at, start_bits: #start_bits, cut: #cut };
        rt::table::element(&CLASSES, COMPACT.class::<#scores>(TALLY, |root| leaf(features, root)))
    }
}
