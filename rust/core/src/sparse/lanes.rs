//! The loops over candidate terms, written once for every SIMD level.
//!
//! Every slice over terms has a length that is a multiple of [`PANEL`].

use fearless_simd::prelude::*;

/// Terms are padded to a multiple of this, which is four vectors at the widest level.
pub const PANEL: usize = 64;

/// The log2 weight of a term that cannot be chosen. Finite, so that differences stay numbers.
pub const NEVER: f32 = -1e30;

/// `out = sum of factor * row`.
#[inline(always)]
pub fn combine<'a, S: Simd>(
    simd: S,
    rows: impl Iterator<Item = (f32, &'a [f32])> + Clone,
    out: &mut [f32],
) {
    let lanes = S::f32s::LEN;
    for (index, out) in out.chunks_exact_mut(4 * lanes).enumerate() {
        let mut sums = [S::f32s::splat(simd, 0.0); 4];
        for (factor, row) in rows.clone() {
            let row = &row[index * 4 * lanes..][..4 * lanes];
            for (sum, x) in sums.iter_mut().zip(row.chunks_exact(lanes)) {
                *sum = S::f32s::from_slice(simd, x).mul_add(factor, *sum);
            }
        }
        for (sum, out) in sums.iter().zip(out.chunks_exact_mut(lanes)) {
            sum.store_slice(out);
        }
    }
}

#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f64 {
    let (a, b) = (a.chunks_exact(S::f32s::LEN), b.chunks_exact(S::f32s::LEN));
    let tail: f32 = a
        .remainder()
        .iter()
        .zip(b.remainder())
        .map(|(a, b)| a * b)
        .sum();
    let mut sum = S::f32s::splat(simd, 0.0);
    for (a, b) in a.zip(b) {
        sum = S::f32s::from_slice(simd, a).mul_add(S::f32s::from_slice(simd, b), sum);
    }
    f64::from(sum.reduce_sum() + tail)
}

/// At least the lower triangle of the Gram matrix of the first `size` columns, with each row
/// multiplied by its scale. `W` is a multiple of 16.
#[inline(always)]
pub fn lower_gram<S: Simd, const W: usize>(
    simd: S,
    rows: &[[f32; W]],
    scales: impl Iterator<Item = f32> + Clone,
    size: usize,
) -> [[f32; W]; W] {
    let lanes = S::f32s::LEN;
    let mut gram = [[0.0; W]; W];
    for a in (0..size.min(W)).step_by(8) {
        for b in (0..a + 8).step_by(lanes) {
            let mut sums = [S::f32s::splat(simd, 0.0); 8];
            for (row, scale) in rows.iter().zip(scales.clone()) {
                let x = S::f32s::from_slice(simd, &row[b..b + lanes]) * (scale * scale);
                for (sum, &factor) in sums.iter_mut().zip(&row[a..a + 8]) {
                    *sum = x.mul_add(factor, *sum);
                }
            }
            for (sum, line) in sums.iter().zip(&mut gram[a..]) {
                sum.store_slice(&mut line[b..b + lanes]);
            }
        }
    }
    gram
}

/// log2 of positive, normal numbers. The error is relative near 1, where the caller multiplies
/// it by half the number of rows.
#[inline(always)]
fn log2<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    const SQRT_HALF: i32 = 0x3f35_04f3;
    let bits: S::i32s = x.bitcast();
    let exponent = (bits - SQRT_HALF) >> 23;
    let mantissa: S::f32s = (bits - (exponent << 23)).bitcast();
    // The series of 2 atanh(s) / ln 2, with |s| < 0.172.
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let s2 = s * s;
    let series = S::f32s::splat(simd, 0.412_198_6)
        .mul_add(s2, 0.577_078)
        .mul_add(s2, 0.961_796_7)
        .mul_add(s2, 2.885_39);
    series.mul_add(s, exponent.to_float::<S::f32s>())
}

/// 2^x for x <= 0, to four digits. It stops at 2^-60, which keeps later products normal.
#[inline(always)]
fn exp2<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let x = x.max(-60.0);
    let whole = x.round_ties_even();
    let f = x - whole;
    let series = S::f32s::splat(simd, 0.009_618_129)
        .mul_add(f, 0.055_504_11)
        .mul_add(f, 0.240_226_5)
        .mul_add(f, std::f32::consts::LN_2)
        .mul_add(f, 1.0);
    (series.bitcast::<S::i32s>() + (whole.to_int::<S::i32s>() << 23)).bitcast()
}

