//! From the macro's tokens to options, remembering where each one stands.

use dtree_learn::options::{SPECS, Value};
use dtree_learn::{Error, Options};
use litrs::Literal;
use proc_macro::{Delimiter, Span, TokenStream, TokenTree};

/// Where a mistake is, and what.
pub(crate) type Mistake = (Span, String);

struct Argument {
    name: String,
    value: Value,
    name_span: Span,
    value_span: Span,
}

pub(crate) struct Arguments(Vec<Argument>);

impl Arguments {
    /// The arguments that are well formed, and the first mistake among the others.
    pub(crate) fn parse(tokens: TokenStream) -> (Self, Option<Mistake>) {
        let (mut arguments, mut mistake) = (Vec::new(), None);
        for item in items(tokens) {
            match argument(&item) {
                Ok(argument) => arguments.push(argument),
                Err(found) => mistake = mistake.or(Some(found)),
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

/// The tokens between commas, without the invisible groups that `macro_rules!` passes on.
fn items(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    fn flatten(tokens: TokenStream) -> Vec<TokenTree> {
        let open = |token| match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                flatten(group.stream())
            }
            token => vec![token],
        };
        tokens.into_iter().flat_map(open).collect()
    }
    flatten(tokens)
        .split(|token| is(token, ','))
        .filter(|item| !item.is_empty())
        .map(<[_]>::to_vec)
        .collect()
}

fn is(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if *punct == mark)
}

fn argument(item: &[TokenTree]) -> Result<Argument, Mistake> {
    match item {
        [TokenTree::Ident(name), equals, tokens @ ..] if is(equals, '=') && !tokens.is_empty() => {
            Ok(Argument {
                name: name.to_string(),
                value: value(tokens)?,
                name_span: name.span(),
                value_span: tokens[0].span(),
            })
        }
        // What a forwarded `$vis:vis` leaves of a private item's.
        [TokenTree::Ident(name), equals] if is(equals, '=') && name.to_string() == "vis" => {
            Ok(Argument {
                name: name.to_string(),
                value: "".into(),
                name_span: name.span(),
                value_span: name.span(),
            })
        }
        _ => Err((item[0].span(), "expected `option = value`, as in `file = \"data.csv\"`".into())),
    }
}

fn value(tokens: &[TokenTree]) -> Result<Value, Mistake> {
    use TokenTree::{Group, Ident};
    match tokens {
        [TokenTree::Literal(literal)] => Ok(match Literal::from(literal) {
            Literal::String(text) => Value::Text(text.value().into()),
            Literal::Char(mark) => mark.value().into(),
            Literal::Integer(number) => Value::Bare(
                number
                    .value::<u128>()
                    .map_or_else(|| literal.to_string(), |number| number.to_string()),
            ),
            Literal::Float(number) => Value::Bare(number.number_part().replace('_', "")),
            _ => Value::Bare(literal.to_string()),
        }),
        [minus, number] if is(minus, '-') => Ok(Value::Bare(format!("-{number}"))),
        [Ident(word)] if *word.to_string() == *"true" || *word.to_string() == *"false" => {
            Ok(Value::Bare(word.to_string()))
        }
        [Ident(word)] => Ok(Value::Text(word.to_string().trim_start_matches("r#").into())),
        [Ident(outer), open, Ident(inner), close] if is(open, '<') && is(close, '>') => {
            Ok(Value::Text(format!("{outer}<{inner}>")))
        }
        [Ident(public), Group(scope)] if public.to_string() == "pub" => {
            Ok(Value::Text(format!("pub{scope}")))
        }
        [Group(group)] => items(group.stream()).iter().map(|item| entry(item)).collect(),
        _ => {
            let message = match tokens.iter().position(|token| is(token, '=')) {
                Some(equals @ 2..) => {
                    return Err((
                        tokens[equals - 1].span(),
                        "expected a comma before this option".into(),
                    ));
                }
                _ => {
                    "expected a literal, a `[list]` or a `{ name: value }` map; the macro cannot evaluate expressions"
                }
            };
            Err((tokens[0].span(), message.into()))
        }
    }
}

/// An item of a list, or a `name: value` of a map.
fn entry(tokens: &[TokenTree]) -> Result<Value, Mistake> {
    match tokens.iter().position(|token| is(token, ':') || is(token, '=')) {
        Some(mark) if mark > 0 && mark + 1 < tokens.len() => match value(&tokens[..mark])? {
            Value::Bare(name) | Value::Text(name) => Ok((name, value(&tokens[mark + 1..])?).into()),
            _ => Err((tokens[0].span(), "expected a name or a string".into())),
        },
        _ => value(tokens),
    }
}
