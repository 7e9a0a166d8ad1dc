//! Checks what a stepper is given, and makes it ready to step: at the start, and after each change.

use contact_model::tiled::System;
use partition::Group;
use rayon::prelude::*;

use crate::census::Census;
use crate::contacts::inherit_overlaps;
use crate::motion::{Motion, refresh_ghosts};
use crate::neighbours::{Crowded, Former, Neighbours, Side, enclose_new_bodies, find_near_walls, rebuild};
use crate::state::State;
use crate::walls::Frame;
use crate::{Bodies, Body, Profile, Settings, SetupError, Wall, World};

pub(crate) fn prepare(
    mut world: World,
    mut bodies: Bodies,
    settings: Settings,
    group: Group,
) -> Result<State, SetupError> {
    settings.validate()?;
    crate::interior::check(&settings, &world, &group)?;
    world.prepare()?;
    let mut empty = Bodies::new();
    accept(&group, &world, &mut bodies, &mut empty)?;
    bodies.library = empty.library;
    let mut state = State {
        census: Census::take(&group, &bodies),
        system: System::new(settings.simd()),
        gpu: crate::device::open(&settings, &group)?,
        motion: Motion::default(),
        neighbours: Neighbours::default(),
        shells: Vec::new(),
        profile: Profile::default(),
        inner_iterations: 0,
        group,
        settings,
        world,
        bodies,
    };
    place_new_bodies(&mut state, None)?;
    Ok(state)
}

/// Checks and weighs bodies from outside, and makes their forms refer to the library of the `hosts`.
fn accept(group: &Group, world: &World, bodies: &mut Bodies, hosts: &mut Bodies) -> Result<(), SetupError> {
    bodies.drop_ghosts();
    agree_on_fault(group, bodies.first_fault(world))?;
    bodies.weigh(world);
    if group.any(bodies.shaped || hosts.shaped) {
        bodies.allow_shapes();
        hosts.allow_shapes();
        hosts.library.absorb(group, std::mem::take(&mut bodies.library), &mut bodies.forms);
    }
    Ok(())
}

/// Lists the neighbours of all bodies, and takes the overlaps of those without an envelope as initial ones.
fn place_new_bodies(state: &mut State, former: Option<Former>) -> Result<(), SetupError> {
    // The motion travels with the bodies, and has no other use yet, so it carries the mark of the new ones.
    state.motion.rest(&state.bodies, &state.world);
    for (mark, envelope) in state.motion.travel.iter_mut().zip(&state.bodies.envelopes) {
        mark[0] = f64::from(envelope.radius < 0.0);
    }
    enclose_new_bodies(state);
    rebuild(state, former).map_err(|Crowded(limit)| SetupError::Crowded { limit })?;
    let mut marks: Vec<[f64; 3]> = std::mem::take(&mut state.motion.travel);
    refresh_ghosts(&state.group, &state.neighbours.halo, &mut marks, state.bodies.len());
    let is_new = |body: usize| -> bool { marks[body][0] > 0.0 };
    inherit_overlaps(state, |own, side| is_new(own) || matches!(side, Side::Body(other) if is_new(other)));
    Ok(())
}

/// Removes the bodies that `leaves` picks and adds `arrivals`. Returns the removed ones of this rank, by id.
pub(crate) fn exchange(
    state: &mut State,
    leaves: impl Fn(&Body) -> bool + Sync,
    mut arrivals: Bodies,
) -> Result<Vec<Body>, SetupError> {
    let State { group, world, bodies, .. } = state;
    let leaving: Vec<bool> = (0..bodies.len())
        .into_par_iter()
        .with_min_len(crate::motion::GRAIN)
        .map(|index| leaves(&bodies.get(index)))
        .collect();
    if !group.any(leaving.contains(&true) || !arrivals.is_empty()) {
        return Ok(Vec::new());
    }
    accept(group, world, &mut arrivals, bodies)?;
    agree_on_fault(
        group,
        repeated_id(group, bodies, &leaving, &arrivals).map(|id| (id, "its id is in use".to_owned())),
    )?;

    let mut removed: Vec<Body> =
        (0..bodies.len()).filter(|&index| leaving[index]).map(|index| bodies.get(index)).collect();
    removed.sort_unstable_by_key(|body| body.id);
    let former = Former::new(bodies.ids.clone(), &leaving);
    bodies.exchange(&leaving, arrivals);
    state.census = Census::take(&state.group, &state.bodies);
    place_new_bodies(state, Some(former))?;
    Ok(removed)
}

/// The least id that an arrival shares with a body that stays on any rank, or with another arrival of its own rank.
fn repeated_id(group: &Group, bodies: &Bodies, leaving: &[bool], arrivals: &Bodies) -> Option<u64> {
    let staying = || bodies.ids.iter().zip(leaving).filter(|(_, leaves)| !**leaves).map(|(&id, _)| id);
    let mut new: Vec<u64> = arrivals.ids.clone();
    new.sort_unstable();
    let twice: Option<u64> = new.windows(2).find(|ids| ids[0] == ids[1]).map(|ids| ids[0]);
    // New ids usually rise, and then none needs to travel.
    let highest: u64 = group.all_reduce(staying().max().unwrap_or(0), u64::max);
    let mut doubtful: Vec<u64> = group.all_gather(&new[..new.partition_point(|&id| id <= highest)]).concat();
    doubtful.sort_unstable();
    staying().filter(|id| doubtful.binary_search(id).is_ok()).chain(twice).min()
}

/// Puts `wall` in place of the one at `index`. Returns whether it may now overlap bodies.
pub(crate) fn replace_wall(state: &mut State, index: usize, mut wall: Wall) -> Result<bool, SetupError> {
    wall.prepare(index, &state.world.materials)?;
    wall.feel_pivot(&state.world.walls[index]);
    let old: Wall = std::mem::replace(&mut state.world.walls[index], wall);
    let new: &Wall = &state.world.walls[index];
    let shares_mesh: bool = old.obstacle.as_mesh().zip(new.obstacle.as_mesh()).is_some_and(|(a, b)| std::ptr::eq(a, b));
    let same_shape = shares_mesh || old.obstacle == new.obstacle;
    let reshaped = old.active != new.active || Frame::of(&old) != Frame::of(new) || !same_shape;
    let yielding_changed = old.yields() != new.yields();
    if reshaped {
        state.world.wall_contacts.retain(|contact| !contact.walls.contains(&index));
    }
    if let Some(shell) = state.shells.get_mut(index).filter(|_| !same_shape) {
        *shell = None;
    }
    if yielding_changed {
        place_new_bodies(state, None)?;
    }
    if reshaped {
        state.motion.rest(&state.bodies, &state.world);
        find_near_walls(state, true);
        inherit_overlaps(state, |_, side| matches!(side, Side::Wall(wall) if wall == index));
    }
    Ok(reshaped)
}

/// Fails on all ranks with the fault of the least id.
pub(crate) fn agree_on_fault(group: &Group, fault: Option<(u64, String)>) -> Result<(), SetupError> {
    let id: u64 = group.all_reduce(fault.as_ref().map_or(u64::MAX, |&(id, _)| id), u64::min);
    match group.first_error(fault.filter(|&(own, _)| own == id).map(|(_, reason)| reason.into_bytes())) {
        Some(reason) => Err(SetupError::Body { id, reason: String::from_utf8_lossy(&reason).into_owned() }),
        None => Ok(()),
    }
}
