#![doc = include_str!("../README.md")]

#[cfg(not(feature = "vulkan"))]
mod absent;
mod error;
mod options;
mod solver;
#[cfg(feature = "vulkan")]
mod vulkan;

pub use error::Error;
pub use options::{Adapter, Options, Precision};
pub use solver::Solver;
