//! The constants of a search. Their defaults belong to the caller.

use crate::error::{Result, require};

#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    /// N in Eq. 3.
    pub genes: usize,
    pub population: usize,
    /// F.
    pub mutation: f32,
    /// CR.
    pub crossover: f32,
    pub generations: usize,
    pub refinement_generations: usize,
    /// L: the generations between updates by ARGC.
    pub adapt_every: usize,
    /// psi: a smaller order counts as zero.
    pub threshold: f32,
    /// The most orders that a gene may have, besides its own `h`.
    pub max_in_degree: usize,
    pub max_rate: f32,
    pub max_order: f32,
    /// Draw the first population near a steady state, not from the whole ranges.
    pub balanced_start: bool,
    /// Write zeros into trials where their orders are below `threshold` or beyond `max_in_degree`.
    pub sparse_trials: bool,
    /// Spend the generations that remain after convergence on new populations.
    pub restarts: bool,
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        for (name, found, least) in [
            ("genes", self.genes, 1),
            ("population", self.population, 4),
            ("generations", self.generations, 1),
            ("adapt_every", self.adapt_every, 1),
            ("max_in_degree", self.max_in_degree, 1),
        ] {
            require(
                found >= least,
                name,
                format_args!("at least {least}"),
                found,
            )?;
        }
        for (name, found, most) in [
            ("mutation", self.mutation, 2.0),
            ("crossover", self.crossover, 1.0),
            ("max_rate", self.max_rate, 1e6),
            ("max_order", self.max_order, 100.0),
            ("threshold", self.threshold, self.max_order),
        ] {
            let expected = format_args!("above 0 and at most {most}");
            require(found > 0.0 && found <= most, name, expected, found)?;
        }
        Ok(())
    }
}
