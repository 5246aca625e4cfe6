//! Reads Weka's ARFF: a line that declares each column, and then a line for each row.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};

use dtree_model::schema::FieldType;
use dtree_model::text::{counted, normalized, quoted, suggestion};
use dtree_model::{Error, Position, Result, limits};

use super::cells::Declared;
use super::input::{Input, decoded, undecodable};
use super::request::Request;
use super::sheet::Sheet;
use super::source::unreadable;
use crate::dates::DeclaredFormat;

/// Whether the first lines are ARFF's. They may all be its comments.
pub(super) fn starts(head: &str) -> bool {
    let first = head.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('%'));
    match first.and_then(|line| line.split_whitespace().next()) {
        Some(word) => ["@relation", "@attribute"].contains(&word.to_lowercase().as_str()),
        None => head.lines().count() >= super::input::HEAD_LINES && head.contains('%'),
    }
}

#[derive(PartialEq)]
enum Token<'a> {
    Word(Cow<'a, str>),
    /// A `?` without quotes.
    Missing,
    Open,
    Close,
}

/// As for Weka, a comma is white space, and `%` starts a comment.
fn tokens(mut line: &str) -> Result<Vec<Token<'_>>, &'static str> {
    let (mut tokens, is_space) = (Vec::new(), |c: char| c <= ' ' || c == ',');
    loop {
        line = line.trim_start_matches(is_space);
        let (token, end) = match line.as_bytes().first() {
            None | Some(b'%') => return Ok(tokens),
            Some(b'{') => (Token::Open, 1),
            Some(b'}') => (Token::Close, 1),
            Some(&quote @ (b'\'' | b'"')) => {
                in_quotes(line, quote.into()).ok_or("a quote is not closed")?
            }
            _ => {
                let end = line.find(|c| is_space(c) || "{}%".contains(c)).unwrap_or(line.len());
                (
                    if &line[..end] == "?" {
                        Token::Missing
                    } else {
                        Token::Word(line[..end].into())
                    },
                    end,
                )
            }
        };
        tokens.push(token);
        line = &line[end..];
    }
}

fn in_quotes(line: &str, quote: char) -> Option<(Token<'_>, usize)> {
    let (mut word, mut chars) = (String::new(), line.char_indices().skip(1));
    loop {
        word.push(match chars.next()? {
            (at, c) if c == quote => return Some((Token::Word(word.into()), at + 1)),
            (_, '\\') => match chars.next()?.1 {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            },
            (_, c) => c,
        });
    }
}

struct Arff<'a> {
    sheet: Sheet,
    request: Request<'a>,
    /// By column: the values that a nominal one declares.
    values: Vec<Option<HashSet<String>>>,
    /// By column: the format that a date declares.
    date_formats: Vec<Option<DeclaredFormat>>,
    is_in_data: bool,
}

pub(super) fn read(Input { file, encoding, text, .. }: Input, request: Request) -> Result<Sheet> {
    let mut arff = Arff {
        sheet: request.sheet(&file, None, std::iter::empty()),
        request,
        values: Vec::new(),
        date_formats: Vec::new(),
        is_in_data: false,
    };
    let (mut text, mut bytes) = (BufReader::new(text), Vec::new());
    for line in 1.. {
        bytes.clear();
        let read = text.by_ref().take(limits::RECORD_BYTES as u64).read_until(b'\n', &mut bytes);
        if read.map_err(|error| unreadable(&file, error))? == 0 {
            break;
        }
        let at = |error: Error| {
            if error.position().is_some() { error } else { error.at(Position::line(&file, line)) }
        };
        if !bytes.ends_with(b"\n") {
            return Err(at(Error::limit(format!(
                "the line is longer than the limit of {} MiB",
                limits::RECORD_BYTES >> 20
            ))));
        }
        if !bytes.trim_ascii_start().starts_with(b"%") {
            let tokens =
                tokens(decoded(&bytes, encoding).map_err(|_| undecodable(&file, line, encoding))?);
            arff.take(line, &tokens.map_err(|why| at(Error::new(why)))?).map_err(at)?;
        }
    }
    match arff.is_in_data && !arff.values.is_empty() {
        true => Ok(arff.sheet),
        false => Err(Error::new(format!(
            "{file} is not whole ARFF: it needs `@attribute` lines, and then `@data`"
        ))),
    }
}

