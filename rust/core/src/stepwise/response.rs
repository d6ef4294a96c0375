//! A model's residuals and their derivatives. Each SIMD lane integrates the model with one
//! parameter nudged, so one pass over the grid gives up to 15 columns of the Jacobian.

use fearless_simd::{Level, dispatch, prelude::*};

use super::regression::{BASAL, CONSTANTS, DECAY, LEVEL, Model, RATE, Regression, SATURATION};
use crate::cholesky::dot;
use crate::math::{exp2, log2};
use crate::ssystem::{Equation, Integrator, Supply, Term};

/// A power of 2, so that it adds exactly. Smaller nudges drown in the rounding of `f32`.
const NUDGE: f32 = 1.0 / 256.0;
/// The logarithm is taken of at least this.
const SMALLEST: f32 = 1e-9;
/// Keeps the first value of a series that says nothing of it where it is.
const START_RIDGE: f64 = 1e-6;
/// Newton's method takes this many steps to the steady state of a gene that regulates itself.
const NEWTON_STEPS: usize = 6;
/// Those steps assume that self-activation leaves at least this share of the order of decay.
const LEAST_RESTORING: f32 = 0.2;

/// What a lane changes. All first values move in one lane, since series do not affect each other.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Nudge {
    Nothing,
    Starts,
    Slot(usize),
}

/// The least-squares problem near a model, with the first values eliminated from it.
#[derive(Debug, Clone)]
pub struct Response {
    /// The weighted sum of squared residuals, before that elimination.
    pub squares: f64,
    /// Observed minus predicted, weighted.
    pub residuals: Projected,
    /// For each slot that was asked for, how the weighted predictions change with it.
    pub columns: Vec<Projected>,
}

/// One value per row, less the part that the first values can take up.
#[derive(Debug, Clone)]
pub struct Projected {
    pub rest: Vec<f64>,
    /// For each series, the change in its first value that takes that part up.
    pub starts: Vec<f64>,
}

/// Linearises `model` in `slots`. Those that it does not use are at 0.
pub fn respond(level: Level, regression: &Regression, model: &Model, slots: &[usize]) -> Response {
    let slots = slots.iter().map(|&slot| Nudge::Slot(slot));
    let nudges: Vec<_> = [Nudge::Nothing, Nudge::Starts]
        .into_iter()
        .chain(slots)
        .collect();
    let positions: Vec<_> = regression.rows.iter().map(|row| row.position).collect();
    let shift = regression.target.shift as f32;
    let logs =
        dispatch!(level, simd => predict(simd, regression, model, &nudges, &positions, shift));
    let (base, rows) = (&logs[..positions.len()], &regression.rows);
    let change = |lane: usize| -> Vec<f64> {
        let nudged = logs[lane * rows.len()..].iter().zip(base).zip(rows);
        nudged
            .map(|((to, from), row)| f64::from((to - from) / NUDGE) * row.root_weight)
            .collect()
    };
    let starts = change(1);
    let norm = |rows: &std::ops::Range<usize>| dot(&starts[rows.clone()], &starts[rows.clone()]);
    let norms: Vec<_> = regression.series.iter().map(norm).collect();
    let project = |mut rest: Vec<f64>| {
        let take_up = |(rows, norm): (&std::ops::Range<usize>, &f64)| {
            let (rest, starts) = (&mut rest[rows.clone()], &starts[rows.clone()]);
            let share = dot(rest, starts) / (norm + START_RIDGE);
            rest.iter_mut()
                .zip(starts)
                .for_each(|(r, s)| *r -= share * s);
            share
        };
        let starts = regression.series.iter().zip(&norms).map(take_up).collect();
        Projected { rest, starts }
    };
    let pairs = rows.iter().zip(base);
    let residuals: Vec<_> = pairs
        .map(|(row, &log)| (row.observed - f64::from(log)) * row.root_weight)
        .collect();
    Response {
        squares: dot(&residuals, &residuals),
        residuals: project(residuals),
        columns: (2..nudges.len())
            .map(|lane| project(change(lane)))
            .collect(),
    }
}

/// The logarithm of the model's level at every position.
pub fn curve(level: Level, regression: &Regression, model: &Model) -> Vec<f32> {
    let positions: Vec<_> = (0..regression.design.positions).collect();
    dispatch!(level, simd => predict(simd, regression, model, &[Nudge::Nothing], &positions, 0.0))
}

