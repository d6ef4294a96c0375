//! MRA, the multistage refinement algorithm.

use rand::RngExt;

use super::{Member, Search};
use crate::Result;
use crate::ssystem::gene::OWN_G;

/// The generations of refinement are shared among this many stages.
const STAGES: usize = 5;
/// A refit starts from values up to this share above or below those in hand.
const SPREAD: f32 = 0.5;

impl Search<'_> {
    /// Prunes and refits in stages. Each stage but the first and the last also drops the weakest
    /// order not yet tried, and is kept only if fitness is no worse after the refit. `tick` is
    /// called once in each generation.
    pub fn refine(&mut self, mut best: Member, tick: impl Fn() -> Result<()>) -> Result<Member> {
        let mut needed = Vec::new();
        for stage in 0..STAGES {
            let mut start = best.parameters.clone();
            let mut orders = self.weakest_first(&start).into_iter();
            let weakest = orders.find(|order| !needed.contains(order));
            if let Some(order) = weakest.filter(|_| (1..STAGES - 1).contains(&stage)) {
                start[order] = 0.0;
                needed.push(order);
            }
            let generations = (self.settings.refinement_generations + stage) / STAGES;
            let refitted = self.refit(start, generations, &tick)?;
            if self.fitness(refitted.score) <= self.fitness(best.score) {
                best = refitted;
            }
        }
        self.prune(&mut best.parameters);
        Ok(best)
    }

    /// Evolves a population scattered around `start`. An order that is pruned there is zero in all
    /// members, and so in all their trials: it is frozen.
    fn refit(
        &mut self,
        mut start: Vec<f32>,
        generations: usize,
        tick: impl Fn() -> Result<()>,
    ) -> Result<Member> {
        self.prune(&mut start);
        let mut rows = start.repeat(self.settings.population);
        for row in rows.chunks_mut(start.len()).skip(1) {
            for (i, value) in row.iter_mut().enumerate().filter(|(i, _)| start[*i] != 0.0) {
                let factor = 1.0 + self.stream.random_range(-SPREAD..SPREAD);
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

    /// Zeroes the orders below psi, but never the gene's own `h`.
    fn prune(&self, parameters: &mut [f32]) {
        for order in &mut parameters[OWN_G..] {
            if order.abs() < self.settings.threshold {
                *order = 0.0;
            }
        }
    }
}
