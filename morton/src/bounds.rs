//! Axis-aligned boxes. They are closed, so boxes that share only a face overlap.

use std::array::from_fn;

/// The points that lie between `min` and `max` on every axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: [f64; 3],
    /// The highest corner.
    pub max: [f64; 3],
}

impl Bounds {
    /// The box that holds nothing, and leaves a union unchanged.
    pub const EMPTY: Self = Self { min: [f64::INFINITY; 3], max: [f64::NEG_INFINITY; 3] };

    /// The cube that reaches `radius` from `centre` along each axis.
    #[inline]
    pub fn around(centre: [f64; 3], radius: f64) -> Self {
        Self { min: from_fn(|axis| centre[axis] - radius), max: from_fn(|axis| centre[axis] + radius) }
    }

    /// The least box that holds all the items.
    #[inline]
    pub fn enclosing<T: Bounded>(items: impl IntoIterator<Item = T>) -> Self {
        items.into_iter().fold(Self::EMPTY, |all, item| all.union(&item.bounds()))
    }

    /// The least box that holds both. A NaN in `other` is ignored.
    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        // Each comparison is one instruction; `f64::min` takes several.
        Self {
            min: from_fn(|axis| if other.min[axis] < self.min[axis] { other.min[axis] } else { self.min[axis] }),
            max: from_fn(|axis| if other.max[axis] > self.max[axis] { other.max[axis] } else { self.max[axis] }),
        }
    }

    /// The box with each face moved outwards by `margin`.
    #[inline]
    #[must_use]
    pub fn expanded(&self, margin: f64) -> Self {
        Self { min: from_fn(|axis| self.min[axis] - margin), max: from_fn(|axis| self.max[axis] + margin) }
    }

    /// Whether the boxes share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        // Not `&&`: which axis fails is unpredictable, and branches would cost more than they save.
        (0..3).fold(true, |all, axis| all & (self.min[axis] <= other.max[axis]) & (other.min[axis] <= self.max[axis]))
    }

    /// Whether the point is inside or on the surface.
    #[inline]
    pub fn contains(&self, point: [f64; 3]) -> bool {
        self.overlaps(&point.bounds())
    }

    /// Whether the box holds no point.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.overlaps(self)
    }

    /// The point midway between the corners.
    #[inline]
    pub fn centre(&self) -> [f64; 3] {
        from_fn(|axis| 0.5 * self.min[axis] + 0.5 * self.max[axis])
    }

    /// The length along each axis.
    #[inline]
    pub fn size(&self) -> [f64; 3] {
        from_fn(|axis| self.max[axis] - self.min[axis])
    }

    /// The squared distance from `point` to the box: zero inside it, and NaN if either holds a NaN.
    #[inline]
    pub fn distance_squared(&self, point: [f64; 3]) -> f64 {
        let [x, y, z]: [f64; 3] = from_fn(|axis| match point[axis] {
            at if at < self.min[axis] => self.min[axis] - at,
            at if at > self.max[axis] => at - self.max[axis],
            at if self.min[axis] <= at && at <= self.max[axis] => 0.0,
            _ => f64::NAN,
        });
        x * x + y * y + z * z
    }

    /// The length of the longest side, or zero for an empty box.
    pub(crate) fn longest_side(&self) -> f64 {
        self.size().into_iter().fold(0.0, f64::max)
    }
}

/// Something that fits in a box.
pub trait Bounded {
    /// A box that holds all of it.
    fn bounds(&self) -> Bounds;
}

impl Bounded for Bounds {
    #[inline]
    fn bounds(&self) -> Bounds {
        *self
    }
}

impl Bounded for [f64; 3] {
    #[inline]
    fn bounds(&self) -> Bounds {
        Bounds { min: *self, max: *self }
    }
}

impl<T: Bounded + ?Sized> Bounded for &T {
    #[inline]
    fn bounds(&self) -> Bounds {
        T::bounds(self)
    }
}
