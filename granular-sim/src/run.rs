//! Runs a scene: a simulation takes the steps, and a recorder writes the results.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use granular_io::folder::Folder;
use partition::Group;
use timestep::{SimdLevel, StepReport};

use crate::error::{Error, Result};
use crate::output::{Existing, Status, Summary, Totals};
use crate::record::{CHECKPOINT_INTERVAL, Destination, Recorder};
use crate::scene::Scene;
use crate::simulation::{Simulation, identify};

type Observer<'a> = &'a mut dyn FnMut(Event<'_>);

/// Where and how to [`run`]. Apart from `from`, none of this changes a bit of the results.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// The output folder, which is made if need be. Every rank must see the same one.
    pub out: PathBuf,
    /// What to do if it holds anything.
    pub existing: Existing,
    /// The folder of another run, from whose checkpoint this one starts. The scene may differ in the keys that a stage can set.
    pub from: Option<PathBuf>,
    /// The ranks that share the run.
    pub group: Group,
    /// The vector instructions to use, instead of the best.
    pub simd: Option<SimdLevel>,
    /// Set this on any rank to have the run write a checkpoint and return after the current step.
    pub stop: Arc<AtomicBool>,
    /// The wall time between checkpoints, a minute by default. They come less often if they would cost over 2% of it.
    pub checkpoint_interval: Duration,
}

impl RunOptions {
    /// A run in one process, into a folder that is new or empty.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self {
            out: out.into(),
            existing: Existing::Refuse,
            from: None,
            group: Group::serial(),
            simd: None,
            stop: Arc::default(),
            checkpoint_interval: CHECKPOINT_INTERVAL,
        }
    }
}

/// What a [`run`] tells its caller on the way.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something that the user should read. The run goes on.
    Warning(&'a str),
    /// The bodies are ready.
    #[non_exhaustive]
    Started {
        /// How many there are.
        bodies: u64,
        /// The steps already taken: those of the checkpoint, or 0.
        step: u64,
        /// The steps of the whole run, or 0 if they are not known.
        steps: u64,
        /// The time already simulated.
        time: f64,
        /// The latest at which the run ends. It is infinite if a stage has no duration.
        end: f64,
    },
    /// A stage has ended.
    #[non_exhaustive]
    StageEnded {
        /// Its name.
        name: &'a str,
        /// The simulated time.
        time: f64,
        /// As in `stages.csv`.
        reason: &'a str,
    },
    /// A step has been taken.
    #[non_exhaustive]
    Stepped {
        /// Its number, from 1.
        step: u64,
        /// The simulated time after it.
        time: f64,
        /// How it went.
        report: &'a StepReport,
    },
}

/// Runs `scene` on the current rayon pool, and writes its results.
///
/// Collective: every rank gives the same scene and gets the same error. Only rank 0's `observer` hears the events.
///
/// # Errors
/// [`Refused`](crate::ErrorKind::Refused) for bad input, an output folder in use, or a checkpoint that does not fit.
/// [`Failed`](crate::ErrorKind::Failed) if a file cannot be written, or if a step cannot be taken; the last good state
/// is then written first. [`Interrupted`](crate::ErrorKind::Interrupted) if [`stop`](RunOptions::stop) is set during the
/// set-up of a run that would replace results.
pub fn run(scene: &Scene, options: &RunOptions, mut observer: impl FnMut(Event<'_>)) -> Result<Summary, Error> {
    let tell = &mut |event: Event<'_>| {
        if options.group.rank() == 0 {
            observer(event);
        }
    };
    let mut warnings = scene.warnings.clone();
    let started = start(scene, options, &mut warnings);
    warnings.iter().for_each(|warning| tell(Event::Warning(warning)));
    let (mut simulation, destination) = started?;
    let mut recorder = destination.open(&simulation, &options.stop, options.checkpoint_interval)?;
    warnings.iter().for_each(|warning| recorder.note_warning(warning));
    tell(Event::Started {
        bodies: simulation.count(),
        step: simulation.steps(),
        steps: scene.schedule.steps(simulation.end_time()).unwrap_or(0),
        time: simulation.time(),
        end: simulation.end_time(),
    });

    let ending = take_steps(scene, options, &mut simulation, &mut recorder, tell)?;
    simulation.make_room_to_write();
    let cause = match ending {
        Ending::Reached(status) => return finish(&simulation, &mut recorder, status, tell),
        Ending::Failed(cause) => cause,
    };
    recorder.note_failure(format!("step {} failed: {cause}", simulation.steps() + 1));
    let rescue = match finish(&simulation, &mut recorder, Status::Failed, tell) {
        Ok(_) => format!("The last good state is in {}", options.out.join(Folder::FINAL).display()),
        Err(error) => format!("The last good state is lost: {error}"),
    };
    Err(Error::failed(format!("{}. {rescue}", simulation.describe_failure(&cause))))
}

