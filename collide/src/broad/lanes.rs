//! The SIMD kernels of the search.
//!
//! A filter evaluates the exact test's own expression on a distance that is no longer and a radius that is no smaller.
//! Rounding is monotonic, so it never drops a pair that the exact test would pass, and needs no tolerance.

use fearless_simd::{f64x4, f64x8, prelude::*};
use morton::{Bounded, Bounds};

use crate::Ball;

const LANES: usize = 8;

/// A summary of some balls, for ruling out others that can meet none of them.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    centres: Bounds,
    largest_radius: f64,
}

impl Reach {
    pub(super) const NONE: Self = Self { centres: Bounds::EMPTY, largest_radius: 0.0 };

    #[inline(always)]
    pub(super) fn of(ball: &Ball) -> Self {
        Self { centres: ball.centre.bounds(), largest_radius: ball.radius.abs() }
    }

    /// A NaN in `other` is ignored.
    #[inline(always)]
    pub(super) fn union(self, other: Self) -> Self {
        let larger: Self = if other.largest_radius > self.largest_radius { other } else { self };
        Self { centres: self.centres.union(&other.centres), largest_radius: larger.largest_radius }
    }

    /// The indices in `leaves` whose balls are within reach on each axis. A vector holds one ball, as it is stored.
    #[inline(always)]
    pub(super) fn select<'s, S: Simd>(
        &self,
        simd: S,
        balls: &[Ball],
        leaves: &[&[u32]],
        scratch: &'s mut Vec<u32>,
    ) -> &'s mut [u32] {
        let Bounds { min, max } = self.centres;
        let min: f64x4<S> = f64x4::load_array(simd, [min[0], min[1], min[2], f64::MIN]);
        let max: f64x4<S> = f64x4::load_array(simd, [max[0], max[1], max[2], f64::MAX]);
        let scratch: &mut [u32] = at_least(scratch, leaves.iter().map(|leaf| leaf.len()).sum());
        let mut count: usize = 0;
        for leaf in leaves {
            for &index in *leaf {
                let ball: &Ball = &balls[index as usize];
                let at: f64x4<S> = f64x4::load_array_ref(simd, bytemuck::cast_ref(ball));
                let outside: f64x4<S> = at - at.max(min).min(max);
                let reach: f64x4<S> = f64x4::splat(simd, ball.radius).abs() + self.largest_radius;
                // Writing always and counting sometimes avoids an unpredictable branch.
                scratch[count] = index;
                count += usize::from((outside * outside).simd_le(reach * reach).all_true());
            }
        }
        &mut scratch[..count]
    }
}

/// Balls by ascending index, one array a coordinate. A vector of NaN follows them, so no loop needs a scalar tail.
#[derive(Default)]
pub(super) struct BallList {
    len: usize,
    indices: Vec<u32>,
    /// x, y, z and radius.
    columns: [Vec<f64>; 4],
}

impl BallList {
    /// Becomes the list of the given balls.
    #[inline(always)]
    pub(super) fn gather(&mut self, indices: &[u32], balls: &[Ball]) {
        let (own, [x, y, z, radius]) = self.slices_mut(indices.len());
        own.copy_from_slice(indices);
        for (place, &index) in indices.iter().enumerate() {
            let ball: &Ball = &balls[index as usize];
            ([x[place], y[place], z[place]], radius[place]) = (ball.centre, ball.radius);
        }
        self.finish(indices.len());
    }

    /// Becomes the list of the balls of `source` that come after `index` and are within `reach`.
    #[inline(always)]
    pub(super) fn filter<S: Simd>(&mut self, simd: S, source: &Self, index: u32, reach: &Reach) {
        let (indices, [x, y, z, radius]) = self.slices_mut(source.len);
        let (from_indices, [from_x, from_y, from_z, from_radius]) = source.slices();
        let Bounds { min, max } = reach.centres;
        let mut count: usize = 0;
        source.scan(
            simd,
            from_indices.partition_point(|&other| other <= index),
            #[inline(always)]
            |[x, y, z, radius]| {
                let dx: f64x8<S> = x - x.max(min[0]).min(max[0]);
                let dy: f64x8<S> = y - y.max(min[1]).min(max[1]);
                let dz: f64x8<S> = z - z.max(min[2]).min(max[2]);
                [dx, dy, dz, radius.abs() + reach.largest_radius]
            },
            #[inline(always)]
            |place| {
                indices[count] = from_indices[place];
                (x[count], y[count], z[count]) = (from_x[place], from_y[place], from_z[place]);
                radius[count] = from_radius[place];
                count += 1;
            },
        );
        self.finish(count);
    }

