//! Shows cheaply that two bodies, not both spheres, stay apart. Most candidates do.

use maths::Vec3;
use maths::vector::{Vector, dot, greater, squared, sub};

use super::SweptPair;
use crate::pair::Pair;
use crate::{Shape, swept_gap};

/// A point's path leaves its chord by at most this times its arm and its squared turn. It is twice that of an arc, since
/// a body that tumbles changes its spin.
const SAG: f64 = 0.25;

impl SweptPair<'_> {
    #[inline]
    pub(super) fn with_shapes<T>(&self, act: impl FnOnce([&Shape; 2]) -> T) -> T {
        self.own.with_shape(|own| self.other.with_shape(|other| act([own, other])))
    }

    #[inline]
    pub(super) fn at<'a>(&self, [own, other]: [&'a Shape; 2], time: f64) -> Pair<'a> {
        Pair::new(own, &self.own.pose(time), other, &self.other.pose(time))
    }

    fn line_of_centres(&self) -> Vec3 {
        Vec3(sub(self.other.ball.centre, self.own.ball.centre)).direction().unwrap_or(Vec3::AXES[0])
    }

    /// A time until which the gap of two bodies is sure to stay above `gap`; 1 or more if it does for the whole step.
    ///
    /// `swing` is the most that turning adds to any point's travel.
    pub(super) fn clear_until(&self, gap: f64, swing: f64) -> f64 {
        let sag = |side: &super::Mover<'_>| SAG * squared(side.swing.turn) * side.ball.radius;
        let (wide, travel) = (gap + sag(&self.own) + sag(&self.other), sub(self.other.travel, self.own.travel));
        self.with_shapes(|shapes| {
            let start = self.at(shapes, 0.0);
            if let Some(before) = &start.few_balls() {
                let after = &self.at(shapes, 1.0).few_balls().expect("it has the same shapes");
                let way = |side: usize, ball: usize| sub(after[side][ball].centre, before[side][ball].centre);
                let is_clear =
                    |a: usize, b: usize| swept_gap(before[0][a], before[1][b], sub(way(1, b), way(0, a))) > wide;
                return f64::from((0..before[0].len()).all(|a| (0..before[1].len()).all(|b| is_clear(a, b))));
            }
            let mut found = start.clearance(self.line_of_centres(), [gap, wide + squared(travel).sqrt() + swing]);
            if found.gap > wide && self.at(shapes, 1.0).gap_along(found.normal) > wide {
                return 1.0;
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
            time
        })
    }

    /// The depth at which two bodies end, or 0 if that is no more than `notable`. `normal` is a guess at its direction.
    pub(super) fn depth_at_end(&self, normal: Option<Vector>, notable: f64) -> f64 {
        self.with_shapes(|shapes| {
            let mut pair = self.at(shapes, 1.0);
            if shapes.iter().all(|shape| matches!(shape, Shape::Sphere { .. } | Shape::Clump { .. })) {
                return -pair.gap_within(0.0);
            }
            // If this shift parts them, they are no deeper.
            let (guess, centre) = (normal.map_or_else(|| self.line_of_centres(), Vec3), pair.frames[1].centre);
            pair.frames[1].centre = centre + guess * notable;
            if pair.clearance(guess, [0.0, 0.0]).gap >= 0.0 {
                return 0.0;
            }
            pair.frames[1].centre = centre;
            -pair.gap_within(0.0)
        })
    }
}
