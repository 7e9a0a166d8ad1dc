//! The two sides of a link, with their motion over the step.

use bytemuck::Zeroable;
use collide::{Ball, Domain, Obstacle, Touch};

use super::{Cursor, Link, Point};
use crate::contacts::Paths;
use crate::neighbours::Tile;
use crate::vector::{Vector, add, cross, dot, lesser, scale, sub};
use crate::walls::Course;

/// One side of a link. A wall is its pivot, with no radius.
#[derive(Clone, Copy)]
pub(super) struct Mover {
    pub(super) ball: Ball,
    pub(super) travel: Vector,
    /// The angular velocity times the step. A sphere's is left at 0, since it changes no gap.
    pub(super) turn: Vector,
}

#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub(super) link: Link,
    pub(super) own: Mover,
    pub(super) other: Mover,
    pub(super) wall: Option<(&'a Obstacle, &'a Course)>,
    pub(super) domain: &'a Domain,
    /// The radius that its overlap is measured in.
    pub(super) radius: f64,
    /// The sum of both sides' inverse masses.
    pub(super) mobility: f64,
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
}

impl Pair<'_> {
    /// How far the velocities open a point's gap over the step.
    #[inline]
    pub(super) fn opening(&self, point: &Point) -> f64 {
        let moved = |side: &Mover, arm: Vector| -> Vector { add(side.travel, cross(side.turn, arm)) };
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

/// Calls `visit` with each of the tile's links, in order, and its present points.
#[inline]
pub(super) fn for_each<'a>(tile: &'a Tile, paths: Paths<'a>, mut visit: impl FnMut(&Pair<'a>, &'a [Point])) {
    let mut cursor = Cursor { rest: &tile.points, bodies: tile.bodies.len() };
    let domain: &Domain = &paths.world.domain;
    let side = |member: u32| -> (Mover, f64) {
        let body: usize = tile.bodies[member as usize] as usize;
        (Mover { ball: paths.balls[body], travel: paths.travel(body), turn: [0.0; 3] }, paths.matter[body].inverse_mass)
    };
    for &link in &tile.links {
        let ((own, own_mobility), (mut other, mobility)) = (side(link.members[0]), side(link.members[1]));
        if link.image != [0; 3] {
            other.ball.centre = add(other.ball.centre, domain.shift(link.image));
        }
        let (radius, mobility): (f64, f64) = (lesser(own.ball.radius, other.ball.radius), own_mobility + mobility);
        visit(&Pair { link, own, other, wall: None, domain, radius, mobility }, cursor.seek(link));
    }
    let walls = tile.near.iter().zip(&paths.world.walls).zip(paths.courses);
    for (((near, wall), course), other_member) in walls.zip(tile.bodies.len() as u32..) {
        let other = Mover {
            ball: Ball { centre: course.start.pivot, radius: 0.0 },
            travel: scale(course.twist.velocity, course.step),
            turn: scale(course.twist.spin, course.step),
        };
        for &member in near {
            let ((mut own, mobility), link) = (side(member), Link { members: [member, other_member], image: [0; 3] });
            own.ball.centre = domain.wrap(own.ball.centre).0;
            let (wall, radius) = (Some((&wall.obstacle, course)), own.ball.radius);
            visit(&Pair { link, own, other, wall, domain, radius, mobility }, cursor.seek(link));
        }
    }
}
