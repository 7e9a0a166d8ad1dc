//! A body with six degrees of freedom.

use nalgebra::{Matrix3, Quaternion, UnitQuaternion, Vector3, Vector6};

/// A mass, and its moments about the principal axes, which are those of the body's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inertia {
    mass: f64,
    moments: [f64; 3],
}

impl Inertia {
    /// That of a body whose motion is prescribed, such as a wall.
    pub const INFINITE: Self = Self { mass: f64::INFINITY, moments: [f64::INFINITY; 3] };

    /// This mass and these principal moments.
    pub fn new(mass: f64, moments: [f64; 3]) -> Self {
        Self { mass, moments }
    }

    /// That of a solid sphere.
    pub fn sphere(mass: f64, radius: f64) -> Self {
        Self::new(mass, [0.4 * mass * radius * radius; 3])
    }
}

/// A rigid body at the start of a step. Vectors are in the world frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RigidBody {
    /// Its mass and moments.
    pub inertia: Inertia,
    /// Its centre of mass.
    pub position: [f64; 3],
    /// The quaternion (w, x, y, z) that turns its own frame into the world's.
    pub orientation: [f64; 4],
    /// The velocity of its centre of mass.
    pub velocity: [f64; 3],
    /// Its angular velocity.
    pub spin: [f64; 3],
    /// The force on it during the step, weight included and contacts not.
    pub force: [f64; 3],
    /// The torque on it during the step, the gyroscopic one included and contacts not.
    pub torque: [f64; 3],
}

/// One body's block of M⁻¹.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mobility {
    pub(crate) linear: f64,
    pub(crate) angular: Matrix3<f64>,
}

impl RigidBody {
    /// A body at rest, with no load.
    pub fn new(inertia: Inertia, position: [f64; 3]) -> Self {
        let zero = [0.0; 3];
        Self {
            inertia,
            position,
            orientation: [1.0, 0.0, 0.0, 0.0],
            velocity: zero,
            spin: zero,
            force: zero,
            torque: zero,
        }
    }

    pub(crate) fn fault(&self) -> Option<&'static str> {
        let vectors = [self.position, self.velocity, self.spin, self.force, self.torque];
        if !self.inertia.moments.iter().chain([&self.inertia.mass]).all(|&size| size >= f64::MIN_POSITIVE) {
            Some("its mass and moments must be above 0")
        } else if !self.orientation.iter().map(|part| part * part).sum::<f64>().is_normal() {
            Some("its orientation must be finite and not zero")
        } else if !vectors.as_flattened().iter().all(|part| part.is_finite()) {
            Some("its position, velocities and loads must be finite")
        } else {
            None
        }
    }

    pub(crate) fn mobility(&self) -> Mobility {
        let [w, x, y, z] = self.orientation;
        let turn: Matrix3<f64> =
            UnitQuaternion::from_quaternion(Quaternion::new(w, x, y, z)).to_rotation_matrix().into();
        let principal: Matrix3<f64> = Matrix3::from_diagonal(&self.inertia.moments.map(f64::recip).into());
        Mobility { linear: 1.0 / self.inertia.mass, angular: turn * principal * turn.transpose() }
    }

    /// v + h M⁻¹ f.
    pub(crate) fn free_velocity(&self, step: f64) -> Vector6<f64> {
        let load: Vector6<f64> = stack(self.force.into(), self.torque.into());
        stack(self.velocity.into(), self.spin.into()) + self.mobility().times(&load) * step
    }
}

impl Mobility {
    pub(crate) fn times(&self, impulse: &Vector6<f64>) -> Vector6<f64> {
        stack(impulse.xyz() * self.linear, self.angular * impulse.fixed_rows::<3>(3))
    }
}

pub(crate) fn stack(linear: Vector3<f64>, angular: Vector3<f64>) -> Vector6<f64> {
    Vector6::new(linear.x, linear.y, linear.z, angular.x, angular.y, angular.z)
}
