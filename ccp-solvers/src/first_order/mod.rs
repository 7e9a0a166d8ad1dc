//! The first-order methods, as scalar control over a [`Backend`].

mod accelerated;
mod active_set;
mod apgd;
mod bursts;
mod momentum;
mod monitor;
mod stationary;

use crate::backend::Backend;
use crate::{Method, Report, Settings, SettingsError, Stopping};
use monitor::Monitor;

/// Runs a first-order method on `backend`, which is left holding the impulses.
///
/// At least one iteration is taken, so that a warm start within the tolerance still follows its problem.
pub fn iterate(backend: &mut dyn Backend, settings: &Settings) -> Result<Report, SettingsError> {
    settings.validate()?;
    if settings.stopping == Stopping::Relative && backend.relative_residual(settings.law).is_none() {
        return Err(SettingsError::new("stopping", "relative", "a rule that this back end can measure"));
    }
    let monitor = Monitor::new(settings);
    Ok(match settings.method {
        Method::Auto => accelerated::solve(backend, settings, monitor),
        Method::Pgj => stationary::jacobi(backend, settings, monitor),
        Method::Pgs => stationary::gauss_seidel(backend, settings, monitor),
        Method::Apgd => apgd::solve(backend, settings, monitor),
        Method::Scip | Method::Pdip | Method::Newton => {
            return Err(SettingsError::choice("method", settings.method, "a first-order one on this back end"));
        }
    })
}
