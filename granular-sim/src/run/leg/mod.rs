//! One leg of a run: the loop over the steps, from the start or a checkpoint to the end or an interruption.
//!
//! A step's rows and frame are written before its checkpoint, and the checkpoint before `final.csv`. So whenever the
//! process dies, the folder holds everything up to the last checkpoint, and resuming need only cut off the rest.

mod opening;
mod saving;

use std::cell::RefCell;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use granular_io::folder::Folder;
use partition::Group;
use timestep::{GlobalProblem, StepReport, Stepper};

use super::cautions::Cautions;
use super::pace::Pace;
use super::{Event, RunOptions};
use crate::checkpoint::Bookmark;
use crate::error::{Result, agree};
use crate::flow::{Drains, Flow};
use crate::limits::Memory;
use crate::measure::{Reading, measure};
use crate::output::{Claim, Frames, Logs, Status, Summary, Totals};
use crate::scene::{Probe, Scene, Schedule};

type Observer<'a> = &'a mut dyn FnMut(Event<'_>);

pub(super) struct Leg<'a> {
    scene: &'a Scene,
    options: &'a RunOptions,
    group: &'a Group,
    folder: Folder,
    /// On rank 0, which keeps other runs out of the folder with it.
    _claim: Option<Claim>,
    frames: Frames<'a>,
    /// On rank 0.
    logs: Option<Logs>,
    stepper: Stepper,
    flow: Flow,
    memory: Memory,
    totals: Totals,
    cautions: Cautions,
    /// Those that were told, in this leg and the ones before.
    warnings: &'a RefCell<Vec<String>>,
    /// Where this leg took over.
    origin: Bookmark,
    /// The step of the last checkpoint that this leg wrote.
    saved: Option<u64>,
    pace: Pace,
    /// What this rank has spent in steps, and of that in waiting.
    stepping: Duration,
    waiting: Duration,
}

impl<'a> Leg<'a> {
    pub fn run(mut self, tell: Observer<'_>) -> Result<Summary> {
        let schedule: &Schedule = &self.scene.schedule;
        while self.totals.steps < schedule.steps {
            // Each rank has its own signals and its own clock, and all follow the most urgent.
            let mut calls = [self.options.stop.load(Ordering::Relaxed), self.pace.is_due(Instant::now())].map(u8::from);
            self.group.all_reduce_each(&mut calls, u8::max);
            match calls {
                [1, _] => return self.end(Status::Interrupted, tell),
                [_, 1] => self.save()?,
                _ => {}
            }
            let (mut report, problem, drains): (StepReport, Option<GlobalProblem>, Drains<'_>) =
                match self.timed(Self::step) {
                    Ok(taken) => taken,
                    Err(cause) => return Err(self.fail(&cause, tell)),
                };
            self.totals.add(&report);
            let (step, time): (u64, f64) = (self.totals.steps, schedule.time(self.totals.steps));
            self.cautions.about(step, &report).for_each(|warning| tell(Event::Warning(&warning)));
            // The step's contacts last only until bodies come or go.
            let readings: Vec<(usize, Reading)> = self.measure(step);
            if schedule.frame_after(step) {
                self.frames.write_contacts(step, &self.stepper)?;
            }
            let exchanged: Result<(), String> = self.timed(|this| this.exchange(&drains, &mut report, tell));
            let walls = &self.stepper.world().walls;
            let record = |logs: &mut Logs| logs.record((step, time), (&report, walls), &self.flow.sinks, &readings);
            agree(self.group, self.logs.as_mut().map_or(Ok(()), record))?;
            exchanged.map_err(|cause| self.fail(&cause, tell))?;
            if schedule.frame_after(step) {
                self.frames.write(step, &self.stepper)?;
            }
            if schedule.exports(step) {
                self.frames.write_problem(step, problem)?;
            }
            if schedule.checkpoint_after(step) {
                self.save()?;
            }
            tell(Event::Stepped { step, time, report: &report });
        }
        self.end(Status::Finished, tell)
    }

    /// Counts `work` as stepping.
    fn timed<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (began, waited): (Instant, Duration) = (Instant::now(), self.group.traffic().waiting);
        let outcome: T = work(self);
        self.stepping += began.elapsed();
        self.waiting += self.group.traffic().waiting - waited;
        outcome
    }

    fn step(&mut self) -> Result<(StepReport, Option<GlobalProblem>, Drains<'a>), String> {
        let step: u64 = self.totals.steps;
        for (index, named) in self.scene.walls.iter().enumerate().filter(|(_, named)| named.changes_at(step)) {
            self.stepper.update_wall(index, |wall| named.direct(step, wall)).map_err(|cause| cause.to_string())?;
        }
        let drains = Drains::watch(self.scene, step, self.stepper.bodies(), self.group);
        let schedule: &Schedule = &self.scene.schedule;
        let taken: Result<(StepReport, Option<GlobalProblem>), timestep::StepError> = match schedule.exports(step + 1) {
            true => self.stepper.step_and_export(schedule.step),
            false => self.stepper.step(schedule.step).map(|report| (report, None)),
        };
        taken.map(|(report, problem)| (report, problem, drains)).map_err(|cause| cause.to_string())
    }

    fn exchange(&mut self, drains: &Drains<'_>, report: &mut StepReport, tell: Observer<'_>) -> Result<(), String> {
        let (setting, mut warn) = ((self.scene, self.group, self.memory), |text: &str| tell(Event::Warning(text)));
        let bodies: Option<u64> =
            self.flow.exchange(setting, self.totals.steps, drains, &mut self.stepper, &mut warn)?;
        report.bodies = bodies.unwrap_or(report.bodies);
        Ok(())
    }

    /// The regions that are due, by index.
    fn measure(&self, step: u64) -> Vec<(usize, Reading)> {
        let is_due = |(_, probe): &(usize, &Probe)| self.scene.schedule.nearest_to_multiple(step, probe.every);
        let probes = self.scene.probes.iter().enumerate().filter(is_due);
        probes.map(|(index, probe)| (index, measure(self.scene, probe, &self.stepper, self.group))).collect()
    }

    fn count_bodies(&self) -> u64 {
        self.group.sum(self.stepper.bodies().len() as u64)
    }
}
