//! What the host and the kernels both read, declared once for Rust and for WGSL.

use bytemuck::{Pod, Zeroable};

use crate::Precision;

/// The most iterations between two looks by the host.
pub(super) const LONGEST_BATCH: usize = 256;
/// The quads of a contact's Jacobians, and of its rollers.
pub(super) const JACOBIAN_QUADS: usize = 7;
/// The workgroups in one row of a dispatch.
pub(super) const DISPATCH_WIDTH: u32 = 1 << 15;

/// The states of the measurement of the current impulses.
pub(super) const STALE: u32 = 0;
pub(super) const WANTED: u32 = 1;
pub(super) const FRESH: u32 = 2;

/// The stopping rules.
pub(super) const VELOCITY_RULE: u32 = 0;
pub(super) const MEAN_RULE: u32 = 1;
pub(super) const MAX_RULE: u32 = 2;

/// Four numbers, the unit of the heap of reals.
pub(super) type Quad = [f64; 4];

macro_rules! record {
    ($(#[$doc:meta])* $name:ident of $rust:ty as $wgsl:literal { $($(#[$field_doc:meta])* $field:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
        #[repr(C)]
        pub(super) struct $name {
            $($(#[$field_doc])* pub(super) $field: $rust,)*
        }

        impl $name {
            const FIELDS: &str = concat!($(stringify!($field), ": ", $wgsl, ", "),*);
        }
    };
}

record! {
    /// The sizes of a problem, and where its arrays start.
    Map of u32 as "u32" {
        contacts,
        /// With the prescribed points.
        bodies,
        /// The workgroups of a pass over the bodies.
        blocks,
        /// The rolling groups come first, then the shaped ones, then the round ones.
        groups,
        first_shaped_group,
        first_round_group,

        /// Among the quads: each contact's normal and slack.
        normals,
        /// Two each: its drift and compliance, and its reach and strength.
        springs,
        jacobians,
        rollers,
        /// In the first point: each contact's impulse and friction.
        impulses,
        rolls,
        rows,
        point_size,
        /// The rows with no impulses.
        free,
        stiffness,
        messages,
        /// Of each group, then of each block.
        totals,

        /// Among the words: each contact's two bodies, which become its copies, place and colour.
        lanes,
        /// Each group's first contact.
        group_starts,
        /// Each group's numbers of copies and colours.
        group_sizes,
        /// A group's copies start at twice its first contact.
        copy_bodies,
        copy_degrees,
        copy_slots,
        /// Each body's range of slots.
        inboxes,
        holders,
    }
}

record! {
    /// The whole numbers and flags of the control. There is an even number of them, so that reals can follow.
    Counts of u32 as "u32" {
        /// Which of the three points are x⁻, x and the sweep's result.
        previous,
        current,
        next,
        simultaneous,
        backward,
        symmetric,
        safe,
        coulomb,
        trial,
        searches,
        accelerated,
        restarts,
        rule,
        measurement,
        paused,
        /// The iterations of this batch, and how many the burst has left.
        taken,
        allowed,
        /// Since the velocities were computed afresh.
        sweeps,
        since_shortest,
        since_restart,
        /// The iterations of the whole solve, and after how many the momentum cools, if above 0.
        iterations,
        cools_after,
    }
}

record! {
    /// The reals of the control, in the problem's scaled units.
    Numbers of f64 as "real" {
        momentum,
        blend,
        /// Unless it is safe, an inverse step length is a mean mobility times this, plus `lipschitz`.
        over_omega,
        lipschitz,
        relaxation,
        least,
        most,
        shortest_step,
        /// Negative if there is none, like `shortest_travel`.
        threshold,
        theta,
        ceiling,
        shortest_travel,

        /// What the last iteration took and did.
        last_momentum,
        last_lipschitz,
        travel,
        alignment,
        curvature,
        change,

        /// The totals of the last measurement.
        measured_sum,
        measured_first,
        measured_second,
        measured_third,
    }
}

/// The host's copy of the control.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Control {
    pub(super) counts: Counts,
    pub(super) numbers: Numbers,
}

const NUMBERS: usize = size_of::<Numbers>() / size_of::<f64>();

impl Control {
    /// Room for it on the device in either precision, with an estimate for each iteration of a batch.
    pub(super) const SIZE: u64 = (size_of::<Counts>() + size_of::<Numbers>() + 8 * LONGEST_BATCH) as u64;

    pub(super) fn bytes(&self, precision: Precision) -> Vec<u8> {
        let mut bytes = bytemuck::bytes_of(&self.counts).to_vec();
        narrow(bytemuck::cast_slice(&[self.numbers]), precision, |numbers| bytes.extend(numbers));
        bytes
    }

    /// Also returns the estimates of the batch.
    pub(super) fn read(bytes: &[u8], precision: Precision) -> (Self, Vec<f64>) {
        let (counts, reals) = bytes.split_at(size_of::<Counts>());
        let counts: Counts = bytemuck::pod_read_unaligned(counts);
        let reals: Vec<f64> = match precision {
            Precision::Double => reals.as_chunks().0.iter().map(|&real| f64::from_ne_bytes(real)).collect(),
            Precision::Single => reals.as_chunks().0.iter().map(|&real| f32::from_ne_bytes(real).into()).collect(),
        };
        let numbers: Numbers = bytemuck::cast_slice(&reals[..NUMBERS])[0];
        (Self { counts, numbers }, reals[NUMBERS..].iter().copied().take(counts.taken as usize).collect())
    }
}

/// Gives `write` the bytes of `numbers` in the device's precision.
pub(super) fn narrow(numbers: &[f64], precision: Precision, mut write: impl FnMut(&[u8])) {
    if precision == Precision::Double {
        return write(bytemuck::cast_slice(numbers));
    }
    let mut singles: [f32; 1024] = [0.0; 1024];
    for numbers in numbers.chunks(singles.len()) {
        singles.iter_mut().zip(numbers).for_each(|(single, &number)| *single = number as f32);
        write(bytemuck::cast_slice(&singles[..numbers.len()]));
    }
}

/// The same in WGSL, with the bindings 0 and 1.
pub(super) fn declarations() -> String {
    format!(
        "struct Map {{ {} }}
        struct Control {{ {} {} estimates: array<real, {LONGEST_BATCH}> }}
        @group(0) @binding(0) var<uniform> map: Map;
        @group(0) @binding(1) var<storage, read_write> control: Control;
        const JACOBIAN_QUADS = {JACOBIAN_QUADS}u;
        const DISPATCH_WIDTH = {DISPATCH_WIDTH}u;
        const NO_SLOT = 0xffffffffu;
        const STALE = {STALE}u;
        const WANTED = {WANTED}u;
        const FRESH = {FRESH}u;
        const VELOCITY_RULE = {VELOCITY_RULE}u;
        const MEAN_RULE = {MEAN_RULE}u;\n",
        Map::FIELDS,
        Counts::FIELDS,
        Numbers::FIELDS,
    )
}
