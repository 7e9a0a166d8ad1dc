//! What to solve for, by which method, and when to stop.

use crate::{Law, LinearSolver, Method, Preconditioner, Stopping};

/// Options of a solve. Start from the default and assign.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The algorithm.
    pub method: Method,
    /// The friction law.
    pub law: Law,
    /// The residual that is compared with the tolerance.
    pub stopping: Stopping,
    /// The residual to reach. At 0, a first-order method takes exactly `max_iterations`.
    pub tolerance: f64,
    /// The most iterations to take.
    pub max_iterations: u64,
    /// A first-order method goes on for this many iterations, unless it meets the `fine_tolerance` before.
    pub least_iterations: u64,
    /// The residual that ends a solve at any time. The default method looks for it in one iteration of four.
    pub fine_tolerance: f64,
    /// Whether `Auto` and `Apgd` drop their momentum when it leads uphill.
    pub restart: bool,
    /// The relaxation factor ω of `Pgj` and `Pgs`. By default `Pgs` takes 1, and `Pgj` a step that always converges.
    pub omega: Option<f64>,
    /// The share ρ of each update that `Pgj` and `Pgs` take.
    pub rho: f64,
    /// Whether `Pgs` follows each sweep with one in reverse order.
    pub symmetric: bool,
    /// How `Scip`, `Pdip` and `Newton` solve their Newton systems.
    pub linear_solver: LinearSolver,
    /// The preconditioner, if that is by a Krylov method.
    pub preconditioner: Preconditioner,
    /// Whether `Scip` takes Mehrotra's steps. If not, it centres by a fixed share and backtracks, as published.
    pub predictor_corrector: bool,
    /// Whether `Scip` and `Pdip` end with semismooth Newton steps, which reach residuals that they alone cannot.
    pub polish: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            law: Law::Relaxed,
            stopping: Stopping::Velocity,
            tolerance: 1e-8,
            least_iterations: 0,
            fine_tolerance: 0.0,
            max_iterations: 10_000,
            restart: true,
            omega: None,
            rho: 1.0,
            symmetric: false,
            linear_solver: LinearSolver::Auto,
            preconditioner: Preconditioner::Auto,
            predictor_corrector: true,
            polish: true,
        }
    }
}

impl Settings {
    /// Checks that every value is in its range.
    pub fn validate(&self) -> Result<(), SettingsError> {
        let check = |key: &'static str, value: f64, holds: bool, rule: &'static str| -> Result<(), SettingsError> {
            if holds && value.is_finite() { Ok(()) } else { Err(SettingsError::new(key, value, rule)) }
        };
        let omega = self.omega.unwrap_or(1.0);
        check("tolerance", self.tolerance, self.tolerance >= 0.0, "finite and at least 0")?;
        check("fine_tolerance", self.fine_tolerance, self.fine_tolerance >= 0.0, "finite and at least 0")?;
        check("max_iterations", self.max_iterations as f64, self.max_iterations > 0, "at least 1")?;
        check("omega", omega, omega > 0.0, "finite and above 0")?;
        check("rho", self.rho, self.rho > 0.0 && self.rho <= 1.0, "above 0 and at most 1")?;
        self.validate_linear_solver()
    }

    fn validate_linear_solver(&self) -> Result<(), SettingsError> {
        use LinearSolver::{Auto, Bicgstab, Cg};
        let unused = "auto unless the method is scip, pdip or newton";
        let rule = match (self.method.is_second_order(), self.linear_solver, self.preconditioner) {
            (false, Auto, Preconditioner::Auto) | (true, _, Preconditioner::Auto) => return Ok(()),
            (false, Auto, _) => unused,
            (false, choice, _) => return Err(SettingsError::choice("linear_solver", choice, unused)),
            (true, Cg, Preconditioner::Spike) => "another with cg, which needs a symmetric one",
            (true, Auto | Cg | Bicgstab, _) => return Ok(()),
            (true, _, _) => "auto with a direct linear solver",
        };
        Err(SettingsError::choice("preconditioner", self.preconditioner, rule))
    }
}

/// A setting outside its range.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{key} is {value}; it must be {rule}")]
pub struct SettingsError {
    key: &'static str,
    value: String,
    rule: &'static str,
}

impl SettingsError {
    /// The setting `key` has `value`, where it must be as `rule` says.
    pub fn new(key: &'static str, value: impl ToString, rule: &'static str) -> Self {
        Self { key, value: value.to_string(), rule }
    }

    /// As [`new`](Self::new) for a variant of an enum, which is spelled as in a file: `block-jacobi`.
    pub(crate) fn choice(key: &'static str, variant: impl std::fmt::Debug, rule: &'static str) -> Self {
        let spelled: String =
            format!("{variant:?}").chars().map(|c| if c.is_uppercase() { format!("-{c}") } else { c.into() }).collect();
        Self::new(key, spelled[1..].to_lowercase(), rule)
    }

    /// The name of the setting's field.
    pub fn key(&self) -> &'static str {
        self.key
    }
}