impl Arff<'_> {
    fn take(&mut self, line: usize, tokens: &[Token]) -> Result<()> {
        let keyword = match tokens {
            [] => return Ok(()),
            _ if self.is_in_data => return self.row(line, tokens),
            [Token::Word(keyword), ..] => keyword.to_lowercase(),
            _ => String::new(),
        };
        match (keyword.as_str(), tokens) {
            ("@relation", _) => {}
            ("@data", [_]) => self.is_in_data = true,
            ("@attribute", [_, Token::Word(name), ty @ ..]) => self.attribute(line, name, ty)?,
            _ => {
                return Err(Error::new(
                    "expected `@relation`, `@attribute NAME TYPE`, a `%` comment, or `@data` before the rows",
                ));
            }
        }
        Ok(())
    }

    fn attribute(&mut self, line: usize, name: &str, ty: &[Token]) -> Result<()> {
        let text = Declared::Exactly(FieldType::Category(Vec::new()));
        let word = |token: &Token| {
            if let Token::Word(word) = token { Some(word.trim().to_string()) } else { None }
        };
        let (declared, values) = match (
            ty,
            ty.first().and_then(word).map(|word| word.to_lowercase()).as_deref(),
        ) {
            ([Token::Open, values @ .., Token::Close], _) => {
                let values: HashSet<_> = values.iter().filter_map(word).collect();
                let is_truth = |value: &String| value.to_lowercase().parse::<bool>().is_ok();
                (
                    if values.len() == 2 && values.iter().all(is_truth) {
                        Declared::Exactly(FieldType::Bool)
                    } else {
                        text
                    },
                    Some(values),
                )
            }
            ([Token::Open, ..], _) => {
                return Err(Error::new("the list of values must close with `}`, and end the line"));
            }
            (_, Some("numeric" | "real" | "integer")) => (Declared::Numbers, None),
            (_, Some("string" | "date")) => (text, None),
            (_, Some("relational")) => {
                return Err(Error::new(format!(
                    "{} is relational, and so holds tables; flatten it",
                    quoted(name)
                )));
            }
            _ => {
                return Err(Error::new(format!(
                    "{} needs a type: numeric, string, date, or values in braces; quote a name that has spaces",
                    quoted(name)
                )));
            }
        };
        self.sheet.add_column(&normalized(name), line, self.request.mode)?.declared =
            Some(declared);
        self.values.push(values);
        self.date_formats.push(match ty {
            [Token::Word(kind), Token::Word(format), ..] if kind.eq_ignore_ascii_case("date") => {
                DeclaredFormat::from_java(format)
            }
            _ => None,
        });
        Ok(())
    }

    fn row(&mut self, line: usize, tokens: &[Token]) -> Result<()> {
        let wrong = match tokens {
            [Token::Open, ..] => Some("this is sparse ARFF; make it dense, as Weka's filter SparseToNonSparse does".into()),
            [.., Token::Open, _, Token::Close] => Some("the row has a weight in braces; put the weights in a column, and name it as `weight`".into()),
            _ if tokens.len() != self.values.len() => Some(format!(
                "the row has {}, but there are {}; part them with commas, quote one that has spaces, and write `?` for a missing one",
                counted(tokens.len(), "value", "values"),
                counted(self.values.len(), "attribute", "attributes")
            )),
            _ => None,
        };
        wrong.map_or(Ok(()), |why: String| Err(Error::new(why)))?;
        let row = self.sheet.rows();
        for (column, ((token, cells), values)) in
            tokens.iter().zip(&mut self.sheet.columns).zip(&self.values).enumerate()
        {
            let text = match token {
                Token::Missing => "",
                Token::Word(word)
                    if values.as_ref().is_none_or(|values| values.contains(word.trim())) =>
                {
                    word
                }
                _ => {
                    let at = Position {
                        column: Some((column + 1, cells.name.clone())),
                        ..Position::line(&self.sheet.file, line)
                    };
                    let mut known = Vec::from_iter(values.iter().flatten().map(String::as_str));
                    known.sort_unstable();
                    let word = if let Token::Word(word) = token { word } else { "{}" };
                    let why = format!(
                        "{} is not among the values of its `@attribute` line; {}",
                        quoted(word),
                        suggestion(word, known)
                    );
                    return Err(Error::new(why).at(at));
                }
            };
            match self.date_formats[column].as_ref().and_then(|format| format.to_iso(text)) {
                Some(iso) => cells.push_rewritten(row, text, &iso),
                None => cells.push_literal(row, text.as_bytes(), 0, text.len()),
            }
        }
        self.sheet.end_row(line, &mut self.request.batches)
    }
}
