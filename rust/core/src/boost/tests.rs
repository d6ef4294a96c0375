//! The engine against a plain recursive booster in `f64`, given the same samples.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use super::*;
use crate::random::stream;
use crate::simd::levels;

const PARAMS: Params = Params {
    trees: 6,
    max_depth: 4,
    min_child_weight: 4.0,
    subsample: 0.7,
    colsample_bytree: 0.9,
    eta: 0.3,
    gamma: 0.2,
    lambda: 0.0,
    seed: 1,
};

/// Features that take `distinct` values, and responses that depend on two of them.
fn problem(rows: usize, features: usize, distinct: u32, seed: u64) -> (Design, Vec<Vec<f32>>) {
    let mut random = stream(seed, 0);
    let draw = |_| random.random_range(0..distinct) as f32 / distinct as f32;
    let design = Design::new((0..rows * features).map(draw).collect(), rows).unwrap();
    let response = |target: usize| {
        let (a, b) = (target % features, (target + 1) % features);
        let pairs = design.column(a).iter().zip(design.column(b));
        let level = |(a, b): (&f32, &f32)| 3.0 * a * b - 1.0 + 2.0 * random.random::<f32>();
        pairs.map(level).collect()
    };
    let responses = (0..19).map(response).collect();
    (design, responses)
}

struct Oracle<'a> {
    design: &'a Design,
    params: &'a Params,
    own: Option<usize>,
    sample: Sample,
    residuals: Vec<f64>,
    usage: Vec<Usage>,
}

impl Oracle<'_> {
    fn score(&self, sum: f64, rows: usize) -> f64 {
        sum * sum / (rows as f64 + f64::from(self.params.lambda))
    }

    /// The gain, feature and threshold; of equal splits the last, as in the engine.
    fn best_split(&self, sampled: &[usize]) -> Option<(f64, usize, f32)> {
        let total: f64 = sampled.iter().map(|&row| self.residuals[row]).sum();
        let (mut best, least) = (None, self.params.min_leaf() as usize);
        for feature in self.sample.features.iter().map(|&f| f as usize) {
            let column = self.design.column(feature);
            let mut sorted = sampled.to_vec();
            sorted.sort_by(|&a, &b| column[a].total_cmp(&column[b]));
            let mut sum = 0.0;
            for left in 1..sorted.len() {
                sum += self.residuals[sorted[left - 1]];
                let (below, above) = (column[sorted[left - 1]], column[sorted[left]]);
                let right = sorted.len() - left;
                let gain = self.score(sum, left) + self.score(total - sum, right)
                    - self.score(total, sorted.len());
                let allowed = Some(feature) != self.own && below < above;
                let to_beat = best.map_or(1e-6, |(gain, _, _)| gain - 1e-9);
                if allowed && left.min(right) >= least && gain > to_beat {
                    best = Some((gain, feature, (below + above) / 2.0));
                }
            }
        }
        best
    }

    /// Grows and prunes a subtree, sets its rows' steps, and says whether its root is split.
    fn grow(&mut self, rows: &[usize], depth: usize, steps: &mut [f64]) -> bool {
        let is_sampled = |row: &usize| self.sample.rows.binary_search(&(*row as u32)).is_ok();
        let sampled: Vec<usize> = rows.iter().copied().filter(is_sampled).collect();
        if depth < self.params.max_depth
            && let Some((gain, feature, threshold)) = self.best_split(&sampled)
        {
            let column = self.design.column(feature);
            let (left, right): (Vec<_>, Vec<_>) =
                rows.iter().partition(|&&r| column[r] < threshold);
            let below = self.grow(&left, depth + 1, steps) | self.grow(&right, depth + 1, steps);
            if below || gain >= f64::from(self.params.gamma) {
                self.usage[feature].splits += 1;
                self.usage[feature].gain += gain as f32;
                return true;
            }
        }
        let sum: f64 = sampled.iter().map(|&row| self.residuals[row]).sum();
        let mean = sum / (sampled.len() as f64 + f64::from(self.params.lambda));
        let enough = sampled.len() as f32 >= self.params.min_leaf();
        for &row in rows {
            steps[row] = if enough { mean } else { 0.0 };
        }
        false
    }
}

fn oracle(design: &Design, target: &Target, params: &Params) -> Vec<Usage> {
    let mut oracle = Oracle {
        design,
        params,
        own: target.own,
        sample: Sample::default(),
        residuals: target.response.iter().map(|&y| f64::from(y)).collect(),
        usage: vec![Usage::default(); design.features],
    };
    let known = |row: &usize| target.response[*row].is_finite();
    let rows: Vec<usize> = (0..design.rows).filter(known).collect();
    for tree in 0..params.trees {
        oracle.sample.draw(design, params, tree);
        let mut steps = vec![0.0; design.rows];
        oracle.grow(&rows, 0, &mut steps);
        for (residual, step) in oracle.residuals.iter_mut().zip(steps) {
            *residual -= f64::from(params.eta) * step;
        }
    }
    oracle.usage
}

