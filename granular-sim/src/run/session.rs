//! The loop over the steps, and how it ends.
//!
//! A step's rows and frame are written before its checkpoint, and the checkpoint before `final.csv`. So whenever the
//! process dies, the folder holds everything up to the last checkpoint, and resuming need only cut off the rest.

use std::cell::RefCell;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use partition::Group;
use timestep::{GlobalProblem, StepReport, Stepper};

use super::cautions::Cautions;
use super::start::{Start, start};
use super::{Event, RunOptions};
use crate::checkpoint::{self, Bookmark, WallState};
use crate::error::{Error, Result, agree, on_root};
use crate::flow::{Drains, Flow};
use crate::limits::Memory;
use crate::measure::{Reading, measure};
use crate::output::{Folder, Frames, LogMarks, Logs, Status, Summary, Timing, Totals, write_bodies};
use crate::report;
use crate::scene::{Probe, Scene, Schedule};
use crate::wording::short;

type Observer<'a> = &'a mut dyn FnMut(Event<'_>);

pub(super) struct Session<'a> {
    scene: &'a Scene,
    options: &'a RunOptions,
    group: &'a Group,
    folder: Folder,
    frames: Frames<'a>,
    /// On rank 0.
    logs: Option<Logs>,
    stepper: Stepper,
    flow: Flow,
    memory: Memory,
    totals: Totals,
    cautions: Cautions,
    /// Those that were told, in this session and the ones before.
    warnings: &'a RefCell<Vec<String>>,
    /// Where this session took over.
    origin: Bookmark,
    /// The step of the last checkpoint that this session wrote.
    saved: Option<u64>,
    /// What this rank has spent in steps, and of that in waiting.
    stepping: Duration,
    waiting: Duration,
}

impl<'a> Session<'a> {
    pub fn start(
        scene: &'a Scene,
        options: &'a RunOptions,
        told: &'a RefCell<Vec<String>>,
        tell: Observer<'_>,
    ) -> Result<Self> {
        let (group, mut folder, mut warnings) = (&options.group, Folder::new(&options.out), scene.warnings.clone());
        let started: Result<Start> = start(scene, options, &mut folder, &mut warnings);
        warnings.iter().for_each(|warning| tell(Event::Warning(warning)));
        let Start { stepper, bookmark, resumed } = started?;
        let latest: Vec<String> = told.replace(bookmark.warnings.clone());
        latest.iter().for_each(|warning| report::remember(&mut told.borrow_mut(), warning));
        let mut session = Self {
            scene,
            options,
            group,
            frames: Frames::open(scene, &folder, group)?,
            logs: on_root(group, || Logs::open(scene, &folder, bookmark.logs))?,
            folder,
            stepper,
            flow: bookmark.flow.clone(),
            memory: Memory::of(group),
            totals: bookmark.totals,
            cautions: Cautions::default(),
            warnings: told,
            origin: bookmark,
            saved: None,
            stepping: Duration::ZERO,
            waiting: Duration::ZERO,
        };
        if !resumed && scene.schedule.frame_after(0) {
            session.frames.write_contacts(0, &session.stepper)?;
            session.frames.write(0, &session.stepper)?;
        }
        tell(Event::Started {
            bodies: session.count_bodies(),
            step: session.totals.steps,
            steps: scene.schedule.steps,
        });
        Ok(session)
    }

    pub fn run(mut self, tell: Observer<'_>) -> Result<Summary> {
        let schedule: &Schedule = &self.scene.schedule;
        while self.totals.steps < schedule.steps {
            if self.group.any(self.options.stop.load(Ordering::Relaxed)) {
                return self.end(Status::Interrupted, tell);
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
            let record = |logs: &mut Logs| logs.record((step, time), &report, &self.flow.sinks, &readings);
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

    fn save(&mut self) -> Result<()> {
        if self.saved == Some(self.totals.steps) {
            return Ok(());
        }
        self.frames.sync()?;
        let logs: LogMarks = agree(self.group, self.logs.as_mut().map(Logs::sync).transpose())?.unwrap_or_default();
        let bookmark = Bookmark {
            totals: self.totals,
            timing: self.timing(),
            logs,
            identity: self.origin.identity.clone(),
            walls: self.stepper.world().walls.iter().map(WallState::of).collect(),
            flow: self.flow.clone(),
            warnings: self.warnings.borrow().clone(),
        };
        let (path, snapshots) = (self.folder.join(Folder::CHECKPOINT), self.stepper.snapshots());
        checkpoint::write(
            &path,
            bookmark,
            self.stepper.bodies(),
            |index| snapshots.get(index),
            &self.scene.catalogue,
            self.group,
        )?;
        self.saved = Some(self.totals.steps);
        Ok(())
    }

    fn end(&mut self, status: Status, tell: Observer<'_>) -> Result<Summary> {
        // First, since the count below is not a warning to carry into a resumed run.
        self.save()?;
        if let Totals { steps, unconverged_steps: unconverged @ 1.., .. } = self.totals {
            tell(Event::Warning(&format!(
                "{unconverged} of {steps} steps did not converge, and may pass `solver.max_overlap`; steps.csv marks \
                 them. A higher `solver.max_iterations` or a shorter `time.step` helps"
            )));
        }
        if status != Status::Interrupted {
            self.flow.arrears(self.scene, self.totals.steps).for_each(|warning| tell(Event::Warning(&warning)));
            write_bodies(&self.folder.join(Folder::FINAL), self.stepper.bodies(), self.scene, self.group)?;
        }
        let summary: Summary = self.summary(status);
        on_root(self.group, || summary.write(&self.folder.join(Folder::SUMMARY)))?;
        report::write(self.scene, &self.stepper, &summary, &self.warnings.borrow(), &self.folder, self.group)?;
        Ok(summary)
    }

    fn fail(&mut self, cause: &str, tell: Observer<'_>) -> Error {
        let (step, time): (u64, String) = (self.totals.steps + 1, short(self.scene.schedule.time(self.totals.steps)));
        self.warnings.borrow_mut().insert(0, format!("step {step} failed: {cause}"));
        let rescue: String = match self.end(Status::Failed, tell) {
            Ok(_) => format!("The last good state is in {}", self.folder.join(Folder::FINAL).display()),
            Err(error) => format!("The last good state is lost: {error}"),
        };
        Error::failed(format!("step {step}, from time {time}, failed: {cause}. {rescue}"))
    }

    fn count_bodies(&self) -> u64 {
        self.group.sum(self.stepper.bodies().len() as u64)
    }

    fn timing(&self) -> Timing {
        let phases: Vec<(&str, f64)> =
            self.stepper.profile().phases().map(|(name, time)| (name, time.as_secs_f64())).collect();
        let mut timing: Timing = self.origin.timing.clone();
        timing.add(self.group, self.stepping.as_secs_f64(), self.waiting.as_secs_f64(), &phases);
        timing
    }

    fn summary(&self, status: Status) -> Summary {
        let (timing, Totals { steps, iterations, inner_iterations, unconverged_steps, max_overlap }) =
            (self.timing(), self.totals);
        Summary {
            status,
            bodies: self.count_bodies(),
            steps,
            time: self.scene.schedule.time(steps),
            seconds: timing.seconds,
            iterations,
            inner_iterations,
            unconverged_steps,
            max_overlap,
            ranks: self.group.size(),
            threads: rayon::current_num_threads(),
            simd: self.stepper.simd().to_string(),
            device: "cpu".to_owned(),
            waiting: timing.waiting,
            imbalance: timing.imbalance(),
            phases: timing.phases,
            version: env!("CARGO_PKG_VERSION").to_owned(),
        }
    }
}
