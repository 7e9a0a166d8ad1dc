#![doc = include_str!("../README.md")]

mod simd;
pub mod vector;

pub use simd::{SimdLevel, SimdLevelError};
