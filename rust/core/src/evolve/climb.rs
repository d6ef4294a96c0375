//! Hill climbing towards fewer regulators.

use super::{Member, Search};
use crate::ssystem::gene::OWN_G;

impl Search<'_> {
    /// From the smallest order up, sets each to zero, and keeps the change if fitness is no worse.
    ///
    /// All remaining steps are tried at once, one in each lane. Those after the first success are
    /// tried again from there, so the result is that of taking them one by one.
    pub fn hill_climb(&self, mut member: Member) -> Member {
        let width = member.parameters.len();
        let mut untried = self.weakest_first(&member.parameters);
        while !untried.is_empty() {
            let mut rows = member.parameters.repeat(untried.len());
            for (row, &order) in rows.chunks_mut(width).zip(&untried) {
                row[order] = 0.0;
            }
            let scores = self.race(&rows, |_| self.fitness(member.score));
            let Some(step) = scores.iter().position(|score| score.error.is_finite()) else {
                break;
            };
            member.parameters[untried[step]] = 0.0;
            member.score = scores[step];
            untried.drain(..=step);
        }
        member
    }

    /// The positions of the orders that count and may be pruned, from the smallest in size up.
    pub(super) fn weakest_first(&self, parameters: &[f32]) -> Vec<usize> {
        let size = |position: &usize| parameters[*position].abs();
        let counts = |position: &usize| size(position) >= self.settings.threshold;
        let mut positions: Vec<usize> = (OWN_G..parameters.len()).filter(counts).collect();
        positions.sort_by(|a, b| size(a).total_cmp(&size(b)));
        positions
    }
}
