//! Where the bodies are heading during a step, as far as it has been solved.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use contact_model::Turning;
use contact_model::tiled::{Kick, Member};
use partition::{Group, Halo, Migration};
use rayon::prelude::*;

use crate::bodies::{LARGEST, Twist};
use crate::census::Census;
use crate::impacts::Struck;
use crate::walls::Course;
use crate::walls::bearings::Bearing;
use crate::{Bodies, WallContact, World};
use maths::vector::{Vector, add, scale, squared};

/// Bodies in the smallest piece of work that is worth a thread.
pub(crate) const GRAIN: usize = 2048;

/// How a body that is not a sphere turns over the step.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Swing {
    pub(crate) start: [f64; 4],
    pub(crate) end: [f64; 4],
    /// The angular velocity at the start, times the step.
    pub(crate) turn: Vector,
}

impl Swing {
    pub(crate) fn still(orientation: [f64; 4]) -> Self {
        Self { start: orientation, end: orientation, turn: [0.0; 3] }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Motion {
    /// The velocities without contacts, of own bodies and then ghosts.
    pub(crate) free: Vec<Twist>,
    /// The displacements over the step, of own bodies and then ghosts.
    pub(crate) travel: Vec<Vector>,
    /// Of own bodies and then ghosts, if any body is not a sphere.
    pub(crate) swings: Vec<Swing>,
    /// The contacts' impulses on own bodies, once `solved`.
    pub(crate) kicks: Vec<Kick>,
    pub(crate) solved: bool,
    /// Whether it is a displacement that pushes initial overlaps apart.
    pub(crate) separating: bool,
    pub(crate) walls: Vec<Course>,
    /// Of own bodies and then ghosts, if anything can rebound.
    pub(crate) struck: Vec<Struck>,
    /// Whether the step has had an impact on any rank.
    pub(crate) impacted: bool,
    /// The contacts between walls that are in the problem, and those along which neither wall yields.
    pub(crate) bearings: Vec<Bearing>,
    pub(crate) idle_bearings: Vec<WallContact>,
}

impl Motion {
    /// Lets the bodies and walls move for `step` as if nothing touched.
    pub(crate) fn predict(&mut self, bodies: &Bodies, world: &World, step: f64, census: &Census) {
        let least_radius: f64 = if census.count > 0 { census.smallest_radius } else { 0.0 };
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
        self.begin();
        self.swing(bodies, step);
    }

    fn begin(&mut self) {
        (self.solved, self.impacted) = (false, false);
        self.struck.clear();
        self.bearings.clear();
        self.idle_bearings.clear();
    }

    /// Whether the contacts are this step's, and not the last one's.
    pub(crate) fn is_under_way(&self) -> bool {
        self.solved || self.impacted
    }

    /// Updates the paths of own bodies and of the walls from their free velocities, which impacts have changed.
    pub(crate) fn follow_impacts(&mut self, bodies: &Bodies, world: &World, step: f64) {
        let columns = (&mut self.travel, &self.free).into_par_iter().with_min_len(GRAIN);
        columns.for_each(|(travel, free)| *travel = scale(free.velocity, step));
        self.follow_walls(world);
        self.impacted = true;
        self.swing(bodies, step);
    }

    fn follow_walls(&mut self, world: &World) {
        self.walls.iter_mut().zip(&world.walls).for_each(|(course, wall)| course.follow_twist(wall, &world.domain));
    }

    /// Sets how own bodies turn, from their free spins and their kicks so far.
    fn swing(&mut self, bodies: &Bodies, step: f64) {
        let swing = |(body, &start): (usize, &[f64; 4])| -> Swing {
            let (Some(solid), mut spin) = (bodies.solid(body), self.free[body].spin) else {
                return Swing::still(start);
            };
            if self.solved {
                spin = add(
                    spin,
                    solid.turning_at(start).spin_from_kick(self.kicks[body].angular, bodies.matter[body].inverse_mass),
                );
            }
            Swing { start, end: solid.tumbler.tumble(start, spin, step), turn: scale(spin, step) }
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
        match bodies.solid(body) {
            Some(solid) => solid.turning_at(self.swings[body].start),
            None => Turning::sphere(bodies.balls[body].radius),
        }
    }

    /// The part of a body's free spin that its member does not hold: all of it, unless it is a sphere.
    #[inline(always)]
    pub(crate) fn loose_spin(&self, bodies: &Bodies, body: usize) -> Vector {
        if bodies.matter[body].shaped == 0 { [0.0; 3] } else { self.free[body].spin }
    }

    /// Holds the bodies and the walls still.
    pub(crate) fn rest(&mut self, bodies: &Bodies, world: &World) {
        let count: usize = bodies.len();
        self.swings.clear();
        self.swings
            .extend(bodies.orientations[..if bodies.shaped { count } else { 0 }].iter().copied().map(Swing::still));
        self.walls = world.walls.iter().map(|wall| Course::rest(wall, &world.domain)).collect();
        self.free.clear();
        self.free.resize(count, Twist::default());
        self.travel.clear();
        self.travel.resize(count, [0.0; 3]);
        self.begin();
    }

    /// A body as the solver's member, with its free velocities.
    #[inline(always)]
    pub(crate) fn free_member(&self, bodies: &Bodies, body: usize) -> Member {
        let Twist { velocity, spin } = self.free[body];
        let rim: Vector =
            if bodies.matter[body].shaped == 0 { scale(spin, bodies.balls[body].radius) } else { [0.0; 3] };
        Member::new(velocity, rim, bodies.matter[body].inverse_mass)
    }

    /// Updates the paths of own bodies from their kicks, and those of the walls from their velocities.
    pub(crate) fn follow_kicks(&mut self, bodies: &Bodies, world: &World, step: f64) {
        self.travel.par_chunks_mut(GRAIN).zip(self.kicks.par_chunks(GRAIN)).enumerate().for_each(
            |(chunk, (travel, kicks))| {
                let bodies = self.free[chunk * GRAIN..].iter().zip(&bodies.matter[chunk * GRAIN..]);
                for ((travel, kick), (free, matter)) in travel.iter_mut().zip(kicks).zip(bodies) {
                    *travel = scale(add(free.velocity, scale(kick.linear, matter.inverse_mass)), step);
                }
            },
        );
        self.follow_walls(world);
        self.solved = true;
        self.swing(bodies, step);
    }

    /// Whether the motion of some own bodies is small enough to go on with.
    pub(crate) fn are_sound(&self, bodies: Range<usize>) -> bool {
        let small = |all: bool, vector: Vector| -> bool { all & (squared(vector) < LARGEST * LARGEST) };
        let mut sound: bool = self.travel[bodies.clone()].iter().copied().fold(true, small);
        if !self.swings.is_empty() {
            sound = self.swings[bodies.clone()].iter().map(|swing| swing.turn).fold(sound, small);
        }
        if self.solved {
            self.kicks[bodies].iter().map(|kick| kick.angular).fold(sound, small)
        } else {
            self.free[bodies].iter().map(|free| free.velocity).fold(sound, small)
        }
    }

    pub(crate) fn migrate(&mut self, group: &Group, migration: &Migration, bodies: &Bodies) {
        let count: usize = bodies.len();
        if bodies.shaped {
            self.swings = migration.apply(group, &self.swings[..count]);
        }
        self.free = migration.apply(group, &self.free[..count]);
        self.travel = migration.apply(group, &self.travel[..count]);
        if self.impacted {
            self.struck = migration.apply(group, &self.struck[..count]);
        }
        if self.solved {
            self.kicks = migration.apply(group, &self.kicks);
        }
    }
}

/// A body's velocities after `step` with no contacts.
#[inline(always)]
fn free_twist(bodies: &Bodies, body: usize, gravity: Vector, step: f64) -> Twist {
    let (Twist { velocity, mut spin }, inverse_mass): (Twist, f64) =
        (bodies.twists[body], bodies.matter[body].inverse_mass);
    let [force, torque]: [Vector; 2] = bodies.load(body);
    if torque != [0.0; 3] {
        let sphere = Turning::sphere(bodies.balls[body].radius);
        let turning: Turning = bodies.solid(body).map_or(sphere, |solid| solid.turning_at(bodies.orientations[body]));
        spin = add(spin, turning.spin_from_impulse(scale(torque, step), inverse_mass));
    }
    let time: f64 = if inverse_mass > 0.0 { step } else { 0.0 };
    Twist { velocity: add(velocity, scale(add(gravity, scale(force, inverse_mass)), time)), spin }
}

/// Replaces what follows the first `count` items of `column` by the ghosts' values.
pub(crate) fn refresh_ghosts<T: bytemuck::Pod>(group: &Group, halo: &Halo, column: &mut Vec<T>, count: usize) {
    let ghosts: Vec<T> = halo.pull(group, |index| column[index]);
    column.truncate(count);
    column.reserve_exact(ghosts.len());
    column.extend(ghosts);
}
