//! What is fitted, and the criterion that judges a model. All logarithms of levels are to base 2.

use std::ops::Range;
use std::sync::OnceLock;

use crate::error::{Result, require};
use crate::ssystem::{Column, Grid};

pub(super) const RATE: usize = 0;
pub(super) const LEVEL: usize = 1;
pub(super) const DECAY: usize = 2;
pub(super) const BASAL: usize = 3;
pub(super) const SATURATION: usize = 4;
/// The number of slots before those of the inputs.
pub const CONSTANTS: usize = 5;

/// What all targets share. A *position* is a point of the grid, or after those a steady state.
#[derive(Debug)]
pub struct Design<'a> {
    pub(super) grid: Grid,
    pub(super) positions: usize,
    /// Inputs x positions, in logs: the genes, then the stimuli.
    inputs: &'a [f64],
    pub(super) genes: usize,
    columns: Vec<OnceLock<Column>>,
}

impl<'a> Design<'a> {
    pub fn new(grid: Grid, steady_states: usize, inputs: &'a [f64], genes: usize) -> Self {
        let positions = grid.points() + steady_states;
        Self {
            columns: vec![OnceLock::new(); inputs.len() / positions],
            grid,
            positions,
            inputs,
            genes,
        }
    }

    pub(super) fn values(&self, input: usize) -> &[f64] {
        &self.inputs[input * self.positions..][..self.positions]
    }

    pub(super) fn column(&self, input: usize) -> &Column {
        self.columns[input].get_or_init(|| self.grid.interpolate(self.values(input)))
    }
}

/// A normal distribution that is cut off at two bounds.
#[derive(Debug, Clone, Copy)]
pub struct Prior {
    pub mean: f64,
    pub deviation: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Debug, Clone)]
pub struct Settings {
    /// The prior of each constant, and then that of any order.
    pub priors: [Prior; CONSTANTS + 1],
    pub max_regulators: usize,
    /// Smaller orders count as absent.
    pub min_order: f64,
    /// How many of the most promising moves are fitted before the search gives up.
    /// With 0 nothing is fitted, and the first model is only simulated.
    pub tries: usize,
}

/// One gene's data. Residuals are differences of `log2(x + shift)`.
#[derive(Debug, Clone)]
pub struct Target<'a> {
    /// Its position among the inputs. A slot with this input is self-regulation.
    pub gene: usize,
    /// Increasing, one for each observation.
    pub positions: &'a [u32],
    pub observed: &'a [f64],
    /// An observation with a weight of 0 is ignored.
    pub weights: &'a [f64],
    pub shift: f64,
    /// How many independent observations they are worth, once first values are fitted.
    pub effective_rows: f64,
    /// The variance of a weighted residual is taken to be at least this.
    pub least_variance: f64,
    /// For each series and then each steady state, the factor on production.
    pub doses: &'a [f32],
    /// The input of each slot after the constants.
    pub inputs: &'a [u32],
    /// The sign that each of those orders must have, or 0 if it may have either.
    pub signs: &'a [i8],
    /// What each slot adds to the criterion: 0 if it is always in use, infinity if never.
    pub costs: &'a [f64],
    /// The lower bound of the saturation.
    pub least_saturation: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// The slots in use, each with its value.
    pub terms: Vec<(usize, f64)>,
    /// For each series, `log2(x + shift)` at its first time.
    pub starts: Vec<f64>,
}

/// A target, with its observations laid out as the rows of a least-squares problem.
#[derive(Debug)]
pub(super) struct Regression<'a> {
    pub design: &'a Design<'a>,
    pub target: &'a Target<'a>,
    pub settings: &'a Settings,
    pub rows: Vec<Row>,
    /// The rows of each series. Those of steady states come last.
    pub series: Vec<Range<usize>>,
    /// The number of rows, less one for each first value that is fitted.
    count: f64,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Row {
    pub position: usize,
    pub observed: f64,
    pub root_weight: f64,
}

