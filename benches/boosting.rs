//! Times lag accumulation, and boosting at each SIMD level.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rand::RngExt;
use regulode::boost::{Design, Params, Target, boost};
use regulode::lag::accumulate_lags;
use regulode::{Control, random, simd};

const TARGETS: usize = 128;

fn noise(length: usize, key: u64) -> Vec<f32> {
    let mut random = random::stream(0, key);
    (0..length)
        .map(|_| random.random_range(-1.7..1.7))
        .collect()
}

fn lags(criterion: &mut Criterion) {
    let points: Vec<f64> = noise(210 * 1000, 0).into_iter().map(f64::from).collect();
    criterion.bench_function("accumulate_lags/10 series x 21 times x 1000 genes", |b| {
        b.iter(|| accumulate_lags(&points, 1000, &[21; 10], 2, 0.45))
    });
}

/// The throughput is in trees.
fn boosting(criterion: &mut Criterion) {
    let params = Params {
        trees: 4,
        max_depth: 4,
        min_child_weight: 4.0,
        subsample: 0.7,
        colsample_bytree: 0.9,
        eta: 0.0008,
        gamma: 0.2,
        lambda: 0.0,
        seed: 0,
    };
    let control = Control::new(1).unwrap();
    let mut group = criterion.benchmark_group("boost");
    group.sample_size(10);
    group.throughput(Throughput::Elements((TARGETS * params.trees) as u64));
    for (rows, features) in [(42, 1600), (190, 100), (1000, 100)] {
        let design = Design::new(noise(rows * features, 1), rows).unwrap();
        let responses = noise(rows * TARGETS, 2);
        let target = |response| Target {
            response,
            own: None,
        };
        let targets: Vec<_> = responses.chunks(rows).map(target).collect();
        for (name, level) in simd::levels() {
            group.bench_function(format!("{rows} x {features}/{name}"), |b| {
                b.iter(|| control.install(|| boost(level, &design, &targets, &params, &control)))
            });
        }
    }
}

criterion_group!(benches, lags, boosting);
criterion_main!(benches);
