//! Picks the search that suits two shapes.

use std::hint::select_unpredictable;

use maths::vector::Vector;

use super::{Mover, SweptPair};
use crate::Shape;
use crate::pair::balls;

/// The kinds of pairs of bodies that have a search of their own, each with its shapes.
pub(super) enum Kind<'a> {
    /// Boxes, capsules and hulls, [in order](SweptPair::in_order).
    Convex([&'a Shape; 2]),
    /// Spheres, and clumps of a few.
    FewBalls([&'a Shape; 2]),
    /// Any other two bodies, or a body and a wall.
    Other,
}

impl<'a> SweptPair<'a> {
    /// The sides by their ids, and 1 if the own comes first or else -1. Features depend on the order, so that must not be
    /// the tiles' choice.
    #[inline]
    pub(super) fn in_order(&self) -> ([&Mover<'a>; 2], f64) {
        let (own, other) = (&self.own, &self.other);
        select_unpredictable(other.id < own.id, ([other, own], -1.0), ([own, other], 1.0))
    }

    #[inline(always)]
    pub(super) fn with_kind<T>(&self, act: impl FnOnce(Kind<'_>) -> T) -> T {
        let spheres = [Shape::sphere(self.own.ball.radius), Shape::sphere(self.other.ball.radius)];
        let own = self.own.solid.map_or(&spheres[0], |solid| &solid.shape);
        let other = self.other.solid.map_or(&spheres[1], |solid| &solid.shape);
        act(if self.wall.is_some() {
            Kind::Other
        } else if balls::count(own) + balls::count(other) == 0 {
            Kind::Convex(select_unpredictable(self.other.id < self.own.id, [other, own], [own, other]))
        } else if balls::has_few(own) && balls::has_few(other) {
            Kind::FewBalls([own, other])
        } else {
            Kind::Other
        })
    }

    /// The gap at which two bodies end, or `limit` if that is less. It is `likely` to be at a point with this normal and
    /// feature.
    pub(super) fn gap_at_end(&self, likely: Option<(Vector, u32)>, limit: f64) -> f64 {
        self.with_kind(|kind| match kind {
            Kind::Convex(shapes) => self.convex_end_gap(shapes, likely, limit),
            Kind::FewBalls(shapes) => self.end_gap_of_balls(shapes, limit),
            Kind::Other => self.with_shapes(|shapes| self.at(shapes, 1.0).gap_within(limit)),
        })
    }

    /// Whether two bodies, not both spheres, end with a gap below `gap`.
    pub fn ends_within(&self, gap: f64) -> bool {
        self.gap_at_end(None, gap) < gap
    }
}
