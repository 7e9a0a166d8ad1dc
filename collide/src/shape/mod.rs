//! The shapes of grains.

mod clump;
mod corners;
mod cut;
mod drawing;
mod hull;
mod quickhull;
mod topology;

use std::array::from_fn;
use std::f64::consts::PI;

pub use clump::Clump;
pub(crate) use corners::Corners;
pub use hull::Hull;
pub(crate) use topology::{BOX, Edge, SEGMENT, TRIANGLE, Topology, box_corners};

use crate::error::check_size;
use crate::{Ball, ShapeError};
use maths::Vec3;

/// The shape of a grain, about its centre of mass. Clones and scaled copies share their data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A solid sphere.
    #[non_exhaustive]
    Sphere {
        /// The radius.
        radius: f64,
    },
    /// A box.
    #[non_exhaustive]
    Cuboid {
        /// The whole length of its edges along x, y and z.
        size: [f64; 3],
    },
    /// A cylinder along z with round ends.
    #[non_exhaustive]
    Capsule {
        /// The radius.
        radius: f64,
        /// The length of the straight part.
        length: f64,
    },
    /// A convex polyhedron. `Shape::hull(hull.points())?.scaled(scale)` makes it again, bit for bit.
    #[non_exhaustive]
    Hull {
        /// The polyhedron before scaling.
        hull: Hull,
        /// The factor on its lengths.
        scale: f64,
    },
    /// A union of spheres. `Shape::clump(clump.balls())?.scaled(scale)` makes it again, bit for bit.
    #[non_exhaustive]
    Clump {
        /// The spheres before scaling.
        clump: Clump,
        /// The factor on their lengths.
        scale: f64,
    },
}

impl Shape {
    /// A solid sphere.
    #[inline]
    pub fn sphere(radius: f64) -> Self {
        Self::Sphere { radius }
    }

    /// A box with edges of the given whole lengths.
    ///
    /// # Errors
    /// If a length is not finite and above 0.
    pub fn cuboid(size: [f64; 3]) -> Result<Self, ShapeError> {
        for (what, length) in ["box's size along x", "box's size along y", "box's size along z"].into_iter().zip(size) {
            check_size(what, length)?;
        }
        Ok(Self::Cuboid { size })
    }

    /// A capsule whose straight part has the given `length`, along z.
    ///
    /// # Errors
    /// If either size is not finite and above 0.
    pub fn capsule(radius: f64, length: f64) -> Result<Self, ShapeError> {
        Ok(Self::Capsule {
            radius: check_size("capsule's radius", radius)?,
            length: check_size("capsule's length", length)?,
        })
    }

    /// The convex hull of `points`, moved so that its centre of mass is the origin. Detail below a millionth of its
    /// size is smoothed away, so that a flat face stays one face although its corners were rounded.
    ///
    /// # Errors
    /// If there are no points, one is not finite, or they all lie in one plane.
    pub fn hull(points: impl IntoIterator<Item = [f64; 3]>) -> Result<Self, ShapeError> {
        Ok(Self::Hull { hull: Hull::new(points.into_iter().collect())?, scale: 1.0 })
    }

    /// The union of `balls`, moved so that its centre of mass is the origin.
    ///
    /// # Errors
    /// If there are none or more than 65,536, a centre is not finite, or a radius is not finite and above 0.
    pub fn clump(balls: impl IntoIterator<Item = Ball>) -> Result<Self, ShapeError> {
        Ok(Self::Clump { clump: Clump::new(balls.into_iter().collect())?, scale: 1.0 })
    }

    /// The same shape with every length multiplied by `factor`, which must be above 0.
    #[must_use]
    pub fn scaled(&self, factor: f64) -> Self {
        match self {
            Self::Sphere { radius } => Self::Sphere { radius: radius * factor },
            Self::Cuboid { size } => Self::Cuboid { size: size.map(|length| length * factor) },
            Self::Capsule { radius, length } => Self::Capsule { radius: radius * factor, length: length * factor },
            Self::Hull { hull, scale } => Self::Hull { hull: hull.clone(), scale: scale * factor },
            Self::Clump { clump, scale } => Self::Clump { clump: clump.clone(), scale: scale * factor },
        }
    }

