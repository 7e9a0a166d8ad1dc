//! Which GPU to take, and which one was taken.

use std::fmt;

/// The number type of the sweeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// `f64`.
    Double,
    /// `f32`. The final residual and the bodies' impulses are then computed in `f64` on the CPU.
    Single,
}

/// What to ask of a GPU. Start from the default and assign.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// A part of the adapter's name, in either case, or of its PCI address. By default a discrete card comes first,
    /// then an integrated one, and software last.
    pub adapter: Option<String>,
    /// By default `f64` where the adapter has it.
    pub precision: Option<Precision>,
    /// The most bytes to allocate for problems, on a card that is shared.
    pub memory: Option<u64>,
    /// The most bytes in one buffer, if that is to be less than the adapter allows.
    pub largest_buffer: Option<u64>,
}

/// The adapter in use. Its `Display` is its name and precision.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Adapter {
    /// As its driver gives it.
    pub name: String,
    /// Whether it is a program on the CPU, such as lavapipe, whose speed says nothing of a GPU's.
    pub software: bool,
    /// What it sweeps in.
    pub precision: Precision,
}

impl fmt::Display for Adapter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let real = if self.precision == Precision::Double { "f64" } else { "f32" };
        write!(out, "{}, {real}", self.name)
    }
}
