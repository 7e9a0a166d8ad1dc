//! How close a pair must come to be a contact, and how much of its gap a loaded one leaves alone.
//!
//! Under the relaxed law a contact pushes sliding bodies apart from a distance, so the faster two bodies pass each other,
//! the closer they must come to count. [`verify`](super::verify) catches the pairs that this guess misses.

use collide::Ball;

use super::FAST;
use maths::vector::{Number, Vector, add, greater, lesser, squared, sub};

/// How close any slow pair must come, in radii.
pub(crate) const MARGIN: f64 = 0.04;
/// Bodies that travel together may be stopped one after the other, so this share of their travel is added,
const CAUTION: f64 = 0.5;
/// up to this many radii,
const MOST_CAUTION: f64 = 0.3;
/// while their relative travel is below this many.
const CALM: f64 = 0.3;

/// How close a slow pair must come, given its squared relative travel and the travel of its faster body.
#[inline(always)]
pub(crate) fn margin<N: Number>(radius: N, relative: N, absolute: N) -> N {
    let caution: N = lesser(absolute * CAUTION, radius * MOST_CAUTION);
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
    let margin: N = match fixed {
        Some(fixed) => farthest.constant(fixed),
        None => margin(lesser(radii[0], radii[1]), squared(travel), farthest),
    };
    let reach: N = radii[0] + radii[1] + margin;
    (lesser(squared(offset), squared(add(offset, travel))), reach * reach)
}

/// Whether two spheres come close enough for a contact, given their relative travel and that of the faster.
#[inline(always)]
pub(crate) fn comes_close(own: Ball, other: Ball, travel: Vector, farthest: f64, fixed: Option<f64>) -> bool {
    let radius: f64 = lesser(own.radius, other.radius);
    if squared(travel) > FAST * FAST * radius * radius {
        return collide::swept_gap(own, other, travel) <= 0.0;
    }
    let (distance, reach) =
        nearness(sub(other.centre, own.centre), [own.radius, other.radius], travel, farthest, fixed);
    distance <= reach
}

/// The part of its gap that a contact with this warm start leaves alone.
///
/// A gap within `play` of zero is the last solves' error. Closing it again, on top of a warm start, would feed the slow
/// motions of a pile that no solve to a tolerance reaches, and keep it swaying.
#[inline(always)]
pub(crate) fn taken_up<N: Number>(gap: N, force: [N; 3], play: f64) -> N {
    let zero: N = gap.constant(0.0);
    zero.if_less(squared(force), greater(lesser(gap, gap.constant(play)), gap.constant(-play)), zero)
}
