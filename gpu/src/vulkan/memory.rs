//! All buffers of a solver, which grow as its problems do, and the running of kernels on them.

use wgpu::{BufferUsages, CommandEncoder};

use super::device::Device;
use super::heap::Heap;
use super::kernels::{Kernel, Kernels};
use super::plan::Extent;
use super::records::{Control, Map};
use crate::Error;

/// The places of the outgoing heaps among [`Memory::heaps`].
const OUTGOING: [usize; 2] = [3, 4];

pub(super) struct Memory {
    pub(super) quads: Heap,
    pub(super) words: Heap,
    /// The integers that are added to atomically.
    pub(super) tallies: Heap,
    pub(super) outgoing_quads: Heap,
    pub(super) outgoing_words: Heap,
    pub(super) answer: Heap,
    /// The most bytes that the six may hold together.
    limit: u64,
    map: wgpu::Buffer,
    control: wgpu::Buffer,
    control_copy: wgpu::Buffer,
    /// Both follow the device's heaps.
    bound: Option<(Kernels, wgpu::BindGroup)>,
}

impl Memory {
    pub(super) fn new(device: &Device, limit: Option<u64>) -> Self {
        let storage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let outgoing = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        let incoming = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let map_size: u64 = size_of::<Map>().next_multiple_of(16) as u64;
        Self {
            quads: Heap::new(storage),
            words: Heap::new(storage),
            tallies: Heap::new(storage),
            outgoing_quads: Heap::new(outgoing),
            outgoing_words: Heap::new(outgoing),
            answer: Heap::new(incoming),
            limit: limit.unwrap_or(u64::MAX),
            map: device.buffer(map_size, BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            control: device.buffer(Control::SIZE, storage),
            control_copy: device.buffer(Control::SIZE, incoming),
            bound: None,
        }
    }

    fn heaps(&mut self) -> [&mut Heap; 6] {
        let Self { quads, words, tallies, outgoing_quads, outgoing_words, answer, .. } = self;
        [quads, words, tallies, outgoing_quads, outgoing_words, answer]
    }

    /// Drops all heaps, whose state is unknown after an error.
    pub(super) fn free(&mut self) {
        self.heaps().into_iter().for_each(Heap::free);
    }

    /// Makes room on the device for `all`, and for an `upload` and an `answer` of so many quads.
    ///
    /// The heaps may lose their content, but for an upload that is already `packed`.
    pub(super) fn reserve(
        &mut self,
        device: &Device,
        (all, upload, answer): (Extent, Extent, u64),
        packed: bool,
    ) -> Result<(), Error> {
        let quad: u64 = 4 * device.real();
        let needs: [u64; 6] =
            [quad * all.quads, 4 * all.words, 4 * all.tallies, quad * upload.quads, 4 * upload.words, quad * answer]
                .map(|bytes| bytes.max(1).next_multiple_of(64));
        let held = self.heaps().map(|heap| heap.size());
        if held.iter().zip(needs).all(|(&held, need)| held >= need) {
            return Ok(());
        }
        let needed: u64 = needs.iter().sum();
        // A quarter more than is needed, if that fits, so that a growing problem seldom comes here.
        let ample = |k: usize| -> u64 { if held[k] >= needs[k] { held[k] } else { needs[k] + needs[k] / 256 * 64 } };
        let bare = |k: usize| -> u64 { if packed && OUTGOING.contains(&k) { held[k] } else { needs[k] } };
        let mut outcome = Ok(());
        for sizes in [std::array::from_fn(ample), std::array::from_fn(bare)] {
            outcome = match self.obstacle(device, &sizes) {
                Some(reason) => Err(Error::Memory { needed, reason }),
                None => self.allocate(device, sizes),
            };
            match &mut outcome {
                Err(Error::Memory { needed: bytes, .. }) => *bytes = needed,
                _ => break,
            }
        }
        outcome
    }

    fn obstacle(&self, device: &Device, sizes: &[u64; 6]) -> Option<String> {
        // The control takes one binding.
        let (pages, bindings): (u64, usize) =
            (sizes[..3].iter().map(|size| size.div_ceil(device.page)).sum(), device.bindings - 1);
        if sizes.iter().sum::<u64>() > self.limit {
            Some(format!("the limit set is {} bytes", self.limit))
        } else {
            (pages > bindings as u64).then(|| format!("a kernel can reach {bindings} buffers of {} bytes", device.page))
        }
    }

    fn allocate(&mut self, device: &Device, sizes: [u64; 6]) -> Result<(), Error> {
        let changed = self.heaps().into_iter().zip(sizes).filter(|(heap, size)| heap.size() != *size);
        let mut changed: Vec<(&mut Heap, u64)> = changed.collect();
        changed.iter_mut().for_each(|(heap, _)| heap.free());
        device.wait()?;
        changed.iter_mut().for_each(|(heap, size)| heap.allocate(device, *size));
        device.check().inspect_err(|_| changed.iter_mut().for_each(|(heap, _)| heap.free()))?;

        let heaps = [&self.quads, &self.words, &self.tallies];
        let pages = heaps.map(|heap| heap.pages.len());
        let kernels = match self.bound.take() {
            Some((kernels, _)) if kernels.pages == pages => kernels,
            _ => Kernels::new(device, pages),
        };
        let buffers = [&self.map, &self.control].into_iter().chain(heaps.iter().flat_map(|heap| &heap.pages));
        let entries: Vec<wgpu::BindGroupEntry<'_>> = (buffers.zip(0..))
            .map(|(buffer, binding)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &kernels.bindings, entries: &entries };
        let group = device.handle.create_bind_group(&descriptor);
        self.bound = Some((kernels, group));
        device.check()
    }

    pub(super) fn set_map(&self, device: &Device, map: &Map) {
        device.queue.write_buffer(&self.map, 0, bytemuck::bytes_of(map));
    }

    /// Adds `kernels` to the commands, each after the last has finished.
    pub(super) fn encode(&mut self, device: &Device, commands: &mut CommandEncoder, map: &Map, kernels: &[Kernel]) {
        let (compiled, group) = self.bound.as_mut().expect("memory is reserved first");
        let mut pass = commands.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        pass.set_bind_group(0, &*group, &[]);
        kernels.iter().for_each(|&kernel| compiled.dispatch(device, &mut pass, kernel, map));
    }

    /// Runs the commands under `control`. Returns it as they leave it, with the estimates of their iterations.
    pub(super) fn run(
        &self,
        device: &Device,
        mut commands: CommandEncoder,
        control: &Control,
    ) -> Result<(Control, Vec<f64>), Error> {
        device.queue.write_buffer(&self.control, 0, &control.bytes(device.adapter.precision));
        commands.copy_buffer_to_buffer(&self.control, 0, &self.control_copy, 0, Control::SIZE);
        device.queue.submit([commands.finish()]);
        device.check()?;
        device.map(&self.control_copy, wgpu::MapMode::Read, Control::SIZE);
        device.wait()?;
        let view = self.control_copy.get_mapped_range(..).map_err(|cause| super::device::driver_error(&cause))?;
        let read = Control::read(&view, device.adapter.precision);
        drop(view);
        self.control_copy.unmap();
        Ok(read)
    }
}
