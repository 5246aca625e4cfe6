//! From an option's [`Value`] to its type. An error continues a sentence that the name begins.

use std::path::PathBuf;

use dtree_model::Metric;
use dtree_model::report::Value;
use dtree_model::schema::{FieldType, NumberType};
use dtree_model::text::{quoted, suggestion};
use dtree_model::word::Word;
use encoding_rs::Encoding;

/// The shape of an option's value, for front ends that only have text to go by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// True or false.
    Flag,
    /// A number, or a word in its place.
    Number,
    /// A string.
    Text,
    /// Strings, or `true` or `false` in their place.
    List,
    /// Values by name, or a word or a number in their place.
    Map,
}

pub(super) trait FromValue: Sized {
    const KIND: Kind;
    fn from_value(value: &Value) -> Result<Self, String>;
}

fn expected(what: &str, value: &Value) -> String {
    format!("must be {what}, not {}", quoted(&value.to_string()))
}

impl FromValue for String {
    const KIND: Kind = Kind::Text;

    fn from_value(value: &Value) -> Result<Self, String> {
        match value {
            Value::Bare(text) | Value::Text(text) => Ok(text.clone()),
            _ => Err(expected("a string", value)),
        }
    }
}

macro_rules! parsed {
    ($($type:ty: $kind:ident, $what:literal, $valid:expr;)*) => {$(
        impl FromValue for $type {
            const KIND: Kind = Kind::$kind;

            fn from_value(value: &Value) -> Result<Self, String> {
                let parsed = String::from_value(value).ok().and_then(|text| text.parse().ok());
                parsed.filter($valid).ok_or_else(|| expected($what, value))
            }
        }
    )*};
}
parsed! {
    bool: Flag, "`true` or `false`", |_| true;
    usize: Number, "a whole number, 0 or more", |_| true;
    u64: Number, "a whole number, 0 or more", |_| true;
    f64: Number, "a number, 0 or more", |number: &f64| number.is_finite() && *number >= 0.0;
    PathBuf: Text, "a path", |path: &PathBuf| !path.as_os_str().is_empty();
}

impl FromValue for char {
    const KIND: Kind = Kind::Text;

    fn from_value(value: &Value) -> Result<Self, String> {
        match String::from_value(value)?.as_bytes() {
            b"\\t" | b"tab" => Ok('\t'),
            &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte.into()),
            _ => Err(expected("one ASCII character other than a quote or a line break", value)),
        }
    }
}

macro_rules! by_word {
    ($($type:ty),*) => {$(
        impl FromValue for $type {
            const KIND: Kind = Kind::Text;

            fn from_value(value: &Value) -> Result<Self, String> {
                let (word, words) = (String::from_value(value)?, Self::WORDS.iter().map(|entry| entry.1));
                Self::from_word(&word).ok_or_else(|| format!("cannot be {}; {}", quoted(&word), suggestion(&word, words)))
            }
        }
    )*};
}
by_word!(
    crate::Algo,
    crate::Direction,
    Metric,
    crate::Criterion,
    crate::DiagnosticKind,
    crate::Layout,
    crate::Prune,
    crate::SplitShape,
    crate::Task
);

impl FromValue for &'static Encoding {
    const KIND: Kind = Kind::Text;

    fn from_value(value: &Value) -> Result<Self, String> {
        let (label, find) = (String::from_value(value)?, |label: &str| {
            Encoding::for_label_no_replacement(label.as_bytes())
        });
        find(&label).ok_or_else(|| {
            // Python and Windows have names of their own.
            let plain = label.to_lowercase().replace(['-', '_', ' '], "");
            let near = match plain.as_str() {
                "utf8sig" | "utf8bom" | "cp65001" => "utf-8",
                "utf16" | "utf16le" => "utf-16le",
                "utf16be" => "utf-16be",
                "cp936" | "ms936" => "gbk",
                "cp932" | "shiftjis" => "shift_jis",
                "cp949" | "euckr" => "euc-kr",
                "cp950" => "big5",
                "macroman" => "macintosh",
                plain => plain,
            };
            let hint = match [near, &label.replace('_', "-")]
                .into_iter()
                .find(|name| find(name).is_some())
            {
                Some(name) => format!("did you mean {}?", quoted(name)),
                None => suggestion(
                    &label,
                    ["utf-8", "utf-16le", "windows-1252", "latin1", "gbk", "shift_jis"],
                ),
            };
            format!("cannot be {}; {hint}", quoted(&label))
        })
    }
}

