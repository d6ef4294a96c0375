//! Powers and logarithms of 2 across SIMD lanes, good to about 3e-6.
//!
//! Each splits its argument into a whole exponent and a fraction, and fits the fraction with a
//! minimax polynomial. AVX-512 has instructions for the splitting; other levels work on the bits.

use fearless_simd::prelude::*;

/// `2^f - 1` for `f` in [0, 1], by rising powers from the first.
const EXP2: [f32; 4] = [0.693_044_84, 0.241_280_33, 0.052_242_205, 0.013_426_852];
/// `log2(1 + f)` for `f` in [0, 1], by rising powers from the first.
const LOG2: [f32; 6] = [
    1.442_553_2,
    -0.718_281_75,
    0.458_269_8,
    -0.279_535_9,
    0.123_449_2,
    -0.026_456_596,
];
const MANTISSA_BITS: u32 = 23;
const ONE: i32 = 1f32.to_bits() as i32;

/// `2^x`. Beyond the range of `f32` the result is at most 1e-37, or at least 1e37.
#[inline(always)]
pub fn exp2<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let one = S::f32s::splat(simd, 1.0);
    #[cfg(target_arch = "x86_64")]
    if let Some(wide) = simd.level().as_avx512() {
        let (fraction, x) = (avx512::fraction(wide, x.as_slice()), x.as_slice());
        let power = series(simd, &EXP2, S::f32s::from_slice(simd, &*fraction), one);
        return S::f32s::from_slice(simd, &*avx512::scale(wide, power.as_slice(), x));
    }
    let x = x.max(-125.0).min(126.0);
    let whole = x.floor();
    let power: S::i32s = series(simd, &EXP2, x - whole, one).bitcast();
    (power + (whole.to_int::<S::i32s>() << MANTISSA_BITS)).bitcast()
}

/// `log2(x)`, for a normal, positive `x`.
#[inline(always)]
pub fn log2<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    #[cfg(target_arch = "x86_64")]
    if let Some(wide) = simd.level().as_avx512() {
        let (mantissa, exponent) = avx512::split(wide, x.as_slice());
        let fraction = S::f32s::from_slice(simd, &*mantissa) - 1.0;
        return series(simd, &LOG2, fraction, S::f32s::from_slice(simd, &*exponent));
    }
    let bits: S::i32s = x.bitcast();
    let exponent = ((bits - ONE) >> MANTISSA_BITS).to_float();
    let mantissa: S::f32s = ((bits & ((1 << MANTISSA_BITS) - 1)) | ONE).bitcast();
    series(simd, &LOG2, mantissa - 1.0, exponent)
}

/// `constant + terms[0] * x + terms[1] * x^2 + ...`, by Horner's rule.
#[inline(always)]
fn series<S: Simd, const N: usize>(
    simd: S,
    terms: &[f32; N],
    x: S::f32s,
    constant: S::f32s,
) -> S::f32s {
    let mut sum = S::f32s::splat(simd, terms[N - 1]);
    for &term in terms[..N - 1].iter().rev() {
        sum = sum.mul_add(x, term);
    }
    sum.mul_add(x, constant)
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use core::arch::x86_64::*;

    use fearless_simd::{Avx512, f32x16, kernel, prelude::*};

    type Lanes = f32x16<Avx512>;

    kernel!(
        /// `x - floor(x)`.
        #[inline(always)]
        pub fn fraction(simd: Avx512, x: &[f32]) -> Lanes {
            const DOWN: i32 = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC;
            _mm512_reduce_ps::<DOWN>(Lanes::from_slice(simd, x).into()).simd_into(simd)
        }
    );

    kernel!(
        /// `value * 2^floor(x)`.
        #[inline(always)]
        pub fn scale(simd: Avx512, value: &[f32], x: &[f32]) -> Lanes {
            let (value, x) = (Lanes::from_slice(simd, value), Lanes::from_slice(simd, x));
            _mm512_scalef_ps(value.into(), x.into()).simd_into(simd)
        }
    );

    kernel!(
        /// The mantissa, in [1, 2), and the exponent.
        #[inline(always)]
        pub fn split(simd: Avx512, x: &[f32]) -> (Lanes, Lanes) {
            let x = Lanes::from_slice(simd, x).into();
            let mantissa = _mm512_getmant_ps::<_MM_MANT_NORM_1_2, _MM_MANT_SIGN_ZERO>(x);
            (
                mantissa.simd_into(simd),
                _mm512_getexp_ps(x).simd_into(simd),
            )
        }
    );
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::simd::levels;

    #[inline(always)]
    fn both<S: Simd>(simd: S, x: f32) -> (f32, f32) {
        let power = exp2(simd, S::f32s::splat(simd, x));
        let log = log2(simd, S::f32s::splat(simd, x.exp2()));
        (power[0], log[0])
    }

    #[test]
    fn every_level_agrees_with_the_standard_library() {
        for (name, level) in levels() {
            for x in (-3000..3000).map(|i| i as f32 * 0.01) {
                let (power, log) = dispatch!(level, simd => both(simd, x));
                assert!((power / x.exp2() - 1.0).abs() < 4e-6, "{name}: 2^{x}");
                assert!((log - x).abs() < 4e-6, "{name}: log2(2^{x})");
            }
        }
    }

    #[test]
    fn powers_out_of_range_do_not_wrap_around() {
        for (name, level) in levels() {
            let power = |x| dispatch!(level, simd => both(simd, x)).0;
            assert!(power(500.0) > 1e37, "{name}");
            assert!((0.0..1e-37).contains(&power(-500.0)), "{name}");
        }
    }
}
