//! The loops over candidate terms, written once for every SIMD level.
//!
//! Every slice over terms has a length that is a multiple of [`PANEL`]. The loops count
//! indices, because chains of zipped iterators are not always inlined into a level's code.

use fearless_simd::prelude::*;

use crate::math::{exp2, log2};

/// Terms are padded to a multiple of this, which is four vectors at the widest level.
pub const PANEL: usize = 64;

/// The log2 weight of a term that cannot be chosen. Finite, so that differences stay numbers.
pub const NEVER: f32 = -1e30;

/// The `index`th vector of `values`.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], index: usize) -> S::f32s {
    S::f32s::from_slice(simd, &values[index * S::f32s::LEN..][..S::f32s::LEN])
}

#[inline(always)]
pub fn store<S: Simd>(vector: S::f32s, values: &mut [f32], index: usize) {
    vector.store_slice(&mut values[index * S::f32s::LEN..][..S::f32s::LEN]);
}

/// One panel of a weighted sum of `count` rows. `row` gives a row's weight and its panel.
#[inline(always)]
pub fn combine<'a, S: Simd>(
    simd: S,
    count: usize,
    row: impl Fn(usize) -> (f32, &'a [f32; PANEL]),
    out: &mut [f32; PANEL],
) {
    for group in 0..PANEL / S::f32s::LEN / 4 {
        // Even and odd rows have their own sums, which hides the latency of an addition.
        let mut sums = [[S::f32s::splat(simd, 0.0); 4]; 2];
        for pair in 0..count.div_ceil(2) {
            for (parity, sums) in sums.iter_mut().enumerate() {
                if 2 * pair + parity == count {
                    break;
                }
                let (factor, values) = row(2 * pair + parity);
                for (k, sum) in sums.iter_mut().enumerate() {
                    *sum = load(simd, values, 4 * group + k).mul_add(factor, *sum);
                }
            }
        }
        for (k, &even) in sums[0].iter().enumerate() {
            store::<S>(even + sums[1][k], out, 4 * group + k);
        }
    }
}

#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f64 {
    let whole = a.len() / S::f32s::LEN;
    let mut sum = S::f32s::splat(simd, 0.0);
    for i in 0..whole {
        sum = load(simd, a, i).mul_add(load(simd, b, i), sum);
    }
    let tail: f32 = (whole * S::f32s::LEN..a.len()).map(|i| a[i] * b[i]).sum();
    f64::from(sum.reduce_sum() + tail)
}

/// At least the lower triangle of the Gram matrix of the first `size` columns, with each row
/// multiplied by its scale. `W` is a multiple of 16.
#[inline(always)]
pub fn lower_gram<S: Simd, const W: usize>(
    simd: S,
    rows: &[[f32; W]],
    scales: &[f32],
    size: usize,
) -> [[f32; W]; W] {
    let mut gram = [[0.0; W]; W];
    for a in 0..size.min(W).div_ceil(8) {
        for b in 0..(8 * a + 8).div_ceil(S::f32s::LEN) {
            let mut sums = [S::f32s::splat(simd, 0.0); 8];
            for (i, row) in rows.iter().enumerate() {
                let x = load(simd, row, b) * (scales[i] * scales[i]);
                for (k, sum) in sums.iter_mut().enumerate() {
                    *sum = x.mul_add(row[8 * a + k], *sum);
                }
            }
            for (k, &sum) in sums.iter().enumerate() {
                store::<S>(sum, &mut gram[8 * a + k], b);
            }
        }
    }
    gram
}

/// Each column's sum of squares, less its part along the unit vector `intercept`, with each row
/// multiplied by its scale.
#[inline(always)]
pub fn centred_squares<S: Simd>(
    simd: S,
    rows: &[[f32; PANEL]],
    scales: &[f32],
    intercept: &[f32],
) -> [f32; PANEL] {
    let mut squares = [0.0; PANEL];
    for group in 0..PANEL / S::f32s::LEN / 4 {
        let mut sums = [(S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 0.0)); 4];
        for (i, row) in rows.iter().enumerate() {
            for (k, (square, mean)) in sums.iter_mut().enumerate() {
                let x = load(simd, row, 4 * group + k) * scales[i];
                (*square, *mean) = (x.mul_add(x, *square), x.mul_add(intercept[i], *mean));
            }
        }
        for (k, &(square, mean)) in sums.iter().enumerate() {
            store::<S>(square - mean * mean, &mut squares, 4 * group + k);
        }
    }
    squares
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
        let (slope, inverse, width) = (
            (-cross / square) as f32,
            (-1.0 / square) as f32,
            along.len(),
        );
        self.cross.resize(width, 0.0);
        self.square.resize(width, 0.0);
        let old = (&from.cross[..width], &from.square[..width]);
        let new = (&mut self.cross[..width], &mut self.square[..width]);
        for i in 0..width / S::f32s::LEN {
            let h = load(simd, along, i);
            store::<S>(h.mul_add(slope, load(simd, old.0, i)), new.0, i);
            store::<S>((h * inverse).mul_add(h, load(simd, old.1, i)), new.1, i);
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
        let (scale, width) = ((-1.0 / self.rss) as f32, out.len());
        let (crosses, squares, prior) =
            (&self.cross[..width], &self.square[..width], &prior[..width]);
        let mut best = S::f32s::splat(simd, NEVER);
        for i in 0..width / S::f32s::LEN {
            let (cross, square) = (load(simd, crosses, i), load(simd, squares, i).max(1.0));
            let left = (cross * cross / square).mul_add(scale, 1.0).max(1e-6);
            let cost = log2(simd, left).mul_add(freedom, log2(simd, square));
            let odds = cost.mul_add(-0.5 * power, load(simd, prior, i));
            store::<S>(odds, out, i);
            best = best.max(odds);
        }
        best.reduce_max()
    }
}

/// Replaces log2 weights by `2^(weight - top)`, and writes the sum of each panel.
#[inline(always)]
pub fn exponentiate<S: Simd>(simd: S, weights: &mut [f32], top: f32, sums: &mut [f32]) {
    for (index, panel) in weights.as_chunks_mut::<PANEL>().0.iter_mut().enumerate() {
        let mut sum = S::f32s::splat(simd, 0.0);
        for i in 0..PANEL / S::f32s::LEN {
            // The floor keeps later products normal.
            let weight = exp2(simd, (load(simd, panel, i) - top).max(-60.0));
            store::<S>(weight, panel, i);
            sum += weight;
        }
        sums[index] = sum.reduce_sum();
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
    let width = weights.len();
    let (crosses, squares) = (&remainder.cross[..width], &remainder.square[..width]);
    let (chances, effects) = (&mut chances[..width], &mut effects[..width]);
    for i in 0..width / S::f32s::LEN {
        let chance = load(simd, weights, i) * scale;
        let coefficient = load(simd, crosses, i) * slab / load(simd, squares, i).max(1.0);
        store::<S>(load(simd, chances, i) + chance, chances, i);
        store::<S>(
            chance.mul_add(coefficient, load(simd, effects, i)),
            effects,
            i,
        );
    }
}
