#![doc = include_str!("../README.md")]

mod bounds;
mod grid;
mod key;
mod octree;
mod sort;

pub use bounds::{Bounded, Bounds};
pub use grid::{Grid, GridError};
pub use key::Key;
pub use octree::Octree;
pub use sort::sort_order;
