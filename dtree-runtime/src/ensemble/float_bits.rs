//! Two `f32` operations on bits, for zero and normal numbers only. Without a floating-point unit
//! they take a tenth of the flash that the compiler's routines do.

/// The float that has this sign and exponent if the top bit of `mantissa` is set. Its lowest bit
/// must be set if any below it were lost. Ties round to even.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline)]
fn rounded(mut sign_and_exponent: u32, mut mantissa: u32) -> u32 {
    if mantissa == 0 {
        return 0;
    }
    while mantissa >> 31 == 0 {
        (mantissa, sign_and_exponent) = (mantissa << 1, sign_and_exponent - 1);
    }
    let is_up = (mantissa & 0xff) + (mantissa >> 8 & 1) > 0x80;
    ((sign_and_exponent - 1) << 23) + (mantissa >> 8) + u32::from(is_up)
}

/// `a + b`.
#[inline]
pub(super) fn add(a: u32, b: u32) -> u32 {
    let (large, small) = if a << 1 < b << 1 { (b, a) } else { (a, b) };
    if small << 1 == 0 {
        return large;
    }
    let mantissa = |bits: u32| (bits << 8 | 1 << 31) >> 1;
    let mut aligned = mantissa(small);
    for _ in small << 1 >> 24..large << 1 >> 24 {
        aligned = aligned >> 1 | aligned & 1;
    }
    let aligned = if (a ^ b) >> 31 == 0 { aligned } else { aligned.wrapping_neg() };
    rounded((large >> 23) + 1, mantissa(large).wrapping_add(aligned))
}

/// `count / total`, for `count <= total < 2³¹`.
#[inline]
pub fn ratio(mut count: u32, total: u32) -> u32 {
    let (mut quotient, mut exponent) = (0_u32, 127 + 32);
    while count != 0 && quotient >> 31 == 0 {
        let fits = count >= total;
        (quotient, exponent) = (quotient << 1 | u32::from(fits), exponent - 1);
        count = (if fits { count - total } else { count }) << 1;
    }
    rounded(exponent, quotient | u32::from(count != 0))
}

#[test]
fn they_give_the_bits_that_floats_do() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..200_000 {
        // Short mantissas make ties, and near exponents cancel.
        let [a, b] = [(); 2].map(|()| {
            let mantissa =
                random.u32(..1 << 23) >> random.u32(..24) << random.u32(..24) & 0x7f_ffff;
            (u32::from(random.bool()) << 31 | random.u32(110..140) << 23 | mantissa)
                * u32::from(random.u8(..20) > 0)
        });
        assert_eq!(add(a, b), (f32::from_bits(a) + f32::from_bits(b)).to_bits());
        let total = 1 + (random.u32(..1 << 24) >> random.u32(..24));
        let count = random.u32(..=total);
        assert_eq!(ratio(count, total), (count as f32 / total as f32).to_bits());
    }
}
