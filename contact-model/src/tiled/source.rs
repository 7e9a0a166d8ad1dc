//! The bodies and contacts that a tiled system is loaded from.

use crate::Resistance;
use crate::turning::SPIN_MOBILITY;
use maths::matrix::Matrix;
use maths::vector::{dot, scale, sub};

/// A body, or with no inverse mass a point whose motion is prescribed, such as a wall.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// The velocity that it would have at the end of the step without contacts.
    pub velocity: [f64; 3],
    /// Its scaled spin, as [`Turning`](crate::Turning) defines it: for a sphere, the angular velocity times the radius.
    pub rim_velocity: [f64; 3],
    /// One over its mass.
    pub inverse_mass: f64,
}

impl Member {
    /// A body with these fields.
    #[inline]
    pub fn new(velocity: [f64; 3], rim_velocity: [f64; 3], inverse_mass: f64) -> Self {
        Self { velocity, rim_velocity, inverse_mass }
    }
}

/// A block of three rows whose impulse lies in a friction cone. A [`Rolling`] block may share its members and its colour.
///
/// Without [`Jacobian`], its normal passes through the centres of two solid spheres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Constraint {
    /// Its two members, as in [`Source::pairs`].
    pub members: [u32; 2],
    /// The unit normal, from the first body to the second.
    pub normal: [f64; 3],
    /// The approach speed that the contact allows: its gap over the time step.
    pub slack: f64,
    /// The friction coefficient.
    pub friction: f64,
    /// A part of the second body's velocity at the contact, relative to the first's, that the members do not hold.
    pub drift: [f64; 3],
    /// The warm start: an impulse on the second body, in the world frame.
    pub impulse: [f64; 3],
    /// R, which adds R γ to its gradient, and likewise to that of its rolling rows. The second-order methods take it as 0.
    pub compliance: f64,
    /// The most that R γ adds along the normal.
    pub reach: f64,
    /// The greatest normal impulse. There it yields, but not to the second-order methods.
    pub strength: f64,
}

impl Constraint {
    /// A rigid contact with no drift and no warm start.
    #[inline]
    pub fn new(members: [u32; 2], normal: [f64; 3], slack: f64, friction: f64) -> Self {
        Self {
            members,
            normal,
            slack,
            friction,
            drift: [0.0; 3],
            impulse: [0.0; 3],
            compliance: 0.0,
            reach: 0.0,
            strength: f64::INFINITY,
        }
    }

    /// Makes it a spring about its warm start γ₀, so that its gradient gains R (γ − γ₀), but along the normal no more
    /// than `give`. A contact whose load stays as it is does not move, so R may change from solve to solve.
    #[inline(always)]
    pub fn anchor(&mut self, compliance: f64, give: f64) {
        self.drift = sub(self.drift, scale(self.impulse, compliance));
        (self.compliance, self.reach) = (compliance, give + compliance * dot(self.impulse, self.normal));
    }
}

/// What a contact of any kind has besides its [`Constraint`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Jacobian {
    /// For each member, the [map](crate::Turning::lever) from its scaled spin to its velocity at the contact.
    pub maps: [Matrix; 2],
    /// For each member, the axes along which impulses move it. Along the others its velocity must be given as drift.
    pub yields: [[bool; 3]; 2],
    /// The impulse with which the contact can pull. It shifts the apex of the friction cone.
    pub cohesion: f64,
    /// Its resistance to rolling.
    pub rolling: Option<Rolling>,
}

impl Jacobian {
    /// A contact between two free bodies, with neither cohesion nor rolling friction.
    #[inline]
    pub fn new(maps: [Matrix; 2]) -> Self {
        Self { maps, yields: [[true; 3]; 2], cohesion: 0.0, rolling: None }
    }
}

/// Three more rows of a contact, whose impulse is its angular impulse over a rolling radius.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Rolling {
    /// For each member, the [map](crate::Turning::roller) from its scaled spin to its rolling velocity.
    pub maps: [Matrix; 2],
    /// The longest rolling impulse, over the normal impulse.
    pub friction: f64,
    /// A part of the relative rolling velocity that the members do not hold.
    pub drift: [f64; 3],
    /// The warm start, on the second body.
    pub impulse: [f64; 3],
}

impl Rolling {
    /// Rolling friction with no drift or warm start.
    #[inline]
    pub fn new(maps: [Matrix; 2], friction: f64) -> Self {
        Self { maps, friction, ..Self::default() }
    }
}

