#![doc = include_str!("../README.md")]

mod ball;
mod broad;
mod domain;
mod error;
mod mesh;
mod moments;
mod narrow;
mod pair;
pub mod paths;
mod plane;
mod polygon;
mod pose;
mod shape;
mod sweep;
mod tree;
mod wall;

pub use ball::Ball;
pub use broad::{BroadPhase, Crossing};
pub use domain::Domain;
pub use error::ShapeError;
pub use maths::SimdLevel;
pub use mesh::{Flaws, MassProperties, Mesh};
pub use moments::Moments;
pub use narrow::{Touch, plane_sphere, sphere_sphere, swept_gap, swept_touch};
pub use pair::{ContactPoint, contacts, gap};
pub use plane::Plane;
pub use pose::Pose;
pub use shape::{Clump, Hull, Shape};
pub use wall::{Cylinder, Meeting, Obstacle, Shell};
