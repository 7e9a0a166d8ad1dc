//! Arithmetic, generators and checks that share no code with the library.

use std::array::from_fn;
use std::f64::consts::TAU;

use collide::{Ball, Mesh, Obstacle, Touch};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub type Point = [f64; 3];
pub type Triangle = [Point; 3];

pub const UP: Point = [0.0, 0.0, 1.0];

/// Seeded. `PROPTEST_CASES` asks for more than the usual `cases`.
pub fn config(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |count| count.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    }
}

pub fn dot(a: Point, b: Point) -> f64 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

pub fn cross(a: Point, b: Point) -> Point {
    from_fn(|k| a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3])
}

pub fn add(a: Point, b: Point) -> Point {
    from_fn(|axis| a[axis] + b[axis])
}

pub fn sub(a: Point, b: Point) -> Point {
    from_fn(|axis| a[axis] - b[axis])
}

pub fn mul(a: Point, factor: f64) -> Point {
    a.map(|x| x * factor)
}

pub fn norm(a: Point) -> f64 {
    dot(a, a).sqrt()
}

pub fn unit(a: Point) -> Point {
    mul(a, 1.0 / norm(a))
}

pub fn rotate([w, x, y, z]: [f64; 4], point: Point) -> Point {
    add(point, mul(cross([x, y, z], add(cross([x, y, z], point), mul(point, w))), 2.0))
}

pub fn ball(centre: Point, radius: f64) -> Ball {
    Ball { centre, radius }
}

pub fn points(half: f64) -> impl Strategy<Value = Point> {
    prop::array::uniform3(-half..half)
}

pub fn turns() -> impl Strategy<Value = [f64; 4]> {
    prop::array::uniform4(-1.0..1.0_f64).prop_map(|q| q.map(|x| x / q.iter().map(|x| x * x).sum::<f64>().sqrt()))
}

pub fn scales() -> impl Strategy<Value = f64> {
    prop::sample::select(vec![1e-9, 1e-4, 1.0, 1e6])
}

/// The least value of a convex function on [0, 1].
pub fn minimum(function: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..70 {
        let third = (high - low) / 3.0;
        if function(low + third) < function(high - third) { high -= third } else { low += third }
    }
    function(low)
}

pub fn segment_distance(point: Point, from: Point, to: Point) -> f64 {
    let edge = sub(to, from);
    let share = dot(sub(point, from), edge) / dot(edge, edge).max(f64::MIN_POSITIVE);
    norm(sub(sub(point, from), mul(edge, share.clamp(0.0, 1.0))))
}

/// The nearest of the segments that run across the triangle from one side to the next.
pub fn triangle_distance(point: Point, [a, b, c]: Triangle) -> f64 {
    minimum(|t| segment_distance(point, add(a, mul(sub(b, a), t)), add(a, mul(sub(c, a), t))))
}

pub fn wall(triangles: impl IntoIterator<Item = Triangle>) -> Obstacle {
    Obstacle::mesh(Mesh::new(triangles).unwrap())
}

/// The surface `place(i, j)` in `cells` by `cells` pairs of triangles.
pub fn grid(cells: [i32; 2], place: impl Fn(f64, f64) -> Point) -> Vec<Triangle> {
    let at = |i: i32, j: i32| place(f64::from(i) / f64::from(cells[0]), f64::from(j) / f64::from(cells[1]));
    let cell = |i, j| [[at(i, j), at(i + 1, j), at(i + 1, j + 1)], [at(i, j), at(i + 1, j + 1), at(i, j + 1)]];
    (0..cells[0]).flat_map(|i| (0..cells[1]).flat_map(move |j| cell(i, j))).collect()
}

/// The square |x|, |y| ≤ 5 with T-junctions along x = 0, and with duplicate, flipped and flat triangles.
pub fn dirty_floor() -> Vec<Triangle> {
    let mut floor = grid([5, 10], |u, v| [-5.0 * u, 10.0 * v - 5.0, 0.0]);
    floor.extend(grid([13, 23], |u, v| [5.0 * u, 10.0 * v - 5.0, 0.0]));
    floor.extend(floor.clone().into_iter().step_by(3));
    floor.iter_mut().step_by(2).for_each(|triangle| triangle.reverse());
    floor.push([[0.0; 3], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0]]);
    floor
}

/// A tube about the y axis, of length 10, with the middle of a facet at the bottom.
pub fn drum(radius: f64, facets: i32) -> Vec<Triangle> {
    grid([facets, 2], |u, v| {
        let angle = TAU * (u % 1.0 + 0.5 / f64::from(facets));
        [radius * angle.sin(), 10.0 * v - 5.0, -radius * angle.cos()]
    })
}

/// The twelve triangles of a box, facing outwards.
pub fn block(centre: Point, size: Point) -> Vec<Triangle> {
    let face = |axis: usize, side: f64| {
        grid([1, 1], move |u, v| {
            let local = [0.5 * side, side * (u - 0.5), v - 0.5];
            from_fn(|k| centre[k] + size[k] * local[(k + 3 - axis) % 3])
        })
    };
    (0..3).flat_map(|axis| [face(axis, -1.0), face(axis, 1.0)]).flatten().collect()
}

pub fn touches(wall: &Obstacle, ball: Ball, travel: Point, margin: f64) -> Vec<Touch> {
    let mut found = Vec::new();
    wall.touches(ball, travel, margin, &mut found);
    found
}

/// Checks all that `touches` and `swept_gap` promise against `distance`, sampled along the path.
pub fn check_sweep(wall: &Obstacle, ball: Ball, travel: Point, margin: f64) {
    const SAMPLES: u32 = 400;
    let r = ball.radius;
    let gap = |k: u32| wall.distance(add(ball.centre, mul(travel, f64::from(k) / f64::from(SAMPLES))), f64::MAX) - r;
    let sampled = (0..=SAMPLES).map(gap).fold(f64::MAX, f64::min);
    let least = wall.swept_gap(ball, travel, f64::INFINITY);
    assert!(least <= sampled + 1e-8 * r && least >= sampled - norm(travel) / f64::from(SAMPLES) - 1e-8 * r);
    assert!((wall.swept_gap(ball, travel, margin) - least.min(margin)).abs() < 1e-8 * r);

    let found = touches(wall, ball, travel, margin);
    for (k, touch) in found.iter().enumerate() {
        assert!((norm(touch.normal) - 1.0).abs() < 1e-12 && found[..k].iter().all(|t| t.feature != touch.feature));
    }
    assert_eq!(found.is_empty(), least > margin, "{least} {found:?}");
    let at_start = found.iter().map(|touch| touch.gap).fold(f64::MAX, f64::min);
    let at_end = found.iter().map(|touch| touch.gap + dot(touch.normal, travel)).fold(f64::MAX, f64::min);
    if gap(0) < 0.0 {
        assert!((at_start - gap(0)).abs() < 2e-3 * r, "the overlap is {}: {found:?}", gap(0));
    } else {
        assert!(at_start >= -1e-4 * r, "a false overlap: {found:?}");
        assert!(at_end < 0.0 || least > -2e-3 * r, "a hit of {least} was let through: {found:?}");
        assert!(at_end > -1e-4 * r || least < 0.0, "a miss by {least} was stopped: {found:?}");
    }
}
