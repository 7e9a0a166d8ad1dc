//! Solves for the contacts' impulses, in rounds, until the paths that they give leave no overlap past the limit.
//!
//! An impulse can kick a body into a pair that was not in the problem. Such pairs are added, and the next round goes on
//! from the last one's impulses.

use ccp_solvers::{Report, Status};
use contact_model::tiled::{Kick, Precision};
use rayon::prelude::*;

use crate::StepError;
use crate::contacts::{Goal, Problem, Verdict, admit, admit_more, verify};
use crate::neighbours::{Renewal, cover_paths};
use crate::pace::precision;
use crate::profile::Phase;
use crate::ranks::Link;
use crate::state::State;
use crate::vector::scale;

/// A solve in `f32` that takes this many iterations may be at the limit of its resolution, and goes on in `f64`.
const SINGLE_PATIENCE: u64 = 1000;
/// The factor on the tolerance when meeting it was not enough for the overlap limit.
const TIGHTENING: f64 = 0.25;

/// One problem to solve.
pub(crate) struct Task {
    pub(crate) goal: Goal,
    pub(crate) step: f64,
    /// The largest speed of a body or a rim.
    pub(crate) speed: f64,
    /// Its `max_iterations` are for all rounds together.
    pub(crate) solver: ccp_solvers::Settings,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    pub(crate) iterations: u64,
    pub(crate) residual: f64,
    pub(crate) converged: bool,
    pub(crate) deepest_overlap: f64,
}

/// Turns the free motion in `state` into the constrained one, and leaves the forces in the contacts.
pub(crate) fn resolve(state: &mut State, task: &Task) -> Result<Outcome, StepError> {
    cover_paths(state, Renewal::Fit)?;
    let strongest: f64 = admit(state, task.goal == Goal::Motion && state.settings.warm_start);
    state.profile.lap(Phase::Admit);

    let mut solver: ccp_solvers::Settings = task.solver.clone();
    let mut scale: f64 = task.speed.max(strongest * task.step);
    let (mut iterations, mut renewal): (u64, Renewal) = (0, Renewal::Fit);
    loop {
        let precision: Precision = precision(&state.census, &solver, scale);
        let left: u64 = task.solver.max_iterations - iterations;
        solver.max_iterations = if precision == Precision::Double { left } else { left.min(SINGLE_PATIENCE) };
        let report: Report = solve(state, task, &solver, precision);
        iterations += report.iterations;

        let dropped: bool = cover_paths(state, renewal)?;
        if report.status == Status::Diverged {
            return Err(StepError::Diverged { bodies: Vec::new() });
        }
        let Verdict { deepest, missed, breached } = verify(state);
        state.profile.lap(Phase::Verify);
        let converged: bool = report.converged() && !(dropped || missed || breached);
        if converged || iterations >= task.solver.max_iterations || report.status == Status::Stalled {
            return Ok(Outcome { iterations, residual: report.residual, converged, deepest_overlap: deepest });
        }

        if !report.converged() {
            scale = f64::INFINITY;
        } else if breached {
            solver.tolerance = TIGHTENING * solver.tolerance.min(report.residual.max(1e-3 * solver.tolerance));
        }
        if dropped {
            renewal = Renewal::Grow;
        }
        admit_more(state);
        state.profile.lap(Phase::Admit);
    }
}

/// One round: assembles the present contacts, solves, and follows the impulses.
fn solve(state: &mut State, task: &Task, solver: &ccp_solvers::Settings, precision: Precision) -> Report {
    let State { group, world, faces, bodies, motion, neighbours, system, profile, .. } = state;
    let (layout, ranks) = (&neighbours.layout, Link(group));
    let problem = Problem { tiles: &neighbours.tiles, bodies, motion, world, faces, goal: task.goal, step: task.step };
    system.assemble(layout, &problem, precision, &ranks);
    profile.lap(Phase::Assemble);

    let report: Report =
        ccp_solvers::iterate(&mut *system.backend(layout, &ranks), solver).expect("the settings are valid");
    profile.lap(Phase::Solve);

    motion.kicks.resize(bodies.len(), Kick::default());
    system.kicks(layout, &ranks, &mut motion.kicks);
    motion.follow_kicks(bodies, task.step);
    let rate: f64 = 1.0 / task.step;
    neighbours.tiles.par_iter_mut().enumerate().for_each(|(index, tile)| {
        for (place, contact) in tile.contacts.iter_mut().enumerate() {
            contact.force = scale(system.impulse(index, place), rate);
        }
    });
    profile.lap(Phase::Verify);
    report
}
