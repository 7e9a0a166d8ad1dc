//! The manifolds of a tile, whose points are found again in each step.

mod additions;
mod clearances;
mod overlaps;
mod renew;
mod seams;

use collide::Ball;
use collide::paths::{Clearance, Mover, Reach, Scratch, SweptPair, SweptPoint, Swing};
use maths::vector::{Vector, lesser, sub};

pub use self::additions::Scope;
pub(crate) use self::overlaps::{INITIAL_SHARE, UNSOLVED_SHARE, lift, overlaps};
pub use self::renew::COHESION_RANGE;
pub(crate) use self::renew::{additions, inherit_overlaps, merge, renew};
pub(crate) use self::seams::Footings;
use crate::contact::{ManifoldKey, Point};
use crate::paths::{Paths, WallSide};
use crate::tile::Tile;

/// Two sides with their paths.
struct Manifold<'a> {
    key: ManifoldKey,
    /// Among the tile's manifolds between bodies, if it was taken from those.
    place: Option<usize>,
    pair: SweptPair<'a>,
    /// The sum of the bodies' inverse masses.
    mobility: f64,
    /// The wall, if the body is a fixed one.
    held: Option<&'a WallSide>,
}

impl Manifold<'_> {
    /// Replaces `found` by the points within `reach`, starting from the `known` ones.
    #[inline]
    fn find(&self, known: &[Point], reach: Reach, scratch: &mut Scratch, found: &mut Vec<SweptPoint>) -> Clearance {
        found.clear();
        let clearance = self.pair.find(known.first().map(|point| point.feature), reach, scratch, found);
        self.drop_rigid(found);
        clearance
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

/// The part of that which came from yielding.
#[inline]
fn dent(points: &[Point]) -> f64 {
    points.iter().map(|point| point.dent).fold(0.0, maths::vector::greater)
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

/// The manifold with this `key`. `copy` is that of [`SweptPair`].
#[inline(always)]
fn of_key<'a>(tile: &Tile, paths: &Paths<'a>, key: ManifoldKey, copy: Option<[i32; 3]>) -> Manifold<'a> {
    let ((mut own, own_radius, own_mobility), domain) = (side(tile, paths, key.members[0]), paths.domain);
    let Some(wall) = (key.members[1] as usize).checked_sub(tile.bodies.len()).map(|wall| &paths.walls[wall]) else {
        let (mut other, radius, mobility) = side(tile, paths, key.members[1]);
        if key.image != [0; 3] {
            let body = tile.bodies[key.members[1] as usize] as usize;
            (other.ball, other.travel) = (paths.ball_in(body, key.image), paths.travel_of_image(body, key.image));
        }
        let pair = SweptPair { own, other, wall: None, copy: None, domain, radius: lesser(own_radius, radius) };
        return Manifold { key, place: None, pair, mobility: own_mobility + mobility, held: None };
    };
    own.ball.centre = domain.wrap(own.ball.centre).0;
    if key.image != [0; 3] {
        own.ball.centre = sub(own.ball.centre, domain.shift(key.image));
    }
    let pair = SweptPair { own, other: wall.path.mover(), wall: Some(&wall.path), copy, domain, radius: own_radius };
    Manifold { key, place: None, pair, mobility: own_mobility, held: (own_mobility == 0.0).then_some(wall) }
}

/// Two bodies' balls, the second in its image, and their travels.
type Balls = ([Ball; 2], [Vector; 2]);

/// Calls `visit` with the tile's manifolds, in order, and the present points of each. Between bodies it skips those whose
/// place is not `wanted`, those of two spheres that are of no `interest` given the number of their points, and those
/// without any that pass far apart. Most are skipped, and a manifold is slow to make.
#[inline]
fn for_each<'a>(
    tile: &'a Tile,
    paths: &Paths<'a>,
    wanted: impl Fn(usize) -> bool,
    interest: impl Fn(Balls, usize) -> bool,
    mut visit: impl FnMut(&Manifold<'a>, &'a [Point]),
) {
    let mut cursor = Cursor { rest: &tile.points, bodies: tile.bodies.len() };
    for (place, &key) in tile.manifolds.iter().enumerate().filter(|&(place, _)| wanted(place)) {
        let (points, [own, other]) =
            (cursor.seek(key), key.members.map(|member| tile.bodies[member as usize] as usize));
        let (mut balls, mut travels) =
            ([paths.balls[own], paths.balls[other]], [paths.travel(own), paths.travel(other)]);
        if key.image != [0; 3] {
            balls[1] = paths.ball_in(other, key.image);
            travels[1] = paths.travel_of_image(other, key.image);
        }
        let is_round = paths.matter[own].shaped | paths.matter[other].shaped == 0;

        let matters = if is_round {
            interest((balls, travels), points.len())
        } else {
            !points.is_empty() || paths.margin.is_some() || collide::paths::may_come_close(balls, travels)
        };
        if matters {
            visit(&Manifold { place: Some(place), ..of_key(tile, paths, key, None) }, points);
        }
    }
    for (near, other_member) in tile.near.iter().zip(tile.bodies.len() as u32..) {
        for (place, &(member, image)) in near.iter().enumerate() {
            let key = ManifoldKey { members: [member, other_member], image };
            let beside = |place: usize| near.get(place).is_some_and(|&(other, _)| other == member);
            let copy = (image != [0; 3] || beside(place.wrapping_sub(1)) || beside(place + 1)).then_some(image);
            visit(&of_key(tile, paths, key, copy), cursor.seek(key));
        }
    }
}

/// Whether two spheres come close enough to need a point.
#[inline(always)]
fn is_close(([own, other], travels): Balls) -> bool {
    collide::paths::come_close([own, other], travels)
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
