//! Classical Runge-Kutta for one gene, with one set of parameters in each SIMD lane.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::grid::{Column, Grid, NODE_BLOCK, Stride};
use crate::math::{exp2, log2};

/// Powers are taken of at least this, so that a stage that overshoots zero stays defined.
const SMALLEST: f32 = 1e-12;
/// The regulators' products are worked out for about this many nodes at once, which fit in cache.
const NODES_AT_ONCE: usize = 112;

/// A power law: `2^log_rate * X^own * prod_j X_j^order_j`, where `X` is the integrated gene.
#[derive(Debug, Clone)]
pub struct Term<'a, S: Simd> {
    pub log_rate: S::f32s,
    pub own: S::f32s,
    /// The other genes, each with its order. The cost grows with the length of this list.
    pub factors: Vec<(&'a Column, S::f32s)>,
}

/// Turns the power law `P` of production into `dose * (basal + P / (1 + P * inverse_ceiling))`.
#[derive(Debug, Clone, Copy)]
pub struct Supply<'a, S: Simd> {
    pub basal: S::f32s,
    pub inverse_ceiling: S::f32s,
    /// For each series: 1 for wild type, 0 for a knockout.
    pub dose: &'a [f32],
}

/// `dX/dt = production - degradation`.
#[derive(Debug, Clone)]
pub struct Equation<'a, S: Simd> {
    pub production: Term<'a, S>,
    pub degradation: Term<'a, S>,
    /// `None` for the plain S-System.
    pub supply: Option<Supply<'a, S>>,
}

/// One series during a step.
#[derive(Debug, Clone, Copy)]
struct Track<S: Simd> {
    value: S::f32s,
    /// Where the next stage takes its slope, and then the logarithm of that.
    probe: S::f32s,
    /// The weighted slopes so far.
    sum: S::f32s,
    dose: f32,
}

/// Integrates equations over one grid. It holds the working memory, so keep it between calls.
#[derive(Debug)]
pub struct Integrator<'a, S: Simd> {
    simd: S,
    grid: &'a Grid,
    tracks: Vec<Track<S>>,
    steps_at_once: usize,
    /// At each node in hand, the logarithm of each term without the gene's own factor.
    production: Vec<S::f32s>,
    degradation: Vec<S::f32s>,
}

