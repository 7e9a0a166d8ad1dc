//! Checks what a stepper is given, and makes it ready to step: at the start, and after each change.

use contact_graph::envelope::Renewal;
use contact_graph::{Crowded, Former, Side, envelope};
use maths::vector::{Vector, scale};
use partition::Group;

use super::Stepper;
use super::neighbours::renew_envelopes;
use crate::bodies::{Bodies, Census};
use crate::cell;
use crate::context::Context;
use crate::error::SetupError;
use crate::mechanism;
use crate::settings::Settings;
use crate::solver::{self, Solver};
use crate::world::{Parts, World};

impl Stepper {
    pub(super) fn prepare(
        mut world: World,
        mut bodies: Bodies,
        settings: Settings,
        group: Group,
    ) -> Result<Self, SetupError> {
        settings.validate()?;
        solver::check(&settings, &world, &group)?;
        world.prepare()?;
        let mut empty = Bodies::new();
        accept(&group, &world, &mut bodies, &mut empty)?;
        bodies.library = empty.library;
        let parts = Parts::of(&world.joints);
        mechanism::mark_parts(&group, &world.joints, &parts, &mut bodies)?;
        let (solver, census) = (Solver::open(&settings, &group)?, Census::take(&group, &bodies));
        let (context, (motion, graph, shells, profile)) =
            (Context { group, settings, world, census, parts }, Default::default());
        let mut stepper = Self { context, bodies, motion, graph, shells, solver, profile, separating: true };
        stepper.place_new_bodies(None, None)?;
        Ok(stepper)
    }

    /// Lists the neighbours of all bodies, and takes the overlaps of those without an envelope as initial ones.
    pub(super) fn place_new_bodies(&mut self, former: Option<&Former>, step: Option<f64>) -> Result<(), SetupError> {
        // The motion travels with the bodies, and has no other use yet, so it carries the mark of the new ones.
        self.motion.rest(&self.bodies, &self.context);
        for (mark, envelope) in self.motion.travel.iter_mut().zip(&self.bodies.envelopes) {
            mark[0] = f64::from(envelope.radius < 0.0);
        }
        let any_new = self.context.group.any(self.motion.travel.iter().any(|mark| mark[0] > 0.0));
        let padding = self.context.settings.padding();
        envelope::enclose_new_bodies(&mut self.bodies.envelopes, &self.bodies.balls, padding);
        if let Some(step) = step.filter(|_| self.context.settings.margin.is_none()) {
            let travel: Vec<Vector> =
                self.bodies.twists[..self.bodies.len()].iter().map(|twist| scale(twist.velocity, step)).collect();
            renew_envelopes(
                &self.context,
                &mut self.bodies,
                &travel,
                step * cell::face_speed(&self.context.world.domain),
                Renewal::Fit,
            );
        }
        self.rebuild(former, former.is_none()).map_err(|Crowded(limit)| SetupError::Crowded { limit })?;
        if !any_new {
            return Ok(());
        }
        self.separating = true;
        let mut marks = std::mem::take(&mut self.motion.travel);
        self.graph.halo.refresh(&self.context.group, &mut marks, self.bodies.len());
        let is_new = |body: usize| -> bool { marks[body][0] > 0.0 };
        self.inherit_overlaps(|own, side| is_new(own) || matches!(side, Side::Body(other) if is_new(other)));
        Ok(())
    }
}

/// Checks and weighs bodies from outside, and makes their forms refer to the library of the `hosts`.
pub(super) fn accept(group: &Group, world: &World, bodies: &mut Bodies, hosts: &mut Bodies) -> Result<(), SetupError> {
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

/// Fails on all ranks with the fault of the least id.
pub(super) fn agree_on_fault(group: &Group, fault: Option<(u64, String)>) -> Result<(), SetupError> {
    let id = group.all_reduce(fault.as_ref().map_or(u64::MAX, |&(id, _)| id), u64::min);
    match group.first_error(fault.filter(|&(own, _)| own == id).map(|(_, reason)| reason.into_bytes())) {
        Some(reason) => Err(SetupError::Body { id, reason: String::from_utf8_lossy(&reason).into_owned() }),
        None => Ok(()),
    }
}
