//! The little geometry that pictures need.

use serde::{Deserialize, Serialize};

use crate::bounds::Bounds;

pub(super) type Vector = [f64; 3];

pub(super) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(super) fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub(super) fn length(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

/// `from` + `amount` × `direction`.
pub(super) fn step(from: Vector, amount: f64, direction: Vector) -> Vector {
    [0, 1, 2].map(|axis| from[axis] + amount * direction[axis])
}

pub(super) fn between(from: Vector, to: Vector) -> Vector {
    step(to, -1.0, from)
}

/// Of unit length, on the side from which the corners turn anticlockwise. `None` without an area.
pub(super) fn normal([a, b, c]: [Vector; 3]) -> Option<Vector> {
    let area: Vector = cross(between(a, b), between(a, c));
    Some(length(area)).filter(|size| size.is_normal()).map(|size| area.map(|part| part / size))
}

/// Takes a point from a wall's or a body's own frame into the world: a turn about the origin, then a shift.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pose {
    pub shift: [f64; 3],
    /// A unit quaternion, w first.
    pub turn: [f64; 4],
}

impl Pose {
    pub const REST: Self = Self { shift: [0.0; 3], turn: [1.0, 0.0, 0.0, 0.0] };

    pub(super) fn rotate(&self, vector: Vector) -> Vector {
        let [w, axis @ ..] = self.turn;
        step(vector, 2.0, cross(axis, step(cross(axis, vector), w, vector)))
    }

    pub(super) fn apply(&self, point: Vector) -> Vector {
        step(self.rotate(point), 1.0, self.shift)
    }

    /// The box around `bounds` once they have moved.
    pub fn apply_to_box(&self, bounds: Bounds) -> Bounds {
        bounds.corners().into_iter().filter(|_| !bounds.is_empty()).map(|corner| self.apply(corner)).collect()
    }

    pub(super) fn inverse(&self) -> Self {
        let [w, x, y, z] = self.turn;
        let back = Self { turn: [w, -x, -y, -z], ..Self::REST };
        Self { shift: back.rotate(self.shift).map(|part| -part), ..back }
    }
}
