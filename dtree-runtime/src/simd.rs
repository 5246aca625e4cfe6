//! What depends on the processor: the choice of vector instructions, and prefetching.

/// Whether this target has vector kernels.
pub const HAS_VECTORS: bool = cfg!(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon")
));

/// Runs a job whose loops the compiler may turn into this processor's widest vectors. Only what is
/// inlined into it gains. The results are the same, since Rust never fuses or reorders arithmetic.
#[inline(always)]
pub fn vectorized<R>(job: impl FnOnce() -> R) -> R {
    #[cfg(any(
        all(target_arch = "x86_64", target_feature = "sse2"),
        all(target_arch = "aarch64", target_feature = "neon")
    ))]
    let job = || fearless_simd::dispatch!(level(), _ => job());
    job()
}

/// The widest instructions that this processor has.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[allow(unsafe_code, reason = "for the run-time choice of instructions without `std`")]
#[inline]
pub(crate) fn level() -> fearless_simd::Level {
    use fearless_simd::Level;
    use fearless_simd::x86::{Avx2, Avx512, Sse4_2};
    cpufeatures::new!(
        avx512,
        "adx",
        "aes",
        "avx512bitalg",
        "avx512bw",
        "avx512cd",
        "avx512dq",
        "avx512f",
        "avx512ifma",
        "avx512vbmi",
        "avx512vbmi2",
        "avx512vl",
        "avx512vnni",
        "avx512vpopcntdq",
        "bmi1",
        "bmi2",
        "cmpxchg16b",
        "fma",
        "fxsr",
        "gfni",
        "lzcnt",
        "movbe",
        "pclmulqdq",
        "popcnt",
        "rdrand",
        "rdseed",
        "sha",
        "vaes",
        "vpclmulqdq",
        "xsave",
        "xsavec",
        "xsaveopt",
        "xsaves"
    );
    cpufeatures::new!(
        avx2,
        "avx2",
        "bmi1",
        "bmi2",
        "cmpxchg16b",
        "f16c",
        "fma",
        "fxsr",
        "lzcnt",
        "movbe",
        "popcnt",
        "xsave"
    );
    cpufeatures::new!(sse4_2, "cmpxchg16b", "fxsr", "popcnt", "sse4.2");
    // SAFETY: each list is the one that its `assume_supported` asks for.
    unsafe {
        match () {
            () if avx512::get() => Level::Avx512(Avx512::assume_supported()),
            () if avx2::get() => Level::Avx2(Avx2::assume_supported()),
            () if sse4_2::get() => Level::Sse4_2(Sse4_2::assume_supported()),
            () => Level::baseline(),
        }
    }
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
#[inline]
pub(crate) fn level() -> fearless_simd::Level {
    fearless_simd::Level::baseline()
}

/// Asks for a value to be brought into the cache, without waiting for it.
#[inline(always)]
pub fn prefetch<T>(_value: &T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    #[allow(unsafe_code, reason = "stable Rust has no other way to prefetch")]
    // SAFETY: the target has SSE, and the instruction reads nothing that a program could see.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>((&raw const *_value).cast());
    }
}
