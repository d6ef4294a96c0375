//! Ranks every addition, removal and swap from one linearisation, so that few need a fit.

use fearless_simd::Level;

use super::marquardt::Normal;
use super::regression::{CONSTANTS, Model, Regression};
use super::response::respond;
use crate::cholesky::dot;

#[derive(Debug, Clone, Copy)]
pub struct Move {
    /// A slot to take into use, with the value that it is expected to have.
    pub add: Option<(usize, f64)>,
    /// A position in the model's terms.
    pub drop: Option<usize>,
    /// The expected change in the score.
    pub change: f64,
}

impl Move {
    /// The model to start a fit from. An addition alone starts at 0, where the fit is as it was.
    pub fn apply(&self, model: &Model) -> Model {
        let mut model = model.clone();
        if let Some(index) = self.drop {
            model.terms.remove(index);
        }
        if let Some((slot, value)) = self.add {
            model
                .terms
                .push((slot, if self.drop.is_some() { value } else { 0.0 }));
        }
        model
    }
}

/// The moves from a fitted `model`, the most promising first. Each slot is in one swap at most.
pub fn ranked(level: Level, regression: &Regression, model: &Model) -> Vec<Move> {
    let (terms, costs) = (&model.terms, regression.target.costs);
    let used = || terms.iter().map(|&(slot, _)| slot);
    let is_free = |&slot: &usize| costs[slot].is_finite() && used().all(|other| other != slot);
    let slots: Vec<_> = used().chain((0..costs.len()).filter(is_free)).collect();
    let response = respond(level, regression, model, &slots);
    let normal = Normal::new(regression, model, &response);
    let Some(factor) = normal.factor(0.0) else {
        return Vec::new();
    };
    let size = terms.len();
    let (own, others) = response.columns.split_at(size);
    let variances: Vec<_> = (0..size).map(|i| factor.variance(i)).collect();
    let optional = || (0..size).filter(|&i| costs[terms[i].0] > 0.0);
    let regulators = used().filter(|&slot| regression.is_regulator(slot)).count();
    let has_room = regulators < regression.settings.max_regulators;
    // `gain` is in squares over the variance, which the deviance follows only while it is small.
    let change = |gain: f64, cost: f64, new_size: usize| {
        let squares = (response.squares - gain * normal.variance).max(0.0);
        let crowding = regression.crowding(new_size) - regression.crowding(size);
        regression.deviance(squares) - regression.deviance(response.squares) + cost + crowding
    };

    let removal = |i: usize| Move {
        add: None,
        drop: Some(i),
        change: change(
            -terms[i].1.powi(2) / variances[i],
            -costs[terms[i].0],
            size - 1,
        ),
    };
    let mut moves: Vec<_> = optional().map(removal).collect();
    for (&slot, column) in slots[size..].iter().zip(others) {
        let product = |other: &[f64]| dot(&column.rest, other) / normal.variance;
        let overlap = |i: usize| {
            if normal.pinned[i] {
                0.0
            } else {
                product(&own[i].rest)
            }
        };
        let overlaps: Vec<_> = (0..size).map(overlap).collect();
        let shares = factor.solve(overlaps.clone());
        let (_, precision, low, high) = regression.prior(slot);
        let curvature = product(&column.rest) + precision - dot(&overlaps, &shares);
        let pull = product(&response.residuals.rest) - dot(&shares, &normal.gradient);
        let value = (pull / curvature).clamp(low, high);
        let gain = value * (2.0 * pull - value * curvature);
        let fits = has_room || !regression.is_regulator(slot);
        if fits && !regression.is_negligible(slot, 2.0 * value) {
            moves.push(Move {
                add: Some((slot, value)),
                drop: None,
                change: change(gain, costs[slot], size + 1),
            });
        }
        let swap = |i: usize| {
            let left = terms[i].1 - shares[i] * value;
            let variance = variances[i] + shares[i].powi(2) / curvature;
            let value = value + left * shares[i] / (curvature * variance);
            let cost = costs[slot] - costs[terms[i].0];
            Move {
                add: Some((slot, value.clamp(low, high))),
                drop: Some(i),
                change: change(gain - left * left / variance, cost, size),
            }
        };
        let inputs = optional().filter(|&i| slot >= CONSTANTS && terms[i].0 >= CONSTANTS);
        let swaps = inputs
            .filter(|&i| fits || regression.is_regulator(terms[i].0))
            .map(swap);
        moves.extend(swaps.min_by(|a, b| a.change.total_cmp(&b.change)));
    }
    moves.retain(|candidate| candidate.change.is_finite());
    moves.sort_by(|a, b| a.change.total_cmp(&b.change));
    moves
}
