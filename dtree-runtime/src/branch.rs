//! The pieces of a generated `if`. Every comparison is false for NaN.
//!
//! Floats are compared through functions because only this crate knows the target: a macro is not
//! told it. With a floating-point unit each is one instruction. Without one, it compares bits.

// Stable Rust does not say whether an Arm unit handles `f64`, and most microcontrollers' do not.
const HARDWARE_F64: bool = cfg!(any(
    target_feature = "sse2",
    target_feature = "neon",
    target_family = "wasm",
    not(target_os = "none"),
));
const HARDWARE_F32: bool = HARDWARE_F64 || cfg!(target_abi = "eabihf");

macro_rules! comparisons {
    ($module:ident, $at_most:ident, $above:ident, $is_nan:ident: $float:ident, $bits:ty, $signed:ty, $hardware:expr) => {
        /// `value <= threshold`, for a finite threshold.
        #[inline(always)]
        pub const fn $at_most(value: $float, threshold: $float) -> bool {
            if $hardware { value <= threshold } else { $module::at_most(value, threshold) }
        }

        /// `value > threshold`, for a finite threshold.
        #[inline(always)]
        pub const fn $above(value: $float, threshold: $float) -> bool {
            if $hardware { value > threshold } else { $module::above(value, threshold) }
        }

        /// `value.is_nan()`.
        #[inline(always)]
        pub const fn $is_nan(value: $float) -> bool {
            value.to_bits() << 1 > $float::INFINITY.to_bits() << 1
        }

        /// As unsigned numbers, bits run from 0 to infinity, through NaNs, from -0 to -infinity,
        /// and through NaNs again. The threshold is a constant, so the test of its sign folds away.
        mod $module {
            const INFINITY: $bits = $float::INFINITY.to_bits();
            const SIGN: $bits = <$signed>::MIN as $bits;

            #[inline(always)]
            const fn within(bits: $bits, low: $bits, high: $bits) -> bool {
                bits.wrapping_sub(low) <= high.wrapping_sub(low)
            }

            #[inline(always)]
            pub(super) const fn at_most(value: $float, threshold: $float) -> bool {
                let (value, threshold) = (value.to_bits(), threshold.to_bits());
                if threshold > SIGN {
                    within(value, threshold, SIGN | INFINITY)
                } else {
                    value <= threshold & !SIGN || within(value, SIGN, SIGN | INFINITY)
                }
            }

            #[inline(always)]
            pub(super) const fn above(value: $float, threshold: $float) -> bool {
                let (value, threshold) = (value.to_bits(), threshold.to_bits());
                if threshold > SIGN {
                    value <= INFINITY || within(value, SIGN, threshold - 1)
                } else {
                    within(value, (threshold & !SIGN) + 1, INFINITY)
                }
            }

            #[test]
            fn bits_compare_as_floats_do() {
                let tiny = $float::from_bits(1);
                let magnitudes = [0.0, tiny, $float::MIN_POSITIVE, 1.0, 2.45, $float::MAX];
                let signed = |value: $float| [value, -value];
                for threshold in magnitudes.into_iter().flat_map(signed) {
                    let odd = [$float::INFINITY, $float::NAN, $float::from_bits(INFINITY + 1)];
                    let near = [threshold.next_down(), threshold.next_up()];
                    for value in magnitudes.into_iter().chain(odd).chain(near).flat_map(signed) {
                        assert_eq!(at_most(value, threshold), value <= threshold);
                        assert_eq!(above(value, threshold), value > threshold);
                    }
                }
            }
        }
    };
}
comparisons!(bits32, at_most, above, is_nan: f32, u32, i32, HARDWARE_F32);
comparisons!(bits64, at_most64, above64, is_nan64: f64, u64, i64, HARDWARE_F64);

/// `if test { yes } else { no }` without a branch, for a test that is hard to predict.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[doc(hidden)]
#[macro_export]
macro_rules! select {
    ($test:expr, $yes:expr, $no:expr $(,)?) => {
        $crate::branch::pick($test, $yes, $no)
    };
}

/// Where a branch is cheap, only one side is worked out.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
#[doc(hidden)]
#[macro_export]
macro_rules! select {
    ($test:expr, $yes:expr, $no:expr $(,)?) => {
        if $test { $yes } else { $no }
    };
}

/// Indexing, because a compiler may turn any plainer choice back into a branch.
#[inline(always)]
pub const fn pick<T: Copy>(test: bool, yes: T, no: T) -> T {
    [no, yes][test as usize]
}
