//! Initial overlaps whose points push against each other, as when two clumps interlock or a rod pierces a mesh.
//!
//! No motion opens all of them. While overlaps are pushed apart, such a pair has one point in their place, which
//! parts the centres, and it may deepen on the way out.

use maths::vector::{dot, lesser, scale, sub};

use super::{Scratch, SweptPair, SweptPoint};
use crate::Ball;

/// The feature of the point that stands for a tangle.
pub const TANGLE: u32 = u32::MAX;

impl SweptPair<'_> {
    /// The one point that takes the place of `points`, if they are tangled.
    pub fn untangle(&self, points: &[SweptPoint], scratch: &mut Scratch) -> Option<SweptPoint> {
        let overlapping = || points.iter().filter(|point| point.gap < 0.0);
        // Between planes there is no way out, and that must be found to be a wedge.
        let has_way_out = !self.is_round() && self.wall.is_none_or(|wall| wall.obstacle.as_planes().is_none());
        if !(has_way_out && overlapping().any(|a| points.iter().any(|b| dot(a.normal, b.normal) < 0.0))) {
            return None;
        }
        let normal = match self.wall {
            Some(wall) => {
                scratch.touches.clear();
                let centre = wall.start.to_local(self.own.ball.centre);
                wall.obstacle.touches(Ball { centre, ..self.own.ball }, [0.0; 3], 0.0, &mut scratch.touches);
                let nearest = scratch.touches.iter().min_by(|a, b| a.gap.total_cmp(&b.gap))?;
                scale(wall.start.rotation.apply(nearest.normal), -1.0)
            }
            None if self.own.id < self.other.id => crate::sphere_sphere(self.own.ball, self.other.ball).normal,
            None => scale(crate::sphere_sphere(self.other.ball, self.own.ball).normal, -1.0),
        };
        let deepest = overlapping().map(|point| point.gap).fold(0.0, lesser);
        let to_own = if self.wall.is_some() { sub(self.own.ball.centre, self.other.ball.centre) } else { [0.0; 3] };
        Some(SweptPoint::new(normal, deepest, [[0.0; 3], to_own], TANGLE))
    }
}
