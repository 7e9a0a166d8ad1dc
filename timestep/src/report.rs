//! What a step did.

use crate::motion::WallLoad;
use crate::task::Outcome;

/// The outcome of a step, over all ranks.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StepReport {
    /// The number of bodies.
    pub bodies: u64,
    /// The contacts in the step's problem, whether or not they bore a load.
    pub contacts: u64,
    /// The pairs in the neighbour lists, from which the contacts were picked.
    pub candidates: u64,
    /// The solver's iterations, all told.
    pub iterations: u64,
    /// The iterations of the Krylov solver within an interior point method, all told.
    pub inner_iterations: u64,
    /// The solver's final residual.
    pub residual: f64,
    /// Whether the residual met the tolerance, and no overlap but an initial one is past the limit.
    pub converged: bool,
    /// The deepest overlap after the step, walls included, over the smaller body's radius.
    pub max_overlap: f64,
    /// The widest gap that the relaxed law left between two sides that pressed on each other, over the smaller body's
    /// radius. It is 0 under Coulomb's law.
    pub lift: f64,
    /// The bodies' kinetic energy after the step, of translation and rotation.
    pub kinetic_energy: f64,
    /// The load on each wall.
    pub walls: Vec<WallLoad>,
}

impl StepReport {
    pub(crate) fn begin(bodies: u64, walls: usize) -> Self {
        Self { bodies, converged: true, walls: vec![WallLoad::default(); walls], ..Self::default() }
    }

    /// Adds the outcome and the walls' loads of one among so many `substeps`.
    pub(crate) fn add_substep(&mut self, outcome: &Outcome, loads: &[WallLoad], substeps: u64) {
        self.walls.iter_mut().zip(loads).for_each(|(mean, load)| *mean = mean.plus(load, 1.0 / substeps as f64));
        self.iterations += outcome.iterations;
        self.inner_iterations += outcome.inner_iterations;
        self.converged &= outcome.converged;
        (self.residual, self.max_overlap) = (self.residual.max(outcome.residual), outcome.deepest_overlap);
    }
}
