//! Arithmetic on plain arrays of three numbers, or of three registers.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{Select, Simd, SimdBase, f64x4};

/// A point or a direction.
pub type Vector = [f64; 3];

/// An `f64`, or several in the lanes of a register. A formula gives the same bits with either.
pub trait Number:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Mul<f64, Output = Self>
{
    /// `then` where this is less than `other`, and else `otherwise`.
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self;

    /// `value` as a number of this kind.
    fn constant(self, value: f64) -> Self;

    /// See [`lesser`].
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        self.if_less(other, self, other)
    }

    /// See [`greater`].
    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        other.if_less(self, self, other)
    }
}

impl Number for f64 {
    #[inline(always)]
    fn if_less(self, other: f64, then: f64, otherwise: f64) -> f64 {
        if self < other { then } else { otherwise }
    }

    #[inline(always)]
    fn constant(self, value: f64) -> f64 {
        value
    }
}

impl<S: Simd> Number for f64x4<S> {
    #[inline(always)]
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self {
        self.simd_lt(other).select(then, otherwise)
    }

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        self.min(other)
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        self.max(other)
    }
}

/// a + b.
#[inline(always)]
pub fn add<N: Number>(a: [N; 3], b: [N; 3]) -> [N; 3] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

/// a − b.
#[inline(always)]
pub fn sub<N: Number>(a: [N; 3], b: [N; 3]) -> [N; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// `a` times `factor`.
#[inline(always)]
pub fn scale<N: Number>(a: [N; 3], factor: f64) -> [N; 3] {
    [a[0] * factor, a[1] * factor, a[2] * factor]
}

/// The scalar product.
#[inline(always)]
pub fn dot<N: Number>(a: [N; 3], b: [N; 3]) -> N {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The vector product.
#[inline(always)]
pub fn cross<N: Number>([a, b, c]: [N; 3], [x, y, z]: [N; 3]) -> [N; 3] {
    [b * z - c * y, c * x - a * z, a * y - b * x]
}

/// The square of the length.
#[inline(always)]
pub fn squared<N: Number>(a: [N; 3]) -> N {
    dot(a, a)
}

/// The lesser of two numbers, in one instruction: `f64::min` spends several on NaN.
#[inline(always)]
pub fn lesser<N: Number>(a: N, b: N) -> N {
    a.lesser(b)
}

/// The greater of two numbers, like [`lesser`].
#[inline(always)]
pub fn greater<N: Number>(a: N, b: N) -> N {
    a.greater(b)
}
