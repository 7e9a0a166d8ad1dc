//! One body, as callers see it.

use collide::Shape;

/// A rigid body. Vectors are in the world frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// Its name for the whole run. No two bodies, on any rank, may share one.
    pub id: u64,
    /// Its shape.
    pub shape: Shape,
    /// Its number in the world's [`Materials`](crate::Materials).
    pub material: usize,
    /// Its own mass over volume, in place of its material's.
    pub density: Option<f64>,
    /// Its centre of mass.
    pub position: [f64; 3],
    /// The quaternion (w, x, y, z) that turns its own frame into the world's.
    pub orientation: [f64; 4],
    /// The velocity of its centre of mass.
    pub velocity: [f64; 3],
    /// Its angular velocity.
    pub spin: [f64; 3],
    /// A constant force on it, besides gravity.
    pub force: [f64; 3],
    /// A constant torque on it.
    pub torque: [f64; 3],
    /// Whether it is held still.
    pub fixed: bool,
}

impl Body {
    /// A free body at rest.
    pub fn new(id: u64, shape: Shape, material: usize, position: [f64; 3]) -> Self {
        Self {
            id,
            shape,
            material,
            density: None,
            position,
            orientation: [1.0, 0.0, 0.0, 0.0],
            velocity: [0.0; 3],
            spin: [0.0; 3],
            force: [0.0; 3],
            torque: [0.0; 3],
            fixed: false,
        }
    }
}
