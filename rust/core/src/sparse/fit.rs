//! One target's ridge regression on a changing set of terms, under one variant of the dynamics.

use fearless_simd::prelude::*;

use super::MAX_TERMS;
use super::lanes::{Remainder, combine};
use super::products::Products;

/// A model, kept so that every one-term change can be scored in one pass over the candidates.
#[derive(Default)]
pub struct Fit {
    pub terms: Vec<usize>,
    /// The posterior mean of each term's coefficient.
    pub coefficients: Vec<f64>,
    /// The inverse of the terms' Gram matrix plus the identity.
    inverse: [[f64; MAX_TERMS]; MAX_TERMS],
    pub remainder: Remainder,
    /// The remainder without the term last given to [`Self::look_without`].
    pub without: Remainder,
    along: Vec<f32>,
}

impl Fit {
    /// Fits `terms` from the beginning, which also clears the rounding errors of updates.
    #[inline(always)]
    pub fn reset<S: Simd>(&mut self, simd: S, products: &mut Products, terms: &[usize]) {
        products.prepare(simd);
        self.terms.clear();
        self.coefficients.clear();
        self.remainder.clone_from(&products.empty);
        self.along.resize(products.empty.cross.len(), 0.0);
        for &term in terms {
            self.add(simd, products, term);
        }
    }

    #[inline(always)]
    fn combine_rows<S: Simd>(&mut self, simd: S, products: &Products, factors: &[f64]) {
        let mut rows = [(0.0, &[][..]); MAX_TERMS];
        for ((row, &factor), &term) in rows.iter_mut().zip(factors).zip(&self.terms) {
            *row = (factor as f32, products.row(term).as_chunks().0);
        }
        for (index, out) in self.along.as_chunks_mut().0.iter_mut().enumerate() {
            combine(
                simd,
                self.terms.len(),
                |a| (rows[a].0, &rows[a].1[index]),
                out,
            );
        }
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, products: &mut Products, term: usize) {
        products.load(simd, term);
        let (k, row) = (self.terms.len(), products.row(term));
        // The part of the new term that the others leave is this combination of the terms.
        let mut factors = [0.0; MAX_TERMS];
        factors[k] = 1.0;
        let mut square = f64::from(row[term]);
        let mut cross = f64::from(products.empty.cross[term]);
        for (a, &other) in self.terms.iter().enumerate() {
            let pairs = self.terms.iter().zip(&self.inverse[a]);
            factors[a] = -pairs
                .map(|(&b, inverse)| inverse * f64::from(row[b]))
                .sum::<f64>();
            square += factors[a] * f64::from(row[other]);
            cross -= self.coefficients[a] * f64::from(row[other]);
        }
        let square = 1.0 + square.max(0.0);
        self.terms.push(term);
        self.coefficients.push(0.0);
        for a in 0..=k {
            (self.inverse[a][k], self.inverse[k][a]) = (0.0, 0.0);
        }
        for a in 0..=k {
            let share = factors[a] / square;
            self.coefficients[a] += share * cross;
            for (entry, factor) in self.inverse[a].iter_mut().zip(&factors[..=k]) {
                *entry += share * factor;
            }
        }
        self.combine_rows(simd, products, &factors);
        self.without
            .project(simd, &self.remainder, &self.along, cross, square);
        std::mem::swap(&mut self.remainder, &mut self.without);
    }

    /// Fills [`Self::without`] for the term in `slot`, and leaves the model as it is.
    #[inline(always)]
    pub fn look_without<S: Simd>(&mut self, simd: S, products: &Products, slot: usize) {
        let factors = self.inverse[slot];
        self.combine_rows(simd, products, &factors);
        self.without.project(
            simd,
            &self.remainder,
            &self.along,
            self.coefficients[slot],
            -factors[slot],
        );
    }

    /// Drops the term in `slot`, straight after [`Self::look_without`].
    #[inline(always)]
    pub fn remove(&mut self, slot: usize) {
        let (last, factors) = (self.terms.len() - 1, self.inverse[slot]);
        let coefficient = self.coefficients[slot];
        for a in 0..=last {
            let share = factors[a] / factors[slot];
            self.coefficients[a] -= share * coefficient;
            for (entry, factor) in self.inverse[a].iter_mut().zip(&factors[..=last]) {
                *entry -= share * factor;
            }
            self.inverse[a].swap(slot, last);
        }
        self.inverse.swap(slot, last);
        self.terms.swap_remove(slot);
        self.coefficients.swap_remove(slot);
        std::mem::swap(&mut self.remainder, &mut self.without);
    }
}
