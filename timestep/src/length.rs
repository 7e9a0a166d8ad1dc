//! How long a step may be, where it chooses itself.
//!
//! The scheme's error grows with how far bodies fall and how far neighbours pass each other in a step, in radii. The
//! first is known beforehand. The second is measured once the step's contacts are found, and a step that is far too
//! long for it is not taken.

use contact_graph::{Point, Side, Tile};
use maths::vector::{add, length, lesser, scale, squared, sub};
use rayon::prelude::*;

use crate::bodies::Bodies;
use crate::context::Context;
use crate::pace::Pace;
use crate::problem::Problem;
use crate::ranks::sum_tiles;
use crate::task::{Outcome, Task};
use crate::world::{Drive, Wall};
use crate::{cell, mechanism};

/// The longest step, over the time √(r/a) in which the least body falls by half its radius.
const FALL: f64 = 0.1;
/// It is this much longer while nothing moves at this share of √(a r).
const CALM: (f64, f64) = (2.0, 0.02);
/// The mean travel of all bodies, in radii. Beyond it the neighbour lists cost more than the steps that are saved.
const MEAN_TRAVEL: f64 = 1.0;
/// The travel of neighbours past each other, in radii, as a mean that is weighted by its square.
const PASSING: f64 = 0.25;
/// A step is not taken if it is this many times too long.
const REFUSED: f64 = 1.6;
/// The strain of a cell, unless its faces would move by more than a radius.
const STRAIN: f64 = 0.01;
/// The least share of the step that the springs of joints leave. Among many bodies they leave all of it.
const STIFF: f64 = 0.25;
/// The angle by which a wall or a part of a mechanism turns, or a spring swings.
const TURN: f64 = 0.05;
/// The sweeps that the stiffest contact may call for, and the iterations beyond which a step is shortened.
const SWEEPS: f64 = 150.0;
const ITERATIONS: f64 = 600.0;
/// Fewer bodies than this cost so little that they get shorter steps, down to this share.
const FEW: (f64, f64) = (500.0, 0.2);
/// Without bodies, this share of the smallest wall that yields stands in for a radius.
const WALL_SHARE: f64 = 0.1;
/// A first guess at the step, which only sets the resolution of the mean travel.
const GUESS: f64 = 1e-3;

/// The longest step, if nothing else limits it, in which a body of this `radius` falls or travels as far as it may.
pub fn step_for(radius: f64, acceleration: f64, speed: f64) -> f64 {
    (FALL * (radius / acceleration).sqrt()).min(MEAN_TRAVEL * radius / speed)
}

/// The factor on every length.
fn caution(Context { census, .. }: &Context, safety: f64) -> f64 {
    safety * (census.count as f64 / FEW.0).sqrt().clamp(FEW.1, 1.0)
}

/// Whether its speed follows from the step, so that a shorter one would only make it faster.
fn keeps_pace(wall: &Wall) -> bool {
    matches!(&wall.drive, Drive::Press(press) if press.max_speed.is_none())
}

/// The longest step that the forces and the speeds allow, or infinity. Collective.
pub(crate) fn longest(
    context @ Context { census, world, .. }: &Context,
    bodies: &Bodies,
    last: Option<f64>,
    safety: f64,
) -> f64 {
    let guess = last.unwrap_or(GUESS);
    let (pace, active) = (Pace::measure(context, bodies, guess), || world.walls.iter().filter(|wall| wall.active));
    let by_forces = {
        let (radius, acceleration) = (census.smallest_radius, pace.acceleration());
        // A mechanism is slow at the end of each swing, and a step that kept time with that would pump it.
        let is_calm = last.is_some()
            && world.joints.is_empty()
            && pace.speed() < CALM.1 * (squared(world.gravity).sqrt() * radius).sqrt();
        FALL * (radius / acceleration).sqrt() * if is_calm { CALM.0 } else { 1.0 }
    };
    let of_walls = active().filter(|wall| wall.yields() && wall.reach() > 0.0).map(|wall| {
        let size = WALL_SHARE * wall.reach();
        let speed = if keeps_pace(wall) { 0.0 } else { wall.greatest_speed() };
        (FALL * (size / wall.acceleration(world.gravity)).sqrt()).min(size / speed)
    });
    let by_turns = active().map(|wall| TURN / squared(wall.spin).sqrt()).fold(f64::INFINITY, lesser);
    let by_bodies =
        if census.count > 0 { by_forces.min(MEAN_TRAVEL * guess / pace.mean_stir(census)) } else { f64::INFINITY };
    let by_motion = (caution(context, safety) * of_walls.fold(by_bodies, lesser)).min(safety * by_turns);
    let by_cell = STRAIN.min(census.smallest_radius / length(world.domain.size())) / cell::fastest_rate(context);
    let [by_parts, by_springs] = mechanism::fastest_rates(context, bodies).map(|rate| safety * TURN / rate);
    // A spring that is far stiffer than all else need not be followed.
    let share = (census.count as f64 / FEW.0).clamp(STIFF, 1.0);
    let floor = if by_motion.is_finite() { share * by_motion } else { 0.0 };
    by_motion.min(safety * by_cell).min(by_parts).min(by_springs.max(floor))
}

/// The longest step that the speeds at the present contacts allow, or infinity. Collective.
pub(crate) fn by_contacts(context: &Context, problem: &Problem<'_>, safety: f64) -> f64 {
    let Problem { bodies, motion, group, tiles, .. } = *problem;
    let of_point = |tile: &Tile, point: &Point| {
        let sides @ (own, side) = tile.sides(point.key.members);
        let of_body = |body: usize, arm| scale(motion.moved(body, arm), 1.0 / problem.step);
        let other = match side {
            Side::Body(other) => add(of_body(other, point.arms[1]), problem.image_velocity(point, side)),
            Side::Wall(wall) if keeps_pace(&context.world.walls[wall]) => [0.0; 3],
            Side::Wall(wall) => motion.walls[wall].free.at(point.arms[1]),
        };
        (sub(other, of_body(own, point.arms[0])), bodies.least_radius(sides))
    };
    let of_tile = |tile: &Tile| -> [f64; 2] {
        let rates = tile.points.iter().map(|point| of_point(tile, point));
        let rates = rates.map(|(velocity, radius)| squared(velocity) / (radius * radius));
        let ([second, fourth], rate) = (tile.survey.passing, 1.0 / (problem.step * problem.step));
        let plain = [second * rate, fourth * rate * rate, 0.0];
        let [first, second, _] = rates.fold(plain, |sums, rate| add(sums, [rate, rate * rate, 0.0]));
        [first, second]
    };
    let [weights, weighted] = sum_tiles(group, tiles.par_iter().map(of_tile).collect::<Vec<[f64; 2]>>());
    if weighted > 0.0 { caution(context, safety) * PASSING * (weights / weighted).sqrt() } else { f64::INFINITY }
}

/// Whether a `step` is so far beyond what the contacts `allow` that it is not taken.
pub(crate) fn is_refused(step: f64, allow: f64) -> bool {
    step > REFUSED * allow
}

/// The longest next step, by the work of the `outcome` of a substep of this `usual` length and `strongest` warm start.
pub(crate) fn by_work(task: &Task, usual: f64, strongest: f64, outcome: &Outcome) -> f64 {
    let Some(give) = task.give else { return f64::INFINITY };
    // Both fall more slowly than the step does, so one step halves it at most.
    (SWEEPS / give.sweep_rate(strongest)).min(usual * ITERATIONS / outcome.iterations as f64).max(0.5 * usual)
}
