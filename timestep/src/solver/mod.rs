//! One solve of the present contacts, on the CPU or a GPU.

mod coupling;
mod effort;
pub(crate) mod interior;
pub(crate) mod wedge;

use ccp_solvers::{Report, SettingsError};
use contact_graph::{ContactGraph, Tile};
use contact_model::tiled::{BodyImpulse, ContactSolver, Job, Precision, System};
use maths::vector::{Vector, scale};
use partition::Group;
use rayon::prelude::*;

use self::coupling::Others;
pub(crate) use self::effort::Effort;
use crate::bodies::Bodies;
use crate::cell::Servo;
use crate::context::Context;
use crate::error::{SetupError, StepError};
use crate::mechanism::{Mechanisms, Misfit};
use crate::motion::{Loads, Motion, bearings, loads};
use crate::problem::{Problem, set_torques};
use crate::profile::{Phase, Profile};
use crate::ranks::Peers;
use crate::settings::{Device, Settings};
use crate::task::{Goal, Task};
use crate::world::World;

/// Without bodies, the contacts between walls and the joints are solved in turn, at most this often.
const MOST_TURNS: u32 = 2000;

#[derive(Debug)]
pub(crate) enum Solver {
    Cpu(System),
    Gpu(Box<gpu::Solver>),
}

/// What a solve reads, and where its answer goes: the contacts' forces to the graph, and their sums to the motion.
pub(crate) struct Round<'a> {
    pub(crate) context: &'a Context,
    pub(crate) bodies: &'a Bodies,
    pub(crate) task: &'a Task,
    pub(crate) motion: &'a mut Motion,
    pub(crate) graph: &'a mut ContactGraph,
    pub(crate) profile: &'a mut Profile,
}

/// Refuses what the method or the device cannot do in this world or on these ranks.
pub(crate) fn check(settings: &Settings, world: &World, group: &Group) -> Result<(), SettingsError> {
    if settings.device != Device::Cpu && (!world.joints.is_empty() || world.holds_stress()) {
        return Err(SettingsError::new("device", "gpu", "cpu where there are joints, or the cell holds a stress"));
    }
    interior::check(settings, world, group)
}

impl Solver {
    pub(crate) fn open(settings: &Settings, group: &Group) -> Result<Self, SetupError> {
        let Device::Gpu(options) = &settings.device else { return Ok(Self::Cpu(System::new(settings.simd()))) };
        if group.size() > 1 {
            return Err(SettingsError::new("device", "gpu", "cpu on several ranks").into());
        }
        let solver = gpu::Solver::open(options)?;
        gpu::Solver::check(&settings.solver(1.0), Some(solver.adapter().precision))?;
        Ok(Self::Gpu(Box::new(solver)))
    }

    /// Also says how well the joints hold. If they cannot, nothing is solved.
    pub(crate) fn solve(
        &mut self,
        mut round: Round<'_>,
        effort: &mut Effort,
    ) -> Result<(Option<Report>, Misfit), StepError> {
        effort.solver.max_iterations = effort.left();
        let Round { context, bodies, task, .. } = round;
        let servo = (task.goal == Goal::Motion)
            .then(|| Servo::new(context, bodies, round.graph, &round.motion.domain, task.step));
        let mut others = Others {
            context,
            mechanisms: Mechanisms::new(context, bodies, round.motion, task),
            servo: servo.flatten(),
        };
        if let Some(misfit @ Misfit::Locked(_)) = others.mechanisms.as_ref().map(|mechanisms| mechanisms.misfit) {
            return Ok((None, misfit));
        }
        let report = match self {
            Self::Gpu(gpu) => round.run(&mut **gpu, effort, Precision::Double, |gpu, job| gpu.solve(job))?,
            Self::Cpu(system) => {
                let solved = interior::solve(&round.problem(), context, others.mechanisms.as_ref(), effort)?;
                let solved = solved.map(|(report, impulses)| {
                    round.take_impulses(impulses);
                    report
                });
                let precision =
                    Precision::suited(context.census.count, context.census.mass_unit, &effort.solver, effort.speed);
                effort.solver.max_iterations = effort.left().min(precision.patience());
                let solve = |system: &mut System, job: &Job<'_, Problem<'_>>| match solved {
                    Some(report) => Ok(report),
                    None if others.mechanisms.is_some() || others.servo.is_some() => {
                        system.solve_coupled(job, &mut others)
                    }
                    None => system.solve(job),
                };
                round.run(system, effort, precision, solve).map_err(|cause| StepError::Solver { cause })?
            }
        };
        let misfit = round.finish(others);
        effort.solver.least_iterations = effort.solver.least_iterations.saturating_sub(report.iterations);
        effort.iterations += report.iterations;
        effort.inner_iterations += report.inner_iterations;
        Ok((Some(report), misfit))
    }
}

