use morton::{Bounds, Grid, Key, Octree};
use proptest::prelude::*;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// Boxes on a coarse lattice, so that many touch or tie, with every `stray_every`-th one far away.
fn boxes(count: usize, stray_every: usize, seed: u64) -> Vec<Bounds> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut item = |n: usize| {
        let scale = if (n + 1).is_multiple_of(stray_every) { 1.234_567_891e9 } else { 0.25 };
        let centre = [(); 3].map(|()| scale * (f64::from(random.next_u32() % 128) - 64.0));
        Bounds::around(centre, 0.25 * f64::from(random.next_u32() % 3))
    };
    (0..count).map(&mut item).collect()
}

fn keys_of(items: &mut [Bounds], cell: f64, sort: bool) -> Vec<Key> {
    let grid = Grid::new([-0.5 * cell; 3], cell).unwrap();
    if sort {
        items.sort_by_cached_key(|item| grid.key(item.centre()));
    }
    items.iter().map(|item| grid.key(item.centre())).collect()
}

fn scene() -> impl Strategy<Value = (Vec<Key>, Vec<Bounds>)> {
    let count = prop_oneof![0..3_usize, 0..600_usize, 0..12_000_usize];
    let stray_every = prop::sample::select(vec![1, 7, 500, usize::MAX]);
    let cell = prop::sample::select(vec![1e-6, 1.0, 1.0, 12.0, 1e15]);
    (count, stray_every, cell, prop::bool::weighted(0.9), any::<u64>()).prop_map(|(count, strays, cell, sort, seed)| {
        let mut items = boxes(count, strays, seed);
        (keys_of(&mut items, cell, sort), items)
    })
}

fn sorted(indices: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut indices: Vec<usize> = indices.into_iter().collect();
    indices.sort_unstable();
    indices
}

proptest! {
    #![proptest_config(crate::seeded(128))]

    #[test]
    fn queries_equal_brute_force(
        (keys, items) in scene(),
        point in prop::array::uniform3((-20..20).prop_map(f64::from)),
        radius in prop::sample::select(vec![0.0, 3.0, 9.0, 1e11]),
        count in 0..700_usize,
    ) {
        let tree = Octree::new(&keys, &items);
        prop_assert_eq!(tree.bounds(), Bounds::enclosing(&items));

        let region = Bounds::around(point, radius);
        let overlapping = sorted((0..items.len()).filter(|&i| items[i].overlaps(&region)));
        prop_assert_eq!(&sorted(tree.overlapping(region)), &overlapping);
        let later = sorted(tree.leaves_overlapping(region, count).flatten().map(|&i| i as usize));
        prop_assert!(later.is_sorted_by(|a, b| a < b) && later.iter().all(|&i| i >= count));
        prop_assert!(overlapping.iter().all(|i| *i < count || later.binary_search(i).is_ok()));

        let distance = |i: usize| items[i].distance_squared(point);
        let within = sorted((0..items.len()).filter(|&i| distance(i) <= radius * radius));
        prop_assert_eq!(sorted(tree.within(point, radius)), within);
        let mut nearest: Vec<usize> = (0..items.len()).collect();
        nearest.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        nearest.truncate(count);
        prop_assert_eq!(tree.nearest(point, count), nearest);
    }

    #[test]
    fn clusters_hold_each_item_of_a_range_once((keys, items) in scene(), start in 0..500_usize, len in 0..9000_usize) {
        let tree = Octree::new(&keys, &items);
        let mut leaves: Vec<&[u32]> = Vec::new();
        tree.for_each_cluster(start..start + len, |cluster| leaves.extend(cluster));
        prop_assert!(leaves.iter().all(|leaf| !leaf.is_empty() && leaf.is_sorted()));
        let visited = sorted(leaves.concat().into_iter().map(|i| i as usize));
        prop_assert_eq!(visited, sorted(start..items.len().min(start + len)));
    }
}

#[test]
fn a_search_stays_local_when_keys_are_equal_unsorted_or_wrapped() {
    for (stray_every, cell, sort) in
        [(usize::MAX, 1.0, true), (usize::MAX, 1e15, true), (usize::MAX, 1.0, false), (4, 1.0, true), (1, 1.0, true)]
    {
        let mut items = boxes(40_000, stray_every, 1);
        let keys = keys_of(&mut items, cell, sort);
        let tree = Octree::new(&keys, &items);
        let looked_at: usize = items.iter().map(|&item| tree.leaves_overlapping(item, 0).flatten().count()).sum();
        assert!(looked_at < 200 * items.len(), "{looked_at} for strays {stray_every}, cell {cell}, sorted {sort}");
    }
}

#[test]
fn a_nan_is_never_found_and_hides_nothing() {
    let points = [[f64::NAN, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, f64::NAN, 0.0], [0.0; 3]];
    let tree = Octree::new(&[Key::default(); 4], &points);
    assert_eq!(sorted(tree.overlapping(Bounds::around([0.0; 3], 2.0))), [1, 3]);
    assert_eq!(sorted(tree.within([0.0; 3], 2.0)), [1, 3]);
    assert_eq!(tree.nearest([0.0; 3], 4), [3, 1]);
}
