//! The search of iREGARD and REGARD for one gene (Chowdhury, Chetty and Vinh 2014, Fig. 2).
//!
//! Differential evolution runs from a sparse first population, with hill climbing on the fittest
//! member and ARGC on the bounds of the in-degree. Multistage refinement then prunes the winner.

mod climb;
mod differential;
mod population;
mod refine;
mod settings;
mod start;

pub use population::{Member, Population, Score, Search};
pub use settings::Settings;

use crate::Result;

/// A population has converged once half of it is within this share of an edge's charge of the
/// fittest member.
const CONVERGED: f64 = 0.1;

impl Search<'_> {
    /// The whole method. `progress` is told each generation's share of the work, and may fail to
    /// stop it.
    pub fn run(&mut self, progress: impl Fn(f64) -> Result<()>) -> Result<Member> {
        let settings = self.settings;
        let share = 1.0 / (settings.generations + settings.refinement_generations) as f64;
        let tick = || progress(share);
        let mut left = settings.generations;
        let mut best = self.evolve(&mut left, tick)?;
        while left > 0 {
            let rival = self.evolve(&mut left, tick)?;
            if self.fitness(rival.score) < self.fitness(best.score) {
                best = rival;
            }
        }
        self.refine(best, tick)
    }

    /// Evolves a new population until no generations are `left` or, with restarts, until it has
    /// converged. Gives its fittest member.
    fn evolve(&mut self, left: &mut usize, tick: impl Fn() -> Result<()>) -> Result<Member> {
        let mut population = self.first_population();
        let mut climbed = Vec::new();
        for generation in 1..=*left {
            *left -= 1;
            tick()?;
            self.generation(&mut population);
            let fittest = self.fittest(&population);
            // A member that has not changed since its last climb would fail the same steps again.
            if population.parameters(fittest) != climbed {
                let member = self.hill_climb(population.member(fittest));
                population.replace(fittest, &member.parameters, member.score);
                climbed = member.parameters;
            }
            if self.settings.restarts && self.has_converged(&population, fittest) {
                break;
            }
            if generation % self.settings.adapt_every == 0 {
                self.adapt_cardinality(&population);
                climbed.clear();
            }
        }
        let fittest = population.member(self.fittest(&population));
        // ARGC has closed in on this population's in-degree, and would forbid any other.
        self.reset_cardinality();
        Ok(fittest)
    }

    fn has_converged(&self, population: &Population, fittest: usize) -> bool {
        let margin = CONVERGED / (2 * self.settings.genes) as f64;
        let near = self.fitness(population.scores[fittest]) + margin;
        let close = population
            .scores
            .iter()
            .filter(|&&s| self.fitness(s) < near);
        2 * close.count() > population.scores.len()
    }
}

#[cfg(test)]
pub(crate) mod example;
#[cfg(test)]
mod tests;
