//! The cardinality-based first population.

use std::ops::Range;

use rand::RngExt;
use rand::seq::index;

use super::{Population, Search};
use crate::ssystem::gene::{ALPHA, BETA, OWN_G, OWN_H};

/// One member in this many starts with no regulator.
const UNREGULATED: usize = 10;
/// A balanced start, for genes scaled to a level of 1: both rates, as a base-2 logarithm of their
/// share of the highest; the own `h`; and the other orders.
const LOG_RATE: Range<f32> = -6.0..-1.0;
const DECAY: Range<f32> = 0.3..2.0;
const ORDER: Range<f32> = -1.0..1.0;

impl Search<'_> {
    /// A tenth of the members have no regulator, and the rest have the most that are allowed,
    /// chosen at random. All have a positive order in their own degradation.
    pub fn first_population(&mut self) -> Population {
        let (settings, width) = (self.settings, self.gene.parameters());
        let in_degree = settings.max_in_degree.min(width - OWN_G);
        let mut rows = vec![0.0; settings.population * width];
        for (member, row) in rows.chunks_mut(width).enumerate() {
            row[ALPHA] = self.draw(ALPHA);
            row[BETA] = if settings.balanced_start {
                row[ALPHA]
            } else {
                self.draw(BETA)
            };
            row[OWN_H] = self.draw(OWN_H);
            if member % UNREGULATED != 0 {
                for order in index::sample(&mut self.stream, width - OWN_G, in_degree) {
                    row[OWN_G + order] = self.draw(OWN_G + order);
                }
            }
        }
        self.thin(&mut rows, width);
        self.populate(rows)
    }

    fn draw(&mut self, position: usize) -> f32 {
        let (lowest, highest) = (self.lowest[position], self.highest[position]);
        let value = match position {
            _ if !self.settings.balanced_start => self.stream.random_range(lowest..=highest),
            ALPHA => highest * self.stream.random_range(LOG_RATE).exp2(),
            OWN_H => self.stream.random_range(DECAY),
            _ => self.stream.random_range(ORDER),
        };
        value.clamp(lowest, highest)
    }
}
