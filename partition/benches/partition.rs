//! What one step of a simulation asks of this crate, on a bed in curve order that has hardly moved.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use morton::{Bounds, Grid, Key};
use partition::{ExactSum, Group, Halo, Migration, Partition, Reach, in_process};

const SIDE: u64 = 48;
const GRANULE: u64 = 1024;

/// One rank's part of a cubic lattice of touching spheres.
struct Bed {
    partition: Partition,
    centres: Vec<[f64; 3]>,
    keys: Vec<Key>,
    ids: Vec<u64>,
    weights: Vec<u32>,
}

impl Bed {
    fn with_ids(partition: Partition, ids: Vec<u64>, jostle: f64) -> Self {
        let grid = Grid::new([0.0; 3], 1.0).expect("the cell is positive");
        let centre = |&id: &u64| {
            let shift = if id.is_multiple_of(101) { jostle } else { 0.0 };
            [id % SIDE, id / SIDE % SIDE, id / SIDE / SIDE].map(|cell| cell as f64 + 0.5 + shift)
        };
        let centres: Vec<[f64; 3]> = ids.iter().map(centre).collect();
        let keys: Vec<Key> = centres.iter().map(|&centre| grid.key(centre)).collect();
        Self { partition, centres, keys, weights: vec![1; ids.len()], ids }
    }

    /// Sorted, and then one sphere in a hundred moved into the next cell.
    fn new(group: &Group) -> Self {
        let ids: Vec<u64> = (group.rank() as u64..SIDE.pow(3)).step_by(group.size()).collect();
        let mut bed = Self::with_ids(Partition::default(), ids, 0.0);
        let ids = bed.plan(group).apply(group, &bed.ids);
        Self::with_ids(bed.partition, ids, 0.6)
    }

    fn plan(&mut self, group: &Group) -> Migration {
        self.partition.plan(group, &self.keys, &self.ids, &self.weights, GRANULE)
    }
}

/// The time that the slowest rank takes to repeat `work`.
fn time<R>(ranks: usize, repeats: u64, work: impl Fn(&Group, &mut Bed, &Migration) -> R + Sync) -> Duration {
    let times = in_process(ranks, |group| {
        let mut bed = Bed::new(&group);
        let migration = bed.plan(&group);
        let start = Instant::now();
        (0..repeats).for_each(|_| drop(black_box(work(&group, &mut bed, &migration))));
        start.elapsed()
    });
    times.into_iter().max().unwrap_or_default()
}

fn step(criterion: &mut Criterion) {
    let mut benches = criterion.benchmark_group("step");
    benches.throughput(Throughput::Elements(SIDE.pow(3)));
    for ranks in [1, 2] {
        benches.bench_function(format!("plan/{ranks}"), |bencher| {
            bencher.iter_custom(|repeats| time(ranks, repeats, |group, bed, _| bed.plan(group)));
        });
        benches.bench_function(format!("apply/{ranks}"), |bencher| {
            bencher.iter_custom(|repeats| time(ranks, repeats, |group, bed, moves| moves.apply(group, &bed.centres)));
        });
    }
    let discover = |group: &Group, bed: &mut Bed, _: &Migration| {
        Halo::discover(group, bed.ids.len(), |index| Bounds::around(bed.centres[index], 0.55), Reach::HigherRanks)
    };
    benches.bench_function("discover/2", |bencher| bencher.iter_custom(|repeats| time(2, repeats, discover)));
    benches.finish();
}

fn exact_sum(criterion: &mut Criterion) {
    let terms: Vec<f64> = (1..=1000).map(|index| 1.0 / f64::from(index)).collect();
    criterion.bench_function("exact_sum/1000", |bencher| {
        bencher.iter(|| black_box(&terms).iter().copied().collect::<ExactSum>().value());
    });
}

criterion_group!(benches, step, exact_sum);
criterion_main!(benches);
