//! Projected Gauss-Jacobi and Gauss-Seidel: the same sweep, repeated.

use super::bursts;
use super::monitor::Monitor;
use crate::backend::{Backend, Length, Order, Progress, Sweep};
use crate::{Report, Settings};

pub(super) fn jacobi(backend: &mut dyn Backend, settings: &Settings, monitor: Monitor<'_>) -> Report {
    // No fixed ω suits every packing: 1 and 0.5 both diverge on a close one.
    let length = settings.omega.map_or(Length::Safe, Length::Trace);
    repeat(backend, settings, monitor, length, &[Order::Simultaneous])
}

pub(super) fn gauss_seidel(backend: &mut dyn Backend, settings: &Settings, monitor: Monitor<'_>) -> Report {
    let orders: &[Order] = if settings.symmetric { &[Order::Forward, Order::Backward] } else { &[Order::Forward] };
    repeat(backend, settings, monitor, Length::Trace(settings.omega.unwrap_or(1.0)), orders)
}

fn repeat(
    backend: &mut dyn Backend,
    settings: &Settings,
    mut monitor: Monitor<'_>,
    length: Length,
    orders: &[Order],
) -> Report {
    let first = Sweep { blend: settings.rho, ..Sweep::new(orders[0], length, settings.law) };
    if let Some(report) = bursts::solve(backend, bursts::of(first, settings), &mut monitor) {
        return report;
    }
    loop {
        let mut progress = Progress::default();
        for &order in orders {
            let sweep = Sweep::new(order, length, settings.law);
            progress = backend.sweep(&Sweep { blend: settings.rho, observed: monitor.observes(), ..sweep });
        }
        if let Some(report) = monitor.record(backend, &progress) {
            return report;
        }
    }
}