    /// Appends the indices of the balls, from place `first` on, that meet `ball`.
    #[inline(always)]
    pub(super) fn push_meeting<S: Simd>(&self, simd: S, first: usize, ball: &Ball, found: &mut Vec<u32>) {
        let indices: &[u32] = &self.indices;
        self.scan(
            simd,
            first,
            #[inline(always)]
            |[x, y, z, radius]| [x - ball.centre[0], y - ball.centre[1], z - ball.centre[2], radius + ball.radius],
            #[inline(always)]
            |place| found.push(indices[place]),
        );
    }

    /// The first place, from `place` on, whose ball comes after `index`.
    #[inline(always)]
    pub(super) fn skip_through(&self, place: usize, index: u32) -> usize {
        place + self.indices[place..self.len].iter().take_while(|&&other| other <= index).count()
    }

    /// Calls `hit` for each place from `first` on where `measure` gives an offset no longer than its fourth value.
    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        first: usize,
        measure: impl Fn([f64x8<S>; 4]) -> [f64x8<S>; 4],
        mut hit: impl FnMut(usize),
    ) {
        const WORD: usize = u64::BITS as usize;
        let mut start: usize = first;
        while start < self.len {
            let vectors: usize = (self.len - start).min(WORD).div_ceil(LANES);
            let column =
                |which: usize| &self.columns[which][start..][..vectors * LANES].as_chunks::<LANES>().0[..vectors];
            let (x, y, z, radius) = (column(0), column(1), column(2), column(3));
            // Gathering a word of hits before reading them leaves one unpredictable branch in place of many.
            let mut hits: u64 = 0;
            for vector in (0..vectors).rev() {
                let [dx, dy, dz, reach]: [f64x8<S>; 4] = measure([
                    f64x8::load_array_ref(simd, &x[vector]),
                    f64x8::load_array_ref(simd, &y[vector]),
                    f64x8::load_array_ref(simd, &z[vector]),
                    f64x8::load_array_ref(simd, &radius[vector]),
                ]);
                hits = hits << LANES | (dx * dx + dy * dy + dz * dz).simd_le(reach * reach).to_bitmask();
            }
            while hits != 0 {
                hit(start + hits.trailing_zeros() as usize);
                hits &= hits - 1;
            }
            start += WORD;
        }
    }

    #[inline(always)]
    fn slices(&self) -> (&[u32], [&[f64]; 4]) {
        let [x, y, z, radius] = &self.columns;
        (&self.indices[..self.len], [&x[..self.len], &y[..self.len], &z[..self.len], &radius[..self.len]])
    }

    /// Room for `len` balls, to be followed by [`finish`](Self::finish).
    #[inline(always)]
    fn slices_mut(&mut self, len: usize) -> (&mut [u32], [&mut [f64]; 4]) {
        let [x, y, z, radius] = &mut self.columns;
        let room = |column| &mut at_least::<f64>(column, len + LANES)[..len];
        (at_least(&mut self.indices, len), [room(x), room(y), room(z), room(radius)])
    }

    #[inline(always)]
    fn finish(&mut self, len: usize) {
        self.len = len;
        self.columns[3][len..len + LANES].fill(f64::NAN);
    }
}

/// The first `len` elements, grown if need be. Old contents stay, so reuse costs nothing.
#[inline(always)]
fn at_least<T: Copy + Default>(vector: &mut Vec<T>, len: usize) -> &mut [T] {
    if vector.len() < len {
        vector.resize(len, T::default());
    }
    &mut vector[..len]
}