/// `log2(x + shift)`, nudges x positions.
#[inline(always)]
fn predict<S: Simd>(
    simd: S,
    regression: &Regression,
    model: &Model,
    nudges: &[Nudge],
    positions: &[usize],
    shift: f32,
) -> Vec<f32> {
    let (design, target) = (regression.design, regression.target);
    let (grid, zero) = (&design.grid, S::f32s::splat(simd, 0.0));
    let mut logs = vec![0.0; nudges.len() * positions.len()];
    let mut levels = vec![zero; design.positions];
    let mut state = vec![zero; grid.series()];
    let mut integrator = Integrator::new(simd, grid);
    let width = zero.as_slice().len();
    for (pass, nudges) in nudges.chunks(width).enumerate() {
        let mut constants = [zero; CONSTANTS];
        let mut orders: Vec<(usize, S::f32s)> = Vec::with_capacity(model.terms.len() + width);
        for &(slot, value) in &model.terms {
            *lanes_of(slot, &mut constants, &mut orders, zero) = S::f32s::splat(simd, value as f32);
        }
        let mut lift = zero;
        for (lane, nudge) in nudges.iter().enumerate() {
            match *nudge {
                Nudge::Nothing => {}
                Nudge::Starts => lift[lane] = NUDGE,
                Nudge::Slot(slot) => {
                    lanes_of(slot, &mut constants, &mut orders, zero)[lane] += NUDGE
                }
            }
        }
        let (rate, basal, saturation) = (constants[RATE], constants[BASAL], constants[SATURATION]);
        // The gene's own data would explain its noise, so it regulates itself by its fitted level.
        let is_own = |slot: usize| regression.input(slot) == target.gene;
        let own = orders.iter().filter(|(slot, _)| is_own(*slot));
        let own = own.fold(zero, |sum, &(_, order)| sum + order);
        orders.retain(|&(slot, _)| !is_own(slot));
        let mut factors = Vec::with_capacity(orders.len());
        for &(slot, order) in &orders {
            factors.push((design.column(regression.input(slot)), order));
        }
        let speed = exp2(simd, rate);
        let equation = Equation {
            production: Term {
                log_rate: rate + constants[LEVEL],
                own,
                factors,
            },
            degradation: Term {
                log_rate: rate,
                own: constants[DECAY],
                factors: Vec::new(),
            },
            supply: Some(Supply {
                basal: basal * speed,
                inverse_ceiling: saturation / speed,
                dose: target.doses,
            }),
        };
        for (series, &start) in model.starts.iter().enumerate() {
            state[series] = exp2(simd, lift + start as f32) - target.shift as f32;
            levels[grid.points_of(series).start] = state[series];
        }
        integrator.advance(
            &equation,
            0..grid.steps(),
            &mut state,
            #[inline(always)]
            |point, level| levels[point] = level,
        );

        let resting = &mut levels[grid.points()..];
        resting.fill(constants[LEVEL]);
        for &(slot, order) in &orders {
            let inputs = &design.values(regression.input(slot))[grid.points()..];
            for (sum, &input) in resting.iter_mut().zip(inputs) {
                *sum = order.mul_add(input as f32, *sum);
            }
        }
        let doses = &target.doses[grid.series()..];
        let (decay, feedback) = (constants[DECAY], own.simd_ne(0.0).any_true());
        for (level, &dose) in resting.iter_mut().zip(doses) {
            // Of several steady states, this finds the one that the usual level leads to.
            let mut log = zero;
            for _ in 0..if feedback { NEWTON_STEPS } else { 1 } {
                let power = exp2(simd, own.mul_add(log, *level));
                let bend = power.mul_add(saturation, 1.0);
                let made = basal + power / bend;
                let excess = log2(simd, (made * dose).max(SMALLEST)) - decay * log;
                let restoring = decay - own * power / (bend * bend * made);
                log += excess / restoring.max(decay * LEAST_RESTORING);
            }
            *level = exp2(simd, log);
        }

        let out = &mut logs[pass * width * positions.len()..];
        for (row, &position) in positions.iter().enumerate() {
            // The product with 0 keeps the NaN of a lane that has blown up, which `max` may lose.
            let level = levels[position];
            let log = level.mul_add(0.0, log2(simd, (level + shift).max(SMALLEST)));
            for (lane, &log) in log.as_slice()[..nudges.len()].iter().enumerate() {
                out[lane * positions.len() + row] = log;
            }
        }
    }
    logs
}

/// The lanes of a slot, which join `orders` if it is an input that is not yet there.
#[inline(always)]
fn lanes_of<'a, V: Copy>(
    slot: usize,
    constants: &'a mut [V; CONSTANTS],
    orders: &'a mut Vec<(usize, V)>,
    zero: V,
) -> &'a mut V {
    if slot < CONSTANTS {
        return &mut constants[slot];
    }
    let found = orders.iter().position(|&(other, _)| other == slot);
    let index = found.unwrap_or_else(|| {
        orders.push((slot, zero));
        orders.len() - 1
    });
    &mut orders[index].1
}
