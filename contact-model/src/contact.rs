//! A contact between two bodies of any shape, and its columns of D.

use nalgebra::{Matrix3, Matrix6x3, Vector3};

use crate::RigidBody;
use crate::rigid_body::stack;

/// A contact's name from step to step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct ContactId {
    /// The lasting ids of its first and second body.
    pub bodies: [u64; 2],
    /// Which of that pair's contacts it is.
    pub feature: u32,
    /// Which periodic image of the second body it is with.
    pub image: [i32; 3],
}

impl ContactId {
    /// The only contact of two bodies.
    pub fn new(bodies: [u64; 2]) -> Self {
        Self { bodies, feature: 0, image: [0; 3] }
    }
}

/// Where two bodies touch, or may within the step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The places of its first and second body in the list of bodies.
    pub bodies: [usize; 2],
    /// The nearest point of each body.
    pub points: [[f64; 3]; 2],
    /// The unit normal, from the first body to the second. The gap is the points' distance along it.
    pub normal: [f64; 3],
    /// The friction coefficient.
    pub friction: f64,
    /// Its name, for warm starts. By default the places of its bodies.
    pub id: ContactId,
}

impl Contact {
    /// A contact with these fields.
    pub fn new(bodies: [usize; 2], points: [[f64; 3]; 2], normal: [f64; 3], friction: f64) -> Self {
        Self { bodies, points, normal, friction, id: ContactId::new(bodies.map(|body| body as u64)) }
    }

    pub(crate) fn fault(&self, bodies: usize) -> Option<&'static str> {
        let unit = (Vector3::from(self.normal).norm() - 1.0).abs() < 1e-6;
        if self.bodies[0] == self.bodies[1] || self.bodies.iter().any(|&body| body >= bodies) {
            Some("it must join two different bodies of the list")
        } else if !unit {
            Some("its normal must have length 1")
        } else if !self.points.as_flattened().iter().all(|part| part.is_finite()) {
            Some("its points must be finite")
        } else if !(self.friction.is_finite() && self.friction >= 0.0) {
            Some("its friction must be finite and at least 0")
        } else {
            None
        }
    }

    pub(crate) fn gap(&self) -> f64 {
        (Vector3::from(self.points[1]) - Vector3::from(self.points[0])).dot(&Vector3::from(self.normal))
    }

    /// The normal and two tangents, as columns.
    pub(crate) fn frame(&self) -> Matrix3<f64> {
        let normal = Vector3::from(self.normal).normalize();
        let tangent = normal.cross(&Vector3::ith(normal.iamin(), 1.0)).normalize();
        Matrix3::from_columns(&[normal, tangent, normal.cross(&tangent)])
    }

    /// Its blocks of D: the force and torque on each body of a unit force along each axis of its frame.
    pub(crate) fn blocks(&self, bodies: &[RigidBody]) -> [Matrix6x3<f64>; 2] {
        let frame = self.frame();
        [(0, -1.0), (1, 1.0)].map(|(side, sign): (usize, f64)| {
            let arm = Vector3::from(self.points[side]) - Vector3::from(bodies[self.bodies[side]].position);
            Matrix6x3::from_columns(
                &[0, 1, 2].map(|axis| stack(frame.column(axis).into(), arm.cross(&frame.column(axis)))),
            ) * sign
        })
    }
}
