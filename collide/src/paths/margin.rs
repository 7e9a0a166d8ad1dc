//! How close a pair must come to be a contact.
//!
//! Under the relaxed law a contact pushes sliding bodies apart from a distance, so the faster two bodies pass each other,
//! the closer they must come to count. Measuring the solved paths catches the pairs that this guess misses.

use maths::vector::{Number, Vector, add, lesser, squared, sub};

use crate::{Ball, Touch};

/// Beyond this relative travel, in radii, a pair's normal turns too much in a step for the one at its start to do.
pub(super) const BRISK: f64 = 0.5;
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

/// The normal and the gap of two spheres, the second of which moves by `travel` relative to the first.
///
/// Keeping the gap along any one normal from closing keeps two convex bodies apart. For a brisk pair the one at
/// the moment of touching deflects them as the real impact would.
#[inline(always)]
pub fn sphere_touch(own: Ball, other: Ball, travel: Vector) -> Touch {
    let radius = lesser(own.radius, other.radius);
    if squared(travel) > BRISK * BRISK * radius * radius {
        crate::swept_touch(own, other, travel)
    } else {
        crate::sphere_sphere(own, other)
    }
}
