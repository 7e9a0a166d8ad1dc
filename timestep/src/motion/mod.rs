//! Where the bodies are heading during a step, as far as it has been solved.

pub(crate) mod bearings;
mod course;
mod load;

use std::ops::Range;

use collide::Domain;
use collide::paths::Swing;
use contact_graph::{Paths, Side, WallSide};
use contact_model::tiled::{BodyImpulse, Member};
use contact_model::{Turning, Twist};
use maths::vector::{Vector, add, cross, scale, squared, sub};
use partition::{Group, Halo, Migration};
use rayon::prelude::*;

use self::bearings::Bearing;
pub(crate) use self::course::{Course, Struck};
pub use self::load::WallLoad;
pub(crate) use self::load::{Loads, loads};
use crate::bodies::Bodies;
use crate::context::Context;
use crate::error::LARGEST;
use crate::world::{JointLoad, Part, WallContact};

/// Bodies in the smallest piece of work that is worth a thread.
pub(crate) const GRAIN: usize = 2048;

#[derive(Clone, Debug, Default)]
pub(crate) struct Motion {
    /// The velocities without contacts, of own bodies and then ghosts.
    pub(crate) free: Vec<Twist>,
    /// The displacements over the step, of own bodies and then ghosts.
    pub(crate) travel: Vec<Vector>,
    /// Of own bodies and then ghosts, if any body is not a sphere.
    pub(crate) swings: Vec<Swing>,
    /// The contacts' impulses on own bodies, once `solved`.
    pub(crate) body_impulses: Vec<BodyImpulse>,
    pub(crate) solved: bool,
    pub(crate) walls: Vec<Course>,
    /// The same walls, as contacts are found with them.
    pub(crate) sides: Vec<WallSide>,
    /// Of own bodies and then ghosts, if anything can rebound.
    pub(crate) struck: Vec<Struck>,
    /// Whether the step has had an impact on any rank.
    pub(crate) impacted: bool,
    /// Whether those of this rank have trapped a grain.
    pub(crate) traps: bool,
    /// A flag for each body and then each wall that their last pass has moved. Empty once the bodies have migrated.
    pub(crate) stirred: Vec<bool>,
    /// The contacts between walls that are in the problem, and those along which neither wall yields.
    pub(crate) bearings: Vec<Bearing>,
    pub(crate) idle_bearings: Vec<WallContact>,
    /// The cell, with the rates that it has in this step.
    pub(crate) domain: Domain,
    /// The step's length, or 0 at rest.
    pub(crate) step: f64,
    /// What the joints do, once `solved`,
    pub(crate) joints: Vec<JointLoad>,
    /// and the forces and torques that impacts add to that.
    pub(crate) jolts: Vec<[Vector; 2]>,
}

impl Motion {
    /// Lets the bodies and walls move for `step` as if nothing touched.
    pub(crate) fn predict(&mut self, context @ Context { world, census, .. }: &Context, bodies: &Bodies, step: f64) {
        (self.domain, self.step) = (crate::cell::predict(context, step), step);
        let least_radius = if census.count > 0 { census.smallest_radius } else { 0.0 };
        self.walls = world.walls.iter().map(|wall| Course::predict(wall, world, step, least_radius)).collect();
        self.free.resize(bodies.len(), Twist::default());
        self.travel.resize(bodies.len(), [0.0; 3]);
        let chunks = (self.free.par_chunks_mut(GRAIN), self.travel.par_chunks_mut(GRAIN)).into_par_iter();
        chunks.enumerate().for_each(|(chunk, (free, travel))| {
            for ((free, travel), body) in free.iter_mut().zip(travel).zip(chunk * GRAIN..) {
                *free = free_twist(bodies, body, world.gravity, step);
                *travel = scale(free.velocity, step);
            }
        });
        self.begin(context);
        self.swing(bodies, step);
    }

