//! Turns any text into a Rust name. A name depends on its own text, and on the others only where
//! two would clash; never on their order.

use std::collections::{HashMap, HashSet};

use heck::ToSnakeCase;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh64::xxh64;

const KEYWORDS: &str = "Self abstract as async await become box break const continue crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut override \
    priv pub ref return self static struct super trait true try type typeof unsafe unsized use \
    virtual where while yield";

/// The style of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// `petal_width`
    Snake,
    /// The same without accents, and with any other character beyond ASCII as its number.
    Ascii,
    /// `PetalWidth`
    Camel,
}

/// Whether Rust takes the text as a name.
pub fn is_identifier(text: &str) -> bool {
    let mut chars = text.chars();
    chars
        .next()
        .is_some_and(|first| unicode_ident::is_xid_start(first) || first == '_' && text != "_")
        && chars.all(unicode_ident::is_xid_continue)
        && unicode_normalization::is_nfc(text)
        && !KEYWORDS.split(' ').any(|keyword| keyword == text)
}

/// The name for one text.
pub fn name(text: &str, case: Case) -> String {
    styled(&spelled(text, false), case)
}

/// A different name for each of several different texts, and none of the `reserved` ones.
pub fn distinct<'a>(
    texts: impl IntoIterator<Item = &'a str>,
    case: Case,
    reserved: &[&str],
) -> Vec<String> {
    let (texts, reserved) =
        (Vec::from_iter(texts), HashSet::<&str>::from_iter(reserved.iter().copied()));
    let mut names: Vec<_> = texts.iter().map(|text| name(text, case)).collect();
    for attempt in 0.. {
        let mut uses = HashMap::<String, usize>::new();
        for name in &names {
            *uses.entry(name.into()).or_default() += 1;
        }
        let mut settled = true;
        for (name, text) in names.iter_mut().zip(&texts) {
            let is_reserved = reserved.contains(name.as_str());
            if is_reserved || uses[name] > 1 && name != text {
                settled = false;
                let longer = match attempt {
                    0 if is_reserved => format!("{} value", spelled(text, false)),
                    0 => spelled(text, true),
                    1 => format!("{} {}", spelled(text, true), letter_case(text)),
                    _ => format!(
                        "{} x{:04x}",
                        spelled(text, false),
                        xxh64(text.as_bytes(), attempt) as u16
                    ),
                };
                *name = styled(&longer, case);
            }
        }
        if settled {
            break;
        }
    }
    names
}

fn letter_case(text: &str) -> &'static str {
    match (text.contains(char::is_lowercase), text.contains(char::is_uppercase)) {
        (true, false) => "lower",
        (false, true) => "upper",
        _ => "mixed",
    }
}

/// The text with words for the symbols that carry meaning, or with `fully` for all of them.
fn spelled(text: &str, fully: bool) -> String {
    let text = text.replace("<=", "≤").replace(">=", "≥").replace("!=", "≠");
    let chars: Vec<_> = text.nfkc().collect();
    let fully = fully || !chars.iter().any(|c| c.is_alphanumeric());
    let mut words = String::new();
    for (index, &c) in chars.iter().enumerate() {
        let is_sign = index + 1 == chars.len() || index == 0 && chars[1].is_ascii_digit();
        let word = match c {
            'μ' if chars.get(index + 1).is_some_and(char::is_ascii_alphabetic) => "u",
            '<' => " lt ",
            '>' => " gt ",
            '≤' => " le ",
            '≥' => " ge ",
            '≠' => " ne ",
            '=' => " eq ",
            '+' => " plus ",
            '%' => " percent ",
            '&' => " and ",
            '#' => " hash ",
            '-' | '−' if is_sign => " minus ",
            _ if c.is_alphanumeric() && unicode_ident::is_xid_continue(c) => {
                words.push(c);
                continue;
            }
            _ if !fully => " ",
            '_' => " ",
            ' ' => " space ",
            '-' => " dash ",
            '.' => " dot ",
            ',' => " comma ",
            '/' => " slash ",
            '\\' => " backslash ",
            '*' => " star ",
            '?' => " question ",
            '!' => " bang ",
            '$' => " dollar ",
            _ => &format!(" u{:x} ", u32::from(c)),
        };
        words.push_str(word);
    }
    words
}

fn styled(words: &str, case: Case) -> String {
    let mut snake = words.to_snake_case();
    if case == Case::Ascii {
        let plain = snake.nfd().filter(|&c| !('\u{300}'..='\u{36f}').contains(&c));
        snake = plain
            .map(|c| if c.is_ascii() { c.into() } else { format!("u{:04x}", u32::from(c)) })
            .collect();
    }
    if snake.is_empty() {
        snake = "blank".into();
    } else if !snake.starts_with(unicode_ident::is_xid_start) {
        snake.insert(0, 'n');
    }
    let mut name = String::new();
    for word in snake.split('_') {
        let digits_meet = name.ends_with(char::is_numeric) && word.starts_with(char::is_numeric);
        if !name.is_empty() && (case != Case::Camel || digits_meet) {
            name.push('_');
        }
        let mut chars = word.chars();
        if case == Case::Camel {
            name.extend(chars.next().into_iter().flat_map(char::to_uppercase));
        }
        name.extend(chars);
    }
    let name: String = name.nfc().collect();
    if is_identifier(&name) { name } else { name + "_" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_readable() {
        let columns = ["type", "self", "2nd", "a b", "a_b", "年龄", "Dose (µg)", "PassengerId"];
        let fields =
            ["type_", "self_", "n2nd", "a_space_b", "a_b", "年龄", "dose_ug", "passenger_id"];
        assert_eq!(distinct(columns, Case::Snake, &[]), fields);
        let labels =
            ["<=50K", ">50K", "A+", "A-", "Self", "猫", "aa", "Aa", "AA", "90-100", "*", "Model"];
        let variants =
            "Le50k Gt50k APlus AMinus Self_ 猫 AaLower Aa AaUpper N90_100 Star ModelValue";
        assert_eq!(distinct(labels, Case::Camel, &["Model"]).join(" "), variants);
    }

    #[test]
    fn any_texts_get_distinct_identifiers_in_any_order() {
        let alphabet: Vec<_> = "aAbß_ -+1²é猫İ\u{301}\u{202e}\nﬁǅ🙂्ि".chars().collect();
        let mut random = fastrand::Rng::with_seed(2);
        for round in 0..200 {
            let mut text =
                || (0..random.usize(0..4)).map(|_| random.choice(&alphabet).unwrap()).collect();
            let texts: std::collections::BTreeSet<String> = (0..30).map(|_| text()).collect();
            let case = [Case::Snake, Case::Camel, Case::Ascii][round % 3];
            let names = distinct(texts.iter().map(String::as_str), case, &[]);
            assert!(
                names
                    .iter()
                    .all(|name| is_identifier(name) && (name.is_ascii() || case != Case::Ascii)),
                "{names:?}"
            );
            assert_eq!(names.iter().collect::<std::collections::BTreeSet<_>>().len(), texts.len());
            let backwards = distinct(texts.iter().rev().map(String::as_str), case, &[]);
            assert!(names.iter().eq(backwards.iter().rev()));
        }
    }
}
