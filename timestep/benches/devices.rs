//! The time of a step's solves on the CPU and on the GPU, with their assembly, upload and read-back.
//!
//! `SPHERES` sets the size of the bed, and `RAYON_NUM_THREADS` the threads.
#![allow(missing_docs)]

#[path = "../tests/stepping/scenes.rs"]
#[allow(dead_code)]
mod scenes;

use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use timestep::{Body, Device, GpuOptions, Material, Settings, Shape, Stepper};

/// Twenty layers of spheres, as they land.
fn bed() -> (Stepper, f64) {
    let count: u64 = std::env::var("SPHERES").map_or(18_000, |count| count.parse().expect("SPHERES is a count"));
    let (bodies, side) = scenes::cloud((count / 20).isqrt().max(1), count, 0.0, 1);
    (advanced(scenes::start(scenes::open_box(side), bodies, Settings::default()), 2.5e-3, 90), 2.5e-3)
}

/// A thousand bricks in twenty courses, as they topple down a slope.
fn wall() -> (Stepper, f64) {
    let mut world = scenes::world_of(Material::new(1900.0, 0.6), 9.76);
    (world.gravity[1], world.walls) = (1.0, vec![scenes::floor()]);
    let brick = |id: u64| {
        let (along, course) = ((id % 50) as f64, (id / 50) as f64);
        let position = [0.2 * along + 0.1 * (course % 2.0), 0.0, 0.06 * course + 0.03];
        Body::new(id, Shape::cuboid([0.2, 0.1, 0.06]).unwrap(), 0, position)
    };
    (advanced(scenes::start(world, (0..1000).map(brick).collect(), Settings::default()), 0.01, 50), 0.01)
}

fn advanced(mut stepper: Stepper, step: f64, steps: usize) -> Stepper {
    (0..steps).for_each(|_| drop(stepper.step(step).unwrap()));
    stepper
}

fn solving(stepper: &Stepper) -> Duration {
    stepper.profile().phases().filter(|(name, _)| ["assemble", "solve"].contains(name)).map(|(_, time)| time).sum()
}

fn devices(criterion: &mut Criterion) {
    for (name, (start, step)) in [("sphere bed", bed()), ("brick wall", wall())] {
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        for device in [Device::Cpu, Device::Gpu(GpuOptions::default())] {
            let mut settings = Settings::default();
            settings.device = device;
            let copy = || Stepper::new(start.world().clone(), start.snapshots().iter().collect(), settings.clone());
            let label = match copy().unwrap().adapter() {
                None => "cpu".to_owned(),
                Some(adapter) if adapter.software => format!("software, no GPU: {adapter}"),
                Some(adapter) => adapter.to_string(),
            };
            // A stepper's first step allocates, and compiles the kernels.
            let time = |_| {
                let warm = advanced(copy().unwrap(), step, 1);
                let before = solving(&warm);
                solving(&advanced(warm, step, 1)) - before
            };
            group.bench_function(label, |bencher| bencher.iter_custom(|runs| (0..runs).map(time).sum()));
        }
    }
}

criterion_group!(benches, devices);
criterion_main!(benches);
