//! The way in for a problem that keeps its own data, in any layout and on any device.
//!
//! A back end holds the current impulses x and the previous ones x⁻, and takes a whole projected step at a time:
//!
//! ```text
//! y = x + β (x − x⁻)        z = Π(y − S (A y + b))        x⁻ ← x,  x ← ρ z + (1 − ρ) y
//! ```
//!
//! S is the step length and Π the projection on the cones in the metric S⁻¹. Every number that a back end returns is
//! already global, so the solvers hold only scalar control and one code serves threads, ranks and devices.

use crate::Law;

/// A cone complementarity problem together with its iterates, which start as x = x⁻ = the warm start.
pub trait Backend {
    /// Takes one projected step over all contacts.
    fn sweep(&mut self, sweep: &Sweep) -> Progress;

    /// Takes back the last sweep, which was a [trial](Sweep::trial).
    fn undo(&mut self);

    /// Returns max |x/η − Π(x/η − g)| over the contacts, a velocity, or NaN if any term is NaN.
    ///
    /// Here g = A x + b, with μ |g_t| added to its normal part under Coulomb's law, and η is 3 over the trace of the
    /// contact's diagonal block.
    fn velocity_residual(&mut self, law: Law) -> f64;

    /// Returns |x − Π(x − g)| / |b| with g as above, or `None` if the back end does not offer that measure.
    fn relative_residual(&mut self, _law: Law) -> Option<f64> {
        None
    }

    /// Measures how far x and g are from each of the optimality conditions.
    fn optimality(&mut self, law: Law) -> Optimality;

    /// Returns the largest diagonal entry of A, or an estimate of it.
    fn largest_diagonal(&mut self) -> f64;
}

/// Which impulses the gradient of a contact sees. Every back end must offer all of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Those from before the sweep (Jacobi).
    Simultaneous,
    /// The newest, visiting the contacts from first to last (Gauss-Seidel).
    Forward,
    /// The newest, visiting the contacts from last to first.
    Backward,
}

/// The step length S. Every back end must offer all of these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// The longest step for each contact that the back end knows to converge in the sweep's order.
    Safe,
    /// This factor ω times 3 over the trace of the contact's diagonal block.
    Trace(f64),
    /// This length for every contact.
    Uniform(f64),
}

/// One projected step, as data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sweep {
    /// The order of the updates.
    pub order: Order,
    /// The step length S.
    pub length: Length,
    /// The friction law whose solutions are the step's fixed points.
    pub law: Law,
    /// β.
    pub momentum: f64,
    /// ρ.
    pub blend: f64,
    /// Whether the solver reads the [`Progress`]. If not, ranks need no collective.
    pub observed: bool,
    /// Whether the solver reads [`Progress::curvature`] and may then [undo](Backend::undo) the sweep.
    pub trial: bool,
}

impl Sweep {
    /// An observed sweep with no momentum and no blending.
    pub fn new(order: Order, length: Length, law: Law) -> Self {
        Self { order, length, law, momentum: 0.0, blend: 1.0, observed: true, trial: false }
    }
}

/// What a sweep did, in terms of its move d = z − y.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// max |S⁻¹ d| over the contacts: a free estimate of the velocity residual.
    pub change: f64,
    /// dᵀ S⁻¹ d. Being a sum, it is NaN if any impulse is.
    pub travel: f64,
    /// dᵀ S⁻¹ (z − x), which is negative once momentum leads uphill.
    pub alignment: f64,
    /// dᵀ A d, after a trial.
    pub curvature: f64,
}

/// Violations of the optimality conditions, with g as in [`Backend::velocity_residual`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Optimality {
    /// max (|x_t| − μ x_n, 0) over the contacts.
    pub primal: f64,
    /// max (|g_t| − g_n / μ, 0) over the contacts; max (−g_n, 0) where μ = 0.
    pub dual: f64,
    /// max |xᵀ g| over the contacts.
    pub largest_gap: f64,
    /// |xᵀ g| of the whole problem over the number of contacts; NaN if any term is.
    pub mean_gap: f64,
}