/// Why no more steps are taken, while the folder can still be written.
enum Ending {
    Reached(Status),
    Failed(String),
}

/// Changes nothing on disk.
fn start<'a>(
    scene: &'a Scene,
    options: &'a RunOptions,
    warnings: &mut Vec<String>,
) -> Result<(Simulation, Destination<'a>)> {
    let from = options.from.as_ref().map(|folder| folder.join(Folder::CHECKPOINT));
    if let Some(path) = from.as_ref().filter(|path| {
        path.canonicalize()
            .is_ok_and(|own| options.out.join(Folder::CHECKPOINT).canonicalize().is_ok_and(|it| it == own))
    }) {
        return Err(Error::refused(format!(
            "cannot start from {}, which this run would replace; pick another --out",
            path.display()
        )));
    }
    let mut destination = Destination::claim(scene, &options.out, options.existing, &options.group)?;
    let (identity, mut scene) = (identify(scene, &options.group)?, scene.clone());
    scene.settings.simd = options.simd;
    let resumes = options.existing == Existing::Resume;
    let simulation = match if resumes { destination.checkpoint(&identity, warnings)? } else { None } {
        Some(checkpoint) => Simulation::restore(scene, checkpoint, &options.group, warnings)?,
        None if let Some(path) = from => Simulation::branch(scene, identity, &path, &options.group, warnings)?,
        None => Simulation::begin(scene, identity, &options.group, warnings)?,
    };
    Ok((simulation, destination))
}

fn take_steps(
    scene: &Scene,
    options: &RunOptions,
    simulation: &mut Simulation,
    recorder: &mut Recorder<'_>,
    tell: Observer<'_>,
) -> Result<Ending> {
    let end = scene.schedule.end;
    while !simulation.is_finished() {
        // Each rank has its own signals and its own clock, and all follow the most urgent.
        let mut calls = [options.stop.load(Ordering::Relaxed), recorder.is_checkpoint_due()].map(u8::from);
        options.group.all_reduce_each(&mut calls, u8::max);
        match calls {
            [1, _] => return Ok(Ending::Reached(Status::Interrupted)),
            [_, 1] => {
                simulation.make_room_to_write();
                recorder.save(simulation)?;
            }
            _ => {}
        }
        // A longer run would not cut this step short, so it must go on from before it.
        if simulation.would_pass(end) {
            simulation.make_room_to_write();
            recorder.save_for_good(simulation)?;
        }
        let mut written = Ok(());
        let advanced = simulation.advance(end, true, &mut |part, start, passage| {
            written =
                std::mem::replace(&mut written, Ok(())).and_then(|()| recorder.record_passage(part, start, passage));
        });
        let taken = match written.map(|()| advanced)? {
            Ok(taken) => taken,
            Err(cause) => return Ok(Ending::Failed(cause)),
        };
        let (stride, readings) = (taken.stride, recorder.record_contacts(simulation, taken.stride)?);
        let exchanged = simulation.exchange();
        simulation.take_warnings().iter().for_each(|warning| warn(warning, recorder, tell));
        recorder.record_rows(simulation, &readings)?;
        if let Err(cause) = exchanged {
            return Ok(Ending::Failed(cause));
        }
        recorder.record_state(simulation, taken)?;
        match simulation.turn_stage() {
            Ok(Some(ended)) => {
                tell(Event::StageEnded {
                    name: &scene.stages[ended.index].name,
                    time: ended.span[1],
                    reason: ended.reason,
                });
                recorder.record_stage(ended)?;
            }
            Ok(None) => {}
            Err(cause) => return Ok(Ending::Failed(cause)),
        }
        if scene.schedule.checkpoint_after(stride) {
            recorder.save(simulation)?;
        }
        tell(Event::Stepped { step: simulation.steps(), time: simulation.time(), report: simulation.report() });
    }
    Ok(Ending::Reached(Status::Finished))
}

fn finish(simulation: &Simulation, recorder: &mut Recorder<'_>, status: Status, tell: Observer<'_>) -> Result<Summary> {
    // First, since the warnings below are not ones to carry into a resumed run.
    recorder.save(simulation)?;
    if let Totals { steps, unconverged_steps: unconverged @ 1.., .. } = simulation.header().totals {
        let warning = format!(
            "{unconverged} of {steps} steps did not converge, and may pass `solver.max_overlap`; steps.csv marks \
             them. A higher `solver.max_iterations` or a shorter `time.step` helps"
        );
        warn(&warning, recorder, tell);
    }
    if status != Status::Interrupted {
        simulation.late_pours().for_each(|warning| warn(&warning, recorder, tell));
    }
    recorder.finish(simulation, status)
}

fn warn(warning: &str, recorder: &mut Recorder<'_>, tell: Observer<'_>) {
    recorder.note_warning(warning);
    tell(Event::Warning(warning));
}