    /// The paths of everything, for the graph.
    pub(crate) fn paths<'a>(
        &'a self,
        Context { settings, census, parts, .. }: &'a Context,
        bodies: &'a Bodies,
    ) -> Paths<'a> {
        let (Bodies { ids, balls, matter, solids, .. }, Self { travel, swings, sides: walls, .. }) = (bodies, self);
        let (domain, margin, max_overlap, simd) =
            (&self.domain, settings.margin, settings.max_overlap, settings.simd());
        Paths {
            ids,
            balls,
            matter,
            travel,
            solids,
            swings,
            has_blocks: census.has_blocks,
            joined: &parts.joined,
            step: self.step,
            walls,
            domain,
            margin,
            max_overlap,
            simd,
        }
    }

    fn begin(&mut self, context: &Context) {
        self.follow_walls(context);
        (self.solved, self.impacted, self.traps) = (false, false, false);
        self.struck.clear();
        self.jolts.clear();
        self.bearings.clear();
        self.idle_bearings.clear();
    }

    /// Whether the contacts are this step's, and not the last one's.
    pub(crate) fn is_under_way(&self) -> bool {
        self.solved || self.impacted
    }

    /// Updates the paths of own bodies and of the walls from their free velocities, which impacts have changed.
    pub(crate) fn follow_impacts(&mut self, bodies: &Bodies, context: &Context, step: f64) {
        let columns = (&mut self.travel, &self.free).into_par_iter().with_min_len(GRAIN);
        columns.for_each(|(travel, free)| *travel = scale(free.velocity, step));
        self.follow_walls(context);
        self.impacted = true;
        self.swing(bodies, step);
    }

    fn follow_walls(&mut self, Context { world, parts, .. }: &Context) {
        self.sides.clear();
        for (index, (course, wall)) in self.walls.iter_mut().zip(&world.walls).enumerate() {
            self.sides.push(course.follow_twist(wall, parts.number(Part::Wall(index)), &world.domain));
        }
    }

    /// Sets how own bodies turn, from their free spins and their impulses so far.
    fn swing(&mut self, bodies: &Bodies, step: f64) {
        let swing = |(body, &start): (usize, &[f64; 4])| -> Swing {
            let (Some(rotor), mut spin) = (bodies.rotor(body), self.free[body].spin) else {
                return Swing::still(start);
            };
            if self.solved {
                spin = add(
                    spin,
                    rotor
                        .turning_at(start)
                        .spin_from_scaled_impulse(self.body_impulses[body].angular, bodies.matter[body].inverse_mass),
                );
            }
            Swing { start, end: rotor.tumbler.tumble(start, spin, step), turn: scale(spin, step) }
        };
        if bodies.shaped {
            bodies
                .orientations
                .par_iter()
                .enumerate()
                .with_min_len(GRAIN / 8)
                .map(swing)
                .collect_into_vec(&mut self.swings);
        }
    }

    /// How a body turns under an impulse, at the start of the step.
    #[inline(always)]
    pub(crate) fn turning(&self, bodies: &Bodies, body: usize) -> Turning {
        match bodies.rotor(body) {
            Some(rotor) => rotor.turning_at(self.swings[body].start),
            None => Turning::sphere(bodies.balls[body].radius),
        }
    }

    /// The part of a body's free spin that its member does not hold: all of it, unless it is a sphere.
    #[inline(always)]
    pub(crate) fn loose_spin(&self, bodies: &Bodies, body: usize) -> Vector {
        if bodies.matter[body].shaped == 0 { [0.0; 3] } else { self.free[body].spin }
    }

    /// How far the point at `arm` of a body goes in the step, but for the turn of a sphere.
    pub(crate) fn moved(&self, body: usize, arm: Vector) -> Vector {
        add(self.travel[body], self.swings.get(body).map_or([0.0; 3], |swing| cross(swing.turn, arm)))
    }

    /// A side's free velocities at the end of the step.
    pub(crate) fn after_impacts(&self, side: Side) -> Twist {
        match side {
            Side::Body(body) if self.impacted => self.free[body].plus(&self.struck[body].late, 1.0),
            Side::Body(body) => self.free[body],
            Side::Wall(wall) => self.walls[wall].free.plus(&self.walls[wall].struck.late, 1.0),
        }
    }

    /// Holds the bodies and the walls still.
    pub(crate) fn rest(&mut self, bodies: &Bodies, context @ Context { world, .. }: &Context) {
        (self.domain, self.step) = (world.domain.deformed(world.domain.tilt(), Default::default()), 0.0);
        let count = bodies.len();
        self.swings.clear();
        self.swings
            .extend(bodies.orientations[..if bodies.shaped { count } else { 0 }].iter().copied().map(Swing::still));
        self.walls = world.walls.iter().map(|wall| Course::new(wall, Twist::default(), 0.0)).collect();
        self.free.clear();
        self.free.resize(count, Twist::default());
        self.travel.clear();
        self.travel.resize(count, [0.0; 3]);
        self.begin(context);
    }

    /// A body as the solver's member, with its free velocities.
    #[inline(always)]
    pub(crate) fn free_member(&self, bodies: &Bodies, body: usize) -> Member {
        let Twist { velocity, spin } = self.free[body];
        let rim = if bodies.matter[body].shaped == 0 { scale(spin, bodies.balls[body].radius) } else { [0.0; 3] };
        Member::new(velocity, rim, bodies.matter[body].inverse_mass)
    }

    /// Updates the paths of own bodies from their impulses, and those of the walls from their velocities.
    pub(crate) fn follow_impulses(&mut self, bodies: &Bodies, context: &Context, step: f64) {
        self.travel.par_chunks_mut(GRAIN).zip(self.body_impulses.par_chunks(GRAIN)).enumerate().for_each(
            |(chunk, (travel, body_impulses))| {
                let bodies = self.free[chunk * GRAIN..].iter().zip(&bodies.matter[chunk * GRAIN..]);
                for ((travel, total), (free, matter)) in travel.iter_mut().zip(body_impulses).zip(bodies) {
                    *travel = scale(add(free.velocity, scale(total.linear, matter.inverse_mass)), step);
                }
            },
        );
        self.follow_walls(context);
        self.solved = true;
        self.swing(bodies, step);
    }

    /// Gives the own bodies that were moved by whole periods the velocities of the `images` that they now stand for.
    pub(crate) fn follow_wraps(&mut self, bodies: &mut Bodies, images: &[[i32; 3]]) {
        for (body, &image) in images.iter().enumerate().filter(|(_, image)| **image != [0; 3]) {
            if bodies.matter[body].inverse_mass > 0.0 {
                let (twist, change) = (&mut bodies.twists[body], self.domain.velocity(image));
                twist.velocity = sub(twist.velocity, bodies.domain.velocity(image));
                self.free[body].velocity = sub(self.free[body].velocity, change);
                self.travel[body] = sub(self.travel[body], scale(change, self.step));
            }
        }
    }

    /// Whether the motion of some own bodies is small enough to go on with.
    pub(crate) fn are_sound(&self, bodies: Range<usize>) -> bool {
        let small = |all: bool, vector: Vector| -> bool { all & (squared(vector) < LARGEST * LARGEST) };
        let mut sound = self.travel[bodies.clone()].iter().copied().fold(true, small);
        if !self.swings.is_empty() {
            sound = self.swings[bodies.clone()].iter().map(|swing| swing.turn).fold(sound, small);
        }
        if self.solved {
            self.body_impulses[bodies].iter().map(|total| total.angular).fold(sound, small)
        } else {
            self.free[bodies].iter().map(|free| free.velocity).fold(sound, small)
        }
    }

    /// Gives the ghosts their paths, and if they are `new` or the step is, their free velocities. Collective.
    pub(crate) fn refresh_ghosts(&mut self, group: &Group, halo: &Halo, bodies: &Bodies, new: bool) {
        if new || !self.solved {
            halo.refresh(group, &mut self.free, bodies.len());
            if self.impacted {
                halo.refresh(group, &mut self.struck, bodies.len());
            }
        }
        halo.refresh(group, &mut self.travel, bodies.len());
        if bodies.shaped {
            halo.refresh(group, &mut self.swings, bodies.len());
        }
    }

    pub(crate) fn migrate(&mut self, group: &Group, migration: &Migration, bodies: &Bodies) {
        let count = bodies.len();
        self.stirred.clear();
        if bodies.shaped {
            self.swings = migration.apply(group, &self.swings[..count]);
        }
        self.free = migration.apply(group, &self.free[..count]);
        self.travel = migration.apply(group, &self.travel[..count]);
        if self.impacted {
            self.struck = migration.apply(group, &self.struck[..count]);
        }
        if self.solved {
            self.body_impulses = migration.apply(group, &self.body_impulses);
        }
    }
}

/// A body's velocities after `step` with no contacts.
#[inline(always)]
fn free_twist(bodies: &Bodies, body: usize, gravity: Vector, step: f64) -> Twist {
    let (Twist { velocity, mut spin }, inverse_mass) = (bodies.twists[body], bodies.matter[body].inverse_mass);
    let [force, torque] = bodies.load(body);
    if torque != [0.0; 3] {
        let sphere = Turning::sphere(bodies.balls[body].radius);
        let turning = bodies.rotor(body).map_or(sphere, |rotor| rotor.turning_at(bodies.orientations[body]));
        spin = add(spin, turning.spin_from_impulse(scale(torque, step), inverse_mass));
    }
    let time = if inverse_mass > 0.0 { step } else { 0.0 };
    Twist { velocity: add(velocity, scale(add(gravity, scale(force, inverse_mass)), time)), spin }
}
