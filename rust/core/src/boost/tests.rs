//! The engine against a plain recursive booster in `f64`, given the same samples.

use std::collections::VecDeque;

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

/// The engine divides by the processor's approximate reciprocal, which has 12 bits on x86 and 8 on
/// ARM. It may take either of two splits whose gains are closer than this.
const TOLERANCE: f64 = if cfg!(target_arch = "aarch64") {
    1e-2
} else {
    1e-3
};
const MOST_TRIES: usize = 5000;

fn nearly_equal(a: f64, b: f64) -> bool {
    (a - b).abs() <= TOLERANCE * a.max(b)
}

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
    counts: Vec<u32>,
    /// Which option to take at each near tie. Past its end, the first is taken.
    choices: &'a [usize],
    /// The number of options at each near tie so far.
    ties: Vec<usize>,
}

impl Oracle<'_> {
    fn score(&self, sum: f64, rows: usize) -> f64 {
        sum * sum / (rows as f64 + f64::from(self.params.lambda))
    }

    fn choose(&mut self, options: usize) -> usize {
        if options == 1 {
            return 0;
        }
        self.ties.push(options);
        self.choices.get(self.ties.len() - 1).copied().unwrap_or(0)
    }

    /// The gain, feature and threshold of the best split, or of one that nearly ties with it.
    fn best_split(&mut self, sampled: &[usize]) -> Option<(f64, usize, f32)> {
        let total: f64 = sampled.iter().map(|&row| self.residuals[row]).sum();
        let (mut splits, least) = (Vec::new(), self.params.min_leaf() as usize);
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
                if allowed && left.min(right) >= least && gain > 1e-6 {
                    splits.push((gain, feature, (below + above) / 2.0));
                }
            }
        }
        splits.sort_by(|a, b| b.0.total_cmp(&a.0));
        let best = splits.first()?.0;
        splits.retain(|split| nearly_equal(split.0, best));
        Some(splits[self.choose(splits.len())])
    }

    fn survives_pruning(&mut self, gain: f64) -> bool {
        let gamma = f64::from(self.params.gamma);
        let overturned = gamma > 0.0 && nearly_equal(gain, gamma) && self.choose(2) == 1;
        (gain >= gamma) != overturned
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
            if below || self.survives_pruning(gain) {
                self.counts[feature] += 1;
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

fn oracle<'a>(
    design: &'a Design,
    target: &Target,
    params: &'a Params,
    choices: &'a [usize],
) -> Oracle<'a> {
    let mut oracle = Oracle {
        design,
        params,
        own: target.own,
        sample: Sample::default(),
        residuals: target.response.iter().map(|&y| f64::from(y)).collect(),
        counts: vec![0; design.features],
        choices,
        ties: Vec::new(),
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
    oracle
}

/// Whether some way of settling the near ties gives exactly these counts.
fn explains(design: &Design, target: &Target, params: &Params, counts: &[u32]) -> bool {
    let mut untried = VecDeque::from([Vec::new()]);
    for _ in 0..MOST_TRIES {
        let Some(choices) = untried.pop_front() else {
            break;
        };
        let oracle = oracle(design, target, params, &choices);
        if oracle.counts == counts {
            return true;
        }
        for (tie, &options) in oracle.ties.iter().enumerate().skip(choices.len()) {
            let mut earlier = choices.clone();
            earlier.resize(tie, 0);
            untried.extend((1..options).map(|option| [&earlier[..], &[option]].concat()));
        }
    }
    false
}

fn run(level: Level, design: &Design, targets: &[Target], params: &Params) -> Vec<u32> {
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

/// Every target must match split for split, once near ties are settled as the engine settled them.
fn assert_matches(design: &Design, responses: &[Vec<f32>], params: &Params) {
    let targets = targets(responses);
    for (name, level) in levels() {
        let counts = run(level, design, &targets, params);
        assert!(counts.iter().any(|&splits| splits > 0));
        for (i, counts) in counts.chunks(design.features).enumerate() {
            let explained = explains(design, &targets[i], params, counts);
            assert!(explained, "{name}: target {i} has the splits {counts:?}");
        }
    }
}

#[test]
fn the_oracle_rejects_trees_grown_on_other_terms() {
    let (design, responses) = problem(100, 5, 1 << 20, 8);
    let (targets, params) = (targets(&responses[..4]), Params { trees: 3, ..PARAMS });
    for other in [
        Params { eta: 0.6, ..params },
        Params {
            lambda: 2.0,
            ..params
        },
        Params {
            min_child_weight: 5.0,
            ..params
        },
    ] {
        let counts = run(Level::new(), &design, &targets, &other);
        let mut pairs = targets.iter().zip(counts.chunks(design.features));
        assert!(!pairs.all(|(target, counts)| explains(&design, target, &params, counts)));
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
        for (target, counts) in targets.iter().zip(together.chunks(design.features)) {
            assert_eq!(run(level, &design, &[*target], &PARAMS), counts);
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
