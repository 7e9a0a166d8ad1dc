//! How a stepper solves for its contacts.

use ccp_solvers::{Law, LinearSolver, Method, Preconditioner, SettingsError, Stopping};
use contact_model::SimdLevel;

/// What the contacts' impulses are solved for on. All else in a step runs on the CPU.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Device {
    /// The current rayon pool, on every rank.
    #[default]
    Cpu,
    /// A GPU, for one rank and a first-order method. It needs the feature `gpu`.
    Gpu(gpu::Options),
}

/// Options of a stepper. The defaults suit any length scale; assign to the fields that should differ.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The algorithm.
    pub method: Method,
    /// The friction law.
    pub law: Law,
    /// The deepest overlap after a converged step, over the smaller body's radius.
    pub max_overlap: f64,
    /// The residual to reach. By default it follows from the bodies and the step. At 0, each step takes exactly
    /// `max_iterations`.
    pub tolerance: Option<f64>,
    /// The most iterations in one step, all told.
    pub max_iterations: u64,
    /// What the sweeps run on.
    pub device: Device,
    /// The residual that is compared with the tolerance.
    pub stopping: Stopping,
    /// Whether a step starts from the last step's forces.
    pub warm_start: bool,
    /// Whether `Auto` and `Apgd` drop their momentum when it leads uphill.
    pub restart: bool,
    /// The relaxation factor ω of `Pgj` and `Pgs`.
    pub omega: Option<f64>,
    /// The share ρ of each update that `Pgj` and `Pgs` take.
    pub rho: f64,
    /// Whether `Pgs` follows each sweep with one in reverse order.
    pub symmetric: bool,
    /// How a second-order method solves its Newton systems.
    pub linear_solver: LinearSolver,
    /// The preconditioner, if that is by a Krylov method.
    pub preconditioner: Preconditioner,
    /// Whether `Scip` takes Mehrotra's steps, and not those that were published.
    pub predictor_corrector: bool,
    /// Whether `Scip` and `Pdip` end with semismooth Newton steps.
    pub polish: bool,
    /// If set, a step starts with every pair whose gap is within this length, as the papers do, and not with those
    /// whose paths come close.
    pub margin: Option<f64>,
    /// The bodies in a tile. By default it follows from their number. With one tile, `Pgs` is plain Gauss-Seidel.
    pub tile_size: Option<usize>,
    /// The instruction set of every phase, which changes no result. By default the widest.
    pub simd: Option<SimdLevel>,
}

impl Default for Settings {
    fn default() -> Self {
        let solver = ccp_solvers::Settings::default();
        Self {
            method: solver.method,
            law: Law::Coulomb,
            max_overlap: 0.01,
            tolerance: None,
            max_iterations: 10_000,
            device: Device::Cpu,
            stopping: solver.stopping,
            warm_start: true,
            restart: solver.restart,
            omega: solver.omega,
            rho: solver.rho,
            symmetric: solver.symmetric,
            linear_solver: solver.linear_solver,
            preconditioner: solver.preconditioner,
            predictor_corrector: solver.predictor_corrector,
            polish: solver.polish,
            margin: None,
            tile_size: None,
            simd: None,
        }
    }
}

impl Settings {
    /// Half of a fixed margin.
    pub(crate) fn padding(&self) -> f64 {
        self.margin.map_or(0.0, |margin| 0.5 * margin)
    }

    /// Checks that every value is in its range.
    pub fn validate(&self) -> Result<(), SettingsError> {
        if !(self.max_overlap > 0.0 && self.max_overlap <= 2.0) {
            return Err(SettingsError::new("max_overlap", self.max_overlap, "above 0 and at most 2"));
        }
        if let Some(margin) = self.margin.filter(|margin| !(margin.is_finite() && *margin >= 0.0)) {
            return Err(SettingsError::new("margin", margin, "finite and at least 0"));
        }
        if self.tile_size == Some(0) {
            return Err(SettingsError::new("tile_size", 0, "at least 1"));
        }
        if self.device != Device::Cpu {
            if let (Method::Pgs, Some(size)) = (self.method, self.tile_size) {
                return Err(SettingsError::new(
                    "tile_size",
                    size,
                    "unset for pgs on a GPU, which cuts tiles of its own",
                ));
            }
            gpu::Solver::check(&self.solver(1.0), None)?;
        }
        self.solver(self.tolerance.unwrap_or(1.0)).validate()
    }

    pub(crate) fn simd(&self) -> SimdLevel {
        self.simd.unwrap_or_default()
    }

    pub(crate) fn solver(&self, tolerance: f64) -> ccp_solvers::Settings {
        let mut solver = ccp_solvers::Settings::default();
        (solver.method, solver.law, solver.stopping) = (self.method, self.law, self.stopping);
        (solver.tolerance, solver.max_iterations) = (tolerance, self.max_iterations);
        (solver.restart, solver.omega, solver.rho, solver.symmetric) =
            (self.restart, self.omega, self.rho, self.symmetric);
        (solver.linear_solver, solver.preconditioner) = (self.linear_solver, self.preconditioner);
        (solver.predictor_corrector, solver.polish) = (self.predictor_corrector, self.polish);
        solver
    }
}
