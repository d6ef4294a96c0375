//! Preconditioned conjugate gradients on the damped normal equations.

use super::tangent::{Levels, Tangent, line};
use crate::cholesky::{Cholesky, dot};
use crate::{Control, Result};

const MOST_ITERATIONS: usize = 40;
/// The step is good enough once the squared, preconditioned residual has fallen to this share.
const ACCURACY: f64 = 2e-3;

/// For each unknown: what its prior and its bounds add.
#[derive(Debug, Clone)]
pub struct Penalty<'a> {
    /// The prior's, plus the damping. Above 0.
    pub precision: &'a [f64],
    /// The precision times the distance to the prior's mean.
    pub pull: &'a [f64],
    /// -1 at the lower bound, 1 at the upper, else 0.
    pub at_bound: &'a [f64],
}

/// The change of the unknowns that best takes up `residuals`, and by how much it is expected to
/// lower the sum of squares.
pub fn joint_step(
    tangent: &Tangent,
    residuals: Levels,
    penalty: &Penalty,
    control: &Control,
) -> Result<(Vec<f64>, f64)> {
    let by_data = tangent.backward(residuals);
    let gradient: Vec<_> = by_data
        .iter()
        .zip(penalty.pull)
        .map(|(&g, p)| f64::from(g) + p)
        .collect();
    let free: Vec<_> = gradient
        .iter()
        .zip(penalty.at_bound)
        .map(|(g, side)| g * side <= 0.0)
        .collect();
    let own = OwnEquations::new(tangent, penalty.precision, &free);
    let multiply = |vector: &[f64]| -> Vec<f64> {
        let single: Vec<_> = vector.iter().map(|&value| value as f32).collect();
        let product = tangent.backward(tangent.forward(&single));
        (0..vector.len())
            .map(|k| f64::from(product[k]) + penalty.precision[k] * vector[k])
            .collect()
    };

    let (mut step, mut rest) = (vec![0.0; gradient.len()], gradient.clone());
    let mut direction = own.solve(&rest);
    let mut size = dot(&rest, &direction);
    let enough = ACCURACY * size;
    for _ in 0..MOST_ITERATIONS {
        control.advance(0.0)?;
        let product = multiply(&direction);
        let length = size / dot(&direction, &product);
        if !(length.is_finite() && length > 0.0) {
            break;
        }
        step.iter_mut()
            .zip(&direction)
            .for_each(|(s, d)| *s += length * d);
        rest.iter_mut()
            .zip(&product)
            .for_each(|(r, p)| *r -= length * p);
        let next = own.solve(&rest);
        let last = std::mem::replace(&mut size, dot(&rest, &next));
        if size < enough {
            break;
        }
        direction
            .iter_mut()
            .zip(next)
            .for_each(|(d, next)| *d = next + size / last * *d);
    }
    let gain = dot(&step, &gradient);
    Ok((step, gain))
}

/// The normal equations as they would be if no gene affected another.
struct OwnEquations<'a> {
    tangent: &'a Tangent,
    free: &'a [bool],
    /// For each gene's parameters.
    blocks: Vec<Option<Cholesky>>,
    /// For the first levels.
    diagonal: Vec<f64>,
}

impl<'a> OwnEquations<'a> {
    fn new(tangent: &'a Tangent, precision: &[f64], free: &'a [bool]) -> Self {
        let mut diagonal = precision.to_vec();
        let mut blocks = Vec::new();
        for (gene, parameters) in tangent.structure.parameters.iter().enumerate() {
            let (first, size) = (parameters.start, parameters.len());
            let gram = own_gram(tangent, gene, &mut diagonal);
            blocks.push(Cholesky::new(size, |i, j| match gram[i * size + j] {
                entry if i == j => entry + precision[first + i],
                entry if free[first + i] && free[first + j] => entry,
                _ => 0.0,
            }));
        }
        Self {
            tangent,
            free,
            blocks,
            diagonal,
        }
    }

    /// Unknowns that are pinned to a bound get 0, as do those of a gene whose equations are NaN.
    fn solve(&self, vector: &[f64]) -> Vec<f64> {
        let known = |k: usize| if self.free[k] { vector[k] } else { 0.0 };
        let mut solution = Vec::with_capacity(vector.len());
        for (block, parameters) in self.blocks.iter().zip(&self.tangent.structure.parameters) {
            let solved = block
                .as_ref()
                .map(|b| b.solve(parameters.clone().map(known).collect()));
            solution.extend(solved.unwrap_or_else(|| vec![0.0; parameters.len()]));
        }
        let starts = solution.len()..vector.len();
        solution.extend(starts.map(|k| known(k) / self.diagonal[k]));
        solution
    }
}

/// The lower triangle for one gene's parameters. Its first levels get entries in `diagonal`.
fn own_gram(tangent: &Tangent, gene: usize, diagonal: &mut [f64]) -> Vec<f64> {
    let (parameters, steady) = (tangent.structure.parameters[gene].clone(), &tangent.steady);
    let size = parameters.len();
    let mut gram = vec![0.0; size * size];
    let mut add = |effects: &[f64], weight: f64| {
        for i in (0..size).filter(|_| weight > 0.0) {
            (0..=i).for_each(|j| gram[i * size + j] += weight * effects[i] * effects[j]);
        }
    };
    let mut effects = vec![0.0; size];
    for (course, cuts) in tangent.courses.cuts.iter().enumerate() {
        effects.fill(0.0);
        let mut of_start = 1.0;
        for cut in cuts.clone() {
            if cut > cuts.start {
                let [kept, _, by_parameter] = tangent.at_cut(cut);
                let mut carried = tangent.courses.carried[(cut - 1) * tangent.genes() + gene];
                for _ in 0..tangent.courses.repeats[cut] {
                    let kept = f64::from(kept[gene] * std::mem::replace(&mut carried, 1.0));
                    let pairs = effects.iter_mut().zip(&by_parameter[parameters.clone()]);
                    pairs.for_each(|(effect, &more)| *effect = kept * *effect + f64::from(more));
                    of_start *= kept;
                }
            }
            let weight = f64::from(tangent.courses.weights[cut * tangent.genes() + gene]);
            diagonal[tangent.starts(course).start + gene] += weight * of_start * of_start;
            add(&effects, weight);
        }
    }
    for (state, &weight) in line(&steady.weights, gene, steady.states)
        .iter()
        .enumerate()
    {
        for (effect, k) in effects.iter_mut().zip(parameters.clone()) {
            *effect = steady.by_parameter[k * steady.states + state].into();
        }
        add(&effects, weight.into());
    }
    gram
}
