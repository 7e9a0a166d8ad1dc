//! Solves for the contacts' impulses, in rounds, until the paths that they give leave no overlap past the limit.
//!
//! An impulse can kick a body into a pair that was not in the problem. Such pairs are added, and the next round goes on
//! from the last one's impulses.

use ccp_solvers::{Report, Status};

use crate::contacts::{Goal, Verdict, admit, admit_more, verify};
use crate::neighbours::{Renewal, cover_paths};
use crate::pace::Play;
use crate::profile::Phase;
use crate::solve::{Effort, press_on, solve};
use crate::state::State;
use crate::walls::bearings;
use crate::{StepError, impacts, wedge};

/// The factor on the tolerance when meeting it was not enough for the overlap limit.
const TIGHTENING: f64 = 0.25;
/// After this many such rounds, the overlap is not the solver's doing.
const MOST_TIGHTENINGS: u32 = 24;

/// One problem to solve.
pub(crate) struct Task {
    pub(crate) goal: Goal,
    pub(crate) step: f64,
    /// The largest speed of a body, a rim or a wall.
    pub(crate) speed: f64,
    /// The speed of approach below which nothing rebounds.
    pub(crate) rebound_threshold: f64,
    pub(crate) play: Play,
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
    let warm: bool = task.goal == Goal::Motion && state.settings.warm_start;
    let strongest: f64 = admit(state, warm, task.play);
    state.profile.lap(Phase::Admit);

    if task.goal == Goal::Motion {
        bearings::find(state, task);
        impacts::strike(state, task)?;
    }

    let mut effort = Effort::new(task, task.speed.max(strongest * task.step));
    let (mut renewal, mut tightenings): (Renewal, u32) = (Renewal::Fit, 0);
    loop {
        let report: Report = solve(state, task, &mut effort)?;
        state.motion.follow_kicks(&state.bodies, &state.world, task.step);
        state.profile.lap(Phase::Verify);
        let dropped: bool = cover_paths(state, renewal)?;
        if report.status == Status::Diverged {
            return Err(StepError::Diverged { bodies: wedge::most_loaded(state) });
        }
        let Verdict { deepest, missed, breached, past_limit } = verify(state);
        state.profile.lap(Phase::Verify);

        let sound: bool = report.converged() && !(dropped || past_limit);
        let hopeless: bool = effort.is_spent() || report.status == Status::Stalled || tightenings == MOST_TIGHTENINGS;
        let pressing: bool = !hopeless && press_on(state, &mut effort);
        let added: bool = !hopeless && (missed || pressing || !sound) && admit_more(state);
        state.profile.lap(Phase::Admit);
        if hopeless || sound && !(added || pressing) {
            let outcome = Outcome {
                iterations: effort.iterations,
                residual: report.residual,
                converged: sound,
                deepest_overlap: deepest,
            };
            let suspect: bool = !report.converged() && (past_limit || task.goal != Goal::Motion);
            return if suspect { wedge::check(state, task).map(|()| outcome) } else { Ok(outcome) };
        }

        if !report.converged() {
            effort.precision_ran_out();
        } else if breached || past_limit && !added {
            let tolerance: f64 = effort.solver.tolerance;
            effort.solver.tolerance = TIGHTENING * tolerance.min(report.residual.max(1e-3 * tolerance));
            tightenings += 1;
        }
        if dropped {
            renewal = Renewal::Grow;
        }
    }
}
