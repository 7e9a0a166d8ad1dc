#![doc = include_str!("../README.md")]

mod assembly;
mod contact;
mod export;
mod material;
mod rigid_body;
mod rotation;
mod simd;
pub mod tiled;
mod warm_start;

pub use assembly::{Assembly, AssemblyError};
pub use contact::{Contact, ContactId};
pub use material::{Material, MaterialError, Materials, Surface};
pub use rigid_body::{Inertia, RigidBody};
pub use rotation::rotate;
pub use simd::{SimdLevel, SimdLevelError};
pub use warm_start::WarmStarts;
