//! Keys: unsigned integers that sort as a field's values do. The trainer and the tables compare
//! nothing else, so they cannot disagree about a value, and they need no floating-point unit.

macro_rules! signed {
    ($($name:ident: $unsigned:ty),*) => {$(
        /// The distance from the type's least value.
        #[inline(always)]
        pub const fn $name(value: $name) -> $unsigned {
            (value as $unsigned) ^ ($name::MIN as $unsigned)
        }
    )*};
}
signed!(i8: u8, i16: u16, i32: u32, i64: u64);

macro_rules! float {
    ($($name:ident, $checked:ident, $inverse:ident: $bits:ty, $signed:ty);*) => {$(
        /// Both zeros share a key. NaNs fall outside the keys of the two infinities.
        #[inline(always)]
        pub const fn $name(value: $name) -> $bits {
            let bits = value.to_bits();
            let negative = ((bits as $signed) >> (<$bits>::BITS - 1)) as $bits;
            (bits ^ (negative | <$signed>::MIN as $bits)).wrapping_sub(negative)
        }

        /// The key, or `None` for NaN, which counts as missing.
        #[inline(always)]
        pub const fn $checked(value: $name) -> Option<u64> {
            if value.to_bits() << 1 > $name::INFINITY.to_bits() << 1 {
                None
            } else {
                Some($name(value) as u64)
            }
        }

        /// The value that has this key.
        #[inline(always)]
        pub const fn $inverse(key: $bits) -> $name {
            const SIGN: $bits = <$signed>::MIN as $bits;
            $name::from_bits(if key >= SIGN { key - SIGN } else { (SIGN - key) | SIGN })
        }
    )*};
}
float!(f32, checked_f32, to_f32: u32, i32; f64, checked_f64, to_f64: u64, i64);

#[cfg(test)]
mod tests {
    #[test]
    fn float_keys_sort_as_floats_and_come_back() {
        let values =
            [f32::NEG_INFINITY, f32::MIN, -1.5, -1e-45, -0.0, 0.0, 1e-45, 2.0, f32::INFINITY];
        for a in values {
            assert_eq!(super::to_f32(super::f32(a)), a);
            assert_eq!(super::to_f64(super::f64(a.into())), a.into());
            for b in values {
                assert_eq!(super::f32(a).partial_cmp(&super::f32(b)), a.partial_cmp(&b));
            }
        }
        assert_eq!(super::checked_f32(f32::NAN), None);
        assert_eq!(super::checked_f64(-f64::NAN), None);
    }
}
