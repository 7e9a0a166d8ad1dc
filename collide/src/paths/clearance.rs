//! Shows cheaply that two bodies, not both spheres, stay apart. Most candidates do.

use maths::vector::{Vector, dot, greater, length, squared, sub};

use super::{Mover, SweptPair};
use crate::pair::Pair;
use crate::{Shape, swept_gap};

/// A point's path leaves its chord by at most this times its arm and its squared turn. It is twice that of an arc, since
/// a body that tumbles changes its spin.
const SAG: f64 = 0.25;

/// What is known of the gap between two bodies at the start of a step. It bounds their gap along any paths.
#[derive(Clone, Copy, Debug)]
pub struct Clearance {
    /// The gap is no less.
    gap: f64,
    /// The unit normal of an empty slab that wide, from the own body, or zero if none is known.
    axis: Vector,
}

impl Clearance {
    /// Nothing.
    pub const UNKNOWN: Self = Self::all_round(f64::NEG_INFINITY);

    pub(super) const fn all_round(gap: f64) -> Self {
        Self { gap, axis: [0.0; 3] }
    }

    pub(super) const fn along(axis: Vector, gap: f64) -> Self {
        Self { gap, axis }
    }

    /// What is left of it once the bodies have moved, and changed no gap by more than `stir`.
    #[inline]
    #[must_use]
    pub fn less(self, stir: f64) -> Self {
        Self::all_round(self.gap - stir)
    }

    /// A gap that the bodies keep while the other has this `travel` relative to the own, and turning adds at most
    /// `swing` to that of any two points.
    #[inline]
    pub fn after(&self, travel: Vector, swing: f64) -> f64 {
        let without_axis = length(travel) * f64::from(squared(self.axis) == 0.0);
        self.gap - swing - greater(-dot(self.axis, travel), without_axis)
    }
}

impl SweptPair<'_> {
    /// The most that the bodies' points leave the chords of their paths, together.
    #[inline]
    pub(super) fn sag(&self) -> f64 {
        let of = |side: &Mover<'_>| squared(side.swing.turn) * side.ball.radius;
        SAG * (of(&self.own) + of(&self.other))
    }

    #[inline]
    pub(super) fn with_shapes<T>(&self, act: impl FnOnce([&Shape; 2]) -> T) -> T {
        self.own.with_shape(|own| self.other.with_shape(|other| act([own, other])))
    }

    #[inline]
    pub(super) fn at<'a>(&self, [own, other]: [&'a Shape; 2], time: f64) -> Pair<'a> {
        Pair::new(own, &self.own.pose(time), other, &self.other.pose(time))
    }

    /// A time until which the gap of two bodies is sure to stay above `gap`; 1 or more if it does for the whole step.
    ///
    /// `swing` is the most that turning adds to any point's travel. Also returns what it has learnt of the start.
    pub(super) fn clear_until(&self, gap: f64, swing: f64) -> (f64, Clearance) {
        let (wide, travel) = (gap + self.sag(), sub(self.other.travel, self.own.travel));
        self.with_shapes(|shapes| {
            let start = self.at(shapes, 0.0);
            if let Some(before) = &start.few_balls() {
                let after = &self.at(shapes, 1.0).few_balls().expect("it has the same shapes");
                let way = |side: usize, ball: usize| sub(after[side][ball].centre, before[side][ball].centre);
                let is_clear =
                    |a: usize, b: usize| swept_gap(before[0][a], before[1][b], sub(way(1, b), way(0, a))) > wide;
                let are_clear = (0..before[0].len()).all(|a| (0..before[1].len()).all(|b| is_clear(a, b)));
                return (f64::from(are_clear), Clearance::UNKNOWN);
            }
            let mut found = start.clearance(start.line_of_centres(), [gap, wide + squared(travel).sqrt() + swing]);
            let clearance = Clearance::along(found.normal.0, found.gap);
            if found.gap > wide && self.at(shapes, 1.0).gap_along(found.normal) > wide {
                return (1.0, clearance);
            }
            let mut time: f64 = 0.0;
            for _ in 0..4 {
                if found.gap <= 1.5 * gap {
                    break;
                }
                time += (found.gap - gap) / (greater(-dot(found.normal.0, travel), 0.0) + swing);
                if time >= 1.0 {
                    break;
                }
                found = self.at(shapes, time).clearance(found.normal, [gap, f64::INFINITY]);
            }
            (time, clearance)
        })
    }
}
