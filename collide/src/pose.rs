//! Where a body is, and how it is turned.

use maths::Vec3;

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
        self.frame(Vec3::ZERO).place(Vec3(point)).0
    }

    /// Where a point of the world lies in the shape's frame.
    #[inline]
    pub fn locate(&self, point: [f64; 3]) -> [f64; 3] {
        self.frame(Vec3::ZERO).unplace(Vec3(point)).0
    }

    /// The pose as seen from `origin`. Working near the origin keeps small bodies precise far from it.
    #[inline]
    pub(crate) fn frame(&self, origin: Vec3) -> Frame {
        let [w, x, y, z] = self.orientation;
        // Dividing by the norm keeps the axes square although a quaternion has drifted.
        let two = 2.0 / (w * w + x * x + y * y + z * z);
        let axes = [
            Vec3([1.0 - two * (y * y + z * z), two * (x * y + w * z), two * (x * z - w * y)]),
            Vec3([two * (x * y - w * z), 1.0 - two * (x * x + z * z), two * (y * z + w * x)]),
            Vec3([two * (x * z + w * y), two * (y * z - w * x), 1.0 - two * (x * x + y * y)]),
        ];
        Frame { centre: Vec3(self.position) - origin, axes }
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
    pub centre: Vec3,
    pub axes: [Vec3; 3],
}

impl Frame {
    #[inline]
    pub fn turn(&self, local: Vec3) -> Vec3 {
        self.axes[0] * local[0] + self.axes[1] * local[1] + self.axes[2] * local[2]
    }

    #[inline]
    pub fn unturn(&self, world: Vec3) -> Vec3 {
        Vec3([self.axes[0].dot(world), self.axes[1].dot(world), self.axes[2].dot(world)])
    }

    #[inline]
    pub fn place(&self, local: Vec3) -> Vec3 {
        self.centre + self.turn(local)
    }

    #[inline]
    pub fn unplace(&self, world: Vec3) -> Vec3 {
        self.unturn(world - self.centre)
    }

    /// A direction fixed in the body that no likely shape is symmetric about. It breaks ties alike at every step.
    #[inline]
    pub fn compass(&self) -> Vec3 {
        self.turn(Vec3([0.8506, 0.2931, 0.4365]))
    }
}
