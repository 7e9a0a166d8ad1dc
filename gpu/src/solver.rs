//! The way in: open a GPU, load a problem, solve it, and read the impulses.

use std::fmt;

use ccp_solvers::{Report, Settings, SettingsError, Stopping};
use contact_model::tiled::{BodyImpulse, ContactSolver, Job, Layout, Ranks, Source};

#[cfg(not(feature = "vulkan"))]
use crate::absent::Engine;
#[cfg(feature = "vulkan")]
use crate::vulkan::Engine;
use crate::{Adapter, Error, Options, Precision};

/// An open GPU, which keeps its memory from one problem to the next.
///
/// The same problem gives the same bits on the same adapter and driver.
pub struct Solver {
    engine: Engine,
}

impl Solver {
    /// Opens an adapter.
    pub fn open(options: &Options) -> Result<Self, Error> {
        Engine::open(options).map(|engine| Self { engine })
    }

    /// The adapter that was opened.
    pub fn adapter(&self) -> &Adapter {
        self.engine.adapter()
    }

    /// Refuses the settings that a GPU cannot follow in this `precision`, or without one in any.
    pub fn check(settings: &Settings, precision: Option<Precision>) -> Result<(), SettingsError> {
        settings.validate()?;
        if settings.method.is_second_order() {
            let method = format!("{:?}", settings.method).to_lowercase();
            return Err(SettingsError::new("method", method, "auto, pgj, pgs or apgd on a GPU"));
        }
        let published = match settings.stopping {
            Stopping::Velocity => return Ok(()),
            Stopping::PublishedMean => "published-mean",
            Stopping::PublishedMax => "published-max",
            _ => return Err(SettingsError::new("stopping", "relative", "another rule on a GPU")),
        };
        match precision {
            Some(Precision::Single) => Err(SettingsError::new("stopping", published, "velocity on a GPU in f32")),
            _ => Ok(()),
        }
    }

    /// Solves the loaded job with every decision left to the host, which then waits for each sweep. It is slow, and
    /// serves to check the device's own decisions.
    pub fn solve_sweep_by_sweep(&mut self, job: &Job<'_, impl Source>) -> Result<Report, Error> {
        self.engine.solve(job.layout, job.source, job.settings, false)
    }

    /// Destroys the device, as a driver's reset would, so that a program can test how it copes.
    pub fn lose_device(&mut self) {
        self.engine.lose_device();
    }
}

/// It takes the jobs of one rank. In `f32` a report's residual and status are those of a check in `f64`.
impl ContactSolver for Solver {
    type Error = Error;

    fn load(&mut self, job: &Job<'_, impl Source>) -> Result<(), Error> {
        Self::check(job.settings, Some(self.adapter().precision))?;
        let (source, tolerance) = (job.source, job.settings.tolerance);
        self.engine.load(job.layout.tiling(), source, &|tile, member| source.name(tile, member), tolerance)
    }

    fn solve(&mut self, job: &Job<'_, impl Source>) -> Result<Report, Error> {
        self.engine.solve(job.layout, job.source, job.settings, true)
    }

    #[inline]
    fn impulse(&self, tile: usize, contact: usize) -> [f64; 3] {
        self.engine.impulse(tile, contact)
    }

    #[inline]
    fn rolling_impulse(&self, tile: usize, contact: usize) -> [f64; 3] {
        self.engine.rolling_impulse(tile, contact)
    }

    fn body_impulses(&mut self, _: &Layout, _: &dyn Ranks, bodies: &mut [BodyImpulse]) {
        self.engine.body_impulses(bodies);
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Solver").field("adapter", self.adapter()).finish_non_exhaustive()
    }
}
