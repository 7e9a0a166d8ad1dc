//! Pushes initial overlaps apart in position only, a little in each step.
//!
//! It is the step's own problem with no velocity, gravity or friction: the least displacement, weighted by mass, that
//! shrinks each overlap and makes no other.

use ccp_solvers::Settings;
use rayon::prelude::*;

use crate::StepError;
use crate::contacts::{Contact, Goal, inherit_overlaps};
use crate::integrate::{advance_poses, carry_spins};
use crate::links::Point;
use crate::neighbours::{Side, Tile};
use crate::pace::overlap_tolerance;
use crate::resolve::{Outcome, Task, resolve};
use crate::state::State;

/// Initial overlaps deeper than this share of the limit are pushed apart.
const DEEP: f64 = 0.8;
/// They are pushed to this share of it.
const RESIDUE: f64 = 0.4;

/// Whether any initial overlap is still too deep.
pub(crate) fn is_needed(state: &State) -> bool {
    let deep: f64 = DEEP * state.settings.max_overlap;
    let in_tile = |tile: &Tile| -> bool {
        let too_deep = |point: Point| {
            let sides = tile.sides(point.link.members);
            // A wall is not pushed out of a fixed body.
            let held = matches!(sides.1, Side::Wall(_)) && state.bodies.matter[sides.0].inverse_mass == 0.0;
            !held && point.allowance > deep * state.bodies.least_radius(sides)
        };
        let any: bool = tile.contacts.iter().any(|contact| contact.allowance > 0.0)
            || tile.points.iter().any(|point| point.allowance > 0.0);
        any && tile.all_points(&state.bodies.balls).any(too_deep)
    };
    state.group.any(state.neighbours.tiles.par_iter().any(in_tile))
}

/// Moves the bodies apart within `max_iterations`.
pub(crate) fn separate(state: &mut State, step: f64, max_iterations: u64) -> Result<Outcome, StepError> {
    let mut solver = Settings::default();
    (solver.tolerance, solver.max_iterations) =
        (overlap_tolerance(&state.census, &state.settings, step), max_iterations);
    let goal = Goal::Separation { residue: RESIDUE * state.settings.max_overlap };
    // Impulses add up along chains of bodies, with no warm start to tell how far. If this guess is low, `f64` takes over.
    let task = Task {
        goal,
        step,
        speed: 100.0 * solver.tolerance,
        rebound_threshold: f64::INFINITY,
        play: Default::default(),
        solver,
    };

    state.neighbours.tiles.par_iter_mut().for_each(|tile| {
        tile.aside.0 = tile.contacts.iter().copied().filter(Contact::is_remembered).collect();
        tile.aside.1 = tile.points.iter().copied().filter(Point::is_remembered).collect();
    });
    state.motion.rest(&state.bodies, &state.world);
    state.motion.separating = true;
    let outcome: Result<Outcome, StepError> = resolve(state, &task);
    state.motion.separating = false;
    state.neighbours.tiles.par_iter_mut().for_each(|tile| {
        (tile.contacts, tile.points) = std::mem::take(&mut tile.aside);
        tile.index_contacts();
    });
    if outcome.is_ok() {
        carry_spins(state);
        advance_poses(state);
        inherit_overlaps(state, |_, _| true);
    }
    outcome
}
