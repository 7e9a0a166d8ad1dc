//! Arithmetic on 3-vectors, in a fixed order so that every machine rounds alike. It serves only this workspace.

use std::array::from_fn;
use std::ops::{Add, Index, Mul, Neg, Sub};

/// The scalar product.
#[inline]
pub fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The vector product.
#[inline]
pub fn cross([a, b, c]: [f64; 3], [x, y, z]: [f64; 3]) -> [f64; 3] {
    [b * z - c * y, c * x - a * z, a * y - b * x]
}

/// The Euclidean length.
#[inline]
pub fn length(vector: [f64; 3]) -> f64 {
    dot(vector, vector).sqrt()
}

/// The vector that leads from `from` to `to`.
#[inline]
pub fn between(from: [f64; 3], to: [f64; 3]) -> [f64; 3] {
    from_fn(|axis| to[axis] - from[axis])
}

/// `start + amount · direction`.
#[inline]
pub fn advance(start: [f64; 3], direction: [f64; 3], amount: f64) -> [f64; 3] {
    from_fn(|axis| start[axis] + amount * direction[axis])
}

/// The direction and length of `vector`, unless it is so short that its square underflows.
#[inline]
pub(crate) fn normalise(vector: [f64; 3]) -> Option<([f64; 3], f64)> {
    let squared: f64 = dot(vector, vector);
    if squared < f64::MIN_POSITIVE {
        return None;
    }
    let length: f64 = squared.sqrt();
    // Dividing, unlike multiplying by 1 / length, gives exactly ±1 along an axis.
    Some((from_fn(|axis| vector[axis] / length), length))
}

/// A point or direction, with operators for longer formulas. Public signatures use the bare array.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Vector(pub [f64; 3]);

impl Vector {
    pub const ZERO: Self = Self([0.0; 3]);
    pub const AXES: [Self; 3] = [Self([1.0, 0.0, 0.0]), Self([0.0, 1.0, 0.0]), Self([0.0, 0.0, 1.0])];

    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        dot(self.0, other.0)
    }

    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self(cross(self.0, other.0))
    }

    #[inline]
    pub fn squared(self) -> f64 {
        self.dot(self)
    }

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
        let largest: f64 = self.largest();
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
        let other: Self = Self::AXES[usize::from(self[0].abs() > 0.6)].across(self);
        other * (1.0 / other.length())
    }

    #[inline]
    pub fn min(self, other: Self) -> Self {
        Self(from_fn(|axis| if other[axis] < self[axis] { other[axis] } else { self[axis] }))
    }

    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self(from_fn(|axis| if other[axis] > self[axis] { other[axis] } else { self[axis] }))
    }
}

impl Add for Vector {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self([self[0] + other[0], self[1] + other[1], self[2] + other[2]])
    }
}

impl Sub for Vector {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self([self[0] - other[0], self[1] - other[1], self[2] - other[2]])
    }
}

impl Mul<f64> for Vector {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self([self[0] * factor, self[1] * factor, self[2] * factor])
    }
}

impl Neg for Vector {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Index<usize> for Vector {
    type Output = f64;

    #[inline]
    fn index(&self, axis: usize) -> &f64 {
        &self.0[axis]
    }
}
