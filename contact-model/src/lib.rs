#![doc = include_str!("../README.md")]

mod assembly;
mod contact;
mod export;
pub mod impact;
mod material;
mod matrix;
mod rigid_body;
mod rotation;
mod simd;
#[doc(hidden)]
pub mod tiled;
mod tumbling;
mod turning;
mod twist;
mod warm_start;

pub use assembly::{Assembly, AssemblyError};
pub use contact::{Contact, ContactId};
pub use material::{Material, MaterialError, Materials, Surface};
pub use maths::{SimdLevel, SimdLevelError};
pub use rigid_body::{Inertia, RigidBody};
pub use rotation::{Rotation, rotate};
pub use tiled::GlobalProblem;
pub use tumbling::Tumbler;
pub use twist::{Mobility, Twist};
pub use warm_start::WarmStarts;
// Like `tiled`, these serve `granular-timestep` alone, and change with the kernels.
#[doc(hidden)]
pub use {matrix::Matrix, turning::Turning};
