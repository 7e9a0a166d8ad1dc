//! The step, as its list of phases.

use contact_model::SimdLevel;
use partition::Group;

use crate::contacts::lift;
use crate::forces::contact_forces;
use crate::integrate::{integrate, predict};
use crate::pace::Plan;
use crate::profile::Phase;
use crate::resolve::{Outcome, Task, resolve};
use crate::state::State;
use crate::{
    Bodies, ContactForce, Profile, Settings, SetupError, Snapshots, StepError, StepReport, World, separate, setup,
    walls,
};

/// Moves bodies through time, on the current rayon pool.
///
/// The results are the same bits on any number of threads or ranks, and at any SIMD level. Those of a second-order
/// method agree to its tolerance.
#[derive(Debug)]
pub struct Stepper {
    pub(crate) state: State,
    /// Whether an initial overlap may still be too deep. Once none is, only an edit brings one.
    pub(crate) separating: bool,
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
        Ok(Self { state: setup::prepare(world, bodies, settings, group)?, separating: true })
    }

    /// Advances the bodies by `step`.
    ///
    /// Running out of iterations is no error: the step is taken, and its report says that it did not converge.
    pub fn step(&mut self, step: f64) -> Result<StepReport, StepError> {
        self.watch_step(step, &mut |_, _| {})
    }

    /// Takes a step, and shows `watch` the last problem of the motion once it is solved.
    pub(crate) fn watch_step(
        &mut self,
        step: f64,
        watch: &mut dyn FnMut(&State, &Task),
    ) -> Result<StepReport, StepError> {
        if !(1e-50..=1e50).contains(&step) {
            return Err(StepError::Step { value: step });
        }
        let state: &mut State = &mut self.state;
        state.profile.start();
        let mut report: StepReport = StepReport::begin(state);

        self.separating = self.separating && separate::is_needed(state);
        if self.separating && state.settings.max_iterations > 1 {
            let outcome: Outcome = separate::separate(state, step, state.settings.max_iterations / 2)?;
            (report.iterations, report.converged) = (outcome.iterations, outcome.converged);
        }

        let Plan { substeps, mut task } = Plan::new(state, step, report.iterations);
        for later in (0..substeps).rev() {
            task.solver.max_iterations = state.settings.max_iterations - report.iterations - later;
            predict(state, task.step);
            let outcome: Outcome = resolve(state, &task)?;
            if later == 0 {
                watch(state, &task);
            }
            report.lift = report.lift.max(lift(state));
            report.add_substep(&outcome, &walls::whole_loads(state), substeps);
            report.kinetic_energy = integrate(state, task.step);
        }

        report.finish(state);
        state.profile.lap(Phase::Integrate);
        Ok(report)
    }

    /// This rank's bodies.
    pub fn bodies(&self) -> &Bodies {
        &self.state.bodies
    }

    /// The world, with the walls where they are now.
    pub fn world(&self) -> &World {
        &self.state.world
    }

    /// The contacts that bore a load in the last step. Each is on one rank, and rank after rank they come in the same
    /// order on any ranks.
    pub fn contacts(&self) -> impl Iterator<Item = ContactForce> {
        contact_forces(&self.state)
    }

    /// This rank's bodies with all that the stepper remembers of them.
    ///
    /// A stepper with the present [`world`](Self::world) and the same settings that is given all ranks' snapshots goes
    /// on bit for bit.
    pub fn snapshots(&self) -> Snapshots<'_> {
        Snapshots::new(&self.state)
    }

    /// The instruction set that it runs on.
    pub fn simd(&self) -> SimdLevel {
        self.state.settings.simd()
    }

    /// This rank's time in each phase so far.
    pub fn profile(&self) -> Profile {
        self.state.profile.clone()
    }
}
