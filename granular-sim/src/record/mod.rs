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
use timestep::GlobalProblem;

pub(crate) use self::destination::Destination;
pub(crate) use self::pace::CHECKPOINT_INTERVAL;
use self::pace::Pace;
use crate::error::{Result, agree, on_root};
use crate::measure::{Reading, measure};
use crate::output::{Claim, Frames, Logs, Status, Summary, Totals, write_bodies};
use crate::report;
use crate::scene::Scene;
use crate::simulation::Simulation;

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
    pace: Pace,
}

impl Recorder<'_> {
    pub fn note_warning(&mut self, text: &str) {
        report::remember(&mut self.warnings, text);
    }

    /// Puts it before all warnings.
    pub fn note_failure(&mut self, text: String) {
        self.warnings.insert(0, text);
    }

    /// Writes a step's contacts, which last only until bodies come or go, and measures the regions that are due.
    pub fn record_contacts(&mut self, simulation: &Simulation) -> Result<Vec<(usize, Reading)>> {
        let (scene, step, stepper) = (self.scene, simulation.steps(), simulation.stepper());
        let due = scene.probes.iter().enumerate().filter(|(_, it)| scene.schedule.nearest_to_multiple(step, it.every));
        let readings = due.map(|(index, probe)| (index, measure(scene, probe, stepper, self.group))).collect();
        if scene.schedule.frame_after(step) {
            self.frames.write_contacts(step, simulation.time(), stepper)?;
        }
        Ok(readings)
    }

    /// Adds a step's rows to the logs.
    pub fn record_rows(&mut self, simulation: &Simulation, readings: &[(usize, Reading)]) -> Result<()> {
        let (now, tallies) = ((simulation.steps(), simulation.time()), &simulation.header().flow.sinks);
        let loads = (simulation.report(), &simulation.stepper().world().walls[..]);
        agree(self.group, self.logs.as_mut().map_or(Ok(()), |logs| logs.record(now, loads, tallies, readings)))
    }

    /// Writes the frame, the `problem` and the checkpoint that the scene asks for after a step.
    pub fn record_state(&mut self, simulation: &Simulation, problem: Option<GlobalProblem>) -> Result<()> {
        let (schedule, step) = (&self.scene.schedule, simulation.steps());
        if schedule.frame_after(step) {
            self.frames.write(step, simulation.time(), simulation.stepper())?;
        }
        if schedule.exports(step) {
            self.frames.write_problem(step, problem)?;
        }
        if schedule.checkpoint_after(step) { self.save(simulation) } else { Ok(()) }
    }

    /// By this rank's clock.
    pub fn is_checkpoint_due(&self) -> bool {
        self.pace.is_due(Instant::now())
    }

    /// Writes a checkpoint, unless this step has one.
    pub fn save(&mut self, simulation: &Simulation) -> Result<()> {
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
        report::write(scene, stepper, &summary, &self.warnings, &self.folder, self.group)?;
        Ok(summary)
    }
}

fn summary(simulation: &Simulation, status: Status, group: &Group) -> Summary {
    let Totals { steps, iterations, inner_iterations, unconverged_steps, max_overlap } = simulation.header().totals;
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
