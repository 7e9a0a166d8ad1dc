#![doc = include_str!("../README.md")]

mod ball;
mod broad;
mod narrow;
mod shape;
mod vector;

pub use ball::Ball;
pub use broad::BroadPhase;
pub use narrow::{Touch, plane_sphere, sphere_sphere, swept_gap, swept_touch};
pub use shape::{Plane, Shape, ShapeError};
