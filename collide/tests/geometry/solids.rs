//! Random grains, and their gaps by brute force on the set of differences of their points.

use collide::{ContactPoint, Pose, Shape};
use proptest::prelude::*;

use crate::support::*;

/// A convex part: the hull of some points, rounded by a radius.
#[derive(Clone, Debug)]
pub struct Part {
    pub points: Vec<Point>,
    pub radius: f64,
}

/// A shape, and the parts that it was made from.
#[derive(Clone, Debug)]
pub struct Grain {
    pub shape: Shape,
    parts: Vec<Part>,
}

impl Grain {
    pub fn parts(&self, position: Point, turn: [f64; 4]) -> Vec<Part> {
        let place = |part: &Part| part.points.iter().map(|&point| add(position, rotate(turn, point))).collect();
        self.parts.iter().map(|part| Part { points: place(part), radius: part.radius }).collect()
    }
}

pub fn cuboid(size: Point) -> Grain {
    let corners = (0..8).map(|k| [0, 1, 2].map(|axis| size[axis] * (f64::from(k >> axis & 1) - 0.5))).collect();
    Grain { shape: Shape::cuboid(size).unwrap(), parts: vec![Part { points: corners, radius: 0.0 }] }
}

pub fn boxes() -> impl Strategy<Value = Grain> {
    prop::array::uniform3(0.3..2.0).prop_map(cuboid)
}

pub fn convex_grains() -> impl Strategy<Value = Grain> {
    let capsule = |(radius, length): (f64, f64)| Grain {
        shape: Shape::capsule(radius, length).unwrap(),
        parts: vec![Part { points: vec![mul(UP, -0.5 * length), mul(UP, 0.5 * length)], radius }],
    };
    let hull = |mut points: Vec<Point>| {
        points.extend([[0.5, 0.5, 0.5], [0.5, -0.5, -0.5], [-0.5, 0.5, -0.5], [-0.5, -0.5, 0.5]]);
        let shape = Shape::hull(points.clone()).unwrap();
        let Shape::Hull { hull, .. } = &shape else { panic!() };
        let points = points.iter().map(|&point| sub(point, hull.centre())).collect();
        Grain { shape, parts: vec![Part { points, radius: 0.0 }] }
    };
    prop_oneof![
        boxes(),
        (0.1..0.6, 0.1..2.0).prop_map(capsule),
        prop::collection::vec(points(1.0), 0..6).prop_map(hull)
    ]
}

pub fn grains() -> impl Strategy<Value = Grain> {
    let sphere = |radius| Grain { shape: Shape::sphere(radius), parts: vec![Part { points: vec![[0.0; 3]], radius }] };
    let clump = |balls: Vec<(Point, f64)>| {
        let shape = Shape::clump(balls.iter().map(|&(centre, radius)| ball(centre, radius))).unwrap();
        let Shape::Clump { clump, .. } = &shape else { panic!() };
        let parts = balls.iter().map(|&(at, radius)| Part { points: vec![sub(at, clump.centre())], radius }).collect();
        Grain { shape, parts }
    };
    prop_oneof![
        5 => convex_grains(),
        1 => (0.2..1.0).prop_map(sphere),
        1 => prop::collection::vec((points(0.7), 0.1..0.5), 1..7).prop_map(clump),
    ]
}

/// The gap between two parts along one direction.
pub fn gap_along(a: &Part, b: &Part, normal: Point) -> f64 {
    let lowest = |part: &Part, side: f64| part.points.iter().map(|&p| side * dot(p, normal)).fold(f64::MAX, f64::min);
    lowest(a, -1.0) + lowest(b, 1.0) - a.radius - b.radius
}

/// The greatest gap along any direction. It tries all that are square to two lines through points of the parts, and
/// all that lead from a point to a point or a line.
pub fn true_gap(a: &Part, b: &Part) -> f64 {
    let lines = |part: &Part| {
        let points = &part.points;
        (0..points.len()).flat_map(|i| (0..i).map(move |j| (points[j], sub(points[i], points[j])))).collect::<Vec<_>>()
    };
    let all = [lines(a), lines(b)].concat();
    let mut directions: Vec<Point> = a.points.iter().flat_map(|&p| b.points.iter().map(move |&q| sub(q, p))).collect();
    for (k, &(start, along)) in all.iter().enumerate() {
        directions.extend(all[..k].iter().map(|&(_, other)| cross(along, other)));
        directions.extend(a.points.iter().chain(&b.points).map(|&p| cross(cross(along, sub(p, start)), along)));
    }
    directions.push([1.0, 0.0, 0.0]);
    let units = directions.into_iter().filter(|&direction| norm(direction) > 1e-12).map(unit);
    units.flat_map(|normal| [normal, mul(normal, -1.0)]).map(|normal| gap_along(a, b, normal)).fold(f64::MIN, f64::max)
}

pub fn least_true_gap(a: &[Part], b: &[Part]) -> f64 {
    a.iter().flat_map(|a| b.iter().map(move |b| true_gap(a, b))).fold(f64::MAX, f64::min)
}

pub fn pose(position: Point, orientation: [f64; 4]) -> Pose {
    Pose { position, orientation }
}

/// The small turn by the angle and about the axis of `vector`.
pub fn nudge(vector: Point) -> [f64; 4] {
    [(1.0 - 0.25 * dot(vector, vector)).sqrt(), 0.5 * vector[0], 0.5 * vector[1], 0.5 * vector[2]]
}

pub fn least_gap(found: &[ContactPoint]) -> f64 {
    found.iter().map(|contact| contact.gap).fold(f64::INFINITY, f64::min)
}

pub fn assert_well_formed(found: &[ContactPoint], margin: f64) {
    for (k, contact) in found.iter().enumerate() {
        assert!(contact.gap <= margin && (norm(contact.normal) - 1.0).abs() < 1e-9 && norm(contact.point).is_finite());
        assert!(found[..k].iter().all(|other| other.feature != contact.feature), "{found:?}");
    }
}
