//! One gene's decoupled problem: its data, and the layout of its parameters.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{Column, Equation, Grid, Integrator, Supply, Term};
use crate::error::{Result, require};
use crate::math::log2;

/// Positions in a vector of parameters. After [`OWN_G`] come each regulator's `g`, and then, if
/// degradation is regulated, each regulator's `h`.
pub const ALPHA: usize = 0;
pub const BETA: usize = 1;
pub const OWN_H: usize = 2;
pub const OWN_G: usize = 3;

/// What is needed to judge parameters for one gene.
#[derive(Debug, Clone)]
pub struct Gene {
    pub(super) grid: Grid,
    regulators: Vec<Column>,
    /// At each point, NaN where missing.
    pub(super) observed: Vec<f32>,
    dose: Vec<f32>,
    regulated_degradation: bool,
}

impl Gene {
    /// `target` and each of `regulators` hold a base-2 logarithm for each point, or NaN. `dose`
    /// is each series' factor on production. REGARD regulates degradation, and iREGARD does not.
    pub fn new(
        grid: Grid,
        target: &[f64],
        regulators: &[Vec<f64>],
        dose: &[f32],
        regulated_degradation: bool,
    ) -> Result<Self> {
        let (points, series) = (grid.points(), grid.series());
        for found in regulators.iter().map(Vec::len).chain([target.len()]) {
            require(found == points, "the number of values", points, found)?;
        }
        require(
            dose.len() == series,
            "the number of doses",
            series,
            dose.len(),
        )?;
        for start in (0..series).map(|series| target[grid.points_of(series).start]) {
            require(start.is_finite(), "a series' first value", "known", start)?;
        }
        Ok(Self {
            regulators: regulators.iter().map(|r| grid.interpolate(r)).collect(),
            observed: target.iter().map(|log| log.exp2() as f32).collect(),
            dose: dose.to_vec(),
            regulated_degradation,
            grid,
        })
    }

    /// The length of a vector of parameters: N + 3 for iREGARD and 2N + 2 for REGARD.
    pub fn parameters(&self) -> usize {
        OWN_G + 1 + self.regulators.len() * (1 + usize::from(self.regulated_degradation))
    }

    /// The value that `parameters` give at each point.
    pub fn predict(&self, level: Level, parameters: &[f32]) -> Vec<f32> {
        dispatch!(level, simd => predict(simd, self, parameters))
    }

    pub(super) fn start(&self, series: usize) -> f32 {
        self.observed[self.grid.points_of(series).start]
    }

    /// The equation whose lanes hold `parameter(position)`. Regulators that no lane uses are left
    /// out.
    #[inline(always)]
    pub(super) fn equation<S: Simd>(
        &self,
        simd: S,
        parameter: impl Fn(usize) -> S::f32s,
    ) -> Equation<'_, S> {
        let g = OWN_G + 1..OWN_G + 1 + self.regulators.len();
        let h = g.end..self.parameters();
        let zero = S::f32s::splat(simd, 0.0);
        let supply = Supply {
            basal: zero,
            inverse_ceiling: zero,
            dose: &self.dose,
        };
        Equation {
            production: self.term(simd, &parameter, [ALPHA, OWN_G], g),
            degradation: self.term(simd, &parameter, [BETA, OWN_H], h),
            supply: self.dose.iter().any(|&dose| dose != 1.0).then_some(supply),
        }
    }

    #[inline(always)]
    fn term<S: Simd>(
        &self,
        simd: S,
        parameter: &impl Fn(usize) -> S::f32s,
        [rate, own]: [usize; 2],
        orders: Range<usize>,
    ) -> Term<'_, S> {
        let mut factors = Vec::with_capacity(orders.len());
        for (i, position) in orders.enumerate() {
            let order = parameter(position);
            if order.simd_ne(0.0).any_true() {
                factors.push((&self.regulators[i], order));
            }
        }
        Term {
            log_rate: log2(simd, parameter(rate).max(f32::MIN_POSITIVE)),
            own: parameter(own),
            factors,
        }
    }
}

#[simd]
fn predict<S: Simd>(simd: S, gene: &Gene, parameters: &[f32]) -> Vec<f32> {
    let equation = gene.equation(simd, |at| S::f32s::splat(simd, parameters[at]));
    let start = |series| S::f32s::splat(simd, gene.start(series));
    let mut state: Vec<_> = (0..gene.grid.series()).map(start).collect();
    let mut values = gene.observed.clone();
    let (mut integrator, steps) = (Integrator::new(simd, &gene.grid), 0..gene.grid.steps());
    integrator.advance(&equation, steps, &mut state, |at, x| values[at] = x[0]);
    values
}
