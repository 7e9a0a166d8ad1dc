//! The step, as its list of phases.

mod edits;
mod neighbours;
mod resolve;
mod separate;
mod setup;
mod snapshot;

use ccp_solvers::{Law, SettingsError};
use collide::Shell;
use contact_graph::ContactGraph;
use contact_model::{GlobalProblem, SimdLevel};
use partition::Group;

pub use self::snapshot::Snapshots;
use crate::bodies::Bodies;
use crate::context::Context;
use crate::error::{SetupError, StepError};
use crate::forces::{ContactForce, contact_forces};
use crate::integrate::{advance_bodies, advance_walls};
use crate::motion::{Loads, Motion, loads};
use crate::pace::Plan;
use crate::problem::Problem;
use crate::profile::{Phase, Profile};
use crate::report::StepReport;
use crate::settings::Settings;
use crate::solver::{Solver, interior};
use crate::task::Task;
use crate::world::World;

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
        self.watch_step(step, &mut |_| {})
    }

    /// Takes a [`step`](Self::step), and gives rank 0 the contact problem that it solved for the motion.
    ///
    /// The bodies that can move come by ascending id, and after them the walls that yield. If the step was divided, the
    /// problem is that of the last part. A world with rolling friction, which does not fit the form, is refused.
    pub fn step_and_export(&mut self, step: f64) -> Result<(StepReport, Option<GlobalProblem>), StepError> {
        if interior::has_rolling_friction(&self.context.world) {
            let cause = SettingsError::new("rolling_friction", "set", "0 where a step's problem is exported");
            return Err(StepError::Solver { cause });
        }
        let mut exported = None;
        let report = self.watch_step(step, &mut |problem| exported = interior::export(problem))?;
        Ok((report, exported))
    }

    /// Takes a step, and shows `watch` the last problem of the motion once it is solved.
    fn watch_step(&mut self, step: f64, watch: &mut dyn FnMut(&Problem<'_>)) -> Result<StepReport, StepError> {
        if !(1e-50..=1e50).contains(&step) {
            return Err(StepError::Step { value: step });
        }
        self.profile.start();
        let mut report = StepReport::begin(self.context.census.count, self.context.world.walls.len());
        if let Some(outcome) = self.separate(step)? {
            (report.iterations, report.converged) = (outcome.iterations, outcome.converged);
        }

        let Plan { substeps, mut task } = Plan::new(&self.context, &self.bodies, step, report.iterations);
        for later in (0..substeps).rev() {
            task.solver.max_iterations = self.context.settings.max_iterations - report.iterations - later;
            self.motion.predict(&self.context, &self.bodies, task.step);
            self.profile.lap(Phase::Integrate);
            let strongest = self.find_contacts(&task)?;
            self.take_impacts(&task)?;
            let outcome = self.resolve(&task, strongest)?;
            if later == 0 {
                watch(&self.problem(&task));
            }
            let Self { context, bodies, motion, graph, .. } = self;
            if context.settings.law == Law::Relaxed {
                let lift = graph.lift(&context.group, &motion.paths(context, bodies), context.census.smallest_radius);
                report.lift = report.lift.max(lift);
            }
            report.add_substep(&outcome, &loads(&context.group, &graph.tiles, motion, Loads::WithImpacts), substeps);
            advance_walls(&mut context.world, motion);
            report.kinetic_energy = advance_bodies(&context.group, bodies, motion, graph.tiling().size, task.step);
        }

        report.contacts = self.context.group.sum(self.graph.tiles.iter().map(|tile| tile.contact_count() as u64).sum());
        report.candidates = self.graph.candidates;
        self.profile.lap(Phase::Integrate);
        Ok(report)
    }

    fn problem(&self, task: &Task) -> Problem<'_> {
        Problem::new(&self.context, &self.bodies, &self.motion, &self.graph, task)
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

    /// The instruction set that it runs on.
    pub fn simd(&self) -> SimdLevel {
        self.context.settings.simd()
    }

    /// The GPU that it solves on, if any.
    pub fn adapter(&self) -> Option<&gpu::Adapter> {
        if let Solver::Gpu(gpu) = &self.solver { Some(gpu.adapter()) } else { None }
    }

    /// This rank's time in each phase so far.
    pub fn profile(&self) -> Profile {
        self.profile.clone()
    }
}
