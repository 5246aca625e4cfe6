//! The functions of a single tree.

use dtree_model::Model;
use dtree_model::lower::{Function, Program};
use proc_macro2::TokenStream;
use quote::quote;

use super::literals::number;
use super::names::Names;
use super::{batch, branches, paths, table};

/// A function from a row to one of some numbered answers.
pub(super) struct Signature<'a> {
    pub name: &'a str,
    pub output: &'a TokenStream,
    /// The expression for each answer. Without them it is private, and gives the number itself.
    pub answers: Option<&'a [TokenStream]>,
}

impl Signature<'_> {
    /// Whether a table finds its answer by a `match`, and not in `ANSWERS`.
    pub(super) fn is_matched(&self) -> bool {
        self.answers.is_some_and(|answers| answers.len() <= 32)
    }
}

fn function(names: &Names, function: &Function, signature: &Signature) -> TokenStream {
    match function {
        Function::Branches(bodies) => branches::functions(names, signature, bodies),
        Function::Table(packed) => table::function(names, signature, packed),
    }
}

pub(super) fn predict(names: &Names, program: &Program) -> TokenStream {
    let answers: Vec<_> =
        program.answers.iter().map(|&key| names.value(names.target(), key)).collect();
    let output = names.type_of(names.target());
    let signature = Signature { name: "predict", output: &output, answers: Some(&answers) };
    let predict = function(names, &program.predict, &signature);
    let needs_answers = program.batch.is_some()
        || matches!(program.predict, Function::Table(_)) && !signature.is_matched();
    let count = number(answers.len());
    let answers =
        needs_answers.then(|| quote!(const ANSWERS: &[#output; #count] = &[#(#answers),*];));
    quote! {
        /// The tree's answer for one row.
        #[must_use]
        #predict
        #answers
    }
}

pub(super) fn others(names: &Names, model: &Model, program: &Program) -> TokenStream {
    let branch = function(
        names,
        &program.branch,
        &Signature { name: "branch", output: &quote!(usize), answers: None },
    );
    let (batch, paths) =
        (batch::predict_batch(names, program.batch.as_ref()), paths::all(names, model, program));
    quote! {
        #batch
        #paths
        /// The branch at which a row ends, counted in preorder.
        #branch
    }
}
