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

use crate::{Law, Stopping};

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

    /// Repeats `sweep` without momentum, and only on the contacts whose velocity residual is [unsettled](Sweep::settled),
    /// for about the cost of a whole sweep at most. x − x⁻ stays as it is.
    ///
    /// Returns the [velocity residual](Self::velocity_residual) once all have settled, and until then an unsettled one
    /// that it met last. A back end that does not offer this returns `None` at once.
    fn settle(&mut self, _sweep: &Sweep) -> Option<f64> {
        None
    }

    /// Iterates until `burst` says to pause, or returns `None` at once if the back end leaves all control to the solver.
    ///
    /// This is for a device, which takes longer to answer than to sweep. It appends what each iteration compared with
    /// [`Burst::threshold`] to `estimates`, and returns the last sweep with its progress.
    fn burst(&mut self, _burst: &Burst, _estimates: &mut Vec<f64>) -> Option<(Sweep, Progress)> {
        None
    }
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
    /// A contact whose |S⁻¹ d| or velocity residual is above this counts as unsettled.
    pub settled: f64,
}

impl Sweep {
    /// An observed sweep with no momentum and no blending.
    pub fn new(order: Order, length: Length, law: Law) -> Self {
        Self { order, length, law, momentum: 0.0, blend: 1.0, observed: true, trial: false, settled: f64::INFINITY }
    }
}

/// Iterations that a back end steers by itself, as the solver would from their [`Progress`].
///
/// It takes at least one, and pauses after one that is not finite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Burst {
    /// The first sweep of the solve. The others differ from it only as the fields below say.
    pub sweep: Sweep,
    /// Whether the momentum and the step length go on from where the last burst paused.
    pub resumes: bool,
    /// Whether an iteration is a forward sweep and then a backward one.
    pub symmetric: bool,
    /// Whether β follows Nesterov's sequence.
    pub accelerated: bool,
    /// The θ that it starts from. A restart sets θ to 1.
    pub theta: f64,
    /// If above 0, β is at most 1 − 0.3 / (1 + k / 20) in the kth iteration after so many.
    pub cools_after: u64,
    /// Whether that sequence restarts when momentum leads uphill or in circles.
    pub restart: bool,
    /// The search for a uniform step length, if the sweeps are trials.
    pub search: Option<Search>,
    /// The most iterations to take.
    pub iterations: u64,
    /// What is compared with the threshold: [`Progress::change`] under the velocity rule, and otherwise the residual.
    pub stopping: Stopping,
    /// The burst pauses once that is no more than this.
    pub threshold: Option<f64>,
}

/// A search for the inverse step length L. A trial whose curvature exceeds its travel is undone, and L doubles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Search {
    /// The factor on L after a trial that stands.
    pub relaxation: f64,
    /// L relaxes to no less than this.
    pub least: f64,
    /// From this L on, every trial stands.
    pub most: f64,
    /// The burst pauses after a step shorter than this.
    pub shortest_step: f64,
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
    /// The share of the contacts that are [unsettled](Sweep::settled), if the back end can [settle](Backend::settle) them.
    pub unsettled: f64,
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