impl<T: FromValue> FromValue for Vec<T> {
    const KIND: Kind = Kind::List;

    fn from_value(value: &Value) -> Result<Self, String> {
        match value {
            Value::List(items) => items.iter().map(T::from_value).collect(),
            Value::Map(_) => Err(expected("a list, such as `[\"a\", \"b\"]`", value)),
            single => Ok(vec![T::from_value(single)?]),
        }
    }
}

impl<T: FromValue> FromValue for Vec<(String, T)> {
    const KIND: Kind = Kind::Map;

    fn from_value(value: &Value) -> Result<Self, String> {
        let Value::Map(pairs) = value else {
            return Err(expected("values by name, such as `{ \"name\": value }`", value));
        };
        let mut seen = std::collections::HashSet::new();
        if let Some((name, _)) = pairs.iter().find(|(name, _)| !seen.insert(name)) {
            return Err(format!("names {} twice; keep one", quoted(name)));
        }
        pairs.iter().map(|(name, value)| Ok((name.clone(), T::from_value(value)?))).collect()
    }
}

/// The value of `alpha`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    /// This cost per leaf and training row.
    Fixed(f64),
    /// The cost that cross-validates best.
    Cv,
    /// The cost that scores best on the `validation` file.
    Validation,
}

impl FromValue for Alpha {
    const KIND: Kind = Kind::Number;

    fn from_value(value: &Value) -> Result<Self, String> {
        match (String::from_value(value).as_deref(), f64::from_value(value)) {
            (Ok("cv"), _) => Ok(Self::Cv),
            (Ok("validation"), _) => Ok(Self::Validation),
            (_, Ok(alpha)) => Ok(Self::Fixed(alpha)),
            _ => Err(expected("a number, 0 or more, \"cv\" or \"validation\"", value)),
        }
    }
}

impl From<Alpha> for Value {
    fn from(alpha: Alpha) -> Self {
        match alpha {
            Alpha::Fixed(alpha) => alpha.into(),
            Alpha::Cv => "cv".into(),
            Alpha::Validation => "validation".into(),
        }
    }
}

/// The value of `smoothing`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Smoothing {
    /// As many rows as a parent needs to keep half of each step to a child.
    Fixed(f64),
    /// The number that gives the least log-loss on held-out rows.
    Cv,
}

impl FromValue for Smoothing {
    const KIND: Kind = Kind::Number;

    fn from_value(value: &Value) -> Result<Self, String> {
        match Alpha::from_value(value) {
            Ok(Alpha::Fixed(rows)) => Ok(Self::Fixed(rows)),
            Ok(Alpha::Cv) => Ok(Self::Cv),
            _ => Err(expected("a number, 0 or more, or \"cv\"", value)),
        }
    }
}

/// The value of `min_score` or `max_score`.
#[derive(Clone, Debug, PartialEq)]
pub enum Bounds {
    /// For the `metric`.
    Bare(f64),
    /// For these.
    ByMetric(Vec<(Metric, f64)>),
}

impl FromValue for Bounds {
    const KIND: Kind = Kind::Map;

    fn from_value(value: &Value) -> Result<Self, String> {
        let Value::Map(_) = value else { return f64::from_value(value).map(Self::Bare) };
        let by_metric =
            |(name, bound): (String, f64)| Ok((Metric::from_value(&name.into())?, bound));
        Vec::from_value(value)?
            .into_iter()
            .map(by_metric)
            .collect::<Result<_, String>>()
            .map(Self::ByMetric)
    }
}

/// The value of `threshold`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Threshold {
    /// This probability.
    Fixed(f32),
    /// The one at which held-out rows reach this recall or precision.
    Reaching(Metric, f64),
}

