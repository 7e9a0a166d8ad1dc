//! The bodies and contacts that a tiled system is loaded from.

/// A solid sphere, or with no inverse mass a point whose motion is prescribed, such as a wall.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RoundBody {
    /// The velocity that it would have at the end of the step without contacts.
    pub velocity: [f64; 3],
    /// Its angular velocity times its radius.
    pub rim_velocity: [f64; 3],
    /// One over its mass.
    pub inverse_mass: f64,
}

impl RoundBody {
    /// A body with these fields.
    #[inline]
    pub fn new(velocity: [f64; 3], rim_velocity: [f64; 3], inverse_mass: f64) -> Self {
        Self { velocity, rim_velocity, inverse_mass }
    }
}

/// A contact whose normal passes through the centres of both bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoundContact {
    /// Its two members, as in [`Source::pairs`].
    pub members: [u32; 2],
    /// The unit normal, from the first body to the second.
    pub normal: [f64; 3],
    /// The approach speed that the contact allows: its gap over the time step.
    pub slack: f64,
    /// The friction coefficient.
    pub friction: f64,
    /// The warm start: an impulse on the second body, in the world frame.
    pub impulse: [f64; 3],
}

impl RoundContact {
    /// A contact with no warm start.
    #[inline]
    pub fn new(members: [u32; 2], normal: [f64; 3], slack: f64, friction: f64) -> Self {
        Self { members, normal, slack, friction, impulse: [0.0; 3] }
    }
}

/// All the impulses on one body, added up.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Kick {
    /// The change of momentum.
    pub linear: [f64; 3],
    /// The change of angular momentum, over the radius.
    pub angular: [f64; 3],
}

/// The contents of this rank's tiles, which count from 0.
///
/// A tile numbers its *members*: first its own bodies, then its foreign ones as given to the [`Layout`](super::Layout),
/// then any prescribed points of its own.
pub trait Source: Sync {
    /// The number of the tile's members.
    fn members(&self, tile: usize) -> usize;

    /// Whether a member has an inverse mass above 0.
    fn moves(&self, tile: usize, member: usize) -> bool;

    /// A member's state.
    fn body(&self, tile: usize, member: usize) -> RoundBody;

    /// The two members of each of the tile's contacts. At least one of them must move.
    fn pairs(&self, tile: usize) -> impl Iterator<Item = [u32; 2]>;

    /// The tile's contacts, in the same order.
    fn contacts(&self, tile: usize) -> impl Iterator<Item = RoundContact>;
}
