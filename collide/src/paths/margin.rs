//! How close a pair must come to be a contact.
//!
//! Under the relaxed law a contact pushes sliding bodies apart from a distance, so the faster two bodies pass each other,
//! the closer they must come to count. Measuring the solved paths catches the pairs that this guess misses.

use maths::vector::{Number, Vector, add, dot, greater, lesser, squared, sub};

use crate::{Ball, Touch};

/// Beyond this relative travel, in radii, a pair's normal turns too much in a step for the one at its start to do.
pub(super) const BRISK: f64 = 0.1;
/// Beyond this, it can pass through a deep overlap and be clear again at the end.
pub(super) const FAST: f64 = 1.0;
/// How close any slow pair must come, in radii.
pub const MARGIN: f64 = 0.04;
/// Bodies that travel together may be stopped one after the other, so this share of their travel is added,
const CAUTION: f64 = 0.5;
/// up to this many radii,
const MOST_CAUTION: f64 = 0.3;
/// while their relative travel is below this many.
const CALM: f64 = 0.3;

/// How close a slow pair must come, given its squared relative travel and the travel of its faster body.
#[inline(always)]
pub(super) fn margin<N: Number>(radius: N, relative: N, absolute: N) -> N {
    let caution = lesser(absolute * CAUTION, radius * MOST_CAUTION);
    radius * MARGIN + relative.if_less(radius * (CALM * CALM) * radius, caution, radius.constant(0.0))
}

/// The squares of a slow pair's least distance, and of the distance at which it is close.
#[inline(always)]
pub(super) fn nearness<N: Number>(
    offset: [N; 3],
    radii: [N; 2],
    travel: [N; 3],
    farthest: N,
    fixed: Option<f64>,
) -> (N, N) {
    let margin = match fixed {
        Some(fixed) => farthest.constant(fixed),
        None => margin(lesser(radii[0], radii[1]), squared(travel), farthest),
    };
    let reach = radii[0] + radii[1] + margin;
    (lesser(squared(offset), squared(add(offset, travel))), reach * reach)
}

/// Whether two spheres come close enough for a contact, given their relative travel and that of the faster.
#[inline(always)]
pub(super) fn comes_close(own: Ball, other: Ball, travel: Vector, farthest: f64, fixed: Option<f64>) -> bool {
    let radius = lesser(own.radius, other.radius);
    if squared(travel) > FAST * FAST * radius * radius {
        return crate::swept_gap(own, other, travel) <= 0.0;
    }
    let (distance, reach) =
        nearness(sub(other.centre, own.centre), [own.radius, other.radius], travel, farthest, fixed);
    distance <= reach
}

/// Whether two spheres with these `travels` come close enough for a contact.
#[inline(always)]
pub fn come_close([own, other]: [Ball; 2], travels: [Vector; 2]) -> bool {
    let farthest = greater(squared(travels[0]), squared(travels[1])).sqrt();
    comes_close(own, other, sub(travels[1], travels[0]), farthest, None)
}

/// Whether two shapes inside these balls could.
#[inline(always)]
pub fn may_come_close([own, other]: [Ball; 2], travels: [Vector; 2]) -> bool {
    let farthest = greater(squared(travels[0]), squared(travels[1])).sqrt();
    crate::swept_gap(own, other, sub(travels[1], travels[0])) <= margin(lesser(own.radius, other.radius), 0.0, farthest)
}

#[inline(always)]
fn at<N: Number>(offset: [N; 3], [x, y, z]: [N; 3], moment: N) -> [N; 3] {
    add(offset, [x * moment, y * moment, z * moment])
}

/// The offset between two centres at the moment that gives their normal: when they first come within `reach` or else
/// come closest, if their relative `travel` is brisk for this `radius`, and otherwise the start.
#[inline(always)]
pub(super) fn at_touch<N: Number>(offset: [N; 3], travel: [N; 3], reach: N, radius: N) -> [N; 3] {
    let (zero, speed) = (reach.constant(0.0), squared(travel));
    let per_speed = reach.constant(1.0) / greater(speed, reach.constant(f64::MIN_POSITIVE));
    let passing = zero - dot(offset, travel) * per_speed;
    // Stepping back from the line's closest point avoids the cancellation in the quadratic formula's discriminant.
    let half_chord = greater(reach * reach - squared(at(offset, travel, passing)), zero);
    let moment = lesser(greater(passing - (half_chord * per_speed).root(), zero), reach.constant(1.0));
    at(offset, travel, (radius * (BRISK * BRISK) * radius).if_less(speed, moment, zero))
}

/// The normal and the gap of two spheres, the second of which moves by `travel` relative to the first.
///
/// Keeping the gap along any one normal from closing keeps two convex bodies apart. For a brisk pair the one at
/// the moment of touching deflects them as the real impact would, and leaves a near miss alone.
#[inline(always)]
pub fn sphere_touch(own: Ball, other: Ball, travel: Vector) -> Touch {
    let (offset, reach, radius) =
        (sub(other.centre, own.centre), own.radius + other.radius, lesser(own.radius, other.radius));
    let then = at_touch(offset, travel, reach, radius);
    if squared(travel) <= radius * (BRISK * BRISK) * radius || squared(then) < f64::MIN_POSITIVE {
        return crate::sphere_sphere(own, other);
    }
    let normal = then.map(|part| part / squared(then).sqrt());
    Touch { normal, gap: dot(normal, offset) - reach, feature: 0 }
}
