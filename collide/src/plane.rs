//! The endless flat wall.

use crate::ShapeError;
use crate::polygon::{Polygon, clip};
use maths::Vec3;
use maths::vector::{between, dot};

/// An endless flat wall, solid behind its normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    point: [f64; 3],
    normal: [f64; 3],
}

impl Plane {
    /// The plane through `point` that faces along `normal`, which may have any length.
    ///
    /// # Errors
    /// If either is not finite, or the normal is zero.
    pub fn new(point: [f64; 3], normal: [f64; 3]) -> Result<Self, ShapeError> {
        if !point.iter().all(|component| component.is_finite()) {
            return Err(ShapeError::Point { point });
        }
        let unit = Vec3(normal).direction_of_any().ok_or(ShapeError::Normal { normal })?;
        Ok(Self { point, normal: unit.0 })
    }

    /// The point on the surface that was given.
    #[inline]
    pub fn point(&self) -> [f64; 3] {
        self.point
    }

    /// The unit normal, pointing out of the solid.
    #[inline]
    pub fn normal(&self) -> [f64; 3] {
        self.normal
    }

    /// The signed distance from the surface to `point`: negative inside the solid.
    #[inline]
    pub fn distance(&self, point: [f64; 3]) -> f64 {
        dot(self.normal, between(self.point, point))
    }

    /// The corners, in order, of the polygon in which the plane cuts a box.
    pub(crate) fn section(&self, min: Vec3, max: Vec3) -> Polygon {
        let normal = Vec3(self.normal);
        let middle = (min + max) * 0.5;
        let middle = middle - normal * self.distance(middle.0);
        let u = normal.perpendicular() * (max - min).length();
        let v = normal.cross(u);
        let mut polygon = smallvec::smallvec![middle - u - v, middle + u - v, middle + u + v, middle - u + v];
        for axis in 0..3 {
            clip(&mut polygon, |corner| corner[axis] - max[axis]);
            clip(&mut polygon, |corner| min[axis] - corner[axis]);
        }
        polygon
    }
}
