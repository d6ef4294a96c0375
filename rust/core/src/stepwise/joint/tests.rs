use rand::RngExt;

use super::tangent::Levels;
use super::*;
use crate::cholesky::{Cholesky, dot};
use crate::{Control, random};

/// Six parameters, and the first levels of three genes in two courses.
const UNKNOWNS: usize = 12;

/// Three genes in a loop, with courses of 4 and 3 cuts, and two steady states.
fn tangent(numbers: &[f32]) -> Tangent {
    let part = |index: usize, length: usize| numbers[50 * index..][..length].to_vec();
    Tangent {
        structure: Structure {
            parameters: vec![0..1, 1..4, 4..6],
            edges: vec![0..1, 1..2, 2..3],
            regulators: vec![2, 0, 1],
        },
        courses: Courses {
            cuts: vec![0..4, 4..7],
            repeats: vec![1, 1, 2, 1, 1, 3, 1],
            carried: part(7, 21),
            kept: part(0, 21),
            by_edge: part(1, 21),
            by_parameter: part(2, 42),
            weights: part(3, 21),
        },
        steady: Steady {
            states: 2,
            by_edge: part(4, 6),
            by_parameter: part(5, 12),
            weights: part(6, 6),
        },
    }
}

fn numbers() -> Vec<f32> {
    let mut stream = random::stream(1, 0);
    (0..500).map(|_| stream.random_range(0.1..0.7)).collect()
}

fn flat((timed, steady): Levels) -> Vec<f64> {
    timed.into_iter().chain(steady).map(f64::from).collect()
}

#[test]
fn a_steady_response_solves_its_equations() {
    let numbers = numbers();
    let (tangent, change) = (tangent(&numbers), &numbers[400..][..UNKNOWNS]);
    let (steady, levels) = (&tangent.steady, tangent.forward(change).1);
    for (i, level) in levels.iter().enumerate() {
        let (gene, state) = (i / 2, i % 2);
        let own = tangent.structure.parameters[gene].clone();
        let direct: f32 = own
            .map(|k| steady.by_parameter[2 * k + state] * change[k])
            .sum();
        let passed = steady.by_edge[i] * levels[2 * tangent.structure.regulators[gene] + state];
        assert!((level - direct - passed).abs() < 2e-3);
    }
}

/// The dense Jacobian comes from `forward` alone, so this also checks `backward` against it.
#[test]
fn the_step_is_that_of_the_dense_normal_equations() {
    let numbers = numbers();
    let tangent = tangent(&numbers);
    let unit = |k: usize| -> Vec<f32> { (0..UNKNOWNS).map(|j| f32::from(j == k)).collect() };
    let columns: Vec<_> = (0..UNKNOWNS)
        .map(|k| flat(tangent.forward(&unit(k))))
        .collect();
    let weights = flat((
        tangent.courses.weights.clone(),
        tangent.steady.weights.clone(),
    ));
    let product =
        |a: &[f64], b: &[f64]| (0..a.len()).map(|i| a[i] * weights[i] * b[i]).sum::<f64>();
    let residuals: Levels = (numbers[400..421].into(), numbers[450..456].into());
    let pull = |column: &Vec<f64>| product(column, &flat(residuals.clone())) + 0.1;
    let gradient: Vec<_> = columns.iter().map(pull).collect();
    let entry = |i: usize, j: usize| product(&columns[i], &columns[j]) + 0.05 * f64::from(i == j);
    let exact = Cholesky::new(UNKNOWNS, entry)
        .unwrap()
        .solve(gradient.clone());

    let step = |at_bound: &[f64]| {
        let penalty = Penalty {
            precision: &[0.05; UNKNOWNS],
            pull: &[0.1; UNKNOWNS],
            at_bound,
        };
        joint_step(
            &tangent,
            residuals.clone(),
            &penalty,
            &Control::new(1).unwrap(),
        )
        .unwrap()
    };
    let share = step(&[0.0; UNKNOWNS]).1 / dot(&exact, &gradient);
    assert!(0.98 < share && share < 1.0001, "{share}");
    assert_eq!(step(&[1.0; UNKNOWNS]).0, [0.0; UNKNOWNS]);
}
