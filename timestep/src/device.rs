//! Where the sweeps run, and a step's solve on a GPU.

use ccp_solvers::{Method, Report, SettingsError};
use partition::Group;

use crate::contacts::Problem;
use crate::neighbours::Side;
use crate::profile::Phase;
use crate::resolve::Task;
use crate::state::State;
use crate::{GpuAdapter, GpuOptions, Settings, SetupError, StepError, Stepper};

/// What the contacts' impulses are solved for on. All else in a step runs on the CPU.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Device {
    /// The current rayon pool, on every rank.
    #[default]
    Cpu,
    /// A GPU, for one rank and a first-order method. It needs the feature `gpu`.
    Gpu(GpuOptions),
}

/// Refuses what no GPU can do.
pub(crate) fn check(settings: &Settings) -> Result<(), SettingsError> {
    if settings.device == Device::Cpu {
        return Ok(());
    }
    if let (Method::Pgs, Some(size)) = (settings.method, settings.tile_size) {
        return Err(SettingsError::new("tile_size", size, "unset for pgs on a GPU, which cuts tiles of its own"));
    }
    gpu::Solver::check(&settings.solver(1.0), None)
}

/// Opens the GPU, if the settings ask for one.
pub(crate) fn open(settings: &Settings, group: &Group) -> Result<Option<gpu::Solver>, SetupError> {
    let Device::Gpu(options) = &settings.device else { return Ok(None) };
    if group.size() > 1 {
        return Err(SettingsError::new("device", "gpu", "cpu on several ranks").into());
    }
    let solver: gpu::Solver = gpu::Solver::open(options)?;
    gpu::Solver::check(&settings.solver(1.0), Some(solver.adapter().precision))?;
    Ok(Some(solver))
}

/// Solves the present contacts if there is a GPU, which is left holding the answer.
pub(crate) fn solve(
    state: &mut State,
    task: &Task,
    solver: &ccp_solvers::Settings,
) -> Result<Option<Report>, StepError> {
    let State { gpu: Some(gpu), world, bodies, motion, neighbours, census, profile, .. } = state else {
        return Ok(None);
    };
    let problem = Problem {
        tiles: &neighbours.tiles,
        bodies,
        motion,
        world,
        census,
        goal: task.goal,
        step: task.step,
        first_tile: 0,
    };
    let name = |tile: usize, member: usize| -> usize {
        match problem.tiles[tile].side(member as u32) {
            Side::Body(body) => body,
            Side::Wall(wall) => problem.bodies.len() + wall,
        }
    };
    let loaded = gpu.load(&neighbours.layout, &problem, name, solver)?;
    profile.lap(Phase::Assemble);
    Ok(Some(loaded.solve()?))
}

impl Stepper {
    /// The GPU that it solves on, if any.
    pub fn adapter(&self) -> Option<&GpuAdapter> {
        self.state.gpu.as_ref().map(gpu::Solver::adapter)
    }
}
