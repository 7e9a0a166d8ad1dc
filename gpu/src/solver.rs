//! The way in: open a GPU, load a problem, solve it, and read the impulses.
//!
//! All but the first are hidden, like the tiled problems that they take.

use std::fmt;

use ccp_solvers::{Report, Settings, SettingsError, Stopping};
use contact_model::tiled::{Kick, Layout, Source};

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

/// A problem that is on the GPU.
#[doc(hidden)]
#[must_use = "nothing is solved until `solve` is called"]
pub struct Loaded<'a, S> {
    engine: &'a mut Engine,
    layout: &'a Layout,
    source: &'a S,
    settings: &'a Settings,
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
            let method: String = format!("{:?}", settings.method).to_lowercase();
            return Err(SettingsError::new("method", method, "auto, pgj, pgs or apgd on a GPU"));
        }
        let published: &str = match settings.stopping {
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

    /// Sends the problem of one rank to the GPU, which colours its contacts and applies the warm start.
    ///
    /// `name` gives each member of a tile a number that all its copies share: a body's index, or for any other member
    /// a number from the count of the bodies upwards, with no wide gaps.
    #[doc(hidden)]
    pub fn load<'a, S: Source>(
        &'a mut self,
        layout: &'a Layout,
        source: &'a S,
        name: impl Fn(usize, usize) -> usize + Sync,
        settings: &'a Settings,
    ) -> Result<Loaded<'a, S>, Error> {
        Self::check(settings, Some(self.adapter().precision))?;
        self.engine.load(layout.tiling(), source, &name, settings.tolerance)?;
        Ok(Loaded { engine: &mut self.engine, layout, source, settings })
    }

    /// The impulse on the second body of one of a tile's contacts, in the world frame.
    ///
    /// # Panics
    /// Like the two below, unless the problem that was loaded last has been solved.
    #[doc(hidden)]
    #[inline]
    pub fn impulse(&self, tile: usize, contact: usize) -> [f64; 3] {
        self.engine.impulse(tile, contact)
    }

    /// The rolling impulse on the second body of one of a tile's contacts, in the world frame.
    #[doc(hidden)]
    #[inline]
    pub fn rolling_impulse(&self, tile: usize, contact: usize) -> [f64; 3] {
        self.engine.rolling_impulse(tile, contact)
    }

    /// Gives the sum of the impulses on each body that can move. `bodies` must hold an item for every body.
    #[doc(hidden)]
    pub fn kicks(&self, bodies: &mut [Kick]) {
        self.engine.kicks(bodies);
    }

    /// For tests: destroys the device, as a driver's reset would.
    #[doc(hidden)]
    pub fn lose_device(&mut self) {
        self.engine.lose_device();
    }
}

impl<S: Source> Loaded<'_, S> {
    /// Runs [`ccp_solvers::iterate`] on the GPU, and reads the answer back.
    ///
    /// In `f32` the report's residual and status are those of a check in `f64`.
    pub fn solve(self) -> Result<Report, Error> {
        self.engine.solve(self.layout, self.source, self.settings, true)
    }

    /// For tests: leaves every decision to the host, which then waits for each sweep.
    pub fn solve_sweep_by_sweep(self) -> Result<Report, Error> {
        self.engine.solve(self.layout, self.source, self.settings, false)
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Solver").field("adapter", self.adapter()).finish_non_exhaustive()
    }
}

impl<S> fmt::Debug for Loaded<'_, S> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Loaded").field("settings", self.settings).finish_non_exhaustive()
    }
}
