//! The tokens that the macro returns.

use std::io::Write;
use std::path::Path;

use dtree_model::{Error, ErrorKind, Result, files};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

use crate::cache::Entry;

/// rustc numbers the bytes of all a crate's files, watched ones included, with 32 bits.
const MOST_WATCHED_BYTES: u64 = (4 << 30) - (256 << 20);

/// An item that makes Cargo build again when the file changes.
pub(crate) fn watch(path: &Path) -> Result<TokenStream> {
    if path.is_dir() {
        let name = files::name(path);
        return Err(Error::new(format!(
            "{name} is a folder, and Cargo would not tell the macro of a new file there; list its files, or train on it in build.rs, with `dtree-build`"
        )));
    }
    let length = path.metadata().map_or(0, |metadata| metadata.len());
    if length > MOST_WATCHED_BYTES {
        let name = files::name(path);
        return Err(Error::limit(format!(
            "{name} is over the macro's limit of 3.75 GiB; train on it in build.rs, with `dtree-build`"
        )));
    }
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let path = path.to_str().ok_or_else(|| {
        Error::of_kind(ErrorKind::Io, "Cargo cannot watch a file whose path is not Unicode")
    })?;
    // Bytes are an array, and one that a target's `usize` cannot measure crashes rustc. Long text
    // does so only where rustc works out its value, which it does not in a branch that is never taken.
    let small =
        format_ident!("{}", if length > i16::MAX as u64 { "include_str" } else { "include_bytes" });
    // Within an unused function, the bytes are not kept.
    Ok(quote!(
        const _: () = {
            fn _watch() {
                #[cfg(not(target_pointer_width = "16"))]
                let _ = ::core::include_bytes!(#path);
                #[cfg(target_pointer_width = "16")]
                if false {
                    let _ = ::core::#small!(#path);
                }
            }
        };
    ))
}

/// Standard error reaches the user at once, and is no lint that `deny(warnings)` would stop at.
pub(crate) fn note(line: String) {
    let _ = writeln!(std::io::stderr(), "note: {line}");
}

pub(crate) fn success(
    entry: &Entry,
    facade: &TokenStream,
    watches: &TokenStream,
    source: Span,
) -> TokenStream {
    entry.notes.iter().for_each(|each| note(format!("dtree, mod {}: {each}", entry.name)));
    // A deprecated item is the only warning that a stable macro can give.
    let warnings = entry.warnings.iter().map(|warning| {
        quote_spanned!(source=> const _: () = { #[deprecated = #warning] const WARNING: () = (); WARNING };)
    });
    // The compiler's own lexer is the fast one.
    let item: proc_macro::TokenStream =
        entry.source.parse().expect("generated source is made of tokens");
    let mut head = Vec::from_iter(TokenStream::from(item));
    let Some(TokenTree::Group(body)) = head.pop() else {
        unreachable!("a module ends with its body")
    };
    let body = body.stream();
    quote! {
        #(#head)* {
            use #facade::runtime as rt;
            #body
            #watches
            #(#warnings)*
        }
    }
}

/// The error stands in the module. rustc then says nothing of the names that are missing from it.
pub(crate) fn failure(error: &syn::Error, module: Option<&str>) -> TokenStream {
    let message = error.to_string();
    within(module, quote_spanned!(error.span()=> compile_error! { #message }))
}

/// For a mistake that rustc has reported itself.
pub(crate) fn nothing(module: Option<&str>) -> TokenStream {
    within(module, quote!())
}

fn within(module: Option<&str>, body: TokenStream) -> TokenStream {
    match module.map(|name| format_ident!("{name}")) {
        Some(name) => quote!(pub mod #name { #body }),
        None => body,
    }
}
