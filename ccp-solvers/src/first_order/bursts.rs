//! Hands a method's scalar control to a back end that offers [bursts](Backend::burst), and judges only where they pause.

use super::monitor::Monitor;
use crate::backend::{Backend, Burst, Length, Sweep};
use crate::{Method, Report, Settings, Status, Stopping};

/// The iterations of the method in `settings`, which begin with `sweep`.
pub(super) fn of(sweep: Sweep, settings: &Settings) -> Burst {
    Burst {
        sweep,
        resumes: false,
        symmetric: settings.method == Method::Pgs && settings.symmetric,
        accelerated: matches!(settings.method, Method::Auto | Method::Apgd),
        theta: 1.0,
        cools_after: 0,
        restart: settings.restart,
        search: None,
        iterations: settings.max_iterations,
        stopping: settings.stopping,
        threshold: None,
    }
}

/// Solves in bursts, or returns `None` with nothing done.
pub(super) fn solve(backend: &mut dyn Backend, mut burst: Burst, monitor: &mut Monitor<'_>) -> Option<Report> {
    if burst.stopping == Stopping::Relative {
        return None;
    }
    let mut estimates: Vec<f64> = Vec::new();
    loop {
        (burst.iterations, burst.threshold) = monitor.next_look();
        let (last, progress) = backend.burst(&burst, &mut estimates)?;
        estimates.pop();
        monitor.pass_over(&mut estimates);
        if let Some(report) = monitor.record(backend, &progress) {
            return Some(report);
        }
        if let (Some(search), Length::Uniform(length)) = (burst.search, last.length)
            && length < search.shortest_step
        {
            return Some(monitor.stop(backend, Status::Stalled));
        }
        burst.resumes = true;
    }
}
