//! A body's velocities, and how impulses change them.

use bytemuck::{Pod, Zeroable};
use maths::vector::{Vector, add, cross, scale};

use maths::matrix::{Matrix, times, transposed};

/// The velocity of a body's reference point, and its angular velocity, both in the world frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Twist {
    /// That of the reference point.
    pub velocity: Vector,
    /// The angular velocity.
    pub spin: Vector,
}

impl Twist {
    /// The velocity at `arm` from the reference point.
    #[inline(always)]
    pub fn at(&self, arm: Vector) -> Vector {
        add(self.velocity, cross(self.spin, arm))
    }

    /// This plus `share` of another.
    #[inline(always)]
    #[must_use]
    pub fn plus(&self, other: &Self, share: f64) -> Self {
        Self {
            velocity: add(self.velocity, scale(other.velocity, share)),
            spin: add(self.spin, scale(other.spin, share)),
        }
    }
}

/// The inverse of a body's mass matrix, about its reference point. It is zero where the motion is prescribed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Mobility {
    /// The change of velocity from an impulse.
    pub linear: Matrix,
    /// The change of velocity from an angular impulse. Its transpose gives that of spin from an impulse.
    pub coupling: Matrix,
    /// The change of spin from an angular impulse.
    pub angular: Matrix,
}

impl Mobility {
    /// That of a free body about its centre of mass.
    #[inline]
    pub fn free(inverse_mass: f64, inverse_inertia: Matrix) -> Self {
        let w = inverse_mass;
        Self {
            linear: [[w, 0.0, 0.0], [0.0, w, 0.0], [0.0, 0.0, w]],
            coupling: Matrix::default(),
            angular: inverse_inertia,
        }
    }

    /// The change that an impulse at the reference point and an angular impulse make.
    #[inline(always)]
    pub fn response(&self, impulse: Vector, angular: Vector) -> Twist {
        Twist {
            velocity: add(times(&self.linear, impulse), times(&self.coupling, angular)),
            spin: add(times(&transposed(&self.coupling), impulse), times(&self.angular, angular)),
        }
    }

    /// The speed along the unit vector `direction` that a unit impulse along it gives the point at `arm`.
    #[inline(always)]
    pub fn along(&self, direction: Vector, arm: Vector) -> f64 {
        maths::vector::dot(direction, self.response(direction, cross(arm, direction)).at(arm))
    }
}
