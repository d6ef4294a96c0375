//! The Markov chain over one target's sets of terms.
//!
//! A step sets aside one term of the model, or none, and draws what takes its place from all
//! candidates at once, in proportion to their exact posterior. So one step can add, drop or swap,
//! and regulators with the same profile trade places freely.

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::estimate::{Draw, Estimate};
use super::fit::Fit;
use super::lanes::{NEVER, PANEL, exponentiate};
use super::products::{Model, Products};
use super::{MAX_TERMS, Posterior, Sampler, Settings, Target};

pub struct Chain<'a> {
    sampler: &'a Sampler<'a>,
    target: &'a Target<'a>,
    /// The number of measurements, less one for the intercept.
    freedom: f32,
    variants: Vec<Products<'a>>,
    variant: usize,
    fit: Fit,
    random: Xoshiro256PlusPlus,
    /// log2 prior odds of adding each term to the terms held.
    odds: Vec<f32>,
    weights: Vec<f32>,
    panel_sums: Vec<f32>,
    estimate: Estimate<'a>,
}

impl<'a> Chain<'a> {
    pub fn new(sampler: &'a Sampler<'a>, target: &'a Target<'a>) -> Self {
        let width = sampler.terms.width();
        let products = |variant| Products::new(sampler, variant, target);
        Self {
            sampler,
            target,
            freedom: (sampler.settings.novelty * target.counts.iter().sum::<f32>() - 1.0).max(0.0),
            variants: sampler.variants.iter().map(products).collect(),
            variant: 0,
            fit: Fit::default(),
            random: Xoshiro256PlusPlus::seed_from_u64(target.seed),
            odds: vec![NEVER; width],
            weights: vec![0.0; width],
            panel_sums: vec![0.0; width / PANEL],
            estimate: Estimate::new(sampler),
        }
    }

