//! Prints a lowered program as a Rust module:
//!
//! ```text
//! /// the score, the fields and the tree          docs
//! pub mod iris {
//!     pub struct Features { .. }                  types
//!     pub enum Species { .. }
//!     pub const fn predict(..) { if .. }          tree: branches, or table
//!     pub fn predict_batch(..)                    batch
//!     pub const fn predict_proba(..)              paths
//!     pub const fn explain(..)
//!     pub fn contributions(..)
//!     pub const INFO, pub struct Model            facts
//! }
//! ```
//!
//! An `ensemble` has functions of its own, with the same `signatures`, and may be `compact`.
//!
//! Users' text enters it only as an identifier from `names`, a string literal, or a code span
//! from `docs`.

mod batch;
mod branches;
mod compact;
mod docs;
mod ensemble;
mod facts;
#[cfg(feature = "saved-models")]
mod format;
mod literals;
mod names;
mod paths;
mod serde;
mod signatures;
mod small_targets;
mod table;
mod tree;
mod types;

use dtree_model::lower::Lowered;
use dtree_model::{Error, Model, Result};
use proc_macro2::TokenStream;
use quote::quote;

use literals::ident;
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
    has_serde: bool,
}

impl<'a> Item<'a> {
    pub(crate) fn new(
        name: String,
        output: &dtree_options::Output,
        host: Host<'a>,
    ) -> Result<Self> {
        let given =
            output.vis.as_deref().unwrap_or("pub").replace(' ', "").replace("pub(self)", "");
        let visibility =
            ["pub", "pub(crate)", "pub(super)", ""].into_iter().find(|known| *known == given);
        let wrong =
            || Error::of("vis", "`vis` must be `pub`, `pub(crate)`, `pub(super)` or `pub(self)`");
        #[cfg(feature = "saved-models")]
        if let Host::File(path) = host {
            format::check_path(path)?;
        }
        Ok(Self {
            name,
            visibility: visibility.ok_or_else(wrong)?,
            host,
            has_serde: output.serde == Some(true),
        })
    }

    fn head(&self) -> TokenStream {
        let (visibility, name) = (literals::tokens(self.visibility), ident(&self.name));
        quote!(#visibility mod #name)
    }
}

pub(crate) fn source(model: &Model, program: &Lowered, item: &Item) -> String {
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
    program: &Lowered,
    item: &Item,
    preamble: TokenStream,
    lints: TokenStream,
) -> TokenStream {
    let names = Names::of(model.schema(), item.host != Host::Macro);
    let is_long = || names.longest.take() > small_targets::MOST_BYTES;
    let (is_too_large, predict, others) = match (program, model.estimator().head()) {
        (Lowered::Ensemble(flat, compact), Some(head)) => {
            let predict = ensemble::predictions(&names, &head, compact.as_deref());
            let is_too_large = is_long();
            let others = ensemble::others(&names, model, &head, flat);
            (is_too_large || compact.is_none() && is_long(), predict, others)
        }
        (Lowered::Tree(program), _) => {
            let predict = tree::predict(&names, program);
            (is_long(), predict, tree::others(&names, model, program))
        }
        _ => unreachable!("only an ensemble is lowered as one"),
    };
    let (predictor, uses) =
        (facts::predictor(&names, model), names.is_file.then(|| facts::uses(&names, model)));
    let others = quote!(#others #predictor #uses);
    let others = if is_long() && !is_too_large { small_targets::left_out(others) } else { others };
    let (docs, head, refusal) =
        (docs::of(&names, model, program), item.head(), is_too_large.then(small_targets::refusal));
    let (types, classes, info) = (
        types::all(&names, item.has_serde),
        signatures::classes(&names),
        facts::info(model, program),
    );
    let imports = names.imports();
    quote! {
        #refusal
        #docs
        #lints
        #head {
            #preamble
            #imports
            #types
            #classes
            #predict
            #others
            #info
        }
    }
}
