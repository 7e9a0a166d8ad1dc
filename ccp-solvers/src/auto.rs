//! Chooses between sweeps and Newton systems by trying the cheaper first.
//!
//! Sweeps run in bursts of doubling length. After each, their rate so far says how many more they would need, and the
//! symbolic analysis says what the second-order methods would cost. Nothing is timed, so the choice is reproducible.

use crate::linear::System;
use crate::reference::Reference;
use crate::small::Triple;
use crate::{Law, Problem, Report, Settings, SettingsError, Status, iterate};

const FIRST_BURST: u64 = 8;
/// The iterations that an interior point method usually takes, and the sweeps that each costs besides its
/// factorisation.
const ITERATIONS: f64 = 20.0;
const OVERHEAD: f64 = 5.0;
/// Sweeps slow down as they go, so only this share of the second-order methods' cost is staked on them.
const STAKE: f64 = 0.2;
/// Where no factorisation is affordable, a Krylov method takes over after this many sweeps, or half of all that are
/// allowed.
const MOST_SWEEPS: u64 = 20_000;

/// Where the sweeps have got to, and the system to go on with unless they finished.
pub(crate) struct Head<'a> {
    pub impulses: Vec<Triple>,
    pub report: Report,
    pub system: Option<System<'a>>,
}

pub(crate) fn sweep<'a>(
    problem: &'a Problem,
    settings: &Settings,
    start: Vec<Triple>,
) -> Result<Head<'a>, SettingsError> {
    let coupling = problem.coupling(settings.law);
    let mut backend = Reference::new(problem, settings.law, start.clone());
    let mut burst = |sweeps: u64| iterate(&mut backend, &Settings { max_iterations: sweeps, ..settings.clone() });
    let most: u64 = if settings.tolerance > 0.0 { MOST_SWEEPS.min(settings.max_iterations.div_ceil(2)) } else { 0 };
    let mut report = burst(if most > 0 { FIRST_BURST.min(most) } else { settings.max_iterations })?;
    if report.converged() || report.iterations == settings.max_iterations {
        return Ok(Head { impulses: backend.into_impulses(), report, system: None });
    }
    let system = System::new(Some(coupling), &problem.diagonal, settings)?;
    let rival = match &system {
        System::Direct(direct) => {
            ITERATIONS * (OVERHEAD + direct.cost(settings.law == Law::Relaxed) / coupling.sweep_cost())
        }
        System::Krylov(_) => f64::INFINITY,
    };
    let mut needed = f64::INFINITY;
    while report.status == Status::IterationLimit && report.iterations < most {
        let spent = report.iterations as f64;
        if 2.0 * spent > STAKE * rival && (spent + needed > rival || needed > 2.0 * spent) {
            break;
        }
        let sweeps = if rival.is_finite() { report.iterations } else { most };
        let next = burst(sweeps.min(most - report.iterations))?;
        let rate = libm::log(report.residual / next.residual).max(0.0) / next.iterations as f64;
        needed = libm::log(next.residual / settings.tolerance) / rate;
        report = report.followed_by(next);
    }
    let impulses = if report.status == Status::Diverged { start } else { backend.into_impulses() };
    Ok(Head { impulses, system: (!report.converged()).then_some(system), report })
}
