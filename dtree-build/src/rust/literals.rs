//! Single tokens.

use std::fmt::Display;

use dtree_runtime::shares::Threshold;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

pub(super) fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

/// Text that is known to be Rust.
pub(super) fn tokens(source: &str) -> TokenStream {
    source.parse().expect("the generator's own text is made of tokens")
}

/// A number as it displays, without a suffix.
pub(super) fn number(value: impl Display) -> TokenStream {
    let text = value.to_string();
    let literal: Literal =
        text.trim_start_matches('-').parse().expect("a finite number is a literal");
    if text.starts_with('-') { quote!(-#literal) } else { quote!(#literal) }
}

/// The shortest literal that has this value.
pub(super) fn float(value: f64) -> TokenStream {
    number(format_args!("{value:?}"))
}

pub(super) fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

pub(super) fn threshold(threshold: Option<Threshold>) -> TokenStream {
    option(threshold.map(|Threshold { class, from }| {
        let (class, from) = (number(class), number(format_args!("{from:?}")));
        quote!(rt::shares::Threshold { class: #class, from: #from })
    }))
}

/// Starts a line within a literal, indented as a field's value within a function is.
const BREAK: &str = "\\\n                ";

/// A byte string, which costs rustc far less than an array. In a file it is broken into lines.
pub(super) fn bytes(bytes: &[u8], is_file: bool) -> TokenStream {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    if !is_file {
        let literal = Literal::byte_string(bytes);
        return quote!(#literal);
    }
    let mut literal = Vec::from(*b"b\"");
    for row in bytes.chunks(20) {
        let (mut escapes, mut length, mut index) = ([b'\\'; 80], 0, 0);
        while index < row.len() {
            let byte = row[index] as usize;
            if byte == 0 {
                (escapes[length + 1], length) = (b'0', length + 2);
            } else {
                (escapes[length + 1], escapes[length + 2], escapes[length + 3]) =
                    (b'x', DIGITS[byte >> 4], DIGITS[byte & 15]);
                length += 4;
            }
            index += 1;
        }
        literal.extend_from_slice(BREAK.as_bytes());
        literal.extend_from_slice(&escapes[..length]);
    }
    literal.push(b'"');
    tokens(str::from_utf8(&literal).expect("escapes are ASCII"))
}

/// The pieces as one string, a piece a line. None may start with a space, which Rust would skip.
pub(super) fn joined(pieces: &[String]) -> TokenStream {
    let line = |piece: &String| {
        let literal = format!("{piece:?}");
        format!("{BREAK}{}", &literal[1..literal.len() - 1])
    };
    tokens(&format!("\"{}\"", pieces.iter().map(line).collect::<String>()))
}
