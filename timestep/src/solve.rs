//! One solve of the present contacts, within the step's budget.

use ccp_solvers::Report;
use contact_model::tiled::{Kick, Precision};
use rayon::prelude::*;

use crate::contacts::Problem;
use crate::neighbours::Tile;
use crate::pace::precision;
use crate::profile::Phase;
use crate::ranks::Peers;
use crate::resolve::Task;
use crate::state::State;
use crate::walls::{bearings, loads};
use crate::{Bodies, StepError, device, interior};
use maths::vector::{Vector, scale};

/// A solve in `f32` that takes this many iterations may be at the limit of its resolution, and goes on in `f64`.
const SINGLE_PATIENCE: u64 = 1000;
/// The most solves in a step that only correct the force of a press. Past them it acts as if it had some inertia.
const MOST_PRESSES: u32 = 16;

/// The state of a task's solves.
pub(crate) struct Effort {
    pub(crate) solver: ccp_solvers::Settings,
    /// Those taken so far.
    pub(crate) iterations: u64,
    budget: u64,
    /// The largest velocity in the problem.
    pub(crate) speed: f64,
    presses: u32,
}

impl Effort {
    pub(crate) fn new(task: &Task, speed: f64) -> Self {
        Self { solver: task.solver.clone(), iterations: 0, budget: task.solver.max_iterations, speed, presses: 0 }
    }

    pub(crate) fn left(&self) -> u64 {
        self.budget - self.iterations
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.iterations >= self.budget
    }

    /// Moves on to `f64` after a solve that did not converge. Returns whether that is a change.
    pub(crate) fn precision_ran_out(&mut self) -> bool {
        std::mem::replace(&mut self.speed, f64::INFINITY) < f64::INFINITY
    }
}

/// Assembles the present contacts and solves. Sets the kicks, the forces, and the velocities of walls that yield.
pub(crate) fn solve(state: &mut State, task: &Task, effort: &mut Effort) -> Result<Report, StepError> {
    effort.solver.max_iterations = effort.left();
    let report: Report = match device::solve(state, task, &effort.solver)? {
        Some(report) => report,
        None => solve_on_cpu(state, task, effort)?,
    };
    effort.iterations += report.iterations;
    state.profile.lap(Phase::Solve);

    let held = state.neighbours.tiles.first().map_or(0..0, |tile| {
        tile.contact_count()..tile.contact_count() + Problem::of(state, task.goal, task.step).bearings(0).len()
    });
    let impulse =
        |place| state.gpu.as_ref().map_or_else(|| state.system.impulse(0, place), |gpu| gpu.impulse(0, place));
    let forces: Vec<Vector> = held.map(|place| scale(impulse(place), 1.0 / task.step)).collect();
    match state.census.count {
        0 => bearings::solve_alone(state, task.step),
        _ => bearings::set_forces(state, &forces),
    }

    let State { group, bodies, motion, neighbours, system, gpu, .. } = state;
    motion.kicks.resize(bodies.len(), Kick::default());
    let tiles: &mut [Tile] = &mut neighbours.tiles;
    if let Some(gpu) = gpu {
        gpu.kicks(&mut motion.kicks);
        set_forces(
            tiles,
            bodies,
            task.step,
            |tile, at| gpu.impulse(tile, at),
            |tile, at| gpu.rolling_impulse(tile, at),
        );
    } else {
        system.kicks(&neighbours.layout, &Peers(group), &mut motion.kicks);
        let rolling = |tile: usize, at: usize| system.rolling_impulse(tile, at);
        set_forces(tiles, bodies, task.step, |tile, at| system.impulse(tile, at), rolling);
    }
    if motion.walls.iter().any(|course| course.inverse_mass > 0.0) {
        loads(state).iter().zip(&mut state.motion.walls).for_each(|(load, course)| course.bear(load));
    }
    Ok(report)
}

fn solve_on_cpu(state: &mut State, task: &Task, effort: &mut Effort) -> Result<Report, StepError> {
    let solved: Option<Report> = interior::solve(state, task, effort)?;
    let precision: Precision = precision(&state.census, &effort.solver, effort.speed);
    let left: u64 = effort.left();
    effort.solver.max_iterations = if precision == Precision::Double { left } else { left.min(SINGLE_PATIENCE) };

    let State { group, world, bodies, motion, neighbours, system, profile, census, .. } = state;
    let (layout, ranks) = (&neighbours.layout, Peers(group));
    let problem = Problem {
        tiles: &neighbours.tiles,
        bodies,
        motion,
        world,
        census,
        goal: task.goal,
        step: task.step,
        first_tile: layout.tiling().first,
    };
    system.assemble(layout, &problem, precision, &ranks);
    profile.lap(Phase::Assemble);

    Ok(solved.unwrap_or_else(|| {
        ccp_solvers::iterate(&mut *system.backend(layout, &ranks), &effort.solver).expect("the settings are valid")
    }))
}

/// Turns the impulses of each tile's contacts into their forces and torques.
fn set_forces(
    tiles: &mut [Tile],
    bodies: &Bodies,
    step: f64,
    impulse: impl Fn(usize, usize) -> Vector + Sync,
    rolling_impulse: impl Fn(usize, usize) -> Vector + Sync,
) {
    let rate: f64 = 1.0 / step;
    tiles.par_iter_mut().enumerate().for_each(|(index, tile)| {
        for (place, contact) in tile.contacts.iter_mut().enumerate() {
            contact.force = scale(impulse(index, place), rate);
        }
        for (point, place) in (0..tile.points.len()).zip(tile.contacts.len()..) {
            let radius: f64 = Problem::rolling_radius(bodies, tile.sides(tile.points[point].link.members));
            tile.points[point].force = scale(impulse(index, place), rate);
            tile.points[point].torque = scale(rolling_impulse(index, place), rate * radius);
        }
    });
}

/// Returns whether the force of a press is off, and if so prepares another solve.
pub(crate) fn press_on(state: &mut State, effort: &mut Effort) -> bool {
    if effort.presses == MOST_PRESSES || effort.is_spent() {
        return false;
    }
    let off: bool = state.motion.walls.iter_mut().fold(false, |off, course| course.press_on() | off);
    effort.presses += u32::from(off);
    off
}
