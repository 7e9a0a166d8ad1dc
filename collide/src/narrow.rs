//! The narrow phase: the normal and gap between two bodies.
//!
//! Normals are unit vectors from the first body to the second, and a negative gap is an overlap. There are no
//! tolerances, so any unit of length will do.

use crate::{Ball, Plane};
use maths::vector::{advance, between, dot, normalise};

/// Where two bodies touch, or come closest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// The unit normal, from the first body to the second.
    pub normal: [f64; 3],
    /// The distance between the surfaces along the normal; negative where they overlap.
    pub gap: f64,
    /// Tells apart the contacts of one pair, from step to step. Spheres and planes have only feature 0.
    pub feature: u32,
}

/// The contact between two spheres. If their centres coincide, the normal is +x.
#[inline]
pub fn sphere_sphere(a: Ball, b: Ball) -> Touch {
    let (normal, distance) = normalise(between(a.centre, b.centre)).unwrap_or(([1.0, 0.0, 0.0], 0.0));
    Touch { normal, gap: distance - (a.radius + b.radius), feature: 0 }
}

/// The contact between a plane and a sphere, however deep the sphere lies behind it.
#[inline]
pub fn plane_sphere(plane: &Plane, ball: Ball) -> Touch {
    Touch { normal: plane.normal(), gap: plane.distance(ball.centre) - ball.radius, feature: 0 }
}

/// The least gap between two spheres while `b` moves by `travel` relative to `a`, in a straight line.
#[inline]
pub fn swept_gap(a: Ball, b: Ball, travel: [f64; 3]) -> f64 {
    let start = between(a.centre, b.centre);
    let approach = -dot(start, travel);
    // With no travel this is NaN, which `max` turns into 0.
    let when = (approach / dot(travel, travel)).max(0.0);
    let closest = advance(start, travel, when.min(1.0));
    dot(closest, closest).sqrt() - (a.radius + b.radius)
}

/// The contact between two spheres while `b` moves by `travel` relative to `a`, in a straight line.
///
/// The normal is that at the first moment of touching: the start if they already touch, and the closest approach if
/// they never do. The gap is measured along that normal at the start. So `gap + normal · travel` is negative only if
/// the spheres really overlap on the way, and a constraint on it leaves a near miss alone.
#[inline]
pub fn swept_touch(a: Ball, b: Ball, travel: [f64; 3]) -> Touch {
    let start = between(a.centre, b.centre);
    let reach = a.radius + b.radius;
    let approach = -dot(start, travel);
    if approach <= 0.0 || dot(start, start) <= reach * reach {
        return sphere_sphere(a, b);
    }
    // Stepping back from the line's closest point avoids the cancellation in the quadratic formula's discriminant.
    let travel_squared = dot(travel, travel);
    let passing = approach / travel_squared;
    let closest = advance(start, travel, passing);
    let half_chord_squared = reach * reach - dot(closest, closest);
    let earlier = if half_chord_squared > 0.0 { (half_chord_squared / travel_squared).sqrt() } else { 0.0 };
    let offset = if passing - earlier < 1.0 { advance(closest, travel, -earlier) } else { advance(start, travel, 1.0) };
    match normalise(offset) {
        Some((normal, _)) => Touch { normal, gap: dot(normal, start) - reach, feature: 0 },
        None => sphere_sphere(a, b),
    }
}