impl<'a, S: Simd> Integrator<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, grid: &'a Grid) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        let steps_at_once = (NODES_AT_ONCE / (2 * grid.series())).max(1);
        let nodes = (2 * steps_at_once + 1) * grid.series() + NODE_BLOCK;
        let track = Track {
            value: zero,
            probe: zero,
            sum: zero,
            dose: 1.0,
        };
        Self {
            simd,
            grid,
            tracks: vec![track; grid.series()],
            steps_at_once,
            production: vec![zero; nodes],
            degradation: vec![zero; nodes],
        }
    }

    /// Takes `state`, the gene's value in each series, through `steps`, and hands
    /// `sink(point, value)` each point that is reached. `0..grid.steps()` runs every series to its
    /// end; a later call can take up where an earlier one stopped.
    ///
    /// Lanes do not affect each other. One that blows up holds huge, negative or NaN values.
    #[inline(always)]
    pub fn advance(
        &mut self,
        equation: &Equation<S>,
        steps: Range<usize>,
        state: &mut [S::f32s],
        mut sink: impl FnMut(usize, S::f32s),
    ) {
        let (simd, grid) = (self.simd, self.grid);
        for (track, &series) in self.tracks.iter_mut().zip(&grid.order) {
            track.value = state[series];
            track.dose = equation.supply.map_or(1.0, |supply| supply.dose[series]);
        }
        let feedback = equation.production.own.simd_ne(0.0).any_true();
        for first in steps.clone().step_by(self.steps_at_once) {
            let steps = first..steps.end.min(first + self.steps_at_once);
            let nodes = grid.start_node(steps.start)..grid.middle_node(steps.end);
            drive(&equation.production, &nodes, &mut self.production);
            drive(&equation.degradation, &nodes, &mut self.degradation);
            if !feedback {
                // Production does not depend on the gene, so stages that share a node share it.
                for power in &mut self.production[..nodes.len()] {
                    *power = exp2(simd, *power);
                }
            }
            match (feedback, equation.supply.is_some()) {
                (true, _) => self.take::<true, true>(equation, steps, &mut sink),
                (false, true) => self.take::<false, true>(equation, steps, &mut sink),
                (false, false) => self.take::<false, false>(equation, steps, &mut sink),
            }
        }
        for (track, &series) in self.tracks.iter().zip(&grid.order) {
            state[series] = track.value;
        }
    }

    /// Takes the steps whose nodes are in hand.
    #[inline(always)]
    fn take<const FEEDBACK: bool, const SUPPLY: bool>(
        &mut self,
        equation: &Equation<S>,
        steps: Range<usize>,
        sink: &mut impl FnMut(usize, S::f32s),
    ) {
        let grid = self.grid;
        let first = grid.start_node(steps.start);
        for step in steps {
            let strides = &grid.strides[grid.offsets[step]..grid.offsets[step + 1]];
            let (start, middle) = (
                grid.start_node(step) - first,
                grid.middle_node(step) - first,
            );
            self.stage::<0, FEEDBACK, SUPPLY>(equation, strides, start);
            self.stage::<1, FEEDBACK, SUPPLY>(equation, strides, middle);
            self.stage::<2, FEEDBACK, SUPPLY>(equation, strides, middle);
            self.stage::<3, FEEDBACK, SUPPLY>(equation, strides, middle + strides.len());
            for (i, stride) in strides.iter().enumerate() {
                if let Some(point) = stride.point {
                    sink(point as usize, self.tracks[i].value);
                }
            }
        }
    }

    /// One of a step's four slopes, in each running series. Two short loops overlap better in the
    /// CPU than one long one.
    #[inline(always)]
    fn stage<const STAGE: usize, const FEEDBACK: bool, const SUPPLY: bool>(
        &mut self,
        equation: &Equation<S>,
        strides: &[Stride],
        node: usize,
    ) {
        let (simd, running) = (self.simd, strides.len());
        let (g, h) = (equation.production.own, equation.degradation.own);
        let tracks = &mut self.tracks[..running];
        let production = &self.production[node..][..running];
        let degradation = &self.degradation[node..][..running];
        for track in tracks.iter_mut() {
            let at = if STAGE == 0 { track.value } else { track.probe };
            track.probe = log2(simd, at.max(SMALLEST));
        }
        for (i, track) in tracks.iter_mut().enumerate() {
            let mut made = production[i];
            if FEEDBACK {
                made = exp2(simd, g.mul_add(track.probe, made));
            }
            if SUPPLY && let Some(supply) = equation.supply {
                let saturated = made / made.mul_add(supply.inverse_ceiling, 1.0);
                made = (supply.basal + saturated) * track.dose;
            }
            let slope = made - exp2(simd, h.mul_add(track.probe, degradation[i]));
            let length = strides[i].length;
            match STAGE {
                0 => track.sum = slope,
                1 | 2 => track.sum = slope.mul_add(2.0, track.sum),
                _ => track.value = (track.sum + slope).mul_add(length * (1.0 / 6.0), track.value),
            }
            if STAGE < 3 {
                track.probe =
                    slope.mul_add(if STAGE < 2 { 0.5 * length } else { length }, track.value);
            }
        }
    }
}

/// Writes `log_rate + sum_j order_j * log X_j` for each of `nodes` to the start of `out`.
#[inline(always)]
fn drive<S: Simd>(term: &Term<S>, nodes: &Range<usize>, out: &mut [S::f32s]) {
    let (blocks, _) = out.as_chunks_mut::<NODE_BLOCK>();
    for (n, block) in blocks[..nodes.len().div_ceil(NODE_BLOCK)]
        .iter_mut()
        .enumerate()
    {
        let node = nodes.start + n * NODE_BLOCK;
        let mut sums = [term.log_rate; NODE_BLOCK];
        for (column, order) in &term.factors {
            let logs = &column.0[node..node + NODE_BLOCK];
            for i in 0..NODE_BLOCK {
                sums[i] = order.mul_add(logs[i], sums[i]);
            }
        }
        *block = sums;
    }
}

#[cfg(test)]
mod tests;
