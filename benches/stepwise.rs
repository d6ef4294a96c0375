//! The structure search of one gene among 20 candidates, and a steady state of 1,000 genes.

use criterion::{Criterion, criterion_group, criterion_main};
use regulode::coupled::{Gene, System, steady_state};
use regulode::simd::levels;
use regulode::stepwise::{CONSTANTS, Design, Model, Prior, Settings, Target, search};
use regulode::{Control, ssystem};

#[path = "../rust/core/src/stepwise/planted.rs"]
mod planted;

fn structure_search(criterion: &mut Criterion) {
    let (example, settings) = (planted::Example::new(20), planted::settings());
    let design = Design::new(example.grid.clone(), 1, &example.inputs, 20);
    let (target, firsts) = (example.target(), [planted::unregulated()]);
    let control = Control::new(1).unwrap();
    for (name, level) in levels() {
        criterion.bench_function(&format!("structure search/{name}"), |bencher| {
            bencher.iter(|| search(level, &design, &target, &settings, &firsts, &control));
        });
    }
}

fn knockout(criterion: &mut Criterion) {
    const GENES: usize = 1000;
    let gene = |i: usize| Gene {
        alpha: 1.0,
        beta: 1.0,
        basal: 0.0,
        ceiling: f64::INFINITY,
        floor: 0.05,
        unit: 1.0,
        own_order: 1.5,
        g: vec![(i / 2, 0.6), ((7 * i + 1) % GENES, -0.5)],
        h: Vec::new(),
    };
    let (system, control) = (
        System::new((0..GENES).map(gene).collect()),
        Control::new(1).unwrap(),
    );
    let factors: Vec<_> = (0..GENES).map(|i| f64::from(i != 1)).collect();
    criterion.bench_function("steady state of a knockout", |bencher| {
        bencher.iter(|| {
            steady_state(&system, &[1.0; GENES], &factors, &control)
                .unwrap()
                .unwrap()
        });
    });
}

criterion_group!(benches, structure_search, knockout);
criterion_main!(benches);
