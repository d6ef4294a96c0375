//! Times AUPR on a million edges, ranked as in a file and shuffled.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rand::RngExt;
use rand::seq::SliceRandom;
use regulode::metrics::{Count, Ranking};
use regulode::random::stream;

const EDGES: u64 = 1_000_000;

fn aupr(criterion: &mut Criterion) {
    let mut random = stream(0, 0);
    let ranked: Vec<_> = (0..EDGES)
        .map(|rank| (-(rank as f64), random.random_bool(0.02)))
        .collect();
    let mut shuffled = ranked.clone();
    shuffled.shuffle(&mut random);
    let total = Count {
        pairs: 32 * EDGES,
        hits: 40_000,
    };
    let mut group = criterion.benchmark_group("aupr");
    group
        .throughput(Throughput::Elements(EDGES))
        .sample_size(20);
    for (name, list) in [("ranked", ranked), ("shuffled", shuffled)] {
        let groups = list.iter().map(|&(score, hit)| (score, hit.into()));
        group.bench_function(name, |bencher| {
            bencher.iter(|| Ranking::new(groups.clone(), total).map(|r| r.average_precision()));
        });
    }
    group.finish();
}

criterion_group!(benches, aupr);
criterion_main!(benches);
