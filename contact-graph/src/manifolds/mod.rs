//! The manifolds of a tile, whose points are found afresh in each step.

mod additions;
mod overlaps;
mod renew;

use collide::paths::{Mover, Reach, Scratch, SweptPair, SweptPoint, Swing};
use maths::vector::{add, lesser, sub};

pub(crate) use self::overlaps::{INITIAL_SHARE, UNSOLVED_SHARE, lift, overlaps};
pub(crate) use self::renew::{extend, inherit_overlaps, renew};
use crate::contact::{ManifoldKey, Point};
use crate::paths::{Paths, WallSide};
use crate::tile::Tile;

/// Two sides with their paths.
struct Manifold<'a> {
    key: ManifoldKey,
    pair: SweptPair<'a>,
    /// The sum of the bodies' inverse masses.
    mobility: f64,
    /// The wall, if the body is a fixed one.
    held: Option<&'a WallSide>,
}

impl Manifold<'_> {
    /// Replaces `found` by the points within `reach`.
    #[inline]
    fn find(&self, reach: Reach, scratch: &mut Scratch, found: &mut Vec<SweptPoint>) {
        found.clear();
        self.pair.find(reach, scratch, found);
        self.drop_rigid(found);
    }

    /// Drops the points at which neither side can move.
    #[inline]
    fn drop_rigid(&self, found: &mut Vec<SweptPoint>) {
        if let Some(wall) = self.held {
            found.retain(|point| wall.yields_at(point.normal, point.arms[1]));
        }
    }

    #[inline]
    fn end_gap(&self, point: &Point) -> f64 {
        self.pair.end_gap(&point.swept())
    }
}

/// The depth of initial overlap that a manifold has left.
#[inline]
fn allowance(points: &[Point]) -> f64 {
    points.iter().map(|point| point.allowance).fold(0.0, maths::vector::greater)
}

fn is_tangle(points: &[Point]) -> bool {
    points.first().is_some_and(|point| point.feature == collide::paths::TANGLE)
}

/// A member that is a body, with the radius that overlaps are measured in and its inverse mass.
#[inline(always)]
fn side<'a>(tile: &Tile, paths: &Paths<'a>, member: u32) -> (Mover<'a>, f64, f64) {
    let body = tile.bodies[member as usize] as usize;
    let (solid, ball) = (paths.solid(body), paths.balls[body]);
    let swing = if solid.is_some() { paths.swings[body] } else { Swing::NONE };
    let mover = Mover { id: paths.ids[body], solid, ball, travel: paths.travel(body), swing };
    (mover, solid.map_or(ball.radius, |solid| solid.radius), paths.matter[body].inverse_mass)
}

/// Calls `visit` with each of the tile's manifolds, in order, and its present points.
#[inline]
fn for_each<'a>(tile: &'a Tile, paths: &Paths<'a>, mut visit: impl FnMut(&Manifold<'a>, &'a [Point])) {
    let (mut cursor, domain) = (Cursor { rest: &tile.points, bodies: tile.bodies.len() }, paths.domain);
    for &key in &tile.manifolds {
        let ((own, own_radius, own_mobility), (mut other, radius, mobility)) =
            (side(tile, paths, key.members[0]), side(tile, paths, key.members[1]));
        if key.image != [0; 3] {
            other.ball.centre = add(other.ball.centre, domain.shift(key.image));
        }
        let pair = SweptPair { own, other, wall: None, copy: None, domain, radius: lesser(own_radius, radius) };
        visit(&Manifold { key, pair, mobility: own_mobility + mobility, held: None }, cursor.seek(key));
    }
    for ((near, wall), other_member) in tile.near.iter().zip(paths.walls).zip(tile.bodies.len() as u32..) {
        let other = wall.path.mover();
        for (place, &(member, image)) in near.iter().enumerate() {
            let ((mut own, radius, mobility), key) =
                (side(tile, paths, member), ManifoldKey { members: [member, other_member], image });
            own.ball.centre = domain.wrap(own.ball.centre).0;
            if image != [0; 3] {
                own.ball.centre = sub(own.ball.centre, domain.shift(image));
            }
            let beside = |place: usize| near.get(place).is_some_and(|&(other, _)| other == member);
            let copy = (image != [0; 3] || beside(place.wrapping_sub(1)) || beside(place + 1)).then_some(image);
            let pair = SweptPair { own, other, wall: Some(&wall.path), copy, domain, radius };
            visit(&Manifold { key, pair, mobility, held: (mobility == 0.0).then_some(wall) }, cursor.seek(key));
        }
    }
}

/// Walks through a tile's points in step with its manifolds.
struct Cursor<'a> {
    rest: &'a [Point],
    bodies: usize,
}

impl<'a> Cursor<'a> {
    /// The points of a manifold, which comes after the last that was asked for.
    #[inline(always)]
    fn seek(&mut self, key: ManifoldKey) -> &'a [Point] {
        let place = key.order(self.bodies);
        let earlier = |point: &&Point| -> bool { point.key != key && point.key.order(self.bodies) < place };
        self.rest = &self.rest[self.rest.iter().take_while(earlier).count()..];
        let count = self.rest.iter().take_while(|point| point.key == key).count();
        self.rest.split_off(..count).unwrap_or_default()
    }
}
