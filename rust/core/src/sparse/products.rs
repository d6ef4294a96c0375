//! The inner products of one target's regression under one variant of the dynamics.

use fearless_simd::prelude::*;

use super::filter::{Filter, Kind};
use super::lanes::{PANEL, Remainder, centred_squares, combine, dot, lower_gram};
use super::{MAX_TERMS, Sampler, Target, Terms, Variant};
use crate::cholesky::eliminate;

/// The most columns in a model: its terms, the intercept and the response.
const COLUMNS: usize = MAX_TERMS + 2;

/// Cached Gram rows are dropped when they hold more numbers than this.
const CACHE_LIMIT: usize = 1 << 21;

/// The unfiltered columns of one model, side by side: the intercept, the terms, the response.
pub struct Model {
    rows: Vec<[f32; COLUMNS]>,
    /// For each [`Kind`], 1 in the columns of that kind.
    kinds: [[f32; COLUMNS]; 3],
    size: usize,
    scratch: Vec<[f32; COLUMNS]>,
}

impl Model {
    pub fn new(terms: &Terms, chosen: &[usize], response: &[f32]) -> Self {
        let mut rows = vec![[0.0; COLUMNS]; response.len()];
        let mut kinds = [[0.0; COLUMNS]; 3];
        let size = chosen.len() + 2;
        for (row, &value) in rows.iter_mut().zip(response) {
            (row[0], row[size - 1]) = (1.0, value);
        }
        kinds[Kind::Held as usize][0] = 1.0;
        kinds[Kind::Observed as usize][size - 1] = 1.0;
        for (slot, &term) in chosen.iter().enumerate() {
            kinds[terms.kind(term / PANEL) as usize][slot + 1] = 1.0;
            rows.iter_mut()
                .zip(terms.column(term))
                .for_each(|(row, value)| row[slot + 1] = value);
        }
        Self {
            rows,
            kinds,
            size,
            scratch: Vec::new(),
        }
    }
}

/// Terms are scaled by the slab, so that each coefficient has the noise's variance as its prior, and
/// the intercept is projected out. A row of the Gram matrix is computed when its term enters a model.
pub struct Products<'a> {
    terms: &'a Terms<'a>,
    response: &'a [f32],
    filter: Filter,
    pub slab: f32,
    /// The whitened intercept, at unit length.
    intercept: Vec<f32>,
    /// The remainder of the model with no terms.
    pub empty: Remainder,
    /// Where each term's row lies in `gram`.
    places: Vec<u32>,
    gram: Vec<f32>,
}

impl<'a> Products<'a> {
    pub fn new(sampler: &'a Sampler<'a>, variant: &Variant, target: &Target<'a>) -> Self {
        let novelty = sampler.settings.novelty;
        let mut filter = Filter::new(&sampler.timeline, variant, target);
        filter.log_determinant *= f64::from(novelty);
        Self {
            terms: &sampler.terms,
            response: target.response,
            filter,
            slab: variant.slab * novelty.sqrt(),
            intercept: Vec::new(),
            empty: Remainder::default(),
            places: Vec::new(),
            gram: Vec::new(),
        }
    }

    /// The log marginal likelihood of `model`, up to a constant that all variants share.
    #[inline(always)]
    pub fn evidence<S: Simd>(&self, simd: S, model: &mut Model, freedom: f64) -> f64 {
        let [smooth, held, observed] = &model.kinds;
        let taps = |[s, h, o]: &[(f32, f32); 3], lane: usize| {
            let before = s.0 * smooth[lane] + o.0 * observed[lane];
            (
                before,
                s.1 * smooth[lane] + h.1 * held[lane] + observed[lane],
            )
        };
        self.filter.innovate(&model.rows, taps, &mut model.scratch);
        let ridge = f64::from(self.slab).powi(-2);
        let mut factor = [[0.0; COLUMNS]; COLUMNS];
        let mut determinant = 1.0;
        let gram = lower_gram(simd, &model.scratch, &self.filter.scales, model.size);
        for (a, gram) in gram.iter().enumerate() {
            let rest = eliminate(factor.as_flattened_mut(), COLUMNS, a, |b| gram[b].into());
            let rest = rest.max(f64::from(gram[a]) * 1e-6) + 1e-12;
            let penalty = if a == 0 { 0.0 } else { ridge };
            factor[a][a] = (rest + penalty).sqrt();
            if a + 1 == model.size {
                let volume = determinant * f64::from(self.slab).powi(model.size as i32 - 2);
                let rss = rest + self.filter.scatter;
                return -volume.ln() - 0.5 * (self.filter.log_determinant + freedom * rss.ln());
            }
            determinant *= factor[a][a];
        }
        unreachable!("a model ends with its response")
    }

