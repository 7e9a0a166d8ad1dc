//! Where a body is, and how it is turned.

use crate::vector::Vector;

/// The place and orientation of a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// The position of the centre of mass.
    pub position: [f64; 3],
    /// The unit quaternion (w, x, y, z) that turns the shape's frame into the world's.
    pub orientation: [f64; 4],
}

impl Pose {
    /// At `position`, not turned.
    #[inline]
    pub fn at(position: [f64; 3]) -> Self {
        Self { position, orientation: [1.0, 0.0, 0.0, 0.0] }
    }

    /// Where a point of the shape's frame lies in the world.
    #[inline]
    pub fn place(&self, point: [f64; 3]) -> [f64; 3] {
        self.frame(Vector::ZERO).place(Vector(point)).0
    }

    /// Where a point of the world lies in the shape's frame.
    #[inline]
    pub fn locate(&self, point: [f64; 3]) -> [f64; 3] {
        self.frame(Vector::ZERO).unplace(Vector(point)).0
    }

    /// The pose as seen from `origin`. Working near the origin keeps small bodies precise far from it.
    #[inline]
    pub(crate) fn frame(&self, origin: Vector) -> Frame {
        let [w, x, y, z]: [f64; 4] = self.orientation;
        // Dividing by the norm keeps the axes square although a quaternion has drifted.
        let two: f64 = 2.0 / (w * w + x * x + y * y + z * z);
        let axes: [Vector; 3] = [
            Vector([1.0 - two * (y * y + z * z), two * (x * y + w * z), two * (x * z - w * y)]),
            Vector([two * (x * y - w * z), 1.0 - two * (x * x + z * z), two * (y * z + w * x)]),
            Vector([two * (x * z + w * y), two * (y * z - w * x), 1.0 - two * (x * x + y * y)]),
        ];
        Frame { centre: Vector(self.position) - origin, axes }
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::at([0.0; 3])
    }
}

/// A pose with its axes worked out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub centre: Vector,
    pub axes: [Vector; 3],
}

impl Frame {
    #[inline]
    pub fn turn(&self, local: Vector) -> Vector {
        self.axes[0] * local[0] + self.axes[1] * local[1] + self.axes[2] * local[2]
    }

    #[inline]
    pub fn unturn(&self, world: Vector) -> Vector {
        Vector([self.axes[0].dot(world), self.axes[1].dot(world), self.axes[2].dot(world)])
    }

    #[inline]
    pub fn place(&self, local: Vector) -> Vector {
        self.centre + self.turn(local)
    }

    #[inline]
    pub fn unplace(&self, world: Vector) -> Vector {
        self.unturn(world - self.centre)
    }

    /// A direction fixed in the body that no likely shape is symmetric about. It breaks ties alike at every step.
    #[inline]
    pub fn compass(&self) -> Vector {
        self.turn(Vector([0.8506, 0.2931, 0.4365]))
    }
}
