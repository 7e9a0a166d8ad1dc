//! The stepper's promises, tested through its public items.

mod interior;
mod machines;
mod overlaps;
mod physics;
mod same_bits;
mod scenes;
mod shapes;
mod surfaces;
