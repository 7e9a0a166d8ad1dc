//! Arithmetic on plain arrays of three numbers, or of three registers.

use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, f64x4};

/// A point or a direction.
pub type Vector = [f64; 3];

/// An `f64`, or several in the lanes of a register. A formula gives the same bits with either.
pub trait Number:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Mul<f64, Output = Self>
{
    /// `then` where this is less than `other`, and else `otherwise`.
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self;

    /// `value` as a number of this kind.
    fn constant(self, value: f64) -> Self;

    /// The square root.
    fn root(self) -> Self;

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

    #[inline(always)]
    fn root(self) -> f64 {
        self.sqrt()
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
    fn root(self) -> Self {
        self.sqrt()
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

/// The Euclidean length.
#[inline]
pub fn length(vector: [f64; 3]) -> f64 {
    dot(vector, vector).sqrt()
}

/// The vector that leads from `from` to `to`.
#[inline]
pub fn between(from: [f64; 3], to: [f64; 3]) -> [f64; 3] {
    std::array::from_fn(|axis| to[axis] - from[axis])
}

/// `start + amount · direction`.
#[inline]
pub fn advance(start: [f64; 3], direction: [f64; 3], amount: f64) -> [f64; 3] {
    std::array::from_fn(|axis| start[axis] + amount * direction[axis])
}

/// The direction and length of `vector`, unless it is so short that its square underflows.
#[inline]
pub fn normalise(vector: [f64; 3]) -> Option<([f64; 3], f64)> {
    let squared = dot(vector, vector);
    if squared < f64::MIN_POSITIVE {
        return None;
    }
    let length = squared.sqrt();
    // Dividing, unlike multiplying by 1 / length, gives exactly ±1 along an axis.
    Some((std::array::from_fn(|axis| vector[axis] / length), length))
}

/// The greater of each two parts.
#[inline]
pub fn largest_of<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    std::array::from_fn(|k| a[k].max(b[k]))
}
