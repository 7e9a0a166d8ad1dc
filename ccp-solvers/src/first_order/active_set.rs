//! Finishes a solve by sweeping only the few contacts that hold it up.
//!
//! Whole sweeps with momentum remove the errors that span many bodies, and keep stirring up local ones as they do. In a
//! pile, half of them would go to a tail in which all but a few contacts are within the tolerance.

use super::monitor::Monitor;
use crate::backend::{Backend, Progress, Sweep};
use crate::{Report, Settings, Stopping};

/// The share of unsettled contacts below which they are taken on their own.
const FEW: f64 = 0.025;
/// If they outlast this many iterations, their error is not local.
const PATIENCE: u32 = 10;

/// The residual at which a contact counts as settled.
pub(super) fn settled(settings: &Settings) -> f64 {
    let applies = settings.stopping == Stopping::Velocity && settings.tolerance > 0.0;
    if applies { settings.tolerance } else { f64::INFINITY }
}

#[derive(Default)]
pub(super) struct ActiveSet {
    /// After a failure, the whole sweeps get a third more iterations before the next attempt.
    next_attempt: u64,
}

impl ActiveSet {
    /// Settles them if `progress` shows few enough, and returns the report if that ends the solve.
    pub(super) fn attempt(
        &mut self,
        backend: &mut dyn Backend,
        sweep: &Sweep,
        progress: &Progress,
        monitor: &mut Monitor<'_>,
    ) -> Option<Report> {
        let few = progress.unsettled > 0.0 && progress.unsettled < FEW;
        if !few || monitor.is_early() || monitor.iterations() < self.next_attempt {
            return None;
        }
        for _ in 0..PATIENCE {
            let residual = backend.settle(sweep)?;
            if let Some(report) = monitor.record_settling(backend, residual) {
                return Some(report);
            }
        }
        self.next_attempt = monitor.iterations() + monitor.iterations() / 3;
        None
    }
}
