//! Lays a module out as a file for people to read.

use dtree_model::text::quoted;
use dtree_model::{Error, ErrorKind, Result};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;

use super::literals::{ident, tokens};

/// Unoptimised, the parser and the printer need some 25 KB for each level of nesting.
const STACK_BYTES: usize = 32 << 20;

pub(super) fn check_path(path: &str) -> Result<()> {
    let wrong = |_| {
        Error::of_kind(
            ErrorKind::Option,
            format!("{} is not a crate's path, such as `::trees`", quoted(path)),
        )
    };
    syn::parse_str::<syn::Path>(path).map(drop).map_err(wrong)
}

/// `module` takes what must start the module's body, and the attributes that it needs in a file.
pub(super) fn file(
    runtime: &str,
    module: impl FnOnce(TokenStream, TokenStream) -> TokenStream + Send,
) -> String {
    let work = || {
        let runtime = tokens(runtime);
        // Data can set these off in a file, though not in a macro's output.
        let lints = quote! {
            #[allow(
                unreachable_pub, clippy::approx_constant, clippy::cast_lossless, clippy::enum_variant_names,
                clippy::excessive_precision, clippy::float_cmp, clippy::if_not_else,
                clippy::manual_map, clippy::match_like_matches_macro, clippy::match_same_arms,
                clippy::match_wildcard_for_single_variants, clippy::needless_bool,
                clippy::struct_excessive_bools, clippy::struct_field_names, clippy::too_many_lines,
                clippy::trivially_copy_pass_by_ref, clippy::unnested_or_patterns,
                clippy::unreadable_literal, clippy::upper_case_acronyms,
            )]
            #[rustfmt::skip]
        };
        pretty(module(quote!(use #runtime::runtime as rt;), lints))
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread
            .expect("the system can start a thread")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn pretty(module: TokenStream) -> String {
    // The printer lays out a call's arguments, but not an unknown macro's. So `select!` passes
    // through it as a function, under a name that nothing else in the module has.
    let (text, mut stand_in) = (module.to_string(), String::from("select_"));
    while text.contains(&stand_in) {
        stand_in.push('0');
    }
    let file = syn::parse2(as_calls(module, &stand_in)).expect("the generator writes valid Rust");
    spaced(&prettyplease::unparse(&file).replace(&stand_in, "select!"))
}

fn as_calls(tokens: TokenStream, stand_in: &str) -> TokenStream {
    let mut changed = Vec::new();
    for token in tokens {
        match (&token, changed.last_mut()) {
            (TokenTree::Group(group), _) => changed
                .push(Group::new(group.delimiter(), as_calls(group.stream(), stand_in)).into()),
            (TokenTree::Punct(mark), Some(TokenTree::Ident(name)))
                if mark.as_char() == '!' && name == "select" =>
            {
                *name = ident(stand_in)
            }
            _ => changed.push(token),
        }
    }
    changed.into_iter().collect()
}

/// With an empty line between items, which the printer leaves out.
fn spaced(source: &str) -> String {
    const STARTS: [&str; 7] = ["///", "#[", "pub const ", "pub fn ", "const ", "fn ", "impl "];
    let (mut text, mut previous) = (String::with_capacity(source.len()), "");
    for line in source.lines() {
        let code = line.trim_start();
        let ends_item = previous.ends_with(['}', ';']) && !previous.starts_with("///");
        if ends_item && STARTS.iter().any(|start| code.starts_with(start)) {
            text.push('\n');
        }
        text.extend([line, "\n"]);
        previous = code;
    }
    text
}
