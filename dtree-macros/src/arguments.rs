//! From the macro's tokens to options, remembering where each one stands.

use dtree_model::Error;
use dtree_options::{Options, SPECS, Value};
use proc_macro2::{Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, Lit, Token, token};

struct Argument {
    name: String,
    value: Value,
    name_span: Span,
    value_span: Span,
}

/// Why the arguments could not be read.
pub(crate) enum Mistake {
    Syntax(syn::Error),
    /// A literal that rustc has refused already.
    Reported,
}

pub(crate) struct Arguments(Vec<Argument>);

impl Arguments {
    /// The arguments that are well formed, and the first mistake among the others.
    pub(crate) fn parse(tokens: TokenStream) -> (Self, Option<Mistake>) {
        let (mut arguments, mut mistake) = (Vec::new(), None);
        let tokens = Vec::from_iter(tokens);
        // Each is parsed alone, so that a mistake in one still leaves the module its name.
        let is_comma =
            |token: &TokenTree| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ',');
        for item in tokens.split(is_comma).filter(|item| !item.is_empty()) {
            match argument.parse2(item.iter().cloned().collect()) {
                Ok(argument) => arguments.push(argument),
                Err(_) if item.iter().any(is_refused) => {
                    _ = mistake.get_or_insert(Mistake::Reported)
                }
                Err(error) => _ = mistake.get_or_insert(Mistake::Syntax(error)),
            }
        }
        (Self(arguments), mistake)
    }

    pub(crate) fn options(&self) -> Options {
        self.0.iter().fold(Options::new(), |options, argument| {
            options.with(&argument.name, argument.value.clone())
        })
    }

    /// The argument that names the data or the model.
    pub(crate) fn source_span(&self) -> Span {
        let source =
            self.0.iter().find(|argument| argument.name == "file" || argument.name == "model");
        source.map_or_else(Span::call_site, |argument| argument.value_span)
    }

    /// The part of the call that an error is about.
    pub(crate) fn blame(&self, error: &Error) -> Span {
        match self.0.iter().rfind(|argument| Some(argument.name.as_str()) == error.option()) {
            Some(argument) if SPECS.iter().any(|spec| spec.name == argument.name) => {
                argument.value_span
            }
            Some(unknown) => unknown.name_span,
            None => self.source_span(),
        }
    }
}

/// As `"data\iris.csv"` is, for its `\i`.
fn is_refused(token: &TokenTree) -> bool {
    match token {
        TokenTree::Literal(literal) => matches!(Lit::new(literal.clone()), Lit::Verbatim(_)),
        TokenTree::Group(group) => group.stream().into_iter().any(|token| is_refused(&token)),
        _ => false,
    }
}

fn argument(input: ParseStream) -> syn::Result<Argument> {
    let expected = input.error("expected `option = value`, as in `file = \"data.csv\"`");
    let name =
        input.call(Ident::parse_any).and_then(|name| input.parse::<Token![=]>().map(|_| name));
    let name = name.map_err(|_| expected.clone())?;
    let value_span = input.cursor().token_tree().map_or(name.span(), |(token, _)| token.span());
    let value = match input.fork().parse::<TokenStream>()?.to_string().trim() {
        // What a forwarded `$vis:vis` leaves of a private item's.
        "" if name == "vis" => input.parse::<TokenStream>().map(|_| "".into())?,
        "" => return Err(expected),
        _ => value(input)?,
    };
    if input.peek(Ident) && input.peek2(Token![=]) {
        return Err(input.error("expected a comma before this option"));
    }
    if !input.is_empty() {
        return Err(no_expressions(value_span));
    }
    Ok(Argument { name: name.to_string(), value, name_span: name.span(), value_span })
}

fn no_expressions(span: Span) -> syn::Error {
    syn::Error::new(
        span,
        "expected a literal, a `[list]` or a `{ name: value }` map; the macro cannot evaluate expressions",
    )
}

fn value(input: ParseStream) -> syn::Result<Value> {
    let (span, content);
    span = input.span();
    if input.peek(Lit) {
        return Ok(match input.parse()? {
            Lit::Str(text) => text.value().into(),
            Lit::Char(mark) => mark.value().into(),
            Lit::Int(number) => Value::Bare(number.base10_digits().into()),
            Lit::Float(number) => Value::Bare(number.base10_digits().into()),
            Lit::Bool(truth) => truth.value.into(),
            _ => return Err(no_expressions(span)),
        });
    }
    if input.peek(token::Bracket) {
        syn::bracketed!(content in input);
    } else if input.peek(token::Brace) {
        syn::braced!(content in input);
    } else if input.peek(token::Paren) {
        syn::parenthesized!(content in input);
    } else {
        return word(input).map(Value::Text).map_err(|_| no_expressions(span));
    }
    Ok(content.parse_terminated(entry, Token![,])?.into_iter().collect())
}

/// A name without quotes, `Option<name>` or `pub(name)`.
fn word(input: ParseStream) -> syn::Result<String> {
    let name = input.call(Ident::parse_any)?.unraw().to_string();
    if input.peek(Token![<]) {
        let (_, inner, _) =
            (input.parse::<Token![<]>()?, word(input)?, input.parse::<Token![>]>()?);
        return Ok(format!("{name}<{inner}>"));
    }
    if name == "pub" && input.peek(token::Paren) {
        let scope;
        syn::parenthesized!(scope in input);
        return Ok(format!("pub({})", word(&scope)?));
    }
    Ok(name)
}

/// An item of a list, or a `name: value` of a map.
fn entry(input: ParseStream) -> syn::Result<Value> {
    let (span, first) = (input.span(), value(input)?);
    if input.parse::<Option<Token![:]>>()?.is_none()
        && input.parse::<Option<Token![=]>>()?.is_none()
    {
        return Ok(first);
    }
    match first {
        Value::Bare(name) | Value::Text(name) => Ok((name, value(input)?).into()),
        _ => Err(syn::Error::new(span, "expected a name or a string")),
    }
}
