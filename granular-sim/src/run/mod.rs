//! Runs a scene: sets the bodies up, takes the steps, and writes the results.

mod cautions;
mod leg;
mod pace;
mod start;

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use partition::Group;
use timestep::{SimdLevel, StepReport};

use self::leg::Leg;
pub(crate) use self::start::new_stepper;
use crate::error::Error;
use crate::output::{Existing, Summary};
use crate::report;
use crate::scene::Scene;

/// Where and how to [`run`]. None of this changes a bit of the results.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// The output folder, which is made if need be. Every rank must see the same one.
    pub out: PathBuf,
    /// What to do if it holds anything.
    pub existing: Existing,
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
            group: Group::serial(),
            simd: None,
            stop: Arc::default(),
            checkpoint_interval: Duration::from_secs(60),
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
        /// The steps of the whole run.
        steps: u64,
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
    let warnings: RefCell<Vec<String>> = RefCell::default();
    let mut tell = |event: Event<'_>| {
        if let Event::Warning(text) = event {
            report::remember(&mut warnings.borrow_mut(), text);
        }
        if options.group.rank() == 0 {
            observer(event);
        }
    };
    Leg::start(scene, options, &warnings, &mut tell)?.run(&mut tell)
}
