//! A sphere at a place: a grain itself, or the space that any shape may reach during a step.

use bytemuck::{Pod, Zeroable};
use morton::{Bounded, Bounds};

use maths::vector::{between, dot};

/// The points within `radius` of `centre`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Ball {
    /// The position of the centre.
    pub centre: [f64; 3],
    /// The radius, in the unit of the position. It must be below 1e150, so that its square is finite.
    pub radius: f64,
}

impl Ball {
    /// Whether the balls touch or overlap: dx² + dy² + dz² ≤ (r₁ + r₂)², evaluated in `f64` from left to right.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        let offset = between(self.centre, other.centre);
        let reach = self.radius + other.radius;
        dot(offset, offset) <= reach * reach
    }
}

impl Bounded for Ball {
    /// The bounds of balls that [meet](Ball::meets) always overlap: they are padded for its rounding and underflow.
    #[inline]
    fn bounds(&self) -> Bounds {
        Bounds::around(self.centre, self.radius.abs() * (1.0 + 8.0 * f64::EPSILON) + 1e-153)
    }
}
