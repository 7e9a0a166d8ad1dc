//! Rigid bodies and frictional contacts as a cone complementarity problem.

mod material;
mod rotation;
mod simd;
pub mod tiled;

pub use material::{Material, MaterialError, Materials, Surface};
pub use rotation::rotate;
pub use simd::{SimdLevel, SimdLevelError};
