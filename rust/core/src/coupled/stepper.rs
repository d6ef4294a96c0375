//! Adaptive steps of the linearly implicit Euler method, extrapolated to fifth order.
//!
//! Only each gene's effect on itself is implicit. That is where power laws are stiff (a gene far
//! below its usual level), and it keeps the cost of a step linear in the number of edges.

use super::system::{Slope, System};

const ORDER: usize = 5;

pub(super) struct Stepper<'a> {
    system: &'a System,
    factors: &'a [f64],
    /// The genes whose levels can change.
    pub moving: Vec<usize>,
    pub logs: Vec<f64>,
    pub time: f64,
    /// At `logs`, for each of `moving`.
    pub slopes: Vec<Slope>,
    step: f64,
    trial: Vec<f64>,
    changes: Vec<f64>,
    tableau: Vec<[f64; ORDER]>,
}

impl<'a> Stepper<'a> {
    pub fn new(system: &'a System, logs: Vec<f64>, factors: &'a [f64], moving: Vec<usize>) -> Self {
        let slope = |&i: &usize| system.slope(i, &logs, factors[i]);
        let slopes: Vec<_> = moving.iter().map(slope).collect();
        let fastest = slopes.iter().map(|s| s.turnover).fold(1e-300, f64::max);
        Self {
            system,
            factors,
            time: 0.0,
            step: 0.1 / fastest,
            trial: logs.clone(),
            changes: vec![0.0; moving.len()],
            tableau: vec![[0.0; ORDER]; moving.len()],
            logs,
            moving,
            slopes,
        }
    }

    /// Tries one step that ends at `until` or before, and takes it if no log level is in error by
    /// more than `tolerance`.
    pub fn attempt(&mut self, until: f64, tolerance: f64) {
        let arrives = self.step >= until - self.time;
        let step = self.step.min(until - self.time);
        let error = self.extrapolate(step) / tolerance;
        let growth = (0.85 * error.powf(-1.0 / ORDER as f64)).clamp(0.1, 4.0);
        if error > 1.0 || !arrives {
            self.step = step * growth;
        }
        if error > 1.0 {
            return;
        }
        self.time = if arrives { until } else { self.time + step };
        for (&i, row) in self.moving.iter().zip(&self.tableau) {
            self.logs[i] = row[0];
        }
        self.update_slopes();
    }

    /// Goes on from other levels.
    pub fn jump(&mut self, logs: Vec<f64>) {
        self.logs = logs;
        self.update_slopes();
    }

    fn update_slopes(&mut self) {
        for (&i, slope) in self.moving.iter().zip(&mut self.slopes) {
            *slope = self.system.slope(i, &self.logs, self.factors[i]);
        }
    }

    /// Crosses `step` in 1, 2, ... parts and extrapolates to parts of no length (Aitken-Neville).
    /// Leaves the result at the head of each row of the tableau, and returns the largest error.
    fn extrapolate(&mut self, step: f64) -> f64 {
        for parts in 1..=ORDER {
            self.cross(step / parts as f64, parts);
            for (&i, row) in self.moving.iter().zip(&mut self.tableau) {
                row[parts - 1] = self.trial[i];
                for k in (1..parts).rev() {
                    row[k - 1] = row[k] + (row[k] - row[k - 1]) * k as f64 / (parts - k) as f64;
                }
            }
        }
        let error = |row: &[f64; ORDER]| match (row[0] - row[1]).abs() {
            error if error.is_nan() => f64::INFINITY,
            error => error,
        };
        self.tableau.iter().map(error).fold(0.0, f64::max)
    }

    fn cross(&mut self, length: f64, parts: usize) {
        for &i in &self.moving {
            self.trial[i] = self.logs[i];
        }
        for part in 0..parts {
            for (k, &i) in self.moving.iter().enumerate() {
                let first = self.slopes[k];
                let rate = match part {
                    0 => first.rate,
                    _ => self.system.slope(i, &self.trial, self.factors[i]).rate,
                };
                self.changes[k] = length * rate / (1.0 + length * first.stiffness.max(0.0));
            }
            for (&i, change) in self.moving.iter().zip(&self.changes) {
                self.trial[i] += change;
            }
        }
    }
}
