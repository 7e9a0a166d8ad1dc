//! A sweep as the kernels' constants.

use ccp_solvers::Law;
use ccp_solvers::backend::{Length, Order, Sweep};

use super::round::{MEAN_MOBILITY, TANGENT_MOBILITY};

/// Between spheres, the inverse step lengths are (w′ `by_mass` + `constant`) times 1 along the normal and `anisotropy`
/// across it.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    /// Whether each contact takes the longest steps that its own block allows.
    pub(super) safe: bool,
    pub(super) by_mass: f64,
    pub(super) constant: f64,
    pub(super) anisotropy: f64,
    /// The anisotropy, or 0 under Coulomb's law.
    pub(super) weight: f64,
    pub(super) momentum: f64,
    pub(super) blend: f64,
    pub(super) order: Order,
}

impl Stride {
    pub(super) fn new(sweep: &Sweep, mass_unit: f64) -> Self {
        let (by_mass, constant, anisotropy): (f64, f64, f64) = match sweep.length {
            Length::Safe => (1.0, 0.0, TANGENT_MOBILITY),
            Length::Trace(omega) => (MEAN_MOBILITY / omega, 0.0, 1.0),
            Length::Uniform(length) => (0.0, mass_unit / length, 1.0),
        };
        Self {
            safe: sweep.length == Length::Safe,
            by_mass,
            constant,
            anisotropy,
            weight: if sweep.law == Law::Coulomb { 0.0 } else { anisotropy },
            momentum: sweep.momentum,
            blend: sweep.blend,
            order: sweep.order,
        }
    }
}
