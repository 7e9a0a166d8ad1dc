#![doc = include_str!("../README.md")]

mod assembly;
mod contact;
mod export;
pub mod impact;
mod material;
mod resistance;
mod rigid_body;
mod simd;
pub mod tiled;
mod tumbling;
mod turning;
mod twist;
mod warm_start;

pub use assembly::{Assembly, AssemblyError};
pub use contact::{Contact, ContactId};
pub use material::{Material, MaterialError, Materials, Surface};
pub use maths::matrix::Matrix;
pub use maths::{Rotation, SimdLevel, SimdLevelError, rotate};
pub use resistance::Resistance;
pub use rigid_body::{Inertia, RigidBody};
pub use tiled::GlobalProblem;
pub use tumbling::Tumbler;
pub use turning::Turning;
pub use twist::{Mobility, Twist};
pub use warm_start::WarmStarts;
