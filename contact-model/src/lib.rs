#![doc = include_str!("../README.md")]

mod assembly;
mod contact;
mod export;
mod material;
mod matrix;
mod rigid_body;
mod rotation;
mod simd;
pub mod tiled;
mod tumbling;
mod turning;
mod warm_start;

pub use assembly::{Assembly, AssemblyError};
pub use contact::{Contact, ContactId};
pub use material::{Material, MaterialError, Materials, Surface};
pub use matrix::Matrix;
pub use rigid_body::{Inertia, RigidBody};
pub use rotation::{Rotation, rotate};
pub use simd::{SimdLevel, SimdLevelError};
pub use tumbling::Tumbler;
pub use turning::Turning;
pub use warm_start::WarmStarts;
