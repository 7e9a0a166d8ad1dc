//! The functions of [`vector`](crate::vector) as operators and methods, for longer formulas.

use std::array::from_fn;
use std::ops::{Add, Index, Mul, Neg, Sub};

use crate::vector::{cross, dot, length, normalise};

/// A point or a direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec3(pub [f64; 3]);

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self([0.0; 3]);
    /// The unit vectors along x, y and z.
    pub const AXES: [Self; 3] = [Self([1.0, 0.0, 0.0]), Self([0.0, 1.0, 0.0]), Self([0.0, 0.0, 1.0])];

    /// The scalar product.
    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        dot(self.0, other.0)
    }

    /// The vector product.
    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self(cross(self.0, other.0))
    }

    /// The square of its length.
    #[inline]
    pub fn squared(self) -> f64 {
        self.dot(self)
    }

    /// Its length.
    #[inline]
    pub fn length(self) -> f64 {
        length(self.0)
    }

    /// The largest magnitude of a component.
    #[inline]
    pub fn largest(self) -> f64 {
        self[0].abs().max(self[1].abs()).max(self[2].abs())
    }

    /// The unit vector along this one, unless its square underflows.
    #[inline]
    pub fn direction(self) -> Option<Self> {
        normalise(self.0).map(|(unit, _)| Self(unit))
    }

    /// The unit vector along this one, however tiny or huge, unless it is zero or not finite.
    pub fn direction_of_any(self) -> Option<Self> {
        let largest = self.largest();
        Self(self.0.map(|x| x / largest)).direction().filter(|unit| unit.0.iter().all(|x| x.is_finite()))
    }

    /// What is left without the part along `unit`.
    #[inline]
    pub fn across(self, unit: Self) -> Self {
        self - unit * self.dot(unit)
    }

    /// Some unit vector at right angles to this unit vector.
    #[inline]
    pub fn perpendicular(self) -> Self {
        let other = Self::AXES[usize::from(self[0].abs() > 0.6)].across(self);
        other * (1.0 / other.length())
    }

    /// The lesser of each two parts.
    #[inline]
    pub fn min(self, other: Self) -> Self {
        Self(from_fn(|axis| if other[axis] < self[axis] { other[axis] } else { self[axis] }))
    }

    /// The greater of each two parts.
    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self(from_fn(|axis| if other[axis] > self[axis] { other[axis] } else { self[axis] }))
    }
}

impl Add for Vec3 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self([self[0] + other[0], self[1] + other[1], self[2] + other[2]])
    }
}

impl Sub for Vec3 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self([self[0] - other[0], self[1] - other[1], self[2] - other[2]])
    }
}

impl Mul<f64> for Vec3 {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self([self[0] * factor, self[1] * factor, self[2] * factor])
    }
}

impl Neg for Vec3 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Index<usize> for Vec3 {
    type Output = f64;

    #[inline]
    fn index(&self, axis: usize) -> &f64 {
        &self.0[axis]
    }
}
