//! Finds the manifolds' points for a step, and adds to them as the paths become known.

use collide::paths::{Reach, SOLID_MARGIN, Scratch, SweptPair, SweptPoint};
use maths::vector::{greater, lesser, squared, sub};

use super::additions::{Additions, Scope};
use super::{allowance, dent, for_each, is_close, is_tangle};
use crate::contact::{Point, Slop};
use crate::paths::Paths;
use crate::tile::Tile;

/// Cohesion acts across gaps of up to this many radii.
pub const COHESION_RANGE: f64 = 0.02;

/// Replaces the tile's points by those of this step, which take over the forces of the last ones if `warm`.
///
/// Returns the square of the largest change of velocity that one of those forces makes in unit time.
pub(crate) fn renew(tile: &mut Tile, paths: &Paths<'_>, [warm, untangle]: [bool; 2], slop: Slop) -> f64 {
    tile.points.retain(Point::is_remembered);
    let mut points = std::mem::take(&mut tile.spare_points);
    points.clear();
    let (mut scratch, mut found, mut taken, mut strongest): (Scratch, Vec<SweptPoint>, Vec<bool>, f64) =
        Default::default();
    let mut clearances = std::mem::take(&mut tile.clearances);
    clearances.carry(tile, paths);
    let floors = clearances.floors_above_margin(tile, paths);
    for_each(
        tile,
        paths,
        |place| paths.margin.is_some() || floors.may_reach(place, 0.0),
        |balls, _| paths.margin.is_some() || is_close(balls),
        |manifold, old| {
            let (pair, first) = (&manifold.pair, points.len());
            let reach = if old.is_empty() { Reach::Paths } else { Reach::Touching };
            let clearance = manifold.find(old, paths.margin.map_or(reach, Reach::Within), &mut scratch, &mut found);
            if let Some(place) = manifold.place {
                clearances.note(place, clearance);
            }
            if found.is_empty() {
                return;
            }
            // No overlap of a wall and a fixed body is ever pushed apart, so the one that they are found with stays.
            let allowance = if manifold.held.is_some() && old.is_empty() { f64::INFINITY } else { allowance(old) };
            if untangle
                && allowance > 0.0
                && let Some(point) = pair.untangle(&found, &mut scratch)
            {
                found = vec![point];
            }
            points.extend(found.iter().map(|point| Point::new(manifold.key, point)));
            let new = &mut points[first..];
            for point in new.iter_mut() {
                point.allowance = lesser(allowance, greater(-point.gap, 0.0));
                point.dent = lesser(dent(old), point.allowance);
                point.grip = f64::from(point.gap <= COHESION_RANGE * pair.radius || manifold.end_gap(point) < 0.0);
            }
            if !pair.is_round() {
                // The pull-off force is that of the pair.
                let gripping: f64 = new.iter().map(|point| point.grip).sum();
                new.iter_mut().for_each(|point| point.grip /= gripping.max(1.0));
            }
            if warm {
                if !old.is_empty() {
                    take_over(pair, old, new, &mut taken);
                }

                new.iter_mut().for_each(|point| point.bend -= slop.taken_up(point.gap + point.allowance, point.force));
                strongest = new
                    .iter()
                    .map(|point| squared(point.force) * manifold.mobility * manifold.mobility)
                    .fold(strongest, greater);
            }
        },
    );
    tile.spare_points = std::mem::replace(&mut tile.points, points);
    tile.clearances = clearances;
    tile.list_dents();
    strongest
}

/// Gives each new point the load of the old one with its feature, or else of the nearest that is left.
#[inline]
fn take_over(pair: &SweptPair<'_>, old: &[Point], new: &mut [Point], taken: &mut Vec<bool>) {
    if let (true, [point]) = (pair.wall.is_none() && pair.is_round(), &mut *new) {
        let loaded = old.iter().find(|known| known.is_loaded()).unwrap_or(&old[0]);
        (point.force, point.torque) = (loaded.force, loaded.torque);
        return;
    }
    taken.clear();
    taken.resize(old.len(), false);
    for by_feature in [true, false] {
        for point in new.iter_mut().filter(|point| !point.is_loaded()) {
            let (mut nearest, mut distance) = (None, pair.own.ball.radius * pair.own.ball.radius);
            for (index, known) in old.iter().enumerate() {
                let apart = squared(sub(known.arms[0], point.arms[0]));
                if !taken[index] && (known.feature == point.feature || !by_feature) && apart < distance {
                    (nearest, distance) = (Some(index), apart);
                }
            }
            if let Some(index) = nearest {
                (taken[index], point.force, point.torque) = (true, old[index].force, old[index].torque);
            }
        }
    }
}

/// The points that the paths now call for: those that come close, and those of a notable overlap.
pub(crate) fn additions(tile: &Tile, paths: &Paths<'_>, scope: Scope<'_>) -> [Vec<Point>; 2] {
    let (mut search, mut missed) = (Additions::new(paths), tile.missed.iter().peekable());
    let floors = tile.clearances.floors(tile, paths);
    for_each(
        tile,
        paths,
        |place| floors.may_come_within(place, SOLID_MARGIN),
        |balls, points| points == 0 && is_close(balls),
        |pair, known| {
            while missed.next_if(|key| key.order(tile.bodies.len()) < pair.key.order(tile.bodies.len())).is_some() {}
            let is_missed = missed.next_if_eq(&&pair.key).is_some();
            if !is_tangle(known) && scope.holds(tile, pair.key, paths.walls.len()) {
                search.look_at(pair, known, (scope == Scope::Verified).then_some(is_missed));
            }
        },
    );
    [search.added, search.needed]
}

/// Makes the present overlaps of the manifolds that `is_new` picks by their members into initial ones.
pub(crate) fn inherit_overlaps(tile: &mut Tile, paths: &Paths<'_>, is_new: impl Fn(&Tile, [u32; 2]) -> bool) {
    let (mut scratch, mut found, mut added): (Scratch, Vec<SweptPoint>, Vec<Point>) = Default::default();
    for_each(
        tile,
        paths,
        |_| true,
        |(balls, _), _| balls[0].meets(&balls[1]),
        |pair, old| {
            if is_new(tile, pair.key.members) {
                pair.find(&[], Reach::Within(0.0), &mut scratch, &mut found);
                let deepest = found.iter().filter(|point| point.gap < 0.0).min_by(|a, b| a.gap.total_cmp(&b.gap));
                added.extend(deepest.map(|point| Point {
                    allowance: -point.gap,
                    dent: lesser(dent(old), -point.gap),
                    ..Point::new(pair.key, point)
                }));
            }
        },
    );
    let mut points = std::mem::take(&mut tile.points);
    let moves = |point: &Point| {
        (point.key.members[1] as usize) < tile.bodies.len()
            || paths.matter[tile.sides(point.key.members).0].inverse_mass > 0.0
    };
    points
        .iter_mut()
        .filter(|point| moves(point) && is_new(tile, point.key.members))
        .for_each(|point| (point.allowance, point.dent) = (0.0, 0.0));
    tile.points = points;
    merge(tile, added);
}

/// Returns whether there were any.
pub(crate) fn merge(tile: &mut Tile, added: Vec<Point>) -> bool {
    let (any, bodies) = (!added.is_empty(), tile.bodies.len());
    if any {
        tile.points.extend(added);
        tile.points.sort_by_key(|point| point.key.order(bodies));
    }
    any
}
