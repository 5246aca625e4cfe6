//! `INFO`, and the `Model` that generic code takes.

use dtree_model::Model;
use dtree_model::lower::Lowered;
use proc_macro2::TokenStream;
use quote::quote;

use super::literals::{float, ident, number};
use super::names::Names;

pub(super) fn predictor(names: &Names, model: &Model) -> TokenStream {
    let output = names.type_of(names.target());
    let classes = number(model.schema().classes.len());
    let classifier = (!model.schema().classes.is_empty()).then(|| quote! {
        impl rt::Classifier for Model {
            type Shares = [f32; #classes];

            #[inline]
            fn classes(&self) -> &'static [#output] { &CLASSES }

            #[inline]
            fn predict_proba(&self, features: &Features) -> [f32; #classes] { predict_proba(features) }

            #[inline]
            fn predict_proba_batch(&self, rows: &[Features], answers: &mut [[f32; #classes]]) { predict_proba_batch(rows, answers); }
        }
    });
    let explain = match model.is_ensemble() {
        true => quote!(
            fn explain(&self, _: &Features) -> rt::Explanation {
                rt::Explanation::EMPTY
            }
        ),
        false => quote!(
            fn explain(&self, features: &Features) -> rt::Explanation {
                explain(features)
            }
        ),
    };
    quote! {
        /// This model as a value, for code that is generic over the runtime's traits.
        #[derive(Clone, Copy, Debug, Default)]
        pub struct Model;

        impl rt::Predictor for Model {
            type Features = Features;
            type Output = #output;

            #[inline]
            fn predict(&self, features: &Features) -> #output { predict(features) }

            #[inline]
            fn predict_batch(&self, rows: &[Features], answers: &mut [#output]) { predict_batch(rows, answers); }

            #[inline]
            #explain

            #[inline]
            fn info(&self) -> rt::Info { INFO }
        }

        #classifier
    }
}

pub(super) fn info(model: &Model, program: &Lowered) -> TokenStream {
    let (estimator, facts, fields) = (model.estimator(), model.facts(), &model.schema().features);
    // A `usize` may have 16 bits. The other counts then fit, or the model itself would not.
    let rows = match number(facts.rows) {
        rows if facts.rows > u16::MAX.into() => quote!(rt::bytes::saturated(#rows)),
        rows => rows,
    };
    let [trees, leaves, depth, table_bytes] =
        [estimator.trees.len(), estimator.leaves(), estimator.depth(), program.table_bytes()]
            .map(number);
    let [mean_tests, alpha, score] =
        [model.mean_tests(), facts.alpha, facts.score.value].map(float);
    let [metric, scored_on] =
        [format!("{:?}", facts.score.metric), format!("{:?}", facts.score.scored_on)]
            .map(|name| ident(&name));
    let used = (0..fields.len())
        .filter(|&feature| model.tests(feature))
        .map(|feature| &fields[feature].name);
    let (ranked, shares): (Vec<_>, Vec<_>) = model
        .importances()
        .into_iter()
        .map(|(feature, share)| (&fields[feature].name, float(share)))
        .unzip();
    quote! {
        /// Facts about the model and its training.
        pub const INFO: rt::Info = rt::Info {
            rows: #rows,
            trees: #trees,
            leaves: #leaves,
            depth: #depth,
            mean_tests: #mean_tests,
            table_bytes: #table_bytes,
            alpha: #alpha,
            score: #score,
            metric: rt::Metric::#metric,
            scored_on: rt::ScoredOn::#scored_on,
            features_used: &[#(#used),*],
            importances: &[#((#ranked, #shares)),*],
        };
    }
}

/// An `allow(dead_code)` would be an error in a crate that forbids it.
pub(super) fn uses(names: &Names, model: &Model) -> TokenStream {
    let enums = (0..=names.target()).filter_map(|column| Some(&names.enum_of(column)?.name));
    let probabilities = (!names.schema.classes.is_empty())
        .then(|| quote!(predict_proba, predict_proba_batch, CLASSES,));
    let own = ident(if model.is_ensemble() { "predict_raw" } else { "explain" });
    quote! {
        /// A program need not call everything.
        const _: () = {
            let _ = (Model, INFO, predict_batch, contributions, #own, #probabilities #(#enums::from_label),*);
        };
    }
}
