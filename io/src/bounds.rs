//! The box around a set of points or balls.

use bytemuck::{Pod, Zeroable};
use maths::vector::sub;

/// A box along the axes. Points can be collected into one.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    /// Its lower corner.
    pub min: [f64; 3],
    /// Its upper corner.
    pub max: [f64; 3],
}

impl Bounds {
    /// The box around nothing.
    pub const EMPTY: Self = Self { min: [f64::INFINITY; 3], max: [f64::NEG_INFINITY; 3] };

    /// Grows to hold a ball.
    pub fn include(&mut self, centre: [f64; 3], radius: f64) {
        *self = self.union(Self { min: centre.map(|at| at - radius), max: centre.map(|at| at + radius) });
    }

    /// Whether it holds no point.
    pub fn is_empty(&self) -> bool {
        (0..3).any(|axis| self.min[axis] > self.max[axis])
    }

    /// Its faces count as inside.
    pub fn contains(&self, point: [f64; 3]) -> bool {
        (0..3).all(|axis| (self.min[axis]..=self.max[axis]).contains(&point[axis]))
    }

    /// Halfway between its corners.
    pub fn centre(&self) -> [f64; 3] {
        [0, 1, 2].map(|axis| (self.min[axis] + self.max[axis]) / 2.0)
    }

    /// Its length along each axis.
    pub fn size(&self) -> [f64; 3] {
        sub(self.max, self.min)
    }

    /// 0 for the empty box.
    pub fn longest_side(&self) -> f64 {
        self.size().into_iter().fold(0.0, f64::max)
    }

    /// With x changing fastest.
    pub fn corners(&self) -> [[f64; 3]; 8] {
        std::array::from_fn(|corner| [0, 1, 2].map(|axis| [self.min, self.max][corner >> axis & 1][axis]))
    }

    /// The box around this one once `place` has moved and turned it.
    pub fn mapped(self, place: impl Fn([f64; 3]) -> [f64; 3]) -> Self {
        if self.is_empty() { Self::EMPTY } else { self.corners().into_iter().map(place).collect() }
    }

    /// With `margin` more on every side.
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min.map(|at| at - margin), max: self.max.map(|at| at + margin) }
    }

    /// What lies in both.
    pub fn intersection(self, other: Self) -> Self {
        Self {
            min: [0, 1, 2].map(|axis| self.min[axis].max(other.min[axis])),
            max: [0, 1, 2].map(|axis| self.max[axis].min(other.max[axis])),
        }
    }

    /// The box around both.
    pub fn union(self, other: Self) -> Self {
        Self {
            min: [0, 1, 2].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1, 2].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }
}

impl FromIterator<[f64; 3]> for Bounds {
    fn from_iter<I: IntoIterator<Item = [f64; 3]>>(points: I) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }
}
