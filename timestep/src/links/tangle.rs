//! Initial overlaps whose points push against each other, as when two clumps interlock or a rod pierces a mesh.
//!
//! No motion opens all of them. While overlaps are pushed apart, such a link has one point in their place, which
//! parts the centres, and it may deepen on the way out.

use collide::Ball;

use super::Point;
use super::pair::{Pair, Scratch};
use maths::vector::{Vector, dot, lesser, scale, sub};

/// The feature of the point that stands for a tangle.
const TANGLE: u32 = u32::MAX;

pub(super) fn is_tangle(points: &[Point]) -> bool {
    points.first().is_some_and(|point| point.feature == TANGLE)
}

impl Pair<'_> {
    /// The one point that takes the place of `points`, if they are tangled.
    pub(super) fn untangle(&self, points: &[Point], scratch: &mut Scratch) -> Option<Point> {
        let overlapping = || points.iter().filter(|point| point.gap < 0.0);
        // Between planes there is no way out, and that must be found to be a wedge.
        let has_way_out: bool =
            !self.is_round() && self.wall.is_none_or(|(obstacle, _)| obstacle.as_planes().is_none());
        if !(has_way_out && overlapping().any(|a| points.iter().any(|b| dot(a.normal, b.normal) < 0.0))) {
            return None;
        }
        let normal: Vector = match self.wall {
            Some((obstacle, course)) => {
                scratch.touches.clear();
                let centre: Vector = course.start.to_local(self.own.ball.centre);
                obstacle.touches(Ball { centre, ..self.own.ball }, [0.0; 3], 0.0, &mut scratch.touches);
                let nearest = scratch.touches.iter().min_by(|a, b| a.gap.total_cmp(&b.gap))?;
                scale(course.start.rotation.apply(nearest.normal), -1.0)
            }
            None if self.own.id < self.other.id => collide::sphere_sphere(self.own.ball, self.other.ball).normal,
            None => scale(collide::sphere_sphere(self.other.ball, self.own.ball).normal, -1.0),
        };
        let deepest: f64 = overlapping().map(|point| point.gap).fold(0.0, lesser);
        let to_own: Vector =
            if self.wall.is_some() { sub(self.own.ball.centre, self.other.ball.centre) } else { [0.0; 3] };
        Some(self.point(normal, deepest, [[0.0; 3], to_own], TANGLE))
    }
}
