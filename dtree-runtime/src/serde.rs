//! What a module with `serde = true` calls. A category is its label, as in the data file.

use core::fmt::{self, Write};
use core::marker::PhantomData;

use ::serde::de::{Error, Unexpected, Visitor};
pub use ::serde::*;

use crate::Category;

/// Finds a label's variant, or else gives the error that names the others.
struct Label<C> {
    /// Whether an unknown one is `None` instead.
    is_lenient: bool,
    category: PhantomData<C>,
}

/// The part of a label that has not yet been written over it.
struct Unmatched<'a>(&'a str);

impl Write for Unmatched<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.strip_prefix(text).ok_or(fmt::Error)?;
        Ok(())
    }
}

impl<C: Category> Label<C> {
    fn known<E: Error>(self, found: Option<C>, value: Unexpected) -> Result<Option<C>, E> {
        if found.is_some() || self.is_lenient {
            Ok(found)
        } else {
            Err(E::invalid_value(value, &self))
        }
    }

    fn written<E: Error>(
        self,
        number: impl fmt::Display,
        value: Unexpected,
    ) -> Result<Option<C>, E> {
        let is_it = |each: &C| {
            let mut rest = Unmatched(each.label());
            write!(rest, "{number}").is_ok() && rest.0.is_empty()
        };
        self.known(C::ALL.iter().copied().find(is_it), value)
    }
}

impl<'de, C: Category> Visitor<'de> for Label<C> {
    type Value = Option<C>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LISTED: usize = 12;
        f.write_str("one of")?;
        C::ALL.iter().take(LISTED).enumerate().try_for_each(|(index, each)| {
            write!(f, "{} {:?}", if index > 0 { "," } else { "" }, each.label())
        })?;
        f.write_str(if C::ALL.len() > LISTED { ", …" } else { "" })
    }

    fn visit_str<E: Error>(self, label: &str) -> Result<Option<C>, E> {
        self.known(C::from_label(label), Unexpected::Str(label))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Option<C>, E> {
        self.written(number, Unexpected::Signed(number))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Option<C>, E> {
        self.written(number, Unexpected::Unsigned(number))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Option<C>, E> {
        self.written(number, Unexpected::Float(number))
    }
}

/// A category whose labels are whole numbers takes those too, where the format can say which it holds.
fn label<'de, C: Category, D: Deserializer<'de>>(
    from: D,
    takes_numbers: bool,
    is_lenient: bool,
) -> Result<Option<C>, D::Error> {
    let visitor = Label { is_lenient, category: PhantomData };
    if takes_numbers && from.is_human_readable() {
        from.deserialize_any(visitor)
    } else {
        from.deserialize_str(visitor)
    }
}

/// A label that must be known.
pub fn category<'de, C: Category, D: Deserializer<'de>>(
    from: D,
    takes_numbers: bool,
) -> Result<C, D::Error> {
    label(from, takes_numbers, false)?.ok_or_else(|| D::Error::custom("an unknown label"))
}

/// A label that is `None` if it is null or unknown.
pub fn optional_category<'de, const TAKES_NUMBERS: bool, C: Category, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<C>, D::Error> {
    struct Lenient<const TAKES_NUMBERS: bool, C>(Option<C>);

    impl<'de, const TAKES_NUMBERS: bool, C: Category> Deserialize<'de> for Lenient<TAKES_NUMBERS, C> {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            label(from, TAKES_NUMBERS, true).map(Self)
        }
    }
    Ok(Option::<Lenient<TAKES_NUMBERS, C>>::deserialize(from)?.and_then(|lenient| lenient.0))
}

/// A float that is NaN if it is null, as JSON writes NaN.
pub fn float<'de, F: Deserialize<'de> + From<f32>, D: Deserializer<'de>>(
    from: D,
) -> Result<F, D::Error> {
    if from.is_human_readable() {
        Ok(Option::deserialize(from)?.unwrap_or(f32::NAN.into()))
    } else {
        F::deserialize(from)
    }
}
