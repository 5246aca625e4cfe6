use std::fmt;
use std::path::{Path, PathBuf};

/// An option's value before it is checked. Numbers, strings, paths, the choice enums, and arrays
/// or vectors of those or of pairs all convert into one.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A number, `true` or `false`, as written.
    Bare(String),
    /// A string.
    Text(String),
    /// `[a, b]`
    List(Vec<Value>),
    /// `{ name: value }`
    Map(Vec<(String, Value)>),
}

/// The value as the macro takes it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bare(word) => f.write_str(word),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::List(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Map(pairs) => {
                let pairs: Vec<_> =
                    pairs.iter().map(|(key, value)| format!("{key:?}: {value}")).collect();
                write!(f, "{{ {} }}", pairs.join(", "))
            }
        }
    }
}

macro_rules! conversions {
    ($variant:ident, |$value:ident| $text:expr, $($type:ty),*) => {$(
        impl From<$type> for Value {
            fn from($value: $type) -> Self {
                Self::$variant($text)
            }
        }
    )*};
}
conversions!(Bare, |value| format!("{value:?}"), bool, i32, i64, u32, u64, usize, f32, f64);
conversions!(Text, |value| value.to_string(), &str, String, &String, char);
conversions!(Text, |path| path.to_string_lossy().into(), &Path, PathBuf, &PathBuf);

impl<K: Into<String>, V: Into<Value>> From<(K, V)> for Value {
    fn from((key, value): (K, V)) -> Self {
        Self::Map(vec![(key.into(), value.into())])
    }
}

/// A list of pairs is one map.
impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        let items: Vec<_> = items.into_iter().collect();
        let pairs = items.iter().map(|item| match item {
            Self::Map(pairs) => Some(pairs.clone()),
            _ => None,
        });
        match pairs.collect::<Option<Vec<_>>>() {
            Some(pairs) if !pairs.is_empty() => Self::Map(pairs.concat()),
            _ => Self::List(items),
        }
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().map(T::into).collect()
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}

impl<T: Into<Value> + Clone> From<&[T]> for Value {
    fn from(items: &[T]) -> Self {
        items.to_vec().into()
    }
}
