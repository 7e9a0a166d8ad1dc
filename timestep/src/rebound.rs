//! Restitution, as a second solve for the velocities alone.
//!
//! The first solve stops bodies where they touch, which uses up a part of their approach that depends on when in the
//! step they meet. The second starts from the same free velocities, and asks each impact to open at e times the speed
//! at which it closed before the step. The bodies move as the first says, and leave with the velocities of the second.
//!
//! Newton's law can add energy where impacts of different e, or friction, act together. So the step goes only as far
//! from the first answer towards the second as adds none.

use contact_model::tiled::Kick;
use rayon::prelude::*;

use crate::bodies::Twist;
use crate::contacts::{Goal, Problem};
use crate::links::Point;
use crate::motion::refresh_ghosts;
use crate::neighbours::{Side, Tile};
use crate::profile::Phase;
use crate::ranks::sum_tiles;
use crate::resolve::{Outcome, Task};
use crate::solve::{Effort, press_on, solve};
use crate::state::State;
use crate::vector::{Vector, add, cross, dot, scale, sub};
use crate::walls::{WallLoad, loads};
use crate::{StepError, World};

/// A slack of this many times the scene's speed constrains nothing.
const UNBOUND: f64 = 1e3;

/// Makes impacts faster than `threshold` rebound. Changes the kicks and the forces, and leaves the paths.
pub(crate) fn rebound(state: &mut State, task: &Task, threshold: f64, outcome: &mut Outcome) -> Result<(), StepError> {
    if state.world.materials.surfaces().all(|surface| surface.restitution == 0.0) {
        return Ok(());
    }
    let Some(slacks) = slacks(state, task, threshold) else { return Ok(()) };
    state.profile.lap(Phase::Admit);
    let mut effort = Effort::new(task, outcome.iterations, outcome.speed);
    let first = Answer::of(state, task.step);
    loop {
        if effort.is_spent() {
            outcome.converged = false;
            break;
        }
        let report = solve(state, task, &slacks, &mut effort)?;
        outcome.residual = outcome.residual.max(report.residual);
        if !report.converged() && effort.precision_ran_out() {
            continue;
        }
        if !(report.converged() && press_on(state, &mut effort)) {
            outcome.converged &= report.converged();
            break;
        }
    }
    outcome.iterations = effort.iterations;
    limit_energy(state, task.step, &first);
    state.profile.lap(Phase::Verify);
    Ok(())
}

/// The speed at which a point was opening before the step, given the bodies' velocities then.
#[inline]
fn opening(world: &World, twists: &[Twist], (own, side): (usize, Side), point: &Point) -> f64 {
    let at = |twist: Twist, arm: Vector| -> Vector { add(twist.velocity, cross(twist.spin, arm)) };
    let other: Twist = match side {
        Side::Body(other) => twists[other],
        Side::Wall(wall) => Twist { velocity: world.walls[wall].velocity, spin: world.walls[wall].spin },
    };
    dot(point.normal, sub(at(other, point.arms[1]), at(twists[own], point.arms[0])))
}

/// The slacks of the second solve, or `None` if nothing rebounds on any rank.
fn slacks(state: &State, task: &Task, threshold: f64) -> Option<Vec<Vec<f64>>> {
    let State { group, bodies, neighbours, world, settings, .. } = state;
    let mut ghosts: Vec<Twist> = Vec::new();
    if group.size() > 1 {
        ghosts.clone_from(&bodies.twists);
        refresh_ghosts(group, &neighbours.halo, &mut ghosts, bodies.len());
    }
    let before: &[Twist] = if group.size() > 1 { &ghosts } else { &bodies.twists };
    let problem = Problem::of(state, Goal::Motion, task.step);
    let of_tile = |tile: &Tile| -> (Vec<f64>, bool) {
        let mut any: bool = false;
        let slack = |point: Point| -> f64 {
            let sides: (usize, Side) = tile.sides(point.link.members);
            let (surface, kept) = (problem.surface(sides), problem.slack(&point, sides));
            let opening: f64 = opening(world, before, sides, &point);
            let pressure: f64 = dot(point.force, point.normal) + surface.cohesion * point.grip;
            let open: bool = point.gap > settings.max_overlap * bodies.least_radius(sides);
            let mobility: f64 = bodies.matter[sides.0].inverse_mass + problem.inverse_mass(sides.1);
            let pressed: f64 = pressure * mobility * task.step;
            if surface.restitution == 0.0 {
                kept
            } else if opening.abs() > threshold && (!open || pressed > 1e-6 * threshold) {
                any |= opening < 0.0;
                surface.restitution * opening
            } else if open && point.grip == 0.0 && !(1e-6 * threshold..=threshold).contains(&pressed) {
                // Only an impact elsewhere closes it. It has its own in the next step.
                UNBOUND * task.speed.max(threshold)
            } else {
                kept
            }
        };
        (tile.all_points(&bodies.balls).map(slack).collect(), any)
    };
    let (slacks, any): (Vec<Vec<f64>>, Vec<bool>) = neighbours.tiles.par_iter().with_max_len(1).map(of_tile).unzip();
    group.any(any.contains(&true)).then_some(slacks)
}

