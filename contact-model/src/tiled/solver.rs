//! What every device that solves a tiled problem offers.

use ccp_solvers::{Report, Settings, Stopping};

use super::{BodyImpulse, Layout, Ranks, Source};

/// With fewer bodies than this, `f64` costs nothing to speak of.
const FEW: u64 = 500;
/// The least residual that `f32` reaches reliably, over the largest velocity in the problem.
const SINGLE_RESOLUTION: f64 = 1e-5;

/// The number type of the sweeps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Precision {
    /// `f64`.
    Double,
    /// `f32`, which moves half the bytes and fills twice the lanes. It reaches residuals down to about 1e-5 of the
    /// largest speed, or of the largest impulse over its bodies' mass.
    Single {
        /// A mass within a factor of 1e6 of every body's. A power of two keeps the scaling exact.
        mass_unit: f64,
    },
}

impl Precision {
    /// A power of two within 1e6 of every mass, if there is one, from the greatest mass and inverse mass.
    pub fn mass_unit(heaviest: f64, inverse_lightest: f64) -> Option<f64> {
        let middle = f64::from_bits((heaviest / inverse_lightest).sqrt().to_bits() & 0x7ff << 52);
        (heaviest > 0.0 && heaviest * inverse_lightest < 1e11).then_some(middle)
    }

    /// `f32` where it is worth having for so many `bodies`, and resolves the tolerance among velocities up to `speed`.
    pub fn suited(bodies: u64, mass_unit: Option<f64>, settings: &Settings, speed: f64) -> Self {
        let resolves = settings.stopping == Stopping::Velocity && settings.tolerance >= SINGLE_RESOLUTION * speed;
        match mass_unit {
            Some(mass_unit) if bodies >= FEW && resolves && (1e-9..1e3).contains(&settings.tolerance) => {
                Self::Single { mass_unit }
            }
            _ => Self::Double,
        }
    }

    /// The iterations after which a solve may be at the limit of its resolution, and should go on in `f64`.
    pub fn patience(self) -> u64 {
        if self == Self::Double { u64::MAX } else { 1000 }
    }
}

/// A problem, and how it is to be solved.
#[allow(missing_debug_implementations)]
pub struct Job<'a, S> {
    /// Its tiles.
    pub layout: &'a Layout,
    /// Their bodies and constraints.
    pub source: &'a S,
    /// The ranks that share it.
    pub ranks: &'a dyn Ranks,
    /// A first-order method, and when to stop.
    pub settings: &'a Settings,
    /// That of the sweeps on a CPU. A GPU keeps the one that it was opened with.
    pub precision: Precision,
}

/// A device that solves tiled problems: a [`System`](super::System) on the CPU, or the `Solver` of `granular-gpu`.
///
/// Every method that is given ranks is collective. The impulses can be read once a job is solved.
pub trait ContactSolver: Sync {
    /// Why a job may fail.
    type Error;

    /// Colours the job's constraints, and applies their warm start.
    fn load(&mut self, job: &Job<'_, impl Source>) -> Result<(), Self::Error>;

    /// Solves the job that was loaded last, which must be given again.
    fn solve(&mut self, job: &Job<'_, impl Source>) -> Result<Report, Self::Error>;

    /// The impulse on the second body of one of a tile's contacts, in the world frame.
    fn impulse(&self, tile: usize, contact: usize) -> [f64; 3];

    /// Its rolling impulse, likewise.
    fn rolling_impulse(&self, tile: usize, contact: usize) -> [f64; 3];

    /// Adds up the impulses on each of this rank's own bodies, for which `bodies` must hold one item each.
    fn body_impulses(&mut self, layout: &Layout, ranks: &dyn Ranks, bodies: &mut [BodyImpulse]);
}
