//! How a solve ended.

/// Why a solver stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The residual is within the tolerance.
    Converged,
    /// The iterations ran out first.
    IterationLimit,
    /// The steps became too short to make progress.
    Stalled,
    /// The iterates are no longer finite, and must not be used.
    Diverged,
    /// There is no solution: some contacts are wedged, so that no impulses can keep them all from closing. Only the
    /// second-order methods can tell.
    Infeasible,
}

/// The outcome of a solve, by any method.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Why the solver stopped.
    pub status: Status,
    /// Iterations taken. Rejected trials of a line search do not count, and a symmetric sweep counts once.
    pub iterations: u64,
    /// Iterations of the Krylov solver within an interior point method, all told.
    pub inner_iterations: u64,
    /// The residual of the returned impulses under the chosen stopping rule.
    pub residual: f64,
    /// The residual after each iteration, ending with [`residual`](Self::residual).
    ///
    /// Under the velocity and relative rules a first-order method measures it only near the tolerance, and records the
    /// sweep's own estimate until then. Within the least iterations, the default method repeats each for a few.
    /// With a tolerance of 0 it records only the last.
    pub history: Vec<f64>,
}

impl Report {
    /// Whether the residual is within the tolerance.
    pub fn converged(&self) -> bool {
        self.status == Status::Converged
    }

    /// The report on a solve that went on from this one with `next`.
    pub(crate) fn followed_by(mut self, next: Self) -> Self {
        if next.iterations == 0 {
            self.history.pop();
        }
        self.history.extend(&next.history);
        let inner_iterations = self.inner_iterations + next.inner_iterations;
        Self { iterations: self.iterations + next.iterations, inner_iterations, history: self.history, ..next }
    }
}
