//! Eight lanes of `f32` or `f64`, the same eight on every CPU.

use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, SimdBase, SimdFloat, SimdFloatElement, SimdMask, f32x8, f64x8};

use super::transpose;
use maths::matrix::Matrix;

pub(super) const LANES: usize = 8;

/// Eight numbers in memory: one of each of eight contacts, or all of one body.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub(super) struct Eight<T>(pub(super) [T; LANES]);

#[allow(unsafe_code)]
// SAFETY: `Real` is only `f32` and `f64`, for which all zeros is a value.
unsafe impl<T: Real> Zeroable for Eight<T> {}
#[allow(unsafe_code)]
// SAFETY: eight of either fill a multiple of the alignment, so there is no padding, and any bits are a value.
unsafe impl<T: Real> Pod for Eight<T> {}

/// The number type of a solve.
pub(super) trait Real: SimdFloatElement + Pod + Send + Sync {
    type Wide<S: Simd>: SimdFloat<S, Element = Self, Array = [Self; LANES]>;
    const TINY: Self;

    fn narrow(value: f64) -> Self;
    fn widen(self) -> f64;

    #[inline(always)]
    fn widen_all<S: Simd>(simd: S, lanes: Self::Wide<S>) -> f64x8<S> {
        let [a, b, c, d, e, f, g, h] = lanes.to_array();
        f64x8::load_array(
            simd,
            [a.widen(), b.widen(), c.widen(), d.widen(), e.widen(), f.widen(), g.widen(), h.widen()],
        )
    }

    fn transpose<S: Simd>(simd: S, rows: [Self::Wide<S>; LANES]) -> [Self::Wide<S>; LANES];
}

impl Real for f64 {
    type Wide<S: Simd> = f64x8<S>;
    const TINY: f64 = f64::MIN_POSITIVE;

    #[inline(always)]
    fn narrow(value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn widen(self) -> f64 {
        self
    }

    #[inline(always)]
    fn transpose<S: Simd>(simd: S, rows: [f64x8<S>; LANES]) -> [f64x8<S>; LANES] {
        transpose::double(simd, rows)
    }
}

impl Real for f32 {
    type Wide<S: Simd> = f32x8<S>;
    const TINY: f32 = f32::MIN_POSITIVE;

    #[inline(always)]
    fn narrow(value: f64) -> f32 {
        value as f32
    }

    #[inline(always)]
    fn widen(self) -> f64 {
        f64::from(self)
    }

    #[inline(always)]
    fn transpose<S: Simd>(simd: S, rows: [f32x8<S>; LANES]) -> [f32x8<S>; LANES] {
        transpose::single(simd, rows)
    }
}

impl<T: Real> Eight<T> {
    #[inline(always)]
    pub(super) fn zip(mut self, other: Self, combine: impl Fn(T, T) -> T) -> Self {
        for lane in 0..LANES {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> T::Wide<S> {
        T::Wide::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, value: T::Wide<S>) {
        value.store_array(&mut self.0);
    }
}

#[inline(always)]
pub(super) fn splat<T: Real, S: Simd>(simd: S, value: f64) -> T::Wide<S> {
    T::Wide::splat(simd, T::narrow(value))
}

/// Eight vectors in space.
#[derive(Clone, Copy)]
pub(super) struct Vectors<W>(pub(super) [W; 3]);

impl<W: Copy + Add<Output = W> + Sub<Output = W> + Mul<Output = W>> Vectors<W> {
    #[inline(always)]
    pub(super) fn load<T: Real<Wide<S> = W>, S: Simd>(simd: S, [x, y, z]: &[Eight<T>; 3]) -> Self {
        Self([x.load(simd), y.load(simd), z.load(simd)])
    }

    #[inline(always)]
    pub(super) fn store<T: Real<Wide<S> = W>, S: Simd>(self, [x, y, z]: &mut [Eight<T>; 3]) {
        x.store::<S>(self.0[0]);
        y.store::<S>(self.0[1]);
        z.store::<S>(self.0[2]);
    }

    #[inline(always)]
    pub(super) fn dot(self, Self([x, y, z]): Self) -> W {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    #[inline(always)]
    pub(super) fn each_times(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] * x, self.0[1] * y, self.0[2] * z])
    }

    #[inline(always)]
    pub(super) fn cross(self, Self([x, y, z]): Self) -> Self {
        let [a, b, c] = self.0;
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }
}

impl<W: Copy + Add<Output = W>> Add for Vectors<W> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl<W: Copy + Sub<Output = W>> Sub for Vectors<W> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl<W: Copy + Mul<Output = W>> Mul<W> for Vectors<W> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: W) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

/// Eight matrices of three rows, in memory.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Maps<T>(pub(super) [[Eight<T>; 3]; 3]);

impl<T: Real> Maps<T> {
    #[inline(always)]
    fn rows<S: Simd>(&self, simd: S) -> [Vectors<T::Wide<S>>; 3] {
        [Vectors::load(simd, &self.0[0]), Vectors::load(simd, &self.0[1]), Vectors::load(simd, &self.0[2])]
    }

    #[inline(always)]
    pub(super) fn times<S: Simd>(&self, simd: S, vector: Vectors<T::Wide<S>>) -> Vectors<T::Wide<S>> {
        let [x, y, z] = self.rows(simd);
        Vectors([x.dot(vector), y.dot(vector), z.dot(vector)])
    }

    #[inline(always)]
    pub(super) fn transposed_times<S: Simd>(&self, simd: S, vector: Vectors<T::Wide<S>>) -> Vectors<T::Wide<S>> {
        let [x, y, z] = self.rows(simd);
        x * vector.0[0] + y * vector.0[1] + z * vector.0[2]
    }

    /// The sum of the squares of the entries.
    #[inline(always)]
    pub(super) fn squared<S: Simd>(&self, simd: S) -> T::Wide<S> {
        let [x, y, z] = self.rows(simd);
        x.dot(x) + y.dot(y) + z.dot(z)
    }

    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, matrix: &Matrix) {
        self.0.iter_mut().zip(matrix).for_each(|(row, &values)| set_lane(row, lane, values));
    }
}

#[inline(always)]
pub(super) fn set_lane<T: Real>(vectors: &mut [Eight<T>; 3], lane: usize, vector: [f64; 3]) {
    vectors.iter_mut().zip(vector).for_each(|(axis, part)| axis.0[lane] = T::narrow(part));
}

#[inline(always)]
pub(super) fn get_lane<T: Real>(vectors: &[Eight<T>; 3], lane: usize) -> [f64; 3] {
    vectors.each_ref().map(|axis| axis.0[lane].widen())
}

/// Adds the lanes from first to last, which no instruction set's own reduction promises.
#[inline(always)]
pub(super) fn sum<T: Real, S: Simd>(lanes: T::Wide<S>) -> f64 {
    lanes.to_array().iter().map(|lane| lane.widen()).sum()
}

#[inline(always)]
pub(super) fn largest<T: Real, S: Simd>(lanes: T::Wide<S>) -> f64 {
    lanes.to_array().iter().fold(0.0, |largest, lane| lane.widen().max(largest))
}

/// A bit for each lane that is above `limit`.
#[inline(always)]
pub(super) fn above<T: Real, S: Simd>(lanes: T::Wide<S>, limit: T::Wide<S>) -> u8 {
    lanes.simd_gt(limit).to_bitmask() as u8
}
