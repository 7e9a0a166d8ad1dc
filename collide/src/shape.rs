//! The shapes of grains and walls.

use std::f64::consts::PI;

use crate::vector::{between, dot, normalise};

/// The shape of a grain, about its centre.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A solid sphere.
    #[non_exhaustive]
    Sphere {
        /// The radius.
        radius: f64,
    },
}

impl Shape {
    /// A solid sphere.
    #[inline]
    pub fn sphere(radius: f64) -> Self {
        Self::Sphere { radius }
    }

    /// The volume enclosed.
    #[inline]
    pub fn volume(&self) -> f64 {
        match *self {
            Self::Sphere { radius } => 4.0 / 3.0 * PI * radius * radius * radius,
        }
    }

    /// The distance from the centre to the farthest point.
    #[inline]
    pub fn bounding_radius(&self) -> f64 {
        match *self {
            Self::Sphere { radius } => radius,
        }
    }

    /// The radius of the sphere of equal volume.
    #[inline]
    pub fn equivalent_radius(&self) -> f64 {
        match *self {
            Self::Sphere { radius } => radius,
        }
    }
}

/// Why a shape was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// A plane's point is not finite.
    #[error("the plane's point is {point:?}; it must be finite")]
    #[non_exhaustive]
    Point {
        /// The point given.
        point: [f64; 3],
    },
    /// A plane's normal has no direction.
    #[error("the plane's normal is {normal:?}; it must be finite and not zero")]
    #[non_exhaustive]
    Normal {
        /// The normal given.
        normal: [f64; 3],
    },
}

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
        let is_finite = |vector: [f64; 3]| vector.iter().all(|component| component.is_finite());
        if !is_finite(point) {
            return Err(ShapeError::Point { point });
        }
        // Scaling first keeps the squares of a tiny or huge normal in range.
        let largest: f64 = normal.into_iter().map(f64::abs).fold(0.0, f64::max);
        match normalise(normal.map(|component| component / largest)) {
            Some((normal, _)) if is_finite(normal) => Ok(Self { point, normal }),
            _ => Err(ShapeError::Normal { normal }),
        }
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
}
