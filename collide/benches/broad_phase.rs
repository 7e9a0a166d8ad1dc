//! Building the broad phase and listing all neighbours, in a plain bed and in awkward ones. Throughput is in balls.

use collide::{Ball, BroadPhase};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use morton::{Grid, Key};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use rayon::prelude::*;

const COUNT: usize = 100_000;

/// Balls at random in a cube about the origin.
fn cloud(count: usize, side: f64, radius: f64) -> Vec<Ball> {
    let mut random = ChaCha8Rng::seed_from_u64(count as u64);
    let mut coordinate = |()| side * (f64::from(random.next_u32()) / f64::from(u32::MAX) - 0.5);
    (0..count).map(|_| Ball { centre: [(); 3].map(&mut coordinate), radius }).collect()
}

/// One ball to a unit of volume, with seven pairs a ball.
fn bed(count: usize) -> Vec<Ball> {
    cloud(count, (count as f64).cbrt(), 0.75)
}

fn count_pairs(keys: &[Key], balls: &[Ball]) -> usize {
    let broad = BroadPhase::from_sorted(keys, balls);
    let count_run = |start: usize| {
        let mut pairs: usize = 0;
        broad.neighbours_after(start..balls.len().min(start + 2000), |_, later| pairs += later.len());
        pairs
    };
    (0..balls.len()).into_par_iter().step_by(2000).map(count_run).sum()
}

/// Small balls around large ones of ten times the radius, which take up about half the volume.
fn mixture() -> Vec<Ball> {
    let side = (2.0 * COUNT as f64).cbrt();
    let large = cloud(COUNT / 750, side, 7.5);
    let is_outside = |small: &Ball| large.iter().all(|&large| collide::sphere_sphere(large, *small).gap > -2.75);
    cloud(2 * COUNT, side, 0.75).into_iter().filter(is_outside).chain(large.clone()).collect()
}

fn benchmarks(criterion: &mut Criterion) {
    let bed_with = |others: Vec<Ball>| [bed(COUNT), others].concat();
    let scenes = [
        ("small bed", bed(4_000), 1.0),
        ("bed", bed(COUNT), 1.0),
        ("large bed", bed(10 * COUNT), 1.0),
        ("huge body", bed_with(vec![Ball { centre: [0.0; 3], radius: 1e3 }]), 1.0),
        ("one stray", bed_with(cloud(1, 1e12, 0.75)), 1.0),
        ("near strays", bed_with(cloud(5_000, 1e4, 0.75)), 1.0),
        ("wrapping strays", bed_with(cloud(5_000, 5e6, 0.75)), 1.0),
        ("far strays", bed_with(cloud(5_000, 1e12, 0.75)), 1.0),
        ("mixture", mixture(), 1.0),
        ("mixture, coarse keys", mixture(), 10.0),
        ("equal keys", bed(COUNT), 1e9),
    ];
    let mut group = criterion.benchmark_group("broad phase");
    group.sample_size(10);
    for (name, mut balls, cell) in scenes {
        let grid = Grid::new([-0.5 * cell; 3], cell).unwrap();
        balls.sort_by_cached_key(|ball| grid.key(ball.centre));
        let keys: Vec<Key> = balls.iter().map(|ball| grid.key(ball.centre)).collect();
        group.throughput(Throughput::Elements(balls.len() as u64));
        group.bench_function(name, |bencher| bencher.iter(|| count_pairs(&keys, &balls)));
    }
    let unsorted = bed(COUNT);
    group.throughput(Throughput::Elements(COUNT as u64));
    group.bench_function("pairs of unsorted balls", |bencher| bencher.iter(|| BroadPhase::new(&unsorted).pairs()));
    group.finish();
}

criterion_group!(benches, benchmarks);
criterion_main!(benches);
