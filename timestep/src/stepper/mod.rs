//! The step, as its list of phases.

mod changes;
mod divide;
mod edits;
mod neighbours;
mod passage;
mod resolve;
mod separate;
mod setup;
mod snapshot;

use ccp_solvers::Law;
use collide::Shell;
use contact_graph::{ContactGraph, Start};
use contact_model::tiled::System;
use contact_model::{GlobalProblem, SimdLevel};
use maths::vector::squared;
use partition::Group;
use rayon::prelude::*;

pub use self::passage::Passage;
pub use self::snapshot::Snapshots;
use crate::bodies::Bodies;
use crate::context::Context;
use crate::error::{SetupError, StepError};
use crate::forces::{ContactForce, contact_forces};
use crate::integrate::{advance_bodies, advance_cell, advance_walls};
use crate::motion::{Loads, Motion, loads};
use crate::pace::Pace;
use crate::problem::Problem;
use crate::profile::{Phase, Profile};
use crate::ranks::sum_tiles;
use crate::report::StepReport;
use crate::settings::Settings;
use crate::solver::{Solver, interior};
use crate::task::{Outcome, Task};
use crate::world::World;
use crate::{cell, length, wear};

/// Moves bodies through time, on the current rayon pool.
///
/// The results are the same bits on any number of threads or ranks, and at any SIMD level. Those of a second-order
/// method agree to its tolerance.
#[derive(Debug)]
pub struct Stepper {
    context: Context,
    bodies: Bodies,
    motion: Motion,
    graph: ContactGraph,
    /// Each wall as other walls meet it, once one has come to.
    shells: Vec<Option<Shell>>,
    solver: Solver,
    profile: Profile,
    /// Whether an initial overlap may still be too deep. Once none is, only an edit brings one.
    separating: bool,
}

/// What is asked of [`Stepper::advance`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The step's length.
    pub step: f64,
    /// That of the steps about it, if it is cut short. Contacts then settle no faster than they do in those.
    pub usual: f64,
    /// If set, the step chooses itself: it is not taken if it is too long for its contacts. 1 is the usual factor.
    pub safety: Option<f64>,
    /// Whether rank 0 is to get the contact problem that was solved for the motion.
    ///
    /// The bodies that can move come by ascending id, and after them the walls that yield. It is the rigid problem, and
    /// that of the last part of a divided step. Rolling friction, joints and a cell's stress do not fit the form, and are refused.
    pub export: bool,
}

impl Plan {
    /// A step of this length, and no more.
    pub fn new(step: f64) -> Self {
        Self { step, usual: step, safety: None, export: false }
    }
}

/// What came of a [`Plan`].
#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "there is one a step")]
pub enum Advance {
    /// The step was taken.
    Taken(StepReport, Option<GlobalProblem>),
    /// Nothing has moved, and a step of this length would do.
    TooLong(f64),
}

impl Stepper {
    /// A stepper in one process.
    pub fn new(world: World, bodies: Bodies, settings: Settings) -> Result<Self, SetupError> {
        Self::distributed(world, bodies, settings, Group::serial())
    }

    /// A stepper on the ranks of `group`, which pass the same world and settings, and any share of the bodies.
    ///
    /// This and [`step`](Self::step) are collective. The stepper uses the group's channels below 100.
    pub fn distributed(world: World, bodies: Bodies, settings: Settings, group: Group) -> Result<Self, SetupError> {
        Self::prepare(world, bodies, settings, group)
    }

    /// Advances the bodies by `step`.
    ///
    /// Running out of iterations is no error: the step is taken, and its report says that it did not converge.
    pub fn step(&mut self, step: f64) -> Result<StepReport, StepError> {
        self.take(Plan::new(step)).map(|(report, _)| report)
    }

    /// Takes a [`step`](Self::step), and gives rank 0 [its problem](Plan::export).
    pub fn step_and_export(&mut self, step: f64) -> Result<(StepReport, Option<GlobalProblem>), StepError> {
        self.take(Plan { export: true, ..Plan::new(step) })
    }

    fn take(&mut self, plan: Plan) -> Result<(StepReport, Option<GlobalProblem>), StepError> {
        match self.advance(plan, &mut |_| {})? {
            Advance::Taken(report, problem) => Ok((report, problem)),
            Advance::TooLong(_) => unreachable!("only a step that chooses itself is refused"),
        }
    }

    /// The longest step that the forces and the speeds allow with this `safety`, after the `last` one if there was
    /// any. It is infinite if nothing moves or pulls. Collective.
    pub fn longest_step(&self, last: Option<f64>, safety: f64) -> f64 {
        length::longest(&self.context, &self.bodies, last, safety)
    }