    #[inline(always)]
    pub fn run<S: Simd>(mut self, simd: S) -> Posterior {
        let Settings {
            burn_in,
            chain_steps,
            least_steps,
            most_steps,
            tolerance,
            variant_period,
            ..
        } = self.sampler.settings;
        let mut check = if least_steps < most_steps {
            least_steps.div_ceil(2)
        } else {
            most_steps
        };
        let mut earlier: Vec<f32> = Vec::new();
        let mut model = self.target.model;
        loop {
            self.start(simd, std::mem::take(&mut model));
            for step in 0..burn_in + chain_steps {
                let record = step >= burn_in;
                if step == 0 || step.abs_diff(burn_in) % variant_period == 0 {
                    self.draw_variant(simd, record);
                }
                self.step(simd, record);
                if self.estimate.steps == check {
                    let mut posterior = self.estimate.posterior();
                    let changes = posterior.groups.iter().zip(&earlier);
                    let change: f32 = changes.map(|(a, b)| (a - b) * (a - b)).sum();
                    if check == most_steps || (!earlier.is_empty() && change.sqrt() < tolerance) {
                        let Fit {
                            terms,
                            coefficients,
                            ..
                        } = &self.fit;
                        posterior.residuals =
                            self.variants[self.variant].residuals(simd, terms, coefficients);
                        posterior.model = terms.iter().map(|&term| term as i32).collect();
                        posterior.model.resize(MAX_TERMS, -1);
                        return posterior;
                    }
                    (earlier, check) = (posterior.groups, most_steps.min(2 * check));
                }
            }
        }
    }

    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, model: &[i32]) {
        self.fit.terms = model.iter().filter_map(|&t| t.try_into().ok()).collect();
        for group in 0..self.sampler.members.len() {
            self.price(group, None);
        }
        if let Some(variant) = self
            .sampler
            .settings
            .first_variant
            .filter(|_| model.is_empty())
        {
            self.variant = variant;
            self.fit.reset(simd, &mut self.variants[variant], &[]);
            self.step(simd, false);
        }
    }

    /// Sets the prior odds of a group's terms, given the model without the term in `aside`.
    #[inline(always)]
    fn price(&mut self, group: usize, aside: Option<usize>) {
        let terms = &self.sampler.terms;
        let held = self.fit.terms.iter().enumerate();
        let held = held
            .filter(|&(slot, &term)| Some(slot) != aside && terms.groups[term] as usize == group);
        let odds = if held.clone().next().is_some() {
            terms.extra_odds
        } else {
            self.target.group_odds[group]
        };
        for &term in &self.sampler.members[group] {
            self.odds[term] = ((odds + terms.log_shares[term]) * LOG2_E).max(NEVER);
        }
        for (_, &term) in held {
            self.odds[term] = NEVER;
        }
    }

    #[inline(always)]
    fn draw_variant<S: Simd>(&mut self, simd: S, record: bool) {
        let terms = self.fit.terms.clone();
        let mut model = Model::new(&self.sampler.terms, &terms, self.target.response);
        let mut weights = Vec::with_capacity(self.variants.len());
        for (products, variant) in self.variants.iter().zip(self.sampler.variants) {
            let evidence = products.evidence(simd, &mut model, f64::from(self.freedom));
            weights.push(
                evidence * f64::from(self.sampler.settings.power) + f64::from(variant.log_prior),
            );
        }
        let top = weights.iter().copied().fold(f64::MIN, f64::max);
        let weights: Vec<f32> = weights.iter().map(|w| (w - top).exp() as f32).collect();
        let total: f32 = weights.iter().sum();
        if record {
            self.estimate
                .variants
                .iter_mut()
                .zip(&weights)
                .for_each(|(sum, w)| *sum += w / total);
        }
        self.variant = locate(&weights, total * self.random.random::<f32>()).0;
        self.fit
            .reset(simd, &mut self.variants[self.variant], &terms);
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, record: bool) {
        let size = self.fit.terms.len();
        let slot = self.random.random_range(0..=size);
        let aside = (slot < size).then_some(slot);
        let old = aside.map(|slot| self.fit.terms[slot]);
        if let Some(term) = old {
            self.fit
                .look_without(simd, &self.variants[self.variant], slot);
            self.price(self.sampler.terms.groups[term] as usize, aside);
        }
        let held = size - usize::from(aside.is_some());
        let remainder = if aside.is_some() {
            &self.fit.without
        } else {
            &self.fit.remainder
        };
        let best = remainder.log_odds(
            simd,
            &self.odds,
            (self.freedom, self.sampler.settings.power),
            &mut self.weights,
        );
        // A model of k terms picks each of its k + 1 moves equally often; this ratio undoes that.
        let nothing = if held < MAX_TERMS {
            ((held + 2) as f32 / (held + 1) as f32).log2()
        } else {
            -NEVER
        };
        let top = best.max(nothing);
        exponentiate(simd, &mut self.weights, top, &mut self.panel_sums);
        let something: f32 = self.panel_sums.iter().sum();
        let total = something + (nothing - top).exp2();
        let point = total * self.random.random::<f32>();
        let new = (point < something).then(|| {
            let (panel, rest) = locate(&self.panel_sums, point);
            panel * PANEL + locate(&self.weights[panel * PANEL..][..PANEL], rest).0
        });
        // Rounding can land on a term that is ruled out.
        let new = new.filter(|&term| self.odds[term] > NEVER);
        if record {
            let mut terms = [0; MAX_TERMS];
            terms[..size].copy_from_slice(&self.fit.terms);
            terms.swap(slot.min(MAX_TERMS - 1), held.min(MAX_TERMS - 1));
            let draw = Draw {
                held: &terms[..held],
                remainder,
                weights: &self.weights,
                total,
                slab: self.variants[self.variant].slab,
            };
            self.estimate.record(simd, &draw);
            self.estimate.visit(&draw, old, new);
        }
        if new != old {
            if let Some(slot) = aside {
                self.fit.remove(slot);
            }
            if let Some(term) = new {
                self.fit.add(simd, &mut self.variants[self.variant], term);
            }
        }
        if let Some(term) = new {
            self.price(self.sampler.terms.groups[term] as usize, None);
        }
    }
}

/// The index at which the running sum of `weights` passes `point`, and how far into it.
#[inline(always)]
fn locate(weights: &[f32], mut point: f32) -> (usize, f32) {
    for (index, &weight) in weights.iter().enumerate() {
        if point < weight {
            return (index, point);
        }
        point -= weight;
    }
    (weights.len() - 1, 0.0)
}
