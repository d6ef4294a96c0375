//! Posterior means from the probabilities of a chain's draws, rather than from their outcomes.
//!
//! A step that holds `k` terms and draws a term reaches a model that offers this step once in
//! `k + 2`. So `(k + 2)` times the term's chance, averaged over steps, estimates the probability
//! that the term is in the model. A weak term is thus not credited for the steps that it happened
//! to stay, which would swamp its true probability in a short chain. For a sure term that average
//! is noisy, so it is set against the steps in which the term was absent.

use fearless_simd::prelude::*;

use super::lanes::{Remainder, tally};
use super::{Posterior, Sampler};

/// One step's weights for what may be drawn.
pub struct Draw<'a> {
    /// The terms that stay in the model whatever is drawn.
    pub held: &'a [usize],
    pub remainder: &'a Remainder,
    pub weights: &'a [f32],
    /// The sum of `weights` and of the weight of drawing nothing.
    pub total: f32,
    pub slab: f32,
}

/// Sums over the recorded steps of one target.
pub struct Estimate<'a> {
    sampler: &'a Sampler<'a>,
    pub steps: usize,
    /// For each term: its weighted chances, and those times its coefficient.
    chances: Vec<f32>,
    effects: Vec<f32>,
    /// For each group: how long it was in the model, and what its chances overstate.
    held: Vec<Held>,
    pub variants: Vec<f32>,
}

#[derive(Clone, Default)]
struct Held {
    /// The steps that ended with the group in the model.
    steps: f32,
    /// A model with `j` terms of the group is reached from `j` steps, and must count once.
    repeats: f32,
}

impl<'a> Estimate<'a> {
    pub fn new(sampler: &'a Sampler<'a>) -> Self {
        let width = sampler.terms.width();
        Self {
            sampler,
            steps: 0,
            chances: vec![0.0; width],
            effects: vec![0.0; width],
            held: vec![Held::default(); sampler.members.len()],
            variants: vec![0.0; sampler.variants.len()],
        }
    }

    #[inline(always)]
    pub fn record<S: Simd>(&mut self, simd: S, draw: &Draw) {
        let (groups, scale) = (
            self.sampler.terms.groups,
            (draw.held.len() + 2) as f32 / draw.total,
        );
        self.steps += 1;
        let to = (&mut self.chances[..], &mut self.effects[..]);
        tally(simd, draw.remainder, (draw.weights, scale), draw.slab, to);
        for (slot, &term) in draw.held.iter().enumerate() {
            let alike = |other: &&usize| groups[**other] == groups[term];
            if draw.held[..slot].iter().find(alike).is_none() {
                let group = groups[term] as usize;
                let count = draw.held.iter().filter(alike).count() as f32;
                let members = &self.sampler.members[group];
                let further: f32 = members.iter().map(|&t| draw.weights[t]).sum();
                self.held[group].repeats += further * scale * count / (count + 1.0);
            }
        }
    }

    /// Counts the groups of the model in which a recorded step ended. The group of the term that
    /// was set `aside` counts by its chance to be drawn again, and not by its luck.
    #[inline(always)]
    pub fn visit(&mut self, draw: &Draw, aside: Option<usize>, drawn: Option<usize>) {
        let groups = self.sampler.terms.groups;
        let new =
            |term: &usize, before: &[usize]| before.iter().all(|&t| groups[t] != groups[*term]);
        for (slot, term) in draw.held.iter().enumerate() {
            if new(term, &draw.held[..slot]) {
                self.held[groups[*term] as usize].steps += 1.0;
            }
        }
        if let Some(term) = aside.filter(|term| new(term, draw.held)) {
            let members = &self.sampler.members[groups[term] as usize];
            let weight: f32 = members.iter().map(|&t| draw.weights[t]).sum();
            self.held[groups[term] as usize].steps += weight / draw.total;
        }
        if let Some(term) = drawn.filter(|term| new(term, draw.held) && new(term, aside.as_slice()))
        {
            self.held[groups[term] as usize].steps += 1.0;
        }
    }

    /// The means so far, with nothing of the last model.
    pub fn posterior(&self) -> Posterior {
        let of_terms = self.sampler.terms.groups;
        let mut groups: Vec<f32> = self.held.iter().map(|held| -held.repeats).collect();
        let mut effects = vec![0.0; groups.len()];
        for (term, &group) in of_terms.iter().enumerate() {
            groups[group as usize] += self.chances[term];
            effects[group as usize] += self.effects[term];
        }
        let mut scales = Vec::with_capacity(groups.len());
        for ((present, effect), held) in groups.iter_mut().zip(&mut effects).zip(&self.held) {
            *present = present.max(0.0);
            let scale = 1.0 / (*present + (self.steps as f32 - held.steps).max(0.0)).max(1e-3);
            (*present, *effect) = (*present * scale, *effect * scale);
            scales.push(scale);
        }
        let terms = self.chances.iter().zip(of_terms);
        let draws: f32 = self.variants.iter().sum();
        Posterior {
            groups,
            effects,
            terms: terms
                .map(|(x, &group)| x * scales[group as usize])
                .collect(),
            variants: self.variants.iter().map(|x| x / draws).collect(),
            residuals: Vec::new(),
            model: Vec::new(),
        }
    }
}
