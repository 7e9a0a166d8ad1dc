//! Writes a run's output folder. It only reads the simulation.
//!
//! A step's rows and frame are written before its checkpoint, and the checkpoint before `final.csv`. So whenever the
//! process dies, the folder holds everything up to the last checkpoint, and resuming need only cut off the rest.

mod destination;
mod pace;

use std::fs;
use std::time::Instant;

use granular_io::folder::Folder;
use partition::Group;
use timestep::Passage;

pub(crate) use self::destination::Destination;
pub(crate) use self::pace::CHECKPOINT_INTERVAL;
use self::pace::Pace;
use crate::error::{Result, agree, on_root};
use crate::measure::{Reading, measure};
use crate::output::{Claim, Frames, Logs, Status, Summary, Totals, write_bodies};
use crate::report;
use crate::scene::{Scene, Stride};
use crate::simulation::{Simulation, Taken};

/// Every method that takes the simulation is collective.
pub(crate) struct Recorder<'a> {
    scene: &'a Scene,
    group: &'a Group,
    folder: Folder,
    /// On rank 0, which keeps other runs out of the folder with it.
    _claim: Option<Claim>,
    frames: Frames<'a>,
    /// On rank 0.
    logs: Option<Logs>,
    /// For the report, with those of the runs that this one resumes.
    warnings: Vec<String>,
    /// The step of the last checkpoint that it wrote.
    saved: Option<u64>,
    /// Whether that was the last.
    is_sealed: bool,
    pace: Pace,
    /// The time that the numbers of frames count.
    tick: f64,
}

impl Recorder<'_> {
    pub fn note_warning(&mut self, text: &str) {
        report::remember(&mut self.warnings, text);
    }

    /// Puts it before all warnings.
    pub fn note_failure(&mut self, text: String) {
        self.warnings.insert(0, text);
    }

    /// Writes the frames that fall within a `part` of the step from `start`, where steps choose themselves.
    pub fn record_passage(&mut self, part: Stride, start: f64, passage: Passage<'_>) -> Result<()> {
        let schedule = &self.scene.schedule;
        let due = if schedule.step.is_none() { schedule.frames_in(part, self.tick) } else { Vec::new() };
        due.into_iter().try_for_each(|frame| {
            let (bodies, world) = passage.at(frame.1 - start);
            self.frames.write(frame, &bodies, &world)
        })
    }

    /// Writes a step's contacts, which last only until bodies come or go, and measures the regions that are due.
    pub fn record_contacts(&mut self, simulation: &Simulation, stride: Stride) -> Result<Vec<(usize, Reading)>> {
        let (scene, stepper) = (self.scene, simulation.stepper());
        let due = scene
            .probes
            .iter()
            .enumerate()
            .filter(|(_, it)| it.every.is_none_or(|every| scene.schedule.recurs(stride, every)));
        let readings = due.map(|(index, probe)| (index, measure(scene, probe, stepper, self.group))).collect();
        scene
            .schedule
            .frames_in(stride, self.tick)
            .into_iter()
            .try_for_each(|frame| self.frames.write_contacts(frame, stepper))?;
        Ok(readings)
    }

    /// Adds a step's rows to the logs.
    pub fn record_rows(&mut self, simulation: &Simulation, readings: &[(usize, Reading)]) -> Result<()> {
        let (now, tallies) = ((simulation.steps(), simulation.time()), &simulation.header().flow.sinks);
        let loads = (simulation.report(), &simulation.stepper().world().walls[..]);
        agree(self.group, self.logs.as_mut().map_or(Ok(()), |logs| logs.record(now, loads, tallies, readings)))
    }

    /// Writes the frame and the problem that the scene asks for after a step.
    pub fn record_state(&mut self, simulation: &Simulation, Taken { stride, problem }: Taken) -> Result<()> {
        let (schedule, stepper) = (&self.scene.schedule, simulation.stepper());
        for frame in schedule.frames_in(stride, self.tick) {
            if schedule.step.is_some() {
                self.frames.write(frame, stepper.bodies(), stepper.world())?;
            }
            if schedule.exports(stride, self.tick) {
                self.frames.write_problem(frame.0, problem.clone())?;
            }
        }
        Ok(())
    }

    /// By this rank's clock.
    pub fn is_checkpoint_due(&self) -> bool {
        self.pace.is_due(Instant::now())
    }

    /// Writes the last checkpoint of this run.
    pub fn save_for_good(&mut self, simulation: &Simulation) -> Result<()> {
        self.save(simulation).map(|()| self.is_sealed = true)
    }

    /// Writes a checkpoint, unless this step has one. After the last, it only puts the logs on the disk.
    pub fn save(&mut self, simulation: &Simulation) -> Result<()> {
        if self.is_sealed {
            return agree(self.group, self.logs.as_mut().map(Logs::sync).transpose()).map(drop);
        }
        if self.saved == Some(simulation.steps()) {
            return Ok(());
        }
        let began = Instant::now();
        self.frames.sync()?;
        let logs = agree(self.group, self.logs.as_mut().map(Logs::sync).transpose())?.unwrap_or_default();
        let header = simulation.current_header(logs, self.warnings.clone());
        simulation.write_checkpoint(&self.folder.join(Folder::CHECKPOINT), header)?;
        if self.saved.replace(simulation.steps()).is_none() && self.group.rank() == 0 {
            // A run that resumed from a checkpoint has none.
            let _ = fs::remove_file(self.folder.join(Folder::START));
        }
        self.pace.saved(began, Instant::now());
        Ok(())
    }

    /// Writes the final state, the summary and the report of a simulation that has been saved.
    pub fn finish(&self, simulation: &Simulation, status: Status) -> Result<Summary> {
        let (scene, stepper) = (self.scene, simulation.stepper());
        if status != Status::Interrupted {
            let shapes = simulation.header().shaped.then_some(&scene.catalogue);
            write_bodies(&self.folder.join(Folder::FINAL), stepper.bodies(), scene, shapes, self.group)?;
        }
        let summary = summary(simulation, status, self.group);
        on_root(self.group, || summary.write(&self.folder.join(Folder::SUMMARY)))?;
        report::write(scene, simulation, &summary, &self.warnings, &self.folder, self.group)?;
        Ok(summary)
    }
}

fn summary(simulation: &Simulation, status: Status, group: &Group) -> Summary {
    let Totals { steps, iterations, inner_iterations, unconverged_steps, yielding_steps, max_overlap } =
        simulation.header().totals;
    let (timing, stepper) = (simulation.timing(), simulation.stepper());
    Summary {
        status,
        bodies: simulation.count(),
        steps,
        time: simulation.time(),
        seconds: timing.seconds,
        iterations,
        inner_iterations,
        unconverged_steps,
        yielding_steps,
        max_overlap,
        ranks: group.size(),
        threads: rayon::current_num_threads(),
        simd: stepper.simd().to_string(),
        device: stepper.adapter().map_or("cpu".to_owned(), |adapter| format!("gpu: {adapter}")),
        waiting: timing.waiting,
        imbalance: timing.imbalance(),
        phases: timing.phases,
        version: env!("CARGO_PKG_VERSION").to_owned(),
    }
}
