//! Counts iterations and decides when to stop.
//!
//! Measuring a residual costs most of a sweep, so the velocity rule waits until the sweep's own estimate says that
//! the measurement may pass. Convergence is only ever claimed on a measurement.

use crate::backend::{Backend, Optimality, Progress};
use crate::{Report, Settings, Status, Stopping};

const RECALIBRATION: u64 = 32;
/// Observing a sweep takes time. Of the least iterations, the first two are observed and then one in this many.
const GLANCE: u64 = 4;

pub(super) struct Monitor<'a> {
    settings: &'a Settings,
    iterations: u64,
    history: Vec<f64>,
    /// The last measured residual over the estimate that came with it.
    calibration: f64,
}

impl<'a> Monitor<'a> {
    pub(super) fn new(settings: &'a Settings) -> Self {
        Self { settings, iterations: 0, history: Vec::new(), calibration: 0.7 }
    }

    /// Whether the iteration count depends on progress.
    pub(super) fn observes(&self) -> bool {
        self.settings.tolerance > 0.0
    }

    /// The iterations that are left, and the estimate at which one is worth recording.
    pub(super) fn next_look(&self) -> (u64, Option<f64>) {
        let calibration = if self.settings.stopping == Stopping::Velocity { self.calibration } else { 1.0 };
        let Settings { least_iterations, max_iterations, .. } = *self.settings;
        let left =
            if self.is_early() { least_iterations.min(max_iterations) } else { max_iterations } - self.iterations;
        (left, self.observes().then_some(self.tolerance() / calibration))
    }

    /// Counts iterations that were not worth it, and takes their `estimates`.
    pub(super) fn pass_over(&mut self, estimates: &mut Vec<f64>) {
        self.iterations += estimates.len() as u64;
        let observes = self.observes();
        self.history.extend(estimates.drain(..).filter(|_| observes));
    }

    /// Whether the next iteration need not be observed.
    pub(super) fn can_look_away(&self) -> bool {
        let (&Settings { least_iterations, max_iterations, .. }, next) = (self.settings, self.iterations + 1);
        next > 2 && next < least_iterations.min(max_iterations) && next % GLANCE != 2
    }

    /// Counts such an iteration. The history repeats its last estimate.
    pub(super) fn look_away(&mut self) {
        self.iterations += 1;
        self.history.extend(self.history.last().copied());
    }

    /// Counts an iteration, and returns the report if it is the last.
    pub(super) fn record(&mut self, backend: &mut dyn Backend, progress: &Progress) -> Option<Report> {
        self.iterations += 1;
        if !progress.travel.is_finite() {
            return Some(self.report(Status::Diverged, f64::INFINITY));
        }
        if self.iterations >= self.settings.max_iterations {
            return Some(self.stop(backend, Status::IterationLimit));
        }
        if !self.observes() {
            return None;
        }
        let hopeless = self.calibration * progress.change > self.tolerance();
        if hopeless && self.settings.stopping == Stopping::Velocity {
            self.history.push(progress.change);
            return None;
        }
        // The relative rule has other units than the estimate, so it is calibrated first and then from time to time.
        let relative = self.settings.stopping == Stopping::Relative;
        if hopeless && relative && self.iterations % RECALIBRATION != 1 {
            self.history.push(self.calibration * progress.change);
            return None;
        }
        let residual = self.measure(backend);
        if let Some(status) = self.verdict(residual) {
            return Some(self.report(status, residual));
        }
        self.calibration = (residual / progress.change).min(if relative { f64::MAX } else { 2.0 });
        self.history.push(residual);
        None
    }

    /// Whether only the fine tolerance can end the solve yet.
    pub(super) fn is_early(&self) -> bool {
        self.iterations < self.settings.least_iterations.min(self.settings.max_iterations)
    }

    fn tolerance(&self) -> f64 {
        let Settings { tolerance, fine_tolerance, .. } = *self.settings;
        if self.is_early() { fine_tolerance.min(tolerance) } else { tolerance }
    }

    pub(super) fn iterations(&self) -> u64 {
        self.iterations
    }

    /// As [`record`](Self::record), for an iteration that has [settled](Backend::settle) contacts to this `residual`.
    pub(super) fn record_settling(&mut self, backend: &mut dyn Backend, residual: f64) -> Option<Report> {
        self.iterations += 1;
        if let Some(status) = self.verdict(residual) {
            return Some(self.report(status, residual));
        }
        if self.iterations >= self.settings.max_iterations {
            return Some(self.stop(backend, Status::IterationLimit));
        }
        self.history.push(residual);
        None
    }

    /// Ends the solve, with the status `otherwise` unless the residual decides it.
    pub(super) fn stop(&mut self, backend: &mut dyn Backend, otherwise: Status) -> Report {
        let residual = self.measure(backend);
        self.report(self.verdict(residual).unwrap_or(otherwise), residual)
    }

    fn verdict(&self, residual: f64) -> Option<Status> {
        if !residual.is_finite() {
            return Some(Status::Diverged);
        }
        (residual <= self.tolerance()).then_some(Status::Converged)
    }

    fn measure(&self, backend: &mut dyn Backend) -> f64 {
        if self.settings.stopping == Stopping::Velocity {
            return backend.velocity_residual(self.settings.law);
        }
        if self.settings.stopping == Stopping::Relative {
            return backend.relative_residual(self.settings.law).unwrap_or(f64::NAN);
        }
        let Optimality { primal, dual, largest_gap, mean_gap } = backend.optimality(self.settings.law);
        let gap = if self.settings.stopping == Stopping::PublishedMax { largest_gap } else { mean_gap };
        // `max` drops NaN, which only the sum carries.
        if mean_gap.is_nan() { f64::NAN } else { primal.max(dual).max(gap) }
    }

    fn report(&mut self, status: Status, residual: f64) -> Report {
        self.history.push(residual);
        Report {
            status,
            iterations: self.iterations,
            inner_iterations: 0,
            residual,
            history: std::mem::take(&mut self.history),
        }
    }
}
