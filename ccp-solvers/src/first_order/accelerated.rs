//! Gauss-Seidel sweeps in the metric of each contact's diagonal block, with Nesterov momentum.

use super::active_set::{self, ActiveSet};
use super::bursts;
use super::momentum::Momentum;
use super::monitor::Monitor;
use crate::backend::{Backend, Burst, Length, Order, Sweep};
use crate::{Report, Settings};

pub(super) fn solve(backend: &mut dyn Backend, settings: &Settings, mut monitor: Monitor<'_>) -> Report {
    let mut momentum = Momentum::new(settings.restart).with_head_start().cooling_after(settings.least_iterations);
    let plain =
        Sweep { settled: active_set::settled(settings), ..Sweep::new(Order::Forward, Length::Safe, settings.law) };
    let burst =
        Burst { theta: momentum.theta(), cools_after: settings.least_iterations, ..bursts::of(plain, settings) };
    if let Some(report) = bursts::solve(backend, burst, &mut monitor) {
        return report;
    }
    let mut active_set = ActiveSet::default();
    loop {
        if monitor.can_look_away() {
            backend.sweep(&Sweep { momentum: momentum.beta(), observed: false, ..plain });
            monitor.look_away();
            momentum.go_on();
            continue;
        }
        let progress = backend.sweep(&Sweep { momentum: momentum.beta(), ..plain });
        if let Some(report) = monitor.record(backend, &progress) {
            return report;
        }
        if let Some(report) = active_set.attempt(backend, &plain, &progress, &mut monitor) {
            return report;
        }
        momentum.advance(&progress);
    }
}
