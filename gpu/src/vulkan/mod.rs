//! A solve on a device: one upload, the passes, and one read-back.
//!
//! Each tile's contacts are cut into *groups* of one workgroup's size. A body that several groups touch is split into
//! copies whose masses are in proportion to their contacts. A group sweeps its own copies in workgroup memory, a
//! colour at a time, and sends the impulses on each. A pass over the bodies adds those up in the order of the groups.
//! So no two threads ever add to one real, and every sum has a fixed order.

mod answer;
mod device;
mod heap;
mod kernels;
mod memory;
mod pack;
mod passes;
mod plan;
mod records;
mod survey;

use ccp_solvers::{Report, Settings, Status};
use contact_model::tiled::{Layout, Source, Tiling};
use rayon::prelude::*;
use wgpu::CommandEncoder;

use crate::{Adapter, Error, Options, Precision};
use answer::Recheck;
use device::Device;
use heap::Stream;
use kernels::Kernel;
use memory::Memory;
use pack::{Packed, Packer};
use passes::Passes;
use plan::{Extent, Kind, Plan};
use records::{Control, Map, narrow};
use survey::{Survey, Units};

/// How often a solve in `f32` that fails its check goes on, each time to half the tolerance.
const MOST_RETRIES: u32 = 3;

/// [`Packer::pack`] for some source, so that the upload is compiled once for all of them.
type Pack<'a> = dyn Fn(&Plan, &mut [Survey], Stream, Stream) -> Packed + 'a;

pub(crate) struct Engine {
    /// The open pages of the last answer. They come first, to be dropped before their buffers.
    answer: Vec<wgpu::BufferView>,
    memory: Memory,
    device: Device,
    surveys: Vec<Survey>,
    plan: Plan,
    map: Map,
    units: Units,
    largest_inverse_mass: f64,
    control: Control,
    recheck: Option<Recheck>,
}

impl Engine {
    pub(crate) fn open(options: &Options) -> Result<Self, Error> {
        let device = Device::open(options)?;
        let memory = Memory::new(&device, options.memory);
        device.check()?;
        Ok(Self {
            answer: Vec::new(),
            memory,
            device,
            surveys: Vec::new(),
            plan: Plan::default(),
            map: Map::default(),
            units: Units::AS_GIVEN,
            largest_inverse_mass: 0.0,
            control: Control::default(),
            recheck: None,
        })
    }

    pub(crate) fn adapter(&self) -> &Adapter {
        &self.device.adapter
    }

    pub(crate) fn lose_device(&mut self) {
        self.drop_answer();
        self.device.handle.destroy();
    }

    /// No page may be open while the device works, since a lost device takes its buffers along.
    fn drop_answer(&mut self) {
        self.memory.answer.close(std::mem::take(&mut self.answer));
    }

    pub(crate) fn load(
        &mut self,
        tiling: Tiling,
        source: &impl Source,
        name: &(impl Fn(usize, usize) -> usize + Sync),
        tolerance: f64,
    ) -> Result<(), Error> {
        let precision = self.device.adapter.precision;
        let units = if precision == Precision::Double { Units::AS_GIVEN } else { Units::of(tiling, source, tolerance) };
        self.units = units;
        self.surveys.resize_with(tiling.count(), Survey::default);
        (self.surveys.par_iter_mut().with_max_len(1).enumerate())
            .for_each(|(tile, survey)| survey.take((tiling, tile), source, name, units));
        let packer = Packer { tiling, source, name, units, precision };
        let pack = |plan: &Plan, surveys: &mut [Survey], quads: Stream, words: Stream| -> Packed {
            packer.pack(plan, surveys, quads, words)
        };
        self.upload(tiling.bodies, &pack).inspect_err(|_| self.memory.free())
    }

