//! The box around a set of points or balls.

use bytemuck::{Pod, Zeroable};
use partition::Group;
use rayon::prelude::*;
use timestep::{Bodies, Body};

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Bounds {
    pub min: [f64; 3],
    pub max: [f64; 3],
}

impl Bounds {
    pub const EMPTY: Self = Self { min: [f64::INFINITY; 3], max: [f64::NEG_INFINITY; 3] };

    /// The box around all ranks' `bodies`. Collective.
    pub fn of_bodies(bodies: &Bodies, group: &Group) -> Self {
        let add = |mut bounds: Self, body: Body| {
            bounds.include(body.position, body.shape.bounding_radius());
            bounds
        };
        let all = (0..bodies.len()).into_par_iter().with_min_len(1 << 14).map(|index| bodies.get(index));
        group.all_reduce(all.fold(|| Self::EMPTY, add).reduce(|| Self::EMPTY, Self::union), Self::union)
    }

    pub fn include(&mut self, centre: [f64; 3], radius: f64) {
        *self = self.union(Self { min: centre.map(|at| at - radius), max: centre.map(|at| at + radius) });
    }

    pub fn is_empty(&self) -> bool {
        (0..3).any(|axis| self.min[axis] > self.max[axis])
    }

    pub fn contains(&self, point: [f64; 3]) -> bool {
        (0..3).all(|axis| (self.min[axis]..=self.max[axis]).contains(&point[axis]))
    }

    pub fn centre(&self) -> [f64; 3] {
        [0, 1, 2].map(|axis| (self.min[axis] + self.max[axis]) / 2.0)
    }

    pub fn size(&self) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.max[axis] - self.min[axis])
    }

    pub fn longest_side(&self) -> f64 {
        self.size().into_iter().fold(0.0, f64::max)
    }

    pub fn corners(&self) -> [[f64; 3]; 8] {
        std::array::from_fn(|corner| [0, 1, 2].map(|axis| [self.min, self.max][corner >> axis & 1][axis]))
    }

    /// The box around this one once `place` has moved and turned it.
    pub fn mapped(self, place: impl Fn([f64; 3]) -> [f64; 3]) -> Self {
        if self.is_empty() { Self::EMPTY } else { self.corners().into_iter().map(place).collect() }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min.map(|at| at - margin), max: self.max.map(|at| at + margin) }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self {
            min: [0, 1, 2].map(|axis| self.min[axis].max(other.min[axis])),
            max: [0, 1, 2].map(|axis| self.max[axis].min(other.max[axis])),
        }
    }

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
