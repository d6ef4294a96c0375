//! Levenberg-Marquardt within bounds, for a model of fixed structure.

use fearless_simd::Level;

use super::regression::{Model, Regression};
use super::response::{Response, respond};
use crate::cholesky::{Cholesky, dot};

const MOST_ITERATIONS: usize = 40;
const FIRST_DAMPING: f64 = 1e-4;
const MOST_DAMPING: f64 = 1e3;
/// A fit is done when it can expect to gain less than this in deviance.
const DONE: f64 = 0.02;
/// A fit gives up on its goal when even this many times the gain it expects would not reach it.
const HOPE: f64 = 4.0;
/// The lowest first value, as a share of the gene's unit.
const LOWEST_START: f64 = 1e-6;

#[derive(Debug, Clone)]
pub struct Fitted {
    pub model: Model,
    /// The extended BIC: lower is better, and a model that blows up scores infinity.
    pub score: f64,
}

/// The normal equations of a model's own terms, with their priors.
#[derive(Debug)]
pub struct Normal {
    pub variance: f64,
    size: usize,
    curvature: Vec<f64>,
    pub gradient: Vec<f64>,
    /// The terms that the gradient presses against a bound.
    pub pinned: Vec<bool>,
}

impl Normal {
    /// `response` begins with the columns of the model's terms.
    pub fn new(regression: &Regression, model: &Model, response: &Response) -> Self {
        let (size, variance) = (model.terms.len(), regression.variance(response.squares));
        let (mut curvature, mut gradient, mut pinned) = (vec![0.0; size * size], vec![], vec![]);
        for (i, &(slot, value)) in model.terms.iter().enumerate() {
            let column = &response.columns[i].rest;
            let (mean, precision, low, high) = regression.prior(slot);
            for j in 0..=i {
                curvature[i * size + j] = dot(column, &response.columns[j].rest) / variance;
            }
            curvature[i * size + i] += precision;
            let pull =
                dot(column, &response.residuals.rest) / variance - precision * (value - mean);
            pinned.push((value <= low && pull < 0.0) || (value >= high && pull > 0.0));
            gradient.push(if pinned[i] { 0.0 } else { pull });
        }
        Self {
            variance,
            size,
            curvature,
            gradient,
            pinned,
        }
    }

    /// Pinned terms are cut loose from the others, so that they stay put.
    pub fn factor(&self, damping: f64) -> Option<Cholesky> {
        Cholesky::new(self.size, |i, j| match self.curvature[i * self.size + j] {
            entry if i == j => entry * (1.0 + damping),
            _ if self.pinned[i] || self.pinned[j] => 0.0,
            entry => entry,
        })
    }
}

/// Improves `model` until it converges, or until it plainly cannot score below `goal`.
pub fn fit(level: Level, regression: &Regression, model: Model, goal: f64) -> Fitted {
    let slots: Vec<_> = model.terms.iter().map(|&(slot, _)| slot).collect();
    let cost = regression.cost(&model);
    let evaluate = |model: Model| {
        let response = respond(level, regression, &model, &slots);
        let score = regression.deviance(response.squares) + regression.shrinkage(&model) + cost;
        let score = if score.is_nan() { f64::INFINITY } else { score };
        (Fitted { model, score }, response)
    };
    let (mut best, mut response) = evaluate(model);
    let mut normal = Normal::new(regression, &best.model, &response);
    let mut damping = FIRST_DAMPING;
    for iteration in 0..MOST_ITERATIONS {
        let gain = expected_gain(regression, &normal, &response);
        let hopeless = iteration > 1 && best.score - HOPE * gain > goal;
        let factor = normal.factor(damping);
        let Some(factor) = factor.filter(|_| gain > DONE && !hopeless && damping < MOST_DAMPING)
        else {
            break;
        };
        let step = factor.solve(normal.gradient.clone());
        let (trial, near) = evaluate(stepped(regression, &best.model, &response, &step, damping));
        if trial.score < best.score {
            let stalled = best.score - trial.score < DONE;
            (best, response, damping) = (trial, near, damping / 5.0);
            normal = Normal::new(regression, &best.model, &response);
            if stalled {
                break;
            }
        } else {
            damping = (damping * 8.0).max(4e-3);
        }
    }
    best
}

/// What the score would lose in a full Gauss-Newton step, were the model linear.
fn expected_gain(regression: &Regression, normal: &Normal, response: &Response) -> f64 {
    let step = normal.factor(0.0).map(|f| f.solve(normal.gradient.clone()));
    let by_terms = step.map_or(0.0, |step| dot(&step, &normal.gradient));
    let rest = &response.residuals.rest;
    let squares = (dot(rest, rest) - by_terms * normal.variance).max(0.0);
    regression.deviance(response.squares) - regression.deviance(squares)
}

fn stepped(
    regression: &Regression,
    from: &Model,
    near: &Response,
    step: &[f64],
    damping: f64,
) -> Model {
    let mut model = from.clone();
    let mut moves: Vec<_> = near
        .residuals
        .starts
        .iter()
        .map(|m| m / (1.0 + damping))
        .collect();
    for (((slot, value), step), column) in model.terms.iter_mut().zip(step).zip(&near.columns) {
        let (_, _, low, high) = regression.prior(*slot);
        let step = (*value + step).clamp(low, high) - *value;
        *value = (*value + step).clamp(low, high);
        moves
            .iter_mut()
            .zip(&column.starts)
            .for_each(|(m, share)| *m -= step * share);
    }
    let lowest = (regression.target.shift + LOWEST_START).log2();
    for (start, step) in model.starts.iter_mut().zip(moves) {
        *start = (*start + step.clamp(-2.0, 2.0)).max(lowest);
    }
    model
}
