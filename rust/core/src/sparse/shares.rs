//! What the targets' Bayes factors say of the share of targets on which each group acts.
//!
//! If a group acts on a share `s` of the targets, a target with the Bayes factor `f` for it has the
//! likelihood `1 + s (f - 1)`. Both functions take targets x groups `factors`, with whole panels
//! of groups, and a grid of `shares`.

use fearless_simd::{Level, dispatch, prelude::*};

use super::lanes::{PANEL, load, store};
use crate::Result;
use crate::error::require;
use crate::math::{exp2, log2};

pub struct Factors<'a> {
    values: &'a [f32],
    groups: usize,
    shares: &'a [f32],
}

impl<'a> Factors<'a> {
    pub fn new(values: &'a [f32], groups: usize, shares: &'a [f32]) -> Result<Self> {
        let whole =
            groups > 0 && groups.is_multiple_of(PANEL) && values.len().is_multiple_of(groups);
        require(
            whole,
            "the number of groups",
            "that of whole panels",
            groups,
        )?;
        Ok(Self {
            values,
            groups,
            shares,
        })
    }

    /// Shares x groups: the log-likelihood of all the targets.
    pub fn log_likelihoods(&self, level: Level) -> Vec<f32> {
        let mut sums = vec![0.0; self.shares.len() * self.groups];
        dispatch!(level, simd => self.add_logs(simd, &mut sums));
        sums.iter().map(|x| x * std::f32::consts::LN_2).collect()
    }

    #[inline(always)]
    fn add_logs<S: Simd>(&self, simd: S, sums: &mut [f32]) {
        for target in self.values.chunks(self.groups) {
            for (sums, &share) in sums.chunks_mut(self.groups).zip(self.shares) {
                for i in 0..self.groups / S::f32s::LEN {
                    let log = log2(simd, load(simd, target, i).mul_add(share, 1.0 - share));
                    store::<S>(load(simd, sums, i) + log, sums, i);
                }
            }
        }
    }

    /// Targets x groups: the mean share under `posterior` (shares x groups), once the target's own
    /// likelihood, raised to `power`, is taken out of it.
    pub fn leave_one_out(&self, level: Level, posterior: &[f32], power: f32) -> Result<Vec<f32>> {
        let size = self.shares.len() * self.groups;
        require(
            posterior.len() == size,
            "the size of the posterior",
            size,
            posterior.len(),
        )?;
        let mut means = vec![0.0; self.values.len()];
        dispatch!(level, simd => self.reweigh(simd, posterior, power, &mut means));
        Ok(means)
    }

    #[inline(always)]
    fn reweigh<S: Simd>(&self, simd: S, posterior: &[f32], power: f32, means: &mut [f32]) {
        let rows = means.chunks_mut(self.groups);
        for (target, means) in self.values.chunks(self.groups).zip(rows) {
            for i in 0..self.groups / S::f32s::LEN {
                let (factor, zero) = (load(simd, target, i), S::f32s::splat(simd, 0.0));
                let (mut total, mut weighted) = (zero, zero);
                for (index, &share) in self.shares.iter().enumerate() {
                    let own = log2(simd, factor.mul_add(share, 1.0 - share)) * -power;
                    let weight = load(simd, &posterior[index * self.groups..], i) * exp2(simd, own);
                    (total, weighted) = (total + weight, weight.mul_add(share, weighted));
                }
                store::<S>(weighted / total, means, i);
            }
        }
    }
}
