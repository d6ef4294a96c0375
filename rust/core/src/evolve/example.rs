//! A gene with known parameters, and the paper's settings, for tests and benchmarks.

use fearless_simd::Level;
use rand::RngExt;

use crate::evolve::Settings;
use crate::random::stream;
use crate::ssystem::{Gene, Grid};

const SERIES: usize = 10;
const POINTS: usize = 11;

/// Alpha, beta, the own h and g, and two regulators among `genes - 1` candidates.
pub fn truth(genes: usize) -> Vec<f32> {
    let mut parameters = vec![2.0, 2.5, 1.2, 0.0, 0.8, 0.0, -0.6];
    parameters.resize(genes + 3, 0.0);
    parameters
}

/// Ten series of eleven points that follow [`truth`]. The candidates are damped waves.
pub fn gene(genes: usize) -> Gene {
    let mut stream = stream(1, 0);
    let times: Vec<f64> = (0..POINTS).map(|point| point as f64 / 5.0).collect();
    let mut waves = || -> Vec<f64> {
        let series = (0..SERIES).flat_map(|_| {
            let (pace, phase) = (stream.random_range(1.0..4.0), stream.random_range(0.0..6.3));
            (times.iter()).map(move |t: &f64| 2.0 * (-t).exp() * (pace * t + phase).cos())
        });
        series.collect()
    };
    let (starts, regulators): (_, Vec<_>) = (waves(), (1..genes).map(|_| waves()).collect());
    let grid = Grid::new(&vec![times.clone(); SERIES], 5).unwrap();
    let pose = |target| Gene::new(grid.clone(), target, &regulators, &[1.0; SERIES], false);
    let levels = pose(&starts).unwrap().predict(Level::new(), &truth(genes));
    let target: Vec<f64> = levels.iter().map(|&x| f64::from(x).log2()).collect();
    pose(&target).unwrap()
}

pub fn settings(genes: usize) -> Settings {
    Settings {
        genes,
        population: 5 * (genes + 3),
        mutation: 0.5,
        crossover: 0.8,
        generations: 850,
        refinement_generations: 250,
        adapt_every: 50,
        threshold: 0.1,
        max_in_degree: 5,
        max_rate: 20.0,
        max_order: 3.0,
        balanced_start: true,
        sparse_trials: true,
        restarts: true,
    }
}
