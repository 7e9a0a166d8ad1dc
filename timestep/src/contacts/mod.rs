//! The contacts of a step: which candidates become one, what the solver is told of them, and whether that sufficed.

mod admit;
mod problem;
mod verify;

use bytemuck::{Pod, Zeroable};
use collide::{Ball, Touch};

pub(crate) use admit::{admit, admit_more, inherit_overlaps};
pub(crate) use problem::{Goal, Problem};
pub(crate) use verify::{Verdict, verify};

use crate::neighbours::Side;
use crate::state::State;
use crate::vector::{Vector, lesser, scale, squared, sub};
use crate::world::Face;

/// A candidate that is in the step's problem.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Contact {
    /// From the tile's own body to the other side.
    pub(crate) normal: Vector,
    /// Along the normal, at the start of the step.
    pub(crate) gap: f64,
    /// On the other side. A force and not an impulse, so that it outlasts a change of step.
    pub(crate) force: Vector,
    /// The depth of initial overlap that is left. The solver treats it as no overlap, so that it adds no speed.
    pub(crate) allowance: f64,
    pub(crate) candidate: u32,
    /// How it travels between lists, and 0 in them.
    pub(crate) flags: u32,
}

impl Contact {
    /// Whether the next step needs to know of it.
    #[inline]
    pub(crate) fn is_remembered(&self) -> bool {
        (self.force[0] != 0.0) | (self.force[1] != 0.0) | (self.force[2] != 0.0) | (self.allowance > 0.0)
    }

    /// The same contact, seen from its other side.
    pub(crate) fn reversed(&self) -> Self {
        Self { normal: scale(self.normal, -1.0), force: sub([0.0; 3], self.force), ..*self }
    }
}

/// Where the bodies and faces are, and where they are going.
#[derive(Clone, Copy)]
struct Paths<'a> {
    balls: &'a [Ball],
    /// Empty to take the bodies as standing still.
    travel: &'a [Vector],
    faces: &'a [Face],
}

/// Beyond this relative travel, in radii, a pair's normal turns too much in a step for the one at its start to do.
const BRISK: f64 = 0.5;
/// Beyond this, it can pass through a deep overlap and be clear again at the end.
const FAST: f64 = 1.0;

impl<'a> Paths<'a> {
    /// The paths, and apart from them the tiles to change.
    fn of(state: &'a mut State) -> (Self, &'a mut [crate::neighbours::Tile]) {
        let State { bodies, motion, faces, neighbours, .. } = state;
        (Self { balls: &bodies.balls, travel: &motion.travel, faces }, &mut neighbours.tiles)
    }

    #[inline(always)]
    fn travel(&self, body: usize) -> Vector {
        self.travel.get(body).copied().unwrap_or_default()
    }

    /// The normal and the gap of a pair.
    ///
    /// Keeping the gap along any one normal from closing keeps two convex bodies apart. For a brisk pair the one at
    /// the moment of touching deflects them as the real impact would.
    #[inline(always)]
    fn touch(&self, own: usize, side: Side) -> (Vector, f64) {
        let ball: Ball = self.balls[own];
        match side {
            Side::Body(other) => {
                let radius: f64 = lesser(ball.radius, self.balls[other].radius);
                let travel: Vector = sub(self.travel(other), self.travel(own));
                let touch: Touch = if squared(travel) > BRISK * BRISK * radius * radius {
                    collide::swept_touch(ball, self.balls[other], travel)
                } else {
                    collide::sphere_sphere(ball, self.balls[other])
                };
                (touch.normal, touch.gap)
            }
            Side::Face(face) => {
                let touch: Touch = collide::plane_sphere(&self.faces[face].plane, ball);
                (scale(touch.normal, -1.0), touch.gap)
            }
        }
    }
}

/// The radius that a pair's overlap is measured in.
#[inline]
pub(crate) fn smaller_radius(balls: &[Ball], (own, side): (usize, Side)) -> f64 {
    match side {
        Side::Body(other) => lesser(balls[own].radius, balls[other].radius),
        Side::Face(_) => balls[own].radius,
    }
}
