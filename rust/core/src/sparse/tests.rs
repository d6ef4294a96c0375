use fearless_simd::Level;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::filter::{Filter, Kind};
use super::*;

const ROWS: usize = 21;
const VARIANT: Variant = Variant {
    lifetime: 1.3,
    process_share: 0.4,
    start_variance: 2.0,
    slab: 1.0,
    log_prior: 0.0,
};
const SETTINGS: Settings = Settings {
    burn_in: 20,
    chain_steps: 4000,
    least_steps: 16_000,
    most_steps: 16_000,
    tolerance: 0.0,
    variant_period: 40,
    first_variant: None,
    power: 1.0,
    novelty: 1.0,
};

fn noise(seed: u64, length: usize) -> Vec<f32> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..length)
        .map(|_| random.random_range(-1.0..1.0))
        .collect()
}

/// Two courses that share their first row, with uneven gaps, and then steady states.
fn with_timeline(test: impl FnOnce(Timeline)) {
    let parents: Vec<i32> = (0..ROWS as i32)
        .map(|row| {
            if row > 16 {
                -1
            } else if row == 9 {
                0
            } else {
                row - 1
            }
        })
        .collect();
    let gaps: Vec<f32> = noise(1, ROWS).iter().map(|x| 1.1 + x).collect();
    let starts: Vec<bool> = (0..ROWS).map(|row| row == 0).collect();
    test(Timeline {
        parents: &parents,
        gaps: &gaps,
        starts: &starts,
    });
}

#[test]
fn transpose_is_the_adjoint_of_whiten() {
    with_timeline(|timeline| {
        let (column, vector) = (noise(2, ROWS), noise(3, ROWS));
        let counts: Vec<f32> = (0..ROWS).map(|row| (row % 4) as f32).collect();
        let target = Target {
            response: &column,
            counts: &counts,
            scatter: 0.0,
            group_odds: &[],
            model: &[],
            seed: 0,
        };
        let filter = Filter::new(&timeline, &VARIANT, &target);
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        for (kind, back) in [Kind::Smooth, Kind::Held]
            .into_iter()
            .zip(filter.transpose(&vector))
        {
            assert!(
                (dot(&filter.whiten(&column, kind), &vector) - dot(&column, &back)).abs() < 1e-5
            );
        }
    });
}

#[test]
fn simd_levels_agree() {
    with_timeline(|timeline| {
        let values = noise(4, ROWS * PANEL);
        let groups: Vec<u32> = (0..PANEL as u32).map(|term| term / 2).collect();
        let terms = Terms {
            values: &values,
            first_stimulus_panel: 1,
            groups: &groups,
            log_shares: &[-0.7; PANEL],
            extra_odds: -2.0,
        };
        let response: Vec<f32> = noise(5, ROWS)
            .iter()
            .zip(terms.column(6))
            .map(|(e, x)| x + 0.3 * e)
            .collect();
        // The response follows its term at once, which is what a short lifetime means.
        let variants = [Variant {
            lifetime: 0.02,
            ..VARIANT
        }];
        let sampler = Sampler::new(timeline, terms, &variants, PANEL / 2, SETTINGS).unwrap();
        let target = Target {
            response: &response,
            counts: &[1.0; ROWS],
            scatter: 0.0,
            group_odds: &[-3.0; PANEL / 2],
            model: &[],
            seed: 7,
        };
        let (targets, control) = ([target], Control::new(1).unwrap());
        let sample = |level| sampler.sample(level, &targets, &control).unwrap().remove(0);
        let best = sample(Level::new());
        assert_eq!(best, sample(Level::new()));
        assert!(best.groups[3] > 0.5 && best.effects[3] > 0.0);
        for (name, level) in crate::simd::levels() {
            let close = |(a, b): (&f32, f32)| (a - b).abs() < 0.03;
            assert!(
                best.groups.iter().zip(sample(level).groups).all(close),
                "{name}"
            );
        }
    });
}

#[test]
fn terms_that_do_not_fill_a_panel_are_refused() {
    with_timeline(|timeline| {
        let terms = Terms {
            values: &[0.0; ROWS],
            first_stimulus_panel: 1,
            groups: &[0],
            log_shares: &[0.0],
            extra_odds: 0.0,
        };
        assert!(Sampler::new(timeline, terms, &[VARIANT], 1, SETTINGS).is_err());
    });
}
