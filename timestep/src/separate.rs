//! Pushes initial overlaps apart in position only, a little in each step.
//!
//! It is the step's own problem with no velocity, gravity or friction: the least displacement, weighted by mass, that
//! shrinks each overlap and makes no other.

use ccp_solvers::Settings;
use rayon::prelude::*;

use crate::StepError;
use crate::contacts::{Contact, Goal, inherit_overlaps, smaller_radius};
use crate::integrate::advance_positions;
use crate::neighbours::{Side, Tile};
use crate::pace::overlap_tolerance;
use crate::ranks::{least_ids, sum_tiles};
use crate::resolve::{Outcome, Task, resolve};
use crate::state::State;
use crate::vector::{dot, greater, squared};

/// Initial overlaps deeper than this share of the limit are pushed apart.
const DEEP: f64 = 0.8;
/// They are pushed to this share of it.
const RESIDUE: f64 = 0.4;
/// The work that the impulses claim over the energy that they deliver, past which there is taken to be no solution.
const FUTILE: f64 = 100.0;

/// Whether any initial overlap is still too deep.
pub(crate) fn is_needed(state: &State) -> bool {
    let deep: f64 = DEEP * state.settings.max_overlap;
    let in_tile = |tile: &Tile| -> bool {
        let radius = |contact: &Contact| smaller_radius(&state.bodies.balls, tile.sides(contact.candidate));
        tile.contacts.iter().any(|contact| contact.allowance > 0.0 && contact.allowance > deep * radius(contact))
    };
    state.group.any(state.neighbours.tiles.par_iter().any(in_tile))
}

/// Moves the bodies apart within `max_iterations`.
pub(crate) fn separate(state: &mut State, step: f64, max_iterations: u64) -> Result<Outcome, StepError> {
    let mut solver = Settings::default();
    (solver.tolerance, solver.max_iterations) =
        (overlap_tolerance(&state.census, &state.settings, step), max_iterations);
    let goal = Goal::Separation { residue: RESIDUE * state.settings.max_overlap };
    // Impulses add up along chains of bodies, with no warm start to tell how far, so the speed is unknown.
    let task = Task { goal, step, speed: f64::INFINITY, solver };

    state.neighbours.tiles.par_iter_mut().for_each(|tile| tile.parked.clone_from(&tile.contacts));
    state.motion.rest(state.bodies.len());
    let outcome: Result<Outcome, StepError> = resolve(state, &task)
        .and_then(|outcome| if outcome.converged { Ok(outcome) } else { wedge(state, &task).map(|()| outcome) });
    state.neighbours.tiles.par_iter_mut().for_each(|tile| {
        tile.contacts = std::mem::take(&mut tile.parked);
        tile.index_contacts();
    });
    if outcome.is_ok() {
        advance_positions(state);
        inherit_overlaps(state, |_| true);
    }
    outcome
}

/// Fails if the impulses of an unconverged solve show that it has no solution.
///
/// At a solution, Σ γ × (the opening asked for) equals Σ m |d|². Where there is no room, the impulses grow without bound
/// and cancel on each body, so the first sum outgrows the second.
fn wedge(state: &State, task: &Task) -> Result<(), StepError> {
    let State { group, bodies, neighbours, motion, .. } = state;
    let claim = |tile: &Tile, contact: &Contact| -> f64 {
        let room: f64 = task.goal.room(contact, smaller_radius(&bodies.balls, tile.sides(contact.candidate)));
        -dot(contact.force, contact.normal) * room
    };
    let of_tile = |(index, tile): (usize, &Tile)| -> [f64; 2] {
        let energy = |body: usize| squared(motion.kicks[body].linear) * bodies.matter[body].inverse_mass;
        [
            tile.contacts.iter().map(|contact| claim(tile, contact)).sum(),
            neighbours.tiling().range(index).map(energy).sum(),
        ]
    };
    let [claimed, delivered]: [f64; 2] = sum_tiles(group, neighbours.tiles.iter().enumerate().map(of_tile));
    if claimed <= FUTILE * delivered {
        return Ok(());
    }

    let contacts = || neighbours.tiles.iter().flat_map(|tile| tile.contacts.iter().map(move |contact| (tile, contact)));
    let heaviest: f64 = group.max(contacts().map(|(_, contact)| squared(contact.force)).fold(0.0, greater));
    let loaded = contacts().filter(|(_, contact)| squared(contact.force) >= 0.1 * heaviest);
    let involved = loaded.flat_map(|(tile, contact)| match tile.sides(contact.candidate) {
        (own, Side::Body(other)) => [own, other],
        (own, Side::Face(_)) => [own, own],
    });
    Err(StepError::Wedged { bodies: least_ids(group, involved.map(|body| bodies.ids[body])) })
}
