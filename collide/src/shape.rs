//! The shapes of grains.

use std::f64::consts::PI;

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