impl Round<'_> {
    fn problem(&self) -> Problem<'_> {
        Problem::new(self.context, self.bodies, self.motion, self.graph, self.task)
    }

    /// The places of the contacts between walls in this rank's first tile.
    fn bearings(&self) -> std::ops::Range<usize> {
        let first = self.graph.tiles.first().map(|tile| tile.contact_count());
        first.map_or(0..0, |first| first..first + self.problem().bearings(0).len())
    }

    /// Makes the sliding and rolling impulses of all tiles, one after the other, the warm start.
    fn take_impulses(&mut self, mut impulses: Vec<[Vector; 2]>) {
        impulses.as_flattened_mut().iter_mut().for_each(|impulse| *impulse = scale(*impulse, 1.0 / self.task.step));
        let of_walls: Vec<Vector> = impulses.drain(self.bearings()).map(|[force, _]| force).collect();
        bearings::set_forces(&self.context.group, self.motion, &of_walls);
        let mut rest: &[[Vector; 2]] = &impulses;
        for tile in &mut self.graph.tiles {
            let own = rest.split_off(..tile.contact_count()).expect("each contact has an impulse");
            set_loads(tile, self.context, self.bodies, |place| own[place][0], |place| own[place][1]);
        }
        self.profile.lap(Phase::Solve);
    }

    /// Loads the problem, has it solved, and reads the answer.
    fn run<S: ContactSolver>(
        &mut self,
        solver: &mut S,
        effort: &Effort,
        precision: Precision,
        solve: impl FnOnce(&mut S, &Job<'_, Problem<'_>>) -> Result<Report, S::Error>,
    ) -> Result<Report, S::Error> {
        let (source, ranks) =
            (&Problem::new(self.context, self.bodies, self.motion, self.graph, self.task), &Peers(&self.context.group));
        let job = Job { layout: &self.graph.layout, source, ranks, settings: &effort.solver, precision };
        solver.load(&job)?;
        self.profile.lap(Phase::Assemble);
        let report = solve(solver, &job)?;
        self.profile.lap(Phase::Solve);
        self.read(solver);
        Ok(report)
    }

    fn read(&mut self, solver: &mut impl ContactSolver) {
        let (context @ Context { group, .. }, bodies, rate) = (self.context, self.bodies, 1.0 / self.task.step);
        let forces: Vec<Vector> = self.bearings().map(|place| scale(solver.impulse(0, place), rate)).collect();
        bearings::set_forces(group, self.motion, &forces);
        self.motion.body_impulses.resize(bodies.len(), BodyImpulse::default());
        solver.body_impulses(&self.graph.layout, &Peers(group), &mut self.motion.body_impulses);
        let solver = &*solver;
        self.graph.tiles.par_iter_mut().enumerate().for_each(|(index, tile)| {
            let force = |place: usize| scale(solver.impulse(index, place), rate);
            set_loads(tile, context, bodies, force, |place| scale(solver.rolling_impulse(index, place), rate));
        });
    }

    /// Moves the walls and the cell as the solve has it, and makes the joints hold.
    fn finish(&mut self, Others { context, mut mechanisms, servo }: Others<'_>) -> Misfit {
        servo.inspect(|servo| servo.apply(&mut self.motion.domain));
        mechanisms.iter_mut().for_each(|it| it.feel_bodies(context, self.bodies, &self.motion.body_impulses));
        self.load_walls(&mut mechanisms);
        let turns = if mechanisms.is_some() && context.census.count == 0 { MOST_TURNS } else { 1 };
        for _ in 0..if self.motion.bearings.is_empty() { 0 } else { turns } {
            bearings::polish(self.motion, self.task);
            self.load_walls(&mut mechanisms);
            if bearings::are_settled(self.motion, self.task) {
                break;
            }
        }
        mechanisms.map_or(Misfit::None, |mechanisms| mechanisms.finish(context, self.bodies, self.motion))
    }

    /// Sets the velocities of the walls that yield.
    fn load_walls(&mut self, mechanisms: &mut Option<Mechanisms>) {
        if self.motion.walls.iter().any(|course| course.inverse_mass > 0.0) {
            let loads = loads(&self.context.group, &self.graph.tiles, self.motion, Loads::Contacts);
            loads.iter().zip(&mut self.motion.walls).for_each(|(load, course)| course.bear(load.force, load.torque));
        }
        mechanisms.iter_mut().for_each(|mechanisms| mechanisms.hold_walls(self.context, &mut self.motion.walls));
    }
}

/// Gives each of a tile's contacts the `force` and the rolling force that the solver has for its place.
#[inline]
fn set_loads(
    tile: &mut Tile,
    Context { world, .. }: &Context,
    bodies: &Bodies,
    force: impl Fn(usize) -> Vector,
    roll: impl Fn(usize) -> Vector,
) {
    tile.contacts.iter_mut().enumerate().for_each(|(place, contact)| contact.force = force(place));
    set_torques(tile, world, bodies, &roll);
    for (point, place) in (0..tile.points.len()).zip(tile.contacts.len()..) {
        let sides = tile.sides(tile.points[point].key.members);
        let point = &mut tile.points[point];
        point.force = force(place);
        point.torque = match roll(place) {
            none @ [0.0, 0.0, 0.0] => none,
            roll => Problem::resistance(bodies.surface(world, sides), bodies, sides).weigh(point.normal, roll),
        };
    }
}
