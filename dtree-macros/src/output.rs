//! The tokens that the macro returns.

use dtree_build::Module;
use dtree_learn::Error;
use dtree_learn::options::Settings;
use proc_macro::{Delimiter, Group, Span, TokenStream, TokenTree};

fn tokens(source: &str) -> TokenStream {
    source.parse().expect("generated source is made of Rust tokens")
}

fn at(span: Span, tokens: TokenStream) -> TokenStream {
    let respan = |mut token: TokenTree| {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), at(span, group.stream())).into();
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(respan).collect()
}

pub(crate) fn success(
    module: &Module,
    facade: TokenStream,
    settings: &Settings,
    source: Span,
) -> Result<TokenStream, Error> {
    let mut item: Vec<_> = tokens(&module.source).into_iter().collect();
    let mut body = TokenStream::from_iter([tokens("use"), facade, tokens("::runtime as rt;")]);
    if let Some(TokenTree::Group(generated)) = item.pop() {
        body.extend([generated.stream()]);
    }
    for input in settings.inputs() {
        let path = std::path::absolute(input).unwrap_or_else(|_| input.into());
        let path = path
            .to_str()
            .ok_or_else(|| Error::new("Cargo cannot watch a file whose path is not Unicode"))?;
        // Cargo watches what `include_bytes!` names. Within an unused function, the bytes are not kept.
        body.extend([tokens(&format!(
            "const _: () = {{ fn _watch() {{ let _ = ::core::include_bytes!({path:?}); }} }};"
        ))]);
    }
    for warning in &module.warnings {
        // A deprecated item is the only warning that a stable macro can give.
        let source_code = format!(
            "const _: () = {{ #[deprecated = {warning:?}] const WARNING: () = (); WARNING }};"
        );
        body.extend([at(source, tokens(&source_code))]);
    }
    item.push(Group::new(Delimiter::Brace, body).into());
    Ok(item.into_iter().collect())
}

/// The error stands in the module. rustc then says nothing of the names that are missing from it.
pub(crate) fn failure(span: Span, message: &str, module: Option<&str>) -> TokenStream {
    let error = at(span, tokens(&format!("compile_error! {{ {message:?} }}")));
    let Some(name) = module else { return error };
    TokenStream::from_iter([
        tokens(&format!("pub mod {name}")),
        TokenTree::from(Group::new(Delimiter::Brace, error)).into(),
    ])
}