    /// Takes a step as `plan` says, and shows `watch` each of its parts before anything moves. Collective.
    pub fn advance(&mut self, plan: Plan, watch: &mut dyn FnMut(Passage<'_>)) -> Result<Advance, StepError> {
        if !(1e-50..=1e50).contains(&plan.step) {
            return Err(StepError::Step { value: plan.step });
        }
        if plan.export {
            interior::check_export(&self.context.world).map_err(|cause| StepError::Solver { cause })?;
        }
        self.profile.start();
        let mut report = StepReport::begin(plan.step, self.context.census.count, self.context.world.walls.len());
        if let Some(outcome) = self.separate(plan.step)? {
            (report.iterations, report.converged) = (outcome.iterations, outcome.converged);
        }
        let mut advance = self.take_in_parts(plan, report, watch)?;
        if let Advance::Taken(report, _) = &mut advance {
            report.contacts =
                self.context.group.sum(self.graph.tiles.iter().map(|tile| tile.contact_count() as u64).sum());
            report.candidates = self.graph.candidates;
        }
        self.profile.lap(Phase::Integrate);
        Ok(advance)
    }

    /// Predicts the free paths of a substep, and finds their contacts. Returns what [`resolve`](Self::resolve) needs.
    fn look_ahead(&mut self, task: &Task, start: Start) -> Result<f64, StepError> {
        self.motion.predict(&self.context, &self.bodies, task.step);
        self.profile.lap(Phase::Integrate);
        self.find_contacts(task, start)
    }

    /// Moves the walls and the bodies through a substep that is this `share` of the step.
    fn commit(&mut self, task: &Task, outcome: Outcome, share: f64, report: &mut StepReport) {
        let Self { context, bodies, motion, graph, .. } = self;
        if context.settings.law == Law::Relaxed {
            let lift = graph.lift(&context.group, &motion.paths(context, bodies), context.census.smallest_radius);
            report.lift = report.lift.max(lift);
        }
        report.add_substep(outcome, &loads(&context.group, &graph.tiles, motion, Loads::WithImpacts), share);
        report.add_joints(&motion.joints, share);
        if let Some(cell) = cell::report(context, bodies, graph) {
            report.add_cell(cell, share);
        }
        let touches = wear::touches(context, bodies, graph);
        advance_walls(&mut context.world, motion);
        advance_cell(&mut context.world, bodies, motion, task.step);
        report.kinetic_energy = advance_bodies(&context.group, bodies, motion, graph.tiling().size, task.step);
        report.wear.extend(touches.iter().flat_map(|touches| wear::finish(context, bodies, motion, task, touches)));
    }

    fn problem(&self, task: &Task) -> Problem<'_> {
        Problem::new(&self.context, &self.bodies, &self.motion, &self.graph, task)
    }

    /// The root of the mean squared speed of the moving bodies' centres, by mass. Collective.
    pub fn mean_speed(&self) -> f64 {
        let Self { context: Context { group, .. }, bodies, graph, .. } = self;
        let of_tile = |tile: usize| {
            let moving = graph.tiling().range(tile).filter(|&body| bodies.matter[body].inverse_mass > 0.0);
            moving.fold([0.0; 2], |[energy, mass], body| {
                let own = 1.0 / bodies.matter[body].inverse_mass;
                [energy + own * squared(bodies.twists[body].velocity), mass + own]
            })
        };
        let [energy, mass] = sum_tiles(group, (0..graph.tiles.len()).into_par_iter().map(of_tile).collect::<Vec<_>>());
        (energy / mass.max(f64::MIN_POSITIVE)).sqrt()
    }

    /// The radius of the sphere with the volume of the least body, on any rank.
    pub fn smallest_radius(&self) -> Option<f64> {
        (self.context.census.count > 0).then_some(self.context.census.smallest_radius)
    }

    /// The largest acceleration that gravity, loads, presses or the cell's stress give the bodies. Collective.
    pub fn acceleration(&self) -> f64 {
        Pace::measure(&self.context, &self.bodies, 1.0).acceleration()
    }

    /// This rank's bodies.
    pub fn bodies(&self) -> &Bodies {
        &self.bodies
    }

    /// The world, with the walls where they are now.
    pub fn world(&self) -> &World {
        &self.context.world
    }

    /// The contacts that bore a load in the last step. Each is on one rank, and rank after rank they come in the same
    /// order on any ranks.
    pub fn contacts(&self) -> impl Iterator<Item = ContactForce> {
        contact_forces(&self.graph.tiles, &self.bodies)
    }

    /// This rank's bodies with all that the stepper remembers of them.
    ///
    /// A stepper with the present [`world`](Self::world) and the same settings that is given all ranks' snapshots goes
    /// on bit for bit.
    pub fn snapshots(&self) -> Snapshots<'_> {
        Snapshots::new(&self.bodies, &self.graph)
    }

    /// Frees the solver's memory, which is over a third of a step's, until the next step. It changes no result.
    pub fn free_scratch(&mut self) {
        if let Solver::Cpu(system) = &mut self.solver {
            *system = System::new(self.context.settings.simd());
        }
    }

    /// The instruction set that it runs on.
    pub fn simd(&self) -> SimdLevel {
        self.context.settings.simd()
    }

    /// The GPU that it solves on, if any.
    pub fn adapter(&self) -> Option<&gpu::Adapter> {
        if let Solver::Gpu(gpu) = &self.solver { Some(gpu.adapter()) } else { None }
    }

    /// The wall time of the latest sweep of each of this rank's tiles. A GPU gives none.
    pub fn sweep_times(&self) -> Vec<std::time::Duration> {
        if let Solver::Cpu(system) = &self.solver { system.sweep_times() } else { Vec::new() }
    }

    /// This rank's time in each phase so far.
    pub fn profile(&self) -> Profile {
        self.profile.clone()
    }
}
