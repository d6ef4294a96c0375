//! Differential evolution, in the form rand/1/bin (Storn and Price 1997).

use rand::{Rng, RngExt};

use super::{Population, Search};
use crate::ssystem::gene::OWN_G;

impl Search<'_> {
    /// Gives each member a trial, and keeps the fitter of the two.
    pub fn generation(&mut self, population: &mut Population) {
        let trials = self.trials(population);
        self.select(population, &trials);
    }

    /// One trial for each member, by mutation and crossover.
    pub fn trials(&mut self, population: &Population) -> Vec<f32> {
        let mut trials = vec![0.0; population.rows.len()];
        let mut dice = vec![0; population.width.next_multiple_of(8)];
        for (member, trial) in trials.chunks_mut(population.width).enumerate() {
            self.mutate(population, member, trial);
            self.cross(population.parameters(member), trial, &mut dice);
            self.thin(trial);
        }
        trials
    }

    /// `a + F (b - c)`, from three other members. A value that leaves its range goes half way from
    /// the parent's to the bound.
    fn mutate(&mut self, population: &Population, member: usize, mutant: &mut [f32]) {
        let mut chosen = [member; 4];
        for i in 1..4 {
            while chosen[..i].contains(&chosen[i]) {
                chosen[i] = self.stream.random_range(0..population.scores.len());
            }
        }
        let width = mutant.len();
        let [parent, a, b, c] = chosen.map(|member| &population.parameters(member)[..width]);
        let (lowest, highest) = (&self.lowest[..width], &self.highest[..width]);
        for i in 0..width {
            let value = a[i] + self.settings.mutation * (b[i] - c[i]);
            let bounded = value.max(lowest[i]).min(highest[i]);
            let halfway = 0.5 * (parent[i] + bounded);
            mutant[i] = if bounded == value { value } else { halfway };
        }
    }

    /// Keeps each of the mutant's values with the chance CR, to the nearest 256th, and one of them
    /// for certain. The rest come from the parent.
    fn cross(&mut self, parent: &[f32], mutant: &mut [f32], dice: &mut [u8]) {
        let highest_throw = (self.settings.crossover * 256.0 - 0.5) as u8;
        self.stream.fill_bytes(dice);
        dice[self.stream.random_range(0..mutant.len())] = 0;
        for ((value, &inherited), &throw) in mutant.iter_mut().zip(parent).zip(&*dice) {
            *value = if throw <= highest_throw {
                *value
            } else {
                inherited
            };
        }
    }

    /// With sparse trials, zeroes the orders below psi and then all but the largest that are
    /// allowed. Otherwise small orders linger, and the search stalls on dense solutions.
    pub(super) fn thin(&self, parameters: &mut [f32]) {
        if !self.settings.sparse_trials {
            return;
        }
        let orders = &mut parameters[OWN_G..];
        let mut cut = self.settings.threshold;
        loop {
            let mut count = 0u32;
            for order in orders.iter_mut() {
                *order = if order.abs() < cut { 0.0 } else { *order };
                count += u32::from(*order != 0.0);
            }
            if count as usize <= self.settings.max_in_degree {
                return;
            }
            // Sizes sort as their bits do, and taking 1 from the bits sends the zeros to the end.
            let ranks = orders
                .iter()
                .map(|order| order.abs().to_bits().wrapping_sub(1));
            cut = f32::from_bits(ranks.fold(u32::MAX, u32::min) + 1).next_up();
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