/// A contact's resistance to rolling, twisting and pulling, where each member is a solid sphere or does not move.
///
/// It says what a [`Jacobian`] would, in a form that takes a third of the bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RoundRolling {
    /// The rolling radius over each member's own, or 0 for a wall.
    pub shares: [f64; 2],
    /// Its radii are shares of the rolling radius.
    pub resistance: Resistance,
    /// As that of a [`Jacobian`].
    pub cohesion: f64,
    /// As that of a [`Rolling`], but its contact's spring is [anchored](Constraint::anchor) at the warm start without it.
    pub drift: [f64; 3],
    /// The warm start, on the second body.
    pub impulse: [f64; 3],
}

impl RoundRolling {
    /// Rolling friction with no cohesion, drift or warm start.
    #[inline]
    pub fn new(shares: [f64; 2], resistance: Resistance) -> Self {
        Self { shares, resistance, ..Self::default() }
    }
}

/// What a tile's Jacobians say, in short.
#[derive(Clone, Debug)]
pub struct Short<R> {
    /// The places of the contacts that need a whole Jacobian, in order, each with that.
    pub general: Vec<(usize, Jacobian)>,
    /// An item for every contact up to the last of the others, unless none of those has rolling friction or cohesion.
    pub rolling: Option<R>,
}

/// All the impulses on one body, added up.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct BodyImpulse {
    /// The change of momentum.
    pub linear: [f64; 3],
    /// The change of angular momentum, scaled like the spin: for a sphere, over the radius.
    pub angular: [f64; 3],
}

impl BodyImpulse {
    /// A sum with these parts.
    #[inline]
    pub fn new(linear: [f64; 3], angular: [f64; 3]) -> Self {
        Self { linear, angular }
    }

    /// Its product with a member's velocities.
    #[inline]
    pub fn work_on(&self, member: &Member) -> f64 {
        (0..3).map(|k| self.linear[k] * member.velocity[k] + self.angular[k] * member.rim_velocity[k]).sum()
    }

    /// Its product with the change of velocities that `other` makes. With itself, that is twice an energy.
    #[inline]
    pub fn product(&self, other: &Self, inverse_mass: f64) -> f64 {
        let term = |k: usize| self.linear[k] * other.linear[k] + SPIN_MOBILITY * self.angular[k] * other.angular[k];
        inverse_mass * (0..3).map(term).sum::<f64>()
    }
}

/// The contents of this rank's tiles, which count from 0.
///
/// A tile numbers its *members*: first its own bodies, then its foreign ones as given to the [`Layout`](super::Layout),
/// then any prescribed points of its own.
pub trait Source: Sync {
    /// The number of the tile's members.
    fn members(&self, tile: usize) -> usize;

    /// A number that all copies of a member share: a body's index, or for any other member a number from the count of
    /// the bodies upwards, with no wide gaps.
    fn name(&self, tile: usize, member: usize) -> usize;

    /// Whether a member has an inverse mass above 0.
    fn moves(&self, tile: usize, member: usize) -> bool;

    /// A member's state.
    fn body(&self, tile: usize, member: usize) -> Member;

    /// The two members of each of the tile's contacts. At least one of them must move.
    fn pairs(&self, tile: usize) -> impl Iterator<Item = [u32; 2]>;

    /// The tile's contacts, in the same order.
    fn contacts(&self, tile: usize) -> impl Iterator<Item = Constraint>;

    /// Their Jacobians, in the same order, or `None` for a *round* tile, which needs none and takes the faster kernel.
    fn jacobians(&self, _tile: usize) -> Option<impl Iterator<Item = Jacobian>> {
        None::<std::iter::Empty<Jacobian>>
    }

    /// The same in short, if most contacts are between solid spheres. A CPU then gives those a faster kernel.
    fn in_short(&self, _tile: usize) -> Option<Short<impl Iterator<Item = RoundRolling>>> {
        None::<Short<std::iter::Empty<RoundRolling>>>
    }

    /// A member's number among those that a [`Coupling`](super::Coupling) moves, if it is one.
    fn part(&self, _tile: usize, _member: usize) -> Option<usize> {
        None
    }

    /// The places of the contacts whose second member is a periodic image that a coupling moves, and the offsets to those.
    fn shifts(&self, _tile: usize) -> impl Iterator<Item = (usize, [f64; 3])> {
        std::iter::empty()
    }
}
