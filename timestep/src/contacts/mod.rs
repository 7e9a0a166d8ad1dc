//! The contacts of a step: which candidates become one, what the solver is told of them, and whether that sufficed.

mod admit;
mod margin;
mod movers;
mod problem;
mod verify;

use bytemuck::{Pod, Zeroable};
use collide::{Ball, Touch};

pub(crate) use admit::{admit, admit_more, inherit_overlaps};
pub(crate) use margin::{MARGIN, comes_close, margin, taken_up};
pub(crate) use problem::{Goal, Problem};
pub(crate) use verify::{INITIAL_SHARE, UNSOLVED_SHARE, Verdict, lift, verify};

use crate::motion::Motion;
use crate::neighbours::Tile;
use crate::state::State;
use crate::{Bodies, World};
use maths::vector::{Vector, lesser, scale, squared, sub};

/// A plain pair of spheres that is in the step's problem.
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
    /// Makes `contacts` that long, with any contents. A tile's grow by a sixteenth, since doubling would waste memory.
    #[inline]
    pub(crate) fn make_room(contacts: &mut Vec<Self>, count: usize) {
        if contacts.capacity() < count {
            *contacts = Vec::new();
            contacts.reserve_exact(count + count / 16);
        }
        contacts.resize(count, Self::zeroed());
    }

    #[inline]
    pub(crate) fn is_loaded(&self) -> bool {
        self.force_bits() << 1 != 0
    }

    /// A quarter of all contacts bear nothing, at random, and comparing bits takes no branch.
    #[inline]
    fn force_bits(&self) -> u64 {
        self.force[0].to_bits() | self.force[1].to_bits() | self.force[2].to_bits()
    }

    /// Whether the next step needs to know of it.
    #[inline]
    pub(crate) fn is_remembered(&self) -> bool {
        (self.force_bits() | self.allowance.to_bits()) << 1 != 0
    }

    /// The same contact, seen from its other side.
    pub(crate) fn reversed(&self) -> Self {
        Self { normal: scale(self.normal, -1.0), force: sub([0.0; 3], self.force), ..*self }
    }
}

/// Where the bodies and walls are, and where they are going.
#[derive(Clone, Copy)]
pub(crate) struct Paths<'a> {
    pub(crate) balls: &'a [Ball],
    pub(crate) bodies: &'a Bodies,
    /// Empty to take the bodies as standing still.
    travel: &'a [Vector],
    pub(crate) world: &'a World,
    pub(crate) motion: &'a Motion,
    /// The settings' fixed margin.
    pub(crate) margin: Option<f64>,
    level: fearless_simd::Level,
}

/// Beyond this relative travel, in radii, a pair's normal turns too much in a step for the one at its start to do.
const BRISK: f64 = 0.5;
/// Beyond this, it can pass through a deep overlap and be clear again at the end.
pub(crate) const FAST: f64 = 1.0;
/// Cohesion acts across gaps of up to this many radii.
pub(crate) const COHESION_RANGE: f64 = 0.02;

impl<'a> Paths<'a> {
    fn new(State { bodies, motion, world, settings, .. }: &'a State) -> Self {
        Self {
            balls: &bodies.balls,
            bodies,
            travel: &motion.travel,
            world,
            motion,
            margin: settings.margin,
            level: settings.simd().level(),
        }
    }

    /// The paths, and apart from them the tiles to change.
    fn of(State { bodies, motion, world, settings, neighbours, .. }: &'a mut State) -> (Self, &'a mut [Tile]) {
        let paths = Self {
            balls: &bodies.balls,
            bodies,
            travel: &motion.travel,
            world,
            motion,
            margin: settings.margin,
            level: settings.simd().level(),
        };
        (paths, &mut neighbours.tiles)
    }

    #[inline(always)]
    pub(crate) fn travel(&self, body: usize) -> Vector {
        self.travel.get(body).copied().unwrap_or_default()
    }
}

/// The normal and the gap of two spheres, the second of which moves by `travel` relative to the first.
///
/// Keeping the gap along any one normal from closing keeps two convex bodies apart. For a brisk pair the one at
/// the moment of touching deflects them as the real impact would.
#[inline(always)]
pub(crate) fn sphere_touch(own: Ball, other: Ball, travel: Vector) -> Touch {
    let radius: f64 = lesser(own.radius, other.radius);
    if squared(travel) > BRISK * BRISK * radius * radius {
        collide::swept_touch(own, other, travel)
    } else {
        collide::sphere_sphere(own, other)
    }
}

/// The radius that the overlap of two spheres is measured in.
#[inline]
fn smaller_radius(balls: &[Ball], (own, other): (usize, usize)) -> f64 {
    lesser(balls[own].radius, balls[other].radius)
}
