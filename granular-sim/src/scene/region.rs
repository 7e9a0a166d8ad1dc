//! A box along the axes, written as `min` and `max`, and cut by the periodic cell.

use std::array::from_fn;
use std::ops::RangeInclusive;

use maths::vector::{add, scale, sub};
use timestep::Domain;

use super::field::Table;
use super::keys::{Keys, VECTOR, key};
use crate::error::Result;

pub(super) const AXES: [&str; 3] = ["x", "y", "z"];
/// Bodies keep this far from the faces, over their radius, so that rounding cannot cross them.
pub(crate) const CLEARANCE: f64 = 1e-6;
/// No valid body reaches over more periods than this.
const MOST_PERIODS: f64 = 3.0;

pub(super) const CORNERS: Keys =
    &[key("min", VECTOR, "The lower corner.").required(), key("max", VECTOR, "The upper corner.").required()];
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    pub min: [f64; 3],
    pub max: [f64; 3],
    /// The axes along which it spans the periodic cell, and so has no faces.
    pub wraps: [bool; 3],
}

impl Region {
    pub(super) fn read(table: &Table<'_>) -> Result<Self> {
        let upper = table.require("max")?;
        let region = Self { min: table.require("min")?.numbers()?, max: upper.numbers()?, wraps: [false; 3] };
        match (0..3).find(|&axis| region.max[axis] <= region.min[axis]) {
            Some(axis) => Err(upper.must_be(format!("above `min` in {}", AXES[axis]))),
            None => Ok(region),
        }
    }

    /// The part of the box that lies in the periodic cell.
    pub(super) fn read_in(table: &Table<'_>, domain: &Domain) -> Result<Self> {
        let mut region = Self::read(table)?;
        for (axis, [min, max]) in (0..3).filter_map(|axis| Some((axis, domain.period(axis)?))) {
            (region.min[axis], region.max[axis]) = (region.min[axis].max(min), region.max[axis].min(max));
            if region.max[axis] <= region.min[axis] {
                return Err(table.place.refuse(format!("lies outside the cell of `periodic.{}`", AXES[axis])));
            }
            region.wraps[axis] = [region.min[axis], region.max[axis]] == [min, max];
        }
        Ok(region)
    }

    /// The periodic cell, which is endless along the other axes.
    pub fn cell(domain: &Domain) -> Self {
        let end = |end: usize| from_fn(|axis| domain.period(axis).unwrap_or([f64::NEG_INFINITY, f64::INFINITY])[end]);
        Self { min: end(0), max: end(1), wraps: from_fn(|axis| domain.period(axis).is_some()) }
    }

    /// The same in a cell that may have deformed: where it spans the cell, it still does.
    pub fn within(&self, domain: &Domain) -> Self {
        let cell = Self::cell(domain);
        let end =
            |own: [f64; 3], theirs: [f64; 3]| from_fn(|axis| if self.wraps[axis] { theirs[axis] } else { own[axis] });
        Self { min: end(self.min, cell.min), max: end(self.max, cell.max), ..*self }
    }

    pub fn size(&self) -> [f64; 3] {
        sub(self.max, self.min)
    }

    pub fn volume(&self) -> f64 {
        self.size().iter().product()
    }

    pub fn middle(&self) -> [f64; 3] {
        scale(add(self.min, self.max), 0.5)
    }

    /// The upper faces are left out, so that boxes side by side share no point.
    pub fn contains(&self, point: [f64; 3]) -> bool {
        (0..3).all(|axis| (self.min[axis]..self.max[axis]).contains(&point[axis]))
    }

    /// Where the centre of a ball that lies wholly inside may be along `axis`.
    pub fn span(&self, axis: usize, radius: f64) -> [f64; 2] {
        let inset = if self.wraps[axis] { 0.0 } else { radius * (1.0 + CLEARANCE) };
        let middle = self.middle()[axis];
        [(self.min[axis] + inset).min(middle), (self.max[axis] - inset).max(middle)]
    }

    /// The centre that lies these `shares` of the way along each [`span`](Self::span).
    pub fn centre_at(&self, shares: [f64; 3], radius: f64) -> [f64; 3] {
        from_fn(|axis| {
            let [low, high] = self.span(axis, radius);
            low + shares[axis] * (high - low)
        })
    }

    /// Those of `point` and its periodic images that lie within `reach` of the box along every axis.
    pub fn images(&self, domain: &Domain, point: [f64; 3], reach: f64) -> impl Iterator<Item = [f64; 3]> + use<> {
        let range = |axis: usize| -> RangeInclusive<i32> {
            let reach = reach + domain.lean()[axis];
            let [below, above] = [self.min[axis] - reach, self.max[axis] + reach].map(|end| end - point[axis]);
            let Some([min, max]) = domain.period(axis) else { return 0..=-i32::from(below > 0.0 || above < 0.0) };
            let [below, above] = [below, above].map(|offset| (offset / (max - min)).clamp(-MOST_PERIODS, MOST_PERIODS));
            below.ceil() as i32..=above.floor() as i32
        };
        let ([xs, ys, zs], domain, Self { min, max, .. }): ([RangeInclusive<i32>; 3], _, _) =
            (from_fn(range), *domain, *self);
        let columns = xs.flat_map(move |x| ys.clone().map(move |y| [x, y]));
        let images = columns
            .flat_map(move |[x, y]| zs.clone().map(move |z| add(point, domain.shift(domain.upright([x, y, z])))));
        let is_upright = domain.tilt() == [0.0; 3];
        images.filter(move |at| {
            is_upright || (0..3).all(|axis| (min[axis] - reach..=max[axis] + reach).contains(&at[axis]))
        })
    }

    /// A quick test of whether a line stays outside, along an axis that does not repeat.
    #[inline]
    pub fn is_clear_of(&self, domain: &Domain, start: [f64; 3], offset: [f64; 3]) -> bool {
        (0..3).any(|axis| {
            let (at, reach) = (start[axis], offset[axis].abs());
            domain.period(axis).is_none() && (at + reach < self.min[axis] || at - reach > self.max[axis])
        })
    }

    /// The share of the line from `start` along `offset` that lies inside.
    pub fn share_of_line(&self, start: [f64; 3], offset: [f64; 3]) -> f64 {
        let (mut enters, mut leaves): (f64, f64) = (0.0, 1.0);
        for axis in 0..3 {
            if offset[axis] != 0.0 {
                let [a, b] = [self.min[axis], self.max[axis]].map(|face| (face - start[axis]) / offset[axis]);
                (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
            } else if !(self.min[axis]..self.max[axis]).contains(&start[axis]) {
                return 0.0;
            }
        }
        (leaves - enters).max(0.0)
    }
}
