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

impl Search<'_> {
    /// The whole method. `progress` is told each generation's share of the work, and may fail to
    /// stop it.
    pub fn run(&mut self, progress: impl Fn(f64) -> Result<()>) -> Result<Member> {
        let settings = self.settings;
        let share = 1.0 / (settings.generations + settings.refinement_generations) as f64;
        let mut population = self.first_population();
        let mut climbed = Vec::new();
        for generation in 1..=settings.generations {
            self.generation(&mut population);
            let fittest = self.fittest(&population);
            // A member that has not changed since its last climb would fail the same steps again.
            if population.parameters(fittest) != climbed {
                let member = self.hill_climb(population.member(fittest));
                population.replace(fittest, &member.parameters, member.score);
                climbed = member.parameters;
            }
            if generation % settings.adapt_every == 0 {
                self.adapt_cardinality(&population);
                climbed.clear();
            }
            progress(share)?;
        }
        let fittest = population.member(self.fittest(&population));
        self.refine(fittest, || progress(share))
    }
}

#[cfg(test)]
mod tests;
