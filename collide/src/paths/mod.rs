//! Contacts along the paths that bodies and walls take in a step, so that nothing passes through at any speed.
//!
//! A [`SweptPair`] gives the points of any two shapes, or of a shape and a [`WallPath`]. Each point is a linear
//! constraint on the velocities, and the pair also measures what the true paths leave. [`Spheres`] does the same for many
//! pairs of spheres with SIMD.

mod clearance;
mod clumps;
mod convex;
mod curves;
mod kinds;
mod margin;
mod round;
mod seams;
mod solids;
mod spheres;
mod tangle;
mod wall;

use bytemuck::{Pod, Zeroable};
use maths::vector::{Vector, add, cross, dot, greater, scale, squared, sub};

pub use self::clearance::Clearance;
pub use self::margin::{MARGIN, come_close, may_come_close, sphere_touch};
pub use self::solids::{SOLID_MARGIN, solid_margin};
pub use self::spheres::{FourPairs, Spheres};
pub use self::tangle::TANGLE;
pub use self::wall::{Placement, WallPath};
use crate::{Ball, ContactPoint, Domain, Shape, Touch};

/// A shape other than a sphere, with the lengths that its paths are judged by.
#[derive(Clone, Debug)]
pub struct Solid {
    /// The shape.
    pub shape: Shape,
    /// That of the sphere of equal volume.
    pub radius: f64,
    /// A length by which it cannot pass through anything.
    thickness: f64,
}

impl Solid {
    /// `shape`, whose [equivalent radius](Shape::equivalent_radius) is `radius`.
    pub fn new(shape: Shape, radius: f64) -> Self {
        // A clump's centre may lie outside all of its spheres.
        Self { thickness: shape.inner_radius().max(0.05 * radius), shape, radius }
    }

    /// The overlap at which a surface reaches its centre, or that of one of its spheres.
    pub fn depth(&self) -> f64 {
        match &self.shape {
            Shape::Clump { clump, scale } => {
                scale * clump.0.balls.iter().map(|ball| ball.radius).fold(f64::MAX, f64::min)
            }
            _ => self.thickness,
        }
    }
}

/// How a body turns over the step.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Swing {
    /// Its orientation at the start.
    pub start: [f64; 4],
    /// That at the end.
    pub end: [f64; 4],
    /// The angular velocity at the start, times the step.
    pub turn: Vector,
}

impl Swing {
    /// That of a sphere, whose turning changes no gap.
    pub const NONE: Self = Self::still([1.0, 0.0, 0.0, 0.0]);

    /// That of a body that keeps this orientation.
    pub const fn still(orientation: [f64; 4]) -> Self {
        Self { start: orientation, end: orientation, turn: [0.0; 3] }
    }

    /// The most that it moves a point, in that point's distances from the centre.
    #[inline]
    pub fn angle(&self) -> f64 {
        let chord: f64 = self.start.iter().zip(self.end).map(|(start, end)| (end - start) * (end - start)).sum();
        greater(squared(self.turn), 4.0 * chord).sqrt()
    }
}

/// One side of a pair, with its path.
#[derive(Clone, Copy, Debug)]
pub struct Mover<'a> {
    /// Its lasting name. The features of a pair depend on which of its sides has the lower.
    pub id: u64,
    /// `None` for a sphere or a wall.
    pub solid: Option<&'a Solid>,
    /// About its centre and holding all of it, at the start. A wall is its pivot, with no radius.
    pub ball: Ball,
    /// Its displacement.
    pub travel: Vector,
    /// Its turn.
    pub swing: Swing,
}

/// Two sides that may touch within a step.
#[derive(Clone, Copy, Debug)]
pub struct SweptPair<'a> {
    /// A body.
    pub own: Mover<'a>,
    /// Another body, or the wall's [`mover`](WallPath::mover).
    pub other: Mover<'a>,
    /// The wall, if the other side is one.
    pub wall: Option<&'a WallPath>,
    /// The copy of that wall, if the body is near another than the one in its own cell. The body is given as that
    /// copy sees it.
    pub copy: Option<[i32; 3]>,
    /// The cell.
    pub domain: &'a Domain,
    /// The radius that its overlap is measured in.
    pub radius: f64,
}

/// Which points a pair is asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// Those that come close along the paths.
    Paths,
    /// The same, of a pair that has just touched. It is no use trying to show first that it stays apart.
    Touching,
    /// Those whose gap is now within this length.
    Within(f64),
}

/// One contact of a pair.
#[derive(Clone, Copy, Debug)]
pub struct SweptPoint {
    /// From the own body to the other side.
    pub normal: Vector,
    /// Along the normal, at the start of the step.
    pub gap: f64,
    /// What the gap gains over the step besides the relative velocity, since turning things move along arcs.
    pub bend: f64,
    /// To the contact from each side's centre or pivot.
    pub arms: [Vector; 2],
    /// Tells the pair's points apart, from step to step.
    pub feature: u32,
}

impl SweptPoint {
    #[inline]
    fn new(normal: Vector, gap: f64, arms: [Vector; 2], feature: u32) -> Self {
        Self { normal, gap, bend: 0.0, arms, feature }
    }

    /// That of a contact between sides at these `centres`. Its normal leads from the own if `sign` is 1, and to it if -1.
    #[inline]
    fn of_contact(contact: &ContactPoint, [own, other]: [Vector; 2], sign: f64) -> Self {
        let normal = scale(contact.normal, sign);
        let half = scale(normal, 0.5 * contact.gap);
        let arms = [sub(sub(contact.point, own), half), add(sub(contact.point, other), half)];
        Self::new(normal, contact.gap, arms, contact.feature)
    }
}

/// Memory that is reused from pair to pair.
#[derive(Debug, Default)]
pub struct Scratch {
    touches: Vec<Touch>,
    contacts: Vec<ContactPoint>,
    points: Vec<SweptPoint>,
}

impl SweptPair<'_> {
    /// Whether it has only spheres and walls.
    #[inline]
    pub fn is_round(&self) -> bool {
        self.own.solid.is_none() && self.other.solid.is_none()
    }

    /// Appends the points within `reach`, sooner if it is given the `feature` of one of the last step's points. Returns
    /// what it has learnt of the gap at the start.
    #[inline]
    pub fn find(
        &self,
        feature: Option<u32>,
        reach: Reach,
        scratch: &mut Scratch,
        points: &mut Vec<SweptPoint>,
    ) -> Clearance {
        let first = points.len();
        let clearance = if self.is_round() {
            self.find_round(reach, scratch, points);
            Clearance::UNKNOWN
        } else {
            self.find_solid(feature, reach, scratch, points)
        };
        self.drop_seams(points, first);
        clearance
    }

    /// How far the velocities open a point's gap over the step.
    #[inline]
    fn opening(&self, point: &SweptPoint) -> f64 {
        let moved = |side: &Mover<'_>, arm: Vector| add(side.travel, cross(side.swing.turn, arm));
        dot(point.normal, sub(moved(&self.other, point.arms[1]), moved(&self.own, point.arms[0])))
    }

    /// A point's gap at the end of the step, as its linear constraint has it.
    #[inline]
    pub fn end_gap(&self, point: &SweptPoint) -> f64 {
        point.gap + point.bend + self.opening(point)
    }
}
