//! Accelerated projected gradient descent, with a backtracking search for the local Lipschitz constant L.
//!
//! A step d of length 1/L is accepted if dᵀ A d ≤ L |d|². That equals the published comparison of objectives, whose
//! cancellation stalls it near a residual of 1e-9.

use super::bursts;
use super::momentum::Momentum;
use super::monitor::Monitor;
use crate::backend::{Backend, Burst, Length, Order, Search, Sweep};
use crate::{Report, Settings, Status, Stopping};

/// The step length below which the earlier version of the paper gives up.
const PUBLISHED_SHORTEST_STEP: f64 = 1e-9;
/// L shrinks by this after each step, so that the search can find a longer one again. That needs restarts: Nesterov's
/// bound holds only for steps that never grow, and with β near 1 each overlong one excites modes that no longer decay.
const RELAXATION: f64 = 0.97;
/// How far L may leave the largest diagonal entry. Beyond that, only rounding moves it.
const RANGE: f64 = 1e9;

pub(super) fn solve(backend: &mut dyn Backend, settings: &Settings, mut monitor: Monitor<'_>) -> Report {
    let mut momentum = Momentum::new(settings.restart);
    let diagonal = Some(backend.largest_diagonal()).filter(|&entry| entry > 0.0).unwrap_or(1.0);
    let mut lipschitz = 2.0 * diagonal;
    let gives_up = monitor.observes() && settings.stopping == Stopping::PublishedMax;
    let shortest_step = if gives_up { PUBLISHED_SHORTEST_STEP } else { 0.0 };
    let relaxation = if settings.restart { RELAXATION } else { 1.0 };
    let search = Search { relaxation, least: diagonal / RANGE, most: RANGE * diagonal, shortest_step };
    let trial = |lipschitz: f64| -> Sweep {
        Sweep { trial: true, ..Sweep::new(Order::Simultaneous, Length::Uniform(1.0 / lipschitz), settings.law) }
    };
    let burst = Burst { search: Some(search), ..bursts::of(trial(lipschitz), settings) };
    if let Some(report) = bursts::solve(backend, burst, &mut monitor) {
        return report;
    }
    loop {
        let progress = backend.sweep(&Sweep { momentum: momentum.beta(), ..trial(lipschitz) });
        if progress.curvature > progress.travel && lipschitz < search.most {
            backend.undo();
            lipschitz *= 2.0;
            continue;
        }
        if let Some(report) = monitor.record(backend, &progress) {
            return report;
        }
        if 1.0 / lipschitz < search.shortest_step {
            return monitor.stop(backend, Status::Stalled);
        }
        momentum.advance(&progress);
        lipschitz = (search.relaxation * lipschitz).max(search.least);
    }
}
