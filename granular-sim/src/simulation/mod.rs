//! A scene in motion: its bodies, walls, pours and sinks, and the time. It writes no results.

mod branch;
mod cautions;
mod changes;
mod columns;
mod edits;
mod flow;
mod pour;
mod rows;
mod saving;
mod sink;
mod stages;
mod start;
mod state;
mod stride;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use partition::Group;
use timestep::{ContactForce, StepReport, Stepper};

use self::cautions::Cautions;
use self::columns::Columns;
use self::sink::ActiveSinks;
pub(crate) use self::stages::Ended;
pub(crate) use self::start::{identify, new_stepper, world_of};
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
    /// With all changes so far.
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
    columns: Columns,
    /// What the stage watches of a region, if the latest step measured that.
    watched: Option<f64>,
    cautions: Cautions,
    warnings: Vec<String>,
    /// What this rank has spent in steps, and of that in waiting.
    stepping: Duration,
    waiting: Duration,
}

impl Simulation {
    /// Takes one step, and then lets the sinks, the pours and the stages act. `time.end` is no limit.
    ///
    /// # Errors
    /// [`Failed`](crate::ErrorKind::Failed) if the step cannot be taken. One that does not converge is taken, and warned of.
    pub fn step(&mut self) -> Result<&StepReport, Error> {
        self.take_step(f64::INFINITY, |_| true).map(|()| &self.report)
    }

    /// Steps until the [`time`](Self::time) is as near to `time` as whole steps can bring it. Steps that choose
    /// themselves end there exactly, the last being cut short.
    pub fn run_until(&mut self, time: f64) -> Result<(), Error> {
        self.run_while(Some(time), |_| true)
    }

    /// Steps until a `time` as [`run_until`](Self::run_until) does, or without one until it [is finished](Self::is_finished).
    ///
    /// It stops early after a step for which `goes_on` says no. That changes no later step.
    pub fn run_while(&mut self, time: Option<f64>, mut goes_on: impl FnMut(&Self) -> bool) -> Result<(), Error> {
        let (step, deadline) = (self.scene.schedule.step, time.unwrap_or(self.scene.schedule.end));
        let steps = (deadline - self.time()) / self.step_length();
        let is_now = |this: &Self| (deadline - this.time()).abs() <= 1e-12 * this.time();
        let steps = if step.is_some() || is_now(self) { steps.round() } else { steps };
        if let Some(time) = time.filter(|time| !(0.0..=MOST_STEPS as f64).contains(&steps) || !time.is_finite()) {
            let rule = format!("it must be from {} on, and at most {MOST_STEPS} steps away", short(self.time()));
            return Err(Error::refused(format!("cannot run until the time {time}: {rule}")));
        }
        let end = self.steps().saturating_add(steps as u64);
        let is_there = |this: &Self| match (time, step) {
            (None, _) => this.is_finished(),
            (_, Some(_)) => this.steps() >= end,
            (Some(time), None) => this.time() >= time || is_now(this),
        };
        let mut is_last = is_there(self);
        while !is_last {
            self.take_step(deadline, |this| {
                is_last = is_there(this) || !goes_on(this);
                is_last || time.is_none() && this.header.stage.index + 1 == this.scene.stages.len()
            })?;
            is_last |= is_there(self);
        }
        Ok(())
    }

    /// The warnings since the last call, those about the scene first. Complete on rank 0.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// Takes a whole step. Its contacts outlast the bodies that come and go if it `may_be_last`.
    fn take_step(&mut self, deadline: f64, may_be_last: impl FnOnce(&Self) -> bool) -> Result<()> {
        let take = |this: &mut Self| {
            this.advance(deadline, false, &mut |_, _, _| {})?;
            if may_be_last(this) && this.has_flow() {
                this.keep_contacts();
            }
            this.exchange()?;
            this.turn_stage()
        };
        take(self).map(drop).map_err(|cause| Error::failed(self.describe_failure(&cause)))
    }

    /// Lets the buffers of large files take the solver's place in memory.
    pub(crate) fn make_room_to_write(&mut self) {
        self.stepper.free_scratch();
    }

    pub(crate) fn describe_failure(&self, cause: &str) -> String {
        let unstoppable =
            self.scene.joints.iter().filter(|it| it.joint.motor.is_some_and(|motor| motor.max_effort.is_infinite()));
        let names: Vec<String> = unstoppable.map(|it| format!("\"{}\"", it.name)).collect();
        let hint = format!("; the motor of {} has no `max_effort`, so nothing can stop it", names.join(", "));
        let hint = if names.is_empty() { "" } else { &hint };
        format!("step {}, from time {}, failed: {cause}{hint}", self.steps() + 1, short(self.time()))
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
