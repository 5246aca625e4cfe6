//! The functions that links need, in plain arithmetic. They give the same bits on every target,
//! and a C header repeats them step for step.

/// ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
pub const LN_2_PARTS: [f64; 2] = [45_426.0 / 65_536.0, 1.428_606_820_309_417_3e-6];

/// eˣ = 2ᵏ eʳ, with Taylor's series for the small r.
pub(super) fn exp(x: f64) -> f64 {
    let x = x.clamp(-750.0, 750.0);
    let k = (x * core::f64::consts::LOG2_E + if x < 0.0 { -0.5 } else { 0.5 }) as i32;
    let r = x - f64::from(k) * LN_2_PARTS[0] - f64::from(k) * LN_2_PARTS[1];
    let series = (1..14).rev().fold(1.0, |sum, n| 1.0 + sum * (r * (1.0 / f64::from(n))));
    // In two steps, since 2ᵏ itself may be out of range.
    let power = |k: i32| f64::from_bits(((1023 + k) as u64) << 52);
    series * power(k / 2) * power(k - k / 2)
}

/// ln(1 + y) = 2 artanh(y / (2 + y)), by its series, for y from 0 to 1.
pub(super) fn ln_1p(y: f64) -> f64 {
    let s = y / (2.0 + y);
    let series = (0..18).rev().fold(0.0, |sum, n| 1.0 / f64::from(2 * n + 1) + sum * (s * s));
    2.0 * s * series
}

#[test]
fn they_are_within_a_few_bits_of_the_true_values() {
    let is_near = |own: f64, other: f64, bits| own.to_bits().abs_diff(other.to_bits()) <= bits;
    for step in -80_000..80_000 {
        let (x, y) = (f64::from(step) / 99.7, f64::from(step).abs() / 80_000.0);
        assert!(is_near(exp(x), x.exp(), 1) && is_near(ln_1p(y), y.ln_1p(), 4), "{x} {y}");
    }
    assert_eq!([f64::NEG_INFINITY, 0.0, f64::INFINITY].map(exp), [0.0, 1.0, f64::INFINITY]);
}