fn run(level: Level, design: &Design, targets: &[Target], params: &Params) -> Vec<Usage> {
    boost(level, design, targets, params, &Control::new(1).unwrap()).unwrap()
}

fn targets(responses: &[Vec<f32>]) -> Vec<Target<'_>> {
    let numbered = responses.iter().enumerate();
    let own = |i: usize| i.is_multiple_of(3).then_some(i / 3);
    numbered
        .map(|(i, y)| Target {
            response: y,
            own: own(i),
        })
        .collect()
}

/// Gains are rounded, so a near tie can go the other way and change the trees after it. Most
/// targets must match split for split all the same.
fn assert_matches(design: &Design, responses: &[Vec<f32>], params: &Params) {
    let targets = targets(responses);
    let expected: Vec<_> = targets.iter().map(|t| oracle(design, t, params)).collect();
    assert!(expected.iter().flatten().any(|usage| usage.splits > 0));
    let close = |(a, b): (&Usage, &Usage)| {
        a.splits == b.splits && (a.gain - b.gain).abs() <= 0.01 * b.gain + 0.01
    };
    for (name, level) in levels() {
        let usage = run(level, design, &targets, params);
        let pairs = usage.chunks(design.features).zip(&expected);
        let same = pairs.filter(|(a, b)| a.iter().zip(*b).all(close)).count();
        assert!(
            3 * same >= 2 * targets.len(),
            "{name}: {same} targets match"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn matches_the_oracle(
        rows in 40..150usize,
        features in 2..7usize,
        distinct in prop::sample::select(vec![2, 7, 1 << 20]),
        max_depth in 1..6usize,
        min_child_weight in prop::sample::select(vec![3.0, 4.0, 6.5]),
        lambda in prop::sample::select(vec![0.0, 1.0, 2.5]),
        gamma in prop::sample::select(vec![0.0, 0.2, 2.0]),
        seed in 0..1000u64,
    ) {
        let (design, responses) = problem(rows, features, distinct, seed);
        let params = Params { trees: 3, max_depth, min_child_weight, lambda, gamma, seed, ..PARAMS };
        assert_matches(&design, &responses, &params);
    }
}

#[test]
fn deep_trees_have_more_open_nodes_than_slots() {
    let (design, responses) = problem(900, 3, 30, 2);
    let params = Params {
        trees: 1,
        max_depth: 9,
        min_child_weight: 12.0,
        ..PARAMS
    };
    assert_matches(&design, &responses, &params);
}

#[test]
fn many_rows_packed_or_not() {
    for rows in [5000, 9000] {
        let (design, responses) = problem(rows, 2, 12, 3);
        let params = Params {
            trees: 2,
            max_depth: 3,
            colsample_bytree: 1.0,
            ..PARAMS
        };
        assert_matches(&design, &responses[..6], &params);
    }
}

#[test]
fn more_features_than_one_run_of_tags() {
    let (design, responses) = problem(200, 700, 1 << 20, 4);
    let params = Params {
        trees: 1,
        max_depth: 2,
        min_child_weight: 15.0,
        ..PARAMS
    };
    assert_matches(&design, &responses, &params);
}

#[test]
fn missing_responses_are_left_out() {
    let (design, mut responses) = problem(120, 4, 1 << 20, 5);
    for (target, response) in responses.iter_mut().enumerate() {
        let every = response.iter_mut().step_by(target + 1);
        every.for_each(|value| *value = f32::NAN);
    }
    assert_matches(&design, &responses, &Params { trees: 3, ..PARAMS });
}

#[test]
fn a_target_does_not_depend_on_its_neighbours() {
    let (design, mut responses) = problem(80, 9, 1 << 20, 6);
    responses[2][5] = f32::NAN;
    let targets = targets(&responses);
    for (_, level) in levels() {
        let together = run(level, &design, &targets, &PARAMS);
        for (target, usage) in targets.iter().zip(together.chunks(design.features)) {
            assert_eq!(run(level, &design, &[*target], &PARAMS), usage);
        }
    }
}

#[test]
fn a_cancelled_run_stops() {
    let (design, responses) = problem(40, 3, 9, 7);
    let control = Control::new(1).unwrap();
    control.cancel();
    let stopped = boost(
        Level::new(),
        &design,
        &targets(&responses),
        &PARAMS,
        &control,
    );
    assert_eq!(stopped, Err(crate::Error::Cancelled));
}