    fn upload(&mut self, bodies: usize, pack: &Pack<'_>) -> Result<(), Error> {
        self.drop_answer();
        let Self { device, memory, surveys, .. } = self;
        device.wait()?;
        let tiles: Vec<(Kind, usize)> = surveys.iter().map(|survey| (survey.kind, survey.contacts)).collect();
        self.plan = Plan::new(&tiles, bodies, device.group);
        let (upload, answer, quad): (Extent, u64, u64) = (self.plan.upload(), self.plan.answer(), 4 * device.real());
        memory.reserve(device, (self.plan.map(bodies, quad)?.1, upload, answer), false)?;

        let mut quads = memory.outgoing_quads.open_for_writing(device, quad * upload.quads)?;
        let mut words = memory.outgoing_words.open_for_writing(device, 4 * upload.words)?;
        let Packed { other_rows, largest_inverse_mass } =
            pack(&self.plan, surveys, Stream::new(&mut quads), Stream::new(&mut words));
        memory.outgoing_quads.close(quads);
        memory.outgoing_words.close(words);

        let (map, all) = self.plan.map(bodies + other_rows.len(), quad)?;
        memory.reserve(device, (all, upload, answer), true)?;
        memory.set_map(device, &map);
        let mut rows: Vec<u8> = Vec::new();
        narrow(other_rows.as_flattened().as_flattened(), device.adapter.precision, |bytes| rows.extend(bytes));
        memory.quads.write(device, quad * upload.quads, &rows);

        let mut commands: CommandEncoder = device.handle.create_command_encoder(&Default::default());
        memory.outgoing_quads.copy(&mut commands, 0..quad * upload.quads, &memory.quads);
        memory.outgoing_words.copy(&mut commands, 0..4 * upload.words, &memory.words);
        for (page, piece) in memory.tallies.pieces(0..4 * all.tallies) {
            commands.clear_buffer(page, 0, Some(piece.end));
        }
        let prepare = [Kernel::Arrange, Kernel::Allot, Kernel::Enlist, Kernel::Rank, Kernel::Apply, Kernel::Restate];
        memory.encode(device, &mut commands, &map, &prepare);
        // The warm start is both x and x⁻.
        (self.map, self.largest_inverse_mass, self.control) = (map, largest_inverse_mass, Control::default());
        self.control.counts.next = 1;
        memory.run(device, commands, &self.control).map(drop)
    }

    /// Returns the estimates of the iterations among the `kernels`.
    fn run(&mut self, kernels: &[Kernel]) -> Result<Vec<f64>, Error> {
        let mut commands: CommandEncoder = self.device.handle.create_command_encoder(&Default::default());
        self.memory.encode(&self.device, &mut commands, &self.map, kernels);
        let estimates: Vec<f64>;
        (self.control, estimates) = self.memory.run(&self.device, commands, &self.control)?;
        Ok(estimates)
    }

    pub(crate) fn solve(
        &mut self,
        layout: &Layout,
        source: &impl Source,
        settings: &Settings,
        steers: bool,
    ) -> Result<Report, Error> {
        let mut report = self.iterate(settings, steers)?;
        let (mut tighter, mut retries): (Settings, u32) = (settings.clone(), 0);
        while self.device.adapter.precision == Precision::Single {
            let residual = self.recheck(layout, source, settings.law);
            if report.status == Status::Diverged {
                break;
            }
            report.residual = residual;
            report.history.pop();
            report.history.push(residual);
            (tighter.tolerance, tighter.max_iterations) =
                (0.5 * tighter.tolerance, settings.max_iterations - report.iterations);
            report.status = match report.status {
                _ if residual.is_nan() => Status::Diverged,
                _ if residual <= settings.tolerance => Status::Converged,
                _ if tighter.max_iterations == 0 => Status::IterationLimit,
                Status::Converged if retries < MOST_RETRIES => {
                    // This makes the next batch compute the velocities afresh.
                    (self.control.counts.sweeps, retries) = (u32::MAX, retries + 1);
                    let more = self.iterate(&tighter, steers)?;
                    (report.status, report.iterations) = (more.status, report.iterations + more.iterations);
                    report.history.extend(more.history);
                    continue;
                }
                _ => Status::Stalled,
            };
            break;
        }
        Ok(report)
    }

    /// Solves on the device, and reads the answer back.
    fn iterate(&mut self, settings: &Settings, steers: bool) -> Result<Report, Error> {
        self.drop_answer();
        let mut passes = Passes::new(self, steers);
        let report = ccp_solvers::iterate(&mut passes, settings)?;
        passes.failure.map_or_else(|| self.read_back(), Err).inspect_err(|_| self.memory.free())?;
        Ok(report)
    }

    fn read_back(&mut self) -> Result<(), Error> {
        let Self { device, memory, map, control, .. } = self;
        let mut commands: CommandEncoder = device.handle.create_command_encoder(&Default::default());
        let mut quads: u64 = (map.rows - map.impulses).into();
        if device.adapter.precision == Precision::Double {
            memory.encode(device, &mut commands, map, &[Kernel::Apply, Kernel::Collect]);
            quads = self.plan.answer();
        }
        let (first, quad): (u64, u64) =
            ((map.impulses + control.counts.current * map.point_size).into(), 4 * device.real());
        memory.quads.copy(&mut commands, quad * first..quad * (first + quads), &memory.answer);
        memory.run(device, commands, control)?;
        self.answer = memory.answer.open_for_reading(device, quad * quads)?;
        Ok(())
    }
}
