//! The broad phase equals brute force, whatever the scene, keys, ranges, threads and SIMD level.

use fearless_simd::Level;
use morton::{Bounded, Grid, Key};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::BroadPhase;
use crate::Ball;

fn brute_force(balls: &[Ball]) -> Vec<[u32; 2]> {
    let mut pairs = Vec::new();
    for (i, a) in balls.iter().enumerate() {
        for (j, b) in balls.iter().enumerate().skip(i + 1) {
            let [dx, dy, dz] = [0, 1, 2].map(|axis| a.centre[axis] - b.centre[axis]);
            if dx * dx + dy * dy + dz * dz <= (a.radius + b.radius) * (a.radius + b.radius) {
                pairs.push([i as u32, j as u32]);
            }
        }
    }
    pairs
}

/// The best level of this machine, and all below it.
fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best, Level::baseline()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2), best.as_sse2().map(Level::Sse2)]
            .into_iter()
            .flatten(),
    );
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

fn pairs_by_ranges(broad: &BroadPhase, count: usize, run: usize) -> Vec<[u32; 2]> {
    let (mut pairs, mut visited) = (Vec::new(), 0);
    for start in (0..count).step_by(run) {
        broad.neighbours_after(start..count.min(start + run), |i, js| {
            assert_eq!(i, visited);
            visited += 1;
            pairs.extend(js.iter().map(|&j| [i as u32, j]));
        });
    }
    assert_eq!(visited, count);
    pairs
}

fn check(mut balls: Vec<Ball>, cell: f64, run: usize) {
    let expected = brute_force(&balls);
    let unsorted = BroadPhase::new(&balls);
    assert!(unsorted.pairs() == expected, "pairs of unsorted balls");
    assert!(pairs_by_ranges(&unsorted, balls.len(), run) == expected, "ranges of unsorted balls");

    let grid = Grid::new([0.0; 3], cell).unwrap();
    let keys = |balls: &[Ball]| balls.iter().map(|ball| grid.key(ball.centre)).collect::<Vec<Key>>();
    assert!(BroadPhase::from_sorted(&keys(&balls), &balls).pairs() == expected, "keys out of order");

    balls.sort_by_key(|ball| grid.key(ball.centre));
    let expected = brute_force(&balls);
    let mut sorted = BroadPhase::from_sorted(&keys(&balls), &balls);
    assert!(sorted.pairs() == expected, "pairs of sorted balls");
    for level in levels() {
        sorted.level = level;
        assert!(pairs_by_ranges(&sorted, balls.len(), run) == expected, "ranges at {level:?}");
    }
}

/// A ball of a bed with cells of size 1, or now and then one of the kinds that break broad phases.
fn ball(odd: u32) -> impl Strategy<Value = Ball> {
    let place = || prop::array::uniform3(-6.0..6.0);
    let corner = || prop::array::uniform3((-6..6).prop_map(f64::from));
    let lap = prop::array::uniform3((-1..2).prop_map(|laps| f64::from(laps << 21)));
    let special = prop::sample::select(vec![f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, 0.0, -0.5]);
    prop_oneof![
        400 => (place(), 0.3..0.9),
        // On cell borders, and touching exactly: along an axis, or by 1² + 2² + 2² = 3².
        200 => (corner(), prop::sample::select(vec![0.0, 0.5, 0.5, 0.5, 1.5])),
        10 * odd => (Just([1.0, 2.0, 3.0]), 0.0..0.5),
        4 * odd => (place(), 3.0..9.0),
        odd => (place(), 100.0..1e7),
        10 * odd => (place(), 4..13, 0.3..0.9).prop_map(|(at, power, r)| (at.map(|x| x * 10_f64.powi(power)), r)),
        10 * odd => (place(), lap, 0.3..3.0).prop_map(|(at, lap, r)| ([0, 1, 2].map(|k| at[k] + lap[k]), r)),
        odd => (place(), special.clone()).prop_map(|([x, y, _], z)| ([x, y, z], 0.5)),
        odd => (place(), special.prop_filter("too large", |r| r.is_nan() || r.abs() < 1.0)),
    ]
    .prop_map(|(centre, radius)| Ball { centre, radius })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..ProptestConfig::default()
    })]

    #[test]
    fn pairs_equal_brute_force(
        balls in prop::sample::select(vec![0, 0, 1, 20]).prop_flat_map(|odd| prop::collection::vec(ball(odd), 0..1500)),
        scale in prop::sample::select(vec![1e-6, 1e-3, 0.125, 1.0, 1.0, 37.0, 1e6]),
        offset in prop::sample::select(vec![0.0, 0.0, 6.0, -1e9]),
        cell in prop::sample::select(vec![1e-7, 0.01, 1.0, 1.0, 1.0, 8.0, 1e30]),
        run in prop_oneof![1..40_usize, 40..2000_usize],
    ) {
        let moved = |ball: &Ball| Ball { centre: ball.centre.map(|x| (x + offset) * scale), radius: ball.radius * scale };
        check(balls.iter().map(moved).collect(), cell * scale, run);
    }
}

fn lattice(side: u32, spacing: f64) -> Vec<Ball> {
    let at = |n: u32| [n % side, n / side % side, n / side / side].map(|k| (f64::from(k) - 7.0) * spacing);
    (0..side.pow(3)).map(|n| Ball { centre: at(n), radius: 0.5 * spacing }).collect()
}

#[test]
fn rounding_decides_a_lattice_as_it_does_brute_force() {
    for spacing in [0.1, 1.0 / 3.0, 7e-7, 1e-162] {
        check(lattice(12, spacing), spacing, 1000);
    }
}

#[test]
fn bounds_overlap_when_balls_meet_only_by_rounding() {
    // The offset, 1 + 2⁻⁵⁴, rounds to 1.
    let pair =
        [Ball { centre: [-1.0, 0.0, 0.0], radius: 1.0 }, Ball { centre: [0.5_f64.powi(54), 0.0, 0.0], radius: 0.0 }];
    assert!(pair[0].meets(&pair[1]) && pair[0].bounds().overlaps(&pair[1].bounds()));
}

#[test]
fn coincident_balls_all_meet() {
    check(vec![Ball { centre: [1.0; 3], radius: 0.0 }; 700], 1.0, 300);
}

#[test]
fn a_huge_ball_meets_a_whole_bed_from_any_place_in_the_order() {
    for corner in [0.0, 3.0, -1.0] {
        let mut balls = lattice(18, 1.0);
        balls.push(Ball { centre: [corner; 3], radius: 1e3 });
        check(balls, 1.0, 10_000);
    }
}

#[test]
fn a_cubic_lattice_has_three_contacts_a_ball_on_any_number_of_threads() {
    let balls = lattice(40, 1.0);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| BroadPhase::new(&balls).pairs())
    };
    let pairs = on(1);
    assert_eq!(pairs.len(), 3 * 40 * 40 * 39);
    assert!(pairs.iter().all(|&[i, j]| [1, 40, 1600].contains(&(j - i))));
    assert!(on(3) == pairs);
    assert!(BroadPhase::from_sorted(&vec![Key::default(); balls.len()], &balls).pairs() == pairs);
}

#[test]
fn an_empty_scene_has_no_pairs() {
    check(Vec::new(), 1.0, 1);
}
