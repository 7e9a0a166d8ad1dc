//! The records of contacts.
//!
//! Two spheres with only sliding, rolling and twisting friction between them have a small, *plain* [`Contact`]. Every
//! other pair has a *manifold* of any number of [`Point`]s: a body and a wall, or two bodies that have cohesion or a
//! strength, meet across a face of a deforming cell, or are not both spheres.

use bytemuck::{Pod, Zeroable};
use collide::paths::SweptPoint;
use maths::vector::{Number, Vector, greater, lesser, scale, squared, sub};

/// A plain pair of spheres that is in the step's problem.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Contact {
    /// From the tile's own body to the other side.
    pub normal: Vector,
    /// Along the normal, at the start of the step.
    pub gap: f64,
    /// On the other side. A force and not an impulse, so that it outlasts a change of step.
    pub force: Vector,
    /// The depth of initial overlap that is left. The solver treats it as no overlap, so that it adds no speed.
    pub allowance: f64,
    /// Its place among its tile's pairs.
    pub candidate: u32,
    /// How it travels between lists, and 0 in them.
    pub(crate) flags: u32,
}

impl Contact {
    /// The same contact with another force.
    #[must_use]
    pub fn with_force(self, force: Vector) -> Self {
        Self { force, ..self }
    }

    /// The same contact in a new list.
    #[inline(always)]
    pub(crate) fn arrived(&self, candidate: u32) -> Self {
        Self { candidate, flags: 0, ..*self }
    }

    /// Makes `contacts` that long, with any contents. A tile's grow by a sixteenth, since doubling would waste memory.
    #[inline]
    pub(crate) fn make_room(contacts: &mut Vec<Self>, count: usize) {
        if contacts.capacity() < count {
            *contacts = Vec::new();
            contacts.reserve_exact(count + count / 16);
        }
        contacts.resize(count, Self::zeroed());
    }

    /// Whether it bears anything.
    #[inline]
    pub fn is_loaded(&self) -> bool {
        self.force_bits() << 1 != 0
    }

    /// A quarter of all contacts bear nothing, at random, and comparing bits takes no branch.
    #[inline]
    fn force_bits(&self) -> u64 {
        self.force[0].to_bits() | self.force[1].to_bits() | self.force[2].to_bits()
    }

    /// Whether the next step needs to know of it.
    #[inline]
    pub fn is_remembered(&self) -> bool {
        (self.force_bits() | self.allowance.to_bits()) << 1 != 0
    }

    /// The same contact, seen from its other side.
    pub fn reversed(&self) -> Self {
        Self { normal: scale(self.normal, -1.0), force: sub([0.0; 3], self.force), ..*self }
    }
}

/// What a tile's plain contacts were like when they were found. Travels are over the smaller radius.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// The places of those that would close by more than a given length.
    pub closing: Vec<u32>,
    /// The sums of the second and of the fourth powers of their relative travels.
    pub passing: [f64; 2],
    /// The sum of the squares of the accelerations that their warm starts give.
    pub pushes: f64,
}

/// Two sides that may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct ManifoldKey {
    /// The tile's own body, and the other side.
    pub members: [u32; 2],
    /// The periodic image of the other body; or of the wall, counted from the cell that the own body is in.
    pub image: [i32; 3],
}

impl ManifoldKey {
    /// Its place in a tile of this many bodies: manifolds between bodies come first, then those of each wall.
    #[inline]
    pub fn order(self, bodies: usize) -> (u32, Self) {
        ((self.members[1] + 1).saturating_sub(bodies as u32), self)
    }
}

/// One contact of a manifold.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Point {
    /// Its two sides.
    pub key: ManifoldKey,
    /// Tells the manifold's points apart, from step to step.
    pub feature: u32,
    /// Its share of the pair's cohesion.
    pub grip: f64,
    /// From the tile's own body to the other side.
    pub normal: Vector,
    /// Along the normal, at the start of the step.
    pub gap: f64,
    /// What the gap gains over the step besides the relative velocity, since turning things move along arcs.
    pub bend: f64,
    /// To the contact from each side's centre or pivot.
    pub arms: [Vector; 2],
    /// On the other side.
    pub force: Vector,
    /// That of rolling and twisting friction, on the other side.
    pub torque: Vector,
    /// As for a [`Contact`](Contact::allowance).
    pub allowance: f64,
    /// The part of that which came from yielding. It is never pushed apart, and counts towards no limit.
    pub dent: f64,
    /// The normal force at which it yields in the present solve, or 0 if it does not.
    pub strength: f64,
}

impl Point {
    /// Whether it bears anything.
    #[inline]
    pub fn is_loaded(&self) -> bool {
        self.force != [0.0; 3] || self.torque != [0.0; 3]
    }

    /// Whether the next step needs to know of it.
    #[inline]
    pub fn is_remembered(&self) -> bool {
        self.is_loaded() || self.allowance > 0.0 || self.dent > 0.0
    }

    /// Takes an overlap of this `depth` as a dent.
    pub fn deepen(&mut self, depth: f64) {
        (self.dent, self.allowance) = (self.dent.max(depth), self.allowance.max(depth));
    }

    /// A point with no history.
    #[inline]
    pub(crate) fn new(key: ManifoldKey, &SweptPoint { normal, gap, bend, arms, feature }: &SweptPoint) -> Self {
        Self { key, feature, normal, gap, bend, arms, ..Self::zeroed() }
    }

    #[inline(always)]
    pub(crate) fn as_contact(&self, candidate: u32) -> Contact {
        let Self { normal, gap, force, allowance, .. } = *self;
        Contact { normal, gap, force, allowance, candidate, flags: 0 }
    }

    #[inline(always)]
    pub(crate) fn swept(&self) -> SweptPoint {
        SweptPoint { normal: self.normal, gap: self.gap, bend: self.bend, arms: self.arms, feature: self.feature }
    }

    /// The same contact, seen from its other side. The members are left to the caller.
    pub fn reversed(&self) -> Self {
        let (force, torque) = (sub([0.0; 3], self.force), sub([0.0; 3], self.torque));
        let key = ManifoldKey { image: self.key.image.map(i32::wrapping_neg), ..self.key };
        Self { key, normal: scale(self.normal, -1.0), arms: [self.arms[1], self.arms[0]], force, torque, ..*self }
    }
}

/// The widest gap that a loaded contact leaves alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slop(pub f64);

impl Slop {
    /// The part of its gap that a contact with this warm start leaves alone.
    ///
    /// A gap within the slop of zero is the last solves' error. Closing it again, on top of a warm start, would feed the slow
    /// motions of a pile that no solve to a tolerance reaches, and keep it swaying. An overlap stays so even while
    /// the contact bears nothing, or else each one that was unloaded for a step would be thrown open.
    #[inline(always)]
    pub fn taken_up<N: Number>(&self, gap: N, force: [N; 3]) -> N {
        let (zero, slop) = (gap.constant(0.0), self.0);
        greater(lesser(gap, zero.if_less(squared(force), gap.constant(slop), zero)), gap.constant(-slop))
    }
}
