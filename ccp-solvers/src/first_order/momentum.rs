//! Nesterov's momentum sequence, and the restarts that keep it safe.
//!
//! Momentum is dropped when it leads uphill (O'Donoghue, Candès, *Adaptive Restart for Accelerated Gradient Schemes*).
//! That test presumes a gradient. Gauss-Seidel sweeps and Coulomb's law have none, and can circle without ever failing
//! it, so a long stretch without a shorter step also restarts, and lowers the ceiling on β until progress returns.

use crate::backend::Progress;

/// Sweeps without a shortest step before the first restart of that kind.
const PATIENCE: u64 = 30;

/// β once it has cooled,
const COOL: f64 = 0.7;
/// and the sweeps in which its distance from 1 halves again.
const WARMING: f64 = 20.0;

pub(super) struct Momentum {
    restarts: bool,
    theta: f64,
    beta: f64,
    ceiling: f64,
    shortest_travel: f64,
    since_shortest: u64,
    since_restart: u64,
    sweeps: u64,
    cools_after: u64,
}

impl Momentum {
    pub(super) fn new(restarts: bool) -> Self {
        Self {
            restarts,
            theta: 1.0,
            beta: 0.0,
            ceiling: 1.0,
            shortest_travel: f64::INFINITY,
            since_shortest: 0,
            since_restart: 0,
            sweeps: 0,
            cools_after: 0,
        }
    }

    /// Skips the first few terms of the sequence, once. They hardly accelerate, and most solves take only a dozen.
    pub(super) fn with_head_start(self) -> Self {
        Self { theta: 0.4, ..self }
    }

    /// Lowers β after so many `sweeps`, if above 0, and raises it again only as the solve drags on.
    ///
    /// Those have dealt with the errors that span many bodies. With full momentum, contacts that open and close would
    /// keep stirring up local ones.
    pub(super) fn cooling_after(self, sweeps: u64) -> Self {
        Self { cools_after: sweeps, ..self }
    }

    pub(super) fn theta(&self) -> f64 {
        self.theta
    }

    /// β for the next sweep.
    pub(super) fn beta(&self) -> f64 {
        let late = self.sweeps.checked_sub(self.cools_after).filter(|_| self.cools_after > 0);
        self.beta.min(self.ceiling).min(late.map_or(1.0, |late| 1.0 - (1.0 - COOL) / (1.0 + late as f64 / WARMING)))
    }

    /// Moves on, after a sweep that made `progress`.
    pub(super) fn advance(&mut self, progress: &Progress) {
        let restarts = self.restarts && (self.circles(progress) || progress.alignment < 0.0);
        self.go_on();
        if restarts {
            (self.theta, self.beta, self.since_restart) = (1.0, 0.0, 0);
        }
    }

    /// Moves on, after a sweep that was not observed.
    pub(super) fn go_on(&mut self) {
        self.sweeps += 1;
        let squared = self.theta * self.theta;
        let next = (self.theta * (squared + 4.0).sqrt() - squared) / 2.0;
        self.beta = self.theta * (1.0 - self.theta) / (squared + next);
        self.theta = next;
        self.since_restart += 1;
    }

    fn circles(&mut self, progress: &Progress) -> bool {
        if progress.travel <= self.shortest_travel {
            (self.shortest_travel, self.since_shortest) = (progress.travel, 0);
            self.ceiling += 0.02 * (1.0 - self.ceiling);
            return false;
        }
        self.since_shortest += 1;
        if self.since_shortest < PATIENCE.max(self.since_restart / 2) {
            return false;
        }
        self.ceiling = (1.0 - 2.0 * (1.0 - self.beta())).max(0.0);
        (self.shortest_travel, self.since_shortest) = (f64::INFINITY, 0);
        true
    }
}
