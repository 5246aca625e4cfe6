use std::fmt;

use dtree_runtime::key;

use super::Key;

/// A number, exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A value of any integer type.
    Whole(i128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
}

impl Number {
    /// The nearest `f64`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Whole(number) => number as f64,
            Self::F32(number) => number.into(),
            Self::F64(number) => number,
        }
    }
}

/// The shortest text that parses back to the same bits. A finite number's is a Rust literal.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(number) => write!(f, "{number}"),
            Self::F32(number) => write!(f, "{number:?}"),
            Self::F64(number) => write!(f, "{number:?}"),
        }
    }
}

/// What becomes of a fraction in a field of whole numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fractions {
    /// Against whole thresholds, 42.5 compares exactly as 43 does.
    RoundUp,
    /// Other libraries take 2.5 for the category whose code is 2.
    Cut,
}

macro_rules! number_types {
    ($($variant:ident = $type:ident),*) => {
        /// A Rust number type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum NumberType {$(#[doc = concat!("`", stringify!($type), "`")] $variant,)*}

        impl NumberType {
            /// Every type.
            pub const ALL: [Self; 10] = [$(Self::$variant),*];

            /// Its name in Rust.
            pub fn name(self) -> &'static str {
                match self {$(Self::$variant => stringify!($type),)*}
            }

            /// Its size, which is also that of its keys.
            pub fn bytes(self) -> usize {
                match self {$(Self::$variant => size_of::<$type>(),)*}
            }

            /// An integer type's least and greatest value.
            pub fn range(self) -> (i128, i128) {
                match self {$(Self::$variant => ($type::MIN as i128, $type::MAX as i128),)*}
            }
        }
    };
}
number_types!(
    I8 = i8,
    I16 = i16,
    I32 = i32,
    I64 = i64,
    U8 = u8,
    U16 = u16,
    U32 = u32,
    U64 = u64,
    F32 = f32,
    F64 = f64
);

impl NumberType {
    /// Whether it is `f32` or `f64`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The number that has this key.
    pub fn number(self, key: Key) -> Number {
        match self {
            Self::F32 => Number::F32(key::to_f32(key as u32)),
            Self::F64 => Number::F64(key::to_f64(key)),
            _ => Number::Whole(self.range().0 + i128::from(key)),
        }
    }

    /// The key of the number as this type holds it: a float type rounds it. There is none for NaN,
    /// for a number out of range, or for a fraction in an integer type.
    #[inline]
    pub fn key(self, number: Number) -> Option<Key> {
        let float = number.to_f64();
        let whole = match (self, number) {
            (Self::F32, _) if float.is_finite() && (float as f32).is_infinite() => return None,
            (Self::F32, _) => return key::checked_f32(float as f32),
            (Self::F64, _) => return key::checked_f64(float),
            (_, Number::Whole(whole)) => whole,
            _ if float.fract() == 0.0 => float as i128,
            _ => return None,
        };
        let (least, greatest) = self.range();
        (least..=greatest).contains(&whole).then(|| (whole - least) as Key)
    }

    /// The key that takes the number's way through a model's tests, though the type may not hold it.
    #[inline]
    pub fn key_to_route(self, number: Number, fractions: Fractions) -> Option<Key> {
        self.key(number).or_else(|| {
            let value = Some(number.to_f64()).filter(|value| value.fract() != 0.0)?;
            let whole = match fractions {
                Fractions::RoundUp => value.ceil(),
                // LightGBM takes -0.5 for the code 0, and XGBoost for no code.
                Fractions::Cut if -1.0 < value && value < 0.0 => return None,
                Fractions::Cut => value.trunc(),
            };
            self.key(Number::F64(whole))
        })
    }

    /// The key of the number written as this text, which must be finite.
    pub fn parse(self, text: &str) -> Option<Key> {
        let number = match self {
            Self::F32 => Number::F32(text.parse().ok()?),
            Self::F64 => Number::F64(text.parse().ok()?),
            _ => Number::Whole(text.parse().ok()?),
        };
        self.key(number).filter(|_| number.to_f64().is_finite())
    }

    /// The threshold between two finite values: their midpoint, with `low <= threshold < high`.
    #[inline]
    pub fn midpoint(self, low: Key, high: Key) -> Key {
        let (digits, epsilon) = match self {
            Self::F32 => (7, f32::EPSILON.into()),
            Self::F64 => (15, f64::EPSILON),
            _ => return low.midpoint(high),
        };
        let value = |key: Key| {
            if self == Self::F32 { key::to_f32(key as u32).into() } else { key::to_f64(key) }
        };
        let (a, b) = (value(low), value(high));
        let (middle, size) = (a.midpoint(b), a.abs().max(b.abs()));
        // Halfway between the floats nearest 1.9 and 3.0 is 2.4499999, where people mean 2.45.
        let tidy = round_to_digits(middle, size, digits)
            .filter(|tidy| (tidy - middle).abs() <= size * epsilon);
        let inside = |value: f64| {
            let key =
                if self == Self::F32 { key::f32(value as f32).into() } else { key::f64(value) };
            (low <= key && key < high).then_some(key)
        };
        tidy.and_then(inside).or_else(|| inside(middle)).unwrap_or(low)
    }
}

/// Powers of ten that an `f64` holds exactly.
pub const POWERS_OF_TEN: [f64; 23] = {
    let mut powers = [1.0; 23];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10.0;
        exponent += 1;
    }
    powers
};

/// Rounds to the last place that a number as large as `size` has among its first `digits`.
fn round_to_digits(value: f64, size: f64, digits: usize) -> Option<f64> {
    // The digits before the point, from the binary exponent, are this many or one more.
    let whole_digits = ((((size.to_bits() >> 52) as i32 - 1023) * 1233) >> 12) + 1;
    let scale = *POWERS_OF_TEN.get(usize::try_from(digits as i32 - whole_digits).ok()?)?;
    let scale = if size * scale < POWERS_OF_TEN[digits] { scale } else { scale / 10.0 };
    Some((value * scale + 0.5f64.copysign(value)) as i64 as f64 / scale)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn midpoint(ty: NumberType, low: &str, high: &str) -> String {
        ty.number(ty.midpoint(ty.parse(low).unwrap(), ty.parse(high).unwrap())).to_string()
    }

    #[test]
    fn midpoints_are_those_of_the_decimals() {
        assert_eq!(midpoint(NumberType::F32, "1.9", "3.0"), "2.45");
        assert_eq!(midpoint(NumberType::F32, "-0.3", "0.1"), "-0.1");
        assert_eq!(midpoint(NumberType::F64, "0.1", "0.2"), "0.15");
        assert_eq!(midpoint(NumberType::F64, "1.2e308", "1.6e308"), "1.3999999999999999e308");
        assert_eq!(midpoint(NumberType::I8, "-128", "127"), "-1");
        assert_eq!(midpoint(NumberType::I32, "-3", "-2"), "-3");
    }

    #[test]
    fn a_midpoint_parts_any_two_floats() {
        let mut random = fastrand::Rng::with_seed(1);
        for ty in [NumberType::F32, NumberType::F64] {
            let [least, greatest] = [-3e38, 3e38].map(|end| ty.key(Number::F64(end)).unwrap());
            for _ in 0..20_000 {
                let low = random.u64(least..greatest);
                let gap = 1 << random.u32(0..40);
                let high = greatest.min(low + random.u64(1..=gap));
                assert!((low..high).contains(&ty.midpoint(low, high)));
            }
        }
    }
}
