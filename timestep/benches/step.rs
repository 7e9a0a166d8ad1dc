//! The time of whole steps, while a bed falls, collapses and rests.
#![allow(missing_docs)]

#[path = "../tests/stepping/scenes.rs"]
#[allow(dead_code)]
mod scenes;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use timestep::{Settings, Stepper};

const STEP: f64 = 2.5e-3;

fn steps(criterion: &mut Criterion) {
    let (bodies, side) = scenes::cloud(30, 18_000, 0.0, 1);
    let mut group = criterion.benchmark_group("five steps");
    group.throughput(Throughput::Elements(5 * bodies.len() as u64)).sample_size(10);
    let mut stepper = scenes::start(scenes::open_box(side), bodies, Settings::default());
    for (name, steps_before) in [("falling", 10), ("collapsing", 70), ("resting", 200)] {
        (0..steps_before).for_each(|_| drop(stepper.step(STEP).unwrap()));
        let copy =
            || Stepper::new(scenes::open_box(side), stepper.snapshots().iter().collect(), Settings::default()).unwrap();
        let advance = |stepper: &mut Stepper| (0..5).for_each(|_| drop(stepper.step(STEP).unwrap()));
        group.bench_function(name, |bencher| bencher.iter_batched_ref(copy, advance, BatchSize::LargeInput));
    }
}

criterion_group!(benches, steps);
criterion_main!(benches);
