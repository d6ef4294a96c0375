//! Runs a system to given times or to rest. A numerical failure is an outcome, not an error.

use super::stepper::Stepper;
use super::system::{Slope, System};
use crate::{Control, Result};

/// A gene has diverged once it is e^25 (7e10) times its unit.
const DIVERGED: f64 = 25.0;
const MOST_STEPS_PER_INTERVAL: usize = 100_000;
const MOST_STEPS_TO_REST: usize = 4_000;
/// At rest, no log level is further than this from where its own equation balances.
const AT_REST: f64 = 1e-8;
/// A gene that turns round this often on the way to a rest that it never reaches oscillates.
const TURNS_OF_AN_OSCILLATION: u32 = 8;

/// What went wrong, and the gene in which it shows most.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    Diverges(usize),
    Oscillates(usize),
    Drifts(usize),
    TooFast(usize),
}

pub type Outcome = std::result::Result<Vec<f64>, Failure>;

/// Keeps a trajectory near data: once a time's levels are recorded, each moves a share of the way
/// to its anchor, in logs. Both have a row for each time, and anchors are above 0.
#[derive(Debug, Clone, Copy)]
pub struct Nudging<'a> {
    pub anchors: &'a [f64],
    pub gains: &'a [f64],
}

impl Nudging<'_> {
    /// Where `level` is moved by entry `i`.
    pub fn moved(&self, i: usize, level: f64) -> f64 {
        level.powf(1.0 - self.gains[i]) * self.anchors[i].powf(self.gains[i])
    }
}

/// Levels at each of `times` (not decreasing), row by row, starting from `start` at the first.
/// `factors` multiply each gene's production, and `tolerance` bounds each step's error in logs.
pub fn trajectory(
    system: &System,
    start: &[f64],
    factors: &[f64],
    times: &[f64],
    nudging: Option<Nudging>,
    tolerance: f64,
    control: &Control,
) -> Result<Outcome> {
    let present = (0..start.len()).filter(|&i| factors[i] != 0.0).collect();
    let mut stepper = Stepper::new(system, system.logs_of(start, factors), factors, present);
    let mut levels = Vec::with_capacity(times.len() * start.len());
    for until in times.iter().map(|time| time - times[0]) {
        let mut steps = 0;
        while stepper.time < until {
            control.advance(0.0)?;
            if let Some(gene) = diverged(system, &stepper) {
                return Ok(Err(Failure::Diverges(gene)));
            }
            if steps == MOST_STEPS_PER_INTERVAL {
                let (k, _) = largest(stepper.slopes.iter().map(|slope| slope.rate.abs()));
                return Ok(Err(Failure::TooFast(stepper.moving[k])));
            }
            stepper.attempt(until, tolerance);
            steps += 1;
        }
        let row = levels.len()..levels.len() + start.len();
        levels.extend(system.levels_of(&stepper.logs));
        if let Some(nudging) = nudging
            && nudging.gains[row.clone()].iter().any(|&gain| gain > 0.0)
        {
            let moved = row.map(|i| nudging.moved(i, levels[i]));
            stepper.jump(system.logs_of(&moved.collect::<Vec<_>>(), factors));
        }
    }
    Ok(Ok(levels))
}

/// The levels at which the system comes to rest from `start`. It follows the dynamics, so the state
/// is a stable one, and of several the one that `start` leads to.
pub fn steady_state(
    system: &System,
    start: &[f64],
    factors: &[f64],
    control: &Control,
) -> Result<Outcome> {
    let logs = system.logs_of(start, factors);
    let moving = disturbed(system, &logs, factors);
    let mut stepper = Stepper::new(system, logs, factors, moving);
    let mut turns = vec![(0, false); stepper.moving.len()];
    for _ in 0..MOST_STEPS_TO_REST {
        control.advance(0.0)?;
        if let Some(gene) = diverged(system, &stepper) {
            return Ok(Err(Failure::Diverges(gene)));
        }
        let (_, distance) = largest(stepper.slopes.iter().map(imbalance));
        if distance < AT_REST {
            return Ok(Ok(system.levels_of(&stepper.logs).collect()));
        }
        for ((count, rising), slope) in turns.iter_mut().zip(&stepper.slopes) {
            if imbalance(slope) > 0.1 * distance.min(1.0) && *rising != (slope.rate > 0.0) {
                (*count, *rising) = (*count + 1, !*rising);
            }
        }
        // Only the end matters, so the path is followed to a share of the distance that is left.
        stepper.attempt(f64::INFINITY, 1e-3 * distance.min(1.0));
    }
    let (restless, most) = largest(turns.iter().map(|&(count, _)| f64::from(count)));
    let (furthest, _) = largest(stepper.slopes.iter().map(imbalance));
    Ok(Err(if most >= f64::from(TURNS_OF_AN_OSCILLATION) {
        Failure::Oscillates(stepper.moving[restless])
    } else {
        Failure::Drifts(stepper.moving[furthest])
    }))
}

/// The genes out of balance and all genes downstream of them. The others stay where they are.
fn disturbed(system: &System, logs: &[f64], factors: &[f64]) -> Vec<usize> {
    let unbalanced = |i: usize| {
        let slope = system.slope(i, logs, factors[i]);
        !slope.rate.is_finite() || imbalance(&slope) >= AT_REST
    };
    let present = |i: usize| factors[i] != 0.0;
    let all = 0..logs.len();
    let mut moves: Vec<_> = all.clone().map(|i| present(i) && unbalanced(i)).collect();
    let mut spreading = true;
    while std::mem::take(&mut spreading) {
        for (i, gene) in system.genes().iter().enumerate() {
            if !moves[i] && present(i) && gene.g.iter().chain(&gene.h).any(|&(j, _)| moves[j]) {
                (moves[i], spreading) = (true, true);
            }
        }
    }
    all.filter(|&i| moves[i]).collect()
}

/// About how far a log level is from where its own equation balances.
fn imbalance(slope: &Slope) -> f64 {
    slope.rate.abs() / slope.stiffness.max(0.01 * slope.turnover)
}

fn diverged(system: &System, stepper: &Stepper) -> Option<usize> {
    let mut genes = stepper.moving.iter().zip(&stepper.slopes);
    let found = genes.find(|&(&i, slope)| {
        !slope.rate.is_finite() || system.log_excess(i, stepper.logs[i]) > DIVERGED
    });
    found.map(|(&i, _)| i)
}

fn largest(values: impl Iterator<Item = f64>) -> (usize, f64) {
    let larger = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    values.enumerate().fold((0, 0.0), larger)
}
