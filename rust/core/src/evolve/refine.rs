//! MRA, the multistage refinement algorithm.

use rand::RngExt;

use super::{Member, Search};
use crate::Result;
use crate::ssystem::gene::OWN_G;

/// At most this many orders are dropped on trial, each with a fifth of the generations.
const DROPS: usize = 3;
const FIFTHS: usize = 5;
/// A refit starts from values up to this share above or below those in hand: far after a drop, and
/// near for the last stage.
const WIDE: f32 = 0.5;
const NARROW: f32 = 0.1;

impl Search<'_> {
    /// Prunes and refits in stages. The first ones also drop the weakest order not yet tried, and
    /// are kept only if fitness is no worse after the refit. The last has all the generations that
    /// remain. `tick` is called once in each generation.
    pub fn refine(&mut self, mut best: Member, tick: impl Fn() -> Result<()>) -> Result<Member> {
        let mut left = self.settings.refinement_generations;
        let mut tried = Vec::new();
        while tried.len() < DROPS {
            let mut orders = self.weakest_first(&best.parameters).into_iter();
            let Some(weakest) = orders.find(|order| !tried.contains(order)) else {
                break;
            };
            tried.push(weakest);
            let mut start = best.parameters.clone();
            start[weakest] = 0.0;
            let generations = self.settings.refinement_generations / FIFTHS;
            left -= generations;
            let refitted = self.refit(start, WIDE, generations, &tick)?;
            if self.fitness(refitted.score) <= self.fitness(best.score) {
                best = refitted;
            }
        }
        best = self.refit(best.parameters, NARROW, left, tick)?;
        prune(&mut best.parameters, self.settings.threshold);
        Ok(best)
    }

    /// Evolves a population scattered around `start`. An order that is pruned there is zero in all
    /// members, and so in all their trials: it is frozen.
    fn refit(
        &mut self,
        mut start: Vec<f32>,
        spread: f32,
        generations: usize,
        tick: impl Fn() -> Result<()>,
    ) -> Result<Member> {
        prune(&mut start, self.settings.threshold);
        let mut rows = start.repeat(self.settings.population);
        for row in rows.chunks_mut(start.len()).skip(1) {
            for (i, value) in row.iter_mut().enumerate().filter(|(i, _)| start[*i] != 0.0) {
                let factor = 1.0 + self.stream.random_range(-spread..spread);
                *value = (*value * factor).clamp(self.lowest[i], self.highest[i]);
            }
        }
        let mut population = self.populate(rows);
        for _ in 0..generations {
            self.generation(&mut population);
            tick()?;
        }
        Ok(population.member(self.fittest(&population)))
    }
}

/// Zeroes the orders below `threshold`, but never the gene's own `h`.
#[inline]
pub(super) fn prune(parameters: &mut [f32], threshold: f32) {
    for order in &mut parameters[OWN_G..] {
        *order = if order.abs() < threshold { 0.0 } else { *order };
    }
}