    /// A hull or a clump at a scale of 1, and the scale that this copy of it has. Other shapes share no data.
    pub fn unscaled(&self) -> Option<(Self, f64)> {
        match self {
            Self::Hull { hull, scale } => Some((Self::Hull { hull: hull.clone(), scale: 1.0 }, *scale)),
            Self::Clump { clump, scale } => Some((Self::Clump { clump: clump.clone(), scale: 1.0 }, *scale)),
            Self::Sphere { .. } | Self::Cuboid { .. } | Self::Capsule { .. } => None,
        }
    }

    /// The volume enclosed.
    #[inline]
    pub fn volume(&self) -> f64 {
        match self {
            Self::Sphere { radius } => 4.0 / 3.0 * PI * radius * radius * radius,
            Self::Cuboid { size: [x, y, z] } => x * y * z,
            Self::Capsule { radius, length } => PI * radius * radius * (length + 4.0 / 3.0 * radius),
            Self::Hull { hull, scale } => hull.0.moments.measure * scale * scale * scale,
            Self::Clump { clump, scale } => clump.0.moments.measure * scale * scale * scale,
        }
    }

    /// The distance from the centre to the farthest point.
    #[inline]
    pub fn bounding_radius(&self) -> f64 {
        match self {
            Self::Sphere { radius } => *radius,
            Self::Cuboid { size } => 0.5 * Vec3(*size).length(),
            Self::Capsule { radius, length } => radius + 0.5 * length,
            Self::Hull { hull, scale } => hull.0.bounding_radius * scale,
            Self::Clump { clump, scale } => clump.0.bounding_radius * scale,
        }
    }

    /// The radius of the sphere of equal volume.
    #[inline]
    pub fn equivalent_radius(&self) -> f64 {
        match self {
            Self::Sphere { radius } => *radius,
            _ => libm::cbrt(self.volume() * (0.75 / PI)),
        }
    }

    /// The radius of the largest sphere about the centre that lies inside. For a clump it lies inside one of the
    /// spheres, and is 0 if none holds the centre.
    #[inline]
    pub fn inner_radius(&self) -> f64 {
        match self {
            Self::Sphere { radius } | Self::Capsule { radius, .. } => *radius,
            Self::Cuboid { size: [x, y, z] } => 0.5 * x.min(*y).min(*z),
            Self::Hull { hull, scale } => hull.0.inner_radius * scale,
            Self::Clump { clump, scale } => clump.0.inner_radius * scale,
        }
    }

    /// The inertia tensor at unit density, about the centre and in the shape's frame.
    pub fn inertia(&self) -> [[f64; 3]; 3] {
        let diagonal = |moments: [f64; 3]| from_fn(|row| (Vec3::AXES[row] * moments[row]).0);
        let rescaled = |inertia: [[f64; 3]; 3], scale: f64| {
            inertia.map(|row| (Vec3(row) * (scale * scale * scale * scale * scale)).0)
        };
        match self {
            Self::Sphere { radius } => diagonal([0.4 * self.volume() * radius * radius; 3]),
            Self::Cuboid { size: [x, y, z] } => {
                diagonal([y * y + z * z, x * x + z * z, x * x + y * y].map(|sum| self.volume() * sum / 12.0))
            }
            Self::Capsule { radius: r, length: l } => {
                let (tube, ends) = (PI * r * r * l, Self::sphere(*r).volume());
                let across = tube * (r * r / 4.0 + l * l / 12.0) + ends * (0.4 * r * r + l * l / 4.0 + 0.375 * r * l);
                diagonal([across, across, (0.5 * tube + 0.4 * ends) * r * r])
            }
            Self::Hull { hull, scale } => rescaled(hull.0.moments.inertia, *scale),
            Self::Clump { clump, scale } => rescaled(clump.0.moments.inertia, *scale),
        }
    }
}
