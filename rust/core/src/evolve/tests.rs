use std::cell::Cell;

use fearless_simd::Level;

use super::*;
use crate::Error;
use crate::random::stream;
use crate::simd::levels;
use crate::ssystem::gene::{ALPHA, BETA, OWN_G, OWN_H};
use crate::ssystem::{Cardinality, Gene};

const GENES: usize = 12;

fn example() -> (Gene, Settings) {
    (example::gene(GENES), example::settings(GENES))
}

fn search<'a>((gene, settings): &'a (Gene, Settings)) -> Search<'a> {
    Search::new(Level::new(), gene, settings, stream(0, 0)).unwrap()
}

fn in_degree(parameters: &[f32]) -> usize {
    parameters[OWN_G..].iter().filter(|&&x| x != 0.0).count()
}

fn assert_near_truth(parameters: &[f32], tolerance: f32) {
    for (found, expected) in parameters.iter().zip(example::truth(GENES)) {
        assert!(
            (found - expected).abs() <= tolerance * expected.abs(),
            "{parameters:?}"
        );
    }
}

#[test]
fn the_first_population_has_the_papers_cardinalities() {
    let mut example = example();
    (example.1.population, example.1.sparse_trials) = (100, false);
    let population = search(&example).first_population();
    let members = || (0..100).map(|member| population.parameters(member));
    let having = |degree| members().filter(|row| in_degree(row) == degree).count();
    assert_eq!((having(0), having(5)), (10, 90));
    assert!(members().all(|row| row[OWN_H] > 0.0 && row[ALPHA] == row[BETA]));
}

#[test]
fn trials_take_a_share_cr_of_their_values_from_a_mutant_of_three_others() {
    let mut example = example();
    (example.1.population, example.1.sparse_trials) = (4, false);
    let (mut search, width) = (search(&example), GENES + 3);
    let values = [1.0, 1.125, 1.5, 2.0];
    let population = search.populate(values.iter().flat_map(|&v| vec![v; width]).collect());
    let mutants = [0.875, 1.375, 1.0625, 1.9375, 1.8125, 2.1875];
    let first_trials = (0..500).flat_map(|_| search.trials(&population)[..width].to_vec());
    let taken: Vec<f32> = first_trials.filter(|&value| value != 1.0).collect();
    assert!(taken.iter().all(|value| mutants.contains(value)));
    assert!(mutants.iter().all(|value| taken.contains(value)));
    let share = taken.len() as f32 / (500 * width) as f32;
    assert!(
        (share - (0.8 + 0.2 / width as f32)).abs() < 0.015,
        "{share}"
    );
}

#[test]
fn thinning_keeps_the_largest_orders() {
    let mut row = [0.01, 0.01, 0.01, 0.3, -2.0, 0.05, 0.5, -0.2, 1.0, -0.6, 0.7];
    search(&example()).thin(&mut row, 11);
    assert_eq!(
        row,
        [0.01, 0.01, 0.01, 0.0, -2.0, 0.0, 0.5, 0.0, 1.0, -0.6, 0.7]
    );
}

#[test]
fn members_never_get_worse_or_leave_their_ranges() {
    let mut example = example();
    (example.1.balanced_start, example.1.mutation) = (false, 1.5);
    let mut search = search(&example);
    let first = search.first_population();
    let mut population = first.clone();
    for _ in 0..30 {
        let before = population.scores.clone();
        search.generation(&mut population);
        for (&old, &new) in before.iter().zip(&population.scores) {
            assert!(search.fitness(new) <= search.fitness(old) * (1.0 + 1e-6));
        }
    }
    assert_ne!(population.rows, first.rows);
    assert_eq!(
        search.populate(population.rows.clone()).scores,
        population.scores
    );
    for row in population.rows.chunks(population.width) {
        assert!((0..row.len()).all(|i| (search.lowest[i]..=search.highest[i]).contains(&row[i])));
        assert!(in_degree(row) <= 5);
    }
}

#[test]
fn hill_climbing_matches_taking_its_steps_one_by_one() {
    let example = example();
    let mut search = search(&example);
    let population = search.first_population();
    let mut removed = 0;
    for start in (0..40).map(|member| population.member(member)) {
        let mut expected = start.clone();
        for order in search.weakest_first(&start.parameters) {
            let mut row = expected.parameters.clone();
            row[order] = 0.0;
            let step = search.populate(row).member(0);
            if search.fitness(step.score) <= search.fitness(expected.score) {
                (expected, removed) = (step, removed + 1);
            }
        }
        assert_eq!(search.hill_climb(start), expected);
    }
    assert!(removed > 20);
}

#[test]
fn argc_takes_the_range_of_in_degrees_from_the_population() {
    let example = example();
    let mut search = search(&example);
    let mut rows = example::truth(GENES).repeat(2);
    rows[OWN_G] = 0.5;
    search.adapt_cardinality(&search.populate(rows));
    assert_eq!(search.cardinality, Cardinality { least: 3, most: 4 });
}

#[test]
fn refinement_drops_an_order_that_only_a_refit_can_spare() {
    let example = example();
    let mut search = search(&example);
    let mut row = example::truth(GENES);
    // Production and degradation both gain an order of 0.4 in the gene, which nearly cancels.
    (row[OWN_G], row[OWN_H]) = (0.4, 1.6);
    let member = search.populate(row).member(0);
    assert_eq!(search.hill_climb(member.clone()), member);
    assert_near_truth(&search.refine(member, || Ok(())).unwrap().parameters, 0.02);
}

#[test]
fn every_level_recovers_the_parameters() {
    let (gene, settings) = example();
    for (_, level) in levels() {
        let mut search = Search::new(level, &gene, &settings, stream(0, 0)).unwrap();
        let done = Cell::new(0.0);
        let best = search.run(|share| {
            done.set(done.get() + share);
            Ok(())
        });
        assert_near_truth(&best.unwrap().parameters, 0.01);
        assert!((done.get() - 1.0).abs() < 1e-9);
    }
}

#[test]
fn a_search_stops_when_told_and_refuses_bad_settings() {
    let mut example = example();
    assert_eq!(
        search(&example).run(|_| Err(Error::Cancelled)),
        Err(Error::Cancelled)
    );
    example.1.population = 3;
    let error = Search::new(Level::new(), &example.0, &example.1, stream(0, 0)).unwrap_err();
    assert_eq!(error.to_string(), "population must be at least 4, but is 3");
}
