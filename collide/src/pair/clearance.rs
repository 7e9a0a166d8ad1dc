//! Quick lower bounds on the gap of two grains, which spare most pairs the search for their points.
//!
//! The gap along any direction is such a bound, so rounding in the search for a good one can only cost time. Unlike the
//! [walk](super::walk), this takes any shapes, and a clump as its convex hull.

use super::Pair;
use super::convex::highest;
use super::separation::Separation;
use super::simplex::{Simplex, Vertex};
use crate::Shape;
use crate::pose::Frame;
use maths::Vec3;

const MOST_STEPS: usize = 10;
/// A bound with this share of the distance is good enough.
const NEARLY: f64 = 0.9;

/// The farthest point of a shape along a unit `direction`, without the radius that rounds all of it.
#[inline(always)]
fn foremost(shape: &Shape, frame: &Frame, direction: Vec3) -> Vec3 {
    let along = frame.unturn(direction);
    frame.place(match shape {
        Shape::Sphere { .. } => Vec3::ZERO,
        Shape::Cuboid { size } => Vec3([0, 1, 2].map(|axis| (0.5 * size[axis]).copysign(along[axis]))),
        Shape::Capsule { length, .. } => Vec3([0.0, 0.0, (0.5 * length).copysign(along[2])]),
        Shape::Hull { hull, scale } => hull.0.corners[hull.0.search.foremost(along)] * *scale,
        Shape::Clump { clump, scale } => {
            let balls = &clump.0.balls;
            let ball = balls[highest(balls.iter().map(|ball| Vec3(ball.centre).dot(along) + ball.radius)).0];
            (Vec3(ball.centre) + along * ball.radius) * *scale
        }
    })
}

fn rounding(shape: &Shape) -> f64 {
    match shape {
        Shape::Sphere { radius } | Shape::Capsule { radius, .. } => *radius,
        _ => 0.0,
    }
}

impl Pair<'_> {
    /// The offset between the cores' points that lie nearest along a unit `normal`.
    #[inline]
    fn offset_along(&self, normal: Vec3) -> Vec3 {
        foremost(self.shapes[1], &self.frames[1], -normal) - foremost(self.shapes[0], &self.frames[0], normal)
    }

    /// The width of the empty slab between them that is square to a unit `normal`.
    #[inline]
    pub(crate) fn gap_along(&self, normal: Vec3) -> f64 {
        self.offset_along(normal).dot(normal) - rounding(self.shapes[0]) - rounding(self.shapes[1])
    }

    /// A direction with a gap of at least `enough`, or else nearly the widest. It may be poor if that is below `least`.
    pub(crate) fn clearance(&self, guess: Vec3, [least, enough]: [f64; 2]) -> Separation {
        let radii = rounding(self.shapes[0]) + rounding(self.shapes[1]);
        let mut best = Separation { normal: guess, gap: f64::NEG_INFINITY };
        let (mut normal, mut simplex, mut distance) = (guess, None, f64::INFINITY);
        for _ in 0..MOST_STEPS {
            let offset = self.offset_along(normal);
            let gap = offset.dot(normal) - radii;
            if gap > best.gap {
                best = Separation { normal, gap };
            }
            if best.gap >= enough || best.gap >= NEARLY * (distance - radii) {
                break;
            }
            let new = Vertex { offset, ..Vertex::default() };
            let nearest =
                simplex.get_or_insert(Simplex { vertices: [new; 3], ..Simplex::default() }).advance(new, Vec3::ZERO);
            let length = nearest.length();
            if !(length < distance && length - radii > least && length > 0.0) {
                break;
            }
            (normal, distance) = (nearest * (1.0 / length), length);
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Pose;

    fn shapes() -> [Shape; 4] {
        let points = (0..14).map(|k| [1.0, 2.3, 3.7].map(|rate| libm::sin(rate * f64::from(k * k + 1))));
        [
            Shape::sphere(0.7),
            Shape::cuboid([1.0, 2.0, 0.4]).unwrap(),
            Shape::capsule(0.3, 1.5).unwrap(),
            Shape::hull(points).unwrap(),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]
        #[test]
        fn the_bound_is_below_the_gap_and_near_it(
            kinds in [0..4_usize, 0..4_usize],
            position in [-3.0..3.0, -3.0..3.0, -3.0..3.0_f64],
            orientation in [0.1..1.0, -1.0..1.0, -1.0..1.0, -1.0..1.0_f64],
        ) {
            let (shapes, poses) = (shapes(), [Pose::default(), Pose { position, orientation }]);
            let [a, b] = kinds.map(|kind| &shapes[kind]);
            let gap = crate::gap(a, &poses[0], b, &poses[1]);
            let bound = Pair::new(a, &poses[0], b, &poses[1]).clearance(Vec3::AXES[0], [0.0, f64::INFINITY]).gap;
            prop_assert!(bound <= gap + 1e-6 && (gap < 0.05 || bound > 0.8 * gap), "{bound} for {gap}");
        }
    }
}
