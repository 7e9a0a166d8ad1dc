//! What a program can change between steps.

use contact_graph::{Former, Side};
use contact_model::Twist;
use partition::Group;
use rayon::prelude::*;

use super::Stepper;
use super::setup::{accept, agree_on_fault};
use crate::bodies::{Bodies, Body, Census};
use crate::context::Context;
use crate::error::{LARGEST, SetupError};
use crate::motion::GRAIN;
use crate::world::Wall;

impl Stepper {
    /// Removes the bodies that `leaves` picks and adds `arrivals`, with one search for neighbours. Collective.
    ///
    /// Any rank may add any body. Overlaps of new bodies are initial ones. Returns this rank's removed bodies, by id.
    pub fn exchange(
        &mut self,
        leaves: impl Fn(&Body) -> bool + Sync,
        arrivals: Bodies,
    ) -> Result<Vec<Body>, SetupError> {
        self.exchange_before(None, leaves, arrivals)
    }

    /// As [`exchange`](Self::exchange). Given about the length of the next `step`, its search serves that one too.
    pub fn exchange_before(
        &mut self,
        step: Option<f64>,
        leaves: impl Fn(&Body) -> bool + Sync,
        mut arrivals: Bodies,
    ) -> Result<Vec<Body>, SetupError> {
        let Self { context: Context { group, world, census, .. }, bodies, .. } = self;
        let leaving: Vec<bool> =
            (0..bodies.len()).into_par_iter().with_min_len(GRAIN).map(|index| leaves(&bodies.get(index))).collect();
        if !group.any(leaving.contains(&true) || !arrivals.is_empty()) {
            return Ok(Vec::new());
        }
        let held = (0..bodies.len()).filter(|&index| leaving[index] && bodies.matter[index].part != 0);
        agree_on_fault(group, held.map(|index| (bodies.ids[index], "a joint holds it".to_owned())).min())?;
        accept(group, world, &mut arrivals, bodies)?;
        agree_on_fault(
            group,
            repeated_id(group, bodies, &leaving, &arrivals).map(|id| (id, "its id is in use".to_owned())),
        )?;

        let mut removed: Vec<Body> =
            (0..bodies.len()).filter(|&index| leaving[index]).map(|index| bodies.get(index)).collect();
        removed.sort_unstable_by_key(|body| body.id);
        let former = Former::new(&bodies.ids, &leaving);
        bodies.exchange(&leaving, arrivals);
        (*census, world.searched) = (Census::take(group, bodies), None);
        self.place_new_bodies(Some(&former), step)?;
        Ok(removed)
    }

    /// Adds bodies, as [`exchange`](Self::exchange) does.
    pub fn insert(&mut self, arrivals: Bodies) -> Result<(), SetupError> {
        self.exchange(|_| false, arrivals).map(drop)
    }

    /// Removes bodies, as [`exchange`](Self::exchange) does.
    pub fn remove(&mut self, leaves: impl Fn(&Body) -> bool + Sync) -> Result<Vec<Body>, SetupError> {
        self.exchange(leaves, Bodies::new())
    }

    /// Sets the force besides gravity, and the torque, on the body at `index` in [`bodies`](Self::bodies).
    ///
    /// # Panics
    /// If there is no such body.
    pub fn set_load(&mut self, index: usize, force: [f64; 3], torque: [f64; 3]) -> Result<(), SetupError> {
        self.require_finite(index, "force and torque", [force, torque])?;
        self.bodies.set_load(index, [force, torque]);
        Ok(())
    }

    /// Sets the velocity and the spin of the free body at `index` in [`bodies`](Self::bodies).
    ///
    /// # Panics
    /// If there is no such body.
    pub fn set_velocity(&mut self, index: usize, velocity: [f64; 3], spin: [f64; 3]) -> Result<(), SetupError> {
        self.require_finite(index, "velocity and spin", [velocity, spin])?;
        let bodies = &mut self.bodies;
        if bodies.matter[index].inverse_mass == 0.0 {
            return Err(SetupError::Body { id: bodies.id(index), reason: "it is fixed".to_owned() });
        }
        bodies.twists[index] = Twist { velocity, spin };
        Ok(())
    }

    /// Changes the wall at `index` in the world's walls. Collective: every rank must make the same change.
    ///
    /// If the wall is put in a new place or switched on, its overlaps with bodies are initial ones. A change that is
    /// refused leaves the wall as it was.
    ///
    /// # Panics
    /// If there is no such wall.
    pub fn update_wall(&mut self, index: usize, change: impl FnOnce(&mut Wall)) -> Result<(), SetupError> {
        let mut wall = self.context.world.walls[index].clone();
        change(&mut wall);
        wall.prepare(index, &self.context.world.materials)?;
        if wall.active && self.context.world.deformation.is_some() {
            return Err(SetupError::Cell { reason: "it cannot hold active walls" });
        }
        wall.feel_pivot(&self.context.world.walls[index]);
        let old = std::mem::replace(&mut self.context.world.walls[index], wall);
        let new = &self.context.world.walls[index];
        let shares_mesh = old.obstacle.as_mesh().zip(new.obstacle.as_mesh()).is_some_and(|(a, b)| std::ptr::eq(a, b));
        let same_shape = (shares_mesh || old.obstacle == new.obstacle) && old.outline == new.outline;
        let reshaped = old.active != new.active || old.placement() != new.placement() || !same_shape;
        let yielding_changed = old.yields() != new.yields();
        if reshaped {
            self.context.world.wall_contacts.retain(|contact| !contact.walls.contains(&index));
        }
        if let Some(shell) = self.shells.get_mut(index).filter(|_| !same_shape) {
            *shell = None;
        }
        if yielding_changed {
            self.place_new_bodies(None, None)?;
        }
        if reshaped {
            self.motion.rest(&self.bodies, &self.context);
            self.graph.forget_walls();
            self.find_near_walls();
            self.inherit_overlaps(|_, side| matches!(side, Side::Wall(wall) if wall == index));
        }
        self.separating |= reshaped;
        Ok(())
    }

    fn require_finite(&self, index: usize, names: &str, vectors: [[f64; 3]; 2]) -> Result<(), SetupError> {
        let id = self.bodies.id(index);
        if vectors.as_flattened().iter().all(|part| part.abs() < LARGEST) {
            return Ok(());
        }
        Err(SetupError::Body {
            id,
            reason: format!("its {names} are {vectors:?}; each number must be finite and below {LARGEST:e}"),
        })
    }
}

/// The least id that an arrival shares with a body that stays on any rank, or with another arrival of its own rank.
fn repeated_id(group: &Group, bodies: &Bodies, leaving: &[bool], arrivals: &Bodies) -> Option<u64> {
    let staying = || bodies.ids.iter().zip(leaving).filter(|(_, leaves)| !**leaves).map(|(&id, _)| id);
    let mut new = arrivals.ids.clone();
    new.sort_unstable();
    let twice: Option<u64> = new.windows(2).find(|ids| ids[0] == ids[1]).map(|ids| ids[0]);
    // New ids usually rise, and then none needs to travel.
    let highest: u64 = group.all_reduce(staying().max().unwrap_or(0), u64::max);
    let mut doubtful = group.all_gather(&new[..new.partition_point(|&id| id <= highest)]).concat();
    doubtful.sort_unstable();
    staying().filter(|id| doubtful.binary_search(id).is_ok()).chain(twice).min()
}
