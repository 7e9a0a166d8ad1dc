//! The kernels' sources, put together for a device and a number of pages, and compiled when first needed.

use std::collections::HashMap;

use super::device::Device;
use super::plan::Kind;
use super::records::{self, DISPATCH_WIDTH, Map};
use crate::Precision;

/// Each is the function of that name in `shaders/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kernel {
    Arrange,
    Allot,
    Enlist,
    Rank,
    Stiffen,
    Apply,
    Sweep,
    Measure,
    Merge,
    Restate,
    Collect,
    Steer,
    Judge,
    Swap,
}

impl Kernel {
    /// Its own source, and whether it is compiled for each kind of contact.
    fn source(self) -> (&'static str, bool) {
        match self {
            Self::Arrange => (include_str!("../shaders/arrange.wgsl"), false),
            Self::Allot | Self::Enlist | Self::Rank => (include_str!("../shaders/messages.wgsl"), false),
            Self::Stiffen => (include_str!("../shaders/stiffen.wgsl"), true),
            Self::Apply | Self::Sweep => (include_str!("../shaders/sweep.wgsl"), true),
            Self::Measure => (include_str!("../shaders/measure.wgsl"), true),
            Self::Merge | Self::Restate | Self::Collect => (include_str!("../shaders/bodies.wgsl"), false),
            Self::Steer | Self::Judge | Self::Swap => (include_str!("../shaders/control.wgsl"), false),
        }
    }

    /// The workgroups of its dispatch for a kind. One that serves all kinds at once counts as round.
    fn workgroups(self, kind: Kind, map: &Map) -> u32 {
        match (self, self.source().1, kind) {
            (Self::Stiffen, _, Kind::Round) => 0,
            (_, true, Kind::Round) => map.groups - map.first_round_group,
            (_, true, Kind::Shaped) => map.first_round_group - map.first_shaped_group,
            (_, true, Kind::Rolling) => map.first_shaped_group,
            (_, false, Kind::Shaped | Kind::Rolling) => 0,
            (Self::Arrange | Self::Enlist | Self::Rank, ..) => map.groups,
            (Self::Allot | Self::Merge | Self::Restate | Self::Collect, ..) => map.blocks,
            _ => 1,
        }
    }
}

pub(super) struct Kernels {
    /// Of the quads, the words and the tallies.
    pub(super) pages: [usize; 3],
    pub(super) bindings: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    prelude: String,
    compiled: HashMap<(Kernel, Kind), wgpu::ComputePipeline>,
}

impl Kernels {
    pub(super) fn new(device: &Device, pages: [usize; 3]) -> Self {
        let entry = |binding: u32| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: match binding {
                    0 => wgpu::BufferBindingType::Uniform,
                    _ => wgpu::BufferBindingType::Storage { read_only: false },
                },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        };
        let entries: Vec<wgpu::BindGroupLayoutEntry> = (0..2 + pages.iter().sum::<usize>() as u32).map(entry).collect();
        let bindings =
            device.handle.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let layout = device.handle.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&bindings)],
            immediate_size: 0,
        });
        Self { pages, bindings, layout, prelude: prelude(device, pages), compiled: HashMap::new() }
    }

    pub(super) fn dispatch(&mut self, device: &Device, pass: &mut wgpu::ComputePass<'_>, kernel: Kernel, map: &Map) {
        for kind in Kind::ALL {
            let workgroups = kernel.workgroups(kind, map);
            if workgroups == 0 {
                continue;
            }
            if !self.compiled.contains_key(&(kernel, kind)) {
                self.compiled.insert((kernel, kind), self.compile(device, kernel, kind));
            }
            pass.set_pipeline(&self.compiled[&(kernel, kind)]);
            pass.dispatch_workgroups(workgroups.min(DISPATCH_WIDTH), workgroups.div_ceil(DISPATCH_WIDTH), 1);
        }
    }

    fn compile(&self, device: &Device, kernel: Kernel, kind: Kind) -> wgpu::ComputePipeline {
        let (own, by_kind) = kernel.source();
        // A group's shelf has seven numbers for each of two copies a contact. The others only add up quads.
        let (shared, shelf): (&str, u32) = match by_kind {
            true => (concat!(include_str!("../shaders/group.wgsl"), include_str!("../shaders/contact.wgsl")), 14),
            false => ("", 4),
        };
        let constants = format!("const KIND = {}u; const SHELF = {shelf}u * GROUP;", kind as u32);
        let source = [&self.prelude, &constants, include_str!("../shaders/common.wgsl"), shared, own].concat();
        let name = format!("{kernel:?}").to_lowercase();
        let module: wgpu::ShaderModule = device.handle.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(&name),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        device.handle.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(&name),
            layout: Some(&self.layout),
            module: &module,
            entry_point: Some(&name),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }
}

/// The number type, the records, and the heaps with their accessors.
fn prelude(device: &Device, [quads, words, tallies]: [usize; 3]) -> String {
    let real = match device.adapter.precision {
        Precision::Double => "enable wgpu_f64; alias real = f64;",
        Precision::Single => "alias real = f32;",
    };
    let quads = Pages { name: "quads", item: "Quad", first: 2, count: quads, items: device.page / (4 * device.real()) };
    let words = Pages { name: "words", item: "u32", first: 2 + quads.count, count: words, items: device.page / 4 };
    let tallies =
        Pages { name: "tallies", item: "atomic<u32>", first: words.first + words.count, count: tallies, ..words };
    [
        format!("{real} const GROUP = {}u;\n", device.group),
        records::declarations(),
        [&quads, &words, &tallies].map(Pages::declaration).concat(),
        quads.accessor("quad(at: u32) -> Quad", |item| format!("return {item};")),
        quads.accessor("set_quad(at: u32, value: Quad)", |item| format!("{item} = value; return;")),
        words.accessor("word(at: u32) -> u32", |item| format!("return {item};")),
        words.accessor("set_word(at: u32, value: u32)", |item| format!("{item} = value; return;")),
        tallies.accessor("tally(at: u32, more: u32) -> u32", |item| format!("return atomicAdd(&{item}, more);")),
    ]
    .concat()
}

/// A heap as the kernels see it.
struct Pages {
    name: &'static str,
    item: &'static str,
    /// The binding of the first page.
    first: usize,
    count: usize,
    /// In a full page.
    items: u64,
}

impl Pages {
    fn declaration(&self) -> String {
        let Self { name, item, first, .. } = self;
        let declare = |page: usize| -> String {
            format!("@group(0) @binding({}) var<storage, read_write> {name}{page}: array<{item}>;\n", first + page)
        };
        (0..self.count).map(declare).collect()
    }

    /// A function that finds the page of the item `at`. With one page, it has no test.
    fn accessor(&self, signature: &str, action: impl Fn(String) -> String) -> String {
        let branch = |page: u64| -> String {
            let act = action(format!("{}{page}[at - {}u]", self.name, page * self.items));
            if page == 0 { act } else { format!("if at >= {}u {{ {act} }} ", page * self.items) }
        };
        format!("fn {signature} {{ {} }}\n", (0..self.count as u64).rev().map(branch).collect::<String>())
    }
}