impl FromValue for Threshold {
    const KIND: Kind = Kind::Map;

    fn from_value(value: &Value) -> Result<Self, String> {
        let is_share = |share: f64| (f64::from(f32::MIN_POSITIVE)..=1.0).contains(&share);
        let parsed = Bounds::from_value(value).ok().and_then(|bounds| match bounds {
            Bounds::Bare(from) => is_share(from).then_some(Self::Fixed(from as f32)),
            Bounds::ByMetric(bounds) => match bounds[..] {
                [(metric @ (Metric::Recall | Metric::Precision), least)] if is_share(least) => {
                    Some(Self::Reaching(metric, least))
                }
                _ => None,
            },
        });
        parsed.ok_or_else(|| expected("a probability above 0, or one recall or precision to reach, as in `{ recall: 0.7 }`", value))
    }
}

/// The value of `header`.
#[derive(Clone, Debug, PartialEq)]
pub enum Header {
    /// The first row names the columns.
    Present,
    /// No row does. The first columns take these names, and the rest `column_N`.
    Absent(Vec<String>),
}

impl FromValue for Header {
    const KIND: Kind = Kind::List;

    fn from_value(value: &Value) -> Result<Self, String> {
        match (bool::from_value(value), value) {
            (Ok(true), _) => Ok(Self::Present),
            (Ok(false), _) => Ok(Self::Absent(Vec::new())),
            (_, Value::List(_)) => Vec::from_value(value).map(Self::Absent),
            _ => Err(expected("`true`, `false` or a list of names", value)),
        }
    }
}

/// The value of `class_weight`.
#[derive(Clone, Debug, PartialEq)]
pub enum ClassWeight {
    /// Every class has the same total weight.
    Balanced,
    /// These labels have these weights, and the others 1.
    ByLabel(Vec<(String, f64)>),
}

impl FromValue for ClassWeight {
    const KIND: Kind = Kind::Map;

    fn from_value(value: &Value) -> Result<Self, String> {
        match value {
            Value::Map(_) => Vec::from_value(value).map(Self::ByLabel),
            _ if String::from_value(value).as_deref() == Ok("balanced") => Ok(Self::Balanced),
            _ => {
                Err(expected("\"balanced\" or weights by label, such as `{ \"rare\": 5 }`", value))
            }
        }
    }
}

/// A type that `types` asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeChoice {
    /// The type. A category has no labels yet.
    pub ty: FieldType,
    /// Whether it is wrapped in an `Option`.
    pub optional: bool,
}

impl FromValue for TypeChoice {
    const KIND: Kind = Kind::Text;

    fn from_value(value: &Value) -> Result<Self, String> {
        let text = String::from_value(value)?.replace(' ', "");
        let inner = text.strip_prefix("Option<").and_then(|rest| rest.strip_suffix('>'));
        let name = inner.unwrap_or(&text);
        let ty = FieldType::from_name(name).ok_or_else(|| {
            let names =
                ["category", "bool"].into_iter().chain(NumberType::ALL.map(NumberType::name));
            format!("has no type {}; {}", quoted(name), suggestion(name, names))
        })?;
        Ok(Self { ty, optional: inner.is_some() })
    }
}

/// The value of `types`.
#[derive(Clone, Debug, PartialEq)]
pub struct Types {
    /// The type of every numeric feature that has none of its own. `_` names it in a map.
    pub numeric: Option<TypeChoice>,
    /// Types by column.
    pub columns: Vec<(String, TypeChoice)>,
}

impl FromValue for Types {
    const KIND: Kind = Kind::Map;

    fn from_value(value: &Value) -> Result<Self, String> {
        let Value::Map(_) = value else {
            return Ok(Self { numeric: Some(TypeChoice::from_value(value)?), columns: Vec::new() });
        };
        let mut columns = Vec::<(String, TypeChoice)>::from_value(value)?;
        let numeric = columns.extract_if(.., |(name, _)| name == "_").next().map(|(_, ty)| ty);
        Ok(Self { numeric, columns })
    }
}
