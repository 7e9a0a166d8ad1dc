//! What to solve for, by which method, and when to stop.

/// The algorithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The fastest that we have. On a back end, Gauss-Seidel sweeps with Nesterov momentum and restarts.
    #[default]
    Auto,
    /// Projected Gauss-Jacobi (Balzer, Kleinert, Obermayr, *Parallel Implementation of the Non-Smooth Contact Dynamics
    /// Method*, equation 6).
    Pgj,
    /// Projected Gauss-Seidel (Tasora, Negrut, Anitescu, *Large-Scale Parallel Multibody Dynamics with Frictional Contact
    /// on the GPU*, algorithm 1).
    Pgs,
    /// Accelerated projected gradient descent (De, Corona, Jayakumar, Veerapaneni, *Scalable Solvers for Cone
    /// Complementarity Problems in Frictional Multibody Dynamics*, section III-A).
    Apgd,
}

/// The friction law.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Law {
    /// The convex problem. A sliding contact separates at μ times its sliding speed.
    #[default]
    Relaxed,
    /// Coulomb's law: a sliding contact stays closed. Solutions need not be unique.
    Coulomb,
}

/// The residual that is compared with the tolerance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stopping {
    /// The largest velocity error of a contact, max |γ/η − Π(γ/η − g)|.
    #[default]
    Velocity,
    /// FCLIB's measure, |γ − Π(γ − g)| / |b| over the whole problem. It adds impulses to velocities, so it depends on
    /// the unit of mass.
    Relative,
    /// The rule in the later version of De et al.: the largest primal or dual violation, or the mean complementarity gap.
    /// It mixes impulse, velocity and energy, so its meaning depends on the units.
    PublishedMean,
    /// The rule in their earlier version, with the largest gap. APGD also stops once its step length is below 1e-9.
    PublishedMax,
}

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
    /// Whether `Auto` and `Apgd` drop their momentum when it leads uphill.
    pub restart: bool,
    /// The relaxation factor ω of `Pgj` and `Pgs`. By default `Pgs` takes 1, and `Pgj` a step that always converges.
    pub omega: Option<f64>,
    /// The share ρ of each update that `Pgj` and `Pgs` take.
    pub rho: f64,
    /// Whether `Pgs` follows each sweep with one in reverse order.
    pub symmetric: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            law: Law::Relaxed,
            stopping: Stopping::Velocity,
            tolerance: 1e-8,
            max_iterations: 10_000,
            restart: true,
            omega: None,
            rho: 1.0,
            symmetric: false,
        }
    }
}

impl Settings {
    /// Checks that every value is in its range.
    pub fn validate(&self) -> Result<(), SettingsError> {
        let check = |key: &'static str, value: f64, holds: bool, rule: &'static str| -> Result<(), SettingsError> {
            if holds && value.is_finite() { Ok(()) } else { Err(SettingsError::new(key, value, rule)) }
        };
        let omega: f64 = self.omega.unwrap_or(1.0);
        check("tolerance", self.tolerance, self.tolerance >= 0.0, "finite and at least 0")?;
        check("max_iterations", self.max_iterations as f64, self.max_iterations > 0, "at least 1")?;
        check("omega", omega, omega > 0.0, "finite and above 0")?;
        check("rho", self.rho, self.rho > 0.0 && self.rho <= 1.0, "above 0 and at most 1")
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

    /// The name of the setting's field.
    pub fn key(&self) -> &'static str {
        self.key
    }
}
