//! The functions of a forest or a boosted model: calls of the runtime, and the arrays that it walks.

use dtree_model::Model;
use dtree_model::lower::{Compact, Flat, MOST_BLOCK_BYTES};
use dtree_model::schema::{FieldType, NumberType};
use dtree_runtime::ensemble::{Head, Sweep, Trees, Values};
use proc_macro2::TokenStream;
use quote::quote;

use super::literals::{self, float, ident, number};
use super::names::Names;
use super::{compact, signatures, table};

/// Every function that predicts.
pub(super) fn predictions(names: &Names, head: &Head, compact: Option<&Compact>) -> TokenStream {
    let (output, classes) = (names.type_of(names.target()), number(names.schema.classes.len()));
    let width = number(head.base.len());
    let answer = match &names.schema.target.ty {
        _ if !names.schema.classes.is_empty() => {
            quote!(rt::table::element(&CLASSES, HEAD.class(raw, &mut [0.0; #classes])))
        }
        FieldType::Number(NumberType::F32) => quote!(HEAD.narrow_amount(raw[0])),
        _ => quote!(HEAD.amount(raw[0])),
    };
    let (predict, answer) = match compact.and_then(|compact| compact.tally) {
        Some(tally) => (compact::class(tally, &width), quote!()),
        None => (
            quote!(answer(&raw(features))),
            quote!(#[inline] fn answer(raw: &[f64; #width]) -> #output { #answer }),
        ),
    };
    // A table gives up a batch's speed, so that the arrays which that takes are not linked.
    let each = |of_row, of_raw| match compact {
        Some(_) => quote!(rt::batch::each(rows, answers, #of_row);),
        None => quote!(Model::each(rows, answers, #of_raw);),
    };
    let batch = signatures::predict_batch(names, each(quote!(predict), quote!(answer)));
    let probabilities = (!names.schema.classes.is_empty())
        .then(|| predict_proba(names, &width, each(quote!(predict_proba), quote!(probabilities))));
    let (raw, table) = match compact {
        Some(compact) => (
            quote!(COMPACT.raw(&HEAD, |root| leaf(features, root))),
            compact::items(names, compact),
        ),
        None => (quote!(Model::raw(features)), quote!()),
    };
    let (scores, index) = if head.base.len() == 1 {
        (quote!(f64), quote!([0]))
    } else {
        (quote!([f64; #width]), quote!())
    };
    let head = head_literal(head);
    quote! {
        /// The model's answer for one row.
        #[must_use]
        #[inline]
        pub fn predict(features: &Features) -> #output { #predict }
        #batch
        #probabilities

        /// The sum of the trees, before the link makes it an answer.
        #[must_use]
        #[inline]
        pub fn predict_raw(features: &Features) -> #scores { raw(features) #index }

        #[inline]
        fn raw(features: &Features) -> [f64; #width] { #raw }
        #answer
        const HEAD: rt::ensemble::Head<'static> = #head;
        #table
    }
}

fn predict_proba(names: &Names, width: &TokenStream, each: TokenStream) -> TokenStream {
    let (count, batch) =
        (number(names.schema.classes.len()), signatures::predict_proba_batch(names, each));
    quote! {
        /// The probability of each of the [`CLASSES`] for one row.
        #[must_use]
        #[inline]
        pub fn predict_proba(features: &Features) -> [f32; #count] { probabilities(&raw(features)) }
        #batch

        #[inline]
        fn probabilities(raw: &[f64; #width]) -> [f32; #count] {
            let mut shares = [0.0; #count];
            HEAD.probabilities(raw, &mut shares);
            shares
        }
    }
}

/// `contributions`, and the arrays that hold every node.
pub(super) fn others(names: &Names, model: &Model, head: &Head, flat: &Flat) -> TokenStream {
    let [fields, classes] = [names.target(), names.schema.classes.len()].map(number);
    let used = flat.used.iter().map(number);
    let contributions = signatures::contributions(
        names,
        model,
        quote!(Model::contributions::<#fields, #classes>(features, &[#(#used),*], FIELDS)),
    );
    let ensemble = implementation(names, head, flat);
    quote! {
        #contributions
        use self::rt::ensemble::Ensemble as _;
        #ensemble
    }
}

fn implementation(names: &Names, head: &Head, flat: &Flat) -> TokenStream {
    let (used, width) = (number(flat.used.len()), number(head.base.len()));
    let take = |(index, &feature): (usize, &usize)| {
        let (index, name) = (number(index), names.field(feature));
        let key = table::key(&names.schema.features[feature], &quote!(row.#name));
        quote!(take(#index, #key);)
    };
    let takes = flat.used.iter().enumerate().map(take);
    let [row, take] =
        if flat.used.is_empty() { [quote!(_), quote!(_)] } else { [quote!(row), quote!(mut take)] };
    let [blocks, columns] =
        <[usize; 2]>::from(flat.room(head.base.len(), MOST_BLOCK_BYTES)).map(number);
    let trees = trees_literal(names, &flat.trees());
    let sweep = flat.sweep().map(|sweep| sweep_function(names, &sweep));
    quote! {
        impl rt::ensemble::Ensemble<#used, #width, #blocks, #columns> for Model {
            type Row = Features;

            const HEAD: rt::ensemble::Head<'static> = HEAD;

            #[inline]
            fn each_key(#row: &Features, #take: impl ::core::ops::FnMut(usize, ::core::option::Option<u64>)) { #(#takes)* }

            #[inline]
            fn trees() -> &'static rt::ensemble::Trees<'static> {
                static TREES: rt::ensemble::Trees<'static> = #trees;
                &TREES
            }
            #sweep
        }
    }
}

fn sweep_function(names: &Names, sweep: &Sweep) -> TokenStream {
    let [features, searches, windows, trees, steps, values] =
        [sweep.features, sweep.searches, sweep.windows, sweep.trees, sweep.steps, sweep.values]
            .map(|bytes| literals::bytes(bytes, names.is_file));
    let (Sweep { has_masks, serves_one_row, .. }, most_leaves) = (sweep, number(sweep.most_leaves));
    quote! {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        #[inline]
        fn sweep() -> ::core::option::Option<&'static rt::ensemble::Sweep<'static>> {
            static SWEEP: rt::ensemble::Sweep<'static> = rt::ensemble::Sweep {
                has_masks: #has_masks,
                serves_one_row: #serves_one_row,
                most_leaves: #most_leaves,
                features: #features,
                searches: &rt::ensemble::Aligned(*#searches).0,
                windows: #windows,
                trees: #trees,
                steps: &rt::ensemble::Aligned(*#steps).0,
                values: #values,
            };
            Some(&SWEEP)
        }
    }
}

fn head_literal(head: &Head) -> TokenStream {
    let (base, is_narrow, link_scale) =
        (head.base.iter().copied().map(float), head.is_narrow, float(head.link_scale));
    let divisor_and_factor = literals::option(
        head.divisor_and_factor
            .map(|pair| pair.map(float))
            .map(|[divisor, factor]| quote!([#divisor, #factor])),
    );
    let cut = literals::option(
        head.cut
            .map(|(class, cut)| [number(class), float(cut)])
            .map(|[class, cut]| quote!((#class, #cut))),
    );
    let precedence = head.precedence.iter().map(number);
    let (link, threshold) =
        (ident(&format!("{:?}", head.link)), literals::threshold(head.threshold));
    quote! {
        rt::ensemble::Head {
            base: &[#(#base),*],
            is_narrow: #is_narrow,
            divisor_and_factor: #divisor_and_factor,
            link: rt::ensemble::Link::#link,
            link_scale: #link_scale,
            cut: #cut,
            precedence: &[#(#precedence),*],
            threshold: #threshold,
        }
    }
}

fn trees_literal(names: &Names, trees: &Trees) -> TokenStream {
    let [features, thresholds, roots, nodes, sets] =
        [trees.thresholds.features, trees.thresholds.keys, trees.roots, trees.nodes, trees.sets]
            .map(|bytes| names.bytes(bytes));
    let (kind, values) = match &trees.values {
        Values::Narrow(bytes) => (quote!(Narrow), names.bytes(bytes)),
        Values::Wide(bytes) => (quote!(Wide), names.bytes(bytes)),
        Values::Shares(shares) => (quote!(Shares), names.shares(shares)),
    };
    quote! {
        rt::ensemble::Trees {
            thresholds: rt::ensemble::Thresholds { features: #features, keys: #thresholds },
            roots: #roots,
            nodes: #nodes,
            sets: #sets,
            values: rt::ensemble::Values::#kind(#values),
        }
    }
}
