//! The two sides of a link, with their motion over the step.

use bytemuck::Zeroable;
use collide::{Ball, ContactPoint, Domain, Obstacle, Touch};

use super::{Cursor, Link, Point};
use crate::Bodies;
use crate::contacts::Paths;
use crate::forms::Solid;
use crate::motion::Swing;
use crate::neighbours::Tile;
use crate::walls::Course;
use maths::vector::{Vector, add, cross, dot, lesser, scale, sub};

/// One side of a link. A wall is its pivot, with no radius.
#[derive(Clone, Copy)]
pub(super) struct Mover<'a> {
    pub(super) id: u64,
    /// `None` for a sphere or a wall.
    pub(super) solid: Option<&'a Solid>,
    /// At the start and the end of the step. A sphere's are left unturned.
    pub(super) orientations: [[f64; 4]; 2],
    pub(super) ball: Ball,
    pub(super) travel: Vector,
    /// The angular velocity times the step. A sphere's is left at 0, since it changes no gap.
    pub(super) turn: Vector,
}

#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub(super) link: Link,
    pub(super) own: Mover<'a>,
    pub(super) other: Mover<'a>,
    pub(super) wall: Option<(&'a Obstacle, &'a Course)>,
    pub(super) domain: &'a Domain,
    /// The radius that its overlap is measured in.
    pub(super) radius: f64,
    /// The sum of both sides' inverse masses.
    pub(super) mobility: f64,
    /// Whether every point within the usual margin was admitted.
    pub(super) has_margin: bool,
    /// Whether the own body is near several copies of the wall.
    pub(super) straddles: bool,
    /// Whether it is a fixed body and a wall.
    pub(super) is_fixed: bool,
}

/// Which points a pair is asked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// Those that come close along the paths.
    Paths,
    /// Those whose gap is now within this length.
    Within(f64),
}

/// Memory that is reused from pair to pair.
#[derive(Default)]
pub(super) struct Scratch {
    pub(super) touches: Vec<Touch>,
    pub(super) contacts: Vec<ContactPoint>,
    pub(super) points: Vec<Point>,
}

impl Pair<'_> {
    /// Whether it has only spheres and walls.
    #[inline]
    pub(super) fn is_round(&self) -> bool {
        self.own.solid.is_none() && self.other.solid.is_none()
    }

    /// Appends the points within `reach`.
    #[inline]
    pub(super) fn find(&self, reach: Reach, scratch: &mut Scratch, points: &mut Vec<Point>) {
        let first = points.len();
        if self.is_round() {
            self.find_round(reach, scratch, points)
        } else {
            self.find_solid(reach, scratch, points)
        }
        self.keep_real(points, first);
    }

    /// How far the velocities open a point's gap over the step.
    #[inline]
    pub(super) fn opening(&self, point: &Point) -> f64 {
        let moved = |side: &Mover<'_>, arm: Vector| -> Vector { add(side.travel, cross(side.turn, arm)) };
        dot(point.normal, sub(moved(&self.other, point.arms[1]), moved(&self.own, point.arms[0])))
    }

    /// A point's gap at the end of the step, as the solver sees it.
    #[inline]
    pub(super) fn end_gap(&self, point: &Point) -> f64 {
        point.gap + point.bend + self.opening(point)
    }

    /// A point with no history.
    #[inline]
    pub(super) fn point(&self, normal: Vector, gap: f64, arms: [Vector; 2], feature: u32) -> Point {
        Point { link: self.link, feature, normal, gap, arms, ..Point::zeroed() }
    }
}

/// A member that is a body, with the radius that overlaps are measured in and its inverse mass.
#[inline(always)]
fn side<'a>(tile: &Tile, paths: Paths<'a>, member: u32) -> (Mover<'a>, f64, f64) {
    let (bodies, body): (&Bodies, usize) = (paths.bodies, tile.bodies[member as usize] as usize);
    let (id, solid): (u64, Option<&Solid>) = (bodies.ids[body], bodies.solid(body));
    let Swing { start, end, turn } =
        if solid.is_some() { paths.motion.swings[body] } else { Swing::still([1.0, 0.0, 0.0, 0.0]) };
    let mover =
        Mover { id, solid, orientations: [start, end], ball: paths.balls[body], travel: paths.travel(body), turn };
    (mover, solid.map_or(mover.ball.radius, |solid| solid.radius), bodies.matter[body].inverse_mass)
}

/// Calls `visit` with each of the tile's links, in order, and its present points.
#[inline]
pub(super) fn for_each<'a>(tile: &'a Tile, paths: Paths<'a>, mut visit: impl FnMut(&Pair<'a>, &'a [Point])) {
    let mut cursor = Cursor { rest: &tile.points, bodies: tile.bodies.len() };
    let domain: &Domain = &paths.world.domain;
    let has_margin: bool = paths.margin.is_none();
    for &link in &tile.links {
        let ((own, own_radius, own_mobility), (mut other, radius, mobility)) =
            (side(tile, paths, link.members[0]), side(tile, paths, link.members[1]));
        if link.image != [0; 3] {
            other.ball.centre = add(other.ball.centre, domain.shift(link.image));
        }
        let (radius, mobility): (f64, f64) = (lesser(own_radius, radius), own_mobility + mobility);
        visit(
            &Pair {
                link,
                own,
                other,
                wall: None,
                domain,
                radius,
                mobility,
                has_margin,
                straddles: false,
                is_fixed: false,
            },
            cursor.seek(link),
        );
    }
    let walls = tile.near.iter().zip(&paths.world.walls).zip(&paths.motion.walls);
    for (((near, wall), course), other_member) in walls.zip(tile.bodies.len() as u32..) {
        let other = Mover {
            id: 0,
            solid: None,
            orientations: [course.start.orientation, course.end.orientation],
            ball: Ball { centre: course.start.pivot, radius: 0.0 },
            travel: scale(course.twist.velocity, course.step),
            turn: scale(course.twist.spin, course.step),
        };
        for (place, &(member, image)) in near.iter().enumerate() {
            let ((mut own, radius, mobility), link) =
                (side(tile, paths, member), Link { members: [member, other_member], image });
            own.ball.centre = domain.wrap(own.ball.centre).0;
            if image != [0; 3] {
                own.ball.centre = sub(own.ball.centre, domain.shift(image));
            }
            let beside = |place: usize| near.get(place).is_some_and(|&(other, _)| other == member);
            let (straddles, is_fixed) =
                (image != [0; 3] || beside(place.wrapping_sub(1)) || beside(place + 1), mobility == 0.0);
            let wall: Option<(&Obstacle, &Course)> = Some((&wall.obstacle, course));
            visit(
                &Pair { link, own, other, wall, domain, radius, mobility, has_margin, straddles, is_fixed },
                cursor.seek(link),
            );
        }
    }
}
