//! Where `usize` has 16 bits, a larger constant than 32 KiB crashes rustc, even if it is not used.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;

pub(super) const MOST_BYTES: usize = i16::MAX as usize;

/// The same items, but not on such a target.
pub(super) fn left_out(items: TokenStream) -> TokenStream {
    let (mut kept, mut follows_item) = (TokenStream::new(), true);
    for token in items {
        let is_end = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ';');
        if follows_item && !is_end {
            kept.extend(quote!(#[cfg(not(target_pointer_width = "16"))]));
        }
        follows_item = is_end
            || matches!(&token, TokenTree::Group(body) if body.delimiter() == Delimiter::Brace);
        kept.extend([token]);
    }
    kept
}

/// What stands before a module that is too large as a whole.
pub(super) fn refusal() -> TokenStream {
    quote! {
        #[cfg(target_pointer_width = "16")]
        ::core::compile_error!("the model needs an array over 32 KiB, too large for a 16-bit target; set `max_bytes`");
        #[cfg(not(target_pointer_width = "16"))]
    }
}
