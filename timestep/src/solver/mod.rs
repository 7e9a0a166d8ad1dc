//! One solve of the present contacts, on the CPU or a GPU.

mod effort;
pub(crate) mod interior;
pub(crate) mod wedge;

use ccp_solvers::{Report, SettingsError};
use contact_graph::ContactGraph;
use contact_model::tiled::{BodyImpulse, ContactSolver, Job, Precision, System};
use maths::vector::{Vector, scale};
use partition::Group;
use rayon::prelude::*;

pub(crate) use self::effort::Effort;
use crate::bodies::Bodies;
use crate::context::Context;
use crate::error::{SetupError, StepError};
use crate::motion::{Loads, Motion, bearings, loads};
use crate::problem::Problem;
use crate::profile::{Phase, Profile};
use crate::ranks::Peers;
use crate::settings::{Device, Settings};
use crate::task::Task;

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

    pub(crate) fn solve(&mut self, mut round: Round<'_>, effort: &mut Effort) -> Result<Report, StepError> {
        effort.solver.max_iterations = effort.left();
        let report = match self {
            Self::Gpu(gpu) => round.run(&mut **gpu, effort, Precision::Double, None)?,
            Self::Cpu(system) => {
                let solved = interior::solve(&round.problem(), &round.context.settings, effort)?;
                let solved = solved.map(|(report, impulses)| {
                    round.take_impulses(impulses);
                    report
                });
                let census = &round.context.census;
                let precision = Precision::suited(census.count, census.mass_unit, &effort.solver, effort.speed);
                effort.solver.max_iterations = effort.left().min(precision.patience());
                round.run(system, effort, precision, solved).map_err(|cause| StepError::Solver { cause })?
            }
        };
        effort.solver.least_iterations = effort.solver.least_iterations.saturating_sub(report.iterations);
        effort.iterations += report.iterations;
        effort.inner_iterations += report.inner_iterations;
        Ok(report)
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

    /// Makes the impulses of all tiles, one after the other, the warm start.
    fn take_impulses(&mut self, mut impulses: Vec<Vector>) {
        impulses.iter_mut().for_each(|impulse| *impulse = scale(*impulse, 1.0 / self.task.step));
        let of_walls: Vec<Vector> = impulses.drain(self.bearings()).collect();
        bearings::set_forces(&self.context.group, self.motion, &of_walls);
        let forces = self.graph.tiles.iter_mut().flat_map(|tile| {
            let of_points = tile.points.iter_mut().map(|point| &mut point.force);
            tile.contacts.iter_mut().map(|contact| &mut contact.force).chain(of_points)
        });
        forces.zip(impulses).for_each(|(force, found)| *force = found);
        self.profile.lap(Phase::Solve);
    }

    /// Loads the problem, solves it unless the warm start is `solved`, and reads the answer.
    fn run<S: ContactSolver>(
        &mut self,
        solver: &mut S,
        effort: &Effort,
        precision: Precision,
        solved: Option<Report>,
    ) -> Result<Report, S::Error> {
        let (source, ranks) =
            (&Problem::new(self.context, self.bodies, self.motion, self.graph, self.task), &Peers(&self.context.group));
        let job = Job { layout: &self.graph.layout, source, ranks, settings: &effort.solver, precision };
        solver.load(&job)?;
        self.profile.lap(Phase::Assemble);
        let report = solved.map_or_else(|| solver.solve(&job), Ok)?;
        self.profile.lap(Phase::Solve);
        self.read(solver);
        Ok(report)
    }

    fn read(&mut self, solver: &mut impl ContactSolver) {
        let (Context { group, world, .. }, bodies, rate) = (self.context, self.bodies, 1.0 / self.task.step);
        let forces: Vec<Vector> = self.bearings().map(|place| scale(solver.impulse(0, place), rate)).collect();
        bearings::set_forces(group, self.motion, &forces);
        self.motion.body_impulses.resize(bodies.len(), BodyImpulse::default());
        solver.body_impulses(&self.graph.layout, &Peers(group), &mut self.motion.body_impulses);
        let solver = &*solver;
        self.graph.tiles.par_iter_mut().enumerate().for_each(|(index, tile)| {
            for (place, contact) in tile.contacts.iter_mut().enumerate() {
                contact.force = scale(solver.impulse(index, place), rate);
            }
            for (point, place) in (0..tile.points.len()).zip(tile.contacts.len()..) {
                let (sides, roll) =
                    (tile.sides(tile.points[point].key.members), scale(solver.rolling_impulse(index, place), rate));
                let point = &mut tile.points[point];
                point.force = scale(solver.impulse(index, place), rate);
                point.torque = match roll {
                    [0.0, 0.0, 0.0] => roll,
                    _ => Problem::resistance(bodies.surface(world, sides), bodies, sides).weigh(point.normal, roll),
                };
            }
        });
        self.load_walls();
        if !self.motion.bearings.is_empty() {
            bearings::polish(self.motion, self.task);
            self.load_walls();
        }
    }

    /// Sets the velocities of the walls that yield.
    fn load_walls(&mut self) {
        if self.motion.walls.iter().any(|course| course.inverse_mass > 0.0) {
            let loads = loads(&self.context.group, &self.graph.tiles, self.motion, Loads::Contacts);
            loads.iter().zip(&mut self.motion.walls).for_each(|(load, course)| course.bear(load.force, load.torque));
        }
    }
}
