//! Measures the overlaps that the solved paths would leave in the manifolds.

use std::cell::Cell;

use collide::paths::{SOLID_MARGIN, Scratch};
use maths::vector::{add, dot, greater, lesser, squared, sub};

use super::{Balls, Manifold, allowance, dent, for_each, is_tangle};
use crate::contact::{ManifoldKey, Point};
use crate::paths::Paths;
use crate::tile::Tile;

/// The share of the overlap limit that a pair outside the problem may reach.
pub(crate) const UNSOLVED_SHARE: f64 = 0.7;
/// The share of the overlap limit by which an initial overlap may deepen for a step, through the solver's error.
pub(crate) const INITIAL_SHARE: f64 = 0.5;

/// The share of the overlap limit by which a manifold may end deeper than its points foresee.
const SURPRISE: f64 = 0.2;

/// What the paths leave in one manifold.
pub(super) struct Finding {
    depth: f64,
    /// Its points do not account for a notable overlap.
    pub(super) missed: bool,
    /// The depth that is past what is allowed, or 0.
    breach: f64,
}

impl Finding {
    /// A depth of no more than `notable` radii may be reported as 0.
    #[inline]
    pub(super) fn of(
        manifold: &Manifold<'_>,
        points: &[Point],
        paths: &Paths<'_>,
        limit: f64,
        notable: f64,
        scratch: &mut Scratch,
    ) -> Self {
        let pair = &manifold.pair;
        let (depth, passing) = if pair.is_cut() {
            (-points.iter().map(|point| manifold.end_gap(point)).fold(0.0, lesser), 0.0)
        } else if pair.is_round() {
            (pair.end_depth(), pair.passing_depth())
        } else {
            let notable = lesser(notable, UNSOLVED_SHARE * limit) * pair.radius;
            // Every point within the usual margin is listed, unless the margin is fixed.
            let unlisted = if paths.margin.is_none() { SOLID_MARGIN * pair.radius } else { f64::NEG_INFINITY };
            let least_gap = points.iter().map(|point| point.gap).fold(unlisted, lesser);
            let likely = points.last().map(|point| (point.normal, point.feature));
            (pair.solid_end_depth(least_gap, likely, notable, scratch), pair.solid_passing_depth(scratch))
        };
        let (worst, most, initial) = (greater(depth, passing), limit * pair.radius, allowance(points));
        let deepest_allowed =
            if initial > most + dent(points) { initial + INITIAL_SHARE * most } else { most + dent(points) };
        let foreseen = || -points.iter().map(|point| manifold.end_gap(point)).fold(f64::INFINITY, lesser);
        let missed =
            worst > greater(UNSOLVED_SHARE * most, initial) && worst > greater(foreseen(), initial) + SURPRISE * most;
        Self {
            depth: depth - if manifold.held.is_some() { initial } else { dent(points) },
            missed,
            breach: if worst > deepest_allowed { worst - initial } else { 0.0 },
        }
    }
}

/// Calls `note` with each manifold, whether its points missed an overlap, and its depth in radii if that is past the
/// `limit`. Returns the deepest in radii, if that is more than `deepest`.
pub(crate) fn overlaps(
    tile: &Tile,
    paths: &Paths<'_>,
    dents: &[(usize, f64)],
    limit: f64,
    mut deepest: f64,
    mut note: impl FnMut(ManifoldKey, bool, f64),
) -> f64 {
    let mut scratch = Scratch::default();
    // Those that stay shallower than the deepest so far, and than any limit, tell nothing.
    let shallow = Cell::new(lesser(deepest, UNSOLVED_SHARE * limit));
    let is_notable = |([own, other], travels): Balls, _| {
        let (radius, travel) = (lesser(own.radius, other.radius), sub(travels[1], travels[0]));
        let reach = own.radius + other.radius - 0.999 * shallow.get() * radius;
        squared(travel) > radius * radius || squared(add(sub(other.centre, own.centre), travel)) < reach * reach
    };
    let floors = tile.clearances.floors(tile, paths);
    let wanted = |place: usize| floors.may_reach(place, -shallow.get());
    for_each(tile, paths, wanted, is_notable, |manifold, points| {
        let mut dented: Vec<Point> = Vec::new();
        for &(_, depth) in dents.iter().filter(|&&(place, _)| tile.points[place].key == manifold.key) {
            dented.extend(&points[dented.len()..]);
            dented[0].deepen(depth);
        }
        let points = if dented.is_empty() { points } else { &dented };
        if !is_tangle(points) {
            let Finding { depth, missed, breach } = Finding::of(manifold, points, paths, limit, deepest, &mut scratch);
            if depth > deepest * manifold.pair.radius {
                deepest = depth / manifold.pair.radius;
                shallow.set(lesser(deepest, UNSOLVED_SHARE * limit));
            }
            note(manifold.key, missed, breach / manifold.pair.radius);
        }
    });
    deepest
}

/// The widest gap that the paths leave at a point that presses, in radii.
pub(crate) fn lift(tile: &Tile, paths: &Paths<'_>) -> f64 {
    let mut widest: f64 = 0.0;
    for_each(
        tile,
        paths,
        |_| true,
        |_, points| points > 0,
        |manifold, points| {
            let pressing = points.iter().filter(|point| dot(point.force, point.normal) > 0.0);
            widest = pressing.map(|point| manifold.end_gap(point) / manifold.pair.radius).fold(widest, greater);
        },
    );
    widest
}
