//! The torques that a contact can bear.
//!
//! Rolling and twisting draw on one limit, an ellipsoid, as the two directions of sliding do on one circle. It is a ball
//! for a *rolling impulse*, whose parts across and along the normal give torques by a radius each.

use maths::vector::{Vector, add, dot, scale};

/// A contact's resistance to rolling and twisting.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Resistance {
    /// The longest rolling impulse, over the normal impulse.
    pub friction: f64,
    /// Across the normal and along it.
    pub radii: [f64; 2],
}

impl Resistance {
    /// From the greatest torque against `rolling` and against `twisting`, each alone and over the normal force times `radius`.
    #[inline]
    pub fn new(rolling: f64, twisting: f64, radius: f64) -> Self {
        let friction = rolling.max(twisting);
        Self {
            friction,
            radii: [rolling, twisting].map(|own| if own == friction { radius } else { radius * own / friction }),
        }
    }

    /// The torque of a rolling impulse, or the rolling velocity of a spin.
    #[inline]
    pub fn weigh(&self, normal: Vector, vector: Vector) -> Vector {
        stretch(self.radii, normal, vector)
    }

    /// The shortest rolling impulse with this `torque`, as far as it bears that.
    #[inline]
    pub fn impulse(&self, normal: Vector, torque: Vector) -> Vector {
        stretch(self.radii.map(|radius| if radius > 0.0 { 1.0 / radius } else { 0.0 }), normal, torque)
    }
}

#[inline]
fn stretch([across, along]: [f64; 2], normal: Vector, vector: Vector) -> Vector {
    add(scale(vector, across), scale(normal, (along - across) * dot(normal, vector)))
}