/// What a solve gave.
struct Answer {
    kicks: Vec<Kick>,
    /// For each tile, the force of each plain contact, and the force and torque of each point.
    forces: Vec<Vec<Vector>>,
    loads: Vec<WallLoad>,
    drift_work: f64,
}

impl Answer {
    fn of(state: &State, step: f64) -> Self {
        let forces = |tile: &Tile| -> Vec<Vector> {
            let of_points = tile.points.iter().flat_map(|point| [point.force, point.torque]);
            tile.contacts.iter().map(|contact| contact.force).chain(of_points).collect()
        };
        Self {
            kicks: state.motion.kicks.clone(),
            forces: state.neighbours.tiles.par_iter().map(forces).collect(),
            loads: loads(state),
            drift_work: drift_work(state, step),
        }
    }
}

/// The part of Σ γ · u that the members do not hold, where u are the relative velocities without any impulse.
fn drift_work(state: &State, step: f64) -> f64 {
    let problem = Problem::of(state, Goal::Motion, step);
    let of_tile = |tile: &Tile| -> [f64; 1] {
        let power = |point: &Point| -> f64 {
            let Twist { velocity, spin } = problem.drift(point, tile.sides(point.link.members));
            dot(point.force, velocity) + dot(point.torque, spin)
        };
        [step * tile.points.iter().map(power).sum::<f64>()]
    };
    sum_tiles(&state.group, state.neighbours.tiles.par_iter().map(of_tile).collect::<Vec<[f64; 1]>>())[0]
}

/// Blends the second answer, which `state` holds, with the first, so that the contacts add no energy.
///
/// They add Σ γ · (u + ½ A γ), which is a parabola in the share of the second.
fn limit_energy(state: &mut State, step: f64, first: &Answer) {
    let State { group, bodies, motion, neighbours, .. } = &*state;
    let of_tile = |tile: usize| -> [f64; 3] {
        let mut terms: [f64; 3] = [0.0; 3];
        for body in neighbours.tiling().range(tile).filter(|&body| bodies.matter[body].inverse_mass > 0.0) {
            let (old, new): (&Kick, &Kick) = (&first.kicks[body], &motion.kicks[body]);
            let more = Kick::new(sub(new.linear, old.linear), sub(new.angular, old.angular));
            let (free, w) = (motion.free_member(bodies, body), bodies.matter[body].inverse_mass);
            terms[0] += old.work_on(&free) + 0.5 * old.product(old, w);
            terms[1] += more.work_on(&free) + old.product(&more, w);
            terms[2] += 0.5 * more.product(&more, w);
        }
        terms
    };
    let tiles: Vec<[f64; 3]> = (0..neighbours.tiling().count()).into_par_iter().map(of_tile).collect();
    let [mut constant, mut slope, mut curvature]: [f64; 3] = sum_tiles(group, tiles);
    (constant, slope) = (constant + first.drift_work, slope + drift_work(state, step) - first.drift_work);
    let second: Vec<WallLoad> = loads(state);
    for ((course, old), new) in motion.walls.iter().zip(&first.loads).zip(&second) {
        let more: WallLoad = new.plus(old, -1.0);
        constant += 0.5 * step * old.power(&course.response(old));
        slope += step * old.power(&course.response(&more));
        curvature += 0.5 * step * more.power(&course.response(&more));
    }

    let budget: f64 = (-constant).max(0.0);
    if slope + curvature <= budget {
        return;
    }
    let root: f64 = (slope * slope + 4.0 * curvature * budget).sqrt();
    let share: f64 = if slope > 0.0 { 2.0 * budget / (slope + root) } else { (root - slope) / (2.0 * curvature) };
    // A second solve that diverged makes this NaN, and then the first answer stands.
    blend(state, first, &second, if share > 0.0 { share } else { 0.0 });
}

fn blend(state: &mut State, first: &Answer, second: &[WallLoad], share: f64) {
    let mix =
        |old: Vector, new: &mut Vector| *new = if share > 0.0 { add(old, scale(sub(*new, old), share)) } else { old };
    (&first.kicks, &mut state.motion.kicks).into_par_iter().for_each(|(old, new)| {
        mix(old.linear, &mut new.linear);
        mix(old.angular, &mut new.angular);
    });
    (&first.forces, &mut state.neighbours.tiles).into_par_iter().for_each(|(forces, tile)| {
        let of_points = tile.points.iter_mut().flat_map(|point| [&mut point.force, &mut point.torque]);
        let all = tile.contacts.iter_mut().map(|contact| &mut contact.force).chain(of_points);
        forces.iter().zip(all).for_each(|(&old, new)| mix(old, new));
    });
    for ((course, old), new) in state.motion.walls.iter_mut().zip(&first.loads).zip(second) {
        let mut load: WallLoad = *new;
        mix(old.force, &mut load.force);
        mix(old.torque, &mut load.torque);
        course.bear(&load);
    }
}
