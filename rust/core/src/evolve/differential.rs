//! Differential evolution, in the form rand/1/bin (Storn and Price 1997).

use rand::Rng;

use super::refine::prune;
use super::{Population, Search};
use crate::ssystem::gene::OWN_G;
use crate::ssystem::regulations;

impl Search<'_> {
    /// Gives each member a trial, and keeps the fitter of the two.
    pub fn generation(&mut self, population: &mut Population) {
        let trials = self.trials(population);
        self.select(population, &trials);
    }

    /// One trial for each member, by mutation and crossover.
    pub fn trials(&mut self, population: &Population) -> Vec<f32> {
        let mut trials = self.mutants(population);
        self.cross(population, &mut trials);
        self.thin(&mut trials, population.width);
        trials
    }

    /// For each member `a + F (b - c)`, from three others. A value that leaves its range goes half
    /// way from the parent's to the bound.
    fn mutants(&mut self, population: &Population) -> Vec<f32> {
        let (width, weight) = (population.width, self.settings.mutation);
        let mut mutants = vec![0.0; population.rows.len()];
        for (member, mutant) in mutants.chunks_exact_mut(width).enumerate() {
            let mut chosen = [member; 4];
            for i in 1..4 {
                while chosen[..i].contains(&chosen[i]) {
                    chosen[i] = self.below(population.scores.len());
                }
            }
            let row = |i: usize| &population.rows[chosen[i] * width..][..width];
            let (parent, a, b, c) = (row(0), row(1), row(2), row(3));
            let (lowest, highest) = (&self.lowest[..width], &self.highest[..width]);
            for i in 0..width {
                let value = a[i] + weight * (b[i] - c[i]);
                let bounded = if value < lowest[i] { lowest[i] } else { value };
                let bounded = if value > highest[i] {
                    highest[i]
                } else {
                    bounded
                };
                let halfway = 0.5 * (parent[i] + bounded);
                mutant[i] = if bounded == value { value } else { halfway };
            }
        }
        mutants
    }

    /// Keeps each of a mutant's values with the chance CR, to the nearest 256th, and one of them
    /// for certain. The rest come from the parent.
    fn cross(&mut self, population: &Population, mutants: &mut [f32]) {
        let highest_throw = (self.settings.crossover * 256.0 - 0.5) as u8;
        let mut dice = vec![0; mutants.len()];
        self.stream.fill_bytes(&mut dice);
        for row in dice.chunks_exact_mut(population.width) {
            row[self.below(population.width)] = 0;
        }
        let parents = &population.rows[..mutants.len()];
        for (i, value) in mutants.iter_mut().enumerate() {
            let (own, inherited) = (*value, parents[i]);
            *value = if dice[i] <= highest_throw {
                own
            } else {
                inherited
            };
        }
    }

    /// A random whole number below `bound`.
    #[inline]
    fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.stream.next_u64()) * bound as u128) >> 64) as usize
    }

    /// With sparse trials, zeroes each row's orders below psi and then all but the largest that are
    /// allowed. Otherwise small orders linger, and the search stalls on dense solutions.
    pub(super) fn thin(&self, rows: &mut [f32], width: usize) {
        if !self.settings.sparse_trials {
            return;
        }
        let (threshold, allowed) = (self.settings.threshold, self.settings.max_in_degree);
        let mut largest = vec![0.0; allowed.min(width) + 1];
        for row in rows.chunks_exact_mut(width) {
            let mut cut = threshold;
            if regulations(row, threshold) - 1 > allowed {
                // An insertion sort without branches, which leaves the first size too many last.
                largest.fill(0.0);
                for order in &row[OWN_G..] {
                    let mut size = order.abs();
                    for held in &mut largest {
                        let (a, b) = (*held, size);
                        (*held, size) = (if a > b { a } else { b }, if a < b { a } else { b });
                    }
                }
                cut = largest[allowed].next_up();
            }
            prune(row, cut);
        }
    }

    /// A trial replaces its parent unless it is less fit. One that has blown up never does.
    fn select(&self, population: &mut Population, trials: &[f32]) {
        let trial = |member: usize| &trials[member * population.width..][..population.width];
        let scores = self.race(trials, |member| {
            // A copy of its parent would change nothing, so it need not run.
            let copy = trial(member) == population.parameters(member);
            if copy {
                0.0
            } else {
                self.fitness(population.scores[member])
            }
        });
        for (member, trial) in trials.chunks(population.width).enumerate() {
            if scores[member].error.is_finite() {
                population.replace(member, trial, scores[member]);
            }
        }
    }
}