    /// Computes the products with every term, which only the variants that a chain visits need.
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, simd: S) {
        let width = self.terms.width();
        if self.places.is_empty() || self.gram.len() > CACHE_LIMIT {
            self.places = vec![u32::MAX; width];
            self.gram.clear();
        }
        if !self.intercept.is_empty() {
            return;
        }
        self.intercept = self
            .filter
            .whiten(&vec![1.0; self.response.len()], Kind::Held);
        let scale = dot(simd, &self.intercept, &self.intercept)
            .max(1e-30)
            .powf(-0.5) as f32;
        self.intercept.iter_mut().for_each(|x| *x *= scale);
        let response = self.centred(simd, self.response, Kind::Observed);
        self.empty.rss = dot(simd, &response, &response) + self.filter.scatter + 1e-12;
        let mut cross = vec![0.0; width];
        self.multiply(simd, &response, self.slab, &mut cross);
        self.empty.cross = cross;
        let mut scratch = Vec::new();
        for index in 0..width / PANEL {
            let (panel, kind) = (self.terms.panel(index), self.terms.kind(index));
            self.filter
                .innovate(panel, |taps, _| taps[kind as usize], &mut scratch);
            let squares = centred_squares(simd, &scratch, &self.filter.scales, &self.intercept);
            self.empty
                .square
                .extend(squares.iter().map(|x| 1.0 + x * self.slab * self.slab));
        }
    }

    #[inline(always)]
    fn centred<S: Simd>(&self, simd: S, column: &[f32], kind: Kind) -> Vec<f32> {
        let mut column = self.filter.whiten(column, kind);
        let mean = dot(simd, &column, &self.intercept) as f32;
        column
            .iter_mut()
            .zip(&self.intercept)
            .for_each(|(x, one)| *x -= mean * one);
        column
    }

    /// The inner product of `scale * vector` with every whitened term.
    #[inline(always)]
    fn multiply<S: Simd>(&self, simd: S, vector: &[f32], scale: f32, out: &mut [f32]) {
        let mut factors = self.filter.transpose(vector);
        for factors in &mut factors {
            factors.iter_mut().for_each(|x| *x *= scale);
        }
        for (index, out) in out.as_chunks_mut().0.iter_mut().enumerate() {
            let panel = self.terms.panel(index);
            let factors = &factors[self.terms.kind(index) as usize][..panel.len()];
            combine(simd, panel.len(), |row| (factors[row], &panel[row]), out);
        }
    }

    /// The whitened response, less the intercept and the `chosen` terms.
    #[inline(always)]
    pub fn residuals<S: Simd>(&self, simd: S, chosen: &[usize], coefficients: &[f64]) -> Vec<f32> {
        let mut left = self.centred(simd, self.response, Kind::Observed);
        for (&term, &coefficient) in chosen.iter().zip(coefficients) {
            for (left, x) in left.iter_mut().zip(self.centred_term(simd, term)) {
                *left -= coefficient as f32 * self.slab * x;
            }
        }
        left
    }

    #[inline(always)]
    fn centred_term<S: Simd>(&self, simd: S, term: usize) -> Vec<f32> {
        let column: Vec<f32> = self.terms.column(term).collect();
        self.centred(simd, &column, self.terms.kind(term / PANEL))
    }

    /// Makes [`Self::row`] available for `term`.
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, simd: S, term: usize) {
        if self.places[term] == u32::MAX {
            let mut gram = std::mem::take(&mut self.gram);
            let (end, width) = (gram.len(), self.places.len());
            let column = self.centred_term(simd, term);
            gram.resize(end + width, 0.0);
            self.multiply(simd, &column, self.slab * self.slab, &mut gram[end..]);
            (self.places[term], self.gram) = ((end / width) as u32, gram);
        }
    }

    /// The inner products of one term with all terms.
    #[inline(always)]
    pub fn row(&self, term: usize) -> &[f32] {
        let width = self.places.len();
        &self.gram[self.places[term] as usize * width..][..width]
    }
}
