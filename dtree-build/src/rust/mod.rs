//! Prints a lowered program as a Rust module:
//!
//! ```text
//! /// the score, the fields and the tree          docs
//! pub mod iris {
//!     pub struct Features { .. }                  types
//!     pub enum Species { .. }
//!     pub const fn predict(..) { if .. }          branches, or table
//!     pub fn predict_batch(..)                    batch
//!     pub const fn predict_proba(..)              paths
//!     pub const fn explain(..)
//!     pub const INFO, pub struct Model            facts
//! }
//! ```
//!
//! Users' text enters it only as an identifier from `names`, a string literal, or a code span
//! from `docs`.

mod batch;
mod branches;
mod docs;
mod facts;
#[cfg(feature = "saved-models")]
mod format;
mod literals;
mod names;
mod paths;
mod table;
mod types;

use dtree_model::lower::{Function, Program};
use dtree_model::{Error, Model, Result};
use proc_macro2::TokenStream;
use quote::quote;

use literals::{ident, number};
use names::Names;

/// Where a module's source will stand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host<'a> {
    /// In a macro's output. The macro imports the runtime as `rt`, and most lints pass it by.
    Macro,
    /// In a file that people may read, which finds the runtime in the crate at this path.
    File(&'a str),
}

impl Host<'_> {
    /// The library of the `dtree-ml` package.
    pub const FACADE: &'static str = "::dtree";
}

/// How a module is declared.
pub(crate) struct Item<'a> {
    pub name: String,
    visibility: &'static str,
    host: Host<'a>,
}

impl<'a> Item<'a> {
    pub(crate) fn new(name: String, visibility: Option<&str>, host: Host<'a>) -> Result<Self> {
        let given = visibility.unwrap_or("pub").replace(' ', "").replace("pub(self)", "");
        let visibility =
            ["pub", "pub(crate)", "pub(super)", ""].into_iter().find(|known| *known == given);
        let wrong =
            || Error::of("vis", "`vis` must be `pub`, `pub(crate)`, `pub(super)` or `pub(self)`");
        #[cfg(feature = "saved-models")]
        if let Host::File(path) = host {
            format::check_path(path)?;
        }
        Ok(Self { name, visibility: visibility.ok_or_else(wrong)?, host })
    }

    fn head(&self) -> TokenStream {
        let (visibility, name) = (literals::tokens(self.visibility), ident(&self.name));
        quote!(#visibility mod #name)
    }
}

pub(crate) fn source(model: &Model, program: &Program, item: &Item) -> String {
    match item.host {
        #[cfg(feature = "saved-models")]
        Host::File(runtime) => {
            format::file(runtime, |preamble, lints| module(model, program, item, preamble, lints))
        }
        _ => module(model, program, item, quote!(), quote!(#[allow(clippy::approx_constant)]))
            .to_string(),
    }
}

fn module(
    model: &Model,
    program: &Program,
    item: &Item,
    preamble: TokenStream,
    lints: TokenStream,
) -> TokenStream {
    let names = Names::of(model.schema(), item.host != Host::Macro);
    let answers: Vec<_> =
        program.answers.iter().map(|&key| names.value(names.target(), key)).collect();
    let output = names.type_of(names.target());
    let predict = function(
        &names,
        &program.predict,
        &Signature { name: "predict", output: &output, answers: Some(&answers) },
    );
    let branch = function(
        &names,
        &program.branch,
        &Signature { name: "branch", output: &quote!(usize), answers: None },
    );
    let needs_answers = program.batch.is_some() || matches!(program.predict, Function::Table(_));
    let count = number(answers.len());
    let answers =
        needs_answers.then(|| quote!(const ANSWERS: &[#output; #count] = &[#(#answers),*];));
    let (docs, head) = (docs::of(&names, model, program), item.head());
    let (types, batch) = (types::all(&names), batch::predict_batch(&names, program.batch.as_ref()));
    let (paths, facts) = (paths::all(&names, program), facts::all(&names, model, program));
    let (imports, uses) = (names.imports(), names.is_file.then(|| facts::uses(&names)));
    quote! {
        #docs
        #lints
        #head {
            #preamble
            #imports
            #types
            /// The tree's answer for one row.
            #[must_use]
            #predict
            #answers
            #batch
            #paths
            /// The branch at which a row ends, counted in preorder.
            #branch
            #facts
            #uses
        }
    }
}

/// A function from a row to one of some numbered answers.
struct Signature<'a> {
    name: &'a str,
    output: &'a TokenStream,
    /// The expression for each answer. Without them it is private, and gives the number itself.
    answers: Option<&'a [TokenStream]>,
}

fn function(names: &Names, function: &Function, signature: &Signature) -> TokenStream {
    match function {
        Function::Branches(bodies) => branches::functions(names, signature, bodies),
        Function::Table(packed) => table::function(names, signature, packed),
    }
}