impl<'a> Regression<'a> {
    pub fn new(design: &'a Design, target: &'a Target, settings: &'a Settings) -> Result<Self> {
        let grid = &design.grid;
        let experiments = grid.series() + design.positions - grid.points();
        let lengths = [
            ("observed", target.observed.len(), target.positions.len()),
            ("weights", target.weights.len(), target.positions.len()),
            ("signs", target.signs.len(), target.inputs.len()),
            ("doses", target.doses.len(), experiments),
            ("costs", target.costs.len(), CONSTANTS + target.inputs.len()),
        ];
        for (name, found, expected) in lengths {
            require(
                found == expected,
                name,
                format_args!("of length {expected}"),
                found,
            )?;
        }
        let row = |i: usize| Row {
            position: target.positions[i] as usize,
            observed: target.observed[i],
            root_weight: target.weights[i].sqrt(),
        };
        let all = (0..target.positions.len()).map(row);
        let rows: Vec<_> = all.filter(|row| row.root_weight > 0.0).collect();
        let before = |position: usize| rows.partition_point(|row| row.position < position);
        let points = (0..grid.series()).map(|series| grid.points_of(series));
        let series: Vec<_> = points.map(|p| before(p.start)..before(p.end)).collect();
        let count = rows.len() - series.iter().filter(|rows| !rows.is_empty()).count();
        Ok(Self {
            design,
            target,
            settings,
            rows,
            series,
            count: count.max(1) as f64,
        })
    }

    /// The mean, the precision and the two bounds.
    pub fn prior(&self, slot: usize) -> (f64, f64, f64, f64) {
        let prior = self.settings.priors[slot.min(CONSTANTS)];
        let sign = slot.checked_sub(CONSTANTS).map(|k| self.target.signs[k]);
        let (low, high) = match sign {
            None if slot == SATURATION => {
                (self.target.least_saturation.min(prior.high), prior.high)
            }
            Some(1) => (0.0, prior.high),
            Some(-1) => (prior.low, 0.0),
            _ => (prior.low, prior.high),
        };
        // An edge that is always in use is known to act, so little data must not leave it at 0.
        let known = sign.filter(|_| self.target.costs[slot] == 0.0).unwrap_or(0);
        let mean = prior.mean + f64::from(known) * prior.deviation / 2.0;
        (mean, prior.deviation.powi(-2), low, high)
    }

    pub fn input(&self, slot: usize) -> usize {
        self.target.inputs[slot - CONSTANTS] as usize
    }

    pub fn is_regulator(&self, slot: usize) -> bool {
        slot >= CONSTANTS && self.input(slot) < self.design.genes
    }

    /// Whether a term is too small to keep.
    pub fn is_negligible(&self, slot: usize, value: f64) -> bool {
        let least = if slot < CONSTANTS {
            1e-6
        } else {
            self.settings.min_order
        };
        self.target.costs[slot] > 0.0 && value.abs() < least
    }

    /// Whether the last fit left residuals that follow each other and are well above the noise.
    pub fn is_misfit(&self) -> bool {
        self.target.effective_rows < 0.5 * self.count && self.target.least_variance < 0.5
    }

    pub fn variance(&self, squares: f64) -> f64 {
        (squares / self.target.effective_rows).max(self.target.least_variance)
    }

    /// Minus twice the log likelihood of a sum of squares, at its best variance.
    pub fn deviance(&self, squares: f64) -> f64 {
        let variance = self.variance(squares);
        self.target.effective_rows * variance.ln() + squares / variance
    }

    /// Minus twice the log of the prior density.
    pub fn shrinkage(&self, model: &Model) -> f64 {
        let term = |&(slot, value): &(usize, f64)| {
            let (mean, precision, ..) = self.prior(slot);
            precision * (value - mean).powi(2)
        };
        model.terms.iter().map(term).sum()
    }

    /// The small-sample correction of AIC, which keeps a model well short of one term per row.
    pub fn crowding(&self, terms: usize) -> f64 {
        let terms = terms as f64;
        2.0 * terms * (terms + 1.0) / (self.count - terms).max(0.5)
    }

    /// The price of a model's structure.
    pub fn cost(&self, model: &Model) -> f64 {
        let costs = model.terms.iter().map(|&(slot, _)| self.target.costs[slot]);
        costs.sum::<f64>() + self.crowding(model.terms.len())
    }
}
