//! Accelerated projected gradient descent, with a backtracking search for the local Lipschitz constant L.
//!
//! A step d of length 1/L is accepted if dᵀ A d ≤ L |d|². That equals the published comparison of objectives, whose
//! cancellation stalls it near a residual of 1e-9.

use super::momentum::Momentum;
use super::monitor::Monitor;
use crate::backend::{Backend, Length, Order, Progress, Sweep};
use crate::{Report, Settings, Status, Stopping};

/// The step length below which the earlier version of the paper gives up.
const PUBLISHED_SHORTEST_STEP: f64 = 1e-9;
/// L shrinks by this after each step, so that the search can find a longer one again.
const RELAXATION: f64 = 0.97;
/// How far L may leave the largest diagonal entry. Beyond that, only rounding moves it.
const RANGE: f64 = 1e9;

pub(super) fn solve(backend: &mut dyn Backend, settings: &Settings, mut monitor: Monitor<'_>) -> Report {
    let mut momentum = Momentum::new(settings.restart);
    let diagonal: f64 = Some(backend.largest_diagonal()).filter(|&entry| entry > 0.0).unwrap_or(1.0);
    let mut lipschitz: f64 = 2.0 * diagonal;
    loop {
        let length: f64 = 1.0 / lipschitz;
        let step = Sweep::new(Order::Simultaneous, Length::Uniform(length), settings.law);
        let progress: Progress = backend.sweep(&Sweep { momentum: momentum.beta(), trial: true, ..step });
        if progress.curvature > progress.travel && lipschitz < RANGE * diagonal {
            backend.undo();
            lipschitz *= 2.0;
            continue;
        }
        if let Some(report) = monitor.record(backend, &progress) {
            return report;
        }
        if monitor.observes() && settings.stopping == Stopping::PublishedMax && length < PUBLISHED_SHORTEST_STEP {
            return monitor.stop(backend, Status::Stalled);
        }
        momentum.advance(&progress);
        lipschitz = (RELAXATION * lipschitz).max(diagonal / RANGE);
    }
}
