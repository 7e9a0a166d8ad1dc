//! Keys, sorting and tree building, for about one point a cell. Throughput is in points.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use morton::{Grid, Key, Octree, sort_order};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

fn benchmarks(criterion: &mut Criterion) {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut centred = move || f64::from(random.next_u32()) / f64::from(u32::MAX) - 0.5;
    let grid = Grid::new([0.0; 3], 1.0).unwrap();
    let keys_of = |points: &[[f64; 3]]| points.iter().map(|&point| grid.key(point)).collect::<Vec<Key>>();

    let mut group = criterion.benchmark_group("morton");
    group.sample_size(10);
    for count in [4_000_u32, 1_000_000] {
        let side = f64::from(count).cbrt();
        let shuffled: Vec<[f64; 3]> = (0..count).map(|_| [(); 3].map(|()| side * centred())).collect();
        let shuffled_keys = keys_of(&shuffled);
        let ids: Vec<u64> = sort_order(&shuffled_keys, &vec![0; shuffled.len()]).into_iter().map(u64::from).collect();
        let points: Vec<[f64; 3]> = ids.iter().map(|&id| shuffled[id as usize]).collect();
        let keys = keys_of(&points);
        // Up to a quarter of a cell along each axis takes a third of the points into a neighbouring cell.
        let moved: Vec<[f64; 3]> = points.iter().map(|point| point.map(|x| x + 0.5 * centred())).collect();
        let moved_keys = keys_of(&moved);

        group.throughput(Throughput::Elements(count.into()));
        let id = |name: &str| BenchmarkId::new(name, count);
        group.bench_function(id("keys"), |bencher| bencher.iter(|| keys_of(&points)));
        group.bench_function(id("sort moved"), |bencher| bencher.iter(|| sort_order(&moved_keys, &ids)));
        group.bench_function(id("sort shuffled"), |bencher| bencher.iter(|| sort_order(&shuffled_keys, &ids)));
        group.bench_function(id("octree"), |bencher| bencher.iter(|| Octree::new(&keys, &points)));
    }
    group.finish();
}

criterion_group!(benches, benchmarks);
criterion_main!(benches);
