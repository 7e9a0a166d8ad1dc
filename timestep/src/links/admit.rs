//! Finds the links' points for a step, and adds to them as the paths become known.

use super::Point;
use super::additions::Additions;
use super::pair::{self, Pair, Reach, Scratch};
use super::tangle::is_tangle;
use crate::contacts::{COHESION_RANGE, Paths, taken_up};
use crate::neighbours::Tile;
use crate::pace::Play;
use maths::vector::{greater, lesser, squared, sub};

/// Replaces the tile's points by those of this step, which take over the forces of the last ones if `warm`.
///
/// Returns the square of the largest change of velocity that one of those forces makes in unit time.
pub(crate) fn admit(tile: &mut Tile, paths: Paths<'_>, warm: bool, play: Play) -> f64 {
    tile.points.retain(Point::is_remembered);
    let mut points: Vec<Point> = std::mem::take(&mut tile.spare_points);
    points.clear();
    let (mut scratch, mut taken, mut strongest): (Scratch, Vec<bool>, f64) = Default::default();
    pair::for_each(tile, paths, |pair, old| {
        let first: usize = points.len();
        pair.find(paths.margin.map_or(Reach::Paths, Reach::Within), &mut scratch, &mut points);
        // No overlap of a wall and a fixed body is ever pushed apart, so the one that they are found with stays.
        let allowance = if pair.is_fixed && old.is_empty() { f64::INFINITY } else { allowance(old) };
        if paths.motion.separating
            && allowance > 0.0
            && let Some(point) = pair.untangle(&points[first..], &mut scratch)
        {
            points.splice(first.., [point]);
        }
        let new: &mut [Point] = &mut points[first..];
        for point in new.iter_mut() {
            point.allowance = lesser(allowance, greater(-point.gap, 0.0));
            point.grip = f64::from(point.gap <= COHESION_RANGE * pair.radius);
        }
        if !pair.is_round() {
            // The pull-off force is that of the pair.
            let gripping: f64 = new.iter().map(|point| point.grip).sum();
            new.iter_mut().for_each(|point| point.grip /= gripping.max(1.0));
        }
        if warm && !old.is_empty() {
            take_over(pair, old, new, &mut taken);
            let play = if pair.is_round() || new.len() == 1 { play.point } else { play.patch };
            new.iter_mut().for_each(|point| point.bend -= taken_up(point.gap + point.allowance, point.force, play));
            strongest =
                new.iter().map(|point| squared(point.force) * pair.mobility * pair.mobility).fold(strongest, greater);
        }
    });
    tile.spare_points = std::mem::replace(&mut tile.points, points);
    strongest
}

/// The depth of initial overlap that a link has left.
#[inline]
pub(super) fn allowance(points: &[Point]) -> f64 {
    points.iter().map(|point| point.allowance).fold(0.0, greater)
}

/// Gives each new point the load of the old one with its feature, or else of the nearest that is left.
#[inline]
fn take_over(pair: &Pair<'_>, old: &[Point], new: &mut [Point], taken: &mut Vec<bool>) {
    if let (true, [point]) = (pair.wall.is_none() && pair.is_round(), &mut *new) {
        let loaded: &Point = old.iter().find(|known| known.is_loaded()).unwrap_or(&old[0]);
        (point.force, point.torque) = (loaded.force, loaded.torque);
        return;
    }
    taken.clear();
    taken.resize(old.len(), false);
    for by_feature in [true, false] {
        for point in new.iter_mut().filter(|point| !point.is_loaded()) {
            let (mut nearest, mut distance): (Option<usize>, f64) = (None, pair.own.ball.radius * pair.own.ball.radius);
            for (index, known) in old.iter().enumerate() {
                let apart: f64 = squared(sub(known.arms[0], point.arms[0]));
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

/// Adds the points that the paths now call for. Returns whether there were any.
pub(crate) fn admit_more(tile: &mut Tile, paths: Paths<'_>, limit: f64) -> bool {
    let mut search = Additions::new(limit);
    pair::for_each(tile, paths, |pair, known| {
        if !is_tangle(known) {
            search.look_at(pair, known);
        }
    });
    merge(tile, search.added)
}

/// Makes the present overlaps of the links that `is_new` picks by their members into initial ones.
pub(crate) fn inherit_overlaps(tile: &mut Tile, paths: Paths<'_>, is_new: impl Fn(&Tile, [u32; 2]) -> bool) {
    let (mut scratch, mut found, mut added): (Scratch, Vec<Point>, Vec<Point>) = Default::default();
    pair::for_each(tile, paths, |pair, _| {
        if is_new(tile, pair.link.members) {
            found.clear();
            pair.find(Reach::Within(0.0), &mut scratch, &mut found);
            let deepest: Option<&Point> =
                found.iter().filter(|point| point.gap < 0.0).min_by(|a, b| a.gap.total_cmp(&b.gap));
            added.extend(deepest.map(|point| Point { allowance: -point.gap, ..*point }));
        }
    });
    let mut points: Vec<Point> = std::mem::take(&mut tile.points);
    let moves = |point: &Point| {
        (point.link.members[1] as usize) < tile.bodies.len()
            || paths.bodies.matter[tile.sides(point.link.members).0].inverse_mass > 0.0
    };
    points
        .iter_mut()
        .filter(|point| moves(point) && is_new(tile, point.link.members))
        .for_each(|point| point.allowance = 0.0);
    tile.points = points;
    merge(tile, added);
}

fn merge(tile: &mut Tile, added: Vec<Point>) -> bool {
    let (any, bodies): (bool, usize) = (!added.is_empty(), tile.bodies.len());
    if any {
        tile.points.extend(added);
        tile.points.sort_by_key(|point| point.link.order(bodies));
    }
    any
}
