//! Opens an adapter, waits for it, and turns what goes wrong on it into errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ccp_solvers::SettingsError;
use wgpu::{DeviceType, Features};

use crate::{Adapter, Error, Options, Precision};

/// Pages are a multiple of this many bytes, so that no record lies in two.
const ALIGNMENT: u64 = 256;

/// An open device and its limits.
pub(super) struct Device {
    pub(super) handle: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) adapter: Adapter,
    /// The most bytes in a buffer.
    pub(super) page: u64,
    /// The most buffers that a kernel may use.
    pub(super) bindings: usize,
    /// The threads of a workgroup, and so the most contacts in a group.
    pub(super) group: u32,
    /// The first fault since the last [`check`](Self::check), or the loss of the device.
    fault: Arc<Mutex<Option<Error>>>,
}

impl Device {
    pub(super) fn open(options: &Options) -> Result<Self, Error> {
        let adapter = choose(options.adapter.as_deref())?;
        let (info, limits) = (adapter.get_info(), adapter.limits());
        let precision: Precision = match (options.precision, adapter.features().contains(Features::SHADER_F64)) {
            (Some(Precision::Double), false) => {
                return Err(SettingsError::new("precision", "double", "single on an adapter that has no f64").into());
            }
            (None | Some(Precision::Double), true) => Precision::Double,
            _ => Precision::Single,
        };
        let page = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let page = options.largest_buffer.map_or(page, |largest| largest.min(page));
        if page < ALIGNMENT {
            return Err(SettingsError::new("largest_buffer", page, "at least 256").into());
        }
        let roomy = limits.max_compute_workgroup_storage_size >= 32 << 10
            && limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x) >= 256;
        let bindings = limits.max_storage_buffers_per_shader_stage as usize;

        let descriptor = wgpu::DeviceDescriptor {
            required_features: if precision == Precision::Double { Features::SHADER_F64 } else { Features::empty() },
            required_limits: limits,
            ..wgpu::DeviceDescriptor::default()
        };
        let (handle, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|cause| Error::Driver { reason: format!("{} could not be opened: {cause}", info.name) })?;
        Ok(Self {
            fault: watch(&handle),
            handle,
            queue,
            adapter: Adapter { name: info.name, software: info.device_type == DeviceType::Cpu, precision },
            page: page / ALIGNMENT * ALIGNMENT,
            bindings,
            group: if roomy { 256 } else { 128 },
        })
    }

    /// The bytes of one number.
    pub(super) fn real(&self) -> u64 {
        if self.adapter.precision == Precision::Double { 8 } else { 4 }
    }

    pub(super) fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.handle.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// Starts mapping the first `bytes` of a buffer, which the next [`wait`](Self::wait) completes.
    pub(super) fn map(&self, buffer: &wgpu::Buffer, mode: wgpu::MapMode, bytes: u64) {
        let fault = Arc::clone(&self.fault);
        buffer.map_async(mode, ..bytes, move |outcome| {
            if let Err(cause) = outcome {
                lock(&fault).get_or_insert_with(|| driver_error(&cause));
            }
        });
    }

    /// Waits for all that has been submitted.
    pub(super) fn wait(&self) -> Result<(), Error> {
        // wgpu panics if the device is lost during the wait.
        let polled = catch_unwind(AssertUnwindSafe(|| self.handle.poll(wgpu::PollType::wait_indefinitely())));
        self.check()?;
        let lost = |_| Error::Lost { reason: "it stopped answering".to_owned() };
        polled.map_err(lost)?.map(drop).map_err(|cause| driver_error(&cause))
    }

    /// Fails if anything has since the last check.
    pub(super) fn check(&self) -> Result<(), Error> {
        let mut fault = lock(&self.fault);
        let lasting = matches!(*fault, Some(Error::Lost { .. }));
        if lasting { fault.clone() } else { fault.take() }.map_or(Ok(()), Err)
    }
}

pub(super) fn driver_error(cause: &dyn std::fmt::Display) -> Error {
    Error::Driver { reason: cause.to_string() }
}

fn lock(fault: &Mutex<Option<Error>>) -> MutexGuard<'_, Option<Error>> {
    fault.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps the device's faults, on which wgpu would otherwise panic.
fn watch(device: &wgpu::Device) -> Arc<Mutex<Option<Error>>> {
    let fault = Arc::default();
    let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
    device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
        lock(&on_error).get_or_insert_with(|| match error {
            wgpu::Error::OutOfMemory { .. } => Error::Memory { needed: 0, reason: "the driver has no more".to_owned() },
            other => driver_error(&other),
        });
    }));
    device.set_device_lost_callback(move |_, said: String| {
        let reason = if said.is_empty() { "it was reset or removed".to_owned() } else { said };
        *lock(&on_loss) = Some(Error::Lost { reason });
    });
    fault
}

fn choose(wanted: Option<&str>) -> Result<wgpu::Adapter, Error> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::VULKAN,
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::VULKAN));
    let label = |adapter: &wgpu::Adapter| -> String {
        let wgpu::AdapterInfo { name, device_pci_bus_id: address, .. } = adapter.get_info();
        if address.is_empty() { name } else { format!("{name} at {address}") }
    };
    let matches = |adapter: &&wgpu::Adapter| -> bool {
        wanted.is_none_or(|wanted| label(adapter).to_lowercase().contains(&wanted.to_lowercase()))
    };
    let preference = |adapter: &&wgpu::Adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    };
    adapters.iter().filter(matches).min_by_key(preference).cloned().ok_or_else(|| match wanted {
        Some(wanted) if !adapters.is_empty() => {
            Error::NoSuchAdapter { wanted: wanted.to_owned(), found: adapters.iter().map(label).collect() }
        }
        _ => Error::NoAdapter,
    })
}
