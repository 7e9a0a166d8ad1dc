//! The problem that an interior point method follows, mapped onto the symmetric cone by S = diag(1, μ, μ).
//!
//! Its impulses are γ = S x, and its velocities u must match a point y of the cone:
//!
//! ```text
//! relaxed     S u = y
//! Coulomb     S u = y − (|y_t|, 0, 0)
//! ```
//!
//! Under Coulomb's law the problem is not convex, and the central path may break off. It seldom does, and Newton's
//! method then goes on from where it did.

use super::jordan::UNIT;
use crate::Law;
use crate::small::{Block, Triple};

#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub friction: &'a [f64],
    pub law: Law,
}

impl Target<'_> {
    pub fn is_convex(&self) -> bool {
        self.law == Law::Relaxed
    }

    /// S.
    pub fn stretch(&self, contact: usize) -> Block {
        Block::diagonal(Triple([1.0, self.friction[contact], self.friction[contact]]))
    }

    /// G such that, to first order near `y`, the y that matches a velocity u is G u.
    pub fn dual_map(&self, contact: usize, y: Triple) -> Block {
        let mut map = self.stretch(contact);
        if !self.is_convex() && y.tangent() > 0.0 {
            map.0[0] = UNIT + y.stretched(0.0, self.friction[contact] / y.tangent());
        }
        map
    }
}
