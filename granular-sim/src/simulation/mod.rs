//! A scene in motion: its bodies, walls, pours and sinks, and the time. It writes no results.

mod cautions;
mod edits;
mod flow;
mod pour;
mod saving;
mod sink;
mod start;
mod state;
mod stride;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use partition::Group;
use timestep::{ContactForce, StepReport, Stepper};

use self::cautions::Cautions;
use self::sink::ActiveSinks;
pub(crate) use self::start::{identify, new_stepper};
use self::state::Columns;
pub(crate) use self::stride::Taken;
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
        self.take_steps(f64::INFINITY, |_| true).map(|()| &self.report)
    }

    /// Steps until the [`time`](Self::time) is as near to `time` as whole steps can bring it. Steps that choose
    /// themselves end there exactly, the last being cut short.
    pub fn run_until(&mut self, time: f64) -> Result<(), Error> {
        let steps = (time - self.time()) / self.step_length();
        let steps = if self.scene.schedule.step.is_some() { steps.round() } else { steps };
        if !(0.0..=MOST_STEPS as f64).contains(&steps) {
            let rule = format!("it must be from {} on, and at most {MOST_STEPS} steps away", short(self.time()));
            return Err(Error::refused(format!("cannot run until the time {time}: {rule}")));
        }
        let end = self.steps() + steps as u64;
        let is_there =
            |this: &Self| if this.scene.schedule.step.is_some() { this.steps() >= end } else { this.time() >= time };
        if is_there(self) { Ok(()) } else { self.take_steps(time, is_there) }
    }

    /// The warnings since the last call, those about the scene first. Complete on rank 0.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// Takes one step, and more until it `is_there`.
    fn take_steps(&mut self, deadline: f64, is_there: impl Fn(&Self) -> bool) -> Result<()> {
        loop {
            self.advance(deadline, false, &mut |_, _, _| {})
                .map_err(|cause| Error::failed(self.describe_failure(&cause)))?;
            let is_last = is_there(self);
            if is_last && self.has_flow() {
                self.keep_contacts();
            }
            self.exchange().map_err(|cause| Error::failed(self.describe_failure(&cause)))?;
            if is_last {
                return Ok(());
            }
        }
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
