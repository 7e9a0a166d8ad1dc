//! Measures the overlaps that the solved paths would leave in the links.

use super::Point;
use super::admit::allowance;
use super::pair::{self, Pair, Scratch};
use super::tangle::is_tangle;
use crate::contacts::{INITIAL_SHARE, Paths, UNSOLVED_SHARE, Verdict};
use crate::neighbours::Tile;
use maths::vector::{dot, greater, lesser};

/// The share of the overlap limit by which a link may end deeper than its points foresee.
const SURPRISE: f64 = 0.2;

/// What the paths leave in one link.
pub(super) struct Finding {
    depth: f64,
    /// Its points do not account for a notable overlap.
    pub(super) missed: bool,
    breached: bool,
}

impl Finding {
    /// A depth of no more than `notable` radii may be reported as 0.
    #[inline]
    pub(super) fn of(pair: &Pair<'_>, points: &[Point], limit: f64, notable: f64, scratch: &mut Scratch) -> Self {
        let (depth, passing): (f64, f64) = if pair.is_cut() {
            (-points.iter().map(|point| pair.end_gap(point)).fold(0.0, lesser), 0.0)
        } else if pair.is_round() {
            (pair.end_depth(), pair.passing_depth())
        } else {
            let notable: f64 = lesser(notable, UNSOLVED_SHARE * limit) * pair.radius;
            (pair.solid_end_depth(points, notable, scratch), pair.solid_passing_depth(scratch))
        };
        let (worst, most, initial): (f64, f64, f64) = (greater(depth, passing), limit * pair.radius, allowance(points));
        let deepest_allowed: f64 = if initial > most { initial + INITIAL_SHARE * most } else { most };
        let foreseen = || -points.iter().map(|point| pair.end_gap(point)).fold(f64::INFINITY, lesser);
        let missed: bool =
            worst > greater(UNSOLVED_SHARE * most, initial) && worst > greater(foreseen(), initial) + SURPRISE * most;
        Self { depth: if pair.is_fixed { depth - initial } else { depth }, missed, breached: worst > deepest_allowed }
    }
}

/// Adds the tile's links to `verdict`.
pub(crate) fn audit(tile: &Tile, paths: Paths<'_>, limit: f64, verdict: &mut Verdict) {
    let mut scratch = Scratch::default();
    pair::for_each(tile, paths, |pair, points| {
        if is_tangle(points) {
            return;
        }
        let Finding { depth, missed, breached } = Finding::of(pair, points, limit, verdict.deepest, &mut scratch);
        if depth > verdict.deepest * pair.radius {
            verdict.deepest = depth / pair.radius;
        }
        verdict.missed |= missed;
        verdict.breached |= breached & !missed;
        verdict.past_limit |= breached;
    });
}

/// The widest gap that the paths leave at a point that presses, in radii.
pub(crate) fn lift(tile: &Tile, paths: Paths<'_>) -> f64 {
    let mut widest: f64 = 0.0;
    pair::for_each(tile, paths, |pair, points| {
        let pressing = points.iter().filter(|point| dot(point.force, point.normal) > 0.0);
        widest = pressing.map(|point| pair.end_gap(point) / pair.radius).fold(widest, greater);
    });
    widest
}
