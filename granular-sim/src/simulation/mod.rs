//! A scene in motion: its bodies, walls, pours and sinks, and the time. It writes no results.

mod cautions;
mod edits;
mod flow;
mod pour;
mod saving;
mod sink;
mod start;
mod state;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use partition::Group;
use timestep::{ContactForce, GlobalProblem, StepReport, Stepper};

use self::cautions::Cautions;
use self::sink::ActiveSinks;
pub(crate) use self::start::{identify, new_stepper};
use self::state::Columns;
use crate::checkpoint::{Clock, Header};
use crate::error::{Error, Result};
use crate::limits::{MOST_STEPS, Memory};
use crate::scene::Scene;
use crate::wording::short;

/// A scene that a program steps, reads and changes. It works on the current rayon pool.
///
/// Its steps are those of [`run`](crate::run), bit for bit. On a [`Group`], every rank must make the same calls with
/// the same arguments, and gets the same answers, unless a method says otherwise.
pub struct Simulation {
    /// With the changes to its walls.
    scene: Scene,
    group: Group,
    stepper: Stepper,
    clock: Clock,
    /// The counts, pours and sinks as they are now, and the rest as it was at the start. Saving completes a copy.
    header: Header,
    memory: Memory,
    /// Those of the latest step.
    report: StepReport,
    sinks: ActiveSinks,
    /// The step's contacts, if bodies may have come or gone since, which makes the stepper forget them.
    contacts: Option<Vec<ContactForce>>,
    columns: OnceLock<Columns>,
    cautions: Cautions,
    warnings: Vec<String>,
    /// What this rank has spent in steps, and of that in waiting.
    stepping: Duration,
    waiting: Duration,
}

impl Simulation {
    /// Takes one step, and then lets the sinks and the pours act. `time.end` is no limit.
    ///
    /// # Errors
    /// [`Failed`](crate::ErrorKind::Failed) if the step cannot be taken. One that does not converge is taken, and warned of.
    pub fn step(&mut self) -> Result<&StepReport, Error> {
        self.take_steps(1).map(|()| &self.report)
    }

    /// Steps until the [`time`](Self::time) is as near to `time` as whole steps can bring it.
    pub fn run_until(&mut self, time: f64) -> Result<(), Error> {
        let steps = ((time - self.time()) / self.step_length()).round();
        if !(0.0..=MOST_STEPS as f64).contains(&steps) {
            let rule = format!("it must be from {} on, and at most {MOST_STEPS} steps away", short(self.time()));
            return Err(Error::refused(format!("cannot run until the time {time}: {rule}")));
        }
        self.take_steps(steps as u64)
    }

    /// The warnings since the last call, those about the scene first. Complete on rank 0.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn take_steps(&mut self, steps: u64) -> Result<()> {
        for later in (0..steps).rev() {
            self.advance(false).map_err(|cause| Error::failed(self.describe_failure(&cause)))?;
            if later == 0 && self.has_flow() {
                self.keep_contacts();
            }
            self.exchange().map_err(|cause| Error::failed(self.describe_failure(&cause)))?;
        }
        Ok(())
    }

    /// The first half of a step, which moves the walls and the bodies. Rank 0 gets its problem if it is to `export`.
    pub(crate) fn advance(&mut self, export: bool) -> Result<Option<GlobalProblem>, String> {
        (self.contacts, self.columns) = (None, OnceLock::new());
        let (step, length) = (self.steps(), self.step_length());
        let (report, problem) = self.timed(|this| {
            for (index, named) in this.scene.walls.iter().enumerate().filter(|(_, named)| named.changes_at(step)) {
                this.stepper.update_wall(index, |wall| named.direct(step, wall)).map_err(|cause| cause.to_string())?;
            }
            this.sinks = ActiveSinks::watch(&this.scene, step, this.stepper.bodies(), &this.group);
            let taken = match export {
                true => this.stepper.step_and_export(length),
                false => this.stepper.step(length).map(|report| (report, None)),
            };
            taken.map_err(|cause| cause.to_string())
        })?;
        self.clock.advance(length);
        self.header.totals.add(&report);
        self.warnings.extend(self.cautions.about(step + 1, &report));
        self.report = report;
        Ok(problem)
    }

    pub(crate) fn describe_failure(&self, cause: &str) -> String {
        format!("step {}, from time {}, failed: {cause}", self.steps() + 1, short(self.time()))
    }

    /// Counts `work` as stepping.
    fn timed<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (began, waited) = (Instant::now(), self.group.traffic().waiting);
        let outcome = work(self);
        self.stepping += began.elapsed();
        self.waiting += self.group.traffic().waiting - waited;
        outcome
    }

    fn keep_contacts(&mut self) {
        self.contacts.get_or_insert_with(|| self.stepper.contacts().collect());
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Simulation")
            .field("scene", &self.scene.name)
            .field("time", &self.time())
            .finish_non_exhaustive()
    }
}