/// What a model leaves unexplained, as seen from each candidate term.
#[derive(Clone, Default)]
pub struct Remainder {
    /// The term's inner product with the residual.
    pub cross: Vec<f32>,
    /// One, plus the part of the term's sum of squares that the model does not explain.
    pub square: Vec<f32>,
    /// The penalised residual sum of squares.
    pub rss: f64,
}

impl Remainder {
    /// Becomes `from`, less a direction that has the inner products `along` with the terms, `cross`
    /// with the residual and `square` with itself. A negative `square` gives the direction back.
    #[inline(always)]
    pub fn project<S: Simd>(
        &mut self,
        simd: S,
        from: &Self,
        along: &[f32],
        cross: f64,
        square: f64,
    ) {
        let lanes = S::f32s::LEN;
        let (slope, inverse) = ((-cross / square) as f32, (-1.0 / square) as f32);
        self.cross.resize(along.len(), 0.0);
        self.square.resize(along.len(), 0.0);
        let old = from
            .cross
            .chunks_exact(lanes)
            .zip(from.square.chunks_exact(lanes));
        let new = self
            .cross
            .chunks_exact_mut(lanes)
            .zip(self.square.chunks_exact_mut(lanes));
        for ((h, old), new) in along.chunks_exact(lanes).zip(old).zip(new) {
            let h = S::f32s::from_slice(simd, h);
            h.mul_add(slope, S::f32s::from_slice(simd, old.0))
                .store_slice(new.0);
            (h * inverse)
                .mul_add(h, S::f32s::from_slice(simd, old.1))
                .store_slice(new.1);
        }
        self.rss = (from.rss - cross * cross / square).max(from.rss * 1e-6);
    }

    /// Writes the log2 posterior odds of adding each term, and returns the largest.
    ///
    /// `prior` holds log2 prior odds. The Bayes factor is raised to `power`.
    #[inline(always)]
    pub fn log_odds<S: Simd>(
        &self,
        simd: S,
        prior: &[f32],
        (freedom, power): (f32, f32),
        out: &mut [f32],
    ) -> f32 {
        let lanes = S::f32s::LEN;
        let scale = (-1.0 / self.rss) as f32;
        let mut best = S::f32s::splat(simd, NEVER);
        let data = self
            .cross
            .chunks_exact(lanes)
            .zip(self.square.chunks_exact(lanes));
        for ((data, prior), out) in data
            .zip(prior.chunks_exact(lanes))
            .zip(out.chunks_exact_mut(lanes))
        {
            let cross = S::f32s::from_slice(simd, data.0);
            let square = S::f32s::from_slice(simd, data.1).max(1.0);
            let left = (cross * cross / square).mul_add(scale, 1.0).max(1e-6);
            let cost = log2(simd, left).mul_add(freedom, log2(simd, square));
            let odds = cost.mul_add(-0.5 * power, S::f32s::from_slice(simd, prior));
            odds.store_slice(out);
            best = best.max(odds);
        }
        best.reduce_max()
    }
}

/// Replaces log2 weights by `2^(weight - top)`, and writes the sum of each panel.
#[inline(always)]
pub fn exponentiate<S: Simd>(simd: S, weights: &mut [f32], top: f32, sums: &mut [f32]) {
    for (panel, total) in weights.chunks_exact_mut(PANEL).zip(sums) {
        let mut sum = S::f32s::splat(simd, 0.0);
        for chunk in panel.chunks_exact_mut(S::f32s::LEN) {
            let weight = exp2(simd, S::f32s::from_slice(simd, chunk) - top);
            weight.store_slice(chunk);
            sum += weight;
        }
        *total = sum.reduce_sum();
    }
}

/// Adds each term's chance to be drawn, `scale * weights`, to `chances`, and that times the
/// coefficient that it would get to `effects`.
#[inline(always)]
pub fn tally<S: Simd>(
    simd: S,
    remainder: &Remainder,
    (weights, scale): (&[f32], f32),
    slab: f32,
    (chances, effects): (&mut [f32], &mut [f32]),
) {
    let lanes = S::f32s::LEN;
    let data = remainder
        .cross
        .chunks_exact(lanes)
        .zip(remainder.square.chunks_exact(lanes));
    let to = chances
        .chunks_exact_mut(lanes)
        .zip(effects.chunks_exact_mut(lanes));
    for ((weights, data), to) in weights.chunks_exact(lanes).zip(data).zip(to) {
        let chance = S::f32s::from_slice(simd, weights) * scale;
        let coefficient =
            S::f32s::from_slice(simd, data.0) / S::f32s::from_slice(simd, data.1).max(1.0);
        (S::f32s::from_slice(simd, to.0) + chance).store_slice(to.0);
        chance
            .mul_add(coefficient * slab, S::f32s::from_slice(simd, to.1))
            .store_slice(to.1);
    }
}
