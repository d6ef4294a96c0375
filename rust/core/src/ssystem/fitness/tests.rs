use rand::RngExt;

use super::*;
use crate::evolve::example;
use crate::random::stream;
use crate::simd::levels;
use crate::ssystem::gene::BETA;

const GENES: usize = 6;
const WIDTH: usize = GENES + 3;
/// Not a whole number of vectors at any level.
const COUNT: usize = 43;

fn candidates() -> Vec<f32> {
    let mut stream = stream(2, 0);
    let mut rows = example::truth(GENES).repeat(COUNT);
    rows.iter_mut()
        .for_each(|x| *x += stream.random_range(-0.3..0.3));
    rows
}

fn errors(gene: &Gene, rows: &[f32], threshold: f32) -> Vec<f32> {
    let limits = vec![f32::INFINITY; rows.len() / WIDTH];
    gene.squared_relative_errors(Level::new(), rows, threshold, &limits)
}

#[test]
fn the_error_is_eq_2_over_the_known_points_at_every_level() {
    let (mut gene, rows) = (example::gene(GENES), candidates());
    gene.observed[5] = f32::NAN;
    for (name, level) in levels() {
        let found = gene.squared_relative_errors(level, &rows, 0.0, &[f32::INFINITY; COUNT]);
        for (row, found) in rows.chunks(WIDTH).zip(found) {
            let pairs = gene
                .predict(Level::new(), row)
                .into_iter()
                .zip(&gene.observed);
            let terms = pairs.map(|(x, seen)| ((x - seen) / seen).powi(2));
            let expected: f32 = terms.filter(|term| !term.is_nan()).sum();
            assert!((found / expected - 1.0).abs() < 1e-4, "{name}");
        }
    }
}

#[test]
fn dropping_losers_early_does_not_change_the_others() {
    let (gene, rows) = (example::gene(GENES), candidates());
    for (name, level) in levels() {
        let full = gene.squared_relative_errors(level, &rows, 0.1, &[f32::INFINITY; COUNT]);
        let shares = [1.0, 0.01, 2.0, 0.5, 0.999, -1.0, 0.2];
        let limits: Vec<f32> = (0..COUNT).map(|i| full[i] * shares[i % 7]).collect();
        let kept = |i: usize| {
            if full[i] <= limits[i] {
                full[i]
            } else {
                f32::INFINITY
            }
        };
        let expected: Vec<f32> = (0..COUNT).map(kept).collect();
        let found = gene.squared_relative_errors(level, &rows, 0.1, &limits);
        assert_eq!(found, expected, "{name}");
    }
}

#[test]
fn orders_below_the_threshold_count_as_zero() {
    let (gene, mut row) = (example::gene(GENES), example::truth(GENES));
    row[WIDTH - 1] = 0.09;
    assert!(errors(&gene, &row, 0.1)[0] < 1e-9);
    assert!(errors(&gene, &row, 0.05)[0] > 1e-2);
    assert_eq!((regulations(&row, 0.1), regulations(&row, 0.05)), (3, 4));
}

#[test]
fn a_candidate_that_blows_up_costs_infinity() {
    let (gene, mut rows) = (example::gene(GENES), example::truth(GENES).repeat(4));
    rows[OWN_G] = 3.0;
    rows[WIDTH + BETA] = 1e4;
    rows[2 * WIDTH + BETA] = f32::NAN;
    rows[2 * WIDTH + OWN_G] = f32::NAN;
    let found = errors(&gene, &rows, 0.1);
    assert_eq!(found[..3], [f32::INFINITY; 3]);
    assert!(found[3] < 1e-9);
}

#[test]
fn eq_3_and_4_match_values_worked_out_from_the_paper() {
    let bounds = Cardinality { least: 3, most: 4 };
    let factors = [0, 1, 2, 3, 4, 5, 6].map(|r| bounds.scaling_factor(r));
    assert_eq!(factors, [1.0, 12.0, 3.0, 1.0, 1.0, 2.5, 6.0]);
    assert_eq!(bounds.regularised_error(0.5, 4, 10), 0.5 + 20.0 / 16.0);
    assert_eq!(bounds.regularised_error(0.0, 4, 2), 4.0);
}
