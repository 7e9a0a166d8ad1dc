//! Checks what a stepper is given, and prepares its first step.

use contact_model::SimdLevel;
use contact_model::tiled::System;
use partition::Group;

use crate::census::Census;
use crate::contacts::inherit_overlaps;
use crate::motion::{Motion, refresh_ghosts};
use crate::neighbours::{Crowded, Neighbours, enclose_new_bodies, rebuild};
use crate::state::State;
use crate::{Bodies, Profile, Settings, SetupError, World};

pub(crate) fn prepare(world: World, mut bodies: Bodies, settings: Settings, group: Group) -> Result<State, SetupError> {
    settings.validate()?;
    world.validate()?;
    bodies.drop_ghosts();
    agree_on_fault(&group, bodies.first_fault(&world.materials))?;
    bodies.weigh(&world.materials);

    let mut state = State {
        census: Census::take(&group, &bodies),
        faces: world.faces(),
        system: System::new(settings.simd.unwrap_or_else(SimdLevel::best)),
        motion: Motion::default(),
        neighbours: Neighbours::default(),
        profile: Profile::default(),
        group,
        settings,
        world,
        bodies,
    };
    // The motion travels with the bodies, and has no other use yet, so it carries the mark of the new ones.
    state.motion.rest(state.bodies.len());
    for (mark, envelope) in state.motion.travel.iter_mut().zip(&state.bodies.envelopes) {
        mark[0] = f64::from(envelope.radius < 0.0);
    }
    enclose_new_bodies(&mut state);
    rebuild(&mut state).map_err(|Crowded(limit)| SetupError::Crowded { limit })?;
    let mut marks: Vec<[f64; 3]> = std::mem::take(&mut state.motion.travel);
    refresh_ghosts(&state.group, &state.neighbours.halo, &mut marks, state.bodies.len());
    inherit_overlaps(&mut state, |body| marks[body][0] > 0.0);
    Ok(state)
}

/// Fails on all ranks with the fault of the least id.
fn agree_on_fault(group: &Group, fault: Option<(u64, String)>) -> Result<(), SetupError> {
    let id: u64 = group.all_reduce(fault.as_ref().map_or(u64::MAX, |&(id, _)| id), u64::min);
    match group.first_error(fault.filter(|&(own, _)| own == id).map(|(_, reason)| reason.into_bytes())) {
        Some(reason) => Err(SetupError::Body { id, reason: String::from_utf8_lossy(&reason).into_owned() }),
        None => Ok(()),
    }
}
