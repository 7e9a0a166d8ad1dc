//! Arithmetic on the plain arrays that bodies are stored in, and on four of them at a time.

use std::ops::{Add, Mul, Sub};

pub(crate) use collide::vector::cross;

pub(crate) type Vector = [f64; 3];

/// An `f64`, or [`Four`](crate::lanes::Four) of them. A formula gives the same bits with either.
pub(crate) trait Number:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Mul<f64, Output = Self>
{
    /// `then` where this is less than `other`, and else `otherwise`.
    fn if_less(self, other: Self, then: Self, otherwise: Self) -> Self;

    /// `value` as a number of this kind.
    fn constant(self, value: f64) -> Self;

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        self.if_less(other, self, other)
    }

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

#[inline(always)]
pub(crate) fn add<N: Number>(a: [N; 3], b: [N; 3]) -> [N; 3] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
pub(crate) fn sub<N: Number>(a: [N; 3], b: [N; 3]) -> [N; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub(crate) fn scale<N: Number>(a: [N; 3], factor: f64) -> [N; 3] {
    [a[0] * factor, a[1] * factor, a[2] * factor]
}

#[inline(always)]
pub(crate) fn dot<N: Number>(a: [N; 3], b: [N; 3]) -> N {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub(crate) fn squared<N: Number>(a: [N; 3]) -> N {
    dot(a, a)
}

/// The lesser of two numbers, in one instruction: `f64::min` spends several on NaN.
#[inline(always)]
pub(crate) fn lesser<N: Number>(a: N, b: N) -> N {
    a.lesser(b)
}

/// The greater of two numbers, like [`lesser`].
#[inline(always)]
pub(crate) fn greater<N: Number>(a: N, b: N) -> N {
    a.greater(b)
}
