use fearless_simd::{Level, dispatch};
use proptest::prelude::*;

use super::*;
use crate::simd::levels;

/// One regulator, which acts on both terms.
#[derive(Debug, Clone, Copy)]
struct Case {
    /// For production, then degradation: the rate, the own order, the regulator's order.
    terms: [[f64; 3]; 2],
    /// Basal rate and inverse ceiling.
    supply: Option<[f64; 2]>,
}

const DOSE: [f32; 3] = [1.0, 0.5, 2.0];
const START: [f32; 3] = [0.4, 2.5, 1.3];

fn times() -> Vec<Vec<f64>> {
    let even = (0..9).map(|i| f64::from(i) * 0.25).collect();
    vec![vec![0.0, 0.25, 0.4], even, vec![1.0, 1.1, 1.35, 1.6, 1.85]]
}

fn regulator(series: usize, time: f64) -> f64 {
    (2.0 * time + series as f64).sin()
}

/// The value at every point after the first of each series, integrated in two calls.
#[inline(always)]
fn predict<S: Simd>(simd: S, case: Case, steps: usize) -> Vec<f64> {
    let grid = Grid::new(&times(), steps).unwrap();
    let column = grid.tabulate(regulator);
    let lanes = |value: f64| S::f32s::splat(simd, value as f32);
    let [production, degradation] = case.terms.map(|[rate, own, order]| Term {
        log_rate: lanes(rate.log2()),
        own: lanes(own),
        factors: vec![(&column, lanes(order))],
    });
    let supply = case.supply.map(|[basal, inverse_ceiling]| Supply {
        basal: lanes(basal),
        inverse_ceiling: lanes(inverse_ceiling),
        dose: &DOSE,
    });
    let equation = Equation {
        production,
        degradation,
        supply,
    };
    let mut state = START.map(|value| lanes(value.into()));
    let mut values = vec![None; grid.points()];
    let mut integrator = Integrator::new(simd, &grid);
    for steps in [0..3, 3..grid.steps()] {
        integrator.advance(&equation, steps, &mut state, |point, value| {
            values[point] = Some(f64::from(value[0]));
        });
    }
    values.into_iter().flatten().collect()
}

/// The same from the textbook: scalar, in double precision, with the library's powers.
fn oracle(case: Case, steps: usize) -> Vec<f64> {
    let mut values = Vec::new();
    for (series, times) in times().iter().enumerate() {
        let slope = |time: f64, x: f64| {
            let other = regulator(series, time).exp2();
            let [made, lost] = case.terms.map(|[k, a, b]| k * x.powf(a) * other.powf(b));
            let supplied = |[basal, inverse]: [f64; 2]| {
                f64::from(DOSE[series]) * (basal + made / (1.0 + made * inverse))
            };
            case.supply.map_or(made, supplied) - lost
        };
        let mut x = f64::from(START[series]);
        for pair in times.windows(2) {
            let dt = (pair[1] - pair[0]) / steps as f64;
            for t in (0..steps).map(|step| pair[0] + dt * step as f64) {
                let k1 = slope(t, x);
                let k2 = slope(t + dt / 2.0, x + dt / 2.0 * k1);
                let k3 = slope(t + dt / 2.0, x + dt / 2.0 * k2);
                let k4 = slope(t + dt, x + dt * k3);
                x += dt / 6.0 * (k1 + 2.0 * k2 + 2.0 * k3 + k4);
            }
            values.push(x);
        }
    }
    values
}

fn distance(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().all(|value| value.is_finite()));
    let errors = found.iter().zip(expected).map(|(a, b)| (a / b - 1.0).abs());
    errors.fold(0.0, f64::max)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_level_agrees_with_the_scalar_oracle(
        alpha in 0.5..2.0, beta in 0.5..2.0, g in -1.0..1.0, h in -0.5..0.5,
        own_g in prop_oneof![Just(0.0), -0.5..0.5], own_h in 1.0..2.0,
        supply in proptest::option::of([0.0..1.0, 0.0..1.0]),
    ) {
        let case = Case { terms: [[alpha, own_g, g], [beta, own_h, h]], supply };
        for (name, level) in levels() {
            let found = dispatch!(level, simd => predict(simd, case, 5));
            prop_assert!(distance(&found, &oracle(case, 5)) < 2e-5, "{}", name);
        }
    }
}

#[test]
fn halving_the_step_cuts_the_error_sixteenfold() {
    let case = Case {
        terms: [[5.0, 0.0, 1.0], [5.0, 1.0, 0.0]],
        supply: None,
    };
    let exact = oracle(case, 500);
    let error = |steps| {
        distance(
            &dispatch!(Level::new(), s => predict(s, case, steps)),
            &exact,
        )
    };
    let order = (error(2) / error(4)).log2();
    assert!((3.8..4.6).contains(&order), "order {order}");
}
