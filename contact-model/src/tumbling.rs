//! The free motion of a body whose moments of inertia differ.
//!
//! Euler's equations are integrated by the implicit midpoint rule, which keeps the energy and the length of the angular
//! momentum. It turns the momentum in the body's frame by a Cayley rotation, and the body takes the opposite one, so the
//! momentum in the world's frame is kept too. None of this depends on the step.

use nalgebra::{Matrix3, Quaternion, Vector3};

use maths::{Rotation, rotate};

/// The most radians in a substep, times how lopsided the body is. The midpoint's iteration contracts by about half this.
const ANGLE: f64 = 0.5;
/// Past this many substeps the path within a step means nothing, and the body turns about its momentum instead.
const MOST_SUBSTEPS: f64 = 1000.0;
const MOST_ITERATIONS: usize = 40;

/// A body's inertia tensor in its own frame, in any unit.
#[derive(Clone, Copy, Debug)]
pub struct Tumbler {
    tensor: Matrix3<f64>,
    inverse: Matrix3<f64>,
}

impl Tumbler {
    /// Returns `None` unless the tensor is positive definite.
    pub fn new(tensor: &[[f64; 3]; 3]) -> Option<Self> {
        let tensor: Matrix3<f64> = Matrix3::from_fn(|row, column| tensor[row][column]);
        Some(Self { tensor, inverse: tensor.cholesky()?.inverse() })
    }

    /// Returns `orientation` after tumbling for `time`, starting with the angular velocity `spin` in the world frame.
    pub fn tumble(&self, orientation: [f64; 4], spin: [f64; 3], time: f64) -> [f64; 4] {
        let rotation = Rotation::new(orientation);
        let own_spin: Vector3<f64> = rotation.undo(spin).into();
        let mut momentum = self.tensor * own_spin;
        let substeps = (time * momentum.norm() * self.inverse.norm() / ANGLE).ceil();
        if substeps > MOST_SUBSTEPS {
            // Turning about the momentum keeps both it and the energy.
            let steady = momentum * (momentum.dot(&own_spin) / momentum.norm_squared());
            return rotate(orientation, rotation.apply(steady.into()), time);
        }
        let [w, x, y, z] = orientation;
        let mut orientation = Quaternion::new(w, x, y, z);
        for _ in 0..substeps as u32 {
            let (half_turn, middle) = self.midpoint(momentum, time / substeps);
            momentum = 2.0 * middle - momentum;
            orientation = (orientation * Quaternion::from_parts(1.0, half_turn)).normalize();
        }
        [orientation.w, orientation.i, orientation.j, orientation.k]
    }

    /// Solves M = L + M × (h/2) I⁻¹ M. Returns (h/2) I⁻¹ M and M.
    fn midpoint(&self, momentum: Vector3<f64>, time: f64) -> (Vector3<f64>, Vector3<f64>) {
        // A Cayley rotation by θ turns by 2 atan(θ/2), and this makes up the difference.
        let half_angle = 0.5 * time * (self.inverse * momentum).norm();
        let half = 0.5 * time * (1.0 + half_angle * half_angle * (1.0 / 3.0 + half_angle * half_angle * 2.0 / 15.0));
        let (mut half_turn, mut middle) = (Vector3::zeros(), momentum);
        for _ in 0..MOST_ITERATIONS {
            half_turn = self.inverse * middle * half;
            let next = momentum + middle.cross(&half_turn);
            let change = (next - std::mem::replace(&mut middle, next)).amax();
            if change <= 1e-15 * momentum.amax() {
                break;
            }
        }
        (half_turn, middle)
    }

    /// The angular velocity at the orientation `to` that has the momentum of `spin` at `from`, and no more energy.
    ///
    /// If [`tumble`](Self::tumble) led there from the same spin, the energy is the same.
    pub fn carry(&self, spin: [f64; 3], from: [f64; 4], to: [f64; 4]) -> [f64; 3] {
        let (from, to) = (Rotation::new(from), Rotation::new(to));
        let before: Vector3<f64> = from.undo(spin).into();
        let momentum: Vector3<f64> = to.undo(from.apply((self.tensor * before).into())).into();
        let after = self.inverse * momentum;
        let (had, has) = (before.dot(&(self.tensor * before)), after.dot(&momentum));
        to.apply((after * if has > had { (had / has).sqrt() } else { 1.0 }).into())
    }

    /// As [`carry`](Self::carry), with the same energy whatever way led there.
    pub fn carry_energy(&self, spin: [f64; 3], from: [f64; 4], to: [f64; 4]) -> [f64; 3] {
        let carried = self.carry(spin, from, to);
        let ratio = self.doubled_energy(from, spin) / self.doubled_energy(to, carried);
        if ratio.is_finite() { carried.map(|rate| rate * ratio.sqrt()) } else { carried }
    }

    /// ωᵀ I ω, which is twice the energy.
    pub fn doubled_energy(&self, orientation: [f64; 4], spin: [f64; 3]) -> f64 {
        let own_spin: Vector3<f64> = Rotation::new(orientation).undo(spin).into();
        own_spin.dot(&(self.tensor * own_spin))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diagonal([a, b, c]: [f64; 3]) -> Tumbler {
        Tumbler::new(&[[a, 0.0, 0.0], [0.0, b, 0.0], [0.0, 0.0, c]]).unwrap()
    }

    fn after(body: &Tumbler, mut spin: [f64; 3], step: f64, steps: usize) -> ([f64; 4], [f64; 3]) {
        let mut orientation = [1.0, 0.0, 0.0, 0.0];
        for _ in 0..steps {
            let next = body.tumble(orientation, spin, step);
            (orientation, spin) = (next, body.carry(spin, orientation, next));
        }
        (orientation, spin)
    }

    #[test]
    fn momentum_and_energy_are_kept_at_any_step() {
        let (body, start) = (diagonal([1.0, 5.0, 5.8]), [0.3, 9.0, 0.2]);
        for step in [1e-3, 0.1, 3.0, 1e4] {
            let (orientation, spin) = after(&body, start, step, 200);
            let rotation = Rotation::new(orientation);
            let momentum = rotation.apply((body.tensor * Vector3::from(rotation.undo(spin))).into());
            assert!((Vector3::from(momentum) - Vector3::new(0.3, 45.0, 1.16)).norm() < 1e-8, "{step}");
            assert!((body.doubled_energy(orientation, spin) - 405.322).abs() < 1e-7, "{step}");
        }
    }

    #[test]
    fn a_symmetric_top_precesses_at_euler_s_rate() {
        // In its own frame the spin goes round the axis at (C − A) / A times its part along it.
        let (orientation, spin) = after(&diagonal([1.0, 1.0, 1.5]), [1.0, 0.0, 4.0], 1e-3, 500);
        let [x, y, z] = Rotation::new(orientation).undo(spin);
        assert!((y.atan2(x) - 1.0).abs() < 1e-5 && (z - 4.0).abs() < 1e-9);
    }
}
