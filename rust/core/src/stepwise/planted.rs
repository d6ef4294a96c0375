//! A small problem with a known answer, for tests and benchmarks.

use super::{CONSTANTS, Model, Prior, Settings, Target};
use crate::ssystem::Grid;

pub const SERIES: usize = 10;
const CUTS: usize = 41;
/// Rate, level, decay, basal and saturation.
pub const CONSTANT_VALUES: [f64; CONSTANTS] = [-1.0, 0.3, 1.4, 0.2, 0.5];
pub const ORDERS: [(usize, f64); 2] = [(2, 0.9), (7, -1.3)];

#[derive(Debug)]
pub struct Example {
    pub grid: Grid,
    pub inputs: Vec<f64>,
    positions: Vec<u32>,
    observed: Vec<f64>,
    weights: Vec<f64>,
    doses: Vec<f32>,
    candidates: Vec<u32>,
    signs: Vec<i8>,
    costs: Vec<f64>,
}

fn input(gene: usize, series: usize, time: f64) -> f64 {
    let phase = (gene * gene + 3 * gene * series + series * series) as f64;
    (time * (0.3 + 0.02 * gene as f64) + phase).sin()
}

/// The level to the power of the decay that the gene would rest at.
fn supply(series: usize, time: f64) -> f64 {
    let [_, level, _, basal, saturation] = CONSTANT_VALUES;
    let drive: f64 = ORDERS
        .iter()
        .map(|&(j, order)| order * input(j, series, time))
        .sum();
    let power = (level + drive).exp2();
    basal + power / (1.0 + power * saturation)
}

/// By the midpoint rule in small steps, which shares nothing with the kernel.
fn levels(series: usize) -> Vec<f64> {
    let [rate, _, decay, ..] = CONSTANT_VALUES;
    let slope = |time: f64, x: f64| rate.exp2() * (supply(series, time) - x.powf(decay));
    let (mut x, mut levels) = (0.3 + 0.2 * series as f64, Vec::new());
    for step in 0..=1000 {
        if step % 100 == 0 {
            levels.push(x);
        }
        let time = f64::from(step) / 100.0;
        x += 0.01 * slope(time + 0.005, x + 0.005 * slope(time, x));
    }
    levels
}

impl Example {
    /// With one steady state at the end, in which the gene's production is halved.
    pub fn new(genes: usize) -> Self {
        let times: Vec<_> = (0..CUTS).map(|cut| cut as f64 / 4.0).collect();
        let width = SERIES * CUTS + 1;
        let value = |i: usize| input(i / width, i % width / CUTS, times[i % width % CUTS]);
        let positions: Vec<_> = (0..width as u32)
            .filter(|p| (*p as usize % CUTS).is_multiple_of(4))
            .collect();
        let at_rest = (0.5 * supply(SERIES, 0.0)).powf(1.0 / CONSTANT_VALUES[2]);
        Self {
            inputs: (0..genes * width).map(value).collect(),
            grid: Grid::new(&vec![times; SERIES], 1).unwrap(),
            observed: (0..SERIES)
                .flat_map(levels)
                .chain([at_rest])
                .map(f64::log2)
                .collect(),
            weights: vec![1e5; positions.len()],
            positions,
            doses: [1.0; SERIES].into_iter().chain([0.5]).collect(),
            candidates: (0..genes as u32).collect(),
            signs: vec![0; genes],
            costs: (0..CONSTANTS + genes)
                .map(|slot| if slot < 3 { 0.0 } else { 10.0 })
                .collect(),
        }
    }

    pub fn target(&self) -> Target<'_> {
        Target {
            gene: 0,
            signs: &self.signs,
            positions: &self.positions,
            observed: &self.observed,
            weights: &self.weights,
            shift: 0.0,
            effective_rows: 100.0,
            least_variance: 1.0,
            doses: &self.doses,
            inputs: &self.candidates,
            costs: &self.costs,
            least_saturation: 0.0,
        }
    }
}

pub fn settings() -> Settings {
    let (free, positive) = ([0.0, 2.0, -6.0, 6.0], [0.0, 1.0, 0.0, 10.0]);
    Settings {
        priors: [
            [-1.0, 2.5, -8.0, 2.5],
            free,
            [1.0, 0.5, 0.1, 4.0],
            positive,
            positive,
            free,
        ]
        .map(|[mean, deviation, low, high]| Prior {
            mean,
            deviation,
            low,
            high,
        }),
        max_regulators: 6,
        min_order: 0.05,
        tries: 3,
    }
}

pub fn unregulated() -> Model {
    Model {
        terms: vec![(0, -2.0), (1, 0.0), (2, 1.0)],
        starts: vec![0.0; SERIES],
    }
}
