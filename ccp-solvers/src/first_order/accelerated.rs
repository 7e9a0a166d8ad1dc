//! Gauss-Seidel sweeps in the metric of each contact's diagonal block, with Nesterov momentum.

use super::bursts;
use super::momentum::Momentum;
use super::monitor::Monitor;
use crate::backend::{Backend, Length, Order, Progress, Sweep};
use crate::{Report, Settings};

pub(super) fn solve(backend: &mut dyn Backend, settings: &Settings, mut monitor: Monitor<'_>) -> Report {
    let mut momentum = Momentum::new(settings.restart);
    let plain = Sweep::new(Order::Forward, Length::Safe, settings.law);
    if let Some(report) = bursts::solve(backend, bursts::of(plain, settings), &mut monitor) {
        return report;
    }
    loop {
        let progress: Progress = backend.sweep(&Sweep { momentum: momentum.beta(), ..plain });
        if let Some(report) = monitor.record(backend, &progress) {
            return report;
        }
        momentum.advance(&progress);
    }
}
