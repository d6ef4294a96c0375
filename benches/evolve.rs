//! The parts of iREGARD's search, for one gene of 20, with 10 series of 11 points.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use regulode::evolve::{self, Search};
use regulode::simd::{Level, levels};
use regulode::{random, ssystem};

#[path = "../rust/core/src/evolve/example.rs"]
mod example;

const GENES: usize = 20;

fn search(criterion: &mut Criterion) {
    let (gene, settings) = (example::gene(GENES), example::settings(GENES));
    let mut search = Search::new(Level::new(), &gene, &settings, random::stream(0, 0)).unwrap();
    let population = search.first_population();
    let trials = search.trials(&population);
    let limits = vec![f32::INFINITY; settings.population];

    let mut group = criterion.benchmark_group("population");
    group.throughput(Throughput::Elements(settings.population as u64));
    for (name, level) in levels() {
        group.bench_function(format!("rk4 fitness/{name}"), |bencher| {
            bencher.iter(|| gene.squared_relative_errors(level, &trials, 0.1, &limits));
        });
    }
    group.bench_function("mutation and crossover", |bencher| {
        bencher.iter(|| search.trials(&population));
    });
    group.finish();

    // The first member has no regulator, and the second has five.
    let member = population.member(1);
    let mut group = criterion.benchmark_group("gene");
    group.sample_size(20);
    group.bench_function("hill climbing", |bencher| {
        bencher.iter(|| search.hill_climb(member.clone()));
    });
    group.bench_function("mra", |bencher| {
        bencher.iter(|| search.clone().refine(member.clone(), || Ok(())));
    });
    group.bench_function("whole search", |bencher| {
        bencher.iter(|| search.clone().run(|_| Ok(())));
    });
    group.finish();
}

criterion_group!(benches, search);
criterion_main!(benches);
