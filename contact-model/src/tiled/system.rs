//! The tiled problem of one step, in either precision.

use std::time::Duration;

use ccp_solvers::backend::Backend;
use ccp_solvers::{Report, Settings, SettingsError};
use fearless_simd::Level;

use super::arrays::{Arrays, Passes};
use super::coupled::{self, Coupled, Coupling, Links};
use super::tile::Tile;
use super::{BodyImpulse, ContactSolver, Job, Layout, Precision, Ranks, Source};
use crate::SimdLevel;

#[derive(Clone, Debug)]
enum Store {
    Single(Arrays<f32>),
    Double(Arrays<f64>),
}

/// A tiled contact problem with its impulses. Loading the next problem reuses its memory.
///
/// Every method that takes [`Ranks`] is collective, and must be given the layout that the problem was loaded with.
#[derive(Clone, Debug)]
pub struct System {
    store: Store,
    level: Level,
}

/// Evaluates `$body` with `$passes` bound to the passes of whichever precision is loaded.
macro_rules! with_passes {
    ($system:ident, $layout:ident, $ranks:ident, $passes:pat => $body:expr) => {
        match &mut $system.store {
            Store::Single(arrays) => {
                let $passes = Passes { arrays, layout: $layout, ranks: $ranks, level: $system.level };
                $body
            }
            Store::Double(arrays) => {
                let $passes = Passes { arrays, layout: $layout, ranks: $ranks, level: $system.level };
                $body
            }
        }
    };
}

impl System {
    /// An empty system whose kernels use `simd`.
    pub fn new(simd: SimdLevel) -> Self {
        Self { store: Store::Double(Arrays::default()), level: simd.level() }
    }

    /// Loads the problem and the warm start that `source` describes.
    pub fn assemble(&mut self, layout: &Layout, source: &impl Source, precision: Precision, ranks: &dyn Ranks) {
        match (precision, &self.store) {
            (Precision::Double, Store::Single(_)) => self.store = Store::Double(Arrays::default()),
            (Precision::Single { .. }, Store::Double(_)) => self.store = Store::Single(Arrays::default()),
            _ => {}
        }
        let mass_unit = if let Precision::Single { mass_unit } = precision { mass_unit } else { 1.0 };
        let level = self.level;
        match &mut self.store {
            Store::Single(arrays) => {
                assemble_single(Passes { arrays, layout, ranks, level }, mass_unit, &|index, tile| {
                    tile.load(source, index, mass_unit)
                })
            }
            Store::Double(arrays) => assemble_double(Passes { arrays, layout, ranks, level }, &|index, tile| {
                tile.load(source, index, mass_unit)
            }),
        }
    }

    /// The wall time of each tile's latest sweep.
    pub fn sweep_times(&self) -> Vec<Duration> {
        match &self.store {
            Store::Single(arrays) => arrays.tiles.iter().map(|tile| tile.sweep_time).collect(),
            Store::Double(arrays) => arrays.tiles.iter().map(|tile| tile.sweep_time).collect(),
        }
    }

    /// As [`solve`](ContactSolver::solve), together with the unknowns of a `coupling`.
    pub fn solve_coupled(
        &mut self,
        job: &Job<'_, impl Source>,
        coupling: &mut dyn Coupling,
    ) -> Result<Report, SettingsError> {
        let links = (0..job.layout.tiling().count()).map(|tile| coupled::links(job.source, tile)).collect();
        self.iterate_coupled((job.layout, job.ranks), job.settings, links, coupling)
    }

    fn iterate_coupled(
        &mut self,
        (layout, ranks): (&Layout, &dyn Ranks),
        settings: &Settings,
        links: Vec<Links>,
        coupling: &mut dyn Coupling,
    ) -> Result<Report, SettingsError> {
        with_passes!(self, layout, ranks, passes => ccp_solvers::iterate(&mut Coupled::new(passes, links, coupling), settings))
    }

    /// The problem as a back end for [`ccp_solvers::iterate`].
    pub fn backend<'a>(&'a mut self, layout: &'a Layout, ranks: &'a dyn Ranks) -> Box<dyn Backend + 'a> {
        with_passes!(self, layout, ranks, passes => Box::new(passes))
    }
}

impl ContactSolver for System {
    type Error = SettingsError;

    fn load(&mut self, job: &Job<'_, impl Source>) -> Result<(), SettingsError> {
        self.assemble(job.layout, job.source, job.precision, job.ranks);
        Ok(())
    }

    fn solve(&mut self, job: &Job<'_, impl Source>) -> Result<Report, SettingsError> {
        ccp_solvers::iterate(&mut *self.backend(job.layout, job.ranks), job.settings)
    }

    #[inline(always)]
    fn impulse(&self, tile: usize, contact: usize) -> [f64; 3] {
        match &self.store {
            Store::Single(arrays) => arrays.tiles[tile].impulse(contact, arrays.mass_unit),
            Store::Double(arrays) => arrays.tiles[tile].impulse(contact, arrays.mass_unit),
        }
    }

    #[inline(always)]
    fn rolling_impulse(&self, tile: usize, contact: usize) -> [f64; 3] {
        match &self.store {
            Store::Single(arrays) => arrays.tiles[tile].rolling_impulse(contact, arrays.mass_unit),
            Store::Double(arrays) => arrays.tiles[tile].rolling_impulse(contact, arrays.mass_unit),
        }
    }

    fn body_impulses(&mut self, layout: &Layout, ranks: &dyn Ranks, bodies: &mut [BodyImpulse]) {
        assert_eq!(bodies.len(), layout.tiling().bodies, "each body needs one total");
        with_passes!(self, layout, ranks, mut passes => passes.body_impulses(bodies));
    }
}

// These two are not generic, so that the kernels are compiled here and not again for each source.

fn assemble_single(mut passes: Passes<'_, f32>, mass_unit: f64, load: &(dyn Fn(usize, &mut Tile<f32>) + Sync)) {
    passes.assemble(mass_unit, load);
}

fn assemble_double(mut passes: Passes<'_, f64>, load: &(dyn Fn(usize, &mut Tile<f64>) + Sync)) {
    passes.assemble(1.0, load);
}
