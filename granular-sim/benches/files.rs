//! What a run costs besides its steps: placing a fill, reading a file, writing the results and drawing them.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use granular_sim::{Existing, Group, RenderOptions, RunOptions, Scene};

const SPHERES: u64 = 25_000;

fn around_the_steps(criterion: &mut Criterion) {
    let scratch = tempfile::TempDir::new().unwrap();
    let filled = Scene::example("sedimentation", &["time.end=0", "output={}"]).unwrap();
    granular_sim::run(&filled, &RunOptions::new(scratch.path().join("first")), |_| {}).unwrap();
    let source = format!("bodies=[{{file='{}'}}]", scratch.path().join("first/final.csv").display());
    let read = Scene::example("sedimentation", &["time.end=0", &source]).unwrap();
    let mut options = RunOptions::new(scratch.path().join("again"));
    options.existing = Existing::Overwrite;

    let mut group = criterion.benchmark_group("files");
    group.throughput(Throughput::Elements(SPHERES)).sample_size(10);
    for (name, scene) in [("fill", &filled), ("read", &read)] {
        group.bench_function(name, |bencher| bencher.iter(|| granular_sim::check(scene, &Group::serial()).unwrap()));
    }
    group.bench_function("read and write", |bencher| {
        bencher.iter(|| granular_sim::run(&read, &options, |_| {}).unwrap())
    });
    group.bench_function("render", |bencher| {
        bencher.iter(|| granular_sim::render(&options.out, &RenderOptions::default()).unwrap())
    });
}

criterion_group!(benches, around_the_steps);
criterion_main!(benches);
