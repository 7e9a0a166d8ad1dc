//! Everything that the phases of a step work on.

use contact_model::tiled::System;
use partition::Group;

use crate::census::Census;
use crate::motion::Motion;
use crate::neighbours::Neighbours;
use crate::{Bodies, Profile, Settings, World};

#[derive(Debug)]
pub(crate) struct State {
    pub(crate) group: Group,
    pub(crate) settings: Settings,
    pub(crate) world: World,
    pub(crate) bodies: Bodies,
    pub(crate) census: Census,
    pub(crate) motion: Motion,
    pub(crate) neighbours: Neighbours,
    /// Each wall as other walls meet it, once one has come to.
    pub(crate) shells: Vec<Option<collide::Shell>>,
    pub(crate) system: System,
    pub(crate) gpu: Option<gpu::Solver>,
    pub(crate) profile: Profile,
    /// The Krylov iterations of this step so far.
    pub(crate) inner_iterations: u64,
}
